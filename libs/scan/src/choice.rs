//! Which of our rules a request runs, and how their findings become issues.

use std::sync::LazyLock;

use a11yfarm_proto::{AnalyzeRequest, Check, Issue, Item, Locale, Policy, Preset, Rect, RelatedNode, Remediation};
use a11yfarm_rules::{Kind, Rule, Stage, catalogue};
use regex::{Captures, Regex};
use serde_json::Value;

use crate::{finding::Finding, issues::now};

/// For the guided tests and for verdicts, which have no preset.
const USUAL_FLOOR: f64 = 0.7;
/// Below this, a suspicion is not worth a person's review.
const REVIEW_FLOOR: f64 = 0.3;

/// A rule is asked for if it has one of these tags.
pub fn wanted_tags(request: &AnalyzeRequest) -> Vec<String> {
    let mut tags = request.applied_standard().tags();
    tags.extend(request.best_practices().then(|| "best-practice".to_owned()));
    tags
}

pub struct Choice {
    /// Those whose findings the response shows.
    shown: Vec<&'static Rule>,
    /// In a pre-audit, those whose findings the judge reads, whatever the preset.
    judged: Vec<&'static Rule>,
    pub is_thorough: bool,
    /// Unless axe-core runs alone, the page is scrolled through and its closed parts are opened first.
    pub sees_whole_page: bool,
    pub is_audit: bool,
    floor: f64,
    needs_review: bool,
    pub locale: Locale,
    manual: Option<String>,
}

impl Choice {
    /// `manual` is where `docs/rules.md` is published.
    pub fn new(request: &AnalyzeRequest, policy: &Policy, manual: Option<String>) -> Self {
        let (preset, tags, is_audit) = (request.preset(), wanted_tags(request), policy.audit_type.is_some());
        let is_thorough = preset == Preset::Thorough || is_audit;
        // The second call of a selection gives only its test.
        let has_advanced = preset != Preset::Disabled && policy.selected.is_empty();
        let is_shown = |rule: &&Rule| match rule.kind() {
            Kind::Advanced => {
                let is_usual = (is_thorough || !rule.thorough) && rule.tags().iter().any(|tag| tags.contains(tag));
                // These also refute axe-core's findings, which a narrowed run must not bring back.
                let judges_axe = rule.stages.iter().any(|stage| matches!(stage, Stage::Tree | Stage::Pixels));
                has_advanced
                    && (is_usual || request.names_rule(&rule.id))
                    && (judges_axe || request.keeps_rule(&rule.id))
            }
            Kind::Guided => true,
            Kind::Audit => false,
        };
        Self {
            shown: catalogue().iter().filter(is_shown).collect(),
            judged: catalogue().iter().filter(|rule| is_audit && rule.bears_on_verdicts()).collect(),
            is_thorough,
            sees_whole_page: preset != Preset::Disabled || is_audit,
            is_audit,
            floor: match preset {
                Preset::Disabled => f64::INFINITY,
                Preset::Precise => 0.9,
                Preset::Balanced => USUAL_FLOOR,
                Preset::Thorough => 0.5,
            },
            needs_review: request.needs_review(),
            locale: Locale::or_english(request.locale.as_deref()),
            manual,
        }
    }

