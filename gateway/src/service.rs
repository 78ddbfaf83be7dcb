//! The service layer: validates requests, applies an organisation's settings and admits jobs.

use std::{collections::BTreeMap, mem::take, sync::Arc, time::Duration};

use a11yfarm_farm::{Farm, Submission, store::Windows};
use a11yfarm_proto::{
    AnalyzeRequest, FORMAT_VERSION, Failure, FailureCode, Job, JobRecord, JobState, ListFindingsRequest,
    ListFindingsResponse, Organisation, Page, PageResult, Policy, Result, ScanRequest, SubmitJobRequest,
    WatchJobRequest, submit_job_request::Work,
};
use async_trait::async_trait;
use prost::Message;

use crate::{Api, Limits, OrganisationSettings, api::Events, findings, organisation, validate, watch};

const MAX_IDEMPOTENCY_KEY_BYTES: usize = 256;

pub struct Service {
    pub farm: Farm,
    pub limits: Limits,
    pub organisations: BTreeMap<String, Organisation>,
    /// Private hosts that every organisation's pages may reach.
    pub allowed_hosts: Vec<String>,
    pub browser_timeout_ms: Option<u32>,
    /// `AXE_ADVANCED_RULES`.
    pub advanced_rules: Option<String>,
}

/// The service as one organisation sees it.
struct Session {
    service: Arc<Service>,
    organisation: Organisation,
}

impl Service {
    /// An organisation that the settings do not mention has the defaults.
    pub fn session(self: &Arc<Self>, name: &str) -> Result<Arc<dyn Api>> {
        let known = self.organisations.get(name).cloned();
        Ok(self.session_with(known.map_or_else(|| OrganisationSettings::default().into_organisation(name), Ok)?))
    }

    pub(crate) fn session_with(self: &Arc<Self>, organisation: Organisation) -> Arc<dyn Api> {
        Arc::new(Session { service: self.clone(), organisation })
    }
}

fn past_limit(field: &str, problem: String) -> Failure {
    FailureCode::LimitExceeded.because(format!("{field}: {problem}")).in_field(field)
}

/// A one-page job is a scan of one page, with the page's own fields split off.
fn as_scan(mut request: AnalyzeRequest) -> Result<ScanRequest> {
    validate::take_credentials(&mut request)?;
    let page = Page { url: take(&mut request.url), before: take(&mut request.before), ..Page::default() };
    Ok(ScanRequest { pages: vec![page], options: Some(request), ..ScanRequest::default() })
}

/// What tells a repeated request from another, without anything that a digest could give away.
fn identity(kind: &str, scan: &ScanRequest) -> Vec<u8> {
    let mut scan = scan.clone();
    scan.pages
        .iter_mut()
        .flat_map(|page| &mut page.before)
        .filter(|step| step.action == "fill")
        .for_each(|step| step.value = None);
    if let Some(options) = &mut scan.options {
        options.cookies.iter_mut().for_each(|cookie| cookie.value = None);
        options.headers.values_mut().for_each(String::clear);
        options.http_auth = None;
    }
    [kind.as_bytes(), &scan.encode_to_vec()].concat()
}

impl Session {
    fn farm(&self) -> &Farm {
        &self.service.farm
    }

    fn check_scan(&self, scan: &ScanRequest) -> Result<()> {
        let limits = &self.service.limits;
        let (pages, waiting) = (scan.pages.len(), self.windows(scan).max_waiting);
        for (limit, name) in [(limits.max_scan_pages.get(), "limits.maxScanPages"), (waiting, "maxWaitingPages")] {
            if pages > limit as usize {
                return Err(past_limit(
                    "pages",
                    format!("a scan takes at most {limit} pages ({name}), not {pages}; split it"),
                ));
            }
        }
        if scan.per_host() > limits.per_host.get() {
            return Err(past_limit("perHost", format!("is at most {} here (limits.perHost)", limits.per_host)));
        }
        let options = scan.options.clone().unwrap_or_default();
        let problems = [
            ("pages", pages == 0, "must list at least one page"),
            ("concurrency", scan.concurrency == Some(0), "must be at least 1"),
            ("perHost", scan.per_host == Some(0), "must be at least 1"),
            ("url", !options.url.is_empty(), "belongs to a page, not to a scan's options"),
            ("before", !options.before.is_empty(), "belongs to a page, not to a scan's options"),
            ("screenshot", options.screenshot.is_some(), "is for analyze, not for a scan"),
        ];
        problems
            .into_iter()
            .find(|(_, applies, _)| *applies)
            .map_or(Ok(()), |(field, _, problem)| Err(Failure::invalid(field, problem)))
    }

