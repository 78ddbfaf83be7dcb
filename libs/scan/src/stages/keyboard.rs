//! The stages that move focus: whether it shows, and what a walk with Tab meets.

use std::collections::HashMap;

use a11yfarm_browser::{Error, Point, Result};
use a11yfarm_proto::{Gap, GapKind, Item, Listing, Subject};
use a11yfarm_rules::Stage;
use serde_json::json;

use super::{
    checks::{self, Occasion},
    context::{Context, Outcome, degraded},
    focus::{self, Focus},
    inventory::add_to_top,
    reach,
    walk::{Contrast, Manner, Spot, Stop, Trap, TrapKind, Walk, walk},
};
use crate::{
    act::Patience,
    finding::{Element, Finding},
    scene::{Scene, calls},
};

/// Kinds of control whose contrast is measured on focus and on hover.
const MAX_KINDS: usize = 100;
const NO_INDICATOR: &str = "focus-indicator-missing";
const WEAK_STATE: &str = "contrast-link-infocus-4.5-1";

calls! {
    kinds_of = "kindsOf"(ids: Vec<usize>) -> Vec<usize>;
    contrast_now = "contrastNow"(id: usize) -> Option<Contrast>;
}

/// The one measurement of focus, which the keyboard test reports too. Gives its gaps, as those of `rule`.
async fn measure_focus(cx: &mut Context<'_>, rule: &str) -> Result<Vec<Gap>> {
    if cx.known.focus.is_none() {
        let (mut focus, mut lost) = (Focus::default(), Vec::new());
        for (at, frame) in cx.scene.frames.iter().enumerate() {
            cx.in_frame(frame, &mut lost, focus.survey(cx.scene, at, cx.recall, cx.soft_end)).await?;
        }
        focus.gaps = lost;
        cx.scene.put_back().await?;
        cx.known.focus = Some(focus);
    }
    let focus = cx.known.focus.as_ref().ok_or(Error::Gone)?;
    let why = format!("it had no time for {} of the controls. Narrow the scan with selector", focus.untried);
    let spent = (focus.untried > 0).then(|| degraded(GapKind::BudgetReached, "visible focus", &why));
    Ok(focus.gaps.iter().cloned().chain(spent).map(|gap| gap.in_rules([rule])).collect())
}

pub async fn visible_focus(cx: &mut Context<'_>) -> Result<Outcome> {
    let gaps = measure_focus(cx, focus::RULE).await?;
    let invisible = cx.known.focus.iter().flat_map(|focus| &focus.invisible);
    Ok(Outcome { findings: invisible.map(|(_, finding)| finding.clone()).collect(), gaps, ..Outcome::default() })
}

pub async fn run(cx: &mut Context<'_>) -> Result<Outcome> {
    let (scene, gaps) = (cx.scene, measure_focus(cx, NO_INDICATOR).await?);
    let mut outcome = Outcome { gaps, ..Outcome::default() };
    let walk = walk(scene, "Tab", Manner::Insistent, cx.soft_end).await?;
    let mut elements = HashMap::new();
    scene.put_back().await?;
    for (at, frame) in scene.frames.iter().enumerate() {
        frame.rest(Patience::Scroll).await?;
        let controls = walk.stops_in(at);
        frame.look_up(&controls).await?;
        let described = frame.describe(&controls).await?;
        elements.extend(controls.iter().map(|id| (at, *id)).zip(described));
    }
    let focus = cx.known.focus.as_ref().ok_or(Error::Gone)?;
    for stop in &walk.stops {
        let element = &elements[&stop.spot()];
        outcome.list(element);
        outcome.findings.extend(focus_fault(stop, element, focus));
        outcome
            .findings
            .extend(stop.changes_context.then(|| Finding::new("focus-changes-context", "focus", 0.9, element)));
    }
    match walk.trap {
        Some(Trap { spot, kind, count }) => {
            let (key, confidence) = match kind {
                TrapKind::Closed => ("closed", 0.95),
                TrapKind::OneWay => ("one-way", 0.75),
                TrapKind::Sealed => ("sealed", 0.5),
            };
            let finding = Finding::new("keyboard-trap", key, confidence, &elements[&spot]);
            outcome.findings.push(finding.with(json!({ "count": count, "key": "Tab" })));
            outcome.terminated = Some("keyboard-trap");
        }
        None => outcome.add(weak_states(scene, &walk, &elements).await?),
    }
    // Last, since arrow keys may change what a widget shows.
    for at in 0..scene.frames.len() {
        let (controls, is_exhaustive) = (walk.stops_in(at), walk.is_whole && !walk.has_escaped);
        let unreached = if is_exhaustive { reach::unreached(scene, at, &controls).await? } else { Vec::new() };
        outcome.add(checks::in_frame(cx, at, Stage::Keyboard, Occasion { controls, unreached, was_held: None }).await?);
    }
    outcome.gaps.extend(shortfall(&walk));
    outcome.gaps.extend(cx.listen("keyboard-inaccessible").await?);
    let order = tab_order(&walk, &elements, cx.known.focus.as_ref());
    let unproven = walk.stops.iter().filter(|stop| !stop.has_strong_ring).count();
    add_to_top(cx, [order, Listing::counted(Subject::TopFocusUnproven, unproven as u32)]);
    cx.known.walk = Some(walk);
    scene.put_back().await?;
    Ok(outcome)
}

