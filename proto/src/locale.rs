//! The two languages of our own words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Locale {
    // The default of audits. Findings take `Locale::or_english`.
    #[default]
    Fr,
    En,
}

impl Locale {
    /// The language of a tag such as `fr-CA` or `en_GB`, if it is one of ours.
    pub fn of_tag(tag: &str) -> Option<Self> {
        let language = tag.trim().split(['-', '_']).next()?;
        [Self::Fr, Self::En].into_iter().find(|locale| locale.as_str().eq_ignore_ascii_case(language))
    }

    /// For findings: where axe-core speaks a third language, our words are English.
    pub fn or_english(tag: Option<&str>) -> Self {
        tag.and_then(Self::of_tag).unwrap_or(Self::En)
    }

    pub fn pick<T>(self, fr: T, en: T) -> T {
        match self {
            Self::Fr => fr,
            Self::En => en,
        }
    }

    /// The language tag.
    pub fn as_str(self) -> &'static str {
        self.pick("fr", "en")
    }
}

/// The same words in French and English.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Text {
    pub fr: String,
    pub en: String,
}

impl Text {
    pub fn new(fr: impl Into<String>, en: impl Into<String>) -> Self {
        Self { fr: fr.into(), en: en.into() }
    }

    pub fn in_both(write: impl Fn(Locale) -> String) -> Self {
        Self::new(write(Locale::Fr), write(Locale::En))
    }

    pub fn get(&self, locale: Locale) -> &str {
        locale.pick(&self.fr, &self.en)
    }
}
