//! A scan in a few KB, whatever its size, for an agent.

use std::{cmp::Reverse, collections::HashSet};

use a11yfarm_proto::{ColorRule, Conditions, Impact, Location};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Counts, Finding, Report, Summary,
    report::{Group, Standing},
    words::{clip, counted, plain},
};

const RULES: usize = 10;
const PAGES: usize = 5;
const PLACES: usize = 5;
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
    /// The first few places in the source, where they are known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<Place>,
}

#[derive(Serialize, JsonSchema, Debug)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub location: Location,
    /// With the page, names one of its findings for remediate.
    pub fingerprint: String,
    pub page_url: String,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conditions: Option<Conditions>,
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
    fn places(&self, group: &Group) -> Vec<Place> {
        let (mut places, mut met) = (Vec::new(), HashSet::new());
        let faults = group.components().into_iter().flat_map(|component| component.faults).map(|(_, fault)| fault);
        for fault in faults.filter(|fault| fault.written_in.first().is_some_and(|it| met.insert(it))).take(PLACES) {
            let Ok(Finding { issue, .. }) = self.spool.get(fault.sample) else { continue };
            places.extend(issue.location.map(|location| Place {
                location,
                fingerprint: issue.fingerprint,
                page_url: brief(&self.pages[fault.pages[0] as usize].url),
                color_rule: issue.color_rule,
            }));
        }
        places
    }

    pub fn digest(&self) -> Digest {
        let count = |group: &Group| RuleCount {
            rule: brief(&group.rule.rule),
            impact: group.rule.level(),
            help_text: brief(&group.rule.help_text),
            findings: group.findings,
            elements: group.faults.len(),
            pages: group.pages,
            places: self.places(group),
        };
        let worst = self.worst_pages().into_iter().map(|place| &self.pages[place]).take(PAGES);
        let worst = worst.filter(|line| line.open.total() > 0).map(|line| PageCount {
            url: brief(&line.url),
            name: line.name.as_deref().map(brief),
            viewport: line.viewport.filter(|_| self.several_viewports),
            conditions: line.conditions.clone(),
            findings: line.open,
        });
        let failed = self.failures().take(PAGES);
        let failed = failed.map(|(line, error)| FailedPage { url: brief(&line.url), error: brief(&error.to_string()) });
        let with_gaps = self.partly_scanned().take(PAGES).map(|line| {
            let gaps = line.gaps.iter().take(GAPS).map(|(kind, text)| brief(&format!("{}: {text}", kind.name())));
            PageGaps { url: brief(&line.url), gaps: gaps.collect() }
        });
        let mut notes = Vec::from_iter(&self.notes);
        notes.sort_by_key(|(_, pages)| Reverse(pages.len()));
        let mut warnings = self.warnings();
        warnings.extend(notes.into_iter().map(|(note, pages)| format!("On {}: {note}", counted(pages.len(), "page"))));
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
