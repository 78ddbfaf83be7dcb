//! A scan for a terminal: by rule, worst first, each fault once with the pages it is on.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::{
    Impact, Issue, Report,
    report::{Group, Standing},
    words::{clip, counted, plain},
};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const CYAN: Style = AnsiColor::Cyan.on_default();
const GREEN: Style = AnsiColor::Green.on_default().bold();

const MAX_SOURCE_CHARACTERS: usize = 160;
const MAX_PAGES: usize = 20;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let summary = &report.summary;
    let sections = [
        (Standing::Open, summary.baseline.map(|_| "New since the baseline")),
        (Standing::Review, Some("To review")),
        (Standing::Fixed, Some("Fixed since the baseline")),
        (Standing::Known, Some("Known from the baseline")),
        (Standing::Waived, Some("Waived")),
    ];
    for (standing, title) in sections {
        let groups: Vec<_> = report.groups(standing).collect();
        if let Some(title) = title.filter(|_| !groups.is_empty()) {
            writeln!(out, "{BOLD}{title}{BOLD:#}\n")?;
        }
        for group in &groups {
            heading(out, standing, group)?;
            match standing {
                // The log of a run is for what changed.
                Standing::Known => {}
                _ => faults(report, out, standing, group)?,
            }
        }
        if standing == Standing::Known && !groups.is_empty() {
            writeln!(out)?;
        }
    }

    for (line, error) in report.failures() {
        writeln!(out, "{RED}Not scanned:{RED:#} {}\n  {}", plain(&report.label(line)), plain(&error.sentence()))?;
    }
    for skipped in &report.skipped {
        writeln!(out, "{DIM}Skipped: {} ({}){DIM:#}", plain(&skipped.url), plain(&skipped.reason))?;
    }
    for (message, places) in &report.notes {
        writeln!(out, "{YELLOW}note{YELLOW:#} {}", plain(message))?;
        pages(report, out, places)?;
    }
    for warning in report.warnings() {
        writeln!(out, "{YELLOW}note{YELLOW:#} {}", plain(&warning))?;
    }
    if let Some(changes) = &summary.baseline {
        let style = if changes.new > 0 { RED } else { GREEN };
        writeln!(out, "{style}{}{style:#}", changes.sentence())?;
    }
    if summary.findings == 0 && summary.scanned > 0 && summary.failed == 0 && !summary.partial {
        writeln!(out, "{GREEN}No findings{GREEN:#}. Automatic rules see only part of what can be wrong.")?;
    }
    writeln!(out, "{BOLD}{}{BOLD:#}", summary.sentence())
}

fn heading(out: &mut dyn Write, standing: Standing, group: &Group) -> io::Result<()> {
    let impact = group.rule.level();
    let (label, style) = match standing {
        Standing::Open => (impact.name(), if impact >= Impact::Serious { RED } else { YELLOW }),
        Standing::Review => ("needs review", CYAN),
        Standing::Fixed => ("fixed", GREEN),
        Standing::Known | Standing::Waived => (impact.name(), DIM),
    };
    let advice = if group.rule.is_best_practice { ", best practice" } else { "" };
    let (rule, help) = (plain(&group.rule.rule), plain(&group.rule.help_text));
    let (elements, pages) = (counted(group.faults.len(), "element"), counted(group.pages, "page"));
    writeln!(out, "{style}{label}{style:#} {BOLD}{rule}{BOLD:#}: {help} ({elements} on {pages}{advice})")
}

fn faults(report: &Report, out: &mut dyn Write, standing: Standing, group: &Group) -> io::Result<()> {
    let is_to_do = matches!(standing, Standing::Open | Standing::Review);
    if is_to_do {
        writeln!(out, "  {DIM}{}{DIM:#}", plain(&group.rule.help_url))?;
    }
    let faults: Vec<_> = group.widest_first().into_iter().map(|place| &group.faults[place]).collect();
    for together in faults.chunk_by(|a, b| a.pages == b.pages) {
        pages(report, out, &together[0].pages)?;
        let mut issues = together.iter().map(|fault| report.spool.get::<Issue>(fault.sample)).peekable();
        while let Some(issue) = issues.next().transpose()? {
            writeln!(out, "    {CYAN}{}{CYAN:#}", plain(&issue.path()))?;
            if let Some(reason) = &issue.waiver {
                writeln!(out, "      {DIM}{}{DIM:#}", plain(reason))?;
            }
            if !is_to_do {
                continue;
            }
            writeln!(out, "      {}", clip(&plain(&issue.source), MAX_SOURCE_CHARACTERS))?;
            // Elements that fail in the same way share one explanation.
            if !matches!(issues.peek(), Some(Ok(next)) if next.summary == issue.summary) {
                for line in issue.summary.lines().filter(|line| !line.trim().is_empty()) {
                    writeln!(
                        out,
                        "      {DIM}{}{}{DIM:#}",
                        if line.starts_with(' ') { "- " } else { "" },
                        plain(line)
                    )?;
                }
            }
        }
    }
    writeln!(out)
}

fn pages(report: &Report, out: &mut dyn Write, places: &[u32]) -> io::Result<()> {
    let label = |place: &u32| plain(&report.label(&report.pages[*place as usize]));
    if let [place] = places {
        return writeln!(out, "  On {}", label(place));
    }
    writeln!(out, "  On {} pages:", places.len())?;
    for place in places.iter().take(MAX_PAGES) {
        writeln!(out, "  - {}", label(place))?;
    }
    if places.len() > MAX_PAGES {
        writeln!(out, "  - and {} more, which the JSON and HTML reports list", places.len() - MAX_PAGES)?;
    }
    Ok(())
}
