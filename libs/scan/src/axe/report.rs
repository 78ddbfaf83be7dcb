//! Turns axe-core's results into issues: one for each rule and element.

use a11yfarm_proto::{AnalyzeResponse, Check, GapKind, Issue, RelatedNode, Remediation};
use a11yfarm_rules::act_ids_of_axe_rule;
use serde::{Deserialize, Serialize};

use crate::issues::{add_gap, now, omit};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    rules: Vec<Rule>,
    pub contrast: Contrast,
    crashed_rules: Vec<String>,
    /// Asked for by name.
    unknown_rules: Vec<String>,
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
    /// How many more there are.
    omitted: u32,
}

/// The paths of the texts that axe-core has failed, at AA and at AAA, and of those that it could not decide.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Contrast {
    weak: Vec<Vec<String>>,
    weak_enhanced: Vec<Vec<String>>,
    undecided: Vec<Vec<String>>,
}

impl Contrast {
    /// With the part of each path that `rest_of` gives, if it gives one.
    pub fn narrowed(&self, rest_of: impl Fn(&[String]) -> Option<&[String]>) -> Self {
        let [weak, weak_enhanced, undecided] = [&self.weak, &self.weak_enhanced, &self.undecided]
            .map(|paths| paths.iter().filter_map(|path| rest_of(path).map(<[_]>::to_vec)).collect());
        Self { weak, weak_enhanced, undecided }
    }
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

impl Report {
    pub fn record(self, response: &mut AnalyzeResponse) {
        for rule in self.crashed_rules {
            let message = format!("axe-core's rule {rule} met an error, so its findings may be incomplete.");
            add_gap(response, GapKind::Failed.because(message).in_rules([rule]));
        }
        for rule in self.unknown_rules {
            let message = format!("This version of axe-core has no rule {rule}.");
            add_gap(response, GapKind::Failed.because(message).in_rules([rule]));
        }
        let now = now();
        for mut rule in self.rules {
            response.issues.extend(std::mem::take(&mut rule.nodes).into_iter().map(|node| issue(&rule, node, &now)));
            if rule.omitted > 0 {
                omit(response, &rule.id, rule.omitted);
            }
        }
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
        act_ids: [rule.act_ids.clone(), act_ids_of_axe_rule(&rule.id)].concat(),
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
