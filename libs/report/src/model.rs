//! The JSON report. Fields are only ever added; anything else raises `FORMAT_VERSION`.

use std::ops::Deref;

use a11yfarm_proto::{
    Conditions, Failure, Gap, Impact, Issue, Location, Screenshot, State, UnscannedFrame, contract::DEFAULT_VIEWPORT,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const FORMAT_VERSION: u32 = 1;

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
    /// The visitor's, unless they are the usual ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conditions: Option<Conditions>,
    /// The part of the page that its entry asked for, if not all of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub selector: Vec<String>,
    /// What its state rests on: `credential`, and a digest of each step that acted on it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reached_by: Vec<String>,
    /// On a page of the scanning machine: the first few exceptions of its scripts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub script_errors: Vec<String>,
    /// One issue for each rule and element, known and waived ones included.
    pub data: Vec<Finding>,
    /// Findings that it has too, and that are shown once: in `data` of the same page under other conditions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<Earlier>,
    /// Those that exploring reached. A component that several pages share is explored on one of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<State>,
    /// Without exploring: the menus, tabs, dialogs and disclosures that were left closed.
    #[serde(default)]
    pub closed_widgets: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
    pub messages: Vec<String>,
    pub http_status: Option<u32>,
    /// False if the page was still changing when it was scanned.
    pub settled: bool,
    pub unscanned_frames: Vec<UnscannedFrame>,
    /// Findings past the limit for one page, counted but not kept.
    pub omitted_issues: u32,
    /// What was asked for and not measured. Each one's message is also in `messages`.
    pub gaps: Vec<Gap>,
    /// The rules that its gaps name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub incomplete: Vec<String>,
    /// Findings of the baseline that are gone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixed: Vec<Earlier>,
    /// Findings of the baseline that could not be looked for this time. They stay known in the next comparison.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<Earlier>,
    /// A JPEG, for the HTML report only.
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conditions: Option<Conditions>,
    pub page_url: Option<String>,
    pub http_status: Option<u32>,
    #[serde(default)]
    pub selector: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reached_by: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub script_errors: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<State>,
    pub data: Vec<Earlier>,
    #[serde(default, skip_serializing)]
    pub(crate) unchecked: Vec<Earlier>,
    #[serde(default, skip_serializing)]
    pub(crate) shared: Vec<Earlier>,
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

impl Viewport {
    /// That of a page that names none.
    pub(crate) const DEFAULT: Self = Self { width: DEFAULT_VIEWPORT.0 as u32, height: DEFAULT_VIEWPORT.1 as u32 };
}

/// An issue of `analyze`, and where it stands in this scan.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
pub struct Finding {
    #[serde(flatten)]
    pub issue: Issue,
    /// Present when the scan had a baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Change>,
}

impl From<Issue> for Finding {
    fn from(issue: Issue) -> Self {
        Self { issue, baseline: None }
    }
}

impl Deref for Finding {
    type Target = Issue;

    fn deref(&self) -> &Issue {
        &self.issue
    }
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
    /// Where it was written then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<State>,
}

impl Earlier {
    pub(crate) fn counts(&self) -> bool {
        !self.is_needs_review && self.waiver.is_none()
    }
}

impl From<&Issue> for Earlier {
    fn from(issue: &Issue) -> Self {
        let Issue { rule, fingerprint, help_text, selector, source, tags, waiver, location, state, .. } = issue.clone();
        let Issue { is_advanced, is_needs_review, is_best_practice, .. } = *issue;
        let impact = issue.known_impact();
        Self {
            rule,
            fingerprint,
            impact,
            help_text,
            selector,
            source,
            tags,
            is_advanced,
            is_needs_review,
            is_best_practice,
            waiver,
            location,
            state,
        }
    }
}

impl From<&Earlier> for Finding {
    fn from(earlier: &Earlier) -> Self {
        let Earlier { rule, fingerprint, help_text, selector, source, tags, is_best_practice, location, state, .. } =
            earlier.clone();
        let impact = earlier.impact.map(|impact| impact.to_string());
        Issue {
            rule,
            fingerprint,
            impact,
            help_text,
            selector,
            source,
            tags,
            is_best_practice,
            location,
            state,
            ..Issue::default()
        }
        .into()
    }
}
