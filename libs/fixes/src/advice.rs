//! The words for each rule, read from `data/advice`.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use crate::Language;

const THEMES: &[&str] = &[
    include_str!("../data/advice/aria.toml"),
    include_str!("../data/advice/forms.toml"),
    include_str!("../data/advice/images.toml"),
    include_str!("../data/advice/keyboard.toml"),
    include_str!("../data/advice/media.toml"),
    include_str!("../data/advice/names.toml"),
    include_str!("../data/advice/page.toml"),
    include_str!("../data/advice/presentation.toml"),
    include_str!("../data/advice/structure.toml"),
    include_str!("../data/advice/tables.toml"),
];

static ENTRIES: LazyLock<BTreeMap<String, Entry>> = LazyLock::new(|| {
    let read = |theme| toml::from_str::<BTreeMap<String, Entry>>(theme).expect("the tests read every bundled theme");
    THEMES.iter().copied().flat_map(read).collect()
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    problem: Text,
    steps: Text,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Text {
    Own {
        en: String,
        fr: String,
    },
    /// The id of a rule whose words fit this one too.
    Shared(String),
}

fn words(rule: &str, field: fn(&Entry) -> &Text, language: Language) -> Option<&'static str> {
    match (field(ENTRIES.get(rule)?), language) {
        (Text::Own { en, .. }, Language::English) => Some(en),
        (Text::Own { fr, .. }, Language::French) => Some(fr),
        (Text::Shared(other), _) => words(other, field, language),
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
    Some(Advice {
        problem: words(rule, |entry| &entry.problem, language)?,
        steps: words(rule, |entry| &entry.steps, language)?,
    })
}

/// Every rule that has advice, sorted.
pub fn rules() -> impl Iterator<Item = &'static str> {
    ENTRIES.keys().map(String::as_str)
}
