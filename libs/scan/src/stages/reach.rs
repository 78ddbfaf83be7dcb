//! The controls that neither Tab nor a widget's own arrow keys reach.

use std::collections::HashMap;

use a11yfarm_browser::Result;
use serde::Deserialize;

use crate::{
    act::Patience,
    scene::{Scene, calls},
};

/// Widgets of one frame whose arrows are tried. The others are believed.
const MAX_WIDGETS: usize = 30;
/// Each with the key that undoes it.
const ARROWS: [[&str; 2]; 4] =
    [["ArrowRight", "ArrowLeft"], ["ArrowDown", "ArrowUp"], ["ArrowLeft", "ArrowRight"], ["ArrowUp", "ArrowDown"]];

#[derive(Deserialize)]
struct Missed {
    id: usize,
    /// The stop from which arrows may lead to it.
    leader: Option<usize>,
}

calls! {
    unreached_controls = "unreachedControls"(stops: &[usize]) -> Vec<Missed>;
    watch_arrows = "watchArrows"(id: usize) -> ();
    has_roved = "hasRoved"(id: usize) -> bool;
}

/// `stops` are those of a whole walk, in the frame at `at`.
pub async fn unreached(scene: &Scene<'_>, at: usize, stops: &[usize]) -> Result<Vec<usize>> {
    let (mut roving, mut unreached) = (HashMap::new(), Vec::new());
    for Missed { id, leader } in scene.frames[at].unreached_controls(stops).await? {
        if let Some(leader) = leader.filter(|leader| !roving.contains_key(leader)) {
            roving.insert(leader, roving.len() >= MAX_WIDGETS || roves(scene, at, leader).await?);
        }
        unreached.extend(leader.is_none_or(|leader| !roving[&leader]).then_some(id));
    }
    Ok(unreached)
}

/// Whether arrow keys move focus from this stop, or the widget's own mark.
pub async fn roves(scene: &Scene<'_>, at: usize, stop: usize) -> Result<bool> {
    let frame = &scene.frames[at];
    frame.move_focus(stop).await?;
    frame.rest(Patience::Glance).await?;
    frame.watch_arrows(stop).await?;
    for [arrow, back] in ARROWS {
        scene.press(arrow).await?;
        frame.rest(Patience::Passing).await?;
        if frame.has_roved(stop).await? {
            scene.press(back).await?;
            frame.rest(Patience::Glance).await?;
            return Ok(true);
        }
    }
    Ok(false)
}
