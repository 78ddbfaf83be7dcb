//! A pre-audit's job, read back: its verdicts, its questions and the answers that stand.

use std::{mem::take, sync::Arc};

use a11yfarm_pre_audit::{
    Pictures, PreAudit, Unscanned,
    questionnaire::{Book, Progress, Questionnaire},
    sync::{self, Entered, SamplePage, Shelf, Visit, Visits},
};
use a11yfarm_proto::{
    AnalyzeResponse, Applied, Failure, FailureCode, GapKind, Job, JobState, Page, PageResult, PreAuditRequest, Result,
    Route, Subject,
};
use a11yfarm_rgaa::AuditType;
use a11yfarm_rgaa::judge::{Scanned, judge, v1};
use a11yfarm_site::secret::masked;

use crate::{
    Caller,
    ara::failure,
    export::{aside, each_page},
    validate::ensure,
};

pub struct Judged {
    pub job_id: String,
    /// With the answers in it.
    pub audit: PreAudit,
    pub(crate) questionnaire: Questionnaire,
    pub(crate) shelf: Shelf,
    pub(crate) book: Book,
    /// What people have entered in Ara, once that has been read.
    pub(crate) entered: Vec<Entered>,
    /// One for each of the audit's pages.
    visits: Vec<Visit>,
    /// The pages that failed once they were opened.
    failed: Vec<(SamplePage, Route)>,
}

/// What the stored pages say.
struct Measured {
    questionnaire: Questionnaire,
    visits: Vec<Visit>,
    failed: Vec<(SamplePage, Route)>,
}

impl Caller {
    pub async fn judge(&self, job: Job) -> Result<Judged> {
        match job.state() {
            JobState::Succeeded => {}
            JobState::Cancelled => {
                return Err(FailureCode::Cancelled.because("This pre-audit was cancelled. Run it again."));
            }
            state if state.has_ended() => return Err(Failure::invalid("jobId", "is not a pre-audit")),
            _ => return Err(FailureCode::JobNotFinished.because("The pre-audit has not ended yet. Ask again later.")),
        }
        let mut pages = Vec::new();
        let keep = |page: PageResult| {
            let is_audit = |analysis: &AnalyzeResponse| analysis.observed.is_some() || !analysis.observation.is_empty();
            let is_observed = page.error.is_some() || page.analysis.as_ref().is_some_and(is_audit);
            pages.push(page);
            ensure(is_observed, "jobId", "is not a pre-audit")
        };
        each_page(&self.api, &job, keep).await?;
        let Job { job_id, created_at, .. } = job;
        let Measured { questionnaire, visits, failed } = aside(move || measure(created_at, pages)).await??;
        let shelf = self.ara.records().shelf(&job_id, questionnaire.measured()).await.map_err(failure)?;
        let book = shelf.load().await.map_err(failure)?;
        let audit = questionnaire.under(&book).audit();
        Ok(Judged { job_id, audit, questionnaire, shelf, book, entered: Vec::new(), visits, failed })
    }
}

impl Judged {
    pub fn progress(&self) -> Progress<'_> {
        self.questionnaire.under(&self.book)
    }

    /// With what people have entered in Ara too, if that has been read.
    pub fn whole(&self) -> PreAudit {
        self.audit.clone().with_entered(&self.entered)
    }

    pub(crate) fn set_book(&mut self, book: Book) {
        if book != self.book {
            self.audit.pages = self.questionnaire.under(&book).audit().pages;
            self.book = book;
        }
    }

    pub(crate) fn visits(&self, request: &PreAuditRequest, are_listed: bool) -> Visits {
        let options = request.options.clone().unwrap_or_default();
        let has_login = request.login.is_some() || request.storage_state.is_some();
        let was_never_opened = |page: &&Page| {
            let is_it = |name: &str, url: &str| page.name == name && sync::same_address(&page.url, url);
            self.audit.unscanned.iter().any(|failed| is_it(&failed.name, &failed.url))
                && !self.failed.iter().any(|(failed, _)| is_it(&failed.name, &failed.url))
        };
        let unopened = request.pages.iter().filter(was_never_opened).map(|page| {
            let has_login = has_login && page.logged_in != Some(false);
            let route = options.for_page(page).route(page, has_login, masked);
            (SamplePage { name: page.name.clone(), url: page.url.clone() }, route)
        });
        let failed = self.failed.iter().cloned().chain(unopened).collect();
        Visits { made: self.visits.clone(), failed, are_listed }
    }

    /// A job that is taken up again may have scanned what this request could not.
    pub(crate) fn add_skipped(&mut self, mut skipped: Vec<Unscanned>) {
        let listed = self.audit.pages.iter().map(|page| (&page.name, &page.url));
        let listed: Vec<_> = listed.chain(self.audit.unscanned.iter().map(|page| (&page.name, &page.url))).collect();
        skipped.retain(|page| {
            let is_it = |(name, url): &(&String, &String)| {
                (name.is_empty() || **name == page.name) && sync::same_address(url, &page.url)
            };
            !listed.iter().any(is_it)
        });
        self.audit.unscanned.extend(skipped);
    }
}

