//! Our own rules, as the `rule.toml` in each of their folders describes them.

use std::{collections::BTreeMap, sync::LazyLock};

use a11yfarm_proto::{GuidedTest, Impact, Text};
use serde::{Deserialize, Serialize};

use crate::{
    folder,
    rgaa::{Link, Role},
};

const EMBEDDED: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/rules.rs"));

static CATALOGUE: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let read = |id: &str, text: &str| match toml::from_str(text) {
        Ok(rule) => Rule { id: id.to_owned(), ..rule },
        Err(error) => panic!("rules/{id}/rule.toml: {error}"),
    };
    match cfg!(debug_assertions).then(folder::read) {
        Some(Ok(edited)) => edited.iter().map(|(id, text)| read(id, text)).collect(),
        _ => EMBEDDED.iter().map(|(id, text)| read(id, text)).collect(),
    }
});

/// In order of id.
pub fn catalogue() -> &'static [Rule] {
    &CATALOGUE
}

/// None for a rule of axe-core.
pub fn rule(id: &str) -> Option<&'static Rule> {
    CATALOGUE.binary_search_by_key(&id, |rule| &rule.id).ok().map(|place| &CATALOGUE[place])
}

/// ACT rules that a rule of axe-core implements without listing them.
pub fn act_ids_of_axe_rule(id: &str) -> Vec<String> {
    if id == "summary-name" { vec!["2t702h".to_owned()] } else { Vec::new() }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    #[serde(skip)]
    pub id: String,
    pub impact: Impact,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    pub act: Vec<String>,
    #[serde(default = "on_loaded_page")]
    pub stages: Vec<Stage>,
    /// It is costly or disturbs the page, so only the preset `thorough` runs it.
    #[serde(default)]
    pub thorough: bool,
    /// Other rules whose finding on the same element is the same fault.
    #[serde(default)]
    pub overlaps: Vec<String>,
    description: Option<Text>,
    pub help: Text,
    problem: Option<Words>,
    steps: Option<Words>,
    pub messages: BTreeMap<String, Message>,
    /// By test number.
    #[serde(default)]
    pub rgaa: BTreeMap<String, Vec<Link>>,
}

fn on_loaded_page() -> Vec<Stage> {
    vec![Stage::Page]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `advanced/…`: the preset decides whether it runs.
    Advanced,
    /// `rgaa/…`: it runs in pre-audits only, and its findings show as verdicts and questions.
    Audit,
    /// A guided test reports it, under the name that Deque's does.
    Guided,
}

/// The moment of a visit at which a rule is run. `libs/scan/src/stages` has their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Tree,
    Page,
    Source,
    Pixels,
    Model,
    Focus,
    Restyled,
    Modal,
    Keyboard,
    Walk,
    InteractiveElements,
    Zoomed,
    Landscape,
    Portrait,
    Narrow,
    Explore,
    /// Once a scan has all its pages: `libs/report` decides it.
    Site,
}

impl Stage {
    pub fn resizes(self) -> bool {
        matches!(self, Self::Zoomed | Self::Landscape | Self::Portrait | Self::Narrow)
    }

    pub fn guided_test(self) -> Option<GuidedTest> {
        match self {
            Self::Keyboard => Some(GuidedTest::Keyboard),
            Self::InteractiveElements => Some(GuidedTest::InteractiveElements),
            Self::Modal => Some(GuidedTest::Modal),
            _ => None,
        }
    }
}

#[derive(Deserialize)]
pub struct Message {
    /// `{name}` stands for that measurement of the finding.
    #[serde(flatten)]
    pub text: Text,
    /// Replaces the rule's ACT ids.
    pub act: Option<Vec<String>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Guidance {
    pub problem: Words,
    pub steps: Words,
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
pub(crate) enum Words {
    Own(Text),
    /// The id of a rule whose words fit this one too.
    Shared(String),
}

impl Rule {
    pub fn kind(&self) -> Kind {
        match self.id.split_once('/') {
            Some(("rgaa", _)) => Kind::Audit,
            Some(_) => Kind::Advanced,
            None => Kind::Guided,
        }
    }

    pub fn description(&self) -> &Text {
        self.description.as_ref().unwrap_or(&self.help)
    }

    pub(crate) fn guidance(&self) -> Option<Guidance> {
        Some(Guidance { problem: self.problem.clone()?, steps: self.steps.clone()? })
    }

    /// The numbers of its RGAA tests, in numeric order.
    fn tests(&self) -> Vec<&str> {
        let mut tests: Vec<_> = self.rgaa.keys().map(String::as_str).collect();
        tests.sort_by_key(|test| test.split('.').map(|part| part.parse::<u8>().ok()).collect::<Vec<_>>());
        tests
    }

    /// Each with the number of its test.
    pub fn links(&self) -> impl Iterator<Item = (&str, &Link)> {
        self.tests().into_iter().flat_map(|test| self.rgaa[test].iter().map(move |link| (test, link)))
    }

    pub fn bears_on_verdicts(&self) -> bool {
        self.links().any(|(_, link)| link.role != Role::Related)
    }

    /// Its own, and those of the standards that take in its WCAG level or its RGAA tests.
    pub fn tags(&self) -> Vec<String> {
        let has = |wanted: &[&str]| self.tags.iter().any(|tag| wanted.contains(&tag.as_str()));
        let derived = [
            ("TTv5", has(&["wcag2a", "wcag2aa"])),
            ("EN-301-549", has(&["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"])),
            ("RGAAv4", !self.rgaa.is_empty() && !has(&["best-practice"])),
        ];
        let derived = derived.into_iter().filter(|(_, applies)| *applies).map(|(tag, _)| tag.to_owned());
        self.tags.iter().cloned().chain(derived).chain(self.tests().iter().map(|test| format!("RGAA-{test}"))).collect()
    }

    /// Its section of `docs/rules.md` if that is published at `manual`, else its first success criterion.
    pub fn help_url(&self, manual: Option<&str>) -> String {
        if let Some(manual) = manual {
            return format!("{manual}#{}", self.id.replace(['/', '.'], ""));
        }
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
