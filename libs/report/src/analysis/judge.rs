//! One page's result beside the waivers and an earlier job, by the rules of a scan's baseline.

use std::{collections::HashMap, io, mem::take};

use a11yfarm_proto::{AnalyzeResponse, Changes, Conditions, Issue, PageResult};
use a11yfarm_rules::repeats;

use crate::{
    Baseline, Change, Finding, Gathering, Report, Unchecked, Waiver,
    identity::{Address, route_of},
};

fn reached_by(analysis: &AnalyzeResponse) -> &[String] {
    analysis.applied.as_ref().map_or(&[], |applied| &applied.reached_by)
}

fn setting(analysis: &AnalyzeResponse) -> Option<(u32, u32, &Option<Conditions>)> {
    analysis.applied.as_ref().map(|applied| (applied.viewport_width, applied.viewport_height, &applied.conditions))
}

/// How well a page of an earlier job stands for this one, if it does at all.
pub fn likeness(earlier: &PageResult, now: &PageResult) -> Option<impl Ord + use<>> {
    let (before, after) = earlier.analysis.as_ref().zip(now.analysis.as_ref())?;
    let is_same_page = route_of(&before.page_url) == route_of(&after.page_url);
    let is_comparable = earlier.error.is_none() && (is_same_page || route_of(&earlier.url) == route_of(&now.url));
    is_comparable.then(|| (is_same_page, setting(before) == setting(after), reached_by(before) == reached_by(after)))
}

/// What a page's result is compared with.
pub enum Before {
    /// The same page in an earlier job.
    Result(Box<PageResult>),
    Report(Box<Baseline>),
}

fn report_of(page: PageResult, baseline: Option<&Baseline>, waivers: &[Waiver]) -> io::Result<Report> {
    let mut gathering = Gathering::new()?;
    gathering.add(0, page)?;
    gathering.finish(&[], baseline, waivers)
}

fn doubts(before: &AnalyzeResponse, now: &AnalyzeResponse) -> Vec<String> {
    let mut doubts = Vec::new();
    if setting(before) != setting(now) {
        doubts.push("The earlier job had another viewport or other conditions, so nothing was compared.".to_owned());
    }
    // Another host alone may be the same site, on staging or on another port.
    if before.title != now.title && Address::of(&before.page_url).host != Address::of(&now.page_url).host {
        let (url, title) = (&before.page_url, &before.title);
        doubts.push(format!("The earlier job scanned {url} ({title:.80}): is that the same site?"));
    }
    doubts
}

/// Marks what is waived. With something to compare with, leaves only what is new among the issues.
pub fn judge(result: &mut PageResult, before: Option<Before>, waivers: &[Waiver]) -> io::Result<()> {
    let Some(analysis) = &mut result.analysis else { return Ok(()) };
    // Its own messages tell of its closed widgets.
    let compared = AnalyzeResponse { screenshot: None, closed_widgets: 0, ..analysis.clone() };
    let as_page = |analysis| PageResult { url: result.url.clone(), analysis, ..PageResult::default() };
    let baseline = match before {
        Some(Before::Result(earlier)) => {
            analysis.messages.extend(earlier.analysis.iter().flat_map(|before| doubts(before, &compared)));
            Some(report_of(as_page(earlier.analysis), None, waivers)?.as_baseline()?)
        }
        Some(Before::Report(baseline)) => Some(*baseline),
        None => None,
    };
    let report = report_of(as_page(Some(compared)), baseline.as_ref(), waivers)?;
    let Some(page) = report.pages().next().transpose()? else { return Ok(()) };

    let expired = report.waivers.iter().filter(|waiver| waiver.expired && waiver.matched > 0);
    analysis.messages.extend(report.messages.iter().cloned().chain(expired.filter_map(|waiver| waiver.warning())));
    analysis.fixed = page.fixed.iter().map(|earlier| Finding::from(earlier).issue).collect();
    let left_out =
        report.unchecked.iter().filter(|it| matches!(it.reason, Unchecked::PageLeftOut | Unchecked::OtherSample));
    // Of an earlier job there is only this page, under other conditions.
    let is_of_report = baseline.is_some_and(|baseline| !baseline.compares_states);
    let on_other_pages: usize = left_out.filter(|_| is_of_report).map(|it| it.count).sum();
    analysis.changes = report.summary.baseline.map(|changes| Changes {
        new: changes.new as u32,
        known: changes.known as u32,
        fixed: changes.fixed as u32,
        unchecked: (changes.unchecked - on_other_pages) as u32,
    });
    let judged: HashMap<_, _> = page.data.iter().map(|it| ((&it.rule, &it.fingerprint), it)).collect();
    let guided = analysis.guided_tests.values_mut().map(|test| &mut test.issues);
    for issues in guided.chain([&mut analysis.issues]) {
        for issue in take(issues) {
            let own = judged.get(&(&issue.rule, &issue.fingerprint)).copied();
            let finding = own.or_else(|| page.data.iter().find(|other| repeats(&issue, other)));
            if finding.is_none_or(|finding| finding.baseline != Some(Change::Known)) {
                issues.push(Issue { waiver: finding.and_then(|finding| finding.waiver.clone()), ..issue });
            }
        }
    }
    let known = page.data.iter().filter(|it| it.baseline == Some(Change::Known) && it.waiver.is_none());
    analysis.known = known.map(|finding| finding.issue.clone()).collect();
    Ok(())
}
