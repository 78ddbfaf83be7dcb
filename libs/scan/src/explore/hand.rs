//! Works one widget as a visitor would, by keyboard first, and tells what that did.

use std::time::Duration;

use a11yfarm_browser::{Held, Point, Result};
use serde::Deserialize;
use tokio::time::Instant;

use super::widget::{Gesture, Kind, Widget};
use crate::{
    act::{Control, Patience, steps},
    scene::{Frame, Scene, calls},
    stages::modal,
};

const FILL_LIMIT: Duration = Duration::from_secs(2);
const KEYS: [&str; 3] = ["ArrowDown", "Enter", "Space"];
const NOWHERE: Point = Point { x: 0.0, y: 0.0 };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    /// The paths to what appeared, or has other words.
    pub roots: Vec<Vec<String>>,
    /// Of what appeared.
    pub markup: String,
    /// A visitor would see that something has happened.
    pub is_evident: bool,
    /// Anything at all has.
    pub has_reacted: bool,
    /// The page has another theme or text size, so `roots` is all of it.
    pub is_restyled: bool,
    /// The address, if a router has gone to another page.
    pub route: Option<String>,
    /// The document that a script tried to load.
    pub destination: Option<String>,
    pub modal: Option<usize>,
    pub floats: bool,
    pub closes_on_tab: bool,
    pub has_links: bool,
    /// What appeared may ask to confirm something.
    pub is_question: bool,
    /// What appeared is next to nothing, or says that it is loading or has failed.
    pub is_waiting: bool,
    /// What appeared took the place of something else.
    has_replaced: bool,
    pub is_control_gone: bool,
    pub has_moved_focus: bool,
    pub has_lost_focus: bool,
}

impl Change {
    /// Whether Escape may close it.
    pub fn is_popup(&self) -> bool {
        self.floats || self.closes_on_tab
    }

    pub fn is_redrawn(&self) -> bool {
        self.has_replaced && !self.is_popup()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Openness {
    pub is_open: bool,
    is_switched: bool,
    pub holds_focus: bool,
    /// The tab that was chosen before.
    displaced: Option<usize>,
}

calls! {
    is_still = "isStill"(id: usize, label: &str) -> bool;
    keys_for = "keysFor"(id: usize) -> Vec<String>;
    begin_trial = "beginTrial"(id: usize, is_hover: bool, depth: usize) -> ();
    look_after_act = "lookAfterAct"() -> Change;
    openness = "openness"(depth: usize) -> Openness;
    leave_controls = "leaveControls"() -> usize;
}

pub struct Effect {
    pub gesture: Gesture,
    pub change: Change,
    /// Its keys were tried first, and did nothing.
    pub ignores_keys: bool,
    /// It asked for something that it may have needed, and was refused.
    pub is_starved: bool,
    pub tried_to_write: bool,
    /// The same two, of another site.
    pub asked_elsewhere: bool,
    pub wrote_elsewhere: bool,
}

pub struct Hand<'a> {
    pub scene: &'a Scene<'a>,
    pub widget: &'a Widget,
    pub at: usize,
    pub id: usize,
    /// How many widgets are open around it.
    pub depth: usize,
}

impl<'a> Hand<'a> {
    /// None if it is not there. Its selector is used, and so proves that its steps replay.
    pub async fn find(scene: &'a Scene<'a>, widget: &'a Widget, depth: usize) -> Result<Option<Self>> {
        let Some((at, id)) = modal::resolve(scene, &widget.selector).await? else { return Ok(None) };
        let is_it = widget.kind == Kind::Keys || scene.frames[at].is_still(id, &widget.label).await?;
        Ok(is_it.then_some(Self { scene, widget, at, id, depth }))
    }

    pub fn frame(&self) -> &'a Frame {
        &self.scene.frames[self.at]
    }

    /// The first gesture that does something, else the last. None if the widget is out of reach.
    pub async fn open(&self) -> Result<Option<Effect>> {
        let keys = self.frame().keys_for(self.id).await?;
        let keys = KEYS.into_iter().filter(|key| keys.iter().any(|own| own == key)).map(Gesture::Key);
        let gestures: Vec<_> = match self.widget.kind {
            Kind::Hover if self.widget.shows_on_focus => vec![Gesture::Hover, Gesture::Focus],
            Kind::Hover => vec![Gesture::Hover],
            Kind::Skip => vec![Gesture::Key("Enter")],
            Kind::Wrong if !self.widget.submits => vec![Gesture::Key("Tab")],
            Kind::Opener | Kind::Button => keys.chain([Gesture::Click]).collect(),
            _ => vec![Gesture::Click],
        };
        let mut last = None;
        for gesture in gestures {
            let Some(effect) = self.perform(gesture).await? else { continue };
            let ignores_keys = gesture == Gesture::Click && last.is_some();
            if self.has_worked(&effect) {
                return Ok(Some(Effect { ignores_keys, ..effect }));
            }
            last = Some(effect);
        }
        Ok(last)
    }

    fn has_worked(&self, Effect { change, is_starved, .. }: &Effect) -> bool {
        match self.widget.kind {
            Kind::Hover => !change.markup.is_empty(),
            Kind::Opener | Kind::Tab => change.is_evident || *is_starved,
            _ => change.has_reacted || *is_starved,
        }
    }

