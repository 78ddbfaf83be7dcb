//! The rules that only acting can decide, for a widget that has just been worked.

use a11yfarm_browser::{Point, Result};
use a11yfarm_rules::Stage;
use serde::Deserialize;
use serde_json::json;

use super::{
    hand::{Effect, Hand},
    widget::{Gesture, Kind},
};
use crate::{
    act::Patience,
    finding::{Element, Finding},
    scene::calls,
    stages::{
        Context, Outcome,
        checks::{self, Occasion},
        modal, reach,
    },
};

const KEYBOARD: &str = "keyboard-inaccessible";
const FOCUS_LOST: &str = "advanced/focus-lost";
const HOVER: &str = "advanced/hover-content";
const STATE: &str = "aria-state-missing-incorrect";
/// Of one widget's items.
const MAX_UNREACHED: usize = 10;

#[derive(Deserialize)]
struct Composite {
    id: usize,
    leaders: Vec<usize>,
    unreached: Vec<usize>,
}

#[derive(Deserialize)]
struct Floating {
    text: String,
    way: Vec<Point>,
    covers: bool,
}

calls! {
    mouse_only_confidence = "mouseOnlyConfidence"() -> f64;
    is_focus_lost = "isFocusLost"() -> bool;
    has_skipped = "hasSkipped"(id: usize) -> bool;
    mentions_shortcuts = "mentionsShortcuts"() -> bool;
    widget_for_arrows = "widgetForArrows"() -> Option<Composite>;
    has_widget_changed = "hasWidgetChanged"() -> bool;
    floating_content = "floatingContent"() -> Option<Floating>;
    must_tell_state = "mustTellState"() -> bool;
}

pub struct Trial<'a> {
    pub hand: &'a Hand<'a>,
    pub effect: &'a Effect,
    /// The control, as it was before it was worked.
    pub element: Element,
    pub is_in_modal: bool,
}

