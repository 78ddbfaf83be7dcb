//! What each criterion reads in the inventory, compiled in from `plans/`.

use std::{collections::BTreeMap, sync::LazyLock};

use a11yfarm_proto::Subject;
use a11yfarm_rules::rgaa::Role;
use serde::Deserialize;

use super::check::Check;
use crate::{CriterionId, Status, Text};

macro_rules! topic_files {
    ($($name:literal)*) => { concat!($(include_str!(concat!("../../plans/", $name, ".toml")), "\n"),*) };
}

static PLANS: LazyLock<BTreeMap<CriterionId, Plan>> = LazyLock::new(|| {
    toml::from_str(topic_files!("01" "02" "03" "04" "05" "06" "07" "08" "09" "10" "11" "12" "13"))
        .expect("the tests read the same plans")
});

static SCOPES: LazyLock<BTreeMap<String, Scope>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../plans/subjects.toml")).expect("the tests read the same subjects")
});

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    /// It rests on the top document alone, so nothing in a frame or a closed shadow root can change it.
    pub top_document: bool,
    /// Its entry in `subjects.toml`.
    subject: Option<String>,
    /// By test number, a subject without which that test does not apply. Its elements are the test's material.
    pub about: BTreeMap<String, Subject>,
    /// What a person needs for the other tests. By default, what the criterion is about.
    material: Option<Vec<Subject>>,
    pub pass: Option<Pass>,
    /// Another proof, which a page may give where it cannot give the first.
    pub other_pass: Option<Pass>,
    /// What proves that it does not apply to a page that has its subject.
    pub moot: Option<Pass>,
    pub compare: Option<Comparison>,
}

/// What a criterion is about. It does not apply to a page that has none of these.
#[derive(Debug, Deserialize)]
pub struct Scope {
    pub any_of: Vec<Subject>,
    /// Completes "the page has".
    #[serde(flatten)]
    pub absence: Text,
}

/// What proves every test of the criterion, provided that its rules found nothing.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pass {
    #[serde(default)]
    pub empty: Vec<Subject>,
    #[serde(default)]
    pub present: Vec<Subject>,
    /// Each element of the first subject is among those of the second, in some state of a page of the sample.
    pub covered: Option<(Subject, Subject)>,
    pub across: Option<Across>,
    pub why: Text,
}

/// A suspicion that no rule can raise, since it takes the other pages of the sample.
#[derive(Debug, Deserialize)]
pub struct Comparison {
    pub what: Compared,
    pub test: String,
    #[serde(flatten)]
    pub sign: Text,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Compared {
    /// It should differ from page to page.
    Title,
    /// Those of the same field should not.
    Labels,
    /// These four should stay in their place.
    Menus,
    Search,
    SiteMapLinks,
    SkipLinks,
}

/// What only the other pages of the sample can show.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Across {
    /// No page links to a site map, or may be one.
    NoSiteMap,
    /// No page links to this one as the site map.
    NotTheSiteMap,
    NoSearch,
    /// A menu, and a search or a site map.
    TwoSystems,
    /// These four are in the same place on the pages that have the same menu.
    SteadyMenus,
    SteadySiteMapLinks,
    SteadySearch,
    SteadySkipLinks,
    /// The fields of the page have one name, and the search has it on the other pages too.
    OneFieldName,
}

impl Plan {
    pub fn of(id: CriterionId) -> &'static Self {
        &PLANS[&id]
    }

    pub fn scope(&self) -> Option<&'static Scope> {
        self.subject.as_ref().map(|name| &SCOPES[name])
    }

    pub fn material(&self) -> &[Subject] {
        self.material.as_deref().or(self.scope().map(|scope| &scope.any_of[..])).unwrap_or_default()
    }

    /// Each with the status that it gives.
    pub fn proofs(&self) -> impl Iterator<Item = (Status, &Pass)> {
        let passes = self.pass.iter().chain(&self.other_pass).map(|pass| (Status::Compliant, pass));
        self.moot.iter().map(|moot| (Status::NotApplicable, moot)).chain(passes)
    }

    /// Those that a favourable verdict rests on.
    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        let proofs = self.proofs().flat_map(|(_, pass)| pass.empty.iter().chain(&pass.present));
        self.scope().into_iter().flat_map(|scope| &scope.any_of).chain(proofs).copied()
    }

    /// The statuses that measurement can give a criterion, besides `NOT_TESTED`.
    pub fn statuses(id: CriterionId) -> Vec<Status> {
        let possible = [
            (Status::Compliant, Self::of(id).pass.is_some()),
            (Status::NotCompliant, Check::of(id).iter().any(|check| check.link.role == Role::Fails)),
            (Status::NotApplicable, Self::of(id).subject.is_some() || Self::of(id).moot.is_some()),
        ];
        possible.into_iter().filter_map(|(status, is_possible)| is_possible.then_some(status)).collect()
    }
}
