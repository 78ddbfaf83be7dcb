//! A list of pages: plain text, a CSV or TSV export, or JSON.
//!
//! Each line becomes a page, a notice or an error; only blank lines and comments pass in silence.

mod json;
mod lines;
mod table;

use std::{collections::HashMap, fmt};

use serde_json::Value;
use url::Url;

use crate::{
    Error,
    text::{NOT_UTF8, shown},
};

#[derive(Debug, Default)]
pub struct List {
    /// Never empty.
    pub entries: Vec<Entry>,
    pub notices: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub enum Entry {
    Page {
        url: Url,
        name: Option<String>,
    },
    /// An object of a JSON list, for the caller to validate. Only its `url` has been checked, and is absolute.
    Json(Value),
}

/// Steps may hold a password.
impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Page { url, name } => write!(f, "Page({}, {name:?})", shown(url)),
            Self::Json(entry) => write!(f, "Json({})", shown(entry["url"].as_str().unwrap_or_default())),
        }
    }
}

/// An address without a scheme is taken as http. One that is listed twice is kept once.
pub fn parse(bytes: &[u8]) -> Result<List, Error> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if let Some(kind) = binary_kind(bytes, &text) {
        return Err(Error(format!("this is {kind}; save the list as CSV (UTF-8), or as text with one address a line")));
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // A byte-order mark in mid-file comes from files joined end to end; a code fence, from a README.
    let text = regex!(r"(?m)[\u{feff}\u{200b}]|^```\w*$").replace_all(&text, "");
    let mut list = Builder::default();
    if regex!(r#"^(\s*//.*\n)*\s*(\{|\[\s*["'{\[\]])"#).is_match(&text) {
        json::read(&text, &mut list)?;
    } else if regex!(r"(?i)^\s*<(\?xml|!doctype|html|urlset|sitemapindex)").is_match(&text) {
        return Err(Error("this is XML or HTML, not a list of addresses; give a sitemap as a sitemap".into()));
    } else if !table::read(&text, &mut list)? {
        lines::read(&text, &mut list)?;
    }
    if list.list.entries.is_empty() {
        return Err(Error("the list holds no address; write one a line, such as https://example.org/".into()));
    }
    Ok(list.list)
}

fn binary_kind(bytes: &[u8], text: &str) -> Option<&'static str> {
    match bytes {
        [b'P', b'K', 3, 4, ..] => Some("a spreadsheet or another zipped document (.xlsx, .ods, .docx), not text"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Some("an Excel or Word file (.xls, .doc), not text"),
        [b'%', b'P', b'D', b'F', ..] => Some("a PDF document, not text"),
        [b'{', b'\\', b'r', b't', b'f', ..] => Some("a rich text (RTF) document, not plain text"),
        [0x1f, 0x8b, ..] => Some("a gzip archive, not text"),
        _ => text.contains('\0').then_some("a binary file, or UTF-16 with no byte-order mark (it holds NUL bytes)"),
    }
}

#[derive(Default)]
struct Builder {
    list: List,
    first_seen: HashMap<String, String>,
}

impl Builder {
    /// `place` is such as `line 3`; `written` is the text that the address came from.
    fn page(&mut self, place: String, written: &str, url: Url, name: Option<&str>) -> Result<(), Error> {
        if [written, name.unwrap_or_default()].iter().any(|text| text.contains('\u{fffd}')) {
            return Err(Error(format!("{place} {NOT_UTF8}")));
        }
        let name = name.map(|name| regex!(r"[\s\p{Cc}]+").replace_all(name, " ").trim().to_owned());
        self.add(place, url.to_string(), Entry::Page { url, name: name.filter(|name| !name.is_empty()) });
        Ok(())
    }

    fn add(&mut self, place: String, identity: String, entry: Entry) {
        if let Some(first) = self.first_seen.get(&identity) {
            self.notice(format!("{place} repeats {first}, and is scanned once"));
        } else {
            self.first_seen.insert(identity, place);
            self.list.entries.push(entry);
        }
    }

    fn title(&mut self, line: usize, text: &str) {
        self.notice(format!("line {line} is skipped as a title: \"{}\"", shown(text)));
    }

    fn notice(&mut self, notice: String) {
        self.list.notices.push(notice);
    }
}

fn not_an_address(place: &str, text: &str) -> Error {
    let way_out = match text {
        _ if text.contains('\u{fffd}') => return Error(format!("{place} {NOT_UTF8}")),
        _ if text.starts_with('/') => "write it in full, with https:// and the host",
        _ if text.contains("://") && text.contains(char::is_whitespace) => {
            "write one address a line, a space as %20, and a name after a comma or a tab"
        }
        _ => "write it as https://example.org/page, or remove it",
    };
    Error(format!("{place}: \"{}\" is not an http or https address; {way_out}", shown(text)))
}

/// Without the spaces, quotes or angle brackets around it.
fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let pairs = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('«', '»'), ('<', '>'), ('`', '`')];
    let inside = |(open, close): &(char, char)| {
        text.strip_prefix(*open)?.strip_suffix(*close).filter(|inside| !inside.contains(*close))
    };
    pairs.iter().find_map(inside).map_or(text, str::trim)
}
