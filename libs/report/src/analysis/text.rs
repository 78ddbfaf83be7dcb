//! Findings for a terminal, grouped by rule, worst first. The colours are ANSI codes, which the
//! caller's stream removes where they do not belong.

use std::{
    cmp::Reverse,
    io::{self, Write},
};

use a11yfarm_proto::{AnalyzeResponse, Issue, contract::severity};
use anstyle::{AnsiColor, Style};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const CYAN: Style = AnsiColor::Cyan.on_default();
const GREEN: Style = AnsiColor::Green.on_default().bold();

const MAX_SOURCE_CHARACTERS: usize = 160;

/// Text from a page, on one line and without the characters that would command or reorder a terminal.
pub fn plain(text: &str) -> String {
    let is_command = |character: char| {
        character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace(is_command, "\u{fffd}")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn analysis(out: &mut impl Write, response: &AnalyzeResponse) -> io::Result<()> {
    let (wall, notes) = response.messages.split_at(usize::from(response.login_required).min(response.messages.len()));
    for message in wall {
        writeln!(out, "{RED}Not scanned:{RED:#} {}\n", plain(message))?;
    }
    let status = response.http_status.map(|status| format!("HTTP {status}, ")).unwrap_or_default();
    let engine = response.versions.as_ref().map_or("", |versions| &versions.axe_core);
    let details = plain(&format!("({status}{}, axe-core {engine})", response.standard));
    writeln!(out, "{BOLD}{}{BOLD:#} {DIM}{details}{DIM:#}", plain(&response.page_url))?;

    let mut issues = response.all_issues();
    issues.sort_by_key(|issue| (Reverse(severity(issue.impact.as_deref())), &issue.rule));
    for group in issues.chunk_by(|a, b| (&a.rule, &a.impact) == (&b.rule, &b.impact)) {
        rule(out, group)?;
    }

    writeln!(out)?;
    for (name, test) in &response.guided_tests {
        let ending =
            test.terminated_reason.as_ref().map(|reason| format!(", ended early ({reason})")).unwrap_or_default();
        let outcome = format!("{name}: {}, {} examined{ending}", test.status, counted(test.elements.len(), "element"));
        writeln!(out, "{CYAN}guided test{CYAN:#} {}", plain(&outcome))?;
    }
    for message in notes {
        writeln!(out, "{YELLOW}note{YELLOW:#} {}", plain(message))?;
    }
    let to_review = issues.iter().filter(|issue| issue.is_needs_review).count();
    let review = if to_review > 0 { format!(", {to_review} to review") } else { String::new() };
    match issues.len() - to_review {
        count if response.login_required => {
            writeln!(out, "{RED}Not scanned:{RED:#} this is a login form, with {}.", counted(count, "finding"))
        }
        0 if response.http_status() >= 400 => writeln!(out, "{RED}Not scanned:{RED:#} this is an error page."),
        0 => writeln!(out, "{GREEN}No findings{GREEN:#}{review}. Automatic rules see only part of what can be wrong."),
        count => writeln!(out, "{RED}{}{RED:#}{review}", counted(count, "finding")),
    }
}

fn rule(out: &mut impl Write, group: &[&Issue]) -> io::Result<()> {
    let first = group[0];
    let (label, style) = match first.impact.as_deref() {
        Some(impact @ ("critical" | "serious")) => (impact, RED),
        Some(impact) => (impact, YELLOW),
        None => ("needs review", CYAN),
    };
    let advice = if first.is_best_practice { ", best practice" } else { "" };
    let (label, rule, elements) = (plain(label), plain(&first.rule), counted(group.len(), "element"));
    writeln!(out, "\n{style}{label}{style:#} {BOLD}{rule}{BOLD:#}: {} ({elements}{advice})", plain(&first.help_text))?;
    writeln!(out, "  {DIM}{}{DIM:#}", plain(&first.help_url))?;
    // Elements that fail in the same way share one explanation.
    for alike in group.chunk_by(|a, b| a.summary == b.summary) {
        for issue in alike {
            let mut source = plain(&issue.source);
            if let Some((cut, _)) = source.char_indices().nth(MAX_SOURCE_CHARACTERS) {
                source.replace_range(cut.., "…");
            }
            writeln!(out, "  {CYAN}{}{CYAN:#}\n    {source}", plain(&issue.selector.join(" >> ")))?;
        }
        for line in alike[0].summary.lines().filter(|line| !line.trim().is_empty()) {
            writeln!(out, "    {DIM}{}{}{DIM:#}", if line.starts_with(' ') { "- " } else { "" }, plain(line))?;
        }
    }
    Ok(())
}
