//! A job's findings, a few at a time. A token is `PAGE-ISSUE`: a place in the ended pages, and in that page.

use a11yfarm_farm::Farm;
use a11yfarm_proto::{
    FailedPage, Failure, Finding, Impact, Job, ListFindingsRequest, ListFindingsResponse, Outcome, PageGaps, Result,
    one_of,
};
use a11yfarm_rules::all_issues;
use prost::Message;

use crate::{unary::USUAL_MAX_BYTES, validate::page_url};

pub const DEFAULT_SIZE: u32 = 25;
const MAX_BYTES: usize = USUAL_MAX_BYTES / 2;
const MAX_SIZE: u32 = 500;
/// Bounds one call's work when a filter matches little. The token then says to go on.
const MAX_PAGES_READ: u32 = 200;

pub async fn list(farm: &Farm, job: &Job, request: ListFindingsRequest) -> Result<ListFindingsResponse> {
    let size = request.page_size.unwrap_or(DEFAULT_SIZE) as usize;
    if !(1..=MAX_SIZE as usize).contains(&size) {
        return Err(Failure::invalid("pageSize", format!("must be from 1 to {MAX_SIZE}")));
    }
    let (mut place, mut skip) = read_token(request.page_token())?;
    let floor = request.impact.as_deref().map(|impact| one_of::<Impact>("impact", impact)).transpose()?;
    let url = request.url.as_deref().map(|url| page_url("url", url)).transpose()?;

    let mut response = ListFindingsResponse::default();
    let is_full = |response: &ListFindingsResponse| {
        response.findings.len() + response.failed_pages.len() >= size || response.encoded_len() > MAX_BYTES
    };
    'pages: for outcome in farm.outcomes(job, place, MAX_PAGES_READ).await? {
        if is_full(&response) || response.pages_with_gaps.len() >= size {
            break;
        }
        let page = outcome.result.clone().unwrap_or_default();
        let is_wanted = url.as_ref().is_none_or(|url| url.as_str() == page.url);
        if is_wanted && page.error.is_some() {
            response.failed_pages.push(FailedPage { url: page.url, error: page.error });
        } else if is_wanted && (page.findings > 0 || page.gaps != Some(0)) {
            let analysis = farm.result(Outcome { screenshot_key: None, ..outcome }).await?.analysis.unwrap_or_default();
            let mut gaps = analysis.gaps.clone();
            gaps.retain(|gap| request.rule.as_ref().is_none_or(|rule| gap.touches_rule(rule)));
            // A page whose findings span several answers has its gaps in the first.
            if skip == 0 && !gaps.is_empty() {
                response.pages_with_gaps.push(PageGaps { url: page.url.clone(), gaps });
            }
            for issue in all_issues(&analysis).into_iter().skip(skip) {
                let is_of_rule = request.rule.as_ref().is_none_or(|rule| *rule == issue.rule);
                if is_of_rule && issue.known_impact() >= floor {
                    if is_full(&response) {
                        break 'pages;
                    }
                    let name = Some(page.name.clone()).filter(|name| !name.is_empty());
                    let conditions = analysis.applied.as_ref().and_then(|applied| applied.conditions.clone());
                    let (url, issue) = (page.url.clone(), Some(issue.clone()));
                    response.findings.push(Finding { url, name, issue, conditions });
                }
                skip += 1;
            }
        }
        (place, skip) = (place + 1, 0);
    }
    response.next_page_token =
        (place < job.ended_pages() || !job.state().has_ended()).then(|| format!("{place}-{skip}"));
    Ok(response)
}

fn read_token(token: &str) -> Result<(u32, usize)> {
    if token.is_empty() {
        return Ok((0, 0));
    }
    let read = token.split_once('-').and_then(|(page, issue)| Some((page.parse().ok()?, issue.parse().ok()?)));
    read.ok_or_else(|| Failure::invalid("pageToken", "must be the nextPageToken of an earlier answer"))
}
