//! The JSON of `analyze`. Fields are only ever added.

use std::collections::BTreeMap;

use a11yfarm_proto::{
    AdvancedRules, AnalyzeResponse, Failure, FailureCode, Gap, Issue, Timings, UnscannedFrame, Versions,
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::guided::GuidedTest;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Analysis<'a> {
    /// Present if the site showed a login form instead of the page: the findings are the form's.
    #[serde(skip_serializing_if = "Option::is_none")]
    login_required: Option<&'a str>,
    /// One issue for each rule and element. With igtTools, an object that holds them under `axe`.
    data: Data<'a>,
    /// The address after redirects and steps.
    page_url: &'a str,
    advanced_rules: &'a Option<AdvancedRules>,
    /// Read these: they say when the page was not the one meant, or not all of it was scanned.
    messages: &'a [String],
    http_status: Option<u32>,
    /// False if the page was still changing when it was scanned.
    settled: bool,
    unscanned_frames: &'a [UnscannedFrame],
    /// Findings past the limit for one page.
    omitted_issues: u32,
    /// What was asked for and not measured: no finding there does not mean no fault.
    gaps: &'a [Gap],
    standard: &'a str,
    timings: &'a Option<Timings>,
    versions: &'a Option<Versions>,
    /// For list_findings.
    job_id: &'a str,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Data<'a> {
    Issues(&'a [Issue]),
    WithGuidedTests {
        /// Absent in the second call of a selection.
        #[serde(skip_serializing_if = "Option::is_none")]
        axe: Option<&'a [Issue]>,
        igt: BTreeMap<&'a str, GuidedTest<'a>>,
    },
}

impl<'a> From<&'a AnalyzeResponse> for Analysis<'a> {
    fn from(response: &'a AnalyzeResponse) -> Self {
        let igt: BTreeMap<_, _> =
            response.guided_tests.iter().map(|(name, test)| (name.as_str(), GuidedTest::new(name, test))).collect();
        let axe = (!response.is_resumed).then_some(&response.issues[..]);
        Self {
            login_required: response.messages.first().filter(|_| response.login_required).map(String::as_str),
            data: if igt.is_empty() { Data::Issues(&response.issues) } else { Data::WithGuidedTests { axe, igt } },
            page_url: &response.page_url,
            advanced_rules: &response.advanced_rules,
            messages: &response.messages,
            http_status: response.http_status,
            settled: response.settled,
            unscanned_frames: &response.unscanned_frames,
            omitted_issues: response.omitted_issues,
            gaps: &response.gaps,
            standard: &response.standard,
            timings: &response.timings,
            versions: &response.versions,
            job_id: &response.job_id,
        }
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
