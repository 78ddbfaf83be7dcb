//! The RGAA in our own words, compiled in from `criteria/`.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{AuditType, CriterionId, Evidence, Text};

macro_rules! topic_files {
    ($($name:literal)*) => { [$(include_str!(concat!("../criteria/", $name, ".toml"))),*] };
}

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let files = topic_files!("01" "02" "03" "04" "05" "06" "07" "08" "09" "10" "11" "12" "13");
    let topics = files.map(|file| toml::from_str(file).expect("the tests read the same catalogue")).into();
    let edition = toml::from_str(include_str!("../criteria/edition.toml")).expect("the tests read the same edition");
    Catalogue { edition, topics }
});

pub fn catalogue() -> &'static Catalogue {
    &CATALOGUE
}

#[derive(Debug)]
pub struct Catalogue {
    pub edition: Edition,
    pub topics: Vec<Topic>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edition {
    pub version: String,
    pub revision: String,
    pub credit: Text,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Topic {
    pub number: u8,
    pub name: Text,
    pub criteria: Vec<Criterion>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Criterion {
    pub id: CriterionId,
    pub title: Text,
    /// WCAG success criteria, such as `1.1.1`.
    pub wcag: Vec<String>,
    pub level: Level,
    pub audits: Vec<AuditType>,
    /// What a verdict needs beyond the page's source.
    pub evidence: Vec<Evidence>,
    pub evidence_reason: Option<Text>,
    pub tests: Vec<Test>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    A,
    AA,
}

#[derive(Debug, Deserialize)]
pub struct Test {
    /// Such as `1.1.5`.
    pub id: String,
    #[serde(flatten)]
    pub text: Text,
}

impl Test {
    /// The last part of the id.
    pub fn number(&self) -> &str {
        self.id.rsplit('.').next().unwrap_or_default()
    }
}

impl Catalogue {
    pub fn topic_of(&self, id: CriterionId) -> &Topic {
        &self.topics[usize::from(id.topic()) - 1]
    }

    /// The test with an id such as `1.1.5`, and its criterion.
    pub fn test(&self, id: &str) -> Option<(&Criterion, &Test)> {
        let criterion = id.rsplit_once('.')?.0.parse::<CriterionId>().ok()?.criterion();
        Some((criterion, criterion.tests.iter().find(|test| test.id == id)?))
    }
}

impl CriterionId {
    pub fn criterion(self) -> &'static Criterion {
        &catalogue().topic_of(self).criteria[usize::from(self.number()) - 1]
    }
}

impl AuditType {
    /// Its criteria in Ara's order: numeric, except that `COMPLEMENTARY` lists those of `FAST` first.
    pub fn criteria(self) -> Vec<CriterionId> {
        let mut ids: Vec<_> = CriterionId::all().filter(|id| self.includes(*id)).collect();
        if self == Self::Complementary {
            ids.sort_by_key(|id| !Self::Fast.includes(*id));
        }
        ids
    }

    pub fn includes(self, id: CriterionId) -> bool {
        id.criterion().audits.contains(&self)
    }
}
