//! The modal test: opens a dialog, then checks its role, where focus goes, and how it closes.

use a11yfarm_browser::{Argument, Error, Result, Script};
use a11yfarm_proto::AnalyzeRequest;
use serde::Deserialize;
use serde_json::json;

use super::{
    Tested,
    walk::{self, Spot},
    within,
};
use crate::{
    act::Control,
    frame::{Frame, KIT, Scene},
    suspect::{Element, Suspect},
};

const PROBE: Script = Script("modalProbe");
/// How long a dialog gets to appear, and to take focus, give it back or close.
const OPENING_MS: u64 = 1500;
const REACTION_MS: u64 = 700;
const MAX_PRESSES: usize = 60;
/// The rules that are left out when the test ends before the dialog is used, and before it is closed.
const BEHAVIOUR: &[&str] =
    &["focus-modal-none", "focus-modal-moves-outside", "modal-not-dismissible", "focus-modal-not-restored"];
const RESTORATION: &[&str] = &["focus-modal-not-restored"];

#[derive(Deserialize)]
struct Structure {
    parts: Vec<Element>,
    faults: Vec<Suspect>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Closer {
    id: usize,
    is_tabbable: bool,
}

struct Dialog<'a> {
    scene: &'a Scene<'a>,
    at: usize,
    frame: &'a Frame,
    id: usize,
    element: Element,
}

async fn resolve(scene: &Scene<'_>, path: &[String]) -> Result<Option<Spot>> {
    let found = match scene.page.find(path).await {
        // It is not valid CSS.
        Err(Error::Refused(_)) => None,
        found => found?,
    };
    let Some((world, element)) = found else { return Ok(None) };
    let Some(at) = scene.frames.iter().position(|frame| frame.world == world) else { return Ok(None) };
    Ok(Some((at, world.call(KIT, "idOf", vec![Argument::Handle(&element)]).await?)))
}

async fn detect(scene: &Scene<'_>, by_look: bool) -> Result<Option<Spot>> {
    for (at, frame) in scene.frames.iter().enumerate() {
        if let Some(id) = frame.call::<Option<usize>>(PROBE, "detect", json!([by_look])).await? {
            return Ok(Some((at, id)));
        }
    }
    Ok(None)
}

/// The dialog that `modalSelector` names, or which of the two `reasons` applies.
async fn named(scene: &Scene<'_>, path: &[String], reasons: [&'static str; 2]) -> Result<Result<Spot, &'static str>> {
    let Some((at, id)) = resolve(scene, path).await? else { return Ok(Err(reasons[0])) };
    Ok(if scene.frames[at].call(PROBE, "isShown", json!([id])).await? { Ok((at, id)) } else { Err(reasons[1]) })
}

