//! The modal test: opens a dialog, then checks its role, where focus goes, and how it closes.

use a11yfarm_browser::{Argument, Error, Result};
use a11yfarm_proto::GapKind;
use a11yfarm_rules::Stage;
use serde::Deserialize;
use serde_json::json;

use super::{
    checks::{self, Occasion},
    context::{Context, Outcome, within},
    walk::Spot,
};
use crate::{
    act::{Control, element},
    finding::{Element, Finding},
    scene::{Frame, SCAN, Scene, calls},
};

/// How long a dialog gets to appear, and to take focus, give it back or close.
const OPENING_MS: u64 = 1500;
const REACTION_MS: u64 = 700;
const MAX_PRESSES: usize = 60;
/// The rules that are left out when the test ends before the dialog is used, and before it is closed.
const BEHAVIOUR: &[&str] =
    &["focus-modal-none", "focus-modal-moves-outside", "modal-not-dismissible", "focus-modal-not-restored"];
pub const DISMISS_FAILED: &str = "modal-dismiss-failed";
const RESTORATION: &[&str] = &["focus-modal-not-restored"];

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum FocusPlace {
    Inside,
    Outside,
    Nowhere,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Closer {
    id: usize,
    is_tabbable: bool,
}

/// How far the test goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Upto {
    Markup,
    Focus,
    Closing,
}

struct Dialog<'a> {
    scene: &'a Scene<'a>,
    at: usize,
    frame: &'a Frame,
    id: usize,
    element: Element,
    /// How many tab stops it has.
    stops: usize,
}

calls! {
    detect_dialog = "detectDialog"(by_look: bool) -> Option<usize>;
    expect_dialog = "expectDialog"() -> ();
    is_open = "isOpen"(id: usize) -> bool;
    parts_of_dialog = "partsOfDialog"(id: usize) -> Vec<usize>;
    focus_place = "focusPlace"(id: usize) -> FocusPlace;
    focus_inside = "focusInside"(id: usize) -> ();
    closers_of = "closersOf"(id: usize) -> Vec<Closer>;
    has_untried = "hasUntried"(id: usize) -> bool;
    has_focus = "hasFocus"(id: usize) -> bool;
    remove_dialog = "removeDialog"(id: usize) -> ();
}

/// `rules` are those that were left out, or none for all of the test's.
fn ended(mut outcome: Outcome, reason: &'static str, rules: &[&str]) -> Result<Outcome> {
    let gap = GapKind::EndedEarly.because(format!("The modal test ended early: {reason}."));
    outcome.gaps.push(gap.in_rules(rules.iter().copied()));
    Ok(Outcome { terminated: Some(reason), ..outcome })
}

pub async fn resolve(scene: &Scene<'_>, path: &[String]) -> Result<Option<Spot>> {
    let found = match element::find(scene.page, path).await {
        // It is not valid CSS.
        Err(Error::Refused(_)) => None,
        found => found?,
    };
    let Some((world, element)) = found else { return Ok(None) };
    let Some(at) = scene.frames.iter().position(|frame| frame.world == world) else { return Ok(None) };
    Ok(Some((at, world.call(SCAN, "idOf", vec![Argument::Handle(&element)]).await?)))
}

async fn detect(scene: &Scene<'_>, by_look: bool) -> Result<Option<Spot>> {
    for (at, frame) in scene.frames.iter().enumerate() {
        if let Some(id) = frame.detect_dialog(by_look).await? {
            return Ok(Some((at, id)));
        }
    }
    Ok(None)
}

/// The dialog that `modalSelector` names, or which of the two `reasons` applies.
async fn named(scene: &Scene<'_>, path: &[String], reasons: [&'static str; 2]) -> Result<Result<Spot, &'static str>> {
    let Some((at, id)) = resolve(scene, path).await? else { return Ok(Err(reasons[0])) };
    Ok(if scene.frames[at].is_open(id).await? { Ok((at, id)) } else { Err(reasons[1]) })
}

