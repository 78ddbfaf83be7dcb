//! A pre-audit is a scan whose pages also bring what the RGAA needs. Its verdicts are worked out from the stored
//! pages whenever they are asked for, so it lasts as long as its job does.

use std::{collections::BTreeSet, io::Cursor, sync::Arc};

use a11yfarm_ara::{Audit, EditId};
use a11yfarm_pre_audit::{
    PreAudit, Unscanned,
    sync::{self, Auditor, Outcome, Retest, SamplePage, Visit, Visits},
};
use a11yfarm_proto::{
    AnalyzeResponse, Applied, Failure, FailureCode, GapKind, Job, JobState, Page, PageResult, PreAuditRequest, Result,
    Route, ScanRequest, Site, ara_work::Write,
};
use a11yfarm_rgaa::judge::{Rect, Scanned, judge, v1};
use a11yfarm_rgaa::{AuditType, Locale};
use a11yfarm_site::secret::masked;
use image::ImageFormat;
use serde_json::json;

use crate::{
    Call, Caller, Listener,
    ara::failure,
    export::{aside, each_page},
    validate::ensure,
};

/// Around a cropped element, in CSS pixels.
const MARGIN: f64 = 8.0;
const MAX_CROP_SIDE: u32 = 640;

pub struct Judged {
    pub job_id: String,
    pub audit: PreAudit,
    /// One for each of the audit's pages.
    visits: Vec<Visit>,
    /// The pages that failed once they were opened.
    failed: Vec<(SamplePage, Route)>,
    /// A JPEG for each of the audit's pages, empty if there is none.
    pictures: Arc<[Vec<u8>]>,
}

#[derive(Default)]
pub struct Delivered {
    /// What was, or would be, written.
    pub outcome: Option<Result<Outcome>>,
    /// Given even if the write then failed, since nothing else leads to that audit.
    pub created: Option<EditId>,
}

pub fn locale(given: Option<&str>) -> Result<Locale> {
    let locale = given.map_or(Some(Locale::default()), Locale::of_tag);
    locale.ok_or_else(|| Failure::invalid("locale", "must be one of fr, en"))
}

pub(crate) fn edit_id(field: &str, given: Option<&str>) -> Result<Option<EditId>> {
    given.map(|id| id.parse().map_err(|error| Failure::invalid(field, error))).transpose()
}

