//! What was not checked; pages that failed, have gaps, redirected or were skipped; and notes.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::{
    view::View,
    wording::{FINDING, PAGE, gap_name, number},
};
use crate::{
    Earlier,
    report::NotChecked,
    shell::link,
    words::{one_line, path, plain},
};

const MAX_ROWS: usize = 200;
const MAX_PAGES: usize = 10;
const MAX_UNCHECKED: usize = 100;

pub struct List {
    pub id: &'static str,
    pub title: &'static str,
    pub length: usize,
    rows: Vec<Markup>,
}

impl List {
    fn new(id: &'static str, title: &'static str, mut rows: impl Iterator<Item = Markup>) -> Self {
        let kept: Vec<_> = rows.by_ref().take(MAX_ROWS).collect();
        Self { id, title, length: kept.len() + rows.count(), rows: kept }
    }
}

impl View<'_> {
    /// Those that are not empty.
    pub fn lists(&self) -> Vec<List> {
        let (locale, report) = (self.locale, self.report);
        let row = |subject: Markup, message: &str| html! { p { (subject) } p.quiet { (self.message(message)) } };
        let failed = report.failures().map(|(line, error)| {
            row(html! { (link(&line.url, &report.label(line))) " " code { (error.code().name()) } }, &error.message)
        });
        let redirected = report.pages.iter().filter(|line| line.error.is_none()).filter_map(|line| {
            let (to, says) =
                (line.redirect.as_ref()?, locale.pick("Page analysée à sa place\u{a0}: ", "Scanned instead: "));
            Some(html! { p { (link(&line.url, &report.label(line))) } p.quiet { (says) (link(to, to)) } })
        });
        let with_gaps = report.partly_scanned().map(|line| {
            let kinds: BTreeSet<_> = line.gaps.iter().map(|(kind, _)| gap_name(*kind, locale)).collect();
            html! { p { (link(&line.url, &report.label(line))) } p.quiet { (Vec::from_iter(kinds).join(", ")) } }
        });
        let skipped = report.skipped.iter().map(|it| row(link(&it.url, &it.url), &it.reason));
        let warnings = report.warnings().into_iter().map(|warning| html! { p { (self.message(&warning)) } });
        let notes = report.notes.iter().map(|(note, places)| {
            html! {
                p { (self.message(note)) }
                p.quiet {
                    @for (rank, place) in places.iter().take(MAX_PAGES).enumerate() {
                        @if rank > 0 { ", " }
                        (plain(&report.short_label(&report.pages[*place as usize])))
                    }
                    @if places.len() > MAX_PAGES { "… (" (PAGE.counted(places.len(), locale)) ")" }
                }
            }
        });
        let lists = [
            List::new("failed", locale.pick("Non analysées", "Not scanned"), failed),
            List::new("gaps", locale.pick("Analysées en partie", "Partly scanned"), with_gaps),
            List::new("redirected", locale.pick("Redirigées", "Redirected"), redirected),
            List::new("skipped", locale.pick("Ignorées", "Skipped"), skipped),
            List::new("notes", locale.pick("Remarques", "Notes"), warnings.chain(notes)),
        ];
        lists.into_iter().filter(|list| list.length > 0).collect()
    }

    pub fn appendix(&self) -> Markup {
        html! { @for list in self.lists() { (self.list(&list)) } }
    }

    pub fn unchecked_title(&self) -> &'static str {
        self.locale.pick("Non vérifiées", "Not checked")
    }

    /// The findings of the baseline that are neither known to remain nor known to be fixed.
    pub fn unchecked(&self) -> Markup {
        let list = List::new(
            "unchecked",
            self.unchecked_title(),
            self.report.unchecked.iter().map(|it| self.unchecked_row(it)),
        );
        html! { @if list.length > 0 { (self.list(&list)) } }
    }

    fn unchecked_row(&self, NotChecked { page, reason, count, findings, .. }: &NotChecked) -> Markup {
        let (locale, findings) = (self.locale, self.report.spool.get::<Vec<Earlier>>(*findings).unwrap_or_default());
        html! {
            p { (link(&page.url, &self.report.label(page))) }
            details.earlier {
                summary { (FINDING.counted(*count, locale)) (locale.pick("\u{a0}: ", ": ")) (reason.words(locale)) }
                ul {
                    @for old in findings.iter().take(MAX_UNCHECKED) {
                        li translate="no" { (plain(&old.rule)) " " code { (one_line(&path(&old.selector), 200)) } }
                    }
                    @if *count > MAX_UNCHECKED {
                        li { (number(count - MAX_UNCHECKED, locale)) (locale.pick(" de plus dans la référence.", " more are in the baseline.")) }
                    }
                }
            }
        }
    }

    fn list(&self, list: &List) -> Markup {
        let locale = self.locale;
        html! {
            section aria-labelledby=(list.id) {
                h2 id=(list.id) tabindex="-1" { (list.title) }
                ul.card.rows {
                    @for row in &list.rows { li { div { (row) } } }
                    @if list.length > MAX_ROWS {
                        li {
                            (number(list.length - MAX_ROWS, locale))
                            (locale.pick(" de plus dans le rapport JSON.", " more are in the JSON report."))
                        }
                    }
                }
            }
        }
    }
}
