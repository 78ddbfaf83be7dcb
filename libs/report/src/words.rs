//! Wording that the formats share.

use url::Url;

use crate::{Changes, Failure, Summary};

/// Text from a page, on one line and without the characters that would command or reorder a terminal.
pub fn plain(text: &str) -> String {
    legible(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// As `plain`, but keeps lines and indentation. What is left is legal in XML and HTML.
pub fn legible(text: &str) -> String {
    let is_command = |character: char| match character {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    };
    text.replace("\r\n", "\n").replace(is_command, "\u{fffd}")
}

pub fn clip(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.into(),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The address, if it is safe to link to.
pub fn web_link(address: &str) -> Option<String> {
    Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(String::from)
}

impl Failure {
    pub(crate) fn sentence(&self) -> String {
        format!("{}: {}", self.code, self.message)
    }
}

impl Summary {
    /// Such as "3 of 4 pages scanned, 1 failed, 7 findings."
    pub(crate) fn sentence(&self) -> String {
        let (pages, findings) = (counted(self.pages, "page"), counted(self.findings, "finding"));
        let mut text = format!("{} of {pages} scanned, {} failed, {findings}", self.scanned, self.failed);
        if self.waived > 0 {
            text += &format!(" ({} waived)", self.waived);
        }
        let rest = [(self.omitted, "more not kept"), (self.needs_review, "to review"), (self.skipped, "skipped")];
        for (count, what) in rest.into_iter().filter(|(count, _)| *count > 0) {
            text += &format!(", {count} {what}");
        }
        text + if self.partial { ". The scan is partial." } else { "." }
    }
}

impl Changes {
    pub(crate) fn sentence(&self) -> String {
        let Self { new, known, fixed, unchecked } = self;
        let unchecked = if *unchecked > 0 { format!(", {unchecked} not checked") } else { String::new() };
        format!("Since the baseline: {new} new, {known} known, {fixed} fixed{unchecked}.")
    }
}