fn measure(date: String, mut results: Vec<PageResult>) -> Result<Measured> {
    results.sort_by_key(|page| page.index);
    let (mut scanned, mut pictures, mut unscanned) = (Vec::new(), Vec::new(), Vec::new());
    let (mut visits, mut failed, mut exempt) = (Vec::new(), Vec::new(), Vec::new());
    let (mut audit_type, mut versions, mut messages) = (AuditType::Full, None, Vec::new());
    for PageResult { url, name, analysis, error, .. } in results {
        let mut analysis = analysis.unwrap_or_default();
        let Applied { audit_type: asked, route, .. } = analysis.applied.clone().unwrap_or_default();
        audit_type =
            AuditType::ALL.into_iter().find(|kind| Some(kind.as_str()) == asked.as_deref()).unwrap_or(audit_type);
        if let Some(error) = error {
            failed.extend(route.map(|route| (SamplePage { name: name.clone(), url: url.clone() }, route)));
            unscanned.push(Unscanned { name, url, code: error.code().name(), message: error.message });
            continue;
        }
        v1::upgrade(&mut analysis)
            .map_err(|_| FailureCode::Internal.because("This pre-audit cannot be read. Run it again."))?;
        messages.extend(analysis.messages.iter().map(|message| format!("{url}: {message}")));
        visits.push(Visit { route, limits: limits_of(&analysis), is_unsettled: !analysis.settled });
        let views = analysis.observed.as_mut().map(|observed| take(&mut observed.views)).unwrap_or_default();
        pictures.push((analysis.screenshot.take().unwrap_or_default().data, views));
        versions = versions.or(analysis.versions.take());
        exempt = analysis.applied.as_mut().map(|applied| take(&mut applied.exempt)).unwrap_or_default();
        scanned.push(Scanned { name, url, analysis });
    }
    let versions = versions
        .into_iter()
        .flat_map(|used| [("a11yfarm", used.a11yfarm), ("axe-core", used.axe_core), ("browser", used.browser)]);
    let pages = judge(&scanned, audit_type);
    let met: Vec<_> = pages.iter().flat_map(|page| page.inventory.items(Subject::TopExempted)).collect();
    let unmet = exempt.iter().filter(|it| met.iter().all(|item| item.fact("name") != it.name));
    messages.extend(
        unmet.map(|it| format!("The exemption {:?} matches nothing on any page: check its selector.", it.name)),
    );
    let audit = PreAudit {
        date,
        versions: versions.map(|(name, version)| (name.to_owned(), version)).collect(),
        messages,
        exempt,
        pictures: Arc::new(Pictures::new(pictures)),
        ..PreAudit::new(audit_type, pages, unscanned)
    };
    Ok(Measured { questionnaire: Questionnaire::new(audit), visits, failed })
}

/// What the gaps of a page touch, for a retest to tell whether it saw as much.
fn limits_of(analysis: &AnalyzeResponse) -> Vec<String> {
    let mut limits = Vec::new();
    for gap in &analysis.gaps {
        limits.extend(gap.rules.iter().cloned());
        limits.extend((!gap.selector.is_empty()).then(|| gap.selector.join(" ")));
        if gap.kind() == GapKind::OtherPage {
            // The path alone, which is the same on another host and with another session's query.
            limits.extend(url::Url::parse(&analysis.page_url).map(|url| url.path().to_owned()));
        }
    }
    limits
}
