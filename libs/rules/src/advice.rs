//! The words for each rule, from its `rule.toml` or, for axe-core's, from `data/advice`.

use std::{collections::BTreeMap, sync::LazyLock};

use a11yfarm_proto::Locale;

use crate::catalogue::{Guidance, Words, catalogue};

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

static ENTRIES: LazyLock<BTreeMap<String, Guidance>> = LazyLock::new(|| {
    let read = |theme| toml::from_str::<BTreeMap<String, Guidance>>(theme).expect("the tests read every bundled theme");
    let own = catalogue().iter().filter_map(|rule| Some((rule.id.clone(), rule.guidance()?)));
    THEMES.iter().copied().flat_map(read).chain(own).collect()
});

fn words(rule: &str, field: fn(&Guidance) -> &Words, language: Locale) -> Option<&'static str> {
    match field(ENTRIES.get(rule)?) {
        Words::Own(text) => Some(text.get(language)),
        Words::Shared(other) => words(other, field, language),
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

pub fn advice(rule: &str, language: Locale) -> Option<Advice> {
    Some(Advice {
        problem: words(rule, |entry| &entry.problem, language)?,
        steps: words(rule, |entry| &entry.steps, language)?,
    })
}

/// Every rule that has advice, sorted.
pub fn rules() -> impl Iterator<Item = &'static str> {
    ENTRIES.keys().map(String::as_str)
}
