//! What our own rules and the guided tests find, and how it becomes an issue.

use std::sync::LazyLock;

use a11yfarm_proto::{AnalyzeRequest, Check, Issue, RelatedNode, Remediation};
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    catalogue::{CATALOGUE, Rule, Stage},
    findings::now,
    standards,
};

/// The guided tests have no preset.
const GUIDED_FLOOR: f64 = 0.7;
/// Below this, a suspicion is not worth a person's review.
const REVIEW_FLOOR: f64 = 0.3;

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Element {
    /// Its number in its frame.
    pub id: usize,
    pub selector: Vec<String>,
    pub html: String,
    pub tag_name: String,
    pub role: Option<String>,
    pub name: String,
    pub states: std::collections::BTreeMap<String, String>,
    pub in_scope: bool,
}

impl Element {
    pub fn at(selector: Vec<String>, html: String) -> Self {
        Self { selector, html, in_scope: true, ..Self::default() }
    }
}

#[derive(Clone, Deserialize)]
pub struct Suspect {
    pub rule: String,
    /// Names one of the rule's messages.
    pub key: String,
    /// The share of such findings that are expected to be real faults.
    pub confidence: f64,
    pub element: Element,
    /// Fills in the message. `act` and `rgaa` replace the rule's references.
    pub measured: Map<String, Value>,
    #[serde(skip)]
    pub related: Vec<RelatedNode>,
}

impl Suspect {
    pub fn new(rule: &str, key: &str, confidence: f64, element: &Element) -> Self {
        let (rule, key, element) = (rule.to_owned(), key.to_owned(), element.clone());
        Self { rule, key, confidence, element, measured: Map::new(), related: Vec::new() }
    }

    pub fn with(mut self, measured: Value) -> Self {
        if let Value::Object(measured) = measured {
            self.measured.extend(measured);
        }
        self
    }
}

/// Which of our rules a request runs, and how it words and grades their findings.
pub struct Choice {
    pub rules: Vec<&'static Rule>,
    pub is_thorough: bool,
    floor: f64,
    pub needs_review: bool,
    is_french: bool,
}

impl Choice {
    pub fn new(request: &AnalyzeRequest, is_audit: bool) -> Self {
        let floor = match request.advanced_rules() {
            "precise" => 0.9,
            "balanced" => 0.7,
            "thorough" => 0.5,
            _ => f64::INFINITY,
        };
        let (tags, is_thorough) = (standards::tags(request.standard(), request.best_practices()), floor <= 0.5);
        let is_wanted = |rule: &&Rule| {
            let applies = rule.stage != Stage::Guided && rule.tags().iter().any(|tag| tags.contains(tag));
            floor.is_finite() && applies && (is_thorough || is_audit || !rule.thorough)
        };
        Self {
            rules: CATALOGUE.rules.iter().filter(is_wanted).collect(),
            is_thorough: is_thorough || is_audit,
            floor,
            needs_review: request.needs_review(),
            is_french: request.locale().to_lowercase().split(['-', '_']).next() == Some("fr"),
        }
    }

    pub fn of_stage(&self, stage: Stage) -> Vec<&'static Rule> {
        self.rules.iter().copied().filter(|rule| rule.stage == stage).collect()
    }

    pub fn runs(&self, id: &str) -> bool {
        self.rules.iter().any(|rule| rule.id == id)
    }

    pub fn is_definite(&self, confidence: f64) -> bool {
        confidence >= self.floor
    }

    /// None if it is out of scope, or too unsure for what the caller asked.
    pub fn issue(&self, suspect: Suspect) -> Option<Issue> {
        static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{(\w+)\}").expect("a valid pattern"));
        let Suspect { rule, key, confidence, element, mut measured, related } = suspect;
        let rule = CATALOGUE.rule(&rule)?;
        let is_needs_review = confidence < if rule.stage == Stage::Guided { GUIDED_FLOOR } else { self.floor };
        if !element.in_scope || confidence < REVIEW_FLOOR || (is_needs_review && !self.needs_review) {
            return None;
        }
        let [act, rgaa] =
            ["act", "rgaa"].map(|key| measured.remove(key).and_then(|ids| serde_json::from_value(ids).ok()));
        let template = rule.messages.get(&key).unwrap_or(&rule.help).get(self.is_french);
        let summary = PLACEHOLDER.replace_all(template, |found: &Captures| match measured.get(&found[1]) {
            Some(Value::String(text)) => text.clone(),
            other => other.map(Value::to_string).unwrap_or_default(),
        });
        let (impact, tags) = (Some(rule.impact.clone()), rule.tags());
        let model = measured.get("model").and_then(Value::as_str).map(str::to_owned);
        let (message, data) = (summary.to_string(), Value::Object(measured).to_string());
        let check = Check { id: key, impact: impact.clone(), message, data, related_nodes: related };
        Some(Issue {
            rule: rule.id.clone(),
            description: rule.description.get(self.is_french).to_owned(),
            help_text: rule.help.get(self.is_french).to_owned(),
            help_url: rule.help_url(),
            source: element.html,
            summary: summary.into_owned(),
            selector: element.selector,
            impact: impact.clone().filter(|_| !is_needs_review),
            potential_impact: impact.filter(|_| is_needs_review),
            is_advanced: true,
            is_needs_review,
            is_best_practice: tags.iter().any(|tag| tag == "best-practice"),
            remediation: Some(Remediation { none: vec![check], ..Remediation::default() }),
            created_at: now(),
            act_ids: act.unwrap_or_else(|| rule.act.clone()),
            rgaa_tests: rgaa.unwrap_or_else(|| rule.rgaa.clone()),
            confidence: Some((confidence * 100.0).round() / 100.0),
            tags,
            model,
            ..Issue::default()
        })
    }
}
