//! `read_page`. It is a job of `analyze` that reads instead of scanning, so its later pages come from that job.

use a11yfarm_proto::{AnalyzeRequest, Failure, PageResult, Result, conditions, json::from_arguments, options::ACCESS};
use a11yfarm_report::reading;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{fit::Detail, progress::Progress, reply};
use crate::{Caller, pre_audit::locale};

const PAGE_CHARACTERS: usize = 12_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ReadPage {
    url: Option<String>,
    /// From the last answer, alone: gives what follows.
    page_token: Option<String>,
}

/// The arguments that it shares with `analyze`.
pub fn shared_arguments() -> impl Iterator<Item = &'static str> {
    ["selector", "locale", "viewportWidth", "viewportHeight"].into_iter().chain(conditions::NAMES).chain(ACCESS)
}

impl Caller {
    /// Makes a request for `analyze` one that reads.
    pub fn to_read(request: AnalyzeRequest) -> Result<AnalyzeRequest> {
        locale(request.locale.as_deref())?;
        Ok(AnalyzeRequest { read: Some(true), since: None, explore: None, ..request })
    }
}

pub async fn call(
    caller: &Caller,
    mut arguments: JsonObject,
    detail: Detail,
    progress: &Progress<'_>,
) -> Result<CallToolResult> {
    let mut shared: JsonObject = shared_arguments().filter_map(|name| arguments.remove_entry(name)).collect();
    let ReadPage { url, page_token } = from_arguments(arguments.into())?;
    let (result, first) = match page_token.filter(|token| !token.is_empty()) {
        Some(token) => {
            let wrong = || Failure::invalid("pageToken", "must be the nextPageToken of an earlier answer");
            let (job, line) = token.trim().rsplit_once('.').ok_or_else(wrong)?;
            let line = line.parse().map_err(|_| wrong())?;
            let result = caller.api.result(job).await?;
            let is_reading = result.analysis.as_ref().is_some_and(|analysis| analysis.reading.is_some());
            (is_reading.then_some(result).ok_or_else(wrong)?, line)
        }
        None => {
            shared.insert("url".to_owned(), url.unwrap_or_default().into());
            let mut call = caller.start(Caller::to_read(from_arguments(shared.into())?)?, false).await?;
            (call.wait(|phase| progress.stage(phase)).await?, 0)
        }
    };
    let PageResult { analysis, error, .. } = result;
    let analysis = analysis.unwrap_or_default();
    if let Some(failure) = error {
        return Ok(reply::failure(&failure, &analysis.messages));
    }
    let mut text = reading::caution(&analysis);
    for (number, line) in reading::lines(&analysis).into_iter().enumerate().skip(first) {
        if detail == Detail::Auto && number > first && text.len() + line.len() > PAGE_CHARACTERS {
            text += &format!("\nnextPageToken: {}.{number}", analysis.job_id);
            break;
        }
        text += &format!("\n{line}");
    }
    Ok(CallToolResult::success(vec![ContentBlock::text(text)]))
}