impl Caller {
    pub async fn start_pre_audit(&self, request: &PreAuditRequest) -> Result<Call<'_>> {
        let id = edit_id("ara", request.ara.as_deref())?;
        locale(request.locale.as_deref())?;
        ensure(id.is_none() || request.create.is_none(), "create", "cannot be given with an existing audit; keep one")?;
        ensure(!request.write || id.is_some() || request.create.is_some(), "write", "needs an Ara audit, or create")?;
        ensure(request.create.as_ref().is_none_or(|new| !new.name.trim().is_empty()), "create.name", "is required")?;
        if let Some(job_id) = &request.job_id {
            return Ok(self.join(job_id.clone()));
        }
        let (mut pages, mut audit_type) = (request.pages.clone(), request.audit_type.clone());
        if let Some(id) = &id {
            let (audit, retest) = self.retest(id, request).await?;
            audit_type.get_or_insert(audit.audit_type.as_str().to_owned());
            if retest.pages.is_empty() {
                return Err(nothing_to_scan(&retest.skipped));
            }
            pages = retest.pages;
        }
        ensure(!pages.is_empty(), "pages", "must list at least one page, unless an Ara audit is given")?;
        let scan = ScanRequest {
            pages,
            options: request.options.clone(),
            site: Some(Site {
                login: request.login.clone(),
                storage_state: request.storage_state.clone(),
                ..Site::default()
            }),
            audit_type: audit_type.or(Some(AuditType::Full.as_str().to_owned())),
            ..ScanRequest::default()
        };
        let call = self.start_scan(scan, String::new()).await?;
        self.remember(id.as_ref(), &call.id).await?;
        Ok(call)
    }

    async fn retest(&self, id: &EditId, request: &PreAuditRequest) -> Result<(Audit, Retest)> {
        let client = self.ara.client().map_err(failure)?;
        let audit = client.audit(id).await.map_err(failure)?;
        let record = self.ara.records().load(&client, &audit).await.map_err(failure)?;
        let retest = Retest::of(request, &audit, &record).map_err(failure)?;
        Ok((audit, retest))
    }

    async fn remember(&self, id: Option<&EditId>, job_id: &str) -> Result<()> {
        let Some(id) = id else { return Ok(()) };
        self.api.name_job(job_id, &self.ara.digest(id)).await.map(drop)
    }

    /// The latest pre-audit that was run for an Ara audit.
    pub(crate) async fn pre_audit_of(&self, id: &EditId) -> Result<Job> {
        self.api.find_job(&self.ara.digest(id)).await.map_err(|failure| match failure.code() {
            FailureCode::JobNotFound => {
                FailureCode::JobNotFound.because("This audit has no pre-audit, or it has expired. Run pre_audit.")
            }
            _ => failure,
        })
    }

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
        aside(move || Judged::new(job, pages)).await?
    }

    /// Compares with Ara, or writes to it, as far as the request asks.
    pub async fn deliver(
        &self,
        request: &PreAuditRequest,
        judged: &mut Judged,
        listener: &dyn Listener,
    ) -> Result<Delivered> {
        let (mut delivered, mut site_address) = (Delivered::default(), Ok(()));
        if request.create.is_some() || request.ara.is_some() {
            // A job of version 1 does not say whether a cookie, a header or a fill step led to a page.
            for (page, visit) in judged.audit.pages.iter_mut().zip(&judged.visits) {
                page.logged_in |= visit.route.is_none();
            }
        }
        if let Some(new) = &request.create {
            ensure(!judged.audit.pages.is_empty(), "create", "no page could be scanned, so no audit was created")?;
            let auditor = Auditor { name: Some(new.auditor_name.clone()), email: new.auditor_email.clone() };
            let (client, audit) = (self.ara.client().map_err(failure)?, &judged.audit);
            let created = sync::create(&client, &new.name, &auditor, audit.audit_type, &audit.sample_pages()).await;
            let created = created.map_err(failure)?;
            site_address = sync::set_site_address(&client, &created).await;
            delivered.created = Some(created.edit_unique_id);
        }
        if let Some(id) = delivered.created.clone().or(edit_id("ara", request.ara.as_deref())?) {
            let mut outcome = self.send(id, request, judged, listener).await;
            if let (Ok(outcome), Err(error)) = (&mut outcome, site_address) {
                let error = error.redacted();
                outcome
                    .messages
                    .push(format!("The site's address was not set: give procedureUrl with the statement. {error}"));
            }
            delivered.outcome = Some(outcome);
        }
        Ok(delivered)
    }

    async fn send(
        &self,
        id: EditId,
        request: &PreAuditRequest,
        judged: &mut Judged,
        listener: &dyn Listener,
    ) -> Result<Outcome> {
        self.remember(Some(&id), &judged.job_id).await?;
        let client = self.ara.client().map_err(failure)?;
        let visits = judged.visits(request);
        if request.create.is_none() {
            let (_, retest) = self.retest(&id, request).await?;
            judged.add_skipped(retest.skipped);
        }
        let is_written = request.write || request.create.is_some();
        let mut wanted = if request.upload_screenshots { sync::wanted_crops(&judged.audit) } else { Vec::new() };
        wanted.retain(|crop| request.keep_text || !judged.audit.pages[crop.page].logged_in);
        let images = judged.crops(wanted.iter().map(|crop| (crop.page, crop.rect)).collect()).await?;
        let crops = wanted
            .iter()
            .zip(images)
            .filter_map(|(crop, jpeg)| Some(sync::Screenshot { page: crop.page, rect: crop.rect, jpeg: jpeg? }));
        let options = sync::Options {
            keep_text: request.keep_text,
            crops: crops.collect(),
            locale: locale(request.locale.as_deref())?,
        };
        let change = sync::Request::new(id, &judged.audit, visits, options);
        if !is_written {
            return sync::preview(&client, &self.ara.records(), &change).await.map_err(failure);
        }
        self.write_to_ara(&change.edit_id, Write::PreAudit(json!(change).to_string()), listener).await
    }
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

