//! A comment for a pull request. Whatever a page wrote goes in a code span, where nothing is a link or a mention.

use std::io::{self, Write};

use a11yfarm_proto::{Impact, Locale};

use crate::{
    Finding, Report,
    report::{Group, Standing},
    words::{self, counted, one_line, path, web_link},
};

/// In bytes, so that it holds however characters are counted. GitHub takes 65,536.
const LIMIT: usize = 59_000;
/// So that the first rules leave room for the others.
const FAULTS_PER_RULE: [usize; 4] = [20, 5, 1, 0];
const MAX_PAGES: usize = 10;
const MAX_LINES: usize = 10;
const MAX_NOTES: usize = 40;
const CUT: &str = "\n**This report was cut to fit a comment.** The JSON and HTML reports have the rest.\n";

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut text = String::new();
    for faults in FAULTS_PER_RULE {
        text = render(report, faults)?;
        if text.len() <= LIMIT {
            break;
        }
    }
    if text.len() > LIMIT {
        // No construct spans lines, so any line's end is a safe place.
        let end = text[..text.floor_char_boundary(LIMIT)].rfind('\n').unwrap_or(0);
        text.replace_range(end.., &format!("\n{CUT}"));
    }
    out.write_all(text.as_bytes())
}

fn render(report: &Report, faults: usize) -> io::Result<String> {
    let summary = &report.summary;
    let mut text = format!("## Accessibility report\n\n{}\n\n", summary.sentence());
    if let Some(changes) = &summary.baseline {
        text += &format!("**{}**\n\n", changes.sentence());
    }
    let row = |standing| Impact::WORST_FIRST.map(|impact| report.counts(standing).of(impact).to_string()).join(" | ");
    text += &match summary.baseline {
        Some(_) => format!(
            "| | Critical | Serious | Moderate | Minor |\n|---|--:|--:|--:|--:|\n| New | {} |\n| Known | {} |\n",
            row(Standing::Open),
            row(Standing::Known)
        ),
        None => format!("| Critical | Serious | Moderate | Minor |\n|--:|--:|--:|--:|\n| {} |\n", row(Standing::Open)),
    };

    let failures = report.failures().map(|(line, error)| pair(&report.short_label(line), &error.to_string()));
    let notes = report.notes.iter().map(|(note, places)| format!("{} {}", code(note), pages(report, places)));
    let mut cut = list(&mut text, "Not scanned", MAX_LINES, failures);
    let gaps = report.partly_scanned().map(|line| {
        let messages: Vec<_> = line.gaps.iter().map(|(_, message)| code(message)).collect();
        format!("{}: {}", code(&report.short_label(line)), messages.join(" "))
    });
    cut |= list(&mut text, "Partly scanned", MAX_LINES, gaps);
    let unchecked = report.unchecked_by_reason().into_iter();
    let unchecked = unchecked
        .map(|(reason, count)| format!("{} of the baseline: {}", counted(count, "finding"), reason.words(Locale::En)));
    cut |= list(&mut text, "Not checked", MAX_LINES, unchecked);
    cut |= list(&mut text, "Notes", MAX_NOTES, report.warnings().iter().map(|warning| code(warning)).chain(notes));

    for standing in [Standing::Open, Standing::Fixed, Standing::Review, Standing::Known, Standing::Waived] {
        let title =
            if standing == Standing::Open && summary.baseline.is_none() { "Findings" } else { standing.title() };
        for (place, group) in report.groups(standing).enumerate() {
            if place == 0 {
                text += &format!("\n### {title}\n\n");
            }
            text += &heading(group, standing);
            if standing != Standing::Known {
                cut |= elements(report, &mut text, group, faults)?;
            }
        }
    }
    cut |=
        list(&mut text, "Skipped", MAX_LINES, report.skipped.iter().map(|skipped| pair(&skipped.url, &skipped.reason)));
    Ok(text + if cut { CUT } else { "" } + "\nAutomatic rules see only part of what can be wrong.\n")
}

/// Says whether items were left out.
fn list(text: &mut String, title: &str, limit: usize, mut items: impl Iterator<Item = String>) -> bool {
    for (place, item) in items.by_ref().take(limit).enumerate() {
        if place == 0 {
            *text += &format!("\n### {title}\n\n");
        }
        *text += &format!("- {item}\n");
    }
    more(text, "", items.count())
}

fn more(text: &mut String, indent: &str, count: usize) -> bool {
    if count > 0 {
        *text += &format!("{indent}- and {count} more\n");
    }
    count > 0
}

fn heading(group: &Group, standing: Standing) -> String {
    let rule = &group.rule;
    let label = if standing == Standing::Review { "needs review" } else { rule.level().name() };
    let name = match web_link(&rule.help_url).filter(|url| !url.contains(['<', '>', '`', '\\', '@'])) {
        Some(url) => format!("[{}](<{url}>)", code(&rule.rule)),
        None => code(&rule.rule),
    };
    format!("- **{label}** {name}: {} ({})\n", prose(&rule.help_text), group.extent())
}

/// Says whether elements were left out.
fn elements(report: &Report, text: &mut String, group: &Group, limit: usize) -> io::Result<bool> {
    let components = group.components();
    for component in components.iter().take(limit) {
        let fault = component.first();
        let issue: Finding = report.spool.get(fault.sample)?;
        let element = issue.location.as_ref().map_or_else(|| path(&issue.selector), words::place);
        let state = issue.state.as_ref().map(|state| format!(", with {}", prose(&state.name))).unwrap_or_default();
        *text += &format!("  - {} {}{state}\n", code(&element), pages(report, &fault.pages));
        *text += &match &issue.waiver {
            Some(reason) => format!("    - {}\n", prose(reason)),
            None => format!("    - {}\n", code(&one_line(&issue.source, 160))),
        };
        if let others @ 1.. = component.faults.len() - 1 {
            *text += &format!("    - and {others} more like it, {}\n", pages(report, &component.pages()));
        }
    }
    Ok(more(text, "  ", components.iter().skip(limit).map(|component| component.faults.len()).sum()))
}

fn pages(report: &Report, places: &[u32]) -> String {
    let label = |place: &u32| code(&report.short_label(&report.pages[*place as usize]));
    let labels = places.iter().take(MAX_PAGES).map(label).collect::<Vec<_>>().join(", ");
    match places.len() {
        1 => format!("on {labels}"),
        count @ ..=MAX_PAGES => format!("on {count} pages: {labels}"),
        count => format!("on {count} pages: {labels} and {} more", count - MAX_PAGES),
    }
}

fn pair(subject: &str, what: &str) -> String {
    format!("{}: {}", code(subject), code(what))
}

fn code(text: &str) -> String {
    let text = one_line(text, 300);
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, space) = ("`".repeat(longest + 1), if longest > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

/// As it is if nothing in it could mean anything to Markdown or to a forge, else as code.
fn prose(text: &str) -> String {
    let text = one_line(text, 300);
    let is_inert = text.starts_with(char::is_alphabetic)
        && text.chars().all(|character| !character.is_ascii_punctuation() || ",.;'\"()-".contains(character))
        && !text.to_lowercase().contains("www.");
    if is_inert { text } else { code(&text) }
}
