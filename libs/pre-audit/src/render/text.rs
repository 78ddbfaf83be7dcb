//! For a terminal: the grid, the faults, and last, where the eye falls, the counts.

use a11yfarm_report::{
    terminal::{BOLD, DIM, GREEN, RED, YELLOW},
    words::plain,
};
use a11yfarm_rgaa::{Impact, Locale, Status, catalogue, credit};
use anstyle::Style;

use super::parts::{programs, progress, status_on, subtitle, title};
use crate::{
    Counts, PreAudit,
    pre_audit::{FaultGroup, page_name},
    words::{self, one_line},
};

const MAX_ELEMENTS: usize = 3;
const TITLE_CHARACTERS: usize = 72;
const LINE_CHARACTERS: usize = 160;

struct Report<'a> {
    audit: &'a PreAudit,
    locale: Locale,
    colour: bool,
}

/// `colour` adds ANSI codes.
pub fn text(audit: &PreAudit, locale: Locale, colour: bool) -> String {
    let report = Report { audit, locale, colour };
    let heading = format!("{} ({})", report.paint(BOLD, &title(locale)), subtitle(audit, locale));
    let footer = [credit(locale), &plain(&programs(audit))].map(|line| report.paint(DIM, line));
    let mut blocks = vec![vec![heading]];
    if !audit.pages.is_empty() {
        blocks.push(report.grid());
    }
    blocks.extend(audit.fault_groups().iter().map(|group| report.fault(group)));
    blocks.extend([report.pages(), report.conclusion(), footer.into()]);
    blocks.iter().map(|lines| lines.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

/// The end of [`text`], for a terminal that does not get the report: the pages, those that failed too, and the totals.
pub fn outline(audit: &PreAudit, locale: Locale) -> String {
    let report = Report { audit, locale, colour: false };
    [report.pages(), report.conclusion()].concat().join("\n")
}

impl Report<'_> {
    fn paint(&self, style: Style, text: &str) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    fn paint_status(&self, status: Status, text: &str) -> String {
        let style = match status {
            Status::Compliant => GREEN,
            Status::NotCompliant => RED,
            Status::NotApplicable => DIM,
            Status::NotTested => Style::new(),
        };
        self.paint(style, text)
    }

    fn grid(&self) -> Vec<String> {
        let legend = Status::ALL.map(|status| format!("{} {}", status.short(), words::status(status, self.locale)));
        let mut lines = vec![self.paint(DIM, &words::list(legend))];
        let columns: String = self.audit.numbered().map(|(number, _)| format!("{:<4}", format!("P{number}"))).collect();
        for topic in &catalogue().topics {
            let mut criteria = topic.criteria.iter().filter(|it| self.audit.audit_type.includes(it.id)).peekable();
            if criteria.peek().is_some() {
                lines.push(self.paint(BOLD, &format!("{:<7}{columns}{}", topic.number, topic.name.get(self.locale))));
            }
            for criterion in criteria {
                let statuses = self.audit.pages.iter().map(|page| status_on(page, criterion.id));
                let cells: String = statuses.map(|it| self.paint_status(it, &format!("{:<4}", it.short()))).collect();
                let title = one_line(criterion.title.get(self.locale), TITLE_CHARACTERS);
                lines.push(format!("{:<7}{cells}{title}", criterion.id));
            }
        }
        lines
    }

    fn fault(&self, group: &FaultGroup) -> Vec<String> {
        let (fault, locale) = (group.first(), self.locale);
        let style = if group.impact() == Impact::Minor { YELLOW } else { RED };
        let impact = self.paint(style, words::impact(group.impact(), locale));
        let pages = words::list(group.page_numbers().iter().map(|number| format!("P{number}")));
        let mut lines =
            vec![format!("{impact} {} {} ({pages})", self.paint(BOLD, &fault.test), plain(fault.title.get(locale)))];
        let elements = group.pages.iter().flat_map(|(page, fault)| fault.elements.iter().map(move |item| (page, item)));
        let shown: Vec<_> = elements.take(MAX_ELEMENTS).collect();
        for (page, item) in &shown {
            let markup = self.paint(DIM, &one_line(&item.html, LINE_CHARACTERS));
            lines.push(format!("  P{page} {} {markup}", one_line(&words::selector(&item.selector), LINE_CHARACTERS)));
        }
        if group.elements() > shown.len() {
            lines.push(format!("  {}", words::and_more(group.elements() - shown.len(), locale)));
        }
        let fix = Some(fault.fix.get(locale)).filter(|fix| !fix.is_empty());
        lines.extend(
            fix.map(|fix| format!("  {}{} {}", locale.pick("Correction", "Fix"), words::colon(locale), plain(fix))),
        );
        lines
    }

    fn pages(&self) -> Vec<String> {
        let named = |name: &str, url: &str| {
            let name = if name.is_empty() || name == url { String::new() } else { one_line(name, TITLE_CHARACTERS) };
            format!("{name} {}", plain(url)).trim_start().to_owned()
        };
        let note = self.paint(YELLOW, "note");
        let mut lines = Vec::new();
        for (number, page) in self.audit.numbered() {
            let counts = Counts::of([page]);
            let counts = Status::ALL.map(|it| self.paint_status(it, &format!("{:>3} {}", counts.get(it), it.short())));
            let label = self.paint(BOLD, &format!("P{number:<2}"));
            lines.push(format!("{label} {}  {}", counts.join(" "), named(page_name(page), &page.url)));
            lines.extend(page.gaps.iter().map(|gap| format!("    {note} {}", plain(gap.get(self.locale)))));
        }
        for page in &self.audit.unscanned {
            let label = self.paint(RED, self.locale.pick("non analysée", "not scanned"));
            let cause = plain(&format!("{} ({})", words::message(&page.message, self.locale).0, page.code));
            lines.push(format!("{label} {}\n    {cause}", named(&page.name, &page.url)));
        }
        let messages = self.audit.messages.iter().map(|english| words::message(english, self.locale).0);
        lines.extend(messages.map(|message| format!("{note} {}", plain(&message))));
        lines
    }

    fn conclusion(&self) -> Vec<String> {
        let hint = self.locale.pick(
            "Pour répondre aux questions ouvertes\u{a0}: a11yfarm review --job ID. Les formats html et json les donnent aussi.",
            "To answer the open questions: a11yfarm review --job ID. The html and json formats give them too.",
        );
        let hint = (self.audit.counts().not_tested > 0).then(|| hint.to_owned());
        [progress(self.audit, self.locale)].into_iter().chain(hint).collect()
    }
}
