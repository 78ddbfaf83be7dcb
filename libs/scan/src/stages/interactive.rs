//! The interactive-elements test: each control's role and name, and whether pressing it updates its state.

use std::collections::HashMap;

use a11yfarm_browser::{Point, Result};
use a11yfarm_proto::{GapKind, GuidedElement};
use a11yfarm_rules::Stage;
use serde::Deserialize;
use tokio::time::Instant;

use super::{
    checks::{self, Occasion},
    context::{Context, Outcome},
};
use crate::{
    act::{self, Patience},
    finding::Element,
    scene::{Scene, calls},
};

const STATE_RULE: &str = "aria-state-missing-incorrect";
/// Controls that look alike are nearly always one component.
const PRESSED_PER_LOOK: usize = 4;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Control {
    element: Element,
    look: String,
    is_worth_pressing: bool,
    is_opener: bool,
    is_custom: bool,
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
    /// Its states may be in the accessibility tree alone.
    is_custom: bool,
    /// Its place among the listed elements.
    listed: usize,
}

calls! {
    takes_frame = "takesFrame"(index: usize, narrowed_to: &[String]) -> bool;
    possible_controls = "possibleControls"() -> Vec<usize>;
    list_controls = "listControls"(narrowed_to: &[String]) -> Vec<Control>;
    begin_presses = "beginPresses"(id: usize) -> ();
    look_after_press = "lookAfterPress"(id: usize, press: u8) -> Look;
    displaced_choice = "displacedChoice"() -> Option<usize>;
    leftover_layer = "leftoverLayer"() -> Option<Point>;
}

/// By frame.
async fn list(scene: &Scene<'_>, narrowed_to: &[String]) -> Result<Vec<Vec<Control>>> {
    let (mut controls, mut is_taken_whole) = (Vec::new(), Vec::new());
    for (at, frame) in scene.frames.iter().enumerate() {
        is_taken_whole.push(match frame.parent {
            Some((parent, _)) if is_taken_whole[parent] => true,
            Some((parent, index)) => scene.frames[parent].takes_frame(index, narrowed_to).await?,
            None => narrowed_to.is_empty(),
        });
        let narrowed_to = if is_taken_whole[at] { &[] } else { narrowed_to };
        frame.look_up(&frame.possible_controls().await?).await?;
        let mut listed = frame.list_controls(narrowed_to).await?;
        listed.iter_mut().for_each(|control| frame.place(&mut control.element));
        controls.push(listed);
    }
    Ok(controls)
}

/// Takes an element out of those that the caller chose. The page has been loaded again since, and generated ids may differ.
fn take_choice<'a>(chosen: &mut Vec<&'a GuidedElement>, element: &Element) -> Option<&'a GuidedElement> {
    let is_alike = |one: &GuidedElement| (&one.tag_name, &one.accessible_name) == (&element.tag_name, &element.name);
    let is_unique = |one: &GuidedElement| !element.name.is_empty() && is_alike(one) && one.component == 0;
    let place = chosen.iter().position(|one| one.selector == element.selector || is_unique(one))?;
    Some(chosen.remove(place))
}

/// Tests the chosen controls, or all if none was. The first call of a selection only lists them.
pub async fn run(cx: &Context<'_>) -> Result<Outcome> {
    cx.scene.hold().await?;
    let mut outcome = Outcome { gaps: cx.listen("aria-role-missing").await?, ..Outcome::default() };
    let (mut looks, mut presses) = (HashMap::new(), Vec::new());
    let (is_tested, mut missing) = (!cx.request.interactive(), Vec::from_iter(&cx.policy.selected));
    for (at, controls) in list(cx.scene, &cx.request.include_selectors).await?.into_iter().enumerate() {
        let controls = controls.into_iter().map(|control| (take_choice(&mut missing, &control.element), control));
        let controls: Vec<_> =
            controls.filter(|(choice, _)| choice.is_some() || cx.policy.selected.is_empty()).collect();
        let ids = controls.iter().filter(|_| is_tested).map(|(_, control)| control.element.id).collect();
        let at_rest =
            checks::in_frame(cx, at, Stage::InteractiveElements, Occasion { controls: ids, ..Occasion::default() })
                .await?;
        for (choice, Control { element, look, is_worth_pressing, is_opener, is_custom }) in controls {
            let components = looks.len() as u32 + 1;
            let (component, pressed) = looks.entry((at, look, element.role.clone())).or_insert((components, 0));
            let is_pressed = is_tested && is_worth_pressing && (choice.is_some() || *pressed < PRESSED_PER_LOOK);
            let is_stateless = at_rest.findings.iter().any(|it| it.rule == STATE_RULE && it.element.id == element.id);
            if is_pressed && !is_stateless && element.in_scope {
                *pressed += 1;
                let control = if is_opener || choice.is_some() { act::Control::Opener } else { act::Control::Unknown };
                presses.push(Press { at, id: element.id, control, is_custom, listed: outcome.elements.len() });
            }
            if let Some(listed) = outcome.list(&element) {
                listed.component = *component;
                listed.vnode_id = choice.map_or(listed.vnode_id, |choice| choice.vnode_id);
            }
        }
        outcome.add(at_rest);
    }
    press_each(cx, presses, &mut outcome).await?;
    for gone in missing {
        let gap = GapKind::NotOperated.because("A chosen control is no longer on the page.");
        outcome.gaps.push(gap.within(&gone.selector));
        outcome.elements.push(GuidedElement { analysis_failed: true, ..gone.clone() });
    }
    Ok(outcome)
}

