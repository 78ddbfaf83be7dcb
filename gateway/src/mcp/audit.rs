//! `propose_sample`, `pre_audit` and `export_audit`.

use std::{io::Write, path::PathBuf};

use a11yfarm_pre_audit::{
    Summary,
    render::{Deliverable, Statement},
    sample::Sample,
    sync::Outcome,
};
use a11yfarm_proto::{
    Exemption, Failure, Login, NewAudit, PreAuditRequest, Result, Site,
    entry::{self, PageForm},
    json::{from_arguments, or_default},
    one_of,
    options::Tools,
};
use rmcp::model::{CallToolResult, JsonObject};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::VariantNames;
use tokio::time::timeout;

use super::{
    fit::Detail,
    progress::Progress,
    reply,
    site::{PATIENCE, destination, link, save, take_options, take_options_named},
};
use crate::{
    Caller,
    export::{Offer, aside},
    pre_audit::{edit_id, locale},
    validate::ensure,
};

/// The arguments of `analyze` that `propose_sample` takes.
pub const SAMPLE_OPTIONS: [&str; 4] = ["cookies", "headers", "httpAuth", "storageState"];

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ProposeSample {
    /// The site's home page.
    url: String,
    /// How many pages to crawl: 200 by default.
    max_pages: Option<u32>,
    /// Patterns such as /docs/**, to keep to part of the site.
    #[serde(deserialize_with = "or_default")]
    include: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    exclude_urls: Vec<String>,
    ignore_robots: Option<bool>,
    /// Runs once, and serves every page.
    login: Option<Login>,
    /// Of names and reasons: fr by default, or en.
    locale: Option<String>,
    /// Awaits an earlier crawl.
    job_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proposed {
    #[serde(skip_serializing_if = "Option::is_none")]
    job_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pending: Option<&'static str>,
    #[serde(flatten)]
    sample: Option<Sample>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ExportAudit {
    /// The Ara audit that pre_audit was run for. What people entered there is included.
    #[serde(alias = "ara")]
    unique_id: Option<String>,
    /// Or the pre-audit's own id.
    job_id: Option<String>,
    /// html is the report, xlsx the grid, csv the tickets. statement also gives arguments for update_statement.
    #[schemars(extend("enum" = Deliverable::VARIANTS))]
    format: String,
    /// The absolute path of a new file, or a folder. A server on the network gives a link instead.
    save_to: Option<PathBuf>,
    /// fr by default, or en.
    locale: Option<String>,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct PreAudit {
    /// Up to 100 addresses, or entries with a name and steps. By default, the pages of the Ara audit.
    #[serde(alias = "urls", deserialize_with = "or_default")]
    #[schemars(with = "Vec<PageForm>")]
    pages: Vec<Value>,
    /// An Ara audit's editUniqueId or address. Without write, it is only compared with.
    #[serde(alias = "ara")]
    unique_id: Option<String>,
    /// Write the verdicts to that audit. What a person entered there is kept.
    write: Option<bool>,
    /// Create an audit of these pages in Ara, and write to it.
    create: Option<NewAudit>,
    /// FULL by default, or that of the Ara audit.
    #[schemars(extend("enum" = ["FULL", "FAST", "COMPLEMENTARY"]))]
    audit_type: Option<String>,
    /// Runs once, and serves every page.
    login: Option<Login>,
    /// Add cropped screenshots to the items. Anyone with the link can see them for good.
    upload_screenshots: Option<bool>,
    /// Keep text and values in the markup quoted from private pages: those reached with a login, a cookie, a header or a fill step.
    keep_text: Option<bool>,
    /// HTTP errors whose pages are audited all the same.
    #[serde(deserialize_with = "or_default")]
    allow_status: Vec<u32>,
    /// Content to keep out of the verdicts and list in the statement: {name, selector, reason?, derogated?}.
    #[serde(deserialize_with = "or_default")]
    #[schemars(with = "Vec<serde_json::Map<String, Value>>")]
    exempt: Vec<Exemption>,
    /// Of the answer: fr by default, or en. What goes to Ara is French.
    locale: Option<String>,
    /// Takes up an earlier pre-audit instead of scanning again: to await it, or to write it after a preview.
    job_id: Option<String>,
}

#[derive(Serialize, JsonSchema, Default)]
#[serde(rename_all = "camelCase")]
pub struct PreAudited {
    job_id: String,
    state: String,
    #[serde(flatten)]
    summary: Option<Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    open_questions: Option<usize>,
    /// What was written to Ara or, in a preview, would be.
    #[serde(skip_serializing_if = "Option::is_none")]
    ara: Option<Outcome>,
    /// Why Ara could not be read or written to the end. Calling again with jobId is safe, without create.
    #[serde(skip_serializing_if = "Option::is_none")]
    ara_error: Option<Failure>,
    /// Of the audit that was created. Keep it secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    edit_unique_id: Option<String>,
    /// While it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pending: Option<&'static str>,
}

pub async fn pre_audit(
    caller: &Caller,
    mut arguments: JsonObject,
    detail: Detail,
    progress: &Progress<'_>,
) -> Result<CallToolResult> {
    let mut options = take_options(&mut arguments, Tools::PreAudits)?;
    caller.prepare(&mut options).await?;
    let given: PreAudit = from_arguments(arguments.into())?;
    let request = PreAuditRequest {
        pages: entry::pages("pages", given.pages)?,
        ara: given.unique_id,
        write: given.write.unwrap_or_default(),
        create: given.create,
        audit_type: given.audit_type,
        login: given.login,
        storage_state: options.storage_state.take(),
        upload_screenshots: given.upload_screenshots.unwrap_or_default(),
        keep_text: given.keep_text.unwrap_or_default(),
        locale: given.locale,
        job_id: given.job_id,
        allow_status: given.allow_status,
        exempt: given.exempt,
        options: Some(options),
    };
    let mut call = caller.start_pre_audit(&request).await?;
    let Ok(job) = timeout(PATIENCE, call.follow(|job| progress.pages(job))).await else {
        let job = caller.api.job(&call.detach()).await?;
        let pending = Some(
            "The pages are still being scanned, and nothing has gone to Ara. Call again with the same arguments and this jobId.",
        );
        let answer = PreAudited { state: job.state().name(), job_id: job.job_id, pending, ..PreAudited::default() };
        return Ok(reply::json(&answer, detail));
    };
    let mut judged = caller.judge(job?).await?;
    let delivered = caller.deliver(&request, &mut judged, progress).await?;
    let answer = PreAudited {
        summary: Some(judged.audit.summary(locale(request.locale.as_deref())?)),
        open_questions: Some(judged.progress().open_questions()),
        job_id: judged.job_id,
        state: "succeeded".into(),
        ara_error: delivered.outcome.clone().and_then(Result::err),
        ara: delivered.outcome.and_then(Result::ok),
        edit_unique_id: delivered.created.map(|id| id.expose().to_owned()),
        pending: None,
    };
    let mut reply = reply::json(&answer, detail);
    reply.is_error = Some(answer.ara_error.is_some());
    Ok(reply)
}

pub async fn propose_sample(
    caller: &Caller,
    mut arguments: JsonObject,
    detail: Detail,
    progress: &Progress<'_>,
) -> Result<CallToolResult> {
    let mut options = take_options_named(&mut arguments, SAMPLE_OPTIONS)?;
    caller.prepare(&mut options).await?;
    let given: ProposeSample = from_arguments(arguments.into())?;
    let locale = locale(given.locale.as_deref())?;
    ensure(given.job_id.is_some() || !given.url.is_empty(), "url", "is required")?;
    let site = Site {
        include: given.include,
        exclude: given.exclude_urls,
        max_pages: given.max_pages,
        ignore_robots: given.ignore_robots.unwrap_or_default(),
        login: given.login,
        storage_state: options.storage_state.take(),
        ..Site::default()
    };
    let mut call = match given.job_id {
        Some(id) => caller.join(id),
        None => caller.start_sampling(given.url, site, options).await?,
    };
    let Ok(job) = timeout(PATIENCE, call.follow(|job| progress.pages(job))).await else {
        let pending = Some("The crawl goes on. Call again with this jobId.");
        return Ok(reply::json(&Proposed { job_id: Some(call.detach()), pending, sample: None }, detail));
    };
    let sample = Some(caller.sample(&job?, locale).await?);
    Ok(reply::json(&Proposed { job_id: None, pending: None, sample }, detail))
}

pub async fn export(caller: &Caller, request: ExportAudit, detail: Detail) -> Result<CallToolResult> {
    let deliverable: Deliverable = one_of("format", &request.format)?;
    let locale = locale(request.locale.as_deref())?;
    let ara = edit_id("uniqueId", request.unique_id.as_deref())?;
    let judged = caller.open_pre_audit(request.job_id.as_deref(), ara.as_ref()).await?;
    let mut answer =
        if deliverable == Deliverable::Statement { json!(Statement::of(&judged.whole())) } else { json!({}) };
    let offer = Offer::Audit { format: deliverable.to_string(), ara, locale };
    if let Some((url, expires_at)) = link(caller, &judged.job_id, offer, request.save_to.as_deref())? {
        (answer["url"], answer["expiresAt"]) = (url.into(), expires_at.into());
        return Ok(reply::json(&answer, detail));
    }
    let name = deliverable.file_name(&judged.job_id);
    let path = destination(caller, request.save_to, &name)?;
    answer["path"] = json!(path);
    // A spreadsheet or a list of tickets does not tell who made it, so only the name that we give does.
    let is_ours = path.ends_with(&name);
    let write = move || {
        let bytes = judged.write(deliverable, locale)?;
        save(&path, |_, _| is_ours, |mut file| file.write_all(&bytes))
    };
    answer["bytes"] = aside(write).await??.into();
    Ok(reply::json(&answer, detail))
}
