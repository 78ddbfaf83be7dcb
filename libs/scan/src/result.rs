//! From a visit to a result that holds no secret.

use std::mem::take;

use a11yfarm_browser::Page;
use a11yfarm_proto::{AnalyzeRequest, FailureCode, PageResult, Policy};
use a11yfarm_site::secret;
use tokio::task::{JoinError, spawn_blocking};

use crate::{
    issues::add_fingerprints,
    landing::Link,
    redact::Redactor,
    scanner::{Scanner, Within},
    visit::Visit,
};

impl Scanner {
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
        let (redactor, links) = (visit.redactor(), take(&mut visit.links));
        let lookup = match visit.lookup.take().filter(|_| error.is_none()) {
            Some(lookup) => Box::pin(lookup.close(&links, &redactor)).await,
            None => None,
        };
        let result =
            PageResult { url: request.url.clone(), analysis: Some(visit.into_response()), error, ..Default::default() };
        // On a large page this would hold up the lease's heartbeat, which shares our task.
        let finished = spawn_blocking(move || finish(result, &redactor)).await;
        let lost = |error: JoinError| PageResult {
            url: secret::redacted(&request.url),
            error: Some(FailureCode::Internal.because(error.to_string())),
            ..PageResult::default()
        };
        let result = finished.unwrap_or_else(lost);
        if let Some((lookup, analysis)) = lookup.zip(result.analysis.as_ref()) {
            Box::pin(lookup.keep(analysis)).await;
        }
        (result, links)
    }
}

/// Fingerprints come after redaction, so that none is a secret's hash.
fn finish(mut result: PageResult, redactor: &Redactor) -> PageResult {
    redactor.address(&mut result.url);
    result.error.iter_mut().for_each(|failure| redactor.failure(failure));
    let analysis = result.analysis.get_or_insert_default();
    redactor.response(analysis);
    add_fingerprints(&mut analysis.issues);
    analysis.guided_tests.values_mut().for_each(|test| add_fingerprints(&mut test.issues));
    result.findings = u32::try_from(a11yfarm_rules::all_issues(analysis).len()).unwrap_or(u32::MAX);
    result
}
