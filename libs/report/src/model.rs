//! The JSON report. Fields are only ever added; anything else raises `FORMAT_VERSION`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    Minor,
    Moderate,
    Serious,
    Critical,
}

impl Impact {
    pub const WORST_FIRST: [Self; 4] = [Self::Critical, Self::Serious, Self::Moderate, Self::Minor];

    pub fn name(self) -> &'static str {
        match self {
            Self::Minor => "minor",
            Self::Moderate => "moderate",
            Self::Serious => "serious",
            Self::Critical => "critical",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::WORST_FIRST.into_iter().find(|impact| impact.name() == name)
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    /// The address that was asked for.
    pub url: String,
    /// The address after redirects and steps.
    pub page_url: String,
    pub status: Status,
    /// Tells apart several states of one address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewport: Option<Viewport>,
    /// The part of the page that its entry asked for, if not all of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub selector: Vec<String>,
    /// One issue for each rule and element, known and waived ones included.
    pub data: Vec<Issue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
    pub messages: Vec<String>,
    pub http_status: Option<u32>,
    /// False if the page was still changing when it was scanned.
    pub settled: bool,
    pub unscanned_frames: Vec<UnscannedFrame>,
    /// Findings past the limit for one page, counted but not kept.
    pub omitted_issues: u32,
    /// The rules, and the guided tests, that were asked for and could not go over the whole page.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub incomplete: Vec<String>,
    /// Findings of the baseline that are gone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixed: Vec<Earlier>,
    /// Findings of the baseline that could not be looked for this time. They stay known in the next comparison.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<Earlier>,
    #[serde(skip)]
    pub screenshot: Option<Screenshot>,
}

/// A page of the baseline that a scan in trouble did not come to. Its findings stay known in the next comparison.
#[derive(Serialize, Deserialize, JsonSchema, Default)]
#[serde(rename_all = "camelCase", expecting = "a page")]
pub struct EarlierPage {
    pub url: String,
    pub name: Option<String>,
    pub viewport: Option<Viewport>,
    pub page_url: Option<String>,
    pub http_status: Option<u32>,
    #[serde(default)]
    pub selector: Vec<String>,
    pub data: Vec<Earlier>,
    #[serde(default, skip_serializing)]
    pub(crate) unchecked: Vec<Earlier>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Scanned,
    Failed,
}

/// In CSS pixels.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
}

/// For the HTML report only.
#[derive(Clone, Debug)]
pub struct Screenshot {
    pub jpeg: Vec<u8>,
    /// What the image covers, in CSS pixels. The image itself may be scaled.
    pub width: u32,
    pub height: u32,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub code: String,
    /// The cause and the way out.
    pub message: String,
    /// What was under way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// Where the browser was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The argument at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_seconds: Option<u32>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default)]
pub struct UnscannedFrame {
    pub selector: Vec<String>,
    pub url: String,
    pub reason: String,
}

/// One rule that one element fails.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    pub rule: String,
    pub description: String,
    pub help_text: String,
    pub help_url: String,
    pub tags: Vec<String>,
    /// The element's HTML.
    pub source: String,
    /// What is wrong with this element.
    pub summary: String,
    /// The path through frames and shadow roots.
    pub selector: Vec<String>,
    /// Null when the issue needs review.
    pub impact: Option<Impact>,
    /// The estimated impact of an issue that needs review.
    pub potential_impact: Option<Impact>,
    pub is_advanced: bool,
    pub is_needs_review: bool,
    pub is_best_practice: bool,
    pub is_manual: bool,
    /// axe-core's check results: mend one of `any`, and each of `all` and `none`.
    #[schemars(with = "serde_json::Value")]
    pub remediation: Option<Box<RawValue>>,
    /// ISO 8601.
    pub created_at: String,
    /// Names the fault within its page, from one run and one host to the next.
    pub fingerprint: String,
    /// W3C ACT rule ids.
    pub act_ids: Vec<String>,
    /// RGAA tests related to the rule: a hint, not a verdict.
    pub rgaa_tests: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 1))]
    pub confidence: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rect: Option<Rect>,
    /// Present when the scan had a baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Change>,
    /// The reason of the waiver that covers this issue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiver: Option<String>,
}

impl Issue {
    pub(crate) fn level(&self) -> Impact {
        self.impact.or(self.potential_impact).unwrap_or(Impact::Minor)
    }

    pub(crate) fn path(&self) -> String {
        self.selector.join(" >> ")
    }
}

/// Where the element is on the page's screenshot, in CSS pixels.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    New,
    Known,
}

/// A finding of the baseline.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(rename_all = "camelCase", expecting = "an issue")]
pub struct Earlier {
    pub rule: String,
    pub fingerprint: String,
    pub impact: Option<Impact>,
    #[serde(default)]
    pub help_text: String,
    #[serde(default)]
    pub selector: Vec<String>,
    #[serde(default)]
    pub source: String,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default)]
    pub is_advanced: bool,
    #[serde(default)]
    pub is_needs_review: bool,
    #[serde(default)]
    pub is_best_practice: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiver: Option<String>,
}

impl From<&Earlier> for Issue {
    fn from(earlier: &Earlier) -> Self {
        let Earlier { rule, fingerprint, impact, help_text, selector, source, tags, is_best_practice, .. } =
            earlier.clone();
        Self { rule, fingerprint, impact, help_text, selector, source, tags, is_best_practice, ..Self::default() }
    }
}
