//! The themes of questions, compiled in from `data/themes.toml`.

use std::{collections::BTreeMap, sync::LazyLock};

use a11yfarm_proto::{Subject, ViewKind};
use a11yfarm_rgaa::judge::{Inventory, Item};
use a11yfarm_rgaa::{CriterionId, Status, Text};
use serde::Deserialize;

use crate::facts::tag;

#[derive(Deserialize)]
struct File {
    themes: Vec<Theme>,
}

static THEMES: LazyLock<File> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/themes.toml")).expect("the tests read the same file"));

/// What one question is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Per {
    /// One distinct element.
    #[default]
    Element,
    /// The elements of one zone that the same pages have.
    Component,
    /// One page, with its elements as material.
    Page,
    /// All pages, each of which can be answered for apart.
    Site,
    /// What the program gathers in its own way.
    Special,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Theme {
    pub key: String,
    pub per: Per,
    pub title: Text,
    pub ask: Text,
    /// What to try on the live page.
    pub evidence: Option<Text>,
    /// What the scan did and found, where that is ground enough to propose an answer.
    pub measured: Option<Text>,
    /// Where no fault is found, these are met.
    pub criteria: Vec<CriterionId>,
    /// And these do not apply, unless the page has the subject in `met_with` or the element the fact in `met_by_fact`.
    pub seldom: Vec<CriterionId>,
    met_with: BTreeMap<CriterionId, Subject>,
    met_by_fact: BTreeMap<CriterionId, String>,
    pub subjects: Vec<Subject>,
    /// Of those subjects, only the elements with or without a fact, or with or without one of these tags.
    having: Option<String>,
    lacking: Option<String>,
    tags: Vec<String>,
    other_tags: Vec<String>,
    /// What is shown of each element, and so what tells it from another and what an answer rests on.
    pub facts: Vec<String>,
    /// Of each fact, if its start is enough.
    pub characters: Option<usize>,
    /// An answer also rests on the element's markup, or on the styles that the page uses.
    pub by_markup: bool,
    pub by_look: bool,
    pub pictures: bool,
    pub views: Vec<ViewKind>,
    /// Shown too: what operating each element did, what submitting the page's forms did, the page's first heading.
    pub reactions: bool,
    pub submissions: bool,
    pub first_heading: bool,
}

impl Theme {
    pub fn all() -> &'static [Self] {
        &THEMES.themes
    }

    pub(super) fn named(key: &str) -> &'static Self {
        Self::all().iter().find(|theme| theme.key == key).expect("a theme of themes.toml")
    }

    pub(super) fn decides(&self) -> impl Iterator<Item = CriterionId> {
        self.criteria.iter().chain(&self.seldom).copied()
    }

    pub(super) fn items<'a>(&'a self, inventory: &'a Inventory) -> impl Iterator<Item = &'a Item> {
        let is_among = |tags: &[String], item| tags.iter().any(|one| one == tag(item));
        self.subjects.iter().flat_map(|subject| inventory.items(*subject)).filter(move |item| {
            self.having.as_ref().is_none_or(|fact| !item.fact(fact).is_empty())
                && self.lacking.as_ref().is_none_or(|fact| item.fact(fact).is_empty())
                && (self.tags.is_empty() || is_among(&self.tags, item))
                && !is_among(&self.other_tags, item)
        })
    }

    /// What a criterion becomes if no fault is found.
    pub(super) fn favourable(&self, id: CriterionId, inventory: &Inventory, item: &Item) -> Status {
        let is_met = self.criteria.contains(&id)
            || self.met_with.get(&id).is_some_and(|subject| inventory.has(*subject))
            || self.met_by_fact.get(&id).is_some_and(|fact| !item.fact(fact).is_empty());
        if is_met { Status::Compliant } else { Status::NotApplicable }
    }
}
