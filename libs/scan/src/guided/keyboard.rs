//! The keyboard test: what a walk with Tab met, and what it never reached.

use std::collections::{HashMap, HashSet};

use a11yfarm_browser::{Point, Result};
use serde_json::{Value, json};

use super::{
    Tested,
    walk::{PROBE, Spot, Stop, Trap, Walk},
};
use crate::{
    advanced::focus::Focus,
    frame::Scene,
    suspect::{Element, Suspect},
};

/// Kinds of control whose contrast is measured on focus and on hover.
const MAX_KINDS: usize = 25;

/// The element of each stop.
pub async fn elements(scene: &Scene<'_>, walk: &Walk) -> Result<HashMap<Spot, Element>> {
    let mut elements = HashMap::new();
    for (at, frame) in scene.frames.iter().enumerate() {
        let described = frame.describe(&ids_in(walk, at)).await?;
        elements.extend(described.into_iter().map(|element| ((at, element.id), element)));
    }
    Ok(elements)
}

fn ids_in(walk: &Walk, at: usize) -> Vec<usize> {
    walk.stops.iter().filter(|stop| stop.at == at).map(|stop| stop.id).collect()
}

pub async fn obscured(scene: &Scene<'_>, walk: &Walk, key: &str) -> Result<Vec<Suspect>> {
    let mut suspects = Vec::new();
    for stop in walk.stops.iter().filter(|stop| stop.cover.is_some()) {
        let element = scene.frames[stop.at].describe_one(stop.id).await?;
        let suspect = Suspect::new("advanced/focus-obscured", "covered", 0.8, &element);
        suspects.push(suspect.with(json!({ "key": key, "cover": stop.cover })));
    }
    Ok(suspects)
}

pub async fn test(scene: &Scene<'_>, walk: &Walk, focus: &Focus) -> Result<Tested> {
    let mut tested = Tested::default();
    for (at, frame) in scene.frames.iter().enumerate() {
        let faults = frame.call(PROBE, "faults", json!([ids_in(walk, at), walk.is_whole && !walk.has_escaped])).await?;
        tested.suspects.extend(frame.placed(faults));
    }
    let elements = elements(scene, walk).await?;
    for stop in &walk.stops {
        let element = &elements[&stop.spot()];
        tested.list(element);
        if stop.is_hidden {
            // A hidden field often lends its focus to something that is drawn in its place.
            // A handler may pass it on, as the sentinels around a dialog do.
            let confidence = if stop.is_native_field || stop.has_focus_handler { 0.55 } else { 0.85 };
            let references = if stop.is_aria_hidden { json!({ "act": ["6cfa84"] }) } else { Value::Null };
            tested.suspects.push(Suspect::new("focus-on-hidden-item", "hidden", confidence, element).with(references));
        }
        if stop.changes_context {
            tested.suspects.push(Suspect::new("focus-changes-context", "focus", 0.9, element));
        }
    }
    let reached: HashSet<_> = elements.values().map(|element| &element.selector).collect();
    let invisible = focus.suspects("focus-indicator-missing").into_iter();
    tested.suspects.extend(invisible.filter(|suspect| reached.contains(&suspect.element.selector)));

    tested.incomplete.extend((!focus.is_whole()).then_some("focus-indicator-missing"));

    let Some(Trap { spot, kind, count }) = walk.trap else {
        tested.suspects.extend(weak_states(scene, walk, &elements).await?);
        tested.incomplete.extend((!walk.is_whole).then_some("keyboard"));
        tested.incomplete.extend(walk.has_escaped.then_some("keyboard-inaccessible"));
        let stops = walk.stops.len();
        tested.note = match (walk.is_whole, walk.has_escaped) {
            (false, _) => Some(format!("The keyboard test stopped after {stops} tab stops, before the end of the page.")),
            (_, true) => Some("The keyboard test had to close something that held focus, so it did not look for unreachable controls.".into()),
            _ => None,
        };
        return Ok(tested);
    };
    let confidence = match kind {
        "closed" => 0.95,
        "one-way" => 0.75,
        _ => 0.5,
    };
    let suspect = Suspect::new("keyboard-trap", kind, confidence, &elements[&spot]);
    tested.suspects.push(suspect.with(json!({ "count": count, "key": "Tab" })));
    Ok(tested.ended("keyboard-trap", &["keyboard"]))
}

fn is_weak(contrast: &Option<Value>) -> Option<bool> {
    contrast.as_ref().map(|contrast| contrast["ratio"].as_f64() < contrast["expected"].as_f64())
}

/// Text that has enough contrast at rest, where axe-core judges it, and loses it on focus or on hover.
async fn weak_states(scene: &Scene<'_>, walk: &Walk, elements: &HashMap<Spot, Element>) -> Result<Vec<Suspect>> {
    scene.put_back().await?;
    let (mut suspects, mut hovered) = (Vec::new(), HashMap::new());
    for (at, frame) in scene.frames.iter().enumerate() {
        let stops: Vec<&Stop> = walk.stops.iter().filter(|stop| stop.at == at && stop.contrast.is_some()).collect();
        let kinds: Vec<usize> =
            frame.call(PROBE, "kinds", json!([stops.iter().map(|stop| stop.id).collect::<Vec<_>>()])).await?;
        for (stop, kind) in stops.into_iter().zip(kinds) {
            let contrast = async || frame.call::<Option<Value>>(PROBE, "contrast", json!([stop.id])).await;
            let is_new = !hovered.contains_key(&(at, kind)) && hovered.len() < MAX_KINDS;
            if is_new && let Some(point) = scene.aim(at, stop.id).await? {
                scene.hover(point).await?;
                hovered.insert((at, kind), contrast().await?);
            }
            let states = [("focus", stop.contrast.clone()), ("hover", hovered.get(&(at, kind)).cloned().flatten())];
            let Some((state, Some(measured))) = states.into_iter().find(|(_, seen)| is_weak(seen) == Some(true)) else {
                continue;
            };
            scene.hover(Point { x: 0.0, y: 0.0 }).await?;
            if is_weak(&contrast().await?) == Some(false) {
                suspects.push(
                    Suspect::new("contrast-link-infocus-4.5-1", state, 0.85, &elements[&stop.spot()]).with(measured),
                );
            }
        }
    }
    scene.hover(Point { x: 0.0, y: 0.0 }).await?;
    Ok(suspects)
}
