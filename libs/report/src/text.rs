//! A scan for a terminal: by rule, worst first, each component once with the pages it is on.

use std::io::{self, Write};

use a11yfarm_proto::Locale;

use crate::{
    Finding, Report,
    report::{Component, Fault, Group, Standing},
    terminal::{self, BOLD, DIM, GREEN, RED, YELLOW},
    words::{counted, plain},
};

const MAX_PAGES: usize = 20;
const MAX_REPEATS: usize = 3;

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
    for (reason, count) in report.unchecked_by_reason() {
        writeln!(
            out,
            "{YELLOW}Not checked:{YELLOW:#} {} of the baseline: {}.",
            counted(count, "finding"),
            reason.words(Locale::En)
        )?;
    }
    if let Some(changes) = &summary.baseline {
        let style = if changes.new > 0 { RED } else { GREEN };
        writeln!(out, "{style}{}{style:#}", changes.sentence())?;
    }
    if summary.findings == 0 && summary.scanned > 0 && summary.failed == 0 && !summary.partial {
        terminal::no_findings(
            out,
            summary.with_gaps > 0 || report.pages.iter().any(|line| line.redirect.is_some()),
            "",
        )?;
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
    let components = group.components();
    let samples = components.iter().map(|component| report.spool.get::<Finding>(component.first().sample));
    let (mut samples, mut last_pages) = (samples.peekable(), Vec::new());
    for component in &components {
        let (Some(finding), fault) = (samples.next().transpose()?, component.first()) else { break };
        let on_pages = component.pages();
        if on_pages != last_pages {
            pages(report, out, &on_pages)?;
        }
        if is_to_do {
            let next = samples.peek().and_then(|next| next.as_deref().ok());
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
        if fault.pages != on_pages {
            terminal::aside(out, "      ", &format!("as on {}", first_page(report, fault)))?;
        }
        repeats(report, out, component, on_pages.len() > 1)?;
        last_pages = on_pages;
    }
    writeln!(out)
}

fn first_page(report: &Report, fault: &Fault) -> String {
    report.short_label(&report.pages[fault.pages[0] as usize])
}

/// Names the first few of a component's other elements.
fn repeats(report: &Report, out: &mut dyn Write, component: &Component, names_page: bool) -> io::Result<()> {
    let others = &component.faults[1..];
    if others.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "      and {} more like it{}",
        others.len(),
        if others.len() > MAX_REPEATS { ", such as:" } else { ":" }
    )?;
    for (_, fault) in others.iter().take(MAX_REPEATS) {
        terminal::selector(out, "        ", &report.spool.get::<Finding>(fault.sample)?.issue)?;
        if names_page {
            terminal::aside(out, "          ", &format!("on {}", first_page(report, fault)))?;
        }
    }
    Ok(())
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