impl Trial<'_> {
    fn finding(&self, rule: &str, key: &str, confidence: f64) -> Finding {
        Finding::new(rule, key, confidence, &self.element)
    }

    /// Runs the checks of some of the stage's rules.
    async fn check(
        &self,
        cx: &mut Context<'_>,
        stage: Stage,
        is_wanted: fn(&a11yfarm_rules::Rule) -> bool,
    ) -> Result<Outcome> {
        cx.rules = cx.choice.of_stage(Stage::Explore).into_iter().filter(|rule| is_wanted(rule)).collect();
        let occasion =
            Occasion { controls: vec![self.hand.id], was_held: Some(self.effect.is_starved), ..Occasion::default() };
        checks::in_frame(cx, self.hand.at, stage, occasion).await
    }

    /// What can be told at once, before anything else is done to the page.
    pub async fn read(&self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (Hand { widget, id, .. }, Effect { gesture, change, .. }) = (self.hand, self.effect);
        let (frame, mut outcome) = (self.hand.frame(), Outcome::default());
        let stays = change.route.is_none() && change.modal.is_none();
        if stays && (widget.is_form() || widget.kind == Kind::Button) {
            outcome = self.check(cx, Stage::Explore, |rule| rule.stages == [Stage::Explore]).await?;
        }
        let is_pressed = matches!(widget.kind, Kind::Opener | Kind::Button);
        let has_worked = change.is_evident || change.destination.is_some() || self.effect.is_starved;
        if is_pressed && has_worked && *gesture == Gesture::Click {
            outcome.findings.push(match self.effect.ignores_keys {
                true => self.finding(KEYBOARD, "no-key", 0.9),
                false => self.finding(KEYBOARD, "mouse-only", frame.mouse_only_confidence().await?),
            });
        }
        // Where focus goes when a dialog closes is for the modal test to say.
        let has_closed_dialog = self.is_in_modal && !frame.openness(0).await?.is_open;
        let has_gone = change.is_control_gone && change.has_lost_focus && !has_closed_dialog;
        if is_pressed && stays && has_gone && self.is_focus_still_lost().await? {
            // The page may be waiting for what was held back.
            outcome.findings.push(self.finding(FOCUS_LOST, "removed", if self.effect.is_starved { 0.5 } else { 0.8 }));
        }
        if widget.kind == Kind::Skip
            && stays
            && change.markup.is_empty()
            && change.destination.is_none()
            && !self.has_skipped(*id).await?
        {
            let finding = self.finding("advanced/skip-link", "stays", 0.9);
            outcome.findings.push(finding.with(json!({ "name": widget.label })));
        }
        if let (Kind::Keys, Gesture::Key(key)) = (widget.kind, gesture) {
            let confidence = if frame.mentions_shortcuts().await? { 0.45 } else { 0.8 };
            let finding = self.finding("advanced/character-shortcut", "key", confidence);
            outcome.findings.push(finding.with(json!({ "key": key })));
        }
        Ok(outcome)
    }

    async fn is_focus_still_lost(&self) -> Result<bool> {
        let frame = self.hand.frame();
        if frame.is_focus_lost().await? {
            frame.rest(Patience::Full).await?;
        }
        frame.is_focus_lost().await
    }

    async fn has_skipped(&self, link: usize) -> Result<bool> {
        // A script may scroll first, and move focus once it has arrived.
        self.hand.frame().rest(Patience::Full).await?;
        self.hand.frame().has_skipped(link).await
    }

    /// Uses what it opened, and closes that. False if it is a dialog that had to be put away.
    pub async fn use_and_close(&self, cx: &mut Context<'_>, outcome: &mut Outcome) -> Result<bool> {
        let (hand, Effect { gesture, change, .. }) = (self.hand, self.effect);
        let is_by_key = matches!(gesture, Gesture::Key(_)) && hand.widget.kind != Kind::Keys;
        if let Some(dialog) = change.modal.filter(|_| hand.widget.kind != Kind::Hover) {
            cx.rules = cx.choice.of_stage(Stage::Modal);
            let has_trigger = is_by_key || self.effect.ignores_keys || hand.widget.is_form();
            let trigger = has_trigger.then(|| ((hand.at, hand.id), self.element.clone()));
            // Its gaps are about a trigger that is gone or takes no focus, which other rules report.
            let Outcome { findings, terminated, .. } =
                modal::test(cx, (hand.at, dialog), trigger, modal::Upto::Closing).await?;
            outcome.findings.extend(findings);
            hand.frame().rest(Patience::Scroll).await?;
            return Ok(terminated != Some(modal::DISMISS_FAILED));
        }
        if hand.widget.kind == Kind::Hover {
            outcome.findings.extend(self.hover_fault().await?);
        } else if is_by_key || hand.widget.kind == Kind::Tab {
            outcome.findings.extend(self.arrow_faults().await?);
        }
        let holds_focus = is_by_key && change.is_popup() && hand.frame().openness(hand.depth).await?.holds_focus;
        if holds_focus && hand.escape().await? && self.is_focus_still_lost().await? {
            outcome.findings.push(self.finding(FOCUS_LOST, "closed", 0.85));
        }
        hand.close(self.effect).await?;
        let has_state =
            matches!(hand.widget.kind, Kind::Opener | Kind::Tab | Kind::Button) && !change.markup.is_empty();
        if has_state && hand.frame().must_tell_state().await? {
            outcome.add(self.check(cx, Stage::InteractiveElements, |rule| rule.id == STATE).await?);
        }
        Ok(true)
    }

    async fn arrow_faults(&self) -> Result<Vec<Finding>> {
        let (Hand { scene, at, .. }, frame) = (self.hand, self.hand.frame());
        let Some(Composite { id, leaders, unreached }) = frame.widget_for_arrows().await? else {
            return Ok(Vec::new());
        };
        for leader in leaders {
            if reach::roves(scene, *at, leader).await? || frame.has_widget_changed().await? {
                return Ok(Vec::new());
            }
        }
        if unreached.is_empty() {
            return Ok(vec![Finding::new(KEYBOARD, "tab-only", 0.5, &frame.describe_one(id).await?)]);
        }
        let items = frame.describe(&unreached[..unreached.len().min(MAX_UNREACHED)]).await?;
        Ok(items.iter().map(|item| Finding::new(KEYBOARD, "no-arrows", 0.9, item)).collect())
    }

    /// WCAG 1.4.13: the pointer must be able to go onto it, and Escape to dismiss it if it hides anything.
    async fn hover_fault(&self) -> Result<Option<Finding>> {
        let (Hand { scene, at, depth, .. }, frame) = (self.hand, self.hand.frame());
        let Some(Floating { text, way, covers }) = frame.floating_content().await? else { return Ok(None) };
        let fault = |key| Some(self.finding(HOVER, key, 0.85).with(json!({ "text": text })));
        if self.effect.gesture == Gesture::Hover && !way.is_empty() {
            let window = scene.window(*at).await?;
            for Point { x, y } in way {
                scene.hover(Point { x: x + window.x, y: y + window.y }).await?;
            }
            frame.rest(Patience::Full).await?;
            if !frame.openness(*depth).await?.is_open {
                return Ok(fault("vanishes"));
            }
            // A page may listen for Escape only on the trigger's side.
            if let Some(point) = scene.aim(*at, self.hand.id).await? {
                scene.hover(point).await?;
                frame.rest(Patience::Full).await?;
            }
        }
        Ok(if covers && !self.hand.escape().await? { fault("stays") } else { None })
    }
}
