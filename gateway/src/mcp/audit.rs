//! `pre_audit` and `list_open_questions`.

use a11yfarm_pre_audit::{Query, Summary, questions, sync::Outcome};
use a11yfarm_proto::{
    Failure, FailureCode, Login, NewAudit, PreAuditRequest, Result,
    entry::{self, PageForm},
    json::{from_arguments, or_default},
    options::Tools,
};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{
    fit::{Detail, size},
    progress::Progress,
    reply,
    site::{PATIENCE, take_options},
};
use crate::{
    Caller,
    pre_audit::{edit_id, locale},
};

const OUTSIDE: &str = "(outside the page's picture)";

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

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ListOpenQuestions {
    /// The Ara audit that pre_audit was run for.
    #[serde(alias = "ara")]
    unique_id: Option<String>,
    /// Or the pre-audit's own id.
    job_id: Option<String>,
    /// A page's name, address or number from 1. Without it, an overview.
    page: Option<PageName>,
    /// Such as 1.3. Without it, the page's open criteria.
    criterion: Option<String>,
    /// Pieces of material in one answer.
    page_size: Option<usize>,
    /// The nextPageToken of the previous answer.
    page_token: Option<String>,
    /// fr by default, or en.
    locale: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be a page's name, address or number")]
enum PageName {
    Text(String),
    Number(u32),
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

pub async fn open_questions(caller: &Caller, request: ListOpenQuestions, detail: Detail) -> Result<CallToolResult> {
    let job = match (&request.job_id, edit_id("uniqueId", request.unique_id.as_deref())?) {
        (Some(id), _) => caller.api.job(id).await?,
        (None, Some(id)) => caller.pre_audit_of(&id).await?,
        (None, None) => return Err(Failure::invalid("uniqueId", "give the Ara audit's id, or jobId")),
    };
    let mut query = Query {
        page: request.page.map(|page| match page {
            PageName::Text(text) => text,
            PageName::Number(number) => number.to_string(),
        }),
        criterion: request.criterion,
        page_size: request.page_size,
        page_token: request.page_token,
        locale: locale(request.locale.as_deref())?,
    };
    let judged = caller.judge(job).await?;
    let answer = loop {
        let answer = questions(&judged.audit, &query).map_err(|why| FailureCode::InvalidArgument.because(why))?;
        let captions: usize = answer.crops.iter().map(|crop| crop.caption.chars().count() + OUTSIDE.len()).sum();
        let listed = answer.material.len().max(answer.pages.len());
        if listed <= 1 || detail.fits(size(&json!(answer)) + captions) {
            break answer;
        }
        query.page_size = Some(listed - 1);
    };
    let images = judged.crops(answer.crops.iter().map(|crop| (crop.page, crop.rect)).collect()).await?;
    let pictures = answer.crops.iter().zip(images).flat_map(|(crop, image)| {
        let picture = image.map_or_else(|| ContentBlock::text(OUTSIDE), |jpeg| reply::image(&jpeg, "image/jpeg"));
        [ContentBlock::text(&crop.caption), picture]
    });
    Ok(reply::with_pictures(reply::json(&answer, detail), pictures.collect()))
}
