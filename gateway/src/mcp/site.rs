//! `scan_site` and `export_scan`.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use a11yfarm_files::Readers;
use a11yfarm_proto::{
    AnalyzeRequest, Failure, Job, Login, Result, ScanRequest, Site, conditions,
    entry::{self, PageForm, ViewportForm},
    json::{from_arguments, or_default},
    options::Tools,
};
use a11yfarm_report::{Changes, Digest, is_report};
use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::progress::Progress;
use crate::{
    Caller,
    export::{self, Offer, aside, unwritable, write_report},
    validate::ensure,
};

/// Clients commonly give up on a call after a minute.
pub const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ScanSite {
    /// Addresses, entries with steps of their own or, on stdio, folders.
    #[serde(alias = "pages", deserialize_with = "or_default")]
    #[schemars(with = "Vec<PageForm>")]
    urls: Vec<Value>,
    /// A sitemap, or the root of a site whose robots.txt names one.
    sitemap: Option<String>,
    /// A page from which to follow links within its origin.
    crawl: Option<String>,
    /// A running Storybook or, on stdio, its built folder.
    storybook: Option<String>,
    /// Patterns such as /docs/*. With any, an address that is found must match one.
    #[serde(deserialize_with = "or_default")]
    include: Vec<String>,
    /// Patterns of found addresses to leave out.
    #[serde(deserialize_with = "or_default")]
    exclude_urls: Vec<String>,
    /// FROM=TO: moves found addresses to another host, as from production to staging.
    #[serde(deserialize_with = "or_default")]
    rewrite: Vec<String>,
    /// 1,000 by default for a crawl.
    max_pages: Option<u32>,
    max_depth: Option<u32>,
    /// Pages that a crawl takes of a route such as /orders/ID: 3 by default, 0 for all.
    per_route: Option<u32>,
    ignore_robots: Option<bool>,
    /// HTTP errors whose pages are scanned all the same.
    #[serde(deserialize_with = "or_default")]
    allow_status: Vec<u32>,
    /// Scans each page at each of these sizes.
    #[serde(deserialize_with = "or_default")]
    viewports: Vec<ViewportForm>,
    /// Runs once, and serves every page.
    login: Option<Login>,
    /// Keep pictures for the HTML report. Slower.
    screenshots: Option<bool>,
    /// Pages at a time.
    concurrency: Option<u32>,
    /// 8 by default.
    per_host: Option<u32>,
    /// Sending the same key and arguments again gives the first job.
    idempotency_key: Option<String>,
}

