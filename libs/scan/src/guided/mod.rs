//! The guided tests. They use real key and mouse events, on a page that is held back from leaving or changing data.

pub mod interactive;
pub mod keyboard;
pub mod modal;
pub mod walk;

use std::time::Duration;

use a11yfarm_browser::Result;
use a11yfarm_proto::{GuidedElement, GuidedTestResult};
use tokio::time::{Instant, sleep};

use crate::suspect::{Choice, Element, Suspect};

const POLL: Duration = Duration::from_millis(40);

#[derive(Default)]
pub struct Tested {
    pub suspects: Vec<Suspect>,
    pub elements: Vec<GuidedElement>,
    /// Why the results are partial.
    pub terminated: Option<&'static str>,
    /// The rules that could not go over the whole page, or the test's own name for all of them.
    pub incomplete: Vec<&'static str>,
    /// For the response's messages.
    pub note: Option<String>,
}

impl Tested {
    fn ended(mut self, reason: &'static str, incomplete: &[&'static str]) -> Self {
        self.incomplete.extend(incomplete);
        Self { terminated: Some(reason), ..self }
    }

    /// Adds an element to the inventory, if it is in scope.
    fn list(&mut self, element: &Element) -> Option<&mut GuidedElement> {
        let Element { selector, tag_name, role, name, states, .. } = element.in_scope.then(|| element.clone())?;
        let vnode_id = self.elements.len() as i32 + 1;
        let listed =
            GuidedElement { vnode_id, selector, tag_name, role, accessible_name: name, states, ..Default::default() };
        self.elements.push(listed);
        self.elements.last_mut()
    }

    pub fn into_result(self, choice: &Choice) -> GuidedTestResult {
        GuidedTestResult {
            status: "complete".into(),
            issues: self.suspects.into_iter().filter_map(|suspect| choice.issue(suspect)).collect(),
            elements: self.elements,
            terminated_reason: self.terminated.map(str::to_owned),
            ..GuidedTestResult::default()
        }
    }
}

/// Asks until there is an answer, for at most `milliseconds`: a page may take a moment to react.
async fn within<T, F: Future<Output = Result<Option<T>>>>(milliseconds: u64, ask: impl Fn() -> F) -> Result<Option<T>> {
    let deadline = Instant::now() + Duration::from_millis(milliseconds);
    loop {
        let is_last = Instant::now() >= deadline;
        match ask().await? {
            None if !is_last => sleep(POLL).await,
            answer => return Ok(answer),
        }
    }
}
