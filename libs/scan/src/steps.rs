//! The `before` steps.

use std::time::Duration;

use a11yfarm_browser::{Action, Argument, ElementState, Error, Page};
use a11yfarm_proto::{FailureCode, Result, Step, keys::Chord};
use tokio::time::{sleep, timeout};

use crate::landing;

/// The time that the steps may take together.
pub fn allowance(steps: &[Step], each: Duration) -> Duration {
    steps.iter().map(|step| pause(step).unwrap_or(each)).sum()
}

fn pause(step: &Step) -> Option<Duration> {
    (step.action == "wait").then(|| Duration::from_millis(step.ms().unsigned_abs().into()))
}

pub async fn run(page: &Page, index: usize, step: &Step, limit: Duration) -> Result<()> {
    if let Some(pause) = pause(step) {
        sleep(pause).await;
        return Ok(());
    }
    let target = if step.selector.is_empty() { String::new() } else { format!(" {}", step.selector.join(" >> ")) };
    let explain = |reason: &str| format!("Step before[{index}] ({}{target}) failed: {reason}", step.action);
    let failed = |reason: &str| FailureCode::StepFailed.because(explain(reason));
    let action = action(step).ok_or_else(|| failed("this worker does not know the action. Upgrade it."))?;

    let mut obstacle = "the page did not respond".to_owned();
    match timeout(limit, page.act(&step.selector, &action, &mut obstacle)).await {
        Ok(Ok(())) => Ok(()),
        Ok(Err(Error::Failed(failure))) => Err(failure.code().because(explain(&failure.message))),
        Ok(Err(error)) => Err(failed(error.to_string().trim_start_matches("Error: "))),
        Err(_) if page.is_spinning().await => {
            Err(FailureCode::PageUnresponsive.because(explain("a script of the page never yields.")))
        }
        Err(_) => Err(failed(&format!("{obstacle} after {} ms.", limit.as_millis()))),
    }
}

/// Whether the field that a step has just filled takes a password or its like. One that has gone may have.
pub async fn filled_secret(page: &Page, step: &Step, limit: Duration) -> bool {
    let ask = async {
        let (world, field) = page.find(&step.selector).await?.ok_or(Error::Gone)?;
        world.call(landing::SCRIPT, "takesSecret", vec![Argument::Handle(&field)]).await
    };
    !matches!(timeout(limit, ask).await, Ok(Ok(false)))
}

fn action(step: &Step) -> Option<Action<'_>> {
    Some(match step.action.as_str() {
        "click" => Action::Click,
        "hover" => Action::Hover,
        "focus" => Action::Focus,
        "fill" => Action::Fill(step.value()),
        "select" => Action::Select(step.value()),
        "check" => Action::Check(step.checked.unwrap_or(true)),
        "press" => Action::Press(Chord::parse(step.key())?),
        "waitFor" => Action::WaitFor(match step.state() {
            "attached" => ElementState::Attached,
            "hidden" => ElementState::Hidden,
            "detached" => ElementState::Detached,
            _ => ElementState::Visible,
        }),
        _ => return None,
    })
}
