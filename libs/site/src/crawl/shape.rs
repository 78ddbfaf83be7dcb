//! Families of addresses that may have no end, such as the months of a calendar or the orders of a shop.

use url::Url;

use crate::{
    address::hash_route,
    page_key,
    text::{decoded, words},
};

/// Pages that differ only in a date.
const DATES: usize = 12;
/// Pages that differ only in sorting, filters or a page number.
const VARIATIONS: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Such as `https://example.org/agenda/{date}&id=7`.
    pub template: String,
    /// How many pages of this template are worth visiting. `None` where each is content, as in `/article/{n}`.
    pub cap: Option<usize>,
}

/// A segment of the path or a parameter: what stands before it, its text and its role.
type Piece = (String, String, Role);

fn pieces(url: &Url) -> Vec<Piece> {
    let key = Url::parse(&page_key(url)).unwrap_or_else(|_| url.clone());
    let route = hash_route(&key).map(|route| route.split_once('?').unwrap_or((route, "")));
    let path = route.map_or(key.path().to_owned(), |(route, _)| format!("{}#{route}", key.path()));
    let is_calendar = path.split('/').any(|segment| names_calendar(&words(&decoded(segment))));

    let mut pieces = segments(&path, is_calendar);
    let pairs = [key.query(), route.map(|(_, query)| query)].into_iter().flatten().flat_map(|query| query.split('&'));
    for pair in pairs.filter(|pair| !pair.is_empty()) {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        let before = format!("&{name}=");
        pieces.push((before, value, parameter(&words(&decoded(name)), &decoded(value), is_calendar)));
    }
    pieces.into_iter().map(|(before, text, role)| (before, text.to_owned(), role)).collect()
}

/// Slugs stay in the template, and so do identifiers wherever there is a cap: no article counts against another.
pub fn shape(url: &Url) -> Shape {
    let mut pieces = pieces(url);
    let has = |wanted| pieces.iter().any(|(.., role)| *role == wanted);
    let cap = has(Role::Date).then_some(DATES).or(has(Role::Variation).then_some(VARIATIONS));
    let mut template = url.origin().ascii_serialization();
    // Filters come in any combination, so their names are no part of it.
    pieces.retain(|(before, _, role)| *role != Role::Variation || !before.starts_with('&'));
    for (before, text, role) in &pieces {
        template.push_str(before);
        template.push_str(match role {
            Role::Date => "{date}",
            Role::Variation => "{value}",
            Role::Identity if cap.is_none() && is_number(text) => "{n}",
            Role::Identity => text,
        });
    }
    Shape { template, cap }
}

/// Such as `/orders/ID`, if the address names one record among others that the same code shows.
///
/// Words never make a route, since `/docs/install` and `/docs/upgrade` are written by hand. Nor does a parameter of
/// the root or of `index.php`, by which some sites name every page.
pub fn route(url: &Url) -> Option<String> {
    let mut pieces = pieces(url);
    let has_variation = pieces.iter().any(|(before, _, role)| *role == Role::Variation && before.starts_with('&'));
    pieces.retain(|(before, text, role)| if before == "/" { !text.is_empty() } else { *role != Role::Variation });
    let (mut route, mut has_id, mut follows_id) = (String::new(), false, false);
    for (before, text, role) in &pieces {
        let is_parameter = before != "/";
        let names_any_page = is_parameter && regex!(r"(?i)^(/(index|default|spip)\.\w+)?([?&].*)?$").is_match(&route);
        let is_id = *role == Role::Identity && !names_any_page && is_identifier(&decoded(text));
        // As in /questions/123/how-to-begin.
        let is_slug = follows_id && !is_parameter && text.matches('-').count() >= 2;
        route += &if is_parameter && !route.contains('?') { before.replacen('&', "?", 1) } else { before.clone() };
        route += match role {
            Role::Date => return None,
            Role::Variation => "N",
            _ if is_id => "ID",
            _ if is_slug => "SLUG",
            _ => text,
        };
        (has_id, follows_id) = (has_id || is_id, is_id);
    }
    has_id.then(|| route + if has_variation { " with parameters" } else { "" })
}

