//! What only an audit asks of exploring: what each control did, what a contrast switch does, and a phone held sideways.

use a11yfarm_browser::Result;
use a11yfarm_proto::{FrameInventory, Issue, Item, Subject};
use serde::Deserialize;
use tokio::time::Instant;

use super::{
    Explorer,
    behaviour::Trial,
    hand::Hand,
    widget::{Gesture, Kind, Widget},
};
use crate::{
    act::{Control, Patience},
    scene::{Scene, calls},
    stages::{inventory::ListedItem, modal},
};

/// Past these, the contrast stays a question.
const MAX_SWITCHES: usize = 4;
const MAX_SETTINGS: usize = 12;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Measure {
    are_weak: Vec<bool>,
    colours: String,
}

pub(super) struct Operated {
    switches: Vec<Item>,
    /// The selectors of the texts that lack contrast under every setting.
    unmended: Vec<Vec<String>>,
}

calls! {
    last_reaction = "lastReaction"() -> ListedItem;
    settings_revealed = "settingsRevealed"() -> Option<Vec<usize>>;
    still_weak = "stillWeak"(paths: &[Vec<String>]) -> Measure;
    not_revealed = "notRevealed"(paths: &[Vec<String>]) -> Vec<Vec<String>>;
    content_in_sight = "contentInSight"() -> String;
}

impl Explorer<'_> {
    fn top(&mut self) -> Option<&mut FrameInventory> {
        self.response.observed.as_mut()?.frames.first_mut()
    }

    fn items(&mut self, subject: Subject) -> Vec<Item> {
        self.top().and_then(|top| top.listing_mut(subject)).map(|listing| listing.items.clone()).unwrap_or_default()
    }

    /// Outside an audit, nothing is noted.
    pub(super) fn note_for_audit(&mut self, subject: Subject, item: Item) {
        self.top().into_iter().for_each(|top| top.add(subject, item.clone()));
    }

    /// Before anything else is done to the page.
    pub(super) async fn reaction_to(&mut self, Trial { hand, effect, .. }: &Trial<'_>) -> Result<Option<Item>> {
        if !self.surveyor.choice.is_audit {
            return Ok(None);
        }
        let mut reaction = Item::from(hand.frame().last_reaction().await?);
        reaction.selector.splice(..0, hand.frame().selector.iter().cloned());
        reaction.set_fact("name", &hand.widget.label);
        reaction.set_fact(
            "gesture",
            match effect.gesture {
                Gesture::Key(key) => key,
                Gesture::Click => "click",
                Gesture::Hover => "hover",
                Gesture::Focus => "focus",
            },
        );
        if hand.widget.is_form() {
            reaction.set_fact("submits", true);
        }
        if hand.widget.kind != Kind::Skip {
            return Ok(Some(reaction));
        }
        let shows = |stop: &Item| stop.selector == reaction.selector && stop.fact("hidden").is_empty();
        if !self.start.is_phone()
            && reaction.fact("reachesMain") == "true"
            && self.items(Subject::TabOrder).iter().any(shows)
        {
            self.note_for_audit(Subject::TopSkipLinksWorking, reaction);
        }
        Ok(None)
    }

    /// A script may look at the device only as it loads, so the page is opened anew.
    pub(super) async fn turn_phone(&mut self, upright: String) -> Result<()> {
        let mut findings = self.response.observed.iter().flat_map(|observed| &observed.findings);
        if findings.any(|finding| finding.rule == "rgaa/orientation") {
            return Ok(());
        }
        self.start.turn();
        let tab = self.fresh_tab().await?;
        let scene = self.start.open(&tab, self.surveyor).await?;
        if scene.top().content_in_sight().await? == upright {
            self.note_for_audit(Subject::TopPhoneTurns, Item::default());
        }
        Ok(())
    }

    /// The selectors of the texts that are sure to lack contrast.
    fn weak_texts(&self) -> Vec<Vec<String>> {
        let is_weak = |issue: &&Issue| issue.rule == "color-contrast" && !issue.is_needs_review;
        self.response.issues.iter().filter(is_weak).map(|issue| issue.selector.clone()).collect()
    }

    /// Operates each control that may change the colours. None unless every setting was tried.
    pub(super) async fn try_contrast_switches(&mut self) -> Result<Option<Operated>> {
        let (weak, switches) = (self.weak_texts(), self.items(Subject::ContrastSwitches));
        let (shown, mut hidden): (Vec<_>, Vec<_>) = switches.iter().partition(|it| it.fact("hidden").is_empty());
        if weak.is_empty() || shown.is_empty() || shown.len() > MAX_SWITCHES {
            return Ok(None);
        }
        // The same control is often there again for a phone.
        hidden.retain(|one| shown.iter().all(|other| other.fact("name") != one.fact("name")));
        let mut unrevealed: Vec<_> = hidden.iter().map(|switch| switch.selector.clone()).collect();
        let mut stay_weak = vec![true; weak.len()];
        for switch in shown {
            let tab = self.fresh_tab().await?;
            let scene = self.start.open(&tab, self.surveyor).await?;
            let Some(measures) = operate(&scene, switch, &weak).await? else { return Ok(None) };
            for measure in measures {
                stay_weak.iter_mut().zip(measure.are_weak).for_each(|(stays, is_weak)| *stays &= is_weak);
            }
            unrevealed = scene.top().not_revealed(&unrevealed).await?;
        }
        if !unrevealed.is_empty() {
            return Ok(None);
        }
        let unmended = weak.into_iter().zip(stay_weak).filter_map(|(selector, stays)| stays.then_some(selector));
        Ok(Some(Operated { switches, unmended: unmended.collect() }))
    }

    /// Once the phone has been seen too. These switches hold no verdict back any more, but a text that a setting mends,
    /// and a text or a field that was not measured under them, are left to a person.
    pub(super) fn discount(&mut self, Operated { switches, unmended }: Operated) {
        let findings = self.response.observed.iter().flat_map(|observed| &observed.findings);
        let fields = findings.filter(|it| it.rule == "advanced/field-contrast").map(|it| it.selector.clone());
        let weak: Vec<_> = self.weak_texts().into_iter().chain(fields).collect();
        let Some(top) = self.top() else { return };
        if let Some(listing) = top.listing_mut(Subject::ContrastSwitches) {
            listing.items.retain(|item| switches.iter().all(|tried| tried.fact("name") != item.fact("name")));
            listing.count = listing.items.len() as u32;
        }
        for selector in weak.into_iter().filter(|selector| !unmended.contains(selector)) {
            top.add(Subject::ContrastExempt, Item { selector, ..Item::default() });
        }
    }
}

