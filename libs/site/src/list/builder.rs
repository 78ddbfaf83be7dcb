//! A list as its readers fill it.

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

#[derive(Default)]
pub struct Builder {
    pub list: List,
    first_seen: HashMap<String, String>,
}

impl Builder {
    /// `place` is such as `line 3`; `written` is the text that the address came from.
    pub fn page(&mut self, place: String, written: &str, url: Url, name: Option<&str>) -> Result<(), Error> {
        if [written, name.unwrap_or_default()].iter().any(|text| text.contains('\u{fffd}')) {
            return Err(Error(format!("{place} {NOT_UTF8}")));
        }
        let name = name.map(|name| regex!(r"[\s\p{Cc}]+").replace_all(name, " ").trim().to_owned());
        let name = name.filter(|name| !name.is_empty());
        let identity = name.iter().fold(url.to_string(), |url, name| format!("{url} {name}"));
        self.add(place, identity, Entry::Page { url, name });
        Ok(())
    }

    pub fn add(&mut self, place: String, identity: String, entry: Entry) {
        if let Some(first) = self.first_seen.get(&identity) {
            self.notice(format!("{place} repeats {first}, and is scanned once"));
        } else {
            self.first_seen.insert(identity, place);
            self.list.entries.push(entry);
        }
    }

    pub fn title(&mut self, line: usize, text: &str) {
        self.notice(format!("line {line} is skipped as a title: \"{}\"", shown(text)));
    }

    pub fn notice(&mut self, notice: String) {
        self.list.notices.push(notice);
    }
}

pub fn not_an_address(place: &str, text: &str) -> Error {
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
pub fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let pairs = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('«', '»'), ('<', '>'), ('`', '`')];
    let inside = |(open, close): &(char, char)| {
        text.strip_prefix(*open)?.strip_suffix(*close).filter(|inside| !inside.contains(*close))
    };
    pairs.iter().find_map(inside).map_or(text, str::trim)
}
