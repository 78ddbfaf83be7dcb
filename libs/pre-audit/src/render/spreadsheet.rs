//! The grid, the faults and the sample, as three sheets. Every cell is written as text, so none is a formula.

use a11yfarm_rgaa::{Locale, Status, catalogue, credit};
use rust_xlsxwriter::{Format, FormatAlign, Workbook, Worksheet, XlsxError};

use super::{
    parts::{programs, progress, status_on, subtitle, title},
    tickets,
};
use crate::{PreAudit, page_name, words};

/// Excel's limit.
const MAX_CELL_CHARACTERS: usize = 32_000;
/// Before those of the pages.
const LEADING_COLUMNS: u16 = 4;

pub fn workbook(audit: &PreAudit, locale: Locale) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    grid(workbook.add_worksheet().set_name(locale.pick("Grille", "Grid"))?, audit, locale)?;
    let faults = workbook.add_worksheet().set_name(locale.pick("Non-conformités", "Faults"))?;
    let headers = locale.pick(
        ["Titre", "Description", "Critère", "Impact", "Gain rapide", "Pages"],
        ["Title", "Description", "Criterion", "Impact", "Quick win", "Pages"],
    );
    table(
        faults,
        &headers,
        &[45, 110, 9, 11, 12, 35],
        tickets::rows(audit, locale).into_iter().map(|row| row[..headers.len()].to_vec()),
    )?;
    sample(workbook.add_worksheet().set_name(locale.pick("Échantillon", "Sample"))?, audit, locale)?;
    workbook.save_to_buffer()
}

fn table(
    sheet: &mut Worksheet,
    headers: &[&str],
    widths: &[u16],
    rows: impl Iterator<Item = Vec<String>>,
) -> Result<(), XlsxError> {
    let wrapped = Format::new().set_text_wrap().set_align(FormatAlign::Top);
    for ((column, header), width) in (0..).zip(headers).zip(widths.iter().chain([&7].into_iter().cycle())) {
        sheet
            .write_string_with_format(0, column, *header, &wrapped.clone().set_bold())?
            .set_column_width(column, *width)?;
    }
    let mut last_row = 0;
    for (row, cells) in (1..).zip(rows) {
        last_row = row;
        for (column, cell) in (0..).zip(cells) {
            sheet.write_string_with_format(
                row,
                column,
                String::from_iter(cell.chars().take(MAX_CELL_CHARACTERS)),
                &wrapped,
            )?;
        }
    }
    sheet.autofilter(0, 0, last_row, headers.len() as u16 - 1)?.set_freeze_panes(1, 0).map(drop)
}

fn grid(sheet: &mut Worksheet, audit: &PreAudit, locale: Locale) -> Result<(), XlsxError> {
    let pages: Vec<_> = audit.numbered().map(|(number, _)| format!("P{number}")).collect();
    let leading =
        locale.pick(["Thématique", "Critère", "Intitulé", "Bilan"], ["Topic", "Criterion", "Title", "Overall"]);
    let headers: Vec<_> = leading.into_iter().chain(pages.iter().map(String::as_str)).collect();
    let mut criteria = audit.audit_type.criteria();
    criteria.sort();
    let words = criteria.iter().map(|id| {
        let (topic, title) = (catalogue().topic_of(*id).name.get(locale), id.criterion().title.get(locale));
        vec![topic.to_owned(), id.to_string(), title.to_owned()]
    });
    table(sheet, &headers, &[22, 9, 80], words)?;
    for (row, id) in (1..).zip(&criteria) {
        let statuses: Vec<_> = audit.pages.iter().map(|page| status_on(page, *id)).collect();
        let unscanned = audit.unscanned.iter().map(|_| Status::NotTested);
        let overall = Status::overall(statuses.iter().copied().chain(unscanned)).unwrap_or(Status::NotTested);
        for (column, status) in (LEADING_COLUMNS - 1..).zip([overall].into_iter().chain(statuses)) {
            let fill = match status {
                Status::Compliant => 0xE0F6E9,
                Status::NotCompliant => 0xFBC9D4,
                Status::NotApplicable => 0xECEEF5,
                Status::NotTested => 0xFDF3CF,
            };
            let format =
                Format::new().set_background_color(fill).set_align(FormatAlign::Center).set_align(FormatAlign::Top);
            sheet.write_string_with_format(row, column, status.short(), &format)?;
        }
    }
    sheet.set_freeze_panes(1, LEADING_COLUMNS).map(drop)
}

fn sample(sheet: &mut Worksheet, audit: &PreAudit, locale: Locale) -> Result<(), XlsxError> {
    let scanned =
        audit.numbered().map(|(number, page)| vec![format!("P{number}"), page_name(page).to_owned(), page.url.clone()]);
    let failed = audit
        .unscanned
        .iter()
        .map(|page| vec![locale.pick("non analysée", "not scanned").to_owned(), page.name.clone(), page.url.clone()]);
    let legend = words::list(Status::ALL.map(|status| format!("{} {}", status.short(), words::status(status, locale))));
    let notes = [
        String::new(),
        format!("{} ({})", title(locale), subtitle(audit, locale)),
        progress(audit, locale),
        legend,
        programs(audit),
        credit(locale).to_owned(),
    ];
    let notes = notes.into_iter().map(|note| vec![String::new(), note]);
    table(
        sheet,
        &["Page", locale.pick("Nom", "Name"), locale.pick("Adresse", "Address")],
        &[14, 70, 70],
        scanned.chain(failed).chain(notes),
    )
}
