//! Pages that failed, have gaps or were skipped, and notes. Their messages exist only in English.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::{
    view::View,
    wording::{PAGE, gap_name, number},
};
use crate::{shell::link, words::plain};

const MAX_ROWS: usize = 200;
const MAX_PAGES: usize = 10;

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
        let row = |subject: Markup, message: &str| html! { p { (subject) } p.quiet lang="en" { (plain(message)) } };
        let failed =
            report.failures().map(|(line, error)| row(link(&line.url, &report.label(line)), &error.to_string()));
        let with_gaps = report.partly_scanned().map(|line| {
            let kinds: BTreeSet<_> = line.gaps.iter().map(|(kind, _)| gap_name(*kind, locale)).collect();
            html! { p { (link(&line.url, &report.label(line))) } p.quiet { (Vec::from_iter(kinds).join(", ")) } }
        });
        let skipped = report.skipped.iter().map(|it| row(link(&it.url, &it.url), &it.reason));
        let warnings = report.warnings().into_iter().map(|warning| html! { p lang="en" { (plain(&warning)) } });
        let notes = report.notes.iter().map(|(note, places)| {
            html! {
                p lang="en" { (plain(note)) }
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
            List::new("skipped", locale.pick("Ignorées", "Skipped"), skipped),
            List::new("notes", locale.pick("Remarques", "Notes"), warnings.chain(notes)),
        ];
        lists.into_iter().filter(|list| list.length > 0).collect()
    }

    pub fn appendix(&self) -> Markup {
        let locale = self.locale;
        html! {
            @for list in self.lists() {
                section aria-labelledby=(list.id) {
                    h2 id=(list.id) tabindex="-1" { (list.title) }
                    ul.card.rows {
                        @for row in &list.rows { li { div { (row) } } }
                        @if list.length > MAX_ROWS {
                            li {
                                (number(list.length - MAX_ROWS, locale)) (locale.pick(
                                    " de plus dans le rapport JSON.",
                                    " more are in the JSON report.",
                                ))
                            }
                        }
                    }
                }
            }
        }
    }
}
