//! Tab stops that a fixed or sticky layer hides.

use std::collections::HashSet;

use a11yfarm_browser::Result;
use a11yfarm_proto::GapKind;
use serde_json::json;

use super::{
    context::{Context, Outcome, degraded},
    walk::{Manner, walk},
};
use crate::{finding::Finding, scene::calls};

calls! {
    has_sticky = "hasSticky"() -> bool;
    may_hide_focus = "mayHideFocus"() -> bool;
}

/// A sticky header hides what is reached going up, so the keyboard test and a thorough scan also walk backwards.
/// Other scans walk only if scrolling to each control gives a suspect.
pub async fn run(cx: &mut Context<'_>) -> Result<Outcome> {
    let (scene, mut outcome) = (cx.scene, Outcome::default());
    let is_thorough = cx.choice.is_thorough || cx.known.walk.is_some();
    let manner = if is_thorough { Manner::Insistent } else { Manner::TabOnly };
    if !is_thorough {
        scene.hold().await?;
        let has_suspect = scene.top().may_hide_focus().await?;
        scene.put_back().await?;
        if !has_suspect {
            return Ok(outcome);
        }
    }
    let forwards = match cx.known.walk.take() {
        Some(known) => known,
        None => walk(scene, "Tab", manner, cx.soft_end).await?,
    };
    let goes_back = is_thorough && forwards.is_whole && scene.top().has_sticky().await?;
    let backwards = if goes_back { Some(walk(scene, "Shift+Tab", manner, cx.soft_end).await?) } else { None };
    let mut reported = HashSet::new();
    for (walk, key) in [(forwards, "Tab")].into_iter().chain(backwards.map(|walk| (walk, "Shift+Tab"))) {
        for stop in walk.stops.iter().filter(|stop| stop.cover.is_some()) {
            // A layer over the whole page is one fault, however many stops it hides.
            if !reported.insert((!stop.is_page_covered).then(|| stop.spot())) {
                continue;
            }
            let element = scene.frames[stop.at].describe_one(stop.id).await?;
            let finding = Finding::new("advanced/focus-obscured", "covered", 0.8, &element);
            outcome.findings.push(finding.with(json!({ "key": key, "cover": stop.cover })));
        }
        if !walk.is_whole {
            let kind = if walk.trap.is_some() { GapKind::EndedEarly } else { GapKind::BudgetReached };
            outcome.gaps.push(degraded(kind, "hidden focus", &format!("{key} did not go round the whole page")));
        }
    }
    scene.put_back().await?;
    Ok(outcome)
}
