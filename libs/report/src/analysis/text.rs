//! The findings of one page for a terminal, grouped by rule, worst first.

use std::{
    cmp::Reverse,
    io::{self, Write},
};

use a11yfarm_proto::{AnalyzeResponse, Changes, GuidedStatus, GuidedTestResult};
use a11yfarm_rules::all_issues;

use crate::{
    terminal::{self, BOLD, CYAN, DIM, RED},
    words::{counted, gap_lines, notes, plain},
};

pub fn analysis(out: &mut impl Write, response: &AnalyzeResponse) -> io::Result<()> {
    let wall = response.messages.first().filter(|_| response.login_required);
    if let Some(message) = wall {
        writeln!(out, "{RED}Not scanned:{RED:#} {}\n", plain(message))?;
    }
    let status = response.http_status.map(|status| format!("HTTP {status}, ")).unwrap_or_default();
    let engine = response.versions.as_ref().map_or("", |versions| &versions.axe_core);
    let details = plain(&format!("({status}{}, axe-core {engine})", response.standard));
    writeln!(out, "{BOLD}{}{BOLD:#} {DIM}{details}{DIM:#}", plain(&response.page_url))?;
    writeln!(out, "{DIM}job {}{DIM:#}\n", plain(&response.job_id))?;

    let mut issues = all_issues(response);
    issues.sort_by_key(|issue| (Reverse(issue.known_impact()), &issue.rule));
    for group in issues.chunk_by(|a, b| (&a.rule, &a.impact) == (&b.rule, &b.impact)) {
        terminal::rule(out, terminal::label(group[0]), group[0], &counted(group.len(), "element"))?;
        terminal::aside(out, "  ", &group[0].help_url)?;
        for (place, issue) in group.iter().enumerate() {
            terminal::element(out, "  ", issue, group.get(place + 1).copied())?;
        }
        writeln!(out)?;
    }

    for (name, test) in &response.guided_tests {
        writeln!(out, "{CYAN}guided test{CYAN:#} {}", plain(&format!("{name}: {}", outcome(test))))?;
    }
    if !response.states.is_empty() {
        let names: Vec<_> = response.states.iter().map(|state| state.name.as_str()).collect();
        writeln!(out, "{CYAN}explored{CYAN:#} {}: {}", counted(names.len(), "state"), plain(&names.join("; ")))?;
    }
    for (_, line) in gap_lines(&response.gaps).iter().filter(|(_, line)| Some(line) != wall) {
        terminal::gap(out, "", line)?;
    }
    for message in notes(&response.messages, &response.gaps).filter(|message| Some(*message) != wall) {
        terminal::note(out, message)?;
    }
    for (label, issues) in [("fixed", &response.fixed), ("still there", &response.known)] {
        for issue in issues {
            terminal::selector(out, &format!("{label}: {} ", plain(&issue.rule)), issue)?;
        }
    }
    if let Some(Changes { new, known, fixed, unchecked }) = response.changes {
        let unchecked = if unchecked > 0 { format!(", {unchecked} not checked") } else { String::new() };
        return writeln!(out, "{BOLD}Since that job: {new} new, {known} known, {fixed} fixed{unchecked}.{BOLD:#}");
    }
    let (to_review, gaps) = (issues.iter().filter(|issue| issue.is_needs_review).count(), response.gaps.len());
    let mut rest = if to_review > 0 { format!(", {to_review} to review") } else { String::new() };
    if let waived @ 1.. = issues.iter().filter(|issue| issue.waiver.is_some()).count() {
        rest += &format!(", {waived} waived");
    }
    if gaps > 0 {
        rest += &format!(", {}", counted(gaps, "gap"));
    }
    match issues.len() - to_review {
        count if response.login_required => {
            writeln!(out, "{RED}Not scanned:{RED:#} this is a login form, with {}.", counted(count, "finding"))
        }
        0 if response.http_status() >= 400 => writeln!(out, "{RED}Not scanned:{RED:#} this is an error page."),
        0 => terminal::no_findings(out, gaps > 0, &rest),
        count => writeln!(out, "{RED}{}{RED:#}{rest}", counted(count, "finding")),
    }
}

/// Such as "partial (budget), 12 elements examined, of which 3 could not be tested".
fn outcome(test: &GuidedTestResult) -> String {
    // Deque's contract has no status for a test that went only part of the way.
    let is_partial = !test.gaps.is_empty() || test.terminated_reason.is_some();
    let status = if is_partial && test.status() == GuidedStatus::Complete { "partial" } else { &test.status };
    let reason = test.terminated_reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    let untested = match test.elements.iter().filter(|element| element.analysis_failed).count() {
        0 => String::new(),
        count => format!(", of which {count} could not be tested"),
    };
    format!("{status}{reason}, {} examined{untested}", counted(test.elements.len(), "element"))
}
