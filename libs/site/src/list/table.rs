//! A table whose header names its address column.

use std::cmp::Reverse;

use super::builder::{Builder, not_an_address, unquoted};
use crate::{
    Error,
    address::typed,
    text::{shown, words},
};

pub const SEPARATORS: [char; 3] = ['\t', ';', ','];
/// How far down a header is looked for.
const TITLE_ROWS: usize = 50;

pub struct Row {
    line: usize,
    pub cells: Vec<String>,
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn has_address(&self) -> bool {
        self.cells.iter().any(|cell| typed(cell).is_some())
    }

    /// `#` alone heads a column of numbers, and `#1` is one of them.
    fn is_comment(&self) -> bool {
        self.cell(0).starts_with('#') && !regex!("^#[0-9]*$").is_match(self.cell(0))
    }
}

/// The rows that hold anything.
pub fn rows(text: &str, separator: char) -> Vec<Row> {
    // After a space, a quote would not open a quoted cell.
    let text = text.replace(&format!("{separator} \""), &format!("{separator}\""));
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(separator as u8);
    let rows = reader.from_reader(text.as_bytes()).into_records().flatten().filter_map(|record| {
        let start = record.position()?;
        let blank_lines = text.get(start.byte() as usize..)?.bytes().take_while(|byte| *byte == b'\n').count();
        let cells = record.iter().map(|cell| unquoted(cell).to_owned()).collect();
        Some(Row { line: start.line() as usize + blank_lines, cells })
    });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty())).collect()
}

/// The separator that a first line such as `sep=;` gives.
pub fn declared_separator(text: &str) -> Option<char> {
    regex!(r#"(?i)^\s*"?sep=([\t;,|])"#).captures(text)?[1].chars().next()
}

/// How surely a heading names the address column; 0 if it does not.
pub fn address_rank(heading: &str) -> u8 {
    let heading = words(heading);
    match heading.as_str() {
        "url" | "urls" | "address" | "adresse" | "loc" | "page url" | "url de la page" => 3,
        _ if regex!(r"\b(urls?|uri|href|address(es)?|adresses?|liens?|links?)\b").is_match(&heading) => 2,
        _ => regex!(r"\b(pages?|location)\b").is_match(&heading).into(),
    }
}

fn name_rank(heading: &str) -> u8 {
    let heading = words(heading);
    match heading.as_str() {
        "name" | "nom" | "page name" | "nom de la page" => 3,
        "page" => 1,
        _ if regex!("^(page )?(title|titre|label|libelle|intitule)( 1| de la page)?$").is_match(&heading) => 2,
        _ => 0,
    }
}

/// Reads the text if it is such a table, and says whether it was.
pub fn read(text: &str, list: &mut Builder) -> Result<bool, Error> {
    let declared = declared_separator(text);
    for separator in declared.map_or(SEPARATORS.to_vec(), |separator| vec![separator]) {
        if !text.contains(separator) {
            continue;
        }
        let mut rows = rows(text, separator);
        rows.drain(..usize::from(declared.is_some()).min(rows.len()));
        let Some(header) = find_header(&rows) else { continue };
        for title in rows[..header].iter().filter(|row| !row.is_comment()) {
            list.title(title.line, title.cells.join(" ").trim());
        }
        return read_body(&rows[header], &rows[header + 1..], separator, list).map(|()| true);
    }
    Ok(false)
}

/// Of a title, a row of group names and the header proper: the clearest, and the last before its addresses start.
fn find_header(rows: &[Row]) -> Option<usize> {
    let rank = |row: &Row| {
        let is_header = row.cells.len() > 1 && !row.is_comment() && !row.has_address();
        row.cells.iter().filter(|_| is_header).map(|cell| address_rank(cell)).max().unwrap_or(0)
    };
    let best = rows.iter().take(TITLE_ROWS).map(rank).max().filter(|best| *best > 0)?;
    let first = rows.iter().position(|row| rank(row) == best)?;
    let body = first + rows[first..].iter().position(Row::has_address)?;
    let header = rows[..body].iter().rposition(|row| rank(row) == best)?;
    // A title such as "Pages, March" does not make a table of the plain list below it.
    let (split, whole): (Vec<_>, Vec<_>) =
        rows[body..].iter().filter(|row| row.has_address()).partition(|row| row.cells.len() > 1);
    // Nor is a row in mid-list, such as "Page contact,", a header for what follows.
    let is_mid_list = best < 3 && rows[..header].iter().any(|row| !row.is_comment() && row.has_address());
    (split.len() >= whole.len() && !is_mid_list).then_some(header)
}

fn read_body(header: &Row, body: &[Row], separator: char, list: &mut Builder) -> Result<(), Error> {
    let columns = 0..header.cells.len();
    let addresses = |column| body.iter().take(200).filter(|row| typed(row.cell(column)).is_some()).count();
    let fitness = |column: &usize| {
        let count = addresses(*column);
        (count > 0, address_rank(header.cell(*column)), count, Reverse(*column))
    };
    let address = columns.clone().max_by_key(fitness).unwrap_or_default();
    let others = columns.filter(|column| *column != address);
    let named = others.clone().filter(|column| name_rank(header.cell(*column)) > 0);
    let name = named.min_by_key(|column| Reverse(name_rank(header.cell(*column))));
    if others.clone().any(|column| addresses(column) > 0) {
        let heading = shown(header.cell(address));
        list.notice(format!("several columns hold addresses; only column {} (\"{heading}\") is read", address + 1));
    }

    let swallowed = [format!("{separator}http"), "\nhttp".to_owned()];
    for row in body.iter().filter(|row| row.cells != header.cells) {
        let (place, written) = (format!("line {}", row.line), row.cell(address));
        if row.cells.iter().any(|cell| cell.contains('\n') && swallowed.iter().any(|start| cell.contains(start))) {
            return Err(Error(format!("{place}: a quoted cell runs over other addresses; close its quote")));
        }
        if row.is_comment() || (row.cell(0) == "#" && row.cells.len() == 1) {
            if address > 0 && typed(written).is_some() {
                list.notice(format!("{place} starts with #, and is skipped as a comment"));
            }
            continue;
        }
        if row.cells.iter().skip(header.cells.len()).any(|cell| !cell.is_empty()) {
            return Err(Error(format!(
                "{place} has more cells than the header; put quotes around a cell that holds {separator:?}"
            )));
        }
        if written.is_empty() {
            let heading = shown(header.cell(address));
            return Err(Error(format!("{place} has no address under \"{heading}\"; add one, or remove the line")));
        }
        let url = typed(written).ok_or_else(|| not_an_address(&place, written))?;
        list.page(place, written, url, name.map(|column| row.cell(column)))?;
    }
    Ok(())
}