    fn windows(&self, scan: &ScanRequest) -> Windows {
        let limits = &self.service.limits;
        let per_organisation = self.organisation.max_active_pages.unwrap_or(limits.max_active_pages.get());
        Windows {
            per_job: scan.concurrency.unwrap_or(per_organisation),
            per_host: scan.per_host.unwrap_or(limits.per_host.get()),
            per_organisation,
            max_waiting: self.organisation.max_waiting_pages.unwrap_or(limits.max_waiting_pages.get()),
        }
    }

    fn record(&self, mut request: AnalyzeRequest, transient: bool) -> JobRecord {
        let service = &self.service;
        request.advanced_rules = request.advanced_rules.or_else(|| service.advanced_rules.clone());
        let policy = Policy {
            messages: organisation::apply(&self.organisation, &mut request),
            axe_core_version: self.organisation.axe_core_version.clone(),
            allowed_hosts: [&service.allowed_hosts[..], &self.organisation.allowed_hosts].concat(),
            browser_timeout_ms: service.browser_timeout_ms,
            page_timeout_seconds: service.limits.page_timeout_seconds.get(),
            max_findings: service.limits.max_findings.get(),
        };
        JobRecord { format_version: FORMAT_VERSION, request: Some(request), policy: Some(policy), transient }
    }
}

#[async_trait]
impl Api for Session {
    async fn submit(&self, request: SubmitJobRequest, transient: bool) -> Result<String> {
        let limits = &self.service.limits;
        if request.encoded_len() > limits.max_request_bytes.get() as usize {
            return Err(past_limit(
                "request",
                format!("takes at most {} bytes (limits.maxRequestBytes)", limits.max_request_bytes),
            ));
        }
        let key = request.idempotency_key;
        if key.len() > MAX_IDEMPOTENCY_KEY_BYTES {
            return Err(Failure::invalid("idempotencyKey", format!("takes at most {MAX_IDEMPOTENCY_KEY_BYTES} bytes")));
        }
        let (kind, mut scan) = match request.work {
            Some(Work::Analyze(request)) => (Job::ANALYZE, as_scan(*request)?),
            Some(Work::Scan(scan)) => (Job::SCAN, self.check_scan(&scan).map(|()| *scan)?),
            None => return Err(Failure::invalid("work", "give analyze or scan")),
        };
        for (index, page) in scan.pages.iter_mut().enumerate() {
            validate::page(&if kind == Job::SCAN { format!("pages[{index}].") } else { String::new() }, page, limits)?;
        }
        validate::options(scan.options.get_or_insert_default())?;

        let (organisation, pages) = (self.organisation.name.clone(), scan.pages.len());
        let submission = Submission {
            idempotency: (!key.is_empty()).then(|| (key, identity(kind, &scan))),
            windows: self.windows(&scan),
            record: self.record(scan.options.unwrap_or_default(), transient),
            pages: scan.pages,
            retention: Duration::from_secs(limits.retention_seconds.get().into()),
            organisation,
            kind,
        };
        let job_id = self.farm().submit(submission).await?;
        tracing::info!(job_id, kind, pages, organisation = self.organisation.name, "accepted");
        Ok(job_id)
    }

    async fn job(&self, id: &str) -> Result<Job> {
        self.farm().job(&self.organisation.name, id).await
    }

    async fn cancel(&self, id: &str) -> Result<Job> {
        self.farm().cancel(&self.organisation.name, id).await
    }

    async fn watch(self: Arc<Self>, request: WatchJobRequest) -> Result<Events> {
        Ok(watch::events(self.farm().clone(), self.organisation.name.clone(), request))
    }

    async fn result(&self, id: &str) -> Result<PageResult> {
        let job = self.job(id).await?;
        if job.kind != Job::ANALYZE {
            return Err(Failure::invalid("jobId", "is a scan: watch it or list its findings"));
        }
        match self.farm().outcomes(&job, 0, 1).await?.pop() {
            Some(outcome) => self.farm().result(outcome).await,
            None if job.state() == JobState::Cancelled => Err(FailureCode::Cancelled.because("The job was cancelled.")),
            None => {
                Err(FailureCode::JobNotFinished.because("The job has not ended yet. Watch it, or ask again later."))
            }
        }
    }

    async fn findings(&self, request: ListFindingsRequest) -> Result<ListFindingsResponse> {
        findings::list(self.farm(), &self.job(&request.job_id).await?, request).await
    }

    async fn organisation(&self) -> Result<Organisation> {
        Ok(self.organisation.clone())
    }
}
