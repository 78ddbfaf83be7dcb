//! What the JSON report says of the scan as a whole.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, Serialize};

use crate::{EarlierPage, FORMAT_VERSION, Impact, Page, WaiverUse};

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
    pub failed: usize,
    pub skipped: usize,
    /// Known and waived findings included; those that need review are not.
    pub findings: usize,
    /// The findings that are not waived.
    pub by_impact: Counts,
    pub needs_review: usize,
    pub waived: usize,
    /// Findings past the limit for one page, counted nowhere else.
    pub omitted: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Changes>,
    /// The scan ended before every page had, or a crawl was stopped at its first page.
    pub partial: bool,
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
        *[&mut self.minor, &mut self.moderate, &mut self.serious, &mut self.critical][impact as usize] += 1;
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

/// What was looked for. A rule that did not run has fixed nothing.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default, PartialEq, Eq)]
#[serde(rename_all = "camelCase", default)]
pub struct Options {
    /// The standard that was applied, such as wcag22aa.
    pub standard: String,
    pub best_practices: bool,
    pub needs_review: bool,
    pub experimental_rules: bool,
    /// The preset that ran.
    pub advanced_rules: Option<String>,
    /// The part of each page that was scanned, if not all of it.
    pub selector: Vec<String>,
    /// The parts that were left out.
    pub exclude: Vec<Vec<String>>,
    /// The language of the findings. French also makes the HTML report French.
    pub locale: Option<String>,
    /// The guided tests, and what aimed them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub igt_tools: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modal_trigger_selector: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modal_selector: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include_selectors: Vec<String>,
    /// The model that judged text alternatives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
pub struct Versions {
    pub a11yfarm: String,
    pub axe_core: String,
    pub browser: String,
}

/// An address that is not a page, such as a PDF. It is not a failure.
#[derive(Serialize, JsonSchema, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    pub url: String,
    pub reason: String,
}