fn nothing_to_scan(skipped: &[Unscanned]) -> Failure {
    let lines: Vec<_> =
        skipped.iter().map(|page| format!("{:?} ({}): {}", page.name, page.url, page.message)).collect();
    let codes = [FailureCode::LoginRequired, FailureCode::StepFailed];
    let code = codes.into_iter().find(|code| skipped.iter().any(|page| page.code == code.name()));
    code.unwrap_or(FailureCode::InvalidArgument)
        .because(format!("No page of this audit can be scanned, so nothing was changed.\n{}", lines.join("\n")))
}

impl Judged {
    fn visits(&self, request: &PreAuditRequest) -> Visits {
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
        Visits { made: self.visits.clone(), failed, are_listed: !request.pages.is_empty() }
    }

    /// A job that is taken up again may have scanned what this request could not.
    fn add_skipped(&mut self, mut skipped: Vec<Unscanned>) {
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

    fn new(job: Job, mut results: Vec<PageResult>) -> Result<Self> {
        results.sort_by_key(|page| page.index);
        let (mut scanned, mut pictures, mut unscanned) = (Vec::new(), Vec::new(), Vec::new());
        let (mut visits, mut failed) = (Vec::new(), Vec::new());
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
            pictures.push(analysis.screenshot.take().unwrap_or_default().data);
            versions = versions.or(analysis.versions.take());
            scanned.push(Scanned { name, url, analysis });
        }
        let versions = versions
            .into_iter()
            .flat_map(|used| [("a11yfarm", used.a11yfarm), ("axe-core", used.axe_core), ("browser", used.browser)]);
        let audit = PreAudit {
            date: job.created_at,
            versions: versions.map(|(name, version)| (name.to_owned(), version)).collect(),
            messages,
            ..PreAudit::new(audit_type, judge(&scanned, audit_type), unscanned)
        };
        Ok(Self { job_id: job.job_id, audit, visits, failed, pictures: pictures.into() })
    }

    /// For each page and rectangle, a JPEG, unless it lies outside that page's picture.
    pub(crate) async fn crops(&self, wanted: Vec<(usize, Rect)>) -> Result<Vec<Option<Vec<u8>>>> {
        let pictures = self.pictures.clone();
        let cut = move || {
            let decode = |jpeg: &Vec<u8>| image::load_from_memory_with_format(jpeg, ImageFormat::Jpeg).ok();
            let mut crops = vec![None; wanted.len()];
            for page in BTreeSet::from_iter(wanted.iter().map(|(page, _)| *page)) {
                let Some(picture) = pictures.get(page).and_then(decode) else { continue };
                for (place, (_, rect)) in wanted.iter().enumerate().filter(|(_, (of, _))| *of == page) {
                    crops[place] = crop(&picture, *rect);
                }
            }
            crops
        };
        aside(cut).await
    }
}

fn crop(picture: &image::DynamicImage, rect: Rect) -> Option<Vec<u8>> {
    let (x, y) = ((rect.x - MARGIN) as u32, (rect.y - MARGIN) as u32);
    let (right, bottom) = ((rect.x + rect.width + MARGIN) as u32, (rect.y + rect.height + MARGIN) as u32);
    let mut part = picture.crop_imm(x, y, right.checked_sub(x)?, bottom.checked_sub(y)?);
    if part.width().min(part.height()) == 0 {
        return None;
    }
    if part.width().max(part.height()) > MAX_CROP_SIDE {
        part = part.thumbnail(MAX_CROP_SIDE, MAX_CROP_SIDE);
    }
    let mut jpeg = Cursor::new(Vec::new());
    part.write_to(&mut jpeg, ImageFormat::Jpeg).ok().map(|()| jpeg.into_inner())
}
