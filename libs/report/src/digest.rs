//! A scan in a few KB, whatever its size, for an agent.

use a11yfarm_proto::{ColorRule, Impact, Location};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Counts, Finding, Report, Summary,
    report::{Group, Standing},
    words::{clip, path, plain},
};

const RULES: usize = 10;
const PAGES: usize = 5;
const PLACES: usize = 5;
/// Of a rule's distinct elements, those that are read to find its places.
const MAX_READ: usize = 500;
const GAPS: usize = 3;
const TEXT_BYTES: usize = 200;

#[derive(Serialize, JsonSchema, Debug)]
#[serde(rename_all = "camelCase")]
pub struct Digest {
    pub summary: Summary,
    /// The worst rules. With a baseline, only new findings count here and in worstPages.
    pub top_rules: Vec<RuleCount>,
    /// Rules that topRules leaves out.
    pub more_rules: usize,
    /// With a baseline, the worst rules of the findings that are still there.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub known_rules: Vec<RuleCount>,
    pub worst_pages: Vec<PageCount>,
    /// The first few; summary.failed counts all.
    pub failed_pages: Vec<FailedPage>,
    /// The first few; summary.withGaps counts all, and list_findings gives each gap whole.
    pub pages_with_gaps: Vec<PageGaps>,
    pub messages: Vec<String>,
}

#[derive(Serialize, JsonSchema, Debug)]
#[serde(rename_all = "camelCase")]
pub struct RuleCount {
    pub rule: String,
    pub impact: Impact,
    pub help_text: String,
    pub findings: usize,
    /// Distinct elements: one in a shared header counts once.
    pub elements: usize,
    pub pages: usize,
    /// One, or one for each of the first few places in the source.
    pub examples: Vec<Example>,
}

#[derive(Serialize, JsonSchema, Debug)]
#[serde(rename_all = "camelCase")]
pub struct Example {
    pub url: String,
    pub selector: String,
    /// For remediate.
    pub fingerprint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color_rule: Option<ColorRule>,
}

#[derive(Serialize, JsonSchema, Debug)]
pub struct PageCount {
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewport: Option<crate::Viewport>,
    pub findings: Counts,
}

#[derive(Serialize, JsonSchema, Debug)]
pub struct FailedPage {
    pub url: String,
    pub error: String,
}

#[derive(Serialize, JsonSchema, Debug)]
pub struct PageGaps {
    pub url: String,
    /// The first few, each as its kind and its message.
    pub gaps: Vec<String>,
}

fn brief(text: &str) -> String {
    let text = plain(text);
    clip(&text, text[..text.floor_char_boundary(TEXT_BYTES)].chars().count())
}

impl Report {
    fn examples(&self, group: &Group) -> Vec<Example> {
        let mut examples = Vec::<Example>::new();
        for fault in group.widest_first().into_iter().take(MAX_READ).map(|place| &group.faults[place]) {
            let Ok(Finding { issue, .. }) = self.spool.get(fault.sample) else { continue };
            let is_new_place = issue.location.is_some() && examples.iter().all(|it| it.location != issue.location);
            if examples.is_empty() || (is_new_place && examples.len() < PLACES) {
                examples.push(Example {
                    url: brief(&self.pages[fault.pages[0] as usize].url),
                    selector: brief(&path(&issue.selector)),
                    fingerprint: issue.fingerprint,
                    location: issue.location,
                    color_rule: issue.color_rule,
                });
            }
        }
        examples
    }

    pub fn digest(&self) -> Digest {
        let count = |group: &Group| RuleCount {
            rule: brief(&group.rule.rule),
            impact: group.rule.level(),
            help_text: brief(&group.rule.help_text),
            findings: group.findings,
            elements: group.faults.len(),
            pages: group.pages,
            examples: self.examples(group),
        };
        let worst = self.worst_pages().into_iter().map(|place| &self.pages[place]).take(PAGES);
        let worst = worst.filter(|line| line.open.total() > 0).map(|line| PageCount {
            url: brief(&line.url),
            name: line.name.as_deref().map(brief),
            viewport: line.viewport.filter(|_| self.several_viewports),
            findings: line.open,
        });
        let failed = self.failures().take(PAGES);
        let failed = failed.map(|(line, error)| FailedPage { url: brief(&line.url), error: brief(&error.to_string()) });
        let with_gaps = self.partly_scanned().take(PAGES).map(|line| {
            let gaps = line.gaps.iter().take(GAPS).map(|(kind, text)| brief(&format!("{}: {text}", kind.name())));
            PageGaps { url: brief(&line.url), gaps: gaps.collect() }
        });
        let warnings = self.warnings();
        let more = (warnings.len() > PAGES).then(|| format!("The report has {} more.", warnings.len() - PAGES));
        Digest {
            summary: self.summary.clone(),
            top_rules: self.groups(Standing::Open).take(RULES).map(count).collect(),
            known_rules: self.groups(Standing::Known).take(RULES).map(count).collect(),
            more_rules: self.groups(Standing::Open).count().saturating_sub(RULES),
            worst_pages: worst.collect(),
            failed_pages: failed.collect(),
            pages_with_gaps: with_gaps.collect(),
            messages: warnings.iter().take(PAGES).map(|message| brief(message)).chain(more).collect(),
        }
    }
}