/// A number, a UUID, a code such as `ORD-1001` or `a3f9c2e1`, or words around a long number.
fn is_identifier(text: &str) -> bool {
    let stem = regex!(r"(?i)\.(html?|php|aspx?)$").replace(text, "");
    let is_code = |part: &str| {
        let digits = part.bytes().filter(u8::is_ascii_digit).count();
        let is_year = regex!("^(19|20)[0-9]{2}$").is_match(part);
        let turns = regex!("[0-9]+").find_iter(part).count();
        part.is_ascii() && ((digits >= 4 && !is_year) || (part.len() >= 6 && turns >= 2))
    };
    is_number(&stem) || regex!("^[A-Z]{1,5}[-_]?[0-9]+$").is_match(&stem) || stem.split(['-', '_', '.']).any(is_code)
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Identity,
    Date,
    Variation,
}

fn segments(path: &str, is_calendar: bool) -> Vec<(String, &str, Role)> {
    let texts: Vec<&str> = path.split('/').skip(1).collect();
    let mut pieces: Vec<(String, &str, Role)> = Vec::new();
    for (index, text) in texts.iter().enumerate() {
        let stem = decoded(text.trim_end_matches(".html"));
        let (previous, previous_role) =
            pieces.last().map_or((String::new(), Role::Identity), |(_, text, role)| (words(&decoded(text)), *role));
        let next = decoded(texts.get(index + 1).map_or("", |next| next.trim_end_matches(".html")));
        let is_year = regex!("^(19|20)[0-9]{2}$").is_match(&stem);
        let is_date = is_date(&stem)
            || (is_year && (is_calendar || is_month(&next)))
            || (previous_role == Role::Date && (is_month(&stem) || regex!("^[0-3]?[0-9]$").is_match(&stem)))
            || (is_number(&stem) && (names_period(&previous) || previous.starts_with("calend")));
        let role = match previous.as_str() {
            _ if is_date => Role::Date,
            "page" if is_number(text) => Role::Variation,
            _ => Role::Identity,
        };
        pieces.push(("/".to_owned(), text, role));
    }
    pieces
}

fn parameter(name: &str, value: &str, is_calendar: bool) -> Role {
    let identifier = regex!(r"\b(\w*ids?|ref|slug|title|article|product|produit|post|node)\b|^p$");
    // `index.php?page=contact` picks a page, and `?page=2` goes through a list.
    let is_route =
        regex!("^(page|route|r|path|module|action|controller|rubrique)$").is_match(name) && !is_number(value);
    match name {
        _ if name.split(' ').any(names_period) => Role::Date,
        _ if identifier.is_match(name) || is_route => Role::Identity,
        _ if is_date(value) || (is_calendar && is_number(value)) => Role::Date,
        _ => Role::Variation,
    }
}

fn is_number(text: &str) -> bool {
    regex!("^-?[0-9]+$").is_match(text)
}

fn names_calendar(phrase: &str) -> bool {
    regex!(r"\b(cal|calendars?|calendriers?|calendario|kalender|agenda|planning)\b").is_match(phrase)
}

fn names_period(word: &str) -> bool {
    regex!("^(date|year|month|week|day|annee|mois|semaine|jour|jahr|monat|datum|fecha)$").is_match(word)
}

fn is_month(text: &str) -> bool {
    let month = regex!(concat!(
        "^(0?[1-9]|1[0-2]|jan(uary|vier)?|feb(ruary)?|fevrier|mar(ch|s)?|apr(il)?|avril|ma[yi]|june?|juin|july?",
        "|juillet|aug(ust)?|aout|(sep|oct|nov|dec)|(septem|octo|novem|decem)(ber|bre))$"
    ));
    month.is_match(&words(text))
}

/// `2026-03`, `2026-03-14T10:00`, `2026-W11`, `20260314`, `14/03/2026` or `mars-2026`, and nothing more.
fn is_date(text: &str) -> bool {
    let numeric = regex!(concat!(
        r"^((19|20)[0-9]{2}[-_./]((0?[1-9]|1[0-2])([-_./][0-3]?[0-9]([T ][0-9:.+Z-]+)?)?|[Ww][0-5]?[0-9])",
        r"|(19|20)[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9]|([0-3]?[0-9][-_./]){1,2}(19|20)[0-9]{2})$"
    ));
    let named = regex!(r"^(\pL+)[-_ ](19|20)[0-9]{2}$").captures(text);
    numeric.is_match(text) || named.is_some_and(|named| is_month(&named[1]))
}
