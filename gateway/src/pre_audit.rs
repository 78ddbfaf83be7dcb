//! A pre-audit is a scan whose pages also bring what the RGAA needs. Its verdicts are worked out from the stored
//! pages whenever they are asked for, so it lasts as long as its job does.

use a11yfarm_ara::{Audit, EditId};
use a11yfarm_pre_audit::{
    Unscanned,
    sync::{self, Auditor, Delivery, Outcome, Record, Retest},
};
use a11yfarm_proto::{
    AnalyzeRequest, Exemption, Failure, FailureCode, Job, PreAuditRequest, Result, ScanRequest, Site, ara_work::Write,
};
use a11yfarm_rgaa::{AuditType, Locale};
use serde_json::json;

pub use crate::judged::Judged;
use crate::{Call, Caller, Listener, ara::failure, export::aside, validate::ensure};

const MAX_EXEMPTIONS: usize = 50;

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

pub fn edit_id(field: &str, given: Option<&str>) -> Result<Option<EditId>> {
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
        let mut exempt = request.exempt.clone();
        check_exemptions(&exempt)?;
        if let Some(id) = &id {
            let (audit, record) = self.audit_and_record(id).await?;
            let retest = Retest::of(request, &audit, &record).map_err(failure)?;
            if exempt.is_empty() {
                exempt = record.exempt;
            }
            audit_type.get_or_insert(audit.audit_type.as_str().to_owned());
            if retest.pages.is_empty() {
                return Err(nothing_to_scan(&retest.skipped));
            }
            pages = retest.pages;
        }
        ensure(!pages.is_empty(), "pages", "must list at least one page, unless an Ara audit is given")?;
        let scan = ScanRequest {
            pages,
            options: Some(AnalyzeRequest { exempt, ..request.options.clone().unwrap_or_default() }),
            site: Some(Site {
                login: request.login.clone(),
                storage_state: request.storage_state.clone(),
                allow_status: request.allow_status.clone(),
                ..Site::default()
            }),
            audit_type: audit_type.or(Some(AuditType::Full.as_str().to_owned())),
            ..ScanRequest::default()
        };
        let call = self.start_scan(scan, String::new()).await?;
        self.remember(id.as_ref(), &call.id).await?;
        Ok(call)
    }

    pub(crate) async fn audit_and_record(&self, id: &EditId) -> Result<(Audit, Record)> {
        let client = self.ara.client().map_err(failure)?;
        let audit = client.audit(id).await.map_err(failure)?;
        let record = self.ara.records().load(&client, &audit).await.map_err(failure)?;
        Ok((audit, record))
    }

    async fn remember(&self, id: Option<&EditId>, job_id: &str) -> Result<()> {
        let Some(id) = id else { return Ok(()) };
        self.api.name_job(job_id, &self.ara.digest(id)).await.map(drop)
    }

    /// The latest pre-audit that was run for an Ara audit.
    pub async fn pre_audit_of(&self, id: &EditId) -> Result<Job> {
        self.api.find_job(&self.ara.digest(id)).await.map_err(|failure| match failure.code() {
            FailureCode::JobNotFound => {
                FailureCode::JobNotFound.because("This audit has no pre-audit, or it has expired. Run pre_audit.")
            }
            _ => failure,
        })
    }

    /// Compares with Ara, or writes to it, as far as the request asks.
    pub async fn deliver(
        &self,
        request: &PreAuditRequest,
        judged: &mut Judged,
        listener: &dyn Listener,
    ) -> Result<Delivered> {
        let (mut delivered, mut site_address) = (Delivered::default(), Ok(()));
        if let Some(new) = &request.create {
            ensure(!judged.audit.pages.is_empty(), "create", "no page could be scanned, so no audit was created")?;
            let auditor = Auditor { name: Some(new.auditor_name.clone()), email: new.auditor_email.clone() };
            let (client, audit) = (self.ara.client().map_err(failure)?, &judged.audit);
            let created = sync::create(&client, &new.name, &auditor, audit.audit_type, &audit.sample_pages()).await;
            let created = created.map_err(failure)?;
            site_address = sync::describe_site(&client, &created, audit).await;
            delivered.created = Some(created.edit_unique_id);
        }
        if let Some(id) = delivered.created.clone().or(edit_id("ara", request.ara.as_deref())?) {
            let PreAuditRequest { keep_text, upload_screenshots, .. } = *request;
            let delivery = Delivery { keep_text, upload_screenshots, are_listed: !request.pages.is_empty() };
            let mut outcome = self.send(id, request, delivery, judged, listener).await;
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

    pub(crate) async fn send(
        &self,
        id: EditId,
        request: &PreAuditRequest,
        delivery: Delivery,
        judged: &mut Judged,
        listener: &dyn Listener,
    ) -> Result<Outcome> {
        self.remember(Some(&id), &judged.job_id).await?;
        let is_written = request.write || request.create.is_some();
        let (audit, record) = self.audit_and_record(&id).await?;
        self.tie(judged, &id, &record, is_written.then_some(delivery)).await?;
        let visits = judged.visits(request, delivery.are_listed);
        if request.create.is_none() {
            judged.add_skipped(Retest::of(request, &audit, &record).map_err(failure)?.skipped);
        }
        let mut audit = judged.audit.clone();
        // A job of version 1 does not say whether a cookie, a header or a fill step led to a page.
        audit.pages.iter_mut().zip(&visits.made).for_each(|(page, visit)| page.logged_in |= visit.route.is_none());
        let mut wanted = if delivery.upload_screenshots { sync::wanted_crops(&audit) } else { Vec::new() };
        wanted.retain(|crop| delivery.keep_text || !audit.pages[crop.page].logged_in);
        let pictures = audit.pictures.clone();
        let cut = move || {
            let crops = pictures.crops(wanted.iter().map(|crop| (crop.page, crop.rect)));
            let shot = |crop: &sync::WantedCrop| {
                Some(sync::Screenshot {
                    page: crop.page,
                    rect: crop.rect,
                    jpeg: crops.get(crop.page, crop.rect)?.to_vec(),
                })
            };
            wanted.iter().filter_map(shot).collect()
        };
        let options = sync::Options {
            keep_text: delivery.keep_text,
            crops: aside(cut).await?,
            locale: locale(request.locale.as_deref())?,
        };
        let change = sync::Request::new(id, &audit, visits, options);
        if !is_written {
            let client = self.ara.client().map_err(failure)?;
            return sync::preview(&client, &self.ara.records(), &change).await.map_err(failure);
        }
        self.write_to_ara(&change.edit_id, Write::PreAudit(json!(change).to_string()), listener).await
    }
}

fn check_exemptions(exempt: &[Exemption]) -> Result<()> {
    ensure(exempt.len() <= MAX_EXEMPTIONS, "exempt", format!("takes at most {MAX_EXEMPTIONS} entries"))?;
    for (index, it) in exempt.iter().enumerate() {
        ensure(!it.name.trim().is_empty(), &format!("exempt[{index}].name"), "is required: the statement lists it")?;
        ensure(!it.selector.trim().is_empty(), &format!("exempt[{index}].selector"), "is required")?;
    }
    Ok(())
}

fn nothing_to_scan(skipped: &[Unscanned]) -> Failure {
    let lines: Vec<_> =
        skipped.iter().map(|page| format!("{:?} ({}): {}", page.name, page.url, page.message)).collect();
    let codes = [FailureCode::LoginRequired, FailureCode::StepFailed];
    let code = codes.into_iter().find(|code| skipped.iter().any(|page| page.code == code.name()));
    code.unwrap_or(FailureCode::InvalidArgument)
        .because(format!("No page of this audit can be scanned, so nothing was changed.\n{}", lines.join("\n")))
}
