//! Whether focus shows. Styles are compared for every control, and pixels for one of each look.

use std::collections::HashMap;

use a11yfarm_browser::{Area, Result, Script};
use serde::Deserialize;
use serde_json::json;

use crate::{
    frame::Scene,
    suspect::{Element, Suspect},
};

const PROBE: Script = Script("focusProbe");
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
    /// `ring` for the browser's own, `changes` or `same`.
    outcome: String,
    look: String,
}

#[derive(Default)]
pub struct Focus {
    /// By frame and element, for those that were measured.
    pub is_visible: HashMap<(usize, usize), bool>,
    /// Each with the key of its message and a confidence.
    invisible: Vec<(Element, &'static str, f64)>,
    pub untried: usize,
    /// Controls whose style does not change, and for which no comparison of pixels was left.
    unconfirmed: usize,
}

impl Focus {
    pub fn is_whole(&self) -> bool {
        self.untried + self.unconfirmed == 0
    }

    pub fn suspects(&self, rule: &str) -> Vec<Suspect> {
        self.invisible.iter().map(|(element, key, confidence)| Suspect::new(rule, key, *confidence, element)).collect()
    }
}

/// A thorough survey compares more pixels, also where styles change, since a change may not show.
pub async fn survey(scene: &Scene<'_>, is_thorough: bool) -> Result<Focus> {
    scene.press_shift().await?;
    let (mut focus, mut comparisons) = (Focus::default(), if is_thorough { 40 } else { 6 });
    for (at, frame) in scene.frames.iter().enumerate() {
        let Survey { mut controls, untried } = frame.call(PROBE, "survey", json!([BUDGET_MS])).await?;
        focus.untried += untried;
        controls.sort_by_key(|control| control.outcome != "same");
        let (mut looks, mut invisible) = (HashMap::new(), Vec::new());
        for Control { id, outcome, look } in controls {
            let is_doubted = outcome == "same" || (outcome == "changes" && is_thorough);
            let is_compared = is_doubted && comparisons > 0 && !looks.contains_key(&look);
            focus.unconfirmed += usize::from(outcome == "same" && comparisons == 0 && !looks.contains_key(&look));
            if is_compared {
                comparisons -= 1;
                looks.extend(unchanged(scene, at, id).await?.map(|confidence| (look.clone(), confidence)));
            }
            let verdict = match looks.get(&look) {
                Some(0.0) => None,
                Some(confidence) if is_compared => Some(("pixels", *confidence)),
                Some(confidence) => Some(("alike", confidence - if outcome == "same" { 0.1 } else { 0.2 })),
                None => (outcome == "same").then_some(("style", 0.45)),
            };
            if looks.contains_key(&look) || !is_doubted {
                focus.is_visible.insert((at, id), verdict.is_none());
            }
            invisible.extend(verdict.map(|verdict| (id, verdict)));
        }
        invisible.sort_by_key(|(id, _)| *id);
        let (ids, verdicts): (Vec<_>, Vec<_>) = invisible.into_iter().unzip();
        if !ids.is_empty() {
            let elements = frame.describe(&ids).await?.into_iter().zip(verdicts);
            focus.invisible.extend(elements.map(|(element, (key, confidence))| (element, key, confidence)));
        }
    }
    scene.put_back().await?;
    Ok(focus)
}

/// How sure it is that focusing an element changes nothing: 0 if it does, none if it cannot be seen or focused.
async fn unchanged(scene: &Scene<'_>, at: usize, id: usize) -> Result<Option<f64>> {
    let frame = &scene.frames[at];
    let Some(area) = frame.call::<Option<Area>>(PROBE, "prepare", json!([id])).await? else { return Ok(None) };
    let window = scene.window(at, false).await?;
    // A frame in another process draws in its own time.
    let shot = async || {
        if at > 0 {
            frame.call::<()>(crate::frame::KIT, "pause", json!([60])).await?;
        }
        scene.page.pixels().await
    };
    let before = shot().await?;
    if !frame.call::<bool>(PROBE, "focus", json!([id])).await? {
        return Ok(None);
    }
    let focused = shot().await?;
    if before == focused {
        return Ok(Some(0.95));
    }
    frame.call::<()>(PROBE, "blur", json!([id])).await?;
    if shot().await? == before {
        return Ok(Some(0.0));
    }
    let area = area.moved(window.x, window.y);
    let is_same_nearby = super::compare([before, focused], move |before, focused| {
        let span = |start: f64, end: f64| (start - NEAR).max(0.0) as u32..(end + NEAR) as u32;
        let mut nearby = span(area.y, area.bottom()).flat_map(|y| span(area.x, area.right()).map(move |x| (x, y)));
        nearby.all(|(x, y)| before.get_pixel_checked(x, y) == focused.get_pixel_checked(x, y))
    });
    Ok(Some(if is_same_nearby.await? { 0.8 } else { 0.0 }))
}
