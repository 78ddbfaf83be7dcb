//! pa11y's actions as steps.

use std::sync::LazyLock;

use a11yfarm_proto::{Action, ElementState, Step, contract::MAX_WAIT_MS};
use regex::{Captures, Regex};

pub enum Carried {
    Step(Box<Step>),
    /// With the reason. The page is in the same state without it.
    LeftOut(&'static str),
}

type Reader = fn(&Captures) -> Carried;

/// In pa11y's own order, since some begin alike.
static GRAMMAR: LazyLock<Vec<(Regex, Reader)>> = LazyLock::new(|| {
    let readers: [(&str, Reader); 9] = [
        (r"navigate to(?: url)? (.+)", |found| {
            step(Action::Navigate, Step { url: Some(found[1].into()), ..Step::default() })
        }),
        (r"click(?: element)? (.+)", |found| step(Action::Click, on(&found[1]))),
        (r"set(?: field)? (.+?) to (.+)", |found| {
            step(Action::Fill, Step { value: Some(found[2].into()), ..on(&found[1]) })
        }),
        (r"clear(?: field)? (.+)", |found| step(Action::Fill, Step { value: Some(String::new()), ..on(&found[1]) })),
        (r"(un)?check(?: field)? (.+)", |found| {
            step(Action::Check, Step { checked: Some(found.get(1).is_none()), ..on(&found[2]) })
        }),
        (r"(?:screen[ -]?capture|capture[ -]?screen) .+", |_| {
            Carried::LeftOut("a screen capture: the HTML report has pictures")
        }),
        (r"wait for (fragment|hash|host|path|url)(?: to (not )?be)? (\S+)", wait_for_address),
        (r"wait for(?: element)? (.+) to be (added|removed|visible|hidden)", wait_for_element),
        (r"wait for(?: element)? .+ to emit .+", |_| {
            Carried::LeftOut("a wait for an event: the scan waits for the page to settle instead")
        }),
    ];
    readers.map(|(grammar, reader)| (Regex::new(&format!("(?is)^{grammar}$")).expect("a valid pattern"), reader)).into()
});

fn on(selector: &str) -> Step {
    Step { selector: vec![selector.into()], ..Step::default() }
}

fn step(action: Action, fields: Step) -> Carried {
    Carried::Step(Step { action: action.to_string(), ..fields }.into())
}

fn wait_for_address(found: &Captures) -> Carried {
    let url = match found[1].to_lowercase().as_str() {
        "host" => format!("//{}", &found[3]),
        "fragment" | "hash" => format!("#{}", found[3].trim_start_matches('#')),
        _ => found[3].to_owned(),
    };
    let action = if found.get(2).is_some() { Action::WaitToLeave } else { Action::WaitForUrl };
    step(action, Step { url: Some(url), ..Step::default() })
}

fn wait_for_element(found: &Captures) -> Carried {
    let state = match found[2].to_lowercase().as_str() {
        "added" => ElementState::Attached,
        "removed" => ElementState::Detached,
        "hidden" => ElementState::Hidden,
        _ => ElementState::Visible,
    };
    step(Action::WaitFor, Step { state: Some(state.to_string()), ..on(&found[1]) })
}

/// None if pa11y has no such action either.
pub fn read(action: &str) -> Option<Carried> {
    GRAMMAR.iter().find_map(|(grammar, reader)| Some(reader(&grammar.captures(action.trim_start())?)))
}

/// As several steps, if it is longer than one may be.
pub fn pause(milliseconds: i32) -> impl Iterator<Item = Step> {
    let starts = (0..milliseconds).step_by(MAX_WAIT_MS as usize);
    starts.map(move |start| Step {
        action: Action::Wait.to_string(),
        ms: Some((milliseconds - start).min(MAX_WAIT_MS)),
        ..Step::default()
    })
}

/// Whether the steps fill what looks like a password.
pub fn logs_in(steps: &[Step]) -> bool {
    static PASSWORD: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?i)pass|pwd|mdp").expect("a valid pattern"));
    steps.iter().any(|step| step.is_fill() && PASSWORD.is_match(&step.selector.concat()))
}
