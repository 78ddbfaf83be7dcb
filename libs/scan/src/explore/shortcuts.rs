//! Looks for a single key that does something while no control has focus.

use a11yfarm_browser::Result;

use super::{
    hand::{Effect, Hand},
    widget::Gesture,
};
use crate::{
    act::{Control, Patience},
    scene::{Frame, calls},
};

/// What a keyboard types with one key or with Shift, the usual shortcuts first.
const KEYS: &str = "/?abcdefghijklmnopqrstuvwxyz1234567890.,+-[]ABCDEFGHIJKLMNOPQRSTUVWXYZ!\"#$%&'()*:;<=>@\\^_`{|}~";
/// No character, so whatever follows it is no shortcut's doing.
const NEUTRAL: &str = "F8";
/// On a page that keeps changing by itself, each key would cost a look.
const MAX_LOOKS: usize = 8;

calls! {
    has_stirred = "hasStirred"() -> bool;
}

pub async fn may_have_some(top: &Frame) -> Result<bool> {
    let listeners = top.world.listener_counts(&top.document().await?).await?;
    Ok(["keydown", "keypress", "keyup"].iter().any(|event| listeners.contains_key(*event)))
}

pub enum Keys {
    /// What the first such key did.
    Shortcut(Effect),
    /// The page stirred at some, perhaps by itself.
    Unclear,
    Inert,
}

pub async fn find(hand: &Hand<'_>) -> Result<Keys> {
    let (scene, frame) = (hand.scene, hand.frame());
    let stirs = async |key: &str| {
        frame.has_stirred().await?;
        let held = scene.page.held();
        scene.press_on(key, Control::Unknown).await?;
        Ok::<_, a11yfarm_browser::Error>(frame.has_stirred().await? || scene.page.held().needed > held.needed)
    };
    scene.hold_for_good(Some(Control::Unknown)).await?;
    frame.leave_controls().await?;
    // Libraries note the first key of all, to show focus from then on.
    stirs(NEUTRAL).await?;
    frame.rest(Patience::Scroll).await?;
    frame.begin_trial(hand.id, false, 0).await?;
    let mut looks = 0;
    for key in (0..KEYS.len()).map(|place| &KEYS[place..=place]) {
        let held = scene.page.held();
        if !stirs(key).await? || looks == MAX_LOOKS {
            continue;
        }
        looks += 1;
        frame.rest(Patience::Scroll).await?;
        let effect = hand.effect(Gesture::Key(key), held).await?;
        let change = &effect.change;
        let is_no_chance = change.has_moved_focus || change.modal.is_some() || change.route.is_some();
        if is_no_chance
            || ((change.is_evident || effect.is_starved)
                && !stirs(NEUTRAL).await?
                && is_own(&effect, stirs(key).await?))
        {
            return Ok(Keys::Shortcut(effect));
        }
        frame.begin_trial(hand.id, false, 0).await?;
    }
    Ok(if looks == 0 { Keys::Inert } else { Keys::Unclear })
}

/// A clock or a ticker may have changed at that very moment, but not again with the next press, and it brings no layer.
fn is_own(effect: &Effect, stirs_again: bool) -> bool {
    stirs_again || effect.change.floats
}
