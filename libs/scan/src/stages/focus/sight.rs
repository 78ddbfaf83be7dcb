//! Whether one control's focus shows, from screenshots before and after a real Tab.

use a11yfarm_browser::{Area, Result};
use image::RgbImage;
use serde::Deserialize;

use super::Control;
use crate::{
    act::Patience,
    scene::{Frame, Scene, calls},
    stages::shots,
};

/// On a page that moves by itself, only pixels this near a control can be told to be its doing.
const NEAR: f64 = 24.0;
/// In a channel. The same corner drawn twice may differ by as much.
const NOISE: u8 = 3;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub area: Area,
    pub is_hidden: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Unfocused {
    /// None if it does not show.
    area: Option<Area>,
    may_have_scrolled: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Shows,
    /// No pixel of the viewport changes.
    Unchanged {
        is_hidden: bool,
    },
    /// None near the control changes, and those further off change by themselves.
    UnchangedNear {
        is_hidden: bool,
    },
}

impl Sight {
    pub fn shows(self) -> bool {
        self == Self::Shows
    }
}

calls! {
    show_unfocused = "showUnfocused"(id: usize) -> Unfocused;
    place_of_focus = "placeOfFocus"(id: usize) -> Option<Place>;
    still_for_focus = "stillForFocus"() -> ();
    has_reacted = "hasReacted"() -> bool;
    is_reacting = "isReacting"() -> bool;
    blur = "blurControl"(id: usize) -> ();
}

/// Looks at the controls of one frame. It stops the frame's animations, until `end_stillness`.
pub struct Observer<'a> {
    scene: &'a Scene<'a>,
    at: usize,
    /// The viewport with nothing focused, until it is scrolled.
    unfocused: Option<Vec<u8>>,
}

impl<'a> Observer<'a> {
    pub fn new(scene: &'a Scene<'a>, at: usize) -> Self {
        Self { scene, at, unfocused: None }
    }

    fn frame(&self) -> &'a Frame {
        &self.scene.frames[self.at]
    }

    /// None if it takes no focus, or something covers it. `are_twins_unseen`: others of its look have shown nothing.
    pub async fn sight_of(&mut self, control: &Control, are_twins_unseen: bool) -> Result<Option<Sight>> {
        // What styles do ends with focus, so a cheap try that settles nothing leaves the page as it was. A script's
        // mark may stay, and then hide itself from the next try.
        let settled = match (control.is_scripted, control.is_restyled) {
            (false, true) => self.shows_near(control.id).await?.then_some(Sight::Shows),
            (false, false) => self.unchanged(control.id, None).await?,
            _ if are_twins_unseen => self.unchanged(control.id, Some(Patience::Glance)).await?,
            _ => None,
        };
        if settled.is_some() {
            return Ok(settled);
        }
        // What is not seen at a glance gets a second look, and time to draw, unless the page has finished reacting.
        match self.compare(control.id, Patience::Glance).await? {
            Some(Sight::Shows) => Ok(Some(Sight::Shows)),
            Some(sight @ Sight::Unchanged { .. }) if !self.frame().is_reacting().await? => Ok(Some(sight)),
            _ => self.compare(control.id, Patience::Full).await,
        }
    }

    /// Gives where it shows, in the top viewport.
    async fn unfocus(&mut self, id: usize, patience: Option<Patience>) -> Result<Option<Area>> {
        let Unfocused { area, may_have_scrolled } = self.frame().show_unfocused(id).await?;
        self.unfocused.take_if(|_| may_have_scrolled);
        // What a scroll fades in or out would pass for the control's doing.
        if let Some(patience) = patience.max(may_have_scrolled.then_some(Patience::Scroll)) {
            self.frame().rest(patience).await?;
        }
        self.frame().still_for_focus().await?;
        let window = self.scene.window(self.at).await?;
        Ok(area.map(|area| area.moved(window.x, window.y)))
    }

    /// With no patience, the next screenshot is the first frame to be drawn.
    async fn focus(&self, id: usize, patience: Option<Patience>) -> Result<Option<Place>> {
        self.scene.tab_to(self.at, Some(id)).await?;
        if let Some(patience) = patience {
            self.frame().rest(patience).await?;
        }
        let (place, window) = (self.frame().place_of_focus(id).await?, self.scene.window(self.at).await?);
        Ok(place.map(|place| Place { area: place.area.moved(window.x, window.y), ..place }))
    }

    /// From two small screenshots. False proves nothing.
    async fn shows_near(&mut self, id: usize) -> Result<bool> {
        let Some(area) = self.unfocus(id, None).await? else { return Ok(false) };
        let part = shots::Part::around(self.scene, area.grown(NEAR)).await?;
        let before = part.take(self.at).await?;
        if self.focus(id, None).await?.is_none_or(|place| place.is_hidden || place.area != area) {
            return Ok(false);
        }
        let change = change(part.within(area), false, [before, part.take(self.at).await?]).await?;
        Ok(matches!(change, Change::Near) && !self.frame().has_reacted().await?)
    }

    /// Against the screenshot that an earlier control has left, if there is one. None proves nothing.
    async fn unchanged(&mut self, id: usize, patience: Option<Patience>) -> Result<Option<Sight>> {
        self.unfocus(id, None).await?;
        if self.unfocused.is_none() {
            self.unfocused = Some(shots::take(self.scene, self.at).await?);
        }
        let Some(Place { is_hidden, .. }) = self.focus(id, patience).await? else { return Ok(None) };
        let is_same = self.unfocused == Some(shots::take(self.scene, self.at).await?);
        Ok((is_same && !self.frame().is_reacting().await?).then_some(Sight::Unchanged { is_hidden }))
    }

    async fn compare(&mut self, id: usize, patience: Patience) -> Result<Option<Sight>> {
        self.unfocus(id, Some(patience)).await?;
        let before = shots::take(self.scene, self.at).await?;
        let Some(Place { area, is_hidden }) = self.focus(id, Some(patience)).await? else { return Ok(None) };
        let focused = shots::take(self.scene, self.at).await?;
        let sight = match change(area, is_hidden, [before.clone(), focused]).await? {
            Change::None => Sight::Unchanged { is_hidden },
            Change::Near => Sight::Shows,
            // It is the control's doing if it goes with focus.
            Change::Far => {
                self.frame().blur(id).await?;
                self.frame().rest(patience).await?;
                match change(area, is_hidden, [before.clone(), shots::take(self.scene, self.at).await?]).await? {
                    Change::None => Sight::Shows,
                    _ => Sight::UnchangedNear { is_hidden },
                }
            }
        };
        self.unfocused = (!matches!(sight, Sight::UnchangedNear { .. })).then_some(before);
        Ok(Some(sight))
    }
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
        let near = control.grown(NEAR);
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
