//! The stages that move focus: whether it shows, what a walk with Tab meets and never reaches, and what hides it.

use std::collections::{HashMap, HashSet};

use a11yfarm_browser::{Error, Point, Result};
use a11yfarm_proto::{Gap, GapKind, GuidedTest, Item, Listing, Subject};
use a11yfarm_rules::Stage;
use serde_json::json;

use super::{
    checks::{self, Occasion},
    context::{Context, Outcome, degraded},
    focus::{self, Focus},
    inventory::add_to_top,
    walk::{Contrast, Spot, Stop, Trap, TrapKind, Walk, walk},
};
use crate::{
    finding::{Element, Finding},
    scene::{Scene, calls},
};

/// Kinds of control whose contrast is measured on focus and on hover.
const MAX_KINDS: usize = 25;
const WEAK_STATE: &str = "contrast-link-infocus-4.5-1";

calls! {
    unreached_controls = "unreachedControls"(stops: &[usize]) -> Vec<usize>;
    has_sticky = "hasSticky"() -> bool;
    kinds_of = "kindsOf"(ids: Vec<usize>) -> Vec<usize>;
    contrast_now = "contrastNow"(id: usize) -> Option<Contrast>;
}

/// The one measurement of focus, which the keyboard test reports too, under the name that Deque's gives it.
async fn measure_focus(cx: &mut Context<'_>, rule: &str) -> Result<Outcome> {
    if cx.known.focus.is_none() {
        let is_thorough = cx.choice.is_thorough || cx.request.has_test(GuidedTest::Keyboard);
        let mut focus = Focus::begin(cx.scene, is_thorough).await?;
        let mut lost = Vec::new();
        for (at, frame) in cx.scene.frames.iter().enumerate() {
            cx.in_frame(frame, &mut lost, focus.survey(cx.scene, at)).await?;
        }
        focus.gaps = lost;
        cx.scene.put_back().await?;
        cx.known.focus = Some(focus);
    }
    let focus = cx.known.focus.as_ref().ok_or(Error::Gone)?;
    let way_out = if focus.is_thorough { "Narrow the scan with selector" } else { "The preset thorough measures more" };
    let why = format!("{} of the controls came after its limit, and were not measured. {way_out}", focus.untried);
    let spent = (focus.untried > 0).then(|| degraded(GapKind::BudgetReached, "visible focus", &why));
    let gaps = focus.gaps.iter().cloned().chain(spent).map(|gap| gap.in_rules([rule])).collect();
    Ok(Outcome { findings: focus.findings(rule), gaps, ..Outcome::default() })
}

pub async fn visible_focus(cx: &mut Context<'_>) -> Result<Outcome> {
    measure_focus(cx, focus::RULE).await
}

