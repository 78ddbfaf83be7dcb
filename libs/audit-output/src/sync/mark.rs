//! The mark that ends each of our texts: `[a11yfarm:1:DIGEST:KEY:SIBLINGS]`.
//!
//! The digest covers what a reader sees, not the JSON, which Ara's editor may rewrite when a comment is merely opened.
//! The key names the kind of fault. The siblings are the keys of all else that we filed under the same result: one
//! that is listed and no longer there was deleted by a person, and must not come back.

use std::{collections::BTreeSet, sync::LazyLock};

use a11yfarm_ara::{
    Item,
    rich_text::{self, Document},
};
use a11yfarm_rgaa::{CriterionId, Status};
use regex::Regex;
use serde_json::{Value, json};

use crate::words;

const NOTICE: &str = "Constat automatique d’a11yfarm. Toute modification faite à la main sera conservée.";
const DIGEST_DIGITS: usize = 12;

static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[a11yfarm:1:([0-9a-f]*):([0-9a-z]*):([0-9a-z,]*)\]").expect("the tests read marks"));

pub type Keys = BTreeSet<String>;

/// Where a text is stored. A change of status thus breaks every mark of the result.
pub type Place = (CriterionId, Status);

/// An item as a reader sees it. A comment is read as an item that has nothing else.
#[derive(Debug, Default)]
pub struct Reading {
    /// The title, impact and text, without white space and without the digest.
    pub words: String,
    /// The address of each picture.
    pub images: Vec<String>,
    pub key: Option<String>,
    pub siblings: Keys,
    digest: String,
}

impl Reading {
    pub fn of(item: &Item) -> Self {
        let mut reading = Self::default();
        let comment = item.comment.as_deref().unwrap_or_default();
        let mut text = String::new();
        match serde_json::from_str::<Value>(comment) {
            Ok(document) if document["type"] == "doc" => read_node(&document, &mut text, &mut reading.images),
            _ => text = rich_text::to_plain(comment),
        }
        let mut text = squash(&text);
        // The last one, as quoted markup may hold something like it.
        if let Some(mark) = MARK.captures_iter(&text).last() {
            reading.digest = mark[1].to_owned();
            reading.key = Some(mark[2].to_owned());
            reading.siblings = mark[3].split_terminator(',').map(str::to_owned).collect();
            let digest = mark.get(1).map_or(0..0, |digest| digest.range());
            text.replace_range(digest, "");
        }
        let title = squash(item.title.as_deref().unwrap_or_default());
        reading.words = format!("{title} {} {} {text}", json!(item.user_impact), item.quick_win.unwrap_or_default());
        reading
    }

    /// Whether it is ours, and as we left it.
    pub fn is_intact(&self, place: Place) -> bool {
        self.key.is_some() && self.digest == self.digest_at(place)
    }

    fn digest_at(&self, (criterion, status): Place) -> String {
        words::short_hash(json!([criterion, status, self.words, self.images]).to_string(), DIGEST_DIGITS)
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

/// The item, with `body` and a mark as its comment.
pub fn sign(item: Item, body: Document, place: Place, key: &str, keys: &Keys) -> Item {
    let siblings = keys.iter().filter(|other| *other != key).cloned().collect::<Vec<_>>().join(",");
    let signed = |digest: &str| {
        let comment = body.clone().text(&format!("{NOTICE} [a11yfarm:1:{digest}:{key}:{siblings}]")).build();
        Item { comment: Some(comment), ..item.clone() }
    };
    signed(&Reading::of(&signed("")).digest_at(place))
}
