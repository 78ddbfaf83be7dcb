//! Whether focus shows. Styles sort the controls into looks, and pixels settle a few controls of each after a real Tab.

use std::collections::HashMap;

use a11yfarm_browser::{Area, Result};
use a11yfarm_proto::Gap;
use image::RgbImage;
use serde::Deserialize;
use tokio::time::Instant;

use super::{shots, walk::Spot};
use crate::{
    act::Patience,
    finding::Finding,
    scene::{Scene, calls},
};

pub const RULE: &str = "advanced/css-focus-visible";
/// On a page that moves by itself, only pixels this near a control can be told to be its doing.
const NEAR: f64 = 24.0;
/// In a channel. The same corner drawn twice may differ by as much.
const NOISE: u8 = 3;
/// Controls of one look that are tried before the others are taken to be like them.
const SAMPLE: usize = 3;

#[derive(Deserialize)]
struct Survey {
    controls: Vec<Control>,
    untried: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Control {
    id: usize,
    /// None if it gets a ring that is sure to show.
    look: Option<String>,
    is_restyled: bool,
    /// A script reacts to its focus.
    is_scripted: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub area: Area,
    pub is_hidden: bool,
}

#[derive(Clone, Copy)]
enum Sight {
    Shows,
    Unseen { confidence: f64, is_hidden: bool },
}

impl Sight {
    fn shows(self) -> bool {
        matches!(self, Self::Shows)
    }
}

/// What pixels have said of the controls of one look.
#[derive(Default)]
struct Look {
    sights: Vec<Sight>,
    tries: usize,
}

impl Look {
    /// Then styles have not told them apart, and each must be tried.
    fn is_mixed(&self) -> bool {
        self.sights.iter().any(|sight| sight.shows() != self.sights[0].shows())
    }

