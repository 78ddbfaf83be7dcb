//! The lists of a response: each fault once, within a limit, and each gap with its message.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use a11yfarm_proto::{AnalyzeRequest, AnalyzeResponse, Gap, GapKind, Issue};
use a11yfarm_rules::{are_twins, rule};
use chrono::{SecondsFormat, Utc};
use regex::Regex;
use ring::digest::{SHA256, digest};

pub fn now() -> String {
    Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// A client that knows only `messages` learns of it too.
pub fn add_gap(response: &mut AnalyzeResponse, gap: Gap) {
    if !response.messages.contains(&gap.message) {
        response.messages.push(gap.message.clone());
    }
    if !response.gaps.contains(&gap) {
        response.gaps.push(gap);
    }
}

/// Counts findings that are not kept. [`close`] words their gap.
pub fn omit(response: &mut AnalyzeResponse, rule: &str, count: u32) {
    response.omitted_issues += count;
    match response.gaps.iter_mut().find(|gap| gap.kind() == GapKind::FindingsOmitted) {
        Some(gap) if gap.touches_rule(rule) => {}
        Some(gap) => gap.rules.push(rule.to_owned()),
        None => response.gaps.push(GapKind::FindingsOmitted.because("").in_rules([rule])),
    }
}

/// Drops what `rules` and `disableRules` leave out, and the gaps that touch nothing else.
pub fn narrow(response: &mut AnalyzeResponse, request: &AnalyzeRequest) {
    response.drop_gaps(|gap| !gap.rules.is_empty() && !gap.rules.iter().any(|rule| request.keeps_rule(rule)));
    // Its element would otherwise pass the rule that was asked for.
    let mut handed_over = Vec::new();
    for issue in response.issues.iter().filter(|issue| !issue.is_needs_review && !request.keeps_rule(&issue.rule)) {
        let named: Vec<_> = request.rules.iter().filter(|named| are_twins(named, &issue.rule)).collect();
        let message = format!("An element fails {}, which may report the same fault: add it to rules.", issue.rule);
        handed_over.extend(
            (!named.is_empty()).then(|| GapKind::NotOperated.because(message).in_rules(named).within(&issue.selector)),
        );
    }
    handed_over.into_iter().for_each(|gap| add_gap(response, gap));
    response.issues.retain(|issue| request.keeps_rule(&issue.rule));
    for test in response.guided_tests.values_mut() {
        test.issues.retain(|issue| request.keeps_rule(&issue.rule));
    }
}

pub fn close(response: &mut AnalyzeResponse, limit: u32) {
    if let Some(gap) = response.gaps.iter_mut().find(|gap| gap.kind() == GapKind::FindingsOmitted) {
        let omitted = response.omitted_issues;
        gap.message = format!("{omitted} more findings were left out: a page keeps {limit} (limits.maxFindings).");
        response.messages.push(gap.message.clone());
    }
}

/// Adds an issue of ours, unless axe-core has reported the same fault: that finding then takes its ACT ids.
pub fn add(response: &mut AnalyzeResponse, own: Issue, limit: u32) {
    let (is_full, issues) = (response.issues.len() >= limit as usize, &mut response.issues);
    let overlaps = rule(&own.rule).map_or(&[][..], |rule| &rule.overlaps);
    let twin = issues.iter_mut().find(|other| overlaps.contains(&other.rule) && other.selector == own.selector);
    match twin {
        None if is_full => omit(response, &own.rule, 1),
        None => issues.push(own),
        Some(twin)
            if !own.is_needs_review && (twin.is_needs_review || (twin.is_best_practice && !own.is_best_practice)) =>
        {
            *twin = own;
        }
        Some(twin) if !own.is_needs_review => {
            let new: Vec<_> = own.act_ids.into_iter().filter(|id| !twin.act_ids.contains(id)).collect();
            twin.act_ids.extend(new);
        }
        Some(_) => {}
    }
}

/// Leaves for review the findings of axe-core's that the browser contradicts, each given by its place and the reason,
/// and drops those at the places in `settled`. `keeps_review`: whether the caller asked for such findings.
pub fn refute(response: &mut AnalyzeResponse, refuted: Vec<(usize, String)>, settled: &[usize], keeps_review: bool) {
    let mut dropped: HashSet<_> = settled.iter().copied().collect();
    for (place, why) in refuted {
        let issue = &mut response.issues[place];
        (issue.is_needs_review, issue.potential_impact) = (true, issue.impact.take());
        issue.summary = format!("{why}\n{}", issue.summary);
        dropped.extend((!keeps_review).then_some(place));
    }
    let mut places = 0..;
    response.issues.retain(|_| places.next().is_some_and(|place| !dropped.contains(&place)));
}

/// Names each issue by its rule and its markup, less what builds generate and the host that served
/// it, and by the component that it was explored in. Twins are numbered.
pub fn add_fingerprints(issues: &mut [Issue]) {
    static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
        let attributes = r"id|class|style|for|nonce|value|data-[^=\s]*|_ng[^=\s]*|headers|list|form|aria-(?:labelledby|describedby|controls|owns|errormessage|activedescendant)";
        Regex::new(&format!(r#"\s(?:{attributes})="[^"]*"|https?://[^/"\s]*|[0-9a-f]{{8,}}|\s+"#))
            .expect("a valid pattern")
    });
    let mut twins = HashMap::<String, u32>::new();
    for issue in issues {
        let mut identity = format!("{}\n{}", issue.rule, VOLATILE.replace_all(&issue.source, ""));
        identity.extend(issue.state.as_ref().and_then(|state| state.id.as_ref()).map(|id| format!("\nin {id}")));
        let number = twins.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
        issue.fingerprint = hex::encode(&digest(&SHA256, format!("{identity}\n{number}").as_bytes()).as_ref()[..8]);
    }
}
