//! What each rule's findings mean for each test: ours say so in their `rule.toml`, axe-core's in `plans/axe.toml`.

use std::{collections::BTreeMap, sync::LazyLock};

use a11yfarm_rules::{
    Kind, Rule, catalogue,
    rgaa::{Link, Role},
};
use serde::Deserialize;

use crate::{CriterionId, Test, Text};

#[derive(Deserialize)]
struct AxeFile {
    roles: Vec<AxeRoles>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AxeRoles {
    rules: Vec<String>,
    rgaa: BTreeMap<String, Vec<Link>>,
}

static AXE: LazyLock<AxeFile> =
    LazyLock::new(|| toml::from_str(include_str!("../../plans/axe.toml")).expect("the tests read the same file"));

static CHECKS: LazyLock<BTreeMap<CriterionId, Vec<Check>>> = LazyLock::new(|| {
    let ours = catalogue().iter().map(|rule| (rule.id.as_str(), &rule.rgaa));
    let axes = AXE.roles.iter().flat_map(|roles| roles.rules.iter().map(|rule| (rule.as_str(), &roles.rgaa)));
    let tables: Vec<_> = ours.chain(axes).collect();
    let of_test = |test: &'static Test| {
        let links = tables.iter().filter_map(|(rule, table)| Some((*rule, table.get(&test.id)?)));
        links.flat_map(move |(rule, links)| links.iter().flat_map(move |link| Check::each(rule, test, link)))
    };
    CriterionId::all().map(|id| (id, id.criterion().tests.iter().flat_map(of_test).collect())).collect()
});

/// One kind of finding, and what it means for one test.
pub struct Check {
    pub rule: &'static str,
    /// The one message that it is about, if each of the link's is a check of its own.
    pub key: Option<&'static str>,
    pub test: &'static Test,
    pub link: &'static Link,
    /// Of the fault or the suspicion. It never quotes the page.
    pub title: Text,
}

impl Check {
    /// In the order of the criterion's tests.
    pub fn of(id: CriterionId) -> &'static [Self] {
        &CHECKS[&id]
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        CHECKS.values().flatten()
    }

    /// The messages of an `rgaa/` rule are written to be titles. Those of other rules quote the page.
    fn each(rule: &'static str, test: &'static Test, link: &'static Link) -> Vec<Self> {
        let check = |key, title| Self { rule, key, test, link, title };
        match (&link.title, a11yfarm_rules::rule(rule)) {
            (Some(title), _) => vec![check(None, title.clone())],
            (None, Some(own)) if own.kind() == Kind::Audit => (own.messages.iter())
                .filter(|(key, _)| link.messages.is_empty() || link.messages.contains(key))
                .map(|(key, message)| check(Some(key.as_str()), message.text.clone()))
                .collect(),
            (None, Some(Rule { help, .. })) => {
                let title = Text::new(
                    format!("Règle peut-être enfreinte : « {} »", help.fr),
                    format!("Rule that may be broken: \"{}\"", help.en),
                );
                vec![check(None, title)]
            }
            (None, None) => panic!("plans/axe.toml: {rule} needs a title for {}", test.id),
        }
    }

    pub fn covers(&self, key: &str, markup: &str) -> bool {
        self.key.is_none_or(|own| own == key) && self.link.covers(key, markup)
    }

    pub fn bears_on_verdict(&self) -> bool {
        self.link.role != Role::Related
    }

    /// Of its fault: the one that the link gives, else that of its message, else that of its rule.
    pub fn name(&self) -> &'static str {
        let key = self.key.or(self.link.messages.first().map(String::as_str));
        self.link.check.as_deref().or(key).unwrap_or(self.rule.trim_start_matches("advanced/"))
    }

    /// The rule whose remediation applies. An `rgaa/` rule has none of its own.
    pub fn advice(&self) -> Option<&'static str> {
        let has_own = a11yfarm_rules::rule(self.rule).is_none_or(|rule| rule.kind() != Kind::Audit);
        self.link.advice.as_deref().or(has_own.then_some(self.rule))
    }
}
