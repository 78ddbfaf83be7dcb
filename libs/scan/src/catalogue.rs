//! Our own rules, as the TOML files of `rules/` describe them.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    toml::from_str(include_str!(concat!(env!("OUT_DIR"), "/rules.toml"))).expect("a test reads the catalogue")
});

#[derive(Deserialize)]
pub struct Catalogue {
    pub rules: Vec<Rule>,
    /// ACT rules that an axe-core rule implements without listing them.
    pub act: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
pub struct Rule {
    pub id: String,
    pub impact: String,
    tags: Vec<String>,
    #[serde(default)]
    pub act: Vec<String>,
    #[serde(default)]
    pub rgaa: Vec<String>,
    #[serde(default)]
    pub stage: Stage,
    /// It is costly or disturbs the page, so only the preset `thorough` runs it.
    #[serde(default)]
    pub thorough: bool,
    /// Rules of axe-core whose finding on the same element is the same fault.
    #[serde(default)]
    pub overlaps: Vec<String>,
    pub description: Text,
    pub help: Text,
    pub messages: BTreeMap<String, Text>,
}

/// What runs a rule.
#[derive(Deserialize, Default, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// axe-core, beside its own rules.
    #[default]
    Page,
    /// axe-core again, in a smaller window.
    Zoomed,
    Narrow,
    Pixels,
    Focus,
    Walk,
    Model,
    Guided,
}

#[derive(Deserialize)]
pub struct Text {
    pub en: String,
    fr: String,
}

impl Text {
    pub fn get(&self, is_french: bool) -> &str {
        if is_french { &self.fr } else { &self.en }
    }
}

impl Catalogue {
    pub fn rule(&self, id: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.id == id)
    }
}

impl Rule {
    /// Its own, and those of the standards that take in its WCAG level or its RGAA tests.
    pub fn tags(&self) -> Vec<String> {
        let has = |wanted: &[&str]| self.tags.iter().any(|tag| wanted.contains(&tag.as_str()));
        let derived = [
            ("TTv5", has(&["wcag2a", "wcag2aa"])),
            ("EN-301-549", has(&["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"])),
            ("RGAAv4", !self.rgaa.is_empty() && !has(&["best-practice"])),
        ];
        let derived = derived.into_iter().filter(|(_, applies)| *applies).map(|(tag, _)| tag.to_owned());
        self.tags.iter().cloned().chain(derived).chain(self.rgaa.iter().map(|test| format!("RGAA-{test}"))).collect()
    }

    /// Its first success criterion, in the W3C's quick reference.
    pub fn help_url(&self) -> String {
        let criterion = self.tags.iter().find_map(|tag| success_criterion(tag));
        let anchor = criterion.map(|number| format!("?showtechniques={}", number.replace('.', ""))).unwrap_or_default();
        format!("https://www.w3.org/WAI/WCAG22/quickref/{anchor}")
    }
}

/// `1.4.10` for the tag `wcag1410`.
pub fn success_criterion(tag: &str) -> Option<String> {
    let digits =
        tag.strip_prefix("wcag").filter(|rest| rest.len() >= 3 && rest.bytes().all(|byte| byte.is_ascii_digit()))?;
    Some(format!("{}.{}.{}", &digits[..1], &digits[1..2], &digits[2..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_is_described_once_in_both_languages() {
        for rule in &CATALOGUE.rules {
            assert_eq!(CATALOGUE.rules.iter().filter(|other| other.id == rule.id).count(), 1, "{}", rule.id);
            assert!(rule.impact.parse::<a11yfarm_proto::Impact>().is_ok(), "{}", rule.id);
            for text in rule.messages.values().chain([&rule.description, &rule.help]) {
                assert_eq!(text.en.matches('{').count(), text.fr.matches('{').count(), "{}", text.en);
            }
        }
    }
}
