//! The only way in which a test focuses, presses, scrolls and resizes. Each act first sets what may leave the page.
//!
//! | Act | Leaves the page |
//! |---|---|
//! | Focus, hover, any key or click | Scripts, styles, images and fonts |
//! | Pressing an opener | Also GET requests, until the next act |
//! | Pressing any other control | From then on, only those whose address names such a file |
//! | Pressing one that sounds harmful | From then on, nothing |
//! | Scrolling, resizing | Everything but a navigation, unless a control was pressed before |
//!
//! What a control sets off may come at any time later. So a page on which one was pressed is never let go, and once
//! that was a control of unknown purpose, not even an opener may fetch.

pub mod element;
mod roles;
pub mod steps;
mod tour;
mod wait;

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use a11yfarm_browser::{Error, Held, Passes, Point, Result};
use a11yfarm_proto::keys::Chord;
use tokio::{sync::OnceCell, time::Instant};

use crate::scene::{Bundle, Frame, Scene, calls};
pub use wait::Patience;

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    /// The caller named it, or it declares itself a disclosure, a tab, or the opener of a menu or a dialog.
    Opener,
    Unknown,
    /// Its name is one of those that change or end something.
    Harmful,
}

impl Control {
    /// The most that may leave the page once it has been pressed.
    pub fn allows(self) -> Passes {
        match self {
            Self::Opener => Passes::Reads,
            Self::Unknown => Passes::Files,
            Self::Harmful => Passes::Nothing,
        }
    }
}

/// What has been done to a page so far.
#[derive(Default)]
pub struct Acts {
    staying: OnceCell<()>,
    is_held: AtomicBool,
    has_pressed: AtomicBool,
    /// The most that may still leave.
    ceiling: Mutex<Passes>,
}

impl Acts {
    pub fn ceiling(&self) -> Passes {
        *self.ceiling.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lower_ceiling(&self, to: Passes) {
        let mut ceiling = self.ceiling.lock().unwrap_or_else(PoisonError::into_inner);
        *ceiling = to.min(*ceiling);
    }

    /// For the same page, once our scripts have been loaded into it again.
    pub fn carried_over(&self) -> Self {
        Self { has_pressed: self.has_pressed.load(Relaxed).into(), ceiling: self.ceiling().into(), ..Self::default() }
    }
}

calls! {
    hold_still = "holdStill"() -> ();
    let_go = "letGo"() -> ();
    end_hold = "endHold"() -> ();
    put_back = "putBack"() -> ();
    remember_place = "rememberPlace"() -> ();
    aim = "aim"(id: usize) -> Option<Point>;
    bring_into_view = "bringIntoView"(path: &[String]) -> ();
    move_focus = "moveFocus"(id: usize) -> ();
    steer_tab = "steerTab"(id: Option<usize>) -> ();
    land_tab = "landTab"() -> ();
}

/// There is nothing to undo in an inner frame that has gone.
fn unless_gone(frame: &Frame, undone: Result<()>) -> Result<()> {
    match undone {
        Err(Error::Gone) if frame.parent.is_some() => Ok(()),
        undone => undone,
    }
}

impl Scene<'_> {
    /// Before anything is scrolled or resized: stops the page from leaving.
    pub async fn stay(&self) -> Result<()> {
        let stay = async || {
            for frame in &self.frames {
                frame.hold_still().await?;
                frame.watch_timers().await?;
            }
            Ok(())
        };
        self.acts.staying.get_or_try_init(stay).await.map(drop)
    }

    /// Before anything is focused.
    pub async fn hold(&self) -> Result<()> {
        // Its watch on timers must outlast the hold, whose end puts back what it found.
        self.stay().await?;
        self.page.hold_back(Passes::Assets.min(self.acts.ceiling())).await?;
        if !self.acts.is_held.load(Relaxed) {
            if self.page.is_attached() {
                self.page.act_as_focused().await?;
            }
            let hold = Bundle::Hold.script().expression();
            for frame in &self.frames {
                frame.world.evaluate_as_page(&frame.document().await?, &hold).await?;
            }
            self.acts.is_held.store(true, Relaxed);
        }
        Ok(())
    }

