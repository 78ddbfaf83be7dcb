//! A scan for a terminal: by rule, worst first, each fault once with the pages it is on.

use std::io::{self, Write};

use crate::{
    Finding, Report,
    report::{Group, Standing},
    terminal::{self, BOLD, DIM, GREEN, RED, YELLOW},
    words::plain,
};

const MAX_PAGES: usize = 20;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let summary = &report.summary;
    for standing in [Standing::Open, Standing::Review, Standing::Fixed, Standing::Known, Standing::Waived] {
        let groups: Vec<_> = report.groups(standing).collect();
        if !groups.is_empty() && (standing != Standing::Open || summary.baseline.is_some()) {
            writeln!(out, "{BOLD}{}{BOLD:#}\n", standing.title())?;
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
        writeln!(out, "{RED}Not scanned:{RED:#} {}\n  {}", plain(&report.label(line)), plain(&error.to_string()))?;
    }
    gaps(report, out)?;
    for skipped in &report.skipped {
        writeln!(out, "{DIM}Skipped: {} ({}){DIM:#}", plain(&skipped.url), plain(&skipped.reason))?;
    }
    for (message, places) in &report.notes {
        terminal::note(out, message)?;
        pages(report, out, places)?;
    }
    for warning in report.warnings() {
        terminal::note(out, &warning)?;
    }
    if let Some(changes) = &summary.baseline {
        let style = if changes.new > 0 { RED } else { GREEN };
        writeln!(out, "{style}{}{style:#}", changes.sentence())?;
    }
    if summary.findings == 0 && summary.scanned > 0 && summary.failed == 0 && !summary.partial {
        terminal::no_findings(out, summary.with_gaps > 0, "")?;
    }
    writeln!(out, "{BOLD}{}{BOLD:#}", summary.sentence())
}

fn heading(out: &mut dyn Write, standing: Standing, group: &Group) -> io::Result<()> {
    let label = match standing {
        Standing::Open | Standing::Review => terminal::label(&group.rule),
        Standing::Fixed => ("fixed", GREEN),
        Standing::Known | Standing::Waived => (group.rule.level().name(), DIM),
    };
    terminal::rule(out, label, &group.rule, &group.extent())
}

fn faults(report: &Report, out: &mut dyn Write, standing: Standing, group: &Group) -> io::Result<()> {
    let is_to_do = matches!(standing, Standing::Open | Standing::Review);
    if is_to_do {
        terminal::aside(out, "  ", &group.rule.help_url)?;
    }
    let faults: Vec<_> = group.widest_first().into_iter().map(|place| &group.faults[place]).collect();
    for together in faults.chunk_by(|a, b| a.pages == b.pages) {
        pages(report, out, &together[0].pages)?;
        let mut findings = together.iter().map(|fault| (fault, report.spool.get::<Finding>(fault.sample))).peekable();
        while let Some((fault, finding)) = findings.next() {
            let finding = finding?;
            if is_to_do {
                let next = findings.peek().and_then(|(_, next)| next.as_deref().ok());
                terminal::element(out, "    ", &finding, next)?;
                if let [_, others @ ..] = &fault.written_in[..]
                    && !others.is_empty()
                {
                    terminal::aside(out, "      ", &format!("also in {}", others.join(", ")))?;
                }
            } else {
                terminal::selector(out, "    ", &finding)?;
                finding.waiver.iter().try_for_each(|reason| terminal::aside(out, "      ", reason))?;
            }
        }
    }
    writeln!(out)
}

fn gaps(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for line in report.partly_scanned().take(MAX_PAGES) {
        writeln!(out, "{YELLOW}Partly scanned:{YELLOW:#} {}", plain(&report.label(line)))?;
        line.gaps.iter().try_for_each(|(_, message)| terminal::gap(out, "  ", message))?;
    }
    if let more @ 1.. = report.summary.with_gaps.saturating_sub(MAX_PAGES) {
        writeln!(out, "{YELLOW}Partly scanned:{YELLOW:#} {more} more, which the JSON and HTML reports list")?;
    }
    Ok(())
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
