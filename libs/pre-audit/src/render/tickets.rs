//! The faults as tickets: one for each item that Ara would get, the worst first.

use std::cmp::Reverse;

use a11yfarm_rgaa::{Locale, revision};

use crate::{
    PreAudit, page_name,
    sync::{
        Options,
        filing::{self, Filing},
        wording::{self, Draft},
    },
    words,
};

/// Trackers look for the first two by these names.
pub const COLUMNS: [&str; 8] =
    ["title", "description", "criterion", "impact", "quick_win", "pages", "addresses", "rgaa"];

/// The text of a ticket is French, like that of an item.
pub fn rows(audit: &PreAudit, locale: Locale) -> Vec<[String; 8]> {
    let pages: Vec<_> = audit.pages.iter().enumerate().collect();
    let of_criterion = |id| filing::all(&pages, id, true).into_iter().map(move |filing| (id, filing));
    let mut filings: Vec<_> = audit.audit_type.criteria().into_iter().flat_map(of_criterion).collect();
    filings.sort_by_key(|(id, filing)| (Reverse((filing.fault.impact, filing.fault.is_quick_win)), *id));
    // The file is its owner's, like the report.
    let options = Options { keep_text: true, ..Options::default() };
    let row = |(id, filing): &(_, Filing)| {
        let Filing { fault, pages: having, .. } = filing;
        [
            format!("RGAA {id}\u{a0}: {}", wording::title(fault)),
            Draft::of(filing, pages.len(), &options).text(),
            format!("{id}"),
            words::impact(fault.impact, locale).to_owned(),
            if fault.is_quick_win { locale.pick("oui", "yes") } else { locale.pick("non", "no") }.to_owned(),
            words::list(having.iter().map(|(_, page)| page_name(page))),
            Vec::from_iter(having.iter().map(|(_, page)| page.url.as_str())).join(" "),
            revision().to_owned(),
        ]
    };
    filings.iter().map(row).collect()
}

pub fn csv(audit: &PreAudit, locale: Locale) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(COLUMNS)?;
    for row in rows(audit, locale) {
        // A spreadsheet would run such a cell as a formula.
        let as_text =
            |cell: String| if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell };
        writer.write_record(row.map(as_text))?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}
