//! One linear walk round the page with Tab, and the keys that are tried where it goes in circles.

use a11yfarm_browser::Result;
use serde::{Deserialize, Serialize};
use serde_json::Number;
use tokio::time::Instant;

use crate::{
    act::Patience,
    scene::{Scene, calls},
};

/// Past the last stop focus is nowhere, and so it is after a script has dropped it.
const MAX_NOWHERE: usize = 4;
const MAX_EXITS: usize = 4;

/// A frame, and an element's number there.
pub type Spot = (usize, usize);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stop {
    #[serde(skip)]
    pub at: usize,
    pub id: usize,
    /// Its place among its frame's frames, or -1.
    frame: isize,
    /// How many presses may leave focus on it, as far as a script can tell.
    patience: usize,
    pub is_hidden: bool,
    pub has_strong_ring: bool,
    pub is_aria_hidden: bool,
    pub has_focus_handler: bool,
    pub is_native_field: bool,
    pub cover: Option<String>,
    pub is_page_covered: bool,
    pub contrast: Option<Contrast>,
    context_changes: u32,
    #[serde(skip)]
    pub changes_context: bool,
}

impl Stop {
    pub fn spot(&self) -> Spot {
        (self.at, self.id)
    }
}

#[derive(Deserialize, Serialize)]
pub struct Contrast {
    ratio: Number,
    expected: Number,
    foreground: String,
    background: String,
}

