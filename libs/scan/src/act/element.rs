//! Finds elements by selector path, through frames and shadow roots, and acts on them as a person would.

use std::time::Duration;

use a11yfarm_browser::{Argument, Error, Handle, Page, Point, Result, World};
use a11yfarm_proto::{ElementState, keys::Chord};
use serde_json::json;
use tokio::time::sleep;

use super::roles;
use crate::scene::Bundle;

const POLL: Duration = Duration::from_millis(40);

/// A step's action, with what it needs.
pub enum Input<'a> {
    WaitFor(ElementState),
    Click,
    Hover,
    Focus,
    Fill(&'a str),
    /// Focuses the element first, if there is one.
    Press(Chord),
    Select(&'a str),
    Check(bool),
}

/// A selector path cut into one part for each frame that it crosses.
pub struct Scope {
    pub frames: Vec<Vec<String>>,
    pub has_match: bool,
}

/// The innermost frame of a path, and what is left of the path there.
struct Place<'a> {
    world: World,
    rest: &'a [String],
    /// Outermost first: each frame element, the world that holds it, and the part of the path to it.
    frames: Vec<(World, Handle, &'a [String])>,
    /// Those that the role asked for has there, if none is the name asked for.
    other_names: Vec<String>,
}

impl Place<'_> {
    fn no_match(&self, problem: &str) -> String {
        match &self.other_names[..] {
            [] => problem.to_owned(),
            names => format!("{problem} (that role has the names {})", json!(names)),
        }
    }
}

/// Either done, or not yet and why.
type Attempt<T = ()> = std::result::Result<T, String>;

const NO_MATCH: &str = "no element matches";

/// Resolves a path as the `selector` argument means it: plain CSS within each root.
pub async fn scope(page: &Page, path: &[String]) -> Result<Scope> {
    let place = place_of(page, path, false).await?;
    let has_match = place.world.call(Bundle::Steps.script(), "exists", vec![place.rest.into(), false.into()]).await?;
    let parts = place.frames.iter().map(|(_, _, part)| *part).chain([place.rest]);
    Ok(Scope { frames: parts.map(<[String]>::to_vec).collect(), has_match })
}

/// The first element that a step would act on, and the world of its frame.
pub async fn find(page: &Page, path: &[String]) -> Result<Option<(World, Handle)>> {
    let place = place_of(page, path, true).await?;
    let element = place.world.handle(Bundle::Steps.script(), "first", vec![place.rest.into(), true.into()]).await?;
    Ok(element.map(|element| (place.world, element)))
}

/// Tries until it works, across navigations, then follows any navigation that the action caused.
/// The caller bounds the wait; `obstacle` then says what it was waiting for.
pub async fn act(page: &Page, path: &[String], action: &Input<'_>, obstacle: &mut String) -> Result<()> {
    page.expect_requests();
    loop {
        follow_navigation(page, obstacle).await?;
        match attempt(page, path, action).await {
            Ok(Ok(())) => break,
            Ok(Err(reason)) => *obstacle = reason,
            Err(Error::Gone) => {}
            Err(error) => return Err(error),
        }
        sleep(POLL).await;
    }
    if !matches!(action, Input::WaitFor(_)) {
        "the page did not respond to it".clone_into(obstacle);
        done_if_gone(page.next_frame().await)?;
        follow_navigation(page, obstacle).await?;
    }
    Ok(())
}

async fn follow_navigation(page: &Page, obstacle: &mut String) -> Result<()> {
    let before = std::mem::replace(obstacle, "the next page did not load".to_owned());
    page.parsed().await?;
    *obstacle = before;
    Ok(())
}

async fn place_of<'a>(page: &Page, path: &'a [String], is_for_step: bool) -> Result<Place<'a>> {
    let mut place = Place { world: page.world().await?, rest: path, frames: Vec::new(), other_names: Vec::new() };
    loop {
        if is_for_step {
            place.other_names = roles::look_up(&place.world, place.rest).await?;
        }
        let length: usize = place
            .world
            .call(Bundle::Steps.script(), "lengthToFrame", vec![place.rest.into(), is_for_step.into()])
            .await?;
        if length == 0 {
            return Ok(place);
        }
        let (part, rest) = place.rest.split_at(length);
        let frame = place
            .world
            .handle(Bundle::Steps.script(), "first", vec![part.into(), is_for_step.into()])
            .await?
            .ok_or(Error::Gone)?;
        let inner = place.world.inside(&frame).await?;
        place.frames.push((std::mem::replace(&mut place.world, inner), frame, part));
        place.rest = rest;
    }
}

