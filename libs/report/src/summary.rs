//! What the JSON report says of the scan as a whole.

use a11yfarm_proto::{Impact, Versions};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::Serialize;

use crate::{EarlierPage, FORMAT_VERSION, Options, Page, WaiverUse, words::counted};

/// The report of `a11yfarm scan --format json`.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(title = "a11yfarm report")]
pub(crate) struct Document<'a> {
    #[schemars(extend("const" = FORMAT_VERSION))]
    pub format_version: u32,
    pub summary: &'a Summary,
    /// About the whole scan, such as a cap that was reached.
    pub messages: &'a [String],
    pub skipped: &'a [Skipped],
    pub waivers: &'a [WaiverUse],
    /// Last but for `unreached`, so that the pages can be streamed.
    pub pages: &'a [Page],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub unreached: &'a [EarlierPage],
}

/// The JSON Schema of the JSON report.
pub fn schema() -> serde_json::Value {
    SchemaSettings::draft07().for_serialize().into_generator().into_root_schema_for::<Document>().to_value()
}

#[derive(Serialize, JsonSchema, Clone, Debug, Default)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// Scanned, failed and, in a partial scan, not reached.
    pub pages: usize,
    pub scanned: usize,
    /// Where `--cache` applies: the scanned pages whose results are those of an earlier scan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reused: Option<usize>,
    pub failed: usize,
    pub skipped: usize,
    /// Scanned pages that were not measured whole.
    pub with_gaps: usize,
    /// Known and waived findings included; those that need review are not.
    pub findings: usize,
    /// The findings that are not waived.
    pub by_impact: Counts,
    pub needs_review: usize,
    pub waived: usize,
    /// Findings past the limit for one page, counted nowhere else.
    pub omitted: usize,
    /// Reached by exploring.
    pub states: usize,
    /// Without exploring: the menus, tabs, dialogs and disclosures that were left closed, over all pages.
    pub closed_widgets: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Changes>,
    /// The scan ended before every page had, or a crawl was stopped at its first page.
    pub partial: bool,
    /// A page was reached with a credential, so the report may quote what is not public.
    pub private: bool,
    /// ISO 8601.
    pub started_at: String,
    pub options: Options,
    pub versions: Option<Versions>,
}

#[derive(Serialize, JsonSchema, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Counts {
    pub critical: usize,
    pub serious: usize,
    pub moderate: usize,
    pub minor: usize,
}

impl Counts {
    pub fn of(&self, impact: Impact) -> usize {
        [self.minor, self.moderate, self.serious, self.critical][impact as usize]
    }

    pub fn total(&self) -> usize {
        self.critical + self.serious + self.moderate + self.minor
    }

    pub(crate) fn add(&mut self, impact: Impact) {
        self.add_many(impact, 1);
    }

    pub(crate) fn add_many(&mut self, impact: Impact, count: usize) {
        *[&mut self.minor, &mut self.moderate, &mut self.serious, &mut self.critical][impact as usize] += count;
    }
}

/// Findings since the baseline. Those that are waived or need review are not counted.
#[derive(Serialize, JsonSchema, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub new: usize,
    pub known: usize,
    pub fixed: usize,
    /// Findings of the baseline that this scan could not look for.
    pub unchecked: usize,
}

/// An address that is not a page, such as a PDF. It is not a failure.
#[derive(Serialize, JsonSchema, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    pub url: String,
    pub reason: String,
}

impl Summary {
    /// That of the a11yfarm that scanned.
    pub(crate) fn release(&self) -> &str {
        self.versions.as_ref().map_or(env!("CARGO_PKG_VERSION"), |versions| &versions.a11yfarm)
    }

    /// Such as "3 of 4 pages scanned, 1 failed, 7 findings."
    pub(crate) fn sentence(&self) -> String {
        let (pages, findings) = (counted(self.pages, "page"), counted(self.findings, "finding"));
        let reused = self.reused.map(|count| format!(" ({count} reused from the cache)")).unwrap_or_default();
        let mut text = format!("{} of {pages} scanned{reused}, {} failed, {findings}", self.scanned, self.failed);
        if self.waived > 0 {
            text += &format!(" ({} waived)", self.waived);
        }
        if self.states > 0 {
            text += &format!(", {} explored", counted(self.states, "state"));
        }
        let rest = [(self.omitted, "more not kept"), (self.needs_review, "to review"), (self.skipped, "skipped")];
        for (count, what) in rest.into_iter().filter(|(count, _)| *count > 0) {
            text += &format!(", {count} {what}");
        }
        if self.with_gaps > 0 {
            text += &format!(", {} with gaps", counted(self.with_gaps, "page"));
        }
        text + if self.partial { ". The scan is partial." } else { "." }
    }
}

impl Changes {
    pub(crate) fn sentence(&self) -> String {
        let Self { new, known, fixed, unchecked } = self;
        let unchecked = if *unchecked > 0 { format!(", {unchecked} not checked") } else { String::new() };
        format!("Since the baseline: {new} new, {known} known, {fixed} fixed{unchecked}.")
    }
}
