//! Runs the `check.js` of a stage's rules.

use std::collections::BTreeSet;

use a11yfarm_browser::Result;
use a11yfarm_proto::{GapKind, Unlisted};
use a11yfarm_rules::{Kind, Rule, Stage};
use serde::{Deserialize, Serialize};

use super::{
    context::{Context, Outcome, degraded},
    facts::Audit,
    language,
};
use crate::{
    choice::Choice,
    finding::Finding,
    scene::{Frame, calls},
};

/// Of a pre-audit's own rules, for each message in each frame. The rest are counted.
const MAX_LISTED: u32 = 1000;

/// What a check is told. The elements are given by their numbers.
#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct Occasion {
    pub controls: Vec<usize>,
    pub unreached: Vec<usize>,
    /// Once a control has been pressed: whether a request was held back meanwhile.
    pub was_held: Option<bool>,
}

#[derive(Serialize)]
struct Wanted<'a> {
    id: &'a str,
    limit: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    findings: Vec<Finding>,
    /// How many more there are of each message.
    unlisted: Vec<(String, u32)>,
    left_out: Vec<String>,
    /// The elements that it fails by a role or a name which the accessibility tree has not confirmed.
    unconfirmed: Vec<usize>,
}

calls! {
    run_checks = "runChecks"(rules: &[Wanted<'_>], stage: Stage, occasion: &Occasion, audit: Option<&Audit>, wants_doubts: bool) -> Vec<Result<Report, String>>;
}

pub async fn in_frame(cx: &Context<'_>, at: usize, stage: Stage, occasion: Occasion) -> Result<Outcome> {
    let frame = &cx.scene.frames[at];
    let limit = |rule: &Rule| if rule.kind() == Kind::Audit { MAX_LISTED } else { cx.policy.max_findings };
    let wanted: Vec<_> = cx.rules.iter().map(|rule| Wanted { id: &rule.id, limit: limit(rule) }).collect();
    let (audit, wants_doubts) =
        (cx.known.audits.get(at).and_then(Option::as_ref), cx.choice.is_audit || cx.request.needs_review());
    let run = || frame.run_checks(&wanted, stage, &occasion, audit, wants_doubts);
    let mut reports = run().await?;
    let unconfirmed: BTreeSet<_> = reports.iter().flatten().flat_map(|report| report.unconfirmed.clone()).collect();
    if frame.look_up(&Vec::from_iter(unconfirmed)).await? {
        reports = run().await?;
    }

    let mut outcome = Outcome::default();
    for (Rule { id, .. }, report) in cx.rules.iter().zip(reports) {
        let gap =
            |kind, why: String| degraded(kind, &format!("the rule {id}"), &why).in_rules([id]).within(&frame.selector);
        let Report { findings, unlisted, left_out, .. } = match report {
            Ok(report) => report,
            Err(error) => {
                outcome.gaps.push(gap(GapKind::Failed, format!("it met an error ({error})")));
                continue;
            }
        };
        outcome.gaps.extend(left_out.iter().map(|what| gap(GapKind::BudgetReached, format!("it left out {what}"))));
        outcome.unlisted.extend(unlisted.into_iter().map(|(key, count)| Unlisted { rule: id.clone(), key, count }));
        for mut finding in findings.into_iter().filter_map(language::judge) {
            finding.related.iter_mut().chain([&mut finding.element]).for_each(|element| frame.place(element));
            outcome.findings.push(Finding { rule: id.clone(), ..finding });
        }
    }
    Ok(outcome)
}

pub async fn in_every_frame(cx: &Context<'_>, stage: Stage) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for (at, frame) in cx.scene.frames.iter().enumerate() {
        let found = cx.in_frame(frame, &mut outcome.gaps, in_frame(cx, at, stage, Occasion::default())).await?;
        outcome.add(found.unwrap_or_default());
    }
    Ok(outcome)
}

/// Zooming bears on each frame's text. The other sizes are about the page's own layout.
pub async fn resized(cx: &Context<'_>, stage: Stage, width: i32, height: i32) -> Result<Outcome> {
    let held = cx.scene.page.held();
    cx.scene.resize(width, height).await?;
    let mut outcome = match stage {
        Stage::Zoomed => in_every_frame(cx, stage).await?,
        _ => in_frame(cx, 0, stage, Occasion::default()).await?,
    };
    cx.scene.check_resized_freely(held)?;
    // The page's picture is at its first size.
    outcome.findings.iter_mut().for_each(|finding| finding.element.rect = None);
    Ok(outcome)
}

/// Runs the checks for nothing, so that the renderer has compiled them.
pub async fn rehearse(frame: &Frame, choice: &Choice) -> Result<()> {
    let wanted: Vec<_> =
        choice.of_stage(Stage::Page).into_iter().map(|rule| Wanted { id: &rule.id, limit: 1 }).collect();
    frame.run_checks(&wanted, Stage::Page, &Occasion::default(), None, true).await.map(drop)
}