async fn attempt(page: &Page, path: &[String], action: &Input<'_>) -> Result<Attempt> {
    if let (Input::Press(chord), []) = (action, path) {
        return done_if_gone(page.press(chord).await).map(Ok);
    }
    let place = place_of(page, path, true).await?;
    if let Input::WaitFor(state) = action {
        return has_state(&place, *state).await;
    }
    let Some(element) =
        place.world.handle(Bundle::Steps.script(), "first", vec![place.rest.into(), true.into()]).await?
    else {
        return Ok(Err(place.no_match(NO_MATCH)));
    };
    let ask = async |function, detail: Argument<'_>| -> Result<Attempt> {
        let obstacle: Option<String> =
            place.world.call(Bundle::Steps.script(), function, vec![Argument::Handle(&element), detail]).await?;
        Ok(obstacle.map_or(Ok(()), Err))
    };
    let is_checked =
        async || place.world.call::<bool>(Bundle::Steps.script(), "isChecked", vec![Argument::Handle(&element)]).await;

    let prepared = match action {
        Input::Check(wanted) if is_checked().await? == *wanted => return Ok(Ok(())),
        Input::Click | Input::Hover | Input::Check(_) => {
            ask("reveal", (!matches!(action, Input::Hover)).into()).await?
        }
        Input::Select(option) => return ask("select", (*option).into()).await,
        Input::Fill(text) => {
            if place.world.call(Bundle::Steps.script(), "isPicker", vec![Argument::Handle(&element)]).await? {
                return ask("pick", (*text).into()).await;
            }
            ask("focus", true.into()).await?
        }
        _ => ask("focus", false.into()).await?,
    };
    if prepared.is_err() {
        return Ok(prepared);
    }
    // From here on input is sent, so a replaced document must not make us send it again.
    let sent = match action {
        Input::Fill(text) => page.replace_selection(text).await,
        Input::Press(chord) => page.press(chord).await,
        Input::Click | Input::Hover | Input::Check(_) => match resting_point(page, &place, &element).await? {
            Ok(point) if matches!(action, Input::Hover) => page.hover(point).await,
            Ok(point) => page.click(point).await,
            Err(obstacle) => return Ok(Err(obstacle)),
        },
        _ => Ok(()),
    };
    done_if_gone(sent)?;
    if let Input::Check(wanted) = action {
        done_if_gone(page.next_frame().await)?;
        if is_checked().await.is_ok_and(|checked| checked != *wanted) {
            return Err(Error::Refused("clicking the element did not change its state".to_owned()));
        }
    }
    Ok(Ok(()))
}

/// Where the mouse hits the element, once it has stopped moving.
async fn resting_point(page: &Page, place: &Place<'_>, element: &Handle) -> Result<Attempt<Point>> {
    let before = point(place, element).await?;
    page.next_frame().await?;
    page.next_frame().await?;
    let after = point(place, element).await?;
    Ok(if after.is_ok() && after != before { Err("the element keeps moving".to_owned()) } else { after })
}

async fn has_state(place: &Place<'_>, state: ElementState) -> Result<Attempt> {
    let (function, wanted, obstacle) = match state {
        ElementState::Visible => ("isShown", true, "no visible element matches"),
        ElementState::Hidden => ("isShown", false, "the element is still visible"),
        ElementState::Attached => ("exists", true, NO_MATCH),
        ElementState::Detached => ("exists", false, "the element is still there"),
    };
    let found: bool = place.world.call(Bundle::Steps.script(), function, vec![place.rest.into(), true.into()]).await?;
    Ok(if found == wanted { Ok(()) } else { Err(place.no_match(obstacle)) })
}

async fn point(place: &Place<'_>, element: &Handle) -> Result<Attempt<Point>> {
    let mut point: Attempt<Point> =
        place.world.call(Bundle::Steps.script(), "hitPoint", vec![Argument::Handle(element)]).await?;
    for (world, frame, _) in place.frames.iter().rev() {
        let Ok(Point { x, y }) = point else { break };
        point = world
            .call(
                Bundle::Steps.script(),
                "throughFrame",
                vec![Argument::Handle(frame), json!({ "x": x, "y": y }).into()],
            )
            .await?;
    }
    Ok(point)
}

fn done_if_gone(outcome: Result<()>) -> Result<()> {
    match outcome {
        Err(Error::Gone) => Ok(()),
        other => other,
    }
}