/// Presses the trigger and finds what it opened.
async fn open(scene: &Scene<'_>, (at, id): Spot, fallback: &[String]) -> Result<Result<Spot, &'static str>> {
    let Some(point) = scene.aim(at, id).await? else { return Ok(Err("trigger-not-resolved")) };
    for frame in &scene.frames {
        frame.expect_dialog().await?;
    }
    scene.click(point, Control::Opener).await?;
    if let Some(declared) = within(OPENING_MS, || detect(scene, false)).await? {
        return Ok(Ok(declared));
    }
    let guess = detect(scene, true).await?.ok_or("modal-not-detected");
    if fallback.is_empty() {
        return Ok(guess);
    }
    let given = named(scene, fallback, ["modal-fallback-not-resolved", "modal-fallback-not-visible"]).await?;
    Ok(given.or_else(|reason| guess.map_err(|_| reason)))
}

pub async fn run(cx: &Context<'_>) -> Result<Outcome> {
    let (scene, request) = (cx.scene, cx.request);
    scene.hold().await?;
    scene.listen().await?;
    let (trigger_path, given) = (&request.modal_trigger_selector, &request.modal_selector);
    let trigger = if trigger_path.is_empty() { None } else { resolve(scene, trigger_path).await? };
    let described = match trigger {
        Some((at, id)) => Some(((at, id), scene.frames[at].describe_one(id).await?)),
        None => None,
    };
    let found = match trigger {
        Some(trigger) => open(scene, trigger, given).await?,
        None if !trigger_path.is_empty() => Err("trigger-not-resolved"),
        None if given.is_empty() => detect(scene, true).await?.ok_or("modal-not-detected"),
        None => named(scene, given, ["modal-selector-not-resolved", "modal-selector-not-visible"]).await?,
    };
    match found {
        Ok(dialog) => {
            test(
                cx,
                dialog,
                described,
                if trigger.is_some() || given.is_empty() { Upto::Closing } else { Upto::Markup },
            )
            .await
        }
        Err(reason) => ended(Outcome::default(), reason, &[]),
    }
}

/// Tests a dialog that is open. `trigger` is the control that has just opened it.
pub async fn test(cx: &Context<'_>, (at, id): Spot, trigger: Option<(Spot, Element)>, upto: Upto) -> Result<Outcome> {
    let (scene, frame) = (cx.scene, &cx.scene.frames[at]);
    let mut outcome =
        checks::in_frame(cx, at, Stage::Modal, Occasion { controls: vec![id], ..Occasion::default() }).await?;
    let mut parts = frame.describe(&frame.parts_of_dialog(id).await?).await?;
    for part in &parts {
        outcome.list(part);
    }
    if upto == Upto::Markup {
        return ended(outcome, "dismissibility-unavailable", BEHAVIOUR);
    }

    let dialog = Dialog { scene, at, frame, id, element: parts.swap_remove(0), stops: parts.len() };
    let is_inside = || async { Ok((frame.focus_place(id).await? == FocusPlace::Inside).then_some(())) };
    if within(REACTION_MS, is_inside).await?.is_none() {
        // Without the trigger, how focus came to be elsewhere is not known.
        outcome.findings.push(dialog.finding("focus-modal-none", "stayed", if trigger.is_some() { 0.95 } else { 0.6 }));
    }
    outcome.findings.extend(dialog.leak().await?);
    if upto == Upto::Focus {
        return Ok(outcome);
    }
    let (is_closed, fault) = dialog.dismiss().await?;
    outcome.findings.extend(fault);
    if !is_closed {
        if trigger.is_some() {
            frame.remove_dialog(id).await?;
        }
        return ended(outcome, DISMISS_FAILED, RESTORATION);
    }
    let Some(((at, id), element)) = trigger else {
        return ended(outcome, "focus-restoration-unavailable", RESTORATION);
    };
    if within(REACTION_MS, || async { Ok(scene.frames[at].has_focus(id).await?.then_some(())) }).await?.is_none() {
        if !scene.frames[at].is_open(id).await? {
            return ended(outcome, "focus-restoration-unavailable", RESTORATION);
        }
        outcome.findings.push(Finding::new("focus-modal-not-restored", "lost", 0.9, &element));
    }
    Ok(outcome)
}

impl Dialog<'_> {
    fn finding(&self, rule: &str, key: &str, confidence: f64) -> Finding {
        Finding::new(rule, key, confidence, &self.element)
    }

    async fn leak(&self) -> Result<Option<Finding>> {
        let presses = (self.stops + 3).min(MAX_PRESSES);
        for key in ["Tab", "Shift+Tab"] {
            self.frame.focus_inside(self.id).await?;
            for _ in 0..presses {
                self.scene.press(key).await?;
                // A script may bring focus back a moment later.
                let is_back =
                    || async { Ok((self.frame.focus_place(self.id).await? != FocusPlace::Outside).then_some(())) };
                if within(150, is_back).await?.is_none() && self.frame.is_open(self.id).await? {
                    return Ok(Some(
                        self.finding("focus-modal-moves-outside", "left", 0.92).with(json!({ "key": key })),
                    ));
                }
            }
        }
        Ok(None)
    }

    async fn closes(&self) -> Result<bool> {
        let is_gone = || async { Ok((!self.frame.is_open(self.id).await?).then_some(())) };
        Ok(within(REACTION_MS, is_gone).await?.is_some())
    }

    /// Whether it closed in the end, and the fault if the keyboard could not close it.
    async fn dismiss(&self) -> Result<(bool, Option<Finding>)> {
        let held = self.scene.page.held();
        self.frame.focus_inside(self.id).await?;
        self.scene.press("Escape").await?;
        if self.closes().await? {
            return Ok((true, None));
        }
        let closers = self.frame.closers_of(self.id).await?;
        for (closer, key) in
            closers.iter().filter(|closer| closer.is_tabbable).flat_map(|one| [(one, "Enter"), (one, "Space")])
        {
            self.frame.move_focus(closer.id).await?;
            self.scene.press(key).await?;
            if self.closes().await? {
                return Ok((true, None));
            }
        }
        for closer in &closers {
            let Some(point) = self.scene.aim(self.at, closer.id).await? else { continue };
            self.scene.click(point, Control::Unknown).await?;
            if self.closes().await? {
                return Ok((true, Some(self.finding("modal-not-dismissible", "mouse", 0.92))));
            }
        }
        // Closing may have been waiting for a request that was held back, or for a button that was left alone.
        let is_sure = self.scene.page.held() == held && !self.frame.has_untried(self.id).await?;
        let confidence = if is_sure { 0.92 } else { 0.5 };
        Ok((false, Some(self.finding("modal-not-dismissible", "never", confidence))))
    }
}
