//! Where, in a text of each kind, a page can have echoed what was typed.
//!
//! A secret such as `color` or `admin` is also a word of markup, of selectors and of our messages. To blot it out
//! there would spoil the finding, and tell its reader the secret.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

/// Attributes that a template sets.
const STRUCTURAL: &str = "id class style for name form headers role type lang dir scope autocomplete target rel method \
                          width height tabindex part slot aria-hidden aria-labelledby aria-describedby aria-controls \
                          aria-owns aria-haspopup aria-current aria-live aria-autocomplete aria-orientation";
const ADDRESSES: &[&str] = &["href", "src", "srcset", "action", "poster"];

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// All of it is the page's.
    Text,
    Address,
    Markup,
    Selector,
    /// Ours or axe-core's, with the page's words in quotes.
    Prose,
    /// None of it is the page's free text.
    Own,
}

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

pub fn is_address(text: &str) -> bool {
    text.starts_with('/') || text.starts_with("http://") || text.starts_with("https://")
}

impl Place {
    /// In order, and apart from each other.
    pub fn content(self, text: &str) -> Vec<Range<usize>> {
        static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r#"</?[a-zA-Z](?:"[^"]*"?|[^">])*>?"#));
        static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(?:\\.|[^"\\\n])*"|“[^”]*”|«[^»]*»|\?\S+"#));
        match self {
            Self::Text => std::iter::once(0..text.len()).collect(),
            Self::Address => std::iter::once(after_path(text, 0..text.len())).collect(),
            Self::Selector => attribute_values(text, 0..text.len()).collect(),
            Self::Prose => QUOTED.find_iter(text).map(|quoted| quoted.range()).collect(),
            Self::Own => Vec::new(),
            Self::Markup => {
                let (mut content, mut end) = (Vec::new(), 0);
                for tag in TAG.find_iter(text) {
                    content.push(end..tag.start());
                    content.extend(attribute_values(text, tag.range()));
                    end = tag.end();
                }
                content.push(end..text.len());
                content
            }
        }
    }
}

fn after_path(text: &str, address: Range<usize>) -> Range<usize> {
    text[address.clone()].find(['?', '#']).map_or(address.end, |at| address.start + at)..address.end
}

/// Of a tag, or of a selector's tests.
fn attribute_values(text: &str, part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([\w:.@-]+)[$^*~|]?="([^"]*)"?"#));
    ATTRIBUTE.captures_iter(&text[part.clone()]).filter_map(move |attribute| {
        let (name, value) = (&attribute[1], attribute.get(2)?.range());
        let value = part.start + value.start..part.start + value.end;
        let is_content = !STRUCTURAL.split(' ').any(|structural| structural == name);
        is_content.then(|| if ADDRESSES.contains(&name) { after_path(text, value) } else { value })
    })
}
