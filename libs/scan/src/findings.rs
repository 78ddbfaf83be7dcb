//! Turns axe-core's results into issues: one for each rule and element.

use std::{collections::HashMap, sync::LazyLock};

use a11yfarm_proto::{Check, Issue, RelatedNode, Remediation};
use chrono::{SecondsFormat, Utc};
use regex::Regex;
use ring::digest::{SHA256, digest};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    catalogue::CATALOGUE,
    suspect::{Element, Suspect},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    rules: Vec<Rule>,
    /// Those of our own rules.
    own: Vec<Rule>,
    /// Text whose contrast axe-core could not compute.
    pub undecided: Vec<Undecided>,
    pub omitted: u32,
    pub crashed_rules: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    id: String,
    description: String,
    help: String,
    help_url: String,
    tags: Vec<String>,
    impact: Option<String>,
    needs_review: bool,
    act_ids: Vec<String>,
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
pub struct Undecided {
    pub html: String,
    pub target: Vec<String>,
}

#[derive(Deserialize)]
struct Node {
    html: String,
    summary: String,
    target: Vec<String>,
    impact: Option<String>,
    any: Vec<RawCheck>,
    all: Vec<RawCheck>,
    none: Vec<RawCheck>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawCheck {
    id: String,
    impact: Option<String>,
    message: String,
    data: String,
    related_nodes: Vec<RawRelatedNode>,
}

#[derive(Deserialize)]
struct RawRelatedNode {
    html: String,
    target: Vec<String>,
}

pub fn now() -> String {
    Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true)
}

impl Report {
    pub fn take_suspects(&mut self) -> Vec<Suspect> {
        let suspect = |rule: &str, Node { html, target, none, .. }| {
            let check = checks(none).pop()?;
            let mut measured: Map<String, Value> = serde_json::from_str(&check.data).ok()?;
            let (key, confidence) = (measured.remove("key")?, measured.remove("confidence")?.as_f64()?);
            let suspect = Suspect::new(rule, key.as_str()?, confidence, &Element::at(target, html));
            Some(Suspect { measured, related: check.related_nodes, ..suspect })
        };
        let of_rule = |Rule { id, nodes, .. }| nodes.into_iter().filter_map(move |node| suspect(&id, node));
        self.own.drain(..).flat_map(of_rule).collect()
    }

    pub fn into_issues(self) -> Vec<Issue> {
        let now = now();
        let mut issues = Vec::new();
        for mut rule in self.rules {
            issues.extend(std::mem::take(&mut rule.nodes).into_iter().map(|node| issue(&rule, node, &now)));
        }
        issues
    }
}

fn issue(rule: &Rule, node: Node, now: &str) -> Issue {
    let impact = node.impact.or_else(|| rule.impact.clone());
    let (impact, potential_impact) = if rule.needs_review { (None, impact) } else { (impact, None) };
    Issue {
        rule: rule.id.clone(),
        description: rule.description.clone(),
        help_text: rule.help.clone(),
        help_url: rule.help_url.clone(),
        tags: rule.tags.clone(),
        source: node.html,
        summary: node.summary,
        selector: node.target,
        impact,
        potential_impact,
        is_needs_review: rule.needs_review,
        is_best_practice: rule.tags.iter().any(|tag| tag == "best-practice"),
        remediation: Some(Remediation { any: checks(node.any), all: checks(node.all), none: checks(node.none) }),
        created_at: now.to_owned(),
        act_ids: rule.act_ids.iter().chain(CATALOGUE.act.get(&rule.id).into_iter().flatten()).cloned().collect(),
        rgaa_tests: rule.tags.iter().filter_map(|tag| Some(tag.strip_prefix("RGAA-")?.to_owned())).collect(),
        ..Issue::default()
    }
}

fn checks(raw: Vec<RawCheck>) -> Vec<Check> {
    let check = |RawCheck { id, impact, message, data, related_nodes }| {
        let related_nodes =
            related_nodes.into_iter().map(|RawRelatedNode { html, target }| RelatedNode { html, target });
        Check { id, impact, message, data, related_nodes: related_nodes.collect() }
    };
    raw.into_iter().map(check).collect()
}

/// Adds an issue of ours, unless axe-core has reported the same fault: that finding then takes its ACT ids.
pub fn merge(issues: &mut Vec<Issue>, own: Issue) {
    let overlaps = CATALOGUE.rule(&own.rule).map_or(&[][..], |rule| &rule.overlaps);
    let twin = issues.iter_mut().find(|other| overlaps.contains(&other.rule) && other.selector == own.selector);
    match twin {
        None => issues.push(own),
        Some(twin)
            if !own.is_needs_review && (twin.is_needs_review || (twin.is_best_practice && !own.is_best_practice)) =>
        {
            *twin = own;
        }
        Some(twin) if !own.is_needs_review => {
            let new: Vec<_> = own.act_ids.into_iter().filter(|id| !twin.act_ids.contains(id)).collect();
            twin.act_ids.extend(new);
        }
        Some(_) => {}
    }
}

/// Names each issue by its rule and its markup, less what builds generate and the host that served
/// it. Twins are numbered.
pub fn add_fingerprints(issues: &mut [Issue]) {
    static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
        let attributes = r"id|class|style|for|nonce|value|data-[^=\s]*|_ng[^=\s]*|headers|list|form|aria-(?:labelledby|describedby|controls|owns|errormessage|activedescendant)";
        Regex::new(&format!(r#"\s(?:{attributes})="[^"]*"|https?://[^/"\s]*|[0-9a-f]{{8,}}|\s+"#))
            .expect("a valid pattern")
    });
    let mut twins = HashMap::<String, u32>::new();
    for issue in issues {
        let identity = format!("{}\n{}", issue.rule, VOLATILE.replace_all(&issue.source, ""));
        let number = twins.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
        issue.fingerprint = hex::encode(&digest(&SHA256, format!("{identity}\n{number}").as_bytes()).as_ref()[..8]);
    }
}
