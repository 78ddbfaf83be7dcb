//! Says where each finding is: what surrounds it on the page and, on the user's own machine, where it is written.
//! A place that cannot be told is left out, and costs no gap.

mod colour;
mod written;

use a11yfarm_browser::{Error, Result};
use a11yfarm_proto::{AnalyzeResponse, Context, Issue};
use a11yfarm_source::Sources;
use tokio::time::{Instant, timeout_at};

use crate::scene::{Frame, Scene, calls};
use written::Written;

/// Of one frame's findings at one stage, those that are looked for in the source.
const MAX_LOCATED: usize = 2000;
const MAX_MISSING_TOLD: usize = 5;

calls! {
    contexts_of = "contextsOf"(selectors: &[Vec<String>]) -> Vec<Context>;
    served_from = "servedFrom"() -> String;
    missing_files = "missingFiles"() -> Vec<String>;
}

pub struct Placer<'a> {
    scene: &'a Scene<'a>,
    written: Option<Written<'a>>,
    /// The browser is slow to explain its cascade, so among many pages only the user's own are worth it.
    is_alone: bool,
}

impl<'a> Placer<'a> {
    pub fn new(scene: &'a Scene<'a>, sources: Option<&'a Sources>, is_alone: bool) -> Self {
        Self { scene, written: sources.map(Written::new), is_alone }
    }

    /// For the findings that are new since the last call. A later stage may change the page, so it follows each.
    pub async fn place_new(&mut self, response: &mut AnalyzeResponse, deadline: Instant) -> Result<()> {
        let scene = self.scene;
        let guided = response.guided_tests.values_mut().flat_map(|test| &mut test.issues);
        let mut by_frame: Vec<Vec<&mut Issue>> = scene.frames.iter().map(|_| Vec::new()).collect();
        for issue in response.issues.iter_mut().chain(guided).filter(|issue| issue.context.is_none()) {
            issue.context = Some(Context::default());
            by_frame[scene.frame_of(&issue.selector).0].push(issue);
        }
        for (frame, mut issues) in scene.frames.iter().zip(by_frame).filter(|(_, issues)| !issues.is_empty()) {
            match timeout_at(deadline, self.in_frame(frame, &mut issues)).await {
                Ok(Err(Error::Failed(failure))) if failure.code().is_crash() => return Err(failure.into()),
                Ok(Err(error)) => tracing::debug!(%error, "findings were not placed"),
                _ => {}
            }
        }
        Ok(())
    }

    async fn in_frame(&mut self, frame: &Frame, issues: &mut [&mut Issue]) -> Result<()> {
        let selectors: Vec<_> = issues.iter().map(|issue| issue.selector[frame.selector.len()..].to_vec()).collect();
        for (issue, context) in issues.iter_mut().zip(frame.contexts_of(&selectors).await?) {
            issue.context = Some(context);
        }
        if let Some(written) = &mut self.written {
            let locations = written.locate(frame, &selectors[..selectors.len().min(MAX_LOCATED)]).await?;
            issues.iter_mut().zip(locations).for_each(|(issue, location)| issue.location = location);
        }
        if self.is_alone || issues.iter().any(|issue| issue.location.is_some()) {
            colour::explain(frame, issues, self.written.as_ref()).await?;
        }
        Ok(())
    }

    /// A page that lacks its styles has other faults than the real one.
    pub async fn note_missing_files(&self, response: &mut AnalyzeResponse) {
        if self.written.as_ref().is_some_and(|written| written.sources.serves(&response.page_url)) {
            let mut missing = self.scene.top().missing_files().await.unwrap_or_default();
            missing.truncate(MAX_MISSING_TOLD);
            response.messages.extend((!missing.is_empty()).then(|| {
                format!(
                    "The page was scanned without {}, which the served folder lacks. Give the folder that is the \
                     site's root.",
                    missing.join(", ")
                )
            }));
        }
    }
}