    fn wants_more(&self, control: &Control) -> bool {
        let is_explained = control.is_restyled && self.sights.first().is_some_and(|sight| sight.shows());
        self.is_mixed() || (self.tries < SAMPLE && !is_explained)
    }
}

calls! {
    find_focusable = "findFocusable"() -> usize;
    try_focus = "tryFocus"(budget_ms: u128) -> Survey;
    show_unfocused = "showUnfocused"(id: usize) -> ();
    place_of_focus = "placeOfFocus"(id: usize) -> Option<Place>;
    blur = "blurControl"(id: usize) -> ();
}

#[derive(Default)]
pub struct Focus {
    /// For those that were measured.
    pub is_visible: HashMap<Spot, bool>,
    pub invisible: Vec<(Spot, Finding)>,
    /// Controls for which no time was left.
    pub untried: usize,
    /// The frames that were lost.
    pub gaps: Vec<Gap>,
}

impl Focus {
    pub async fn survey(&mut self, scene: &Scene<'_>, at: usize, deadline: Instant) -> Result<()> {
        let frame = &scene.frames[at];
        if frame.find_focusable().await? == 0 {
            return Ok(());
        }
        // Browsers, and many pages, show focus only once a key has been pressed.
        scene.tab_to(at, None).await?;
        let budget = deadline.saturating_duration_since(Instant::now()) / 2;
        let Survey { controls, untried } = frame.try_focus(budget.as_millis()).await?;
        self.untried += untried;
        let (mut sights, mut looks) = (HashMap::new(), HashMap::<_, Look>::new());
        // One control of each look comes first, in case time runs out.
        for is_first_round in [true, false] {
            for (control, name) in controls.iter().filter_map(|control| Some((control, control.look.as_ref()?))) {
                let look = looks.entry(name).or_default();
                let is_wanted = if is_first_round {
                    look.sights.is_empty() && look.tries < SAMPLE
                } else {
                    look.wants_more(control)
                };
                if is_wanted && !sights.contains_key(&control.id) && Instant::now() < deadline {
                    let sight = sight_of(scene, at, control, look).await?;
                    look.tries += 1;
                    look.sights.extend(sight);
                    sights.insert(control.id, sight);
                }
            }
        }

        let mut unseen = Vec::new();
        for control in &controls {
            let look = control.look.as_ref().map(|name| &looks[name]);
            let (sight, is_own) = match (look, sights.get(&control.id)) {
                (None, _) => (Some(Sight::Shows), true),
                (_, Some(own)) => (*own, true),
                (Some(look), None) => {
                    self.untried += usize::from(look.tries == 0 || look.is_mixed());
                    (look.sights.first().copied().filter(|_| !look.is_mixed()), false)
                }
            };
            self.is_visible.extend(sight.map(|sight| ((at, control.id), sight.shows())));
            let Some(Sight::Unseen { confidence, is_hidden }) = sight else { continue };
            let key = match (is_hidden, is_own) {
                (true, _) => "hidden",
                (_, true) => "pixels",
                _ => "alike",
            };
            // A change of style that does not show on one may show on another background.
            let doubt = if is_own { 0.0 } else { 0.05 + 0.1 * f64::from(control.is_restyled) };
            unseen.push((control.id, key, confidence - doubt));
        }
        if let Some((last, ..)) = unseen.last() {
            // A class that focus has added must not end up in a selector.
            frame.blur(*last).await?;
            frame.rest(Patience::Scroll).await?;
        }
        let ids: Vec<_> = unseen.iter().map(|(id, ..)| *id).collect();
        for ((id, key, confidence), element) in unseen.into_iter().zip(frame.describe(&ids).await?) {
            self.invisible.push(((at, id), Finding::new(RULE, key, confidence, &element)));
        }
        Ok(())
    }
}

/// None if it takes no focus, or something covers it. What is not seen at a glance gets a second look, and time to draw,
/// unless another control of its look has had one and no script is at work.
async fn sight_of(scene: &Scene<'_>, at: usize, control: &Control, alike: &Look) -> Result<Option<Sight>> {
    let is_confirmed =
        !control.is_scripted && !alike.is_mixed() && alike.sights.first().is_some_and(|sight| !sight.shows());
    match look(scene, at, control, Patience::Glance).await? {
        Some(sight) if sight.shows() || is_confirmed => Ok(Some(sight)),
        _ => look(scene, at, control, Patience::Full).await,
    }
}

async fn look(scene: &Scene<'_>, at: usize, control: &Control, patience: Patience) -> Result<Option<Sight>> {
    let frame = &scene.frames[at];
    frame.show_unfocused(control.id).await?;
    frame.rest(patience).await?;
    frame.freeze().await?;
    let sight = compare(scene, at, control, patience).await;
    frame.thaw().await?;
    sight
}

async fn compare(scene: &Scene<'_>, at: usize, control: &Control, patience: Patience) -> Result<Option<Sight>> {
    let frame = &scene.frames[at];
    let before = shots::take(scene, at).await?;
    scene.tab_to(at, Some(control.id)).await?;
    frame.rest(patience).await?;
    let Some(Place { area, is_hidden }) = frame.place_of_focus(control.id).await? else { return Ok(None) };
    let focused = shots::take(scene, at).await?;
    let window = scene.window(at).await?;
    let area = area.moved(window.x, window.y);
    Ok(Some(match change(area, is_hidden, [before.clone(), focused]).await? {
        Change::None => Sight::Unseen { confidence: 0.95, is_hidden },
        Change::Near => Sight::Shows,
        // It is the control's doing if it goes with focus.
        Change::Far => {
            frame.blur(control.id).await?;
            frame.rest(patience).await?;
            match change(area, is_hidden, [before, shots::take(scene, at).await?]).await? {
                Change::None => Sight::Shows,
                _ => Sight::Unseen { confidence: 0.8, is_hidden },
            }
        }
    }))
}

/// Where two screenshots differ, seen from a control.
enum Change {
    None,
    Near,
    Far,
}

async fn change(control: Area, is_hidden: bool, pictures: [Vec<u8>; 2]) -> Result<Change> {
    if pictures[0] == pictures[1] {
        return Ok(Change::None);
    }
    shots::compare(pictures, move |images| {
        let Area { x, y, width, height } = control;
        let near = Area { x: x - NEAR, y: y - NEAR, width: width + 2.0 * NEAR, height: height + 2.0 * NEAR };
        let whole = Area { width: images[0].width().into(), height: images[0].height().into(), ..Area::default() };
        let shared = control.shared(whole);
        // The ring of what lies just past the viewport's edge may leave a sliver inside it.
        let is_outside = is_hidden && shared.width * shared.height == 0.0;
        let around = [
            Area { height: near.y, ..whole },
            Area { y: near.bottom(), ..whole },
            Area { width: near.x, ..whole },
            Area { x: near.right(), ..whole },
        ];
        if !is_outside && differ_in(near, images) {
            Change::Near
        } else if around.into_iter().any(|area| differ_in(area.shared(whole), images)) {
            Change::Far
        } else {
            Change::None
        }
    })
    .await
}

fn differ_in(area: Area, [one, other]: &[RgbImage; 2]) -> bool {
    let row_length = one.width() as usize * 3;
    let columns =
        (area.x.max(0.0) as usize * 3).min(row_length)..(area.right() as usize).saturating_mul(3).min(row_length);
    let rows = one.chunks(row_length).zip(other.chunks(row_length)).take(area.bottom() as usize).skip(area.y as usize);
    let mut unequal = rows
        .filter_map(|(one, other)| one.get(columns.clone()).zip(other.get(columns.clone())))
        .filter(|(one, other)| one != other);
    unequal.any(|(one, other)| one.iter().zip(other).any(|(one, other)| one.abs_diff(*other) > NOISE))
}
