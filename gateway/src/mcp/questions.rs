//! `list_open_questions` and `answer_questions`.

use std::sync::Arc;

use a11yfarm_pre_audit::{
    Counts, Pictures, PreAudit, Query, find_page,
    questionnaire::{self, Answer, Listed, Picture, Taken},
    questions,
    sync::Outcome,
};
use a11yfarm_proto::{Failure, FailureCode, Result, ViewKind, one_of};
use a11yfarm_rgaa::judge::Author;
use rmcp::model::{CallToolResult, ContentBlock};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    fit::{Detail, size},
    progress::Progress,
    reply,
};
use crate::{
    Caller,
    export::aside,
    judged::Judged,
    pre_audit::{edit_id, locale},
    validate::ensure,
};

const OUTSIDE: &str = "(outside the page's picture)";
const VIEWS: [&str; 7] = ["desktop", "narrow", "zoomed", "spaced", "unstyled", "focus", "reading"];

#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum By {
    Sample,
    Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ListOpenQuestions {
    /// The Ara audit that pre_audit was run for.
    #[serde(alias = "ara")]
    unique_id: Option<String>,
    /// Or the pre-audit's own id.
    job_id: Option<String>,
    #[schemars(extend("enum" = ["sample", "page"]))]
    by: Option<String>,
    /// One question's id, for all its pictures and selectors.
    question: Option<String>,
    /// A page's name, address or number from 1.
    page: Option<PageName>,
    /// With page: such as 1.3.
    criterion: Option<String>,
    /// With page: part of its dossier, at full size.
    #[schemars(extend("enum" = VIEWS))]
    view: Option<String>,
    page_size: Option<usize>,
    /// The last nextPageToken.
    #[serde(alias = "nextPageToken")]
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

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct AnswerQuestions {
    /// The Ara audit that pre_audit was run for.
    #[serde(alias = "ara")]
    unique_id: Option<String>,
    /// Or the pre-audit's own id.
    job_id: Option<String>,
    answers: Vec<Answer>,
    /// Whether to write to that audit now. By default, only if this pre-audit has been written to it.
    write: Option<bool>,
    /// fr by default, or en.
    locale: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Answered {
    #[serde(flatten)]
    taken: Taken,
    open_questions: usize,
    counts: Counts,
    /// Absent while anything is untested.
    #[serde(skip_serializing_if = "Option::is_none")]
    compliance_rate: Option<u8>,
    /// What was written to Ara. Absent if nothing was sent there.
    #[serde(skip_serializing_if = "Option::is_none")]
    ara: Option<Outcome>,
    /// The answers are saved all the same. pre_audit with jobId, uniqueId and write sends them again.
    #[serde(skip_serializing_if = "Option::is_none")]
    ara_error: Option<Failure>,
}

fn refused(why: String) -> Failure {
    FailureCode::InvalidArgument.because(why)
}

pub async fn list(caller: &Caller, request: ListOpenQuestions, detail: Detail) -> Result<CallToolResult> {
    let id = edit_id("uniqueId", request.unique_id.as_deref())?;
    let mut judged = caller.find_pre_audit(request.job_id.as_deref(), id.as_ref()).await?;
    let unread = match &id {
        Some(id) => caller.read_entered(&mut judged, id).await.err(),
        None => None,
    };
    let mut reply = listing(&judged, request, detail).await?;
    // The questions are our own, so they can be read while Ara is away.
    let warning = |failure: Failure| format!("Results that are set in Ara may still be listed: {}", failure.message);
    reply.content.extend(unread.map(warning).map(ContentBlock::text));
    Ok(reply)
}

async fn listing(judged: &Judged, request: ListOpenQuestions, detail: Detail) -> Result<CallToolResult> {
    let ListOpenQuestions { question, criterion, view, page_size, page_token, .. } = request;
    let by = request.by.as_deref().map_or(Ok(By::Page), |by| one_of("by", by))?;
    let locale = locale(request.locale.as_deref())?;
    let page = request.page.map(|page| match page {
        PageName::Text(text) => text,
        PageName::Number(number) => number.to_string(),
    });
    if let Some(view) = view {
        let page = page.ok_or_else(|| Failure::invalid("page", "is required with view"))?;
        return dossier(&judged.audit, &page, &view, detail).await;
    }
    if by == By::Page && question.is_none() {
        return by_page(&judged.whole(), Query { page, criterion, page_size, page_token, locale }, detail).await;
    }
    ensure(page.is_none() && criterion.is_none(), "by", "sample takes neither page nor criterion")?;
    let query = questionnaire::Query { question, page_size, page_token, room: detail.room(), locale };
    let Listed { answer, pictures } = judged.progress().list(&query).map_err(refused)?;
    Ok(reply::with_pictures(reply::json(&answer, detail), draw(&judged.audit.pictures, pictures).await?))
}

async fn by_page(audit: &PreAudit, mut query: Query, detail: Detail) -> Result<CallToolResult> {
    let answer = loop {
        let answer = questions(audit, &query).map_err(refused)?;
        let captions: usize = answer.crops.iter().map(|crop| crop.caption.chars().count() + OUTSIDE.len()).sum();
        let listed = answer.material.len().max(answer.pages.len());
        if listed <= 1 || detail.fits(size(&json!(answer)) + captions) {
            break answer;
        }
        query.page_size = Some(listed - 1);
    };
    let crops = answer.crops.iter().map(|crop| (crop.caption.clone(), Picture::Crop(crop.page, crop.rect)));
    Ok(reply::with_pictures(reply::json(&answer, detail), draw(&audit.pictures, crops.collect()).await?))
}

/// Each picture after its caption.
async fn draw(pictures: &Arc<Pictures>, wanted: Vec<(String, Picture)>) -> Result<Vec<ContentBlock>> {
    let pictures = pictures.clone();
    aside(move || {
        let crops = pictures.crops(wanted.iter().filter_map(|(_, picture)| match *picture {
            Picture::Crop(page, rect) => Some((page, rect)),
            Picture::View(..) => None,
        }));
        let blocks = |(caption, picture)| {
            let jpeg = match picture {
                Picture::Crop(page, rect) => crops.get(page, rect).map(<[u8]>::to_vec),
                Picture::View(page, kind) => pictures.sheet(page, kind),
            };
            [
                ContentBlock::text(caption),
                jpeg.map_or_else(|| ContentBlock::text(OUTSIDE), |jpeg| reply::image(&jpeg, "image/jpeg")),
            ]
        };
        wanted.into_iter().flat_map(blocks).collect()
    })
    .await
}

async fn dossier(audit: &PreAudit, page: &str, view: &str, detail: Detail) -> Result<CallToolResult> {
    let page = find_page(audit, page).map_err(refused)?;
    if view == "reading" {
        let reading = questionnaire::reading(&audit.pages[page]);
        return Ok(reply::json(&json!({ "page": page + 1, "simulatedReading": reading }), detail));
    }
    let kind: ViewKind =
        view.parse().map_err(|_| Failure::invalid("view", format!("must be one of {}", VIEWS.join(", "))))?;
    let pictures = audit.pictures.clone();
    let slices = aside(move || pictures.slices(page, kind)).await?;
    ensure(!slices.is_empty(), "view", "was not pictured on this page")?;
    let answer = json!({ "page": page + 1, "view": kind, "picturesFromTopToBottom": slices.len() });
    Ok(reply::with_pictures(
        reply::json(&answer, detail),
        slices.iter().map(|jpeg| reply::image(jpeg, "image/jpeg")).collect(),
    ))
}

pub async fn answer(
    caller: &Caller,
    request: AnswerQuestions,
    detail: Detail,
    progress: &Progress<'_>,
) -> Result<CallToolResult> {
    let (id, locale) = (edit_id("uniqueId", request.unique_id.as_deref())?, locale(request.locale.as_deref())?);
    ensure(id.is_some() || request.write != Some(true), "write", "needs uniqueId")?;
    let mut judged = caller.open_pre_audit(request.job_id.as_deref(), id.as_ref()).await?;
    let taken = caller.answer(&mut judged, &request.answers, Author::Agent).await?;
    let outcome = match id.filter(|_| request.write.unwrap_or(judged.is_written())) {
        Some(id) => Some(caller.send_answers(&mut judged, &id, locale, progress).await),
        None => None,
    };
    let audit = judged.whole();
    let answer = Answered {
        taken,
        open_questions: judged.progress().open_questions(),
        counts: audit.counts(),
        compliance_rate: audit.compliance_rate(),
        ara_error: outcome.clone().and_then(Result::err),
        // Which results are a person's was told by pre_audit, and would be told again with each call.
        ara: outcome.and_then(Result::ok).map(|outcome| Outcome { kept: Vec::new(), ..outcome }),
    };
    let mut reply = reply::json(&answer, detail);
    reply.is_error = Some(answer.ara_error.is_some());
    Ok(reply)
}
