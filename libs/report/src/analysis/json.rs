//! The JSON of `analyze`. Fields are only ever added.

use std::collections::BTreeMap;

use a11yfarm_proto::{
    AdvancedRules, AnalyzeResponse, Changes, Failure, FailureCode, Gap, Issue, Timings, UnscannedFrame, Versions,
};
use serde::Serialize;
use serde_json::{Value, json};

pub use super::brief::within;
use super::{
    fold::{Depth, Entry, Folding, entries},
    guided::GuidedTest,
};

type Issues<'a> = Vec<Entry<'a, &'a Issue>>;

/// What a reader must not miss comes first, since a client may cut the end off.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Analysis<'a> {
    /// Present if the site showed a login form instead of the page: the findings are the form's.
    #[serde(skip_serializing_if = "Option::is_none")]
    login_required: Option<&'a str>,
    messages: &'a [String],
    gaps: &'a [Gap],
    job_id: &'a str,
    #[serde(flatten)]
    since: Option<Since<'a>>,
    /// By rule, where `data` has only examples.
    #[serde(skip_serializing_if = "Option::is_none")]
    counts: Option<&'a BTreeMap<String, usize>>,
    data: Data<'a>,
    /// The names of those that exploring reached.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    states: Vec<&'a str>,
    closed_widgets: u32,
    page_url: &'a str,
    advanced_rules: &'a Option<AdvancedRules>,
    http_status: Option<u32>,
    settled: bool,
    unscanned_frames: &'a [UnscannedFrame],
    omitted_issues: u32,
    standard: &'a str,
    timings: &'a Option<Timings>,
    versions: &'a Option<Versions>,
}

#[derive(Serialize)]
struct Since<'a> {
    changes: &'a Changes,
    fixed: Issues<'a>,
    known: Issues<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Data<'a> {
    Issues(Issues<'a>),
    WithGuidedTests {
        /// Absent in the second call of a selection.
        #[serde(skip_serializing_if = "Option::is_none")]
        axe: Option<Issues<'a>>,
        igt: BTreeMap<&'a str, GuidedTest<'a>>,
    },
}

impl<'a> From<&'a AnalyzeResponse> for Analysis<'a> {
    fn from(response: &'a AnalyzeResponse) -> Self {
        Self::folded(response, None, None)
    }
}

impl<'a> Analysis<'a> {
    /// `of_earlier` is for the findings that an earlier job had too.
    pub(super) fn folded(response: &'a AnalyzeResponse, folding: Option<Folding>, of_earlier: Option<Folding>) -> Self {
        let tests = response.guided_tests.iter();
        let igt: BTreeMap<_, _> = tests.map(|(name, test)| (&**name, GuidedTest::new(name, test, folding))).collect();
        let issues = entries(&response.issues, folding, |issue| issue);
        // Little more than its name is kept of a finding that has gone.
        let of_fixed = of_earlier.or(Some(Folding { depth: Depth::Bare, examples_per_rule: usize::MAX }));
        Self {
            login_required: response.messages.first().filter(|_| response.login_required).map(String::as_str),
            messages: &response.messages,
            gaps: &response.gaps,
            job_id: &response.job_id,
            since: response.changes.as_ref().map(|changes| Since {
                changes,
                fixed: entries(&response.fixed, of_fixed, |issue| issue),
                known: entries(&response.known, of_earlier, |issue| issue),
            }),
            counts: None,
            data: if igt.is_empty() {
                Data::Issues(issues)
            } else {
                Data::WithGuidedTests { axe: (!response.is_resumed).then_some(issues), igt }
            },
            states: response.states.iter().map(|state| state.name.as_str()).collect(),
            closed_widgets: response.closed_widgets,
            page_url: &response.page_url,
            advanced_rules: &response.advanced_rules,
            http_status: response.http_status,
            settled: response.settled,
            unscanned_frames: &response.unscanned_frames,
            omitted_issues: response.omitted_issues,
            standard: &response.standard,
            timings: &response.timings,
            versions: &response.versions,
        }
    }

    pub(super) fn with_counts(self, counts: &'a BTreeMap<String, usize>) -> Self {
        Self { counts: Some(counts), ..self }
    }
}

pub fn failed(error: &Failure, messages: &[String]) -> Value {
    let mut answer = json!({ "error": error, "messages": messages });
    // Where a caller of the two-call selection looks for that test's outcome.
    if matches!(error.code(), FailureCode::InvalidSelection | FailureCode::SessionExpired) {
        let test = json!({ "status": "error", "error": error.code().name(), "unknownIDs": error.unknown_ids });
        answer["data"] = json!({ "igt": { "interactive-elements": test } });
    }
    answer
}
