//! Colours, and findings as `analyze` and `scan` print them. The colours are ANSI codes, which the caller's stream
//! removes where they do not belong.

use std::io::{self, Write};

use a11yfarm_proto::{Impact, Issue, Locale};
use anstyle::{AnsiColor, Style};

use crate::words::{colour_rule, one_line, path, place_and_component, plain, surroundings};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();

const MAX_SOURCE_CHARACTERS: usize = 160;

pub(crate) fn label(issue: &Issue) -> (&'static str, Style) {
    match issue.level() {
        _ if issue.is_needs_review => ("needs review", CYAN),
        impact => (impact.name(), if impact >= Impact::Serious { RED } else { YELLOW }),
    }
}

/// The line that opens a rule's findings. `extent` is such as "3 elements".
pub(crate) fn rule(out: &mut dyn Write, (label, style): (&str, Style), issue: &Issue, extent: &str) -> io::Result<()> {
    let advice = if issue.is_best_practice { ", best practice" } else { "" };
    let (rule, help) = (plain(&issue.rule), plain(&issue.help_text));
    writeln!(out, "{style}{label}{style:#} {BOLD}{rule}{BOLD:#}: {help} ({extent}{advice})")
}

pub(crate) fn aside(out: &mut dyn Write, indent: &str, text: &str) -> io::Result<()> {
    writeln!(out, "{indent}{DIM}{}{DIM:#}", plain(text))
}

pub(crate) fn selector(out: &mut dyn Write, indent: &str, issue: &Issue) -> io::Result<()> {
    let written = issue.location.as_ref().map(|it| format!("{BOLD}{}{BOLD:#} ", plain(&place_and_component(it))));
    writeln!(out, "{indent}{}{CYAN}{}{CYAN:#}", written.unwrap_or_default(), plain(&path(&issue.selector)))
}

/// Elements that fail in the same way share one explanation, which comes with the last of them.
pub(crate) fn element(out: &mut dyn Write, indent: &str, issue: &Issue, next: Option<&Issue>) -> io::Result<()> {
    selector(out, indent, issue)?;
    writeln!(out, "{indent}  {}", one_line(&issue.source, MAX_SOURCE_CHARACTERS))?;
    let around = issue.context.as_ref().and_then(|context| surroundings(context, Locale::En));
    let colour = issue.color_rule.as_ref().map(|rule| format!("colour set by {}", colour_rule(rule)));
    let waiver = issue.waiver.as_ref().map(|reason| format!("waived: {reason}"));
    let state = issue.state.as_ref().map(|state| format!("state: {}", state.name));
    for line in [state, around, colour, waiver].into_iter().flatten() {
        aside(out, &format!("{indent}  "), &line)?;
    }
    if next.is_none_or(|next| next.summary != issue.summary) {
        for line in issue.summary.lines().filter(|line| !line.trim().is_empty()) {
            writeln!(out, "{indent}  {DIM}{}{}{DIM:#}", if line.starts_with(' ') { "- " } else { "" }, plain(line))?;
        }
    }
    Ok(())
}

pub(crate) fn note(out: &mut dyn Write, message: &str) -> io::Result<()> {
    writeln!(out, "{YELLOW}note{YELLOW:#} {}", plain(message))
}

pub(crate) fn gap(out: &mut dyn Write, indent: &str, message: &str) -> io::Result<()> {
    writeln!(out, "{indent}{YELLOW}gap{YELLOW:#} {}", plain(message))
}

/// `rest` goes on with the first sentence.
pub(crate) fn no_findings(out: &mut dyn Write, has_gaps: bool, rest: &str) -> io::Result<()> {
    let (style, limit) = if has_gaps { (YELLOW, " in what was measured") } else { (GREEN, "") };
    writeln!(out, "{style}No findings{limit}{style:#}{rest}. Automatic rules see only part of what can be wrong.")
}
