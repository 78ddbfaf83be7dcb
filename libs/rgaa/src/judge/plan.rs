//! The link from each RGAA test to what is measured, compiled in from `data/`.
//!
//! All is said in named sets of elements. A set is empty, filled or unknown, and an unknown set supports no verdict.
//!
//! | Name | Source |
//! |---|---|
//! | `links` | The survey of every frame; of the top frame alone if it starts with `top-` |
//! | `narrow/narrow-scrolls` | The survey of one of the [`STAGES`](crate::judge::STAGES) |
//! | `rule:list`, `sure:list` | The findings of a rule: all of them, or those that need no review |
//! | `tab-order`, `moved/top-menus` | Worked out in `derived`, `source` and `sample` |

use std::{collections::BTreeMap, sync::LazyLock};

use crate::{CriterionId, Impact, Status, Text};
use serde::Deserialize;

macro_rules! topic_files {
    ($($name:literal)*) => { concat!($(include_str!(concat!("../../plans/", $name, ".toml")), "\n"),*) };
}

static PLANS: LazyLock<BTreeMap<CriterionId, Plan>> = LazyLock::new(|| {
    toml::from_str(topic_files!("01" "02" "03" "04" "05" "06" "07" "08" "09" "10" "11" "12" "13"))
        .expect("the tests read the same plans")
});

static SUBJECTS: LazyLock<BTreeMap<String, Subject>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../plans/subjects.toml")).expect("the tests read the same subjects")
});

/// How one criterion is judged.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    subject: Option<String>,
    /// By test number, a set without which that test does not apply. Its elements are the test's material.
    pub about: BTreeMap<String, String>,
    /// What a person needs for the other tests. By default, the sets of the subject.
    material: Option<Vec<String>>,
    pub pass: Option<Pass>,
    pub faults: Vec<FaultCheck>,
    pub suspects: Vec<Suspect>,
}

/// Without it, the criterion does not apply.
#[derive(Debug, Deserialize)]
pub struct Subject {
    pub sets: Vec<String>,
    /// Completes "the page has".
    #[serde(flatten)]
    pub absence: Text,
}

/// What proves every test of the criterion, provided that nothing is suspected.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pass {
    #[serde(default)]
    pub empty: Vec<String>,
    #[serde(default)]
    pub present: Vec<String>,
    pub why: Text,
}

/// Elements that fail a test. Those that a reservation covers are only suspected.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FaultCheck {
    pub test: u8,
    pub set: String,
    /// Elements that one of the test's particular cases may cover.
    pub except: Option<String>,
    /// Sets that must be empty, such as the controls that might offer a way out.
    #[serde(default)]
    pub unless: Vec<String>,
    /// Sets that must be filled.
    #[serde(default)]
    pub needs: Vec<String>,
    pub impact: Impact,
    pub rule: Option<String>,
    pub title: Text,
    pub fix: Text,
}

/// Elements that may fail a test. They rule out a favourable verdict, and a person looks at them first.
#[derive(Debug, Deserialize)]
pub struct Suspect {
    pub test: u8,
    pub sets: Vec<String>,
    #[serde(flatten)]
    pub sign: Text,
}

impl Plan {
    pub fn of(id: CriterionId) -> &'static Self {
        &PLANS[&id]
    }

    pub fn subject(&self) -> Option<&'static Subject> {
        self.subject.as_ref().map(|name| &SUBJECTS[name])
    }

    pub fn material(&self) -> &[String] {
        self.material.as_deref().or(self.subject().map(|subject| &subject.sets[..])).unwrap_or_default()
    }

    /// The statuses that measurement can give, besides `NOT_TESTED`.
    pub fn statuses(&self) -> Vec<Status> {
        let possible = [
            (Status::Compliant, self.pass.is_some()),
            (Status::NotCompliant, !self.faults.is_empty()),
            (Status::NotApplicable, self.subject.is_some()),
        ];
        possible.into_iter().filter_map(|(status, is_possible)| is_possible.then_some(status)).collect()
    }
}
