//! One page a line: a plain list, or a table with no header that we know.
//!
//! Commas and semicolons are legal in an address, so they split a line only when something shows that they do.

use url::Url;

use super::{
    builder::{Builder, not_an_address, unquoted},
    table::{SEPARATORS, address_rank, declared_separator, rows},
};
use crate::{
    Error,
    address::{absolute, typed},
};

pub fn read(text: &str, list: &mut Builder) -> Result<(), Error> {
    let declared = declared_separator(text);
    let lines = (1..).zip(text.lines().map(content)).filter(|(_, line)| !line.is_empty());
    let lines: Vec<(usize, &str)> = lines.skip(declared.is_some().into()).collect();
    let start = lines.iter().position(|(_, line)| is_meant_as_address(line)).unwrap_or(lines.len());
    let (titles, body) = lines.split_at(start);
    for (number, title) in titles.iter().filter(|(_, title)| address_rank(title) < 3) {
        list.title(*number, title);
    }
    let is_one_column = titles.last().is_some_and(|(_, title)| address_rank(title) == 3);
    let separator = declared.or_else(|| if is_one_column { None } else { common_separator(body, list) });

    for (number, line) in body {
        let place = format!("line {number}");
        if let Some(url) = whole(line).filter(|_| separator.is_none()) {
            list.page(place, line, url, None)?;
            continue;
        }
        let separators = separator.map_or(SEPARATORS.to_vec(), |separator| vec![separator]);
        let pages = separators.into_iter().find_map(|separator| split(line, separator));
        let (urls, name) = pages.ok_or_else(|| not_an_address(&place, unquoted(line)))?;
        for url in urls {
            list.page(place.clone(), line, url, name.as_deref())?;
        }
    }
    Ok(())
}

/// The line without its comment, its list marker and the empty cells that end it.
fn content(line: &str) -> &str {
    let line = line.trim();
    let comment = regex!(r##"^"?#|^//\s|^//https?:|\s#(\s|[^/]*$)"##).find(line);
    // `#1,https://...` is a numbered row.
    let is_number = |at: usize| regex!(r"^\s*#[0-9]*[\t;,].*://").is_match(&line[at..]);
    let line = comment.map(|found| found.start()).filter(|at| !is_number(*at)).map_or(line, |at| &line[..at]);
    let marker = regex!(r"^([-*•]|[0-9]+[.)]) +").find(line).map_or(0, |found| found.end());
    line[marker..].trim_end_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c))
}

/// Such a line is never taken for a title, so a mistake in the first address is reported like any other.
fn is_meant_as_address(line: &str) -> bool {
    let sign = regex!(r"(?i):/|\b(https?|www)[:./]|^/|^[^\s]*\pL[./]\pL[^\s]*$|[\t;,]\s*/\w");
    sign.is_match(unquoted(line)) || line.split(SEPARATORS).any(|cell| typed(unquoted(cell)).is_some())
}

/// The line as a single address. Between quotes it may hold spaces.
fn whole(line: &str) -> Option<Url> {
    let inside = unquoted(line);
    let has_cells = inside == line && regex!(r#"(?i)[\s"]|^[^?]*[;,]https?://"#).is_match(line);
    typed(inside).filter(|_| !has_cells)
}

/// The addresses among the cells, and the first other cell with a letter as their name.
fn split(line: &str, separator: char) -> Option<(Vec<Url>, Option<String>)> {
    let cells = rows(line, separator).pop()?.cells;
    if let [only] = &cells[..] {
        return Some((vec![whole(only)?], None));
    }
    let has_scheme = cells.iter().any(|cell| cell.contains(":/"));
    let (written, others): (Vec<_>, Vec<_>) =
        cells.into_iter().partition(|cell| if has_scheme { cell.contains(":/") } else { typed(cell).is_some() });
    let read = if has_scheme { absolute } else { typed };
    let urls = written.iter().map(|cell| read(cell)).collect::<Option<Vec<_>>>().filter(|urls| !urls.is_empty())?;
    let name = others.into_iter().find(|cell| cell.contains(char::is_alphabetic)).filter(|_| urls.len() == 1);
    Some((urls, name))
}

/// The separator of a table: it is on every line, and somewhere it cannot well be part of the address.
fn common_separator(body: &[(usize, &str)], list: &mut Builder) -> Option<char> {
    let lines = || body.iter().map(|(_, line)| *line);
    let on_every_line = |separator: &char| lines().all(|line| line.contains(*separator));
    let candidates: Vec<char> = SEPARATORS.into_iter().filter(on_every_line).filter(|_| !body.is_empty()).collect();
    let splits = |separator: char, line: &str| whole(line).is_none() && split(line, separator).is_some();
    if let Some(sure) = candidates.iter().find(|separator| lines().any(|line| splits(**separator, line))) {
        return Some(*sure);
    }
    let separator = *candidates.first().filter(|_| lines().all(|line| unquoted(line) == line))?;
    let halves = || lines().filter_map(|line| line.split_once(separator));
    let is_table = halves().all(|(_, name)| name.starts_with(char::is_uppercase) && !name.contains(['=', '&']))
        || halves().any(|(address, _)| address.ends_with('/'));
    let (reading, other) = match is_table {
        true => ("separating columns", "URL".to_owned()),
        false => ("part of the address", format!("URL{separator}Name")),
    };
    list.notice(format!(
        "the {separator:?} on each line is read as {reading}; if that is wrong, add a first line \"{other}\""
    ));
    is_table.then_some(separator)
}
