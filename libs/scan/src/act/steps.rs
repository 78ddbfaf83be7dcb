//! The `before` steps.

use std::time::Duration;

use a11yfarm_browser::{Argument, Error, Page};
use a11yfarm_proto::{Action, FailureCode, Result, Step, keys::Chord};
use ring::digest::{SHA256, digest};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};
use url::{Position, Url};

use super::element::{self, Input};
use crate::scene::Bundle;

const ADDRESS_POLL: Duration = Duration::from_millis(25);

/// The time that the steps may take together.
pub fn allowance(steps: &[Step], each: Duration) -> Duration {
    steps.iter().map(|step| pause(step).unwrap_or(each)).sum()
}

fn pause(step: &Step) -> Option<Duration> {
    (step.kind() == Some(Action::Wait)).then(|| Duration::from_millis(step.ms().unsigned_abs().into()))
}

pub async fn run(page: &Page, index: usize, step: &Step, limit: Duration) -> Result<()> {
    if let Some(pause) = pause(step) {
        sleep(pause).await;
        return Ok(());
    }
    let target = if step.selector.is_empty() { String::new() } else { format!(" {}", step.selector.join(" >> ")) };
    let explain = |reason: &str| format!("Step before[{index}] ({}{target}) failed: {reason}", step.action);
    let failed = |reason: &str| FailureCode::StepFailed.because(explain(reason));
    if step.kind() == Some(Action::Navigate) {
        let went = timeout(limit, navigate(page, step, limit)).await;
        let failure = |error: Error| error.or_named(FailureCode::StepFailed);
        let went = went.map_err(|_| failed(&format!("the page did not load in {} ms.", limit.as_millis())))?;
        return went.map_err(failure).map_err(|failure| failure.code().because(explain(&failure.message)));
    }
    if let Some(action @ (Action::WaitForUrl | Action::WaitToLeave)) = step.kind() {
        let waited = timeout(limit, wait_for_address(page, step.url(), action == Action::WaitForUrl)).await;
        let waited =
            waited.map_err(|_| failed(&format!("the page is at {} after {} ms.", page.url(), limit.as_millis())));
        return waited?.map_err(|error| error.or_named(FailureCode::StepFailed));
    }
    let action = input(step).ok_or_else(|| failed("this worker does not know the action. Upgrade it."))?;

    let mut obstacle = "the page did not respond".to_owned();
    match timeout(limit, element::act(page, &step.selector, &action, &mut obstacle)).await {
        Ok(Ok(())) => Ok(()),
        Ok(Err(Error::Failed(failure))) => Err(failure.code().because(explain(&failure.message))),
        Ok(Err(error)) => Err(failed(error.to_string().trim_start_matches("Error: "))),
        Err(_) if page.is_spinning().await => {
            Err(FailureCode::PageUnresponsive.because(explain("a script of the page never yields.")))
        }
        Err(_) => Err(failed(&format!("{obstacle} after {} ms.", limit.as_millis()))),
    }
}

/// Of the steps that bring the last page opened to its state. They hold no secret.
pub fn digests(steps: &[Step]) -> Vec<String> {
    let on_last_page = steps.rsplit(|step| step.kind() == Some(Action::Navigate)).next().unwrap_or_default();
    let of_step = |step: &Step| digest(&SHA256, json!(step.without_secret()).to_string().as_bytes());
    on_last_page.iter().filter(|step| step.acts()).map(|step| hex::encode(&of_step(step).as_ref()[..4])).collect()
}

/// Where a `navigate` step leads from the page as it is now.
pub fn destination(page: &Page, step: &Step) -> Option<Url> {
    Url::parse(&page.url()).ok()?.join(step.url.as_ref().filter(|_| step.acts())?).ok().filter(a11yfarm_site::is_web)
}

async fn navigate(page: &Page, step: &Step, limit: Duration) -> Result<(), Error> {
    // Leaving at once would cut short what the last step began, such as a login.
    page.ready(Instant::now() + limit / 2).await?;
    let url = destination(page, step).ok_or_else(|| Error::Refused("give a whole http or https address.".into()))?;
    page.navigate(url.as_str()).await?;
    page.parsed().await.map(drop)
}

/// `part` is a whole address, or one part of it: `//host`, `/path` or `#fragment`.
fn is_at(url: &Url, part: &str) -> bool {
    match (part.strip_prefix("//"), part.strip_prefix('#')) {
        (Some(host), _) => url[Position::BeforeHost..Position::AfterPort].eq_ignore_ascii_case(host),
        (_, Some(fragment)) => url.fragment().unwrap_or_default() == fragment,
        _ if part.starts_with('/') => url.join(part).is_ok_and(|wanted| wanted.path() == url.path()),
        _ => url.join(part).is_ok_and(|wanted| wanted == *url),
    }
}

async fn wait_for_address(page: &Page, part: &str, should_be_there: bool) -> Result<(), Error> {
    page.expect_requests();
    while Url::parse(&page.url()).is_ok_and(|url| is_at(&url, part)) != should_be_there {
        sleep(ADDRESS_POLL).await;
    }
    page.parsed().await.map(drop)
}

/// Whether the field that a step has just filled takes a password or its like. One that has gone may have.
pub async fn filled_secret(page: &Page, step: &Step, limit: Duration) -> bool {
    let ask = async {
        let (world, field) = element::find(page, &step.selector).await?.ok_or(Error::Gone)?;
        world.call(Bundle::Landing.script(), "takesSecret", vec![Argument::Handle(&field)]).await
    };
    !matches!(timeout(limit, ask).await, Ok(Ok(false)))
}

fn input(step: &Step) -> Option<Input<'_>> {
    Some(match step.kind()? {
        Action::Click => Input::Click,
        Action::Hover => Input::Hover,
        Action::Focus => Input::Focus,
        Action::Fill => Input::Fill(step.value()),
        Action::Select => Input::Select(step.value()),
        Action::Check => Input::Check(step.checked.unwrap_or(true)),
        Action::Press => Input::Press(Chord::parse(step.key())?),
        Action::WaitFor => Input::WaitFor(step.awaited_state()),
        Action::Wait | Action::Navigate | Action::WaitForUrl | Action::WaitToLeave => return None,
    })
}
