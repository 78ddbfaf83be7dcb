//! The words for each rule, read from `data/advice`.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use crate::Language;

const THEMES: [&str; 1] = [include_str!("../data/advice/images.toml")];

static ENTRIES: LazyLock<BTreeMap<String, Entry>> = LazyLock::new(|| {
    let read = |theme| toml::from_str::<BTreeMap<String, Entry>>(theme).expect("the tests read every bundled theme");
    THEMES.into_iter().flat_map(read).collect()
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    problem: Text,
    steps: Text,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Text {
    en: String,
    fr: String,
}

impl Text {
    pub fn get(&self, language: Language) -> &str {
        match language {
            Language::English => &self.en,
            Language::French => &self.fr,
        }
    }
}

/// Plain text, not HTML: it names elements in angle brackets, so escape it before showing it in a page.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Advice {
    /// What goes wrong, and for whom.
    pub problem: &'static str,
    /// What to do. The first sentence stands alone as a summary.
    pub steps: &'static str,
}

pub fn advice(rule: &str, language: Language) -> Option<Advice> {
    ENTRIES.get(rule).map(|entry| Advice { problem: entry.problem.get(language), steps: entry.steps.get(language) })
}

/// Every rule that has advice, sorted.
pub fn rules() -> impl Iterator<Item = &'static str> {
    ENTRIES.keys().map(String::as_str)
}
