//! The JSON of `analyze` and `scan`. Fields are only ever added.

use std::collections::BTreeMap;

use a11yfarm_proto::{
    AdvancedRules, AnalyzeResponse, Failure, GuidedTestResult, Issue, PageResult, Timings, UnscannedFrame, Versions,
};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Analysis<'a> {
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
    WithGuidedTests { axe: &'a [Issue], igt: &'a BTreeMap<String, GuidedTestResult> },
}

impl<'a> From<&'a AnalyzeResponse> for Analysis<'a> {
    fn from(response: &'a AnalyzeResponse) -> Self {
        let (axe, igt) = (&response.issues, &response.guided_tests);
        Self {
            data: if igt.is_empty() { Data::Issues(axe) } else { Data::WithGuidedTests { axe, igt } },
            page_url: &response.page_url,
            advanced_rules: &response.advanced_rules,
            messages: &response.messages,
            http_status: response.http_status,
            settled: response.settled,
            unscanned_frames: &response.unscanned_frames,
            omitted_issues: response.omitted_issues,
            standard: &response.standard,
            timings: &response.timings,
            versions: &response.versions,
            job_id: &response.job_id,
        }
    }
}

#[derive(Serialize)]
pub struct Failed<'a> {
    pub error: &'a Failure,
    pub messages: &'a [String],
}

/// What `scan` adds up.
#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub pages: usize,
    pub scanned: usize,
    pub failed: usize,
    pub findings: usize,
    /// The scan ended before every page had.
    pub partial: bool,
    pub versions: Option<Versions>,
}

impl Summary {
    pub fn add(&mut self, result: &PageResult) {
        *(if result.error.is_some() { &mut self.failed } else { &mut self.scanned }) += 1;
        self.findings += result.findings as usize;
        if self.versions.is_none() {
            self.versions = result.analysis.as_ref().and_then(|analysis| analysis.versions.clone());
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ScanPage<'a> {
    url: &'a str,
    page_url: &'a str,
    status: &'static str,
    data: &'a [Issue],
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a Failure>,
    messages: &'a [String],
    http_status: Option<u32>,
    settled: bool,
    unscanned_frames: &'a [UnscannedFrame],
}

impl<'a> From<&'a PageResult> for ScanPage<'a> {
    fn from(result: &'a PageResult) -> Self {
        let (analysis, error) = (result.analysis.as_ref(), result.error.as_ref());
        let reached = analysis.map(|analysis| &analysis.page_url).filter(|url| !url.is_empty());
        Self {
            url: &result.url,
            page_url: reached.or(error.and_then(|error| error.url.as_ref())).unwrap_or(&result.url),
            status: if error.is_some() { "failed" } else { "scanned" },
            data: analysis.map_or(&[], |analysis| &analysis.issues),
            error,
            messages: analysis.map_or(&[], |analysis| &analysis.messages),
            http_status: analysis.and_then(|analysis| analysis.http_status),
            settled: analysis.is_some_and(|analysis| analysis.settled),
            unscanned_frames: analysis.map_or(&[], |analysis| &analysis.unscanned_frames),
        }
    }
}
