//! One page in, findings out: cookies, navigation, steps, screenshot and axe-core, each under its
//! own time limit. It knows nothing of queues.

mod axe;
mod engine;
mod findings;
mod redact;
mod standards;
mod steps;
mod visit;

use std::{path::PathBuf, time::Duration};

use a11yfarm_browser::Page;
use a11yfarm_proto::{AdvancedRules, AnalyzeRequest, AnalyzeResponse, GuidedTestResult, PageResult, Policy};

pub use engine::AXE_CORE_VERSION;
use redact::Redactor;
use visit::Visit;

const DEFAULT_BROWSER_TIMEOUT_MS: u32 = 30_000;

/// A worker's own settings for scanning.
#[derive(Clone, Default)]
pub struct Scanner {
    /// Outranks the job's.
    pub browser_timeout_ms: Option<u32>,
    /// Holds further versions of axe-core.
    pub versions_dir: Option<PathBuf>,
}

impl Scanner {
    /// Scans in `page`, which must be fresh. It always ends, and its result holds no secret of the request.
    pub async fn scan(
        &self,
        page: &Page,
        request: &AnalyzeRequest,
        policy: &Policy,
        on_phase: &(dyn Fn(&str) + Sync),
    ) -> PageResult {
        let limit = self.browser_timeout_ms.or(policy.browser_timeout_ms).unwrap_or(DEFAULT_BROWSER_TIMEOUT_MS);
        let mut visit = Visit::new(page, request, policy, Duration::from_millis(limit.into()), on_phase);
        let mut error = visit.run(self.versions_dir.as_ref()).await.err();
        let mut analysis = visit.into_response();
        add_what_did_not_run(request, &mut analysis);

        let (redactor, mut url) = (Redactor::new(request), request.url.clone());
        redactor.response(&mut analysis);
        redactor.text(&mut url);
        error.iter_mut().for_each(|failure| redactor.failure(failure));
        findings::add_fingerprints(&mut analysis.issues);
        let findings = u32::try_from(analysis.issues.len()).unwrap_or(u32::MAX);
        PageResult { url, analysis: Some(analysis), error, findings, ..PageResult::default() }
    }
}

/// This version has no Advanced Rules and no guided tests, and must not look as if they had passed.
fn add_what_did_not_run(request: &AnalyzeRequest, response: &mut AnalyzeResponse) {
    response.advanced_rules = Some(AdvancedRules { value: "disabled".into(), source: "unavailable".into() });
    if request.advanced_rules.as_ref().is_some_and(|preset| preset != "disabled") {
        response
            .messages
            .push("Advanced Rules did not run: this version has none. All findings are axe-core's.".into());
    }
    for test in &request.igt_tools {
        let error = format!("The guided test {test} did not run: this version has none.");
        response.messages.push(error.clone());
        response.guided_tests.insert(test.clone(), GuidedTestResult { status: "error".into(), error });
    }
}