fn focus_fault(stop: &Stop, element: &Element, focus: &Focus) -> Option<Finding> {
    let measured = focus.invisible.iter().find(|(spot, _)| *spot == stop.spot()).map(|(_, finding)| finding);
    if !stop.is_hidden {
        return measured.filter(|it| it.key != "hidden").map(|it| Finding { rule: NO_INDICATOR.into(), ..it.clone() });
    }
    let confidence = match measured {
        Some(finding) => finding.confidence,
        // It lends its focus to something that is drawn in its place.
        None if focus.is_visible.contains_key(&stop.spot()) && !stop.is_aria_hidden => return None,
        // So may a hidden field, and a handler may pass focus on, as the sentinels around a dialog do.
        None if stop.is_native_field || stop.has_focus_handler => 0.55,
        None => 0.85,
    };
    let key = if stop.is_aria_hidden { "ariaHidden" } else { "hidden" };
    Some(Finding::new("focus-on-hidden-item", key, confidence, element))
}

fn shortfall(walk: &Walk) -> Option<Gap> {
    let stopped =
        format!("The keyboard test stopped after {} tab stops, before the end of the page.", walk.stops.len());
    let closed =
        "The keyboard test had to close something that held focus, so it did not look for unreachable controls.";
    match walk {
        Walk { trap: Some(_), .. } => Some(GapKind::EndedEarly.because(stopped)),
        Walk { is_whole: false, .. } => Some(GapKind::BudgetReached.because(stopped)),
        // What was closed may have covered a trap, too.
        Walk { has_escaped: true, .. } => {
            Some(GapKind::EndedEarly.because(closed).in_rules(["keyboard-inaccessible", "keyboard-trap"]))
        }
        _ => None,
    }
}

fn tab_order(walk: &Walk, elements: &HashMap<Spot, Element>, focus: Option<&Focus>) -> Listing {
    let item = |(stop, position): (&Stop, usize)| {
        let Element { selector, role, name, rect, .. } = &elements[&stop.spot()];
        let at = rect.map(|it| format!("x{:.0} y{:.0}", it.x, it.y)).unwrap_or_default();
        let is_visible = focus.and_then(|focus| focus.is_visible.get(&stop.spot()));
        let focus = is_visible.map_or("", |is_visible| if *is_visible { "visible" } else { "invisible" });
        let role = role.as_deref().unwrap_or_default();
        let hidden = if stop.is_hidden { "true" } else { "" };
        let facts = [
            ("position", &*position.to_string()),
            ("role", role),
            ("name", name),
            ("focus", focus),
            ("hidden", hidden),
            ("at", &at),
        ];
        Item { selector: selector.clone(), ..Item::note(facts) }
    };
    Listing::of(Subject::TabOrder, walk.stops.iter().zip(1..).map(item).collect())
}

/// Text that has enough contrast at rest, where axe-core judges it, and loses it on focus or on hover.
async fn weak_states(scene: &Scene<'_>, walk: &Walk, elements: &HashMap<Spot, Element>) -> Result<Outcome> {
    let (mut outcome, mut hovered, mut left_out) = (Outcome::default(), HashMap::new(), 0);
    for (at, frame) in scene.frames.iter().enumerate() {
        let stops: Vec<&Stop> = walk.stops.iter().filter(|stop| stop.at == at && stop.contrast.is_some()).collect();
        let kinds = frame.kinds_of(stops.iter().map(|stop| stop.id).collect()).await?;
        for (stop, kind) in stops.into_iter().zip(kinds) {
            // One that is likely to fail is hovered over too: its kind alone proves nothing.
            let is_wanted = hovered.get(&(at, kind)).is_none_or(|is_weak| *is_weak);
            let mut on_hover = None;
            if !hovered.contains_key(&(at, kind)) && hovered.len() >= MAX_KINDS {
                left_out += 1;
            } else if is_wanted && let Some(point) = scene.aim(at, stop.id).await? {
                scene.hover(point).await?;
                on_hover = frame.contrast_now(stop.id).await?;
                hovered.insert((at, kind), on_hover.as_ref().is_some_and(Contrast::is_weak));
            }
            let states = [("focus", stop.contrast.as_ref()), ("hover", on_hover.as_ref())];
            let Some((state, Some(weak))) = states.into_iter().find(|(_, seen)| seen.is_some_and(Contrast::is_weak))
            else {
                continue;
            };
            scene.hover(Point { x: 0.0, y: 0.0 }).await?;
            if frame.contrast_now(stop.id).await?.is_some_and(|at_rest| !at_rest.is_weak()) {
                outcome.findings.push(Finding::new(WEAK_STATE, state, 0.85, &elements[&stop.spot()]).with(json!(weak)));
            }
        }
    }
    scene.hover(Point { x: 0.0, y: 0.0 }).await?;
    let message =
        format!("The keyboard test hovers over {MAX_KINDS} kinds of control, and left out {left_out} controls.");
    outcome.gaps.extend((left_out > 0).then(|| GapKind::BudgetReached.because(message).in_rules([WEAK_STATE])));
    Ok(outcome)
}
