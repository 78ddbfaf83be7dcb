//! The start tags of an HTML file or of a template, each with its place.

use std::collections::BTreeMap;

use html5gum::{DefaultEmitter, Token, Tokenizer};

const VOID: &[&str] =
    &["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];

pub struct Tag {
    /// In lower case, as are the names of the attributes.
    pub name: String,
    pub is_capitalised: bool,
    pub attributes: BTreeMap<String, String>,
    pub offset: usize,
    /// Its own, without its children's.
    pub text: String,
    /// By place among the tags.
    pub parent: Option<usize>,
}

fn tokens(markup: &str, has_raw_text: bool) -> impl Iterator<Item = Token<usize>> {
    let mut emitter = DefaultEmitter::new_with_span();
    emitter.naively_switch_states(has_raw_text);
    Tokenizer::new_with_emitter(markup, emitter).flatten()
}

/// The same HTML, with each start tag's offset in the attribute `data-a11yfarm-at`.
pub fn with_offsets(html: &str) -> String {
    let (mut marked, mut copied) = (String::new(), 0);
    for token in tokens(html, true) {
        let Token::StartTag(tag) = token else { continue };
        let name_end = tag.span.start + 1 + tag.name.len();
        if let Some(piece) = html.get(copied..name_end) {
            marked += &format!(r#"{piece} data-a11yfarm-at="{}""#, tag.span.start);
            copied = name_end;
        }
    }
    marked + &html[copied..]
}

/// Nested as they are written from `start` on, where any tag may close itself, until the first one is closed.
pub fn of_template(file: &str, start: usize) -> Vec<Tag> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let (mut tags, mut open) = (Vec::<Tag>::new(), Vec::new());
    // `<textarea />` would otherwise swallow all that follows.
    for token in tokens(&file[start..], false) {
        match token {
            Token::StartTag(tag) => {
                let (name, offset, parent) = (text(&tag.name), start + tag.span.start, open.last().copied());
                let is_capitalised = file.as_bytes().get(offset + 1).is_some_and(u8::is_ascii_uppercase);
                if !tag.self_closing && (is_capitalised || !VOID.contains(&name.as_str())) {
                    open.push(tags.len());
                }
                let attributes = tag.attributes.iter().map(|(name, value)| (text(name), text(value))).collect();
                tags.push(Tag { name, is_capitalised, attributes, offset, text: String::new(), parent });
            }
            Token::EndTag(end) => {
                let closed = open.iter().rposition(|place| tags[*place].name.as_bytes() == &end.name[..]);
                open.truncate(closed.unwrap_or(open.len()));
            }
            Token::String(words) => open.last().into_iter().for_each(|place| tags[*place].text += &text(&words)),
            _ => {}
        }
        if open.is_empty() && !tags.is_empty() {
            break;
        }
    }
    tags
}
