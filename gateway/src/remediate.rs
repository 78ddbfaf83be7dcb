//! `remediate`: how to mend each of a few findings. One that cannot be mended spoils no other.

use std::collections::{BTreeSet, HashMap, HashSet};

use a11yfarm_proto::{
    FixError, Issue, IssueToMend, Locale, Mended, PageResult, RemediateRequest, RemediateResponse, Result,
    contract::MAX_ISSUES_TO_MEND,
};

use crate::{
    Caller,
    export::each_page,
    validate::{at_most, ensure},
};

pub fn refused(id: String, code: &str, message: String) -> Mended {
    Mended { id, status: "error".into(), error: Some(FixError { code: code.into(), message }), ..Mended::default() }
}

pub async fn remediate(caller: &Caller, mut request: RemediateRequest) -> Result<RemediateResponse> {
    check(&mut request)?;
    let language = Locale::or_english(request.locale.as_deref());
    let mut stored = find_stored(caller, &request.issues).await?;
    let mended = request.issues.into_iter().enumerate().map(|(index, given)| match stored.remove(&index) {
        Some(issue) => {
            let details = format!("{}\n{}\n{}", issue.summary, issue.description, issue.help_text);
            let mended = mend(given.id, &issue.rule, &issue.source, &details, language);
            Mended { location: issue.location, color_rule: issue.color_rule, ..mended }
        }
        None if given.fingerprint.is_some() => {
            refused(given.id, "unknown_fingerprint", "that job has no finding with this fingerprint".to_owned())
        }
        None => mend(given.id, &given.rule, &given.element_html, &given.remediation, language),
    });
    Ok(RemediateResponse { data: mended.collect() })
}

fn mend(id: String, rule: &str, html: &str, details: &str, language: Locale) -> Mended {
    match a11yfarm_rules::remediate(rule, html, details, language) {
        Ok(fix) => Mended { id, status: "ok".into(), remediation: Some(fix), ..Mended::default() },
        Err(error) => refused(id, error.code(), error.to_string()),
    }
}

/// Also gives each entry its id and its job.
fn check(request: &mut RemediateRequest) -> Result<()> {
    ensure(!request.issues.is_empty(), "issues", format!("takes 1 to {MAX_ISSUES_TO_MEND} findings"))?;
    at_most("issues", request.issues.len(), MAX_ISSUES_TO_MEND, "findings")?;
    let mut ids = HashSet::new();
    for (index, issue) in request.issues.iter_mut().enumerate() {
        let field = |name| format!("issues[{index}].{name}");
        issue.job_id = issue.job_id.take().or(request.job_id.clone()).filter(|_| issue.fingerprint.is_some());
        ensure(issue.job_id.is_some() || issue.fingerprint.is_none(), &field("fingerprint"), "needs jobId")?;
        if issue.id.is_empty() {
            issue.id = issue.fingerprint.clone().unwrap_or_else(|| (index + 1).to_string());
        }
        let twice = format!("{:.64} is used twice; give each finding its own id", issue.id);
        ensure(ids.insert(issue.id.clone()), &field("id"), twice)?;
    }
    Ok(())
}

/// By place among the entries. In a scan, the first page to have the fingerprint counts, unless `pageUrl` names one.
async fn find_stored(caller: &Caller, entries: &[IssueToMend]) -> Result<HashMap<usize, Issue>> {
    let mut found = HashMap::<usize, (u32, Issue)>::new();
    for job_id in entries.iter().filter_map(|entry| entry.job_id.as_ref()).collect::<BTreeSet<_>>() {
        let search = |page: PageResult| {
            let Some(analysis) = &page.analysis else { return Ok(()) };
            let guided = analysis.guided_tests.values().flat_map(|test| &test.issues);
            let issues: Vec<_> = analysis.issues.iter().chain(guided).collect();
            for (index, entry) in entries.iter().enumerate().filter(|(_, it)| it.job_id.as_ref() == Some(job_id)) {
                let is_page = entry.page_url.as_ref().is_none_or(|url| [&page.url, &analysis.page_url].contains(&url));
                let is_first = found.get(&index).is_none_or(|(earlier, _)| page.index < *earlier);
                let issue = issues.iter().find(|issue| issue.fingerprint == entry.fingerprint().trim());
                if let Some(issue) = issue.filter(|_| is_page && is_first) {
                    found.insert(index, (page.index, (*issue).clone()));
                }
            }
            Ok(())
        };
        each_page(&caller.api, &caller.api.job(job_id).await?, search).await?;
    }
    Ok(found.into_iter().map(|(index, (_, issue))| (index, issue)).collect())
}
