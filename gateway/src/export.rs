//! A job's report, as a file, as a stream or behind a link. It is made anew from the stored pages each time.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, Write},
    sync::Arc,
};

use a11yfarm_ara::EditId;
use a11yfarm_farm::Farm;
use a11yfarm_pre_audit::render::Deliverable;
use a11yfarm_proto::{Failure, FailureCode, Job, JobKind, Locale, PageResult, Result, WatchJobRequest, one_of};
use a11yfarm_report::Gathering;
use a11yfarm_report::{Format, Report};
use axum::body::Body;
use chrono::{DateTime, TimeDelta, Utc};
use futures::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::io::AsyncReadExt;

use crate::{Api, Caller, Reference};

pub const LINK_PATH: &str = "/reports/";
const LINK_LIFETIME: TimeDelta = TimeDelta::hours(1);
pub const CHUNK_BYTES: usize = 256 << 10;

pub fn unwritable(error: io::Error) -> Failure {
    FailureCode::StorageUnavailable.because(format!("The report could not be written: {error}."))
}

/// For work that would hold up other calls.
pub async fn aside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| FailureCode::Internal.because(error.to_string()))
}

pub fn format(name: &str) -> Result<Format> {
    name.parse().map_err(|error| Failure::invalid("format", error))
}

/// Passes on each page that had ended when `job` was read.
pub async fn each_page(api: &Arc<dyn Api>, job: &Job, mut take: impl FnMut(PageResult) -> Result<()>) -> Result<()> {
    let request = WatchJobRequest { job_id: job.job_id.clone(), cursor: 0, include_findings: true };
    let (mut events, mut left) = (api.clone().watch(request).await?, job.ended_pages());
    while left > 0
        && let Some(event) = events.next().await
    {
        if let Some(page) = event?.page {
            take(page)?;
            left -= 1;
        }
    }
    Ok(())
}

/// Any one of its scanned pages tells the job's options.
pub async fn first_scanned(api: &Arc<dyn Api>, job: &Job) -> Result<Option<PageResult>> {
    let request = WatchJobRequest { job_id: job.job_id.clone(), cursor: 0, include_findings: true };
    let mut events = api.clone().watch(request).await?;
    while let Some(event) = events.next().await {
        if let Some(page) = event?.page.filter(|page| page.analysis.as_ref().is_some_and(|it| it.applied.is_some())) {
            return Ok(Some(page));
        }
    }
    Ok(None)
}

/// With what it was asked to compare with.
pub async fn gather(api: &Arc<dyn Api>, job: &Job) -> Result<(Gathering, Option<Reference>)> {
    let (mut gathering, mut reference) = (Gathering::new().map_err(unwritable)?, None);
    let add = |page: PageResult| {
        reference = reference.take().or_else(|| Reference::of_result(&page));
        gathering.add(page.index.into(), page).map_err(unwritable)
    };
    each_page(api, job, add).await?;
    Ok((gathering, reference))
}

pub async fn report(caller: &Caller, job: Job) -> Result<Report> {
    if job.kind() == JobKind::Ara {
        return Err(Failure::invalid("jobId", "is a write to Ara, which has no findings"));
    }
    let (mut gathering, reference) = gather(&caller.api, &job).await?;
    let mut baseline = None;
    if let Some(reference) = reference {
        match caller.baseline(&reference).await {
            Err(failure) if failure.code() == FailureCode::JobNotFound => {
                gathering.note("The job named in `since` has expired, so nothing was compared.".to_owned());
            }
            Err(failure) if failure.field() == "baseline" => {
                gathering.note(format!(
                    "The baseline could not be read again, so nothing was compared: {}",
                    failure.message
                ));
            }
            read => baseline = Some(read?),
        }
    }
    let waivers = caller.waivers().to_vec();
    aside(move || gathering.finish(&[job], baseline.as_ref(), &waivers)).await?.map_err(unwritable)
}

/// Without the colours that are meant for a terminal.
pub fn write_report(report: &Report, format: Format, file: &File) -> io::Result<()> {
    let file: Box<dyn Write> = Box::new(BufWriter::new(file.try_clone()?));
    let mut out = if format == Format::Text { Box::new(anstream::StripStream::new(file)) } else { file };
    report.write(format, &mut out)?;
    out.flush()
}

pub async fn chunks(caller: &Caller, id: &str, format: Format) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
    let report = report(caller, caller.api.job(id).await?).await?;
    let write = move || {
        let mut file = tempfile::tempfile()?;
        write_report(&report, format, &file)?;
        file.rewind().map(|()| file)
    };
    let file = tokio::fs::File::from_std(aside(write).await?.map_err(unwritable)?);
    Ok(stream::try_unfold(file, async |mut file| {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
        Ok((file.read_buf(&mut chunk).await.map_err(unwritable)? > 0).then_some((chunk, file)))
    }))
}

/// Makes links that need no credential, since an agent hands them to a person.
#[derive(Clone)]
pub struct Links {
    pub farm: Farm,
    pub origin: String,
    pub organisation: String,
}

/// What a link gives.
#[derive(Serialize, Deserialize)]
pub enum Offer {
    Report { format: String },
    Audit { format: String, ara: Option<EditId>, locale: Locale },
}

#[derive(Serialize, Deserialize)]
pub struct Linked {
    pub organisation: String,
    pub job_id: String,
    pub offer: Offer,
    /// In Unix seconds.
    expiry: i64,
}

impl Links {
    /// The link, and when it expires.
    pub fn to(&self, job_id: &str, offer: Offer) -> (String, DateTime<Utc>) {
        let expiry = Utc::now() + LINK_LIFETIME;
        let grant = Linked {
            organisation: self.organisation.clone(),
            job_id: job_id.into(),
            offer,
            expiry: expiry.timestamp(),
        };
        (format!("{}{LINK_PATH}{}", self.origin, self.farm.voucher(&json!(grant).to_string())), expiry)
    }
}

impl Linked {
    pub fn open(farm: &Farm, voucher: &str) -> Option<Self> {
        let linked: Self = serde_json::from_str(&farm.open_voucher(voucher)?).ok()?;
        (Utc::now().timestamp() < linked.expiry).then_some(linked)
    }

    /// Its media type, its file's name and its content.
    pub async fn content(&self, caller: &Caller) -> Result<(&'static str, String, Body)> {
        let job_id = &self.job_id;
        match &self.offer {
            Offer::Report { format: name } => {
                let format = format(name)?;
                let body = Body::from_stream(chunks(caller, job_id, format).await?);
                Ok((format.media_type(), format!("a11yfarm-{job_id}.{}", format.extension()), body))
            }
            Offer::Audit { format, ara, locale } => {
                let deliverable: Deliverable = one_of("format", format)?;
                let bytes =
                    caller.open_pre_audit(Some(job_id), ara.as_ref()).await?.render(deliverable, *locale).await?;
                Ok((deliverable.media_type(), deliverable.file_name(job_id), bytes.into()))
            }
        }
    }
}
