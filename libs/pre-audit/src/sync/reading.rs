//! An item as its reader sees it. Ara's editor may rewrite the JSON when a comment is merely opened, so that is not
//! what we compare.

use a11yfarm_ara::{Item, rich_text};
use serde_json::{Value, json};

use crate::words;

pub const DIGEST_DIGITS: usize = 12;

/// A comment is read as an item that has nothing else.
#[derive(Debug, Default, PartialEq)]
pub struct Reading {
    /// The title, impact and text, without white space.
    pub words: String,
    /// The address of each picture.
    pub images: Vec<String>,
}

impl Reading {
    pub fn of(item: &Item) -> Self {
        let comment = item.comment.as_deref().unwrap_or_default();
        let (mut text, mut images) = (String::new(), Vec::new());
        match rich_text::document(comment) {
            Some(document) => read_node(&document, &mut text, &mut images),
            None => text = rich_text::to_plain(comment),
        }
        let title = squash(item.title.as_deref().unwrap_or_default());
        let (impact, is_quick_win) = (json!(item.user_impact), item.quick_win.unwrap_or_default());
        Self { words: format!("{title} {impact} {is_quick_win} {}", squash(&text)), images }
    }

    pub fn of_comment(comment: Option<&str>) -> Self {
        Self::of(&Item { comment: comment.map(str::to_owned), ..Item::default() })
    }

    /// The editor saves an empty document where nothing was typed.
    pub fn is_blank(&self) -> bool {
        *self == Self::of_comment(None)
    }

    pub fn digest(&self) -> String {
        words::short_hash(json!([self.words, self.images]).to_string(), DIGEST_DIGITS)
    }
}

pub fn squash(text: &str) -> String {
    text.split_whitespace().collect()
}

fn read_node(node: &Value, text: &mut String, images: &mut Vec<String>) {
    let own = node["text"].as_str().unwrap_or_default();
    text.push_str(own);
    // We write no formatting, so any is a person's, except the link that the editor makes of an address.
    for format in node["marks"].as_array().into_iter().flatten() {
        if !format["attrs"]["href"]
            .as_str()
            .is_some_and(|href| href.trim_end_matches('/').ends_with(own.trim_end_matches('/')))
        {
            text.push_str(&format["type"].to_string());
        }
    }
    images.extend(node["attrs"]["src"].as_str().map(str::to_owned));
    for child in node["content"].as_array().into_iter().flatten() {
        read_node(child, text, images);
    }
}
