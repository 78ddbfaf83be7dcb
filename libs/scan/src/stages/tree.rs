//! Asks Chromium's accessibility tree about elements, and holds axe-core's findings against its answers.

use a11yfarm_browser::{Exposure, Result};
use a11yfarm_proto::{GapKind, Issue, Locale};
use a11yfarm_rules::Stage;
use futures::future::try_join_all;
use serde::Deserialize;

use super::{
    checks::{self, Occasion},
    context::{Context, Outcome, degraded},
};
use crate::{
    issues,
    scene::{Frame, SCAN, calls},
};

/// A finding's rule, and its path in its frame.
type Accused<'a> = (&'a str, &'a [String]);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wanted {
    ids: Vec<usize>,
    left_out: usize,
}

#[derive(Deserialize)]
#[serde(tag = "reason", content = "value", rename_all = "lowercase")]
enum Refutation {
    Name(String),
    Role(String),
    States(String),
    Words(String),
    Structure,
    Ignored,
    Keys,
}

calls! {
    elements_to_look_up = "elementsToLookUp"(findings: &[Accused<'_>]) -> Wanted;
    note_exposures = "noteExposures"(ids: &[usize], exposures: Vec<Option<Exposure>>) -> bool;
    refutations = "refutations"(findings: &[Accused<'_>]) -> Vec<Option<Refutation>>;
}

impl Refutation {
    fn sentence(&self, locale: Locale) -> String {
        let tree = locale.pick("L’arbre d’accessibilité du navigateur", "The browser's accessibility tree");
        let (fr, en) = match self {
            Self::Name(name) => {
                (format!("{tree} lui donne le nom « {name} »."), format!("{tree} names it \"{name}\"."))
            }
            Self::Role(role) => {
                (format!("{tree} lui donne le rôle {role}."), format!("{tree} gives it the role {role}."))
            }
            Self::States(states) => {
                (format!("{tree} lui donne les états : {states}."), format!("{tree} gives it the states: {states}."))
            }
            Self::Words(name) => (
                format!("Son nom, « {name} », ne diffère de son texte que par un trait d’union ou une abréviation."),
                format!("Its name, \"{name}\", differs from its text only by a hyphen or an abbreviation."),
            ),
            Self::Structure => (
                format!("{tree} a la structure attendue, à travers les composants."),
                format!("{tree} has the expected structure, through the components."),
            ),
            Self::Ignored => {
                (format!("{tree} l’ignore : il est inerte."), format!("{tree} leaves it out: it is inert."))
            }
            Self::Keys => (
                "Les flèches d’un champ parcourent cette liste, et peuvent la faire défiler.".to_owned(),
                "The arrow keys of a field go through this list, and may scroll it.".to_owned(),
            ),
        };
        locale.pick(fr, en)
    }
}

impl Frame {
    /// From now on, checks go by the tree for these elements. Whether it says anything that their markup does not.
    pub async fn look_up(&self, ids: &[usize]) -> Result<bool> {
        if ids.is_empty() {
            return Ok(false);
        }
        let handles =
            try_join_all(ids.iter().map(|id| self.world.handle(SCAN, "elementAt", vec![(*id).into()]))).await?;
        let exposures = self.world.exposures(&Vec::from_iter(handles.into_iter().flatten())).await?;
        self.note_exposures(ids, exposures).await
    }
}

pub async fn run(cx: &mut Context<'_>) -> Result<Outcome> {
    let (mut outcome, mut refuted) = (Outcome::default(), Vec::new());
    for (at, frame) in cx.scene.frames.iter().enumerate() {
        if let Some((found, reasons)) = cx.in_frame(frame, &mut outcome.gaps, in_frame(cx, at)).await? {
            outcome.add(found);
            refuted.extend(reasons);
        }
    }
    issues::refute(cx.response, refuted, &[], cx.request.needs_review());
    Ok(outcome)
}

/// One rule names a frame's document for what is wrong with the frame's element.
fn accused_in(issue: &Issue) -> &[String] {
    match issue.selector.split_last() {
        Some((_, frame)) if issue.rule == "frame-focusable-content" => frame,
        _ => &issue.selector,
    }
}

/// With the places, among the response's issues, of those that are refuted.
async fn in_frame(cx: &Context<'_>, at: usize) -> Result<(Outcome, Vec<(usize, String)>)> {
    let frame = &cx.scene.frames[at];
    let definite =
        cx.response.issues.iter().enumerate().filter(|(_, issue)| !issue.is_advanced && !issue.is_needs_review);
    let placed = definite.map(|(place, issue)| (place, issue.rule.as_str(), cx.scene.frame_of(accused_in(issue))));
    let (places, accused): (Vec<_>, Vec<_>) =
        placed.filter(|(_, _, (of, _))| *of == at).map(|(place, rule, (_, path))| (place, (rule, path))).unzip();
    let Wanted { ids, left_out } = frame.elements_to_look_up(&accused).await?;
    if ids.is_empty() {
        return Ok(Default::default());
    }
    frame.look_up(&ids).await?;
    let reasons = places.into_iter().zip(frame.refutations(&accused).await?);
    let refuted = reasons.filter_map(|(place, why)| Some((place, why?.sentence(cx.choice.locale)))).collect();

    let mut outcome = checks::in_frame(cx, at, Stage::Tree, Occasion::default()).await?;
    let why = format!("{left_out} components came after its limit");
    let spent = (left_out > 0).then(|| degraded(GapKind::BudgetReached, "the accessibility tree", &why));
    outcome.gaps.extend(spent.map(|gap| gap.within(&frame.selector)));
    Ok((outcome, refuted))
}
