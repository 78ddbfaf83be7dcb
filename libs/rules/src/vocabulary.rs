//! The names and values that ARIA and HTML define, and the nearest of them to a misspelling.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    toml::from_str(include_str!("../data/vocabulary.toml")).expect("the tests read the bundled vocabulary")
});

type Table = BTreeMap<String, String>;

/// Lists are words separated by white space. `data/vocabulary.toml` explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    pub roles: String,
    pub autocomplete: String,
    pub role_synonyms: Table,
    pub attributes: Table,
    pub required_attributes: Table,
    pub child_roles: Table,
    pub parent_roles: Table,
    pub autocomplete_synonyms: Table,
    pub languages: Table,
}

pub fn listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|item| item == word)
}

/// The key whose list holds `word`.
pub fn key_of<'a>(table: &'a Table, word: &str) -> Option<&'a str> {
    table.iter().find(|(_, list)| listed(list, word)).map(|(key, _)| key.as_str())
}

/// The candidate within a slip of the finger of `typed`: one edit, or two in a long word.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let letters = |word: &str| word.to_lowercase().replace(['-', '_', ' '], "");
    let typed = letters(typed);
    let allowed = match typed.len() {
        0..=2 => 0,
        3..=7 => 1,
        8..=40 => 2,
        _ => return None,
    };
    let distances = candidates.into_iter().map(|it| (strsim::osa_distance(&typed, &letters(it)), it));
    distances.filter(|(distance, _)| *distance <= allowed).min_by_key(|(distance, _)| *distance).map(|(_, it)| it)
}