    /// Before a key or a control is pressed.
    pub async fn hold_for_good(&self, control: Option<Control>) -> Result<()> {
        self.acts.lower_ceiling(control.map_or(Passes::Reads, Control::allows));
        self.hold().await?;
        self.page.mute_sockets();
        self.acts.has_pressed.store(true, Relaxed);
        if control == Some(Control::Opener) {
            self.page.hold_back(self.acts.ceiling()).await?;
        }
        Ok(())
    }

    pub async fn press(&self, keys: &str) -> Result<()> {
        let Some(chord) = Chord::parse(keys) else { return Ok(()) };
        match chord.key.as_str() {
            "Tab" => self.hold().await?,
            "Escape" | "ArrowDown" | "ArrowRight" | "ArrowUp" | "ArrowLeft" => self.hold_for_good(None).await?,
            _ => self.hold_for_good(Some(Control::Unknown)).await?,
        }
        self.page.press(&chord).await
    }

    /// Presses a key that works the control which has focus.
    pub async fn press_on(&self, keys: &str, control: Control) -> Result<()> {
        let Some(chord) = Chord::parse(keys) else { return Ok(()) };
        self.hold_for_good(Some(control)).await?;
        self.page.press(&chord).await
    }

    /// Presses Tab, and makes it land on this control of the frame at `at`, or nowhere.
    pub async fn tab_to(&self, at: usize, id: Option<usize>) -> Result<()> {
        self.hold().await?;
        self.frames[at].steer_tab(id).await?;
        if self.frames.len() > 1 {
            // Focus crosses to another process by message.
            self.page.next_frame().await?;
        }
        self.press("Tab").await?;
        self.frames[at].land_tab().await
    }

    /// Waits for the frame at `at` to react to an act, and for the top one, which may have scrolled with it.
    pub async fn react(&self, at: usize, since: Instant, patience: Patience) -> Result<()> {
        if at > 0 {
            self.top().rest(patience).await?;
        }
        self.frames[at].react(self.page, since, patience).await
    }

    /// Scrolls to an element and gives the point where the mouse meets it.
    pub async fn aim(&self, at: usize, id: usize) -> Result<Option<Point>> {
        let point = self.frames[at].aim(id).await?;
        let window = self.window(at).await?;
        if at > 0 {
            // Input is routed to a frame by where it was last drawn.
            self.page.next_frame().await?;
        }
        Ok(point.map(|Point { x, y }| Point { x: x + window.x, y: y + window.y }))
    }

    /// Scrolls the window and its panes to the element of a finding.
    pub async fn bring_into_view(&self, selector: &[String]) -> Result<()> {
        self.stay().await?;
        let (at, path) = self.frame_of(selector);
        self.frames[at].bring_into_view(path).await?;
        self.frames[at].rest(Patience::Scroll).await
    }

    /// Puts focus and scrolling back as `hold` found them, in the frames that are still there.
    pub async fn put_back(&self) -> Result<()> {
        for frame in self.frames.iter().rev() {
            unless_gone(frame, frame.put_back().await)?;
        }
        Ok(())
    }

    pub async fn hover(&self, point: Point) -> Result<()> {
        self.hold().await?;
        self.page.hover(point).await
    }

    pub async fn click(&self, point: Point, control: Control) -> Result<()> {
        self.hold_for_good(Some(control)).await?;
        self.page.click(point).await
    }

    /// Lets the page react to a new size of its window.
    pub async fn resize(&self, width: i32, height: i32) -> Result<()> {
        self.stay().await?;
        if !self.acts.has_pressed.load(Relaxed) && self.acts.is_held.swap(false, Relaxed) {
            for frame in &self.frames {
                unless_gone(frame, frame.end_hold().await)?;
            }
            self.page.stop_holding_back().await?;
        }
        let since = Instant::now();
        self.page.set_viewport(width, height).await?;
        self.react(0, since, Patience::Full).await
    }

    /// Fails if the page has been refused data since `before`: it may now show an error instead of its layout.
    pub fn check_resized_freely(&self, before: Held) -> Result<()> {
        let is_starved = self.acts.has_pressed.load(Relaxed) && self.page.held().requests != before.requests;
        let why = "it asked for data, which is held back once a control has been pressed";
        if is_starved { Err(Error::Refused(why.to_owned())) } else { Ok(()) }
    }

    /// Lets our own script take the tab to its next page.
    pub async fn let_go(&self) -> Result<()> {
        if self.acts.staying.initialized() { self.top().let_go().await } else { Ok(()) }
    }
}