    /// None if the gesture cannot be made.
    pub async fn perform(&self, gesture: Gesture) -> Result<Option<Effect>> {
        let (scene, frame, control) = (self.scene, self.frame(), self.widget.control());
        // What hovering or focusing puts off must not leave with a later opener's GET.
        scene.hold_for_good(Some(control).filter(|control| *control != Control::Opener)).await?;
        for step in self.widget.fill_steps() {
            // A field that takes no text leaves the others to be tried.
            let _ = steps::run(scene.page, 0, &step, FILL_LIMIT).await;
        }
        let since = Instant::now();
        let point = scene.aim(self.at, self.id).await?;
        if point.is_none() && self.widget.kind != Kind::Skip {
            return Ok(None);
        }
        // Focus or the pointer alone may open what declares itself. Of any other control, only the press counts.
        let counts_approach = self.widget.is_opener() || self.widget.kind == Kind::Hover;
        if !counts_approach && !self.approach(gesture, point).await? {
            return Ok(None);
        }
        scene.react(self.at, since, Patience::Glance).await?;
        frame.begin_trial(self.id, self.widget.kind == Kind::Hover, self.depth).await?;
        let (held, since) = (scene.page.held(), Instant::now());
        scene.page.expect_requests();
        if counts_approach && !self.approach(gesture, point).await? {
            return Ok(None);
        }
        self.finish(gesture, point).await?;
        scene.react(self.at, since, Patience::Scroll).await?;
        let effect = self.effect(gesture, held).await?;
        if self.has_worked(&effect) && (!self.widget.is_opener() || !effect.change.roots.is_empty()) {
            return Ok(Some(effect));
        }
        // What comes late must not be taken for the next gesture's doing.
        scene.react(self.at, since, Patience::Full).await?;
        self.effect(gesture, held).await.map(Some)
    }

    /// False if it takes no focus: a key would then go to another control.
    async fn approach(&self, gesture: Gesture, point: Option<Point>) -> Result<bool> {
        if let (Gesture::Click | Gesture::Hover, Some(point)) = (gesture, point) {
            return self.scene.hover(point).await.map(|()| true);
        }
        if gesture == Gesture::Focus {
            self.scene.hover(NOWHERE).await?;
            // Many tooltips show only for focus that a key has brought.
            self.scene.tab_to(self.at, Some(self.id)).await?;
        } else {
            self.frame().move_focus(self.id).await?;
        }
        self.frame().has_focus(self.id).await
    }

    async fn finish(&self, gesture: Gesture, point: Option<Point>) -> Result<()> {
        match (gesture, point) {
            (Gesture::Key(key), _) => self.scene.press_on(key, self.widget.control()).await,
            (Gesture::Click, Some(point)) => self.scene.click(point, self.widget.control()).await,
            _ => Ok(()),
        }
    }

    /// Since the trial began, when `held` had been held back.
    pub async fn effect(&self, gesture: Gesture, held: Held) -> Result<Effect> {
        let (change, now) = (self.frame().look_after_act().await?, self.scene.page.held());
        let (is_starved, tried_to_write) = (now.needed > held.needed, now.writes > held.writes);
        let (asked_elsewhere, wrote_elsewhere) = (now.foreign > held.foreign, now.foreign_writes > held.foreign_writes);
        Ok(Effect {
            gesture,
            change,
            ignores_keys: false,
            is_starved,
            tried_to_write,
            asked_elsewhere,
            wrote_elsewhere,
        })
    }

    /// Presses Escape, and tells whether that closed it.
    pub async fn escape(&self) -> Result<bool> {
        self.scene.press("Escape").await?;
        for patience in [Patience::Scroll, Patience::Full] {
            self.frame().rest(patience).await?;
            if !self.frame().openness(self.depth).await?.is_open {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Undoes a gesture as far as the widget allows: by the tab that was chosen, by Escape, or by the same gesture.
    pub async fn close(&self, Effect { gesture, change, .. }: &Effect) -> Result<()> {
        let (scene, frame) = (self.scene, self.frame());
        let Openness { is_open, is_switched, displaced, .. } = frame.openness(self.depth).await?;
        let toggles = matches!(self.widget.kind, Kind::Opener | Kind::Button) && !change.is_control_gone;
        if let Some(tab) = displaced {
            if let Some(point) = scene.aim(self.at, tab).await? {
                scene.click(point, self.widget.control()).await?;
            }
        } else if self.widget.kind == Kind::Hover {
            frame.leave_controls().await?;
        } else if !(is_open || is_switched) || (change.is_popup() && self.escape().await?) {
        } else if toggles
            && let point @ Some(_) = scene.aim(self.at, self.id).await?
            && self.approach(*gesture, point).await?
        {
            self.finish(*gesture, point).await?;
        }
        if !matches!(gesture, Gesture::Key(_)) {
            scene.hover(NOWHERE).await?;
        }
        let patience = if self.widget.kind == Kind::Hover { Patience::Full } else { Patience::Scroll };
        scene.react(self.at, Instant::now(), patience).await
    }
}
