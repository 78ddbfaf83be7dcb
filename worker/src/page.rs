//! Scans one page of a job.

use a11yfarm_farm::Work;
use a11yfarm_proto::{Failure, FailureCode, Job, PageResult};

use crate::Worker;

pub async fn scan(worker: &Worker, kind: &str, work: &Work, on_phase: &(dyn Fn(&str) + Sync)) -> PageResult {
    let tab = if work.alone { worker.pool.tab_alone().await } else { worker.pool.tab().await };
    let mut result = match tab {
        Ok(tab) => worker.scanner.scan(&tab, &work.request, &work.policy, on_phase).await,
        Err(failure) => {
            let url = work.request.url.clone();
            let error = Failure { step: Some("launch".into()), url: Some(url.clone()), ..failure };
            return PageResult { url, error: Some(error), ..PageResult::default() };
        }
    };
    // Someone who names one page may mean its error page. Among many, it would pass for a clean one.
    if let Some(analysis) =
        result.analysis.as_mut().filter(|analysis| kind == Job::SCAN && analysis.http_status() >= 400)
    {
        let (status, url) = (analysis.http_status(), analysis.page_url.clone());
        let failure = FailureCode::HttpError.because(format!("The server answered HTTP {status} at {url}."));
        result.error = Some(Failure { step: Some("navigation".into()), url: Some(url), ..failure });
        (analysis.issues, analysis.messages, result.findings) = (Vec::new(), Vec::new(), 0);
    }
    result
}