pub async fn run(cx: &mut Context<'_>) -> Result<Outcome> {
    let (scene, mut outcome) = (cx.scene, measure_focus(cx, "focus-indicator-missing").await?);
    let walk = walk(scene, "Tab", cx.soft_end).await?;
    let (mut elements, mut checked) = (HashMap::new(), Outcome::default());
    for (at, frame) in scene.frames.iter().enumerate() {
        let controls: Vec<_> = walk.stops.iter().filter(|stop| stop.at == at).map(|stop| stop.id).collect();
        let is_exhaustive = walk.is_whole && !walk.has_escaped;
        let unreached = if is_exhaustive { frame.unreached_controls(&controls).await? } else { Vec::new() };
        let occasion = Occasion { controls: controls.clone(), unreached, was_held: None };
        checked.add(checks::in_frame(cx, at, Stage::Keyboard, occasion).await?);
        elements.extend(frame.describe(&controls).await?.into_iter().map(|element| ((at, element.id), element)));
    }
    let reached: HashSet<_> = elements.values().map(|element| &element.selector).collect();
    outcome.findings.retain(|finding| reached.contains(&finding.element.selector));
    outcome.add(checked);
    for stop in &walk.stops {
        outcome.list(&elements[&stop.spot()]);
        outcome.findings.extend(faults_of(stop, &elements[&stop.spot()]));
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
    outcome.gaps.extend(shortfall(&walk));
    outcome.gaps.extend(cx.listen("keyboard-inaccessible").await?);
    let order = tab_order(&walk, &elements, cx.known.focus.as_ref());
    add_to_top(cx, [order]);
    cx.known.walk = Some(walk);
    scene.put_back().await?;
    Ok(outcome)
}

fn faults_of(stop: &Stop, element: &Element) -> impl Iterator<Item = Finding> {
    // A hidden field often lends its focus to something that is drawn in its place.
    // A handler may pass it on, as the sentinels around a dialog do.
    let confidence = if stop.is_native_field || stop.has_focus_handler { 0.55 } else { 0.85 };
    let key = if stop.is_aria_hidden { "ariaHidden" } else { "hidden" };
    let hidden = stop.is_hidden.then(|| Finding::new("focus-on-hidden-item", key, confidence, element));
    hidden.into_iter().chain(stop.changes_context.then(|| Finding::new("focus-changes-context", "focus", 0.9, element)))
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
        let Element { selector, role, name, .. } = &elements[&stop.spot()];
        let is_visible = focus.and_then(|focus| focus.is_visible.get(&stop.spot()));
        let focus = is_visible.map_or("", |is_visible| if *is_visible { "visible" } else { "invisible" });
        let role = role.as_deref().unwrap_or_default();
        let facts = [("position", &*position.to_string()), ("role", role), ("name", name), ("focus", focus)];
        Item { selector: selector.clone(), ..Item::note(facts) }
    };
    Listing::of(Subject::TabOrder, walk.stops.iter().zip(1..).map(item).collect())
}

/// Text that has enough contrast at rest, where axe-core judges it, and loses it on focus or on hover.
async fn weak_states(scene: &Scene<'_>, walk: &Walk, elements: &HashMap<Spot, Element>) -> Result<Outcome> {
    scene.put_back().await?;
    let (mut outcome, mut hovered, mut left_out) = (Outcome::default(), HashMap::new(), 0);
    for (at, frame) in scene.frames.iter().enumerate() {
        let stops: Vec<&Stop> = walk.stops.iter().filter(|stop| stop.at == at && stop.contrast.is_some()).collect();
        let kinds = frame.kinds_of(stops.iter().map(|stop| stop.id).collect()).await?;
        for (stop, kind) in stops.into_iter().zip(kinds) {
            let is_new = !hovered.contains_key(&(at, kind));
            if is_new && hovered.len() >= MAX_KINDS {
                left_out += 1;
            } else if is_new && let Some(point) = scene.aim(at, stop.id).await? {
                scene.hover(point).await?;
                hovered.insert((at, kind), frame.contrast_now(stop.id).await?);
            }
            let states =
                [("focus", stop.contrast.as_ref()), ("hover", hovered.get(&(at, kind)).and_then(Option::as_ref))];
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

/// A sticky header hides what is reached going up, so this also walks backwards.
pub async fn obscured(cx: &mut Context<'_>) -> Result<Outcome> {
    let (scene, mut outcome) = (cx.scene, Outcome::default());
    let forwards = match cx.known.walk.take() {
        Some(known) => known,
        None => walk(scene, "Tab", cx.soft_end).await?,
    };
    let goes_back = forwards.is_whole && scene.top().has_sticky().await?;
    let backwards = if goes_back { Some(walk(scene, "Shift+Tab", cx.soft_end).await?) } else { None };
    let mut reported = HashSet::new();
    for (walk, key) in [(forwards, "Tab")].into_iter().chain(backwards.map(|walk| (walk, "Shift+Tab"))) {
        for stop in walk.stops.iter().filter(|stop| stop.cover.is_some() && reported.insert(stop.spot())) {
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
