//! What a stage is given, and what it gives back.

use std::time::Duration;

use a11yfarm_browser::{Error, Result};
use a11yfarm_proto::{AnalyzeRequest, AnalyzeResponse, Gap, GapKind, GuidedElement, Observation, Policy, Unlisted};
use a11yfarm_rules::Rule;
use tokio::time::{Instant, sleep, timeout_at};

use super::{
    facts::{Audit, Served},
    focus::{Focus, Recall},
    model_client::ModelClient,
    walk::Walk,
};
use crate::{
    axe::Contrast,
    choice::Choice,
    finding::{Element, Finding},
    redact::Redactor,
    scene::{Frame, Scene},
};

const POLL: Duration = Duration::from_millis(40);

pub struct Context<'a> {
    pub scene: &'a Scene<'a>,
    pub choice: &'a Choice,
    pub request: &'a AnalyzeRequest,
    pub policy: &'a Policy,
    pub model_client: &'a ModelClient,
    pub redactor: &'a Redactor,
    pub recall: Recall<'a>,
    pub response: &'a mut AnalyzeResponse,
    /// The chosen rules of the stage under way.
    pub rules: Vec<&'static Rule>,
    /// When that stage should stop, to have time left to report.
    pub soft_end: Instant,
    pub known: Known,
    pub extent: Extent,
}

/// How much of the page is scanned, from the least to the most. Each takes the stages of those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Extent {
    /// What exploring has revealed, where focus must stay as it is.
    Glimpse,
    State,
    Page,
}

/// What one stage leaves for later ones.
#[derive(Default)]
pub struct Known {
    pub contrast: Contrast,
    pub windows_opened: u32,
    pub served: Option<Served>,
    /// In a pre-audit, by frame.
    pub audits: Vec<Option<Audit>>,
    pub focus: Option<Focus>,
    pub walk: Option<Walk>,
}

#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub unlisted: Vec<Unlisted>,
    /// One that names no rule is about those of its stage.
    pub gaps: Vec<Gap>,
    /// What a guided test examined.
    pub elements: Vec<GuidedElement>,
    /// Why a guided test ended early, in the words of Deque's.
    pub terminated: Option<&'static str>,
}

impl Context<'_> {
    pub fn observation(&mut self) -> &mut Observation {
        self.response.observed.get_or_insert_default()
    }

    /// Lets checks ask which elements listen. A control that only its listener shows is lost to `rule` past the limit.
    pub async fn listen(&self, rule: &str) -> Result<Vec<Gap>> {
        let gap = |(frame, unheard): (&Frame, &usize)| {
            let message = format!("So many elements have listeners that {unheard} were not tested as controls.");
            (*unheard > 0).then(|| GapKind::BudgetReached.because(message).in_rules([rule]).within(&frame.selector))
        };
        Ok(self.scene.frames.iter().zip(self.scene.listen().await?).filter_map(gap).collect())
    }

    /// Runs one frame's share of a stage. Trouble in any but the top frame costs only a gap there.
    pub async fn in_frame<T>(
        &self,
        frame: &Frame,
        gaps: &mut Vec<Gap>,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        if frame.parent.is_none() {
            return work.await.map(Some);
        }
        let why = match timeout_at(self.soft_end, work).await {
            Ok(Ok(done)) => return Ok(Some(done)),
            Ok(Err(Error::Failed(failure))) if failure.code().is_crash() => return Err(failure.into()),
            Ok(Err(error)) => reason(&error),
            Err(_) => "it ran out of time".to_owned(),
        };
        let message = format!("Part of the scan failed in the frame {}: {why}.", frame.selector.join(" >> "));
        gaps.push(GapKind::Failed.because(message).within(&frame.selector));
        Ok(None)
    }
}

/// Asks until there is an answer, for at most `milliseconds`: a page may take a moment to react.
pub async fn within<T, F: Future<Output = Result<Option<T>>>>(
    milliseconds: u64,
    ask: impl Fn() -> F,
) -> Result<Option<T>> {
    let deadline = Instant::now() + Duration::from_millis(milliseconds);
    loop {
        let is_last = Instant::now() >= deadline;
        match ask().await? {
            None if !is_last => sleep(POLL).await,
            answer => return Ok(answer),
        }
    }
}

/// To end a sentence with.
pub fn reason(error: &Error) -> String {
    error.to_string().trim_end_matches('.').to_owned()
}

pub fn degraded(kind: GapKind, what: &str, why: &str) -> Gap {
    kind.because(format!("Advanced Rules degraded: {what}: {why}."))
}

impl Outcome {
    pub fn add(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.unlisted.extend(other.unlisted);
        self.gaps.extend(other.gaps);
    }

    /// Adds an element to what was examined, if it is in scope.
    pub fn list(&mut self, element: &Element) -> Option<&mut GuidedElement> {
        let Element { selector, tag_name, role, name, states, .. } = element.in_scope.then(|| element.clone())?;
        let vnode_id = self.elements.len() as i32 + 1;
        let listed =
            GuidedElement { vnode_id, selector, tag_name, role, accessible_name: name, states, ..Default::default() };
        self.elements.push(listed);
        self.elements.last_mut()
    }
}