/// The texts under each of its settings. None if it may have others.
async fn operate(scene: &Scene<'_>, switch: &Item, texts: &[Vec<String>]) -> Result<Option<Vec<Measure>>> {
    let (top, widget) = (scene.top(), Widget::button_at(&switch.selector));
    let Some((0, id)) = modal::resolve(scene, &switch.selector).await? else { return Ok(None) };
    // A click chooses nothing in a list.
    if switch.html.starts_with("<select") {
        return Ok(None);
    }
    top.begin_exploring().await?;
    let at_rest = top.still_weak(texts).await?;
    let (hand, held) = (Hand { scene, widget: &widget, at: 0, id, depth: 0 }, scene.page.held());
    if hand.perform(Gesture::Click).await?.is_none() {
        return Ok(None);
    }
    let mut measures = vec![top.still_weak(texts).await?];
    let Some(settings) = top.settings_revealed().await?.filter(|found| found.len() <= MAX_SETTINGS) else {
        return Ok(None);
    };
    // One button may go through several themes.
    let is_cycle = settings.is_empty() && measures[0].colours != at_rest.colours;
    let presses = if is_cycle { vec![id; MAX_SETTINGS] } else { settings.clone() };
    for setting in presses {
        let (since, Some(point)) = (Instant::now(), scene.aim(0, setting).await?) else { return Ok(None) };
        scene.click(point, Control::Unknown).await?;
        scene.react(0, since, Patience::Full).await?;
        measures.push(top.still_weak(texts).await?);
        if is_cycle && measures.last().is_some_and(|last| last.colours == at_rest.colours) {
            break;
        }
    }
    // Settings that do nothing at once wait for a button, a request or the next page.
    let has_effect = measures.iter().any(|measure| measure.colours != at_rest.colours);
    let effect = hand.effect(Gesture::Click, held).await?;
    let leaves = effect.is_starved || effect.change.destination.is_some() || effect.change.route.is_some();
    let is_link = !switch.fact("href").is_empty();
    Ok((!leaves && !is_link && (has_effect || settings.is_empty())).then_some(measures))
}