/// Presses the trigger and finds what it opened.
async fn open(scene: &Scene<'_>, (at, id): Spot, fallback: &[String]) -> Result<Result<Spot, &'static str>> {
    let Some(point) = scene.aim(at, id).await? else { return Ok(Err("trigger-not-resolved")) };
    for frame in &scene.frames {
        frame.call::<()>(PROBE, "expect", json!([])).await?;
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

pub async fn test(scene: &Scene<'_>, request: &AnalyzeRequest) -> Result<Tested> {
    scene.hold().await?;
    scene.listen().await?;
    let (trigger_path, given) = (&request.modal_trigger_selector, &request.modal_selector);
    let trigger = if trigger_path.is_empty() { None } else { resolve(scene, trigger_path).await? };
    let trigger_element = match trigger {
        Some((at, id)) => Some(scene.frames[at].describe_one(id).await?),
        None => None,
    };
    let found = match trigger {
        Some(trigger) => open(scene, trigger, given).await?,
        None if !trigger_path.is_empty() => Err("trigger-not-resolved"),
        None if given.is_empty() => detect(scene, true).await?.ok_or("modal-not-detected"),
        None => named(scene, given, ["modal-selector-not-resolved", "modal-selector-not-visible"]).await?,
    };
    let mut tested = Tested::default();
    let (at, id) = match found {
        Ok(spot) => spot,
        Err(reason) => return Ok(tested.ended(reason, &["modal"])),
    };
    let frame = &scene.frames[at];
    let Structure { mut parts, faults } = frame.call(PROBE, "structure", json!([id])).await?;
    tested.suspects = frame.placed(faults);
    for part in &mut parts {
        frame.place(part);
        tested.list(part);
    }
    if trigger.is_none() && !given.is_empty() {
        return Ok(tested.ended("dismissibility-unavailable", BEHAVIOUR));
    }

    let dialog = Dialog { scene, at, frame, id, element: parts.swap_remove(0) };
    let is_inside = || async { Ok((dialog.focus_place().await? == "inside").then_some(())) };
    if within(REACTION_MS, is_inside).await?.is_none() {
        // Without the trigger, how focus came to be elsewhere is not known.
        tested.suspects.push(dialog.suspect("focus-modal-none", "stayed", if trigger.is_some() { 0.95 } else { 0.6 }));
    }
    tested.suspects.extend(dialog.leak().await?);
    let (is_closed, fault) = dialog.dismiss().await?;
    tested.suspects.extend(fault);
    if !is_closed {
        if trigger.is_some() {
            frame.call::<()>(PROBE, "remove", json!([id])).await?;
        }
        return Ok(tested.ended("modal-dismiss-failed", RESTORATION));
    }
    let Some(((at, id), element)) = trigger.zip(trigger_element) else {
        return Ok(tested.ended("focus-restoration-unavailable", RESTORATION));
    };
    let ask = |function| scene.frames[at].call::<bool>(PROBE, function, json!([id]));
    if within(REACTION_MS, || async { Ok(ask("hasFocus").await?.then_some(())) }).await?.is_none() {
        if !ask("isShown").await? {
            return Ok(tested.ended("focus-restoration-unavailable", RESTORATION));
        }
        tested.suspects.push(Suspect::new("focus-modal-not-restored", "lost", 0.9, &element));
    }
    Ok(tested)
}

impl Dialog<'_> {
    fn suspect(&self, rule: &str, key: &str, confidence: f64) -> Suspect {
        Suspect::new(rule, key, confidence, &self.element)
    }

    async fn ask<T: serde::de::DeserializeOwned>(&self, function: &str) -> Result<T> {
        self.frame.call(PROBE, function, json!([self.id])).await
    }

    async fn focus_place(&self) -> Result<String> {
        self.ask("focusPlace").await
    }

    async fn leak(&self) -> Result<Option<Suspect>> {
        let presses = (self.ask::<usize>("stopCount").await? + 3).min(MAX_PRESSES);
        for key in ["Tab", "Shift+Tab"] {
            self.ask::<()>("focusInside").await?;
            for _ in 0..presses {
                self.scene.press(key).await?;
                // A script may bring focus back a moment later.
                let is_back = || async { Ok((self.focus_place().await? != "outside").then_some(())) };
                if within(150, is_back).await?.is_none() && self.ask("isShown").await? {
                    return Ok(Some(
                        self.suspect("focus-modal-moves-outside", "left", 0.92).with(json!({ "key": key })),
                    ));
                }
            }
        }
        Ok(None)
    }

    async fn closes(&self) -> Result<bool> {
        let is_gone = || async { Ok((!self.ask::<bool>("isShown").await?).then_some(())) };
        Ok(within(REACTION_MS, is_gone).await?.is_some())
    }

    /// Whether it closed in the end, and the fault if the keyboard could not close it.
    async fn dismiss(&self) -> Result<(bool, Option<Suspect>)> {
        let held = self.scene.page.held();
        self.ask::<()>("focusInside").await?;
        self.scene.press("Escape").await?;
        if self.closes().await? {
            return Ok((true, None));
        }
        let closers: Vec<Closer> = self.ask("closers").await?;
        for (closer, key) in
            closers.iter().filter(|closer| closer.is_tabbable).flat_map(|one| [(one, "Enter"), (one, "Space")])
        {
            self.frame.call::<()>(walk::PROBE, "focus", json!([closer.id])).await?;
            self.scene.press(key).await?;
            if self.closes().await? {
                return Ok((true, None));
            }
        }
        for closer in &closers {
            let Some(point) = self.scene.aim(self.at, closer.id).await? else { continue };
            self.scene.click(point, Control::Unknown).await?;
            if self.closes().await? {
                return Ok((true, Some(self.suspect("modal-not-dismissible", "mouse", 0.92))));
            }
        }
        // Closing may have been waiting for a request that was held back, or for a button that was left alone.
        let is_sure = self.scene.page.held() == held && !self.ask::<bool>("hasUntried").await?;
        let confidence = if is_sure { 0.92 } else { 0.5 };
        Ok((false, Some(self.suspect("modal-not-dismissible", "never", confidence))))
    }
}
