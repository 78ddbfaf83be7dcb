//! Whether focus shows. Styles are compared for every control, and pixels for one of each look.

use std::collections::HashMap;

use a11yfarm_browser::{Area, Result};
use a11yfarm_proto::Gap;
use serde::Deserialize;

use super::shots;
use crate::{
    finding::{CANT_TELL, Element, Finding},
    scene::{Scene, calls},
};

pub const RULE: &str = "advanced/css-focus-visible";
/// For comparing styles in one frame.
const BUDGET_MS: u32 = 5000;
/// On a page that moves by itself, only pixels this near a control can be told to be its doing.
const NEAR: f64 = 24.0;

#[derive(Deserialize)]
struct Survey {
    controls: Vec<Control>,
    untried: usize,
}

#[derive(Deserialize)]
struct Control {
    id: usize,
    outcome: Style,
    look: String,
}

/// What focus does to a control's style.
#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Style {
    /// It gets the browser's own.
    Ring,
    Changes,
    Same,
}

calls! {
    try_focus = "tryFocus"(budget_ms: u32) -> Survey;
    show_unfocused = "showUnfocused"(id: usize) -> Option<Area>;
}

#[derive(Default)]
pub struct Focus {
    /// By frame and element, for those that were measured.
    pub is_visible: HashMap<(usize, usize), bool>,
    invisible: Vec<Finding>,
    /// Controls for which no time, or no comparison of pixels, was left.
    pub untried: usize,
    /// The frames that were lost.
    pub gaps: Vec<Gap>,
    pub is_thorough: bool,
    comparisons_left: usize,
}

impl Focus {
    /// A thorough survey compares more pixels, also where styles change, since a change may not show.
    pub async fn begin(scene: &Scene<'_>, is_thorough: bool) -> Result<Self> {
        scene.press_shift().await?;
        Ok(Self { is_thorough, comparisons_left: if is_thorough { 40 } else { 6 }, ..Self::default() })
    }

    pub fn findings(&self, rule: &str) -> Vec<Finding> {
        self.invisible.iter().map(|finding| Finding { rule: rule.to_owned(), ..finding.clone() }).collect()
    }

    pub async fn survey(&mut self, scene: &Scene<'_>, at: usize) -> Result<()> {
        let Survey { mut controls, untried } = scene.frames[at].try_focus(BUDGET_MS).await?;
        self.untried += untried;
        controls.sort_by_key(|control| control.outcome != Style::Same);
        let (mut looks, mut invisible) = (HashMap::new(), Vec::new());
        for Control { id, outcome, look } in controls {
            let is_same = outcome == Style::Same;
            let is_doubted = is_same || (outcome == Style::Changes && self.is_thorough);
            let is_compared = is_doubted && self.comparisons_left > 0 && !looks.contains_key(&look);
            self.untried += usize::from(is_same && self.comparisons_left == 0 && !looks.contains_key(&look));
            if is_compared {
                self.comparisons_left -= 1;
                looks.extend(unchanged(scene, at, id).await?.map(|confidence| (look.clone(), confidence)));
            }
            let verdict = match looks.get(&look) {
                Some(0.0) => None,
                Some(confidence) if is_compared => Some(("pixels", *confidence)),
                Some(confidence) => Some(("alike", confidence - if is_same { 0.1 } else { 0.2 })),
                None => is_same.then_some(("style", CANT_TELL)),
            };
            if looks.contains_key(&look) || !is_doubted {
                self.is_visible.insert((at, id), verdict.is_none());
            }
            invisible.extend(verdict.map(|verdict| (id, verdict)));
        }
        invisible.sort_by_key(|(id, _)| *id);
        let (ids, verdicts): (Vec<_>, Vec<_>) = invisible.into_iter().unzip();
        let elements: Vec<Element> = if ids.is_empty() { Vec::new() } else { scene.frames[at].describe(&ids).await? };
        let found = elements
            .iter()
            .zip(verdicts)
            .map(|(element, (key, confidence))| Finding::new(RULE, key, confidence, element));
        self.invisible.extend(found);
        Ok(())
    }
}

/// How sure it is that focusing an element changes nothing: 0 if it does, none if it cannot be seen or focused.
async fn unchanged(scene: &Scene<'_>, at: usize, id: usize) -> Result<Option<f64>> {
    let frame = &scene.frames[at];
    let Some(area) = frame.show_unfocused(id).await? else { return Ok(None) };
    let window = scene.window(at).await?;
    // A frame in another process draws in its own time.
    let shot = async || {
        if at > 0 {
            frame.pause(60).await?;
        }
        scene.page.pixels().await
    };
    let before = shot().await?;
    if !frame.show_focus(id).await? {
        return Ok(None);
    }
    let focused = shot().await?;
    if before == focused {
        return Ok(Some(0.95));
    }
    frame.drop_focus(id).await?;
    if shot().await? == before {
        return Ok(Some(0.0));
    }
    let area = area.moved(window.x, window.y);
    let is_same_nearby = shots::compare([before, focused], move |before, focused| {
        let span = |start: f64, end: f64| (start - NEAR).max(0.0) as u32..(end + NEAR) as u32;
        let mut nearby = span(area.y, area.bottom()).flat_map(|y| span(area.x, area.right()).map(move |x| (x, y)));
        nearby.all(|(x, y)| before.get_pixel_checked(x, y) == focused.get_pixel_checked(x, y))
    });
    Ok(Some(if is_same_nearby.await? { 0.8 } else { 0.0 }))
}
