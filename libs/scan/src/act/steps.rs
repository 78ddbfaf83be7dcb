//! The `before` steps.

use std::time::Duration;

use a11yfarm_browser::{Argument, Error, Page};
use a11yfarm_proto::{Action, FailureCode, Result, Step, keys::Chord};
use tokio::time::{sleep, timeout};

use super::element::{self, Input};
use crate::scene::Bundle;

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
        Action::Wait => return None,
    })
}
