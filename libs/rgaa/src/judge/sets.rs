//! The named sets of elements that were measured on one page.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::judge::{Finding, Item, Observation, PAGE_VIEWPORT, STAGES};

const SURVEY_VERSION: u32 = 1;
/// The confidence from which one of our rules is taken at its word.
const SURE: f64 = 0.9;

/// `count` is exact, however few of the items are listed.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Set {
    pub count: usize,
    pub items: Vec<Item>,
}

impl Set {
    pub fn counted(count: usize) -> Self {
        Self { count, items: Vec::new() }
    }

    pub fn omitted(&self) -> usize {
        self.count.saturating_sub(self.items.len())
    }

    pub fn lists(&self, item: &Item) -> bool {
        !item.selector.is_empty() && self.items.iter().any(|listed| listed.selector == item.selector)
    }

    /// Adds the elements that it does not list yet.
    pub fn merge(&mut self, other: &Self) {
        let new: Vec<_> = other.items.iter().filter(|item| !self.lists(item)).cloned().collect();
        self.count = self.count.saturating_add(new.len()).saturating_add(other.omitted());
        self.items.extend(new);
    }
}

impl FromIterator<Item> for Set {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Self {
        let items: Vec<_> = items.into_iter().collect();
        Self { count: items.len(), items }
    }
}

#[derive(Deserialize)]
struct Survey {
    version: u32,
    sets: BTreeMap<String, Set>,
    #[serde(default)]
    values: BTreeMap<String, Value>,
}

impl Survey {
    fn read(value: &Value) -> Option<Self> {
        Self::deserialize(value).ok().filter(|survey| survey.version == SURVEY_VERSION)
    }
}

#[derive(Debug, Default)]
pub struct Sets {
    by_name: BTreeMap<String, Set>,
    /// How many frames have a survey that can be read, the top one included. Zero without that one.
    pub frames: usize,
}

impl Sets {
    pub fn of(page: &Observation) -> Self {
        let mut sets = Self::default();
        let (top, inner): (Vec<_>, Vec<_>) = page.frames.iter().partition(|frame| frame.selector.is_empty());
        let top = top.first().and_then(|frame| Survey::read(&frame.survey));
        // Around an image or a PDF file, the markup is the browser's.
        let Some(top) = top.filter(|survey| survey.values.get("html") == Some(&Value::Bool(true))) else { return sets };
        (sets.by_name, sets.frames) = (top.sets, 1);
        for frame in inner {
            if let Some(survey) = Survey::read(&frame.survey) {
                sets.add_frame(&frame.selector, survey);
            }
        }
        for stage in STAGES {
            let survey = page.stages.get(stage.name).and_then(Survey::read);
            for (name, mut set) in survey.into_iter().flat_map(|survey| survey.sets) {
                if stage.width != PAGE_VIEWPORT.0 {
                    set.items.iter_mut().for_each(|item| item.rect = None);
                }
                sets.insert(format!("{}/{name}", stage.name), set);
            }
        }
        for finding in &page.findings {
            for kind in ["rule"].into_iter().chain(is_sure(finding).then_some("sure")) {
                let set = sets.by_name.entry(format!("{kind}:{}", finding.rule)).or_default();
                set.count += 1;
                set.items.push(item_of(finding));
            }
        }
        sets
    }

    fn add_frame(&mut self, path: &[String], mut survey: Survey) {
        self.frames += 1;
        // A set that one frame could not measure is unknown for the page.
        self.by_name.retain(|name, set| {
            if name.starts_with("top-") {
                return true;
            }
            let Some(inner) = survey.sets.remove(name) else { return false };
            set.count = set.count.saturating_add(inner.count);
            let placed = |item: Item| Item { selector: [path, &item.selector].concat(), rect: None, ..item };
            set.items.extend(inner.items.into_iter().map(placed));
            true
        });
    }

    pub fn insert(&mut self, name: impl Into<String>, set: Set) {
        self.by_name.insert(name.into(), set);
    }

    pub fn get(&self, name: &str) -> Option<&Set> {
        self.by_name.get(name)
    }

    pub fn items(&self, name: &str) -> &[Item] {
        self.get(name).map_or(&[], |set| &set.items)
    }

    /// Measured, and found empty.
    pub fn is_empty(&self, name: &str) -> bool {
        self.get(name).is_some_and(|set| set.count == 0)
    }

    pub fn is_filled(&self, name: &str) -> bool {
        self.get(name).is_some_and(|set| set.count > 0)
    }

    pub fn all_empty(&self, names: &[String]) -> bool {
        names.iter().all(|name| self.is_empty(name))
    }

    pub fn all_filled(&self, names: &[String]) -> bool {
        names.iter().all(|name| self.is_filled(name))
    }

    pub fn union(&self, names: &[String]) -> Set {
        let mut union = Set::default();
        names.iter().filter_map(|name| self.get(name)).for_each(|set| union.merge(set));
        union
    }
}

pub fn is_sure(finding: &Finding) -> bool {
    !finding.needs_review && finding.confidence.is_none_or(|confidence| confidence >= SURE)
}

pub fn item_of(finding: &Finding) -> Item {
    Item {
        selector: finding.selector.clone(),
        html: finding.html.clone(),
        ..note([("rule", &finding.rule), ("finding", &finding.summary)])
    }
}

/// Material that is no element.
pub fn note<const N: usize>(facts: [(&str, &str); N]) -> Item {
    let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
    Item { facts: known.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(), ..Item::default() }
}

pub fn fact<'a>(item: &'a Item, name: &str) -> &'a str {
    item.facts.get(name).map_or("", String::as_str)
}