async fn press_each(cx: &Context<'_>, mut presses: Vec<Press>, outcome: &mut Outcome) -> Result<()> {
    // Openers first: they may no longer fetch once another control has been pressed.
    presses.sort_by_key(|press| press.control == act::Control::Unknown);
    let (mut late, mut unreached) = (Vec::new(), Vec::new());
    for press in &presses {
        if Instant::now() > cx.soft_end {
            late.push(press.listed);
        } else if let Some(found) = operate(cx, press).await? {
            outcome.add(found);
        } else {
            unreached.push(press.listed);
        }
    }
    let (opening, all) = ("The interactive-elements test", presses.len());
    let no_time = format!("{opening} had no time to press {} controls. Narrow it with includeSelectors.", late.len());
    let no_way = format!(
        "{opening} could not reach {} of the {all} controls to press: they were covered or gone.",
        unreached.len()
    );
    for (places, gap) in
        [(late, GapKind::BudgetReached.because(no_time)), (unreached, GapKind::NotOperated.because(no_way))]
    {
        for place in places {
            let element = &mut outcome.elements[place];
            element.analysis_failed = true;
            outcome.gaps.push(gap.clone().in_rules([STATE_RULE]).within(&element.selector));
        }
    }
    Ok(())
}

/// Presses a control, and again to undo that. None if the mouse cannot reach it.
async fn operate(cx: &Context<'_>, &Press { at, id, control, is_custom, .. }: &Press) -> Result<Option<Outcome>> {
    let scene = cx.scene;
    let (frame, held) = (&scene.frames[at], scene.page.held());
    let Some(point) = reach(scene, at, id).await? else { return Ok(None) };
    scene.hover(point).await?;
    frame.rest(Patience::Glance).await?;
    frame.begin_presses(id).await?;
    let look = async |number: u8| {
        frame.look_up(&Vec::from_iter(is_custom.then_some(id))).await?;
        frame.look_after_press(id, number).await
    };
    let press = async |point, number: u8| {
        let since = Instant::now();
        scene.click(point, control).await?;
        scene.react(at, since, Patience::Glance).await?;
        let first = look(number).await?;
        if first.is_stated {
            return Ok(first);
        }
        // A state may be set only once a transition has ended.
        frame.rest(if first.has_state { Patience::Full } else { Patience::Passing }).await?;
        look(number).await
    };
    let mut last = press(point, 1).await?;
    if last.has_changed
        && let Some(point) = scene.aim(at, id).await?
    {
        last = press(point, 2).await?;
    }
    let occasion = Occasion { controls: vec![id], was_held: Some(scene.page.held() != held), ..Occasion::default() };
    let found = checks::in_frame(cx, at, Stage::InteractiveElements, occasion).await?;
    if !last.is_restored {
        restore(scene, at, control).await?;
    }
    Ok(Some(found))
}

/// What the last press opened may still be closing over it.
async fn reach(scene: &Scene<'_>, at: usize, id: usize) -> Result<Option<Point>> {
    if let Some(point) = scene.aim(at, id).await? {
        return Ok(Some(point));
    }
    scene.frames[at].rest(Patience::Full).await?;
    scene.aim(at, id).await
}

/// Brings back the tab that was open, or closes what the presses have left open, so that the next control is there.
async fn restore(scene: &Scene<'_>, at: usize, control: act::Control) -> Result<()> {
    let frame = &scene.frames[at];
    if let Some(choice) = frame.displaced_choice().await?
        && let Some(point) = scene.aim(at, choice).await?
    {
        scene.click(point, control).await?;
        return frame.rest(Patience::Full).await;
    }
    // A menu may take focus, and so hear Escape, only once it has opened.
    frame.rest(Patience::Full).await?;
    scene.press("Escape").await?;
    frame.rest(Patience::Full).await?;
    if let Some(Point { x, y }) = frame.leftover_layer().await? {
        let window = scene.window(at).await?;
        scene.click(Point { x: x + window.x, y: y + window.y }, control).await?;
        frame.rest(Patience::Full).await?;
    }
    Ok(())
}