/// `failedPages` is the job's count while the scan goes on, and then the digest's list.
fn with_either_failed_pages(schema: &mut Schema) {
    if let Some(list) = schema.pointer_mut("/properties/failedPages") {
        *list = json!({ "anyOf": [list.take(), { "type": "integer" }] });
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(transform = with_either_failed_pages)]
pub struct Scanned {
    #[serde(flatten)]
    job: Job,
    /// With `since`.
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Changes>,
    /// Once the scan has ended.
    #[serde(flatten)]
    digest: Option<Digest>,
    next: &'static str,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ExportScan {
    job_id: String,
    /// html by default. summary gives the few KB that scan_site gives, and no file.
    #[schemars(extend("enum" = ["html", "json", "sarif", "junit", "markdown", "text", "earl", "summary"]))]
    format: Option<String>,
    /// The absolute path of the file or its folder. Only an earlier report is replaced. A server on the network gives a link instead.
    save_to: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
#[schemars(extend("type" = "object"))]
pub enum Exported {
    File {
        path: PathBuf,
        bytes: u64,
        partial: bool,
    },
    /// Whoever has the link can read the report until it expires.
    Link {
        url: String,
        expires_at: String,
        partial: bool,
    },
    Summary(Box<Scanned>),
}

/// Takes out of a tool's arguments those that it shares with `analyze`.
pub fn take_options(arguments: &mut JsonObject, tools: Tools) -> Result<AnalyzeRequest> {
    take_options_named(arguments, tools.shared_arguments())
}

pub fn take_options_named(
    arguments: &mut JsonObject,
    names: impl IntoIterator<Item = &'static str>,
) -> Result<AnalyzeRequest> {
    let taken = names.into_iter().filter_map(|name| arguments.remove_entry(name));
    from_arguments(taken.chain([("url".to_owned(), "".into())]).collect())
}

pub async fn scan(caller: &Caller, mut arguments: JsonObject, progress: &Progress<'_>) -> Result<Scanned> {
    let conditions = conditions::take_lists(&mut arguments)?;
    let options = Some(take_options(&mut arguments, Tools::Scans)?);
    let given: ScanSite = from_arguments(arguments.into())?;
    ensure(
        !given.urls.is_empty() || given.sitemap.is_some() || given.crawl.is_some() || given.storybook.is_some(),
        "urls",
        "give urls, sitemap, crawl or storybook",
    )?;
    let site = Site {
        include: given.include,
        exclude: given.exclude_urls,
        rewrite: given.rewrite,
        max_pages: given.max_pages,
        max_depth: given.max_depth,
        per_route: given.per_route,
        ignore_robots: given.ignore_robots.unwrap_or_default(),
        allow_status: given.allow_status,
        viewports: given.viewports.into_iter().map(|size| size.read("viewports")).collect::<Result<_>>()?,
        login: given.login,
        storage_state: None,
        conditions,
    };
    let mut scan = ScanRequest {
        pages: entry::pages("urls", given.urls)?,
        concurrency: given.concurrency,
        per_host: given.per_host,
        sitemaps: given.sitemap.into_iter().collect(),
        crawl: given.crawl.into_iter().collect(),
        storybooks: given.storybook.into_iter().collect(),
        site: Some(site),
        pictures: given.screenshots.unwrap_or_default(),
        audit_type: None,
        options,
    };
    if let Some(local) = &caller.local {
        local.serve_pages(&mut scan)?;
    }
    let mut call = caller.start_scan(scan, given.idempotency_key.unwrap_or_default()).await?;
    match timeout(PATIENCE, call.follow(|job| progress.pages(job))).await {
        Ok(Ok(job)) => summary(caller, job).await,
        _ => {
            let next = "The scan goes on. Poll get_job, then call export_scan with format summary, or list_findings.";
            Ok(Scanned { job: caller.api.job(&call.detach()).await?, changes: None, digest: None, next })
        }
    }
}

async fn summary(caller: &Caller, job: Job) -> Result<Scanned> {
    let digest = Some(export::report(caller, job.clone()).await?.digest());
    Ok(Scanned {
        job,
        changes: digest.as_ref().and_then(|digest| digest.summary.baseline),
        digest,
        next: "list_findings gives the findings by rule, impact or page; export_scan, a report.",
    })
}

pub async fn export(caller: &Caller, request: ExportScan) -> Result<Exported> {
    let (job, format) = (caller.api.job(&request.job_id).await?, request.format.as_deref().unwrap_or("html"));
    if format.eq_ignore_ascii_case("summary") {
        return Ok(Exported::Summary(Box::new(summary(caller, job).await?)));
    }
    let (format, partial) = (export::format(format)?, job.ended_pages() < job.total_pages || !job.state().has_ended());
    let offer = Offer::Report { format: format.name().to_owned() };
    if let Some((url, expires_at)) = link(caller, &job.job_id, offer, request.save_to.as_deref())? {
        return Ok(Exported::Link { url, expires_at, partial });
    }
    let path = destination(caller, request.save_to, &format!("a11yfarm-{}.{}", job.job_id, format.extension()))?;
    let report = export::report(caller, job).await?;
    let write = move || {
        let bytes = save(&path, is_report, |file| write_report(&report, format, file))?;
        Ok(Exported::File { path, bytes, partial })
    };
    aside(write).await?
}

/// For a caller on the network: a link, and when it expires.
pub fn link(caller: &Caller, job_id: &str, offer: Offer, save_to: Option<&Path>) -> Result<Option<(String, String)>> {
    let Some(links) = &caller.links else { return Ok(None) };
    ensure(save_to.is_none(), "saveTo", "a gateway writes no file for you: leave it out to get a link")?;
    let (url, expiry) = links.to(job_id, offer);
    Ok(Some((url, expiry.to_rfc3339())))
}

pub fn destination(caller: &Caller, save_to: Option<PathBuf>, name: &str) -> Result<PathBuf> {
    let path = save_to.unwrap_or_else(|| caller.screenshots.own_folder().join(name));
    ensure(path.is_absolute(), "saveTo", "must be an absolute path")?;
    Ok(if a11yfarm_files::means_a_folder(&path) { path.join(name) } else { path })
}

/// Replaces only a file that `is_ours` by its start and its end. Gives the new one's size.
pub fn save(
    path: &Path,
    is_ours: impl FnOnce(&[u8], &[u8]) -> bool,
    fill: impl FnOnce(&fs::File) -> io::Result<()>,
) -> Result<u64> {
    let refused = |error| Failure::invalid("saveTo", format!("cannot write {}: {error}", path.display()));
    let may_replace = a11yfarm_files::may_replace(path, is_ours).map_err(refused)?;
    let kept = format!("{} is not a report of a11yfarm, so it was kept. Name another file", path.display());
    ensure(may_replace, "saveTo", kept)?;
    a11yfarm_files::check_writable(path).map_err(refused)?;
    let written = a11yfarm_files::write_with(path, Readers::Owner, fill).and_then(|()| path.metadata());
    Ok(written.map_err(unwritable)?.len())
}
