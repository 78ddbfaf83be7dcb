//! The closed word lists of the API, as types. The wire keeps their strings.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use strum::VariantNames;
use strum::{Display, EnumString, IntoStaticStr};

use crate::{AnalyzeRequest, Failure, GuidedTestResult, Issue, Job, Result, Step};

/// From the mildest to the worst.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Display,
    EnumString,
    IntoStaticStr,
    VariantNames,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Impact {
    Minor,
    Moderate,
    Serious,
    Critical,
}

/// How far the Advanced Rules go. Each reports all that those before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Preset {
    Disabled,
    #[strum(to_string = "precise", serialize = "90%")]
    Precise,
    #[default]
    #[strum(to_string = "balanced", serialize = "70%")]
    Balanced,
    #[strum(to_string = "thorough", serialize = "50%")]
    Thorough,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Standard {
    Wcag2a,
    Wcag2aa,
    Wcag2aaa,
    Wcag21a,
    Wcag21aa,
    Wcag21aaa,
    Wcag22a,
    #[default]
    Wcag22aa,
    Wcag22aaa,
    En301549,
    #[strum(to_string = "en301549v4", serialize = "en301549-v4", serialize = "en301549v4.1.1")]
    En301549v4,
    Section508,
    Ttv5,
    Rgaa4,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ColorScheme {
    #[default]
    Light,
    Dark,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Device {
    #[default]
    Desktop,
    Phone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "camelCase", ascii_case_insensitive)]
pub enum Action {
    Click,
    Fill,
    WaitFor,
    Wait,
    Hover,
    Focus,
    Press,
    Select,
    Check,
    Navigate,
    WaitForUrl,
    WaitToLeave,
}

/// What a `waitFor` step waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ElementState {
    #[default]
    Visible,
    Attached,
    Hidden,
    Detached,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum GuidedTest {
    Keyboard,
    InteractiveElements,
    Modal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum GuidedStatus {
    Complete,
    Error,
    NeedsSelection,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum JobKind {
    /// Goes first, and at once.
    #[default]
    Analyze,
    /// Is released a window at a time.
    Scan,
    /// Waits for its audit's turn.
    Ara,
}

pub(crate) fn word<T: FromStr>(given: &str) -> Option<T> {
    given.trim().parse().ok()
}

/// Reads an argument, whatever its case and the spaces around it.
pub fn one_of<T: FromStr + VariantNames>(field: &str, given: &str) -> Result<T> {
    word(given).ok_or_else(|| Failure::invalid(field, format!("must be one of {}", T::VARIANTS.join(", "))))
}

impl Impact {
    pub const WORST_FIRST: [Self; 4] = [Self::Critical, Self::Serious, Self::Moderate, Self::Minor];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Job {
    pub fn kind(&self) -> JobKind {
        word(&self.kind).unwrap_or_default()
    }
}

impl GuidedTestResult {
    pub fn status(&self) -> GuidedStatus {
        word(&self.status).unwrap_or(GuidedStatus::Complete)
    }
}

impl Standard {
    /// The minor version of WCAG 2, and the level as a number of As.
    pub fn wcag(self) -> Option<(usize, usize)> {
        let place = self as usize;
        (place <= Self::Wcag22aaa as usize).then_some((place / 3, place % 3 + 1))
    }

    /// A rule belongs to the standard if it has one of these tags.
    pub fn tags(self) -> Vec<String> {
        match self {
            Self::En301549 => vec!["EN-301-549".to_owned()],
            // For web pages, version 4 asks for WCAG 2.2 AA where version 3 asked for 2.1.
            Self::En301549v4 => Self::Wcag22aa.tags(),
            Self::Ttv5 => vec!["TTv5".to_owned()],
            Self::Rgaa4 => vec!["RGAAv4".to_owned()],
            // Since 2017, Section 508 includes WCAG 2.0 AA; axe-core's own tag covers only the older text.
            Self::Section508 => [Self::Wcag2aa.tags(), vec!["section508".to_owned()]].concat(),
            // A tag names only what one version added at one level, so a standard needs all those below it.
            _ => {
                let is_included = |name: &&&str| {
                    let (other, own) = (word(name).and_then(Self::wcag), self.wcag());
                    other.zip(own).is_some_and(|(other, own)| other.0 <= own.0 && other.1 <= own.1)
                };
                Self::VARIANTS.iter().filter(is_included).map(|name| (*name).to_owned()).collect()
            }
        }
    }
}

/// They judge the page around a component: its title, its language, its landmarks and the ways past them.
const PAGE_LEVEL_RULES: &[&str] = &[
    "bypass",
    "document-title",
    "html-has-lang",
    "html-lang-valid",
    "html-xml-lang-mismatch",
    "landmark-one-main",
    "meta-viewport",
    "meta-viewport-large",
    "page-has-heading-one",
    "region",
    "skip-link",
    "advanced/bypass-blocks",
    "advanced/bypass-heading",
    "advanced/bypass-landmark",
    "advanced/bypass-link",
    "advanced/language-change",
    "advanced/language-mismatch",
    "advanced/page-title",
    "advanced/skip-link",
    "advanced/text-direction",
];

/// For a request that the gateway has checked and completed.
impl AnalyzeRequest {
    pub fn preset(&self) -> Preset {
        word(self.advanced_rules()).unwrap_or(Preset::Disabled)
    }

    pub fn applied_standard(&self) -> Standard {
        word(self.standard()).unwrap_or_default()
    }

    /// Whether `rules` asks for it by its id.
    pub fn names_rule(&self, id: &str) -> bool {
        self.rules.iter().any(|named| named == id)
    }

    /// Whether `rules` and `disableRules` leave it in, and it applies to a story if the page is one.
    pub fn keeps_rule(&self, id: &str) -> bool {
        let is_disabled = self.disable_rules.iter().any(|disabled| disabled == id);
        let is_beside_story = self.story() && PAGE_LEVEL_RULES.contains(&id);
        (self.rules.is_empty() || self.names_rule(id)) && !is_disabled && !is_beside_story
    }

    pub fn has_test(&self, test: GuidedTest) -> bool {
        self.igt_tools.iter().any(|name| word(name) == Some(test))
    }
}

impl Step {
    /// None for an action that a later release added.
    pub fn kind(&self) -> Option<Action> {
        word(&self.action)
    }

    pub fn awaited_state(&self) -> ElementState {
        word(self.state()).unwrap_or_default()
    }
}

impl Issue {
    /// Its impact or, if it needs review, the estimated one.
    pub fn level(&self) -> Impact {
        self.impact.as_ref().or(self.potential_impact.as_ref()).and_then(|name| word(name)).unwrap_or(Impact::Minor)
    }

    /// None if it needs review.
    pub fn known_impact(&self) -> Option<Impact> {
        word(self.impact())
    }

    /// For a rule of ours, which of its messages this is.
    pub fn message_key(&self) -> &str {
        self.remediation.as_ref().and_then(|checks| checks.none.first()).map_or("", |check| &check.id)
    }
}

#[cfg(test)]
mod tests {
    use super::Standard;

    #[test]
    fn a_standard_includes_earlier_versions_and_lower_levels() {
        assert_eq!(Standard::Wcag2a.tags(), ["wcag2a"]);
        assert_eq!(Standard::Wcag21aa.tags(), ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]);
        assert_eq!(Standard::Wcag22aaa.tags().len(), 9);
        assert!(Standard::En301549v4.tags().contains(&"wcag22aa".to_owned()));
    }
}