impl Contrast {
    pub fn is_weak(&self) -> bool {
        self.ratio.as_f64() < self.expected.as_f64()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// It stops where it goes in circles.
    TabOnly,
    /// It tries other keys and buttons there.
    Insistent,
}

#[derive(Clone, Copy)]
pub enum TrapKind {
    Closed,
    OneWay,
    /// In a frame or a component into which we cannot see.
    Sealed,
}

pub struct Trap {
    pub spot: Spot,
    pub kind: TrapKind,
    pub count: usize,
}

#[derive(Default)]
pub struct Walk {
    /// In tab order.
    pub stops: Vec<Stop>,
    pub trap: Option<Trap>,
    /// It went through the whole page and out of it.
    pub is_whole: bool,
    /// A key closed something on the way, so the page is no longer the one that was scanned.
    pub has_escaped: bool,
}

impl Walk {
    pub fn stops_in(&self, at: usize) -> Vec<usize> {
        self.stops.iter().filter(|stop| stop.at == at).map(|stop| stop.id).collect()
    }
}

calls! {
    begin_walk = "beginWalk"() -> u32;
    focused_stop = "focusedStop"() -> Option<Stop>;
    announced_keys = "announcedKeys"() -> Vec<String>;
    exits_among = "exitsAmong"(ids: Vec<usize>) -> Vec<usize>;
}

/// Where focus is, followed down through frames.
async fn focused(scene: &Scene<'_>) -> Result<Option<Stop>> {
    let (mut at, mut outer) = (0, None);
    loop {
        let Some(stop) = scene.frames[at].focused_stop().await? else {
            return Ok(outer);
        };
        let stop = Stop { at, ..stop };
        match usize::try_from(stop.frame).ok().and_then(|index| scene.child(at, index)) {
            Some(child) => (at, outer) = (child, Some(stop)),
            None => return Ok(Some(stop)),
        }
    }
}

async fn step(scene: &Scene<'_>, key: &str) -> Result<Option<Stop>> {
    scene.press(key).await?;
    if scene.frames.len() > 1 {
        // Focus crosses to another process by message.
        scene.page.next_frame().await?;
    }
    focused(scene).await
}

/// `key` is Tab or Shift+Tab. It starts wherever focus is, and ends on coming round to a stop again.
pub async fn walk(scene: &Scene<'_>, key: &str, manner: Manner, deadline: Instant) -> Result<Walk> {
    scene.hold().await?;
    scene.listen().await?;
    let mut walk = Walk::default();
    // How many stops there were when focus last left the page, and when it last escaped from a circle.
    let (mut left_at, mut escaped_at) = (None, None);
    let (mut nowhere, mut repeats) = (0, 0);
    let mut changes = vec![0; scene.frames.len()];
    for (frame, count) in scene.frames.iter().zip(&mut changes) {
        *count = frame.begin_walk().await?;
    }
    let mut next = step(scene, key).await?;
    while Instant::now() < deadline && !walk.is_whole {
        match next {
            None => {
                (left_at, nowhere) = (Some(walk.stops.len()), nowhere + 1);
                walk.is_whole = nowhere > MAX_NOWHERE;
            }
            Some(mut stop) => {
                nowhere = 0;
                stop.changes_context =
                    std::mem::replace(&mut changes[stop.at], stop.context_changes) < stop.context_changes;
                match walk.stops.iter().position(|earlier| earlier.spot() == stop.spot()) {
                    None => {
                        repeats = 1;
                        walk.stops.push(stop);
                    }
                    Some(first) if left_at.is_some_and(|left| left > first) => walk.is_whole = true,
                    Some(first) if first + 1 == walk.stops.len() && repeats < stop.patience => repeats += 1,
                    Some(first) => {
                        let circle = &walk.stops[first..];
                        let is_again = escaped_at.replace(walk.stops.len()) == Some(walk.stops.len());
                        if is_again {
                            break;
                        }
                        if manner == Manner::Insistent
                            && let Some(beyond) = escape(scene, circle, key).await?
                        {
                            (next, walk.has_escaped) = (beyond, true);
                            continue;
                        }
                        let back = if key == "Tab" { "Shift+Tab" } else { "Tab" };
                        let kind = match leave(scene, circle, back).await? {
                            _ if stop.patience > 100 && circle.len() == 1 => TrapKind::Sealed,
                            Some(_) => TrapKind::OneWay,
                            None => TrapKind::Closed,
                        };
                        walk.trap = Some(Trap { spot: stop.spot(), kind, count: circle.len() });
                        break;
                    }
                }
            }
        }
        next = if walk.is_whole { None } else { step(scene, key).await? };
    }
    walk.stops.rotate_left(left_at.unwrap_or(0));
    Ok(walk)
}

/// Presses `key` often enough to go round the circle. If focus leaves it, gives where it went.
async fn leave(scene: &Scene<'_>, circle: &[Stop], key: &str) -> Result<Option<Option<Stop>>> {
    for _ in 0..circle.iter().map(|stop| stop.patience.min(15)).sum::<usize>() + 1 {
        let stop = step(scene, key).await?;
        if !stop.as_ref().is_some_and(|stop| circle.iter().any(|known| known.spot() == stop.spot())) {
            return Ok(Some(stop));
        }
    }
    Ok(None)
}

/// Tries the usual ways out, then those that the page announces.
async fn escape(scene: &Scene<'_>, circle: &[Stop], key: &str) -> Result<Option<Option<Stop>>> {
    let (at, frame) = (circle[0].at, &scene.frames[circle[0].at]);
    let announced = frame.announced_keys().await?;
    let ids: Vec<_> = circle.iter().filter(|stop| stop.at == at).map(|stop| stop.id).collect();
    let exits = frame.exits_among(ids).await?;
    let keys = ["Escape"].into_iter().chain(announced.iter().map(String::as_str)).chain(["ArrowDown", "ArrowRight"]);
    let attempts = keys.map(|way| (None, way)).chain(exits.into_iter().take(MAX_EXITS).map(|id| (Some(id), "Enter")));
    for (exit, way) in attempts {
        if let Some(id) = exit {
            frame.move_focus(id).await?;
        }
        scene.press(way).await?;
        // What closes may fade out first. Enter can also bring up the instructions.
        frame.rest(if way.starts_with("Arrow") { Patience::Glance } else { Patience::Full }).await?;
        let revealed = frame.announced_keys().await?;
        for way in revealed.iter().filter(|way| !announced.contains(way)) {
            scene.press(way).await?;
        }
        let stop = focused(scene).await?;
        if stop.as_ref().is_some_and(|stop| circle.iter().all(|known| known.spot() != stop.spot())) {
            return Ok(Some(stop));
        }
        if let Some(beyond) = leave(scene, circle, key).await? {
            return Ok(Some(beyond));
        }
    }
    Ok(None)
}
