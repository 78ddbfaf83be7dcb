//! Whether focus shows. Styles sort the controls into looks, and pixels settle a few controls of each after a real Tab.

mod memory;
mod sight;

use std::collections::HashMap;

use a11yfarm_browser::Result;
use a11yfarm_proto::Gap;
use serde::Deserialize;
use tokio::time::Instant;

use super::walk::Spot;
use crate::{
    act::Patience,
    finding::Finding,
    scene::{Scene, calls},
};
pub use memory::{FocusMemory, Recall};
use sight::{Observer, Sight};

pub const RULE: &str = "advanced/css-focus-visible";
/// Controls of one look that are tried before the others are taken to be like them.
const SAMPLE: usize = 3;

#[derive(Deserialize)]
struct Survey {
    controls: Vec<Control>,
    untried: usize,
    /// The same in frames of one size that have the same style sheets.
    styling: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Control {
    id: usize,
    /// None if its focus is sure to show.
    look: Option<String>,
    is_restyled: bool,
    /// A script reacts to its focus.
    is_scripted: bool,
    /// The same for a control of a template on each of its pages. None if its focus may show otherwise there.
    identity: Option<String>,
}

impl Control {
    /// Whether its own styles account for that. Any other sight rests on what else its page has.
    fn explains(&self, sight: Sight) -> bool {
        if self.is_restyled { sight.shows() } else { matches!(sight, Sight::Unchanged { .. }) }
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

    fn is_unseen(&self) -> bool {
        !self.sights.is_empty() && !self.sights.iter().any(|sight| sight.shows())
    }

    fn wants_more(&self, control: &Control) -> bool {
        let is_explained = control.is_restyled && self.sights.first().is_some_and(|sight| sight.shows());
        self.is_mixed() || (self.tries < SAMPLE && !is_explained)
    }
}

calls! {
    find_focusable = "findFocusable"() -> usize;
    end_stillness = "endStillness"() -> ();
    try_focus = "tryFocus"(budget_ms: u128) -> Survey;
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
    pub async fn survey(&mut self, scene: &Scene<'_>, at: usize, recall: Recall<'_>, deadline: Instant) -> Result<()> {
        let frame = &scene.frames[at];
        if frame.find_focusable().await? == 0 {
            return Ok(());
        }
        // Browsers, and many pages, show focus only once a key has been pressed.
        scene.tab_to(at, None).await?;
        let budget = deadline.saturating_duration_since(Instant::now()) / 2;
        let Survey { controls, untried, styling } = frame.try_focus(budget.as_millis()).await?;
        self.untried += untried;
        let sampled = sample(Observer::new(scene, at), &controls, recall.within(&styling), deadline).await;
        frame.end_stillness().await?;
        let Sample { sights, looks } = sampled?;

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
            let (confidence, is_hidden) = match sight {
                Some(Sight::Unchanged { is_hidden }) => (0.95, is_hidden),
                Some(Sight::UnchangedNear { is_hidden }) => (0.8, is_hidden),
                Some(Sight::Shows) | None => continue,
            };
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

#[derive(Default)]
struct Sample<'a> {
    /// By the control's number.
    sights: HashMap<usize, Option<Sight>>,
    looks: HashMap<&'a String, Look>,
}

async fn sample<'a>(
    mut observer: Observer<'_>,
    controls: &'a [Control],
    recall: Recall<'_>,
    deadline: Instant,
) -> Result<Sample<'a>> {
    let Sample { mut sights, mut looks } = Sample::default();
    // One control of each look comes first, in case time runs out.
    for is_first_round in [true, false] {
        for (control, name) in controls.iter().filter_map(|control| Some((control, control.look.as_ref()?))) {
            let look = looks.entry(name).or_default();
            let is_wanted =
                if is_first_round { look.sights.is_empty() && look.tries < SAMPLE } else { look.wants_more(control) };
            if !is_wanted || sights.contains_key(&control.id) || Instant::now() >= deadline {
                continue;
            }
            let known = control.identity.as_ref().map(|identity| recall.within((name, identity)));
            let sight = match known.and_then(Recall::sight) {
                Some(sight) => Some(sight),
                None => observer.sight_of(control, look.is_unseen()).await?,
            };
            if let Some((known, sight)) = known.zip(sight).filter(|(_, sight)| control.explains(*sight)) {
                known.note(sight);
            }
            look.tries += 1;
            look.sights.extend(sight);
            sights.insert(control.id, sight);
        }
    }
    Ok(Sample { sights, looks })
}