    /// The rules of axe-core that ours build on or give way to, and that therefore run even if they are not shown.
    pub fn needed_of_axe(&self) -> Vec<&'static str> {
        let advanced = self.shown.iter().filter(|rule| rule.kind() == Kind::Advanced);
        let mut needed: Vec<_> = advanced.flat_map(|rule| &rule.overlaps).map(String::as_str).collect();
        if !self.of_stage(Stage::Pixels).is_empty() {
            needed.extend(["color-contrast", "color-contrast-enhanced"]);
        }
        needed
    }

    pub fn of_stage(&self, stage: Stage) -> Vec<&'static Rule> {
        catalogue().iter().filter(|rule| rule.stages.contains(&stage) && self.runs(&rule.id)).collect()
    }

    pub fn runs(&self, id: &str) -> bool {
        self.shown.iter().chain(&self.judged).any(|rule| rule.id == id)
    }

    pub fn shows(&self, id: &str) -> bool {
        self.shown.iter().any(|rule| rule.id == id)
    }

    pub fn is_definite(&self, confidence: f64) -> bool {
        confidence >= self.floor
    }

    /// For the response. None if the caller did not ask for its rule, or for anything so unsure.
    pub fn shown(&self, finding: &Finding) -> Option<Issue> {
        let rule = self.shown.iter().find(|rule| rule.id == finding.rule)?;
        let floor = if rule.kind() == Kind::Guided { USUAL_FLOOR } else { self.floor };
        let mut issue = self.issue(rule, finding, floor).filter(|issue| self.needs_review || !issue.is_needs_review)?;
        let related =
            finding.related.iter().map(|it| RelatedNode { html: it.html.clone(), target: it.selector.clone() });
        let check = &mut issue.remediation.as_mut()?.none[0];
        (check.message, check.related_nodes) = (issue.summary.clone(), related.collect());
        check.data = Value::Object(finding.measured.clone()).to_string();
        let tags = rule.tags();
        let links = rule.links().filter(|(_, link)| link.covers(&finding.key, &issue.source));
        let mut rgaa_tests: Vec<_> = links.map(|(test, _)| test.to_owned()).collect();
        rgaa_tests.dedup();
        Some(Issue {
            description: rule.description().get(self.locale).to_owned(),
            help_text: rule.help.get(self.locale).to_owned(),
            help_url: rule.help_url(self.manual.as_deref()),
            is_best_practice: tags.iter().any(|tag| tag == "best-practice"),
            created_at: now(),
            act_ids: rule.messages[&finding.key].act.as_ref().unwrap_or(&rule.act).clone(),
            rgaa_tests,
            tags,
            ..issue
        })
    }

    /// For a pre-audit's observation. None if no verdict rests on its rule.
    pub fn judged(&self, finding: &Finding) -> Option<Issue> {
        let rule = self.judged.iter().find(|rule| rule.id == finding.rule)?;
        let issue = self.issue(rule, finding, USUAL_FLOOR)?;
        let rect = finding.element.rect.map(|it| Rect { x: it.x, y: it.y, width: it.width, height: it.height });
        let mut facts = finding.facts();
        if rule.kind() != Kind::Audit {
            facts.extend(
                message(rule, finding, Locale::En).map(|english| (Item::FINDING_IN_ENGLISH.to_owned(), english)),
            );
        }
        Some(Issue { facts, rect, ..issue })
    }

    fn issue(&self, rule: &Rule, finding: &Finding, floor: f64) -> Option<Issue> {
        if !finding.element.in_scope || finding.confidence < REVIEW_FLOOR {
            return None;
        }
        let (impact, is_needs_review) = (Some(rule.impact.to_string()), finding.confidence < floor);
        let check = Check { id: finding.key.clone(), impact: impact.clone(), ..Check::default() };
        Some(Issue {
            rule: rule.id.clone(),
            source: finding.element.html.clone(),
            selector: finding.element.selector.clone(),
            summary: message(rule, finding, self.locale)?,
            impact: impact.clone().filter(|_| !is_needs_review),
            potential_impact: impact.filter(|_| is_needs_review),
            is_advanced: true,
            is_needs_review,
            remediation: Some(Remediation { none: vec![check], ..Remediation::default() }),
            confidence: Some((finding.confidence * 100.0).round() / 100.0),
            model: finding.model.clone(),
            ..Issue::default()
        })
    }
}

fn message(rule: &Rule, finding: &Finding, locale: Locale) -> Option<String> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{(\w+)\}").expect("a valid pattern"));
    let (template, facts) = (rule.messages.get(&finding.key)?.text.get(locale), finding.facts());
    let summary = PLACEHOLDER.replace_all(template, |found: &Captures| match facts.get(&found[1]) {
        Some(fact) => fact.clone(),
        None if finding.measured.contains_key(&found[1]) => String::new(),
        // The rule's mistake stays in sight, for its cases to catch.
        None => found[0].to_owned(),
    });
    Some(summary.into_owned())
}
