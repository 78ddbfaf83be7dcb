//! The interactive-elements test: each control's role and name, and whether pressing it updates its state.

use std::collections::HashMap;

use a11yfarm_browser::{Result, Script};
use a11yfarm_proto::GuidedElement;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::{Tested, within};
use crate::{
    act,
    frame::Scene,
    suspect::{Element, Suspect},
};

const PROBE: Script = Script("operateProbe");
/// Controls that look alike are nearly always one component.
const PRESSED_PER_LOOK: usize = 4;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Control {
    element: Element,
    look: String,
    is_worth_pressing: bool,
    is_opener: bool,
    faults: Vec<Suspect>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase")]
struct Look {
    is_stated: bool,
    has_changed: bool,
    is_restored: bool,
    has_state: bool,
}

struct Press {
    at: usize,
    id: usize,
    control: act::Control,
    /// Its place among the listed elements.
    listed: usize,
}

pub enum Task<'a> {
    /// Only lists the controls, for the caller to choose from.
    Offer,
    /// Those that were chosen, or all if none was.
    Test(&'a [GuidedElement]),
}

pub async fn test(scene: &Scene<'_>, narrowed_to: &[String], task: Task<'_>, deadline: Instant) -> Result<Tested> {
    scene.hold().await?;
    scene.listen().await?;
    let (mut controls, mut is_taken_whole) = (Vec::new(), Vec::new());
    for (at, frame) in scene.frames.iter().enumerate() {
        is_taken_whole.push(match frame.parent {
            Some((parent, _)) if is_taken_whole[parent] => true,
            Some((parent, index)) => {
                scene.frames[parent].call(PROBE, "takesFrame", json!([index, narrowed_to])).await?
            }
            None => narrowed_to.is_empty(),
        });
        let listed: Vec<Control> =
            frame.call(PROBE, "list", json!([if is_taken_whole[at] { &[] } else { narrowed_to }])).await?;
        controls.extend(listed.into_iter().map(|control| (at, control)));
    }

    let (mut tested, mut looks, mut presses) = (Tested::default(), HashMap::new(), Vec::new());
    let chosen = if let Task::Test(chosen) = task { chosen } else { &[] };
    let mut missing: Vec<_> = chosen.iter().collect();
    for (at, Control { mut element, look, is_worth_pressing, is_opener, faults }) in controls {
        scene.frames[at].place(&mut element);
        // The page has been loaded again since the choice, and generated ids may differ.
        let is_alike =
            |one: &&GuidedElement| (&one.tag_name, &one.accessible_name) == (&element.tag_name, &element.name);
        let is_unique = |one: &&GuidedElement| !element.name.is_empty() && is_alike(one) && one.component == 0;
        let place = missing.iter().position(|one| one.selector == element.selector || is_unique(one));
        let choice = place.map(|place| missing.remove(place));
        if !chosen.is_empty() && choice.is_none() {
            continue;
        }
        let components = looks.len() as u32 + 1;
        let (component, pressed) = looks.entry((at, look, element.role.clone())).or_insert((components, 0));
        if matches!(task, Task::Test(_)) {
            let is_pressed = is_worth_pressing && (choice.is_some() || *pressed < PRESSED_PER_LOOK);
            let is_stateless = faults.iter().any(|fault| fault.key == "required");
            tested.suspects.extend(scene.frames[at].placed(faults));
            if is_pressed && !is_stateless && element.in_scope {
                *pressed += 1;
                let control = if is_opener || choice.is_some() { act::Control::Opener } else { act::Control::Unknown };
                presses.push(Press { at, id: element.id, control, listed: tested.elements.len() });
            }
        }
        if let Some(listed) = tested.list(&element) {
            listed.component = *component;
            listed.vnode_id = choice.map_or(listed.vnode_id, |choice| choice.vnode_id);
        }
    }

    // Openers first: they may no longer fetch once another control has been pressed.
    presses.sort_by_key(|press| press.control == act::Control::Unknown);
    let mut late = 0;
    for press in presses {
        let is_late = Instant::now() > deadline;
        let found = if is_late { None } else { operate(scene, &press).await? };
        late += usize::from(is_late);
        tested.elements[press.listed].analysis_failed = found.is_none();
        tested.suspects.extend(found.into_iter().flatten());
    }
    tested.elements.extend(missing.into_iter().map(|gone| GuidedElement { analysis_failed: true, ..gone.clone() }));
    let has_failed = tested.elements.iter().any(|element| element.analysis_failed);
    tested.incomplete.extend(has_failed.then_some("aria-state-missing-incorrect"));
    tested.note = (late > 0).then(|| {
        format!("The interactive-elements test had no time to press {late} controls. Narrow it with includeSelectors.")
    });
    Ok(tested)
}

/// Presses a control, and again to undo that. None if the mouse cannot reach it.
async fn operate(scene: &Scene<'_>, &Press { at, id, control, .. }: &Press) -> Result<Option<Vec<Suspect>>> {
    let (frame, held) = (&scene.frames[at], scene.page.held());
    let Some(point) = scene.aim(at, id).await? else { return Ok(None) };
    scene.hover(point).await?;
    frame.call::<()>(PROBE, "begin", json!([id])).await?;
    let press = async |point, number: u8| {
        scene.click(point, control).await?;
        scene.page.next_frame().await?;
        let look = || frame.call::<Look>(PROBE, "look", json!([id, number]));
        let first = look().await?;
        // A state may be set only once an animation has ended.
        let patience = if first.is_stated {
            0
        } else if first.has_state {
            600
        } else if first.has_changed {
            250
        } else {
            80
        };
        match within(patience, || async { Ok(Some(look().await?).filter(|look| look.is_stated)) }).await? {
            Some(stated) => Ok(stated),
            None => look().await,
        }
    };
    let mut look = press(point, 1).await?;
    if look.has_changed
        && let Some(point) = scene.aim(at, id).await?
    {
        look = press(point, 2).await?;
    }
    let faults = frame.call(PROBE, "judge", json!([id, scene.page.held() != held])).await?;
    if !look.is_restored {
        scene.press("Escape").await?;
        frame.call::<()>(super::walk::PROBE, "settle", json!([50])).await?;
    }
    Ok(Some(frame.placed(faults)))
}
