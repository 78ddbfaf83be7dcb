//! What differs in a tab that is someone else's, and is scanned as it stands.

use a11yfarm_browser::Result;
use a11yfarm_proto::{AnalyzeRequest, AnalyzeResponse, GapKind, GuidedTest};
use a11yfarm_rules::{Rule, Stage};

use crate::scene::Scene;

/// Why a stage does not run there, if it does not.
pub fn why_not(stage: Stage, rules: &[&Rule], request: &AnalyzeRequest) -> Option<&'static str> {
    let is_asked = request.has_test(GuidedTest::Keyboard) || rules.iter().any(|rule| request.names_rule(&rule.id));
    match stage {
        Stage::Focus | Stage::Walk if !is_asked => {
            Some("Focus was not tested: no key is pressed in an attached tab, unless igtTools or rules asks for it.")
        }
        _ if stage.resizes() => Some("Reflow and zoom were not tested: an attached tab is never resized."),
        _ => None,
    }
}

/// Records the conditions that the request did not set.
pub async fn describe(scene: &Scene<'_>, request: &AnalyzeRequest, response: &mut AnalyzeResponse) -> Result<()> {
    let (window, applied) = (scene.top().viewport().await?, response.applied.get_or_insert_default());
    (applied.viewport_width, applied.viewport_height) = (window.width as u32, window.height as u32);
    let has_dialog = response.gaps.iter().any(|gap| gap.kind() == GapKind::BehindDialog);
    applied.reached_by.extend(has_dialog.then(|| "dialog".to_owned()));
    if request.since.is_some() {
        let caution =
            "In an attached tab, fixed means gone from the tab as it stands: see that it shows the same state.";
        response.messages.push(caution.to_owned());
    }
    Ok(())
}
