//! One page in, findings out: cookies, navigation, steps, screenshot, axe-core, our own rules and the guided
//! tests, each under its own time limit. It knows nothing of queues.

mod act;
mod advanced;
mod arrive;
mod axe;
mod beyond;
mod catalogue;
mod engine;
mod findings;
mod frame;
mod guided;
mod landing;
mod login;
mod picture;
mod redact;
mod rehearsal;
mod rule_list;
mod standards;
mod steps;
mod survey;
mod suspect;
mod visit;

use std::{mem::take, path::PathBuf, time::Duration};

use a11yfarm_browser::Page;
use a11yfarm_proto::{AnalyzeRequest, FailureCode, LoginState, PageResult, Policy, Result};
use a11yfarm_rgaa::judge::Observation;
use a11yfarm_site::secret;
use tokio::task::{JoinError, spawn_blocking};

pub use advanced::model::Judge;
pub use arrive::prepare;
pub use engine::AXE_CORE_VERSION;
pub use landing::{Landing, Link};
pub use login::log_in;
pub use redact::Redactor;
pub use rehearsal::rehearse;
pub use rule_list::{ListedRule, list_rules};
use visit::Visit;

const DEFAULT_BROWSER_TIMEOUT_MS: u32 = 30_000;

/// A worker's own settings for scanning.
#[derive(Default)]
pub struct Scanner {
    /// Outranks the job's.
    pub browser_timeout_ms: Option<u32>,
    /// Holds further versions of axe-core.
    pub versions_dir: Option<PathBuf>,
    pub judge: Judge,
}

pub type Admit<'a> = dyn Fn(&Landing) -> Result<()> + Sync + 'a;

/// What a page gets from the scan that it is part of.
#[derive(Default)]
pub struct Within<'a> {
    pub login: Option<&'a LoginState>,
    /// May refuse the page once it has loaded.
    pub admit: Option<&'a Admit<'a>>,
    pub wants_links: bool,
}

impl Scanner {
    /// For a navigation, a step or a stage.
    pub fn limit(&self, policy: &Policy) -> Duration {
        let limit = self.browser_timeout_ms.or(policy.browser_timeout_ms).unwrap_or(DEFAULT_BROWSER_TIMEOUT_MS);
        Duration::from_millis(limit.into())
    }

    /// Scans in `page`, which must be fresh. It always ends, and its result holds no secret of the request.
    pub async fn scan(
        &self,
        page: &Page,
        request: &AnalyzeRequest,
        policy: &Policy,
        within: &Within<'_>,
        on_phase: &(dyn Fn(&str) + Sync),
    ) -> (PageResult, Vec<Link>) {
        let mut visit = Visit::new(self, page, (request, policy), within, on_phase);
        let error = visit.run().await.err();
        let (redactor, observation, links) = (visit.redactor(), visit.observation.take(), take(&mut visit.links));
        let result =
            PageResult { url: request.url.clone(), analysis: Some(visit.into_response()), error, ..Default::default() };
        // On a large page this would hold up the lease's heartbeat, which shares our task.
        let finished = spawn_blocking(move || finish(result, observation, &redactor)).await;
        let lost = |error: JoinError| PageResult {
            url: secret::redacted(&request.url),
            error: Some(FailureCode::Internal.because(error.to_string())),
            ..PageResult::default()
        };
        (finished.unwrap_or_else(lost), links)
    }
}

/// Fingerprints come after redaction, so that none is a secret's hash.
fn finish(mut result: PageResult, observation: Option<Observation>, redactor: &Redactor) -> PageResult {
    redactor.address(&mut result.url);
    result.error.iter_mut().for_each(|failure| redactor.failure(failure));
    let analysis = result.analysis.get_or_insert_default();
    redactor.response(analysis);
    findings::add_fingerprints(&mut analysis.issues);
    analysis.guided_tests.values_mut().for_each(|test| findings::add_fingerprints(&mut test.issues));
    if let Some(mut observation) = observation {
        redactor.observation(&mut observation);
        analysis.observation = serde_json::to_string(&survey::finish(observation, analysis)).unwrap_or_default();
    }
    result.findings = u32::try_from(a11yfarm_rules::all_issues(analysis).len()).unwrap_or(u32::MAX);
    result
}
