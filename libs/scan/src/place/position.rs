//! An element's position as the page tells it, and as a result keeps it: without the texts themselves.

use a11yfarm_proto::Position;
use ring::digest::SHA256;
use serde::Deserialize;

use crate::{redact::Redactor, scene::Frame};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Measured {
    lineage: Vec<String>,
    ranks: Vec<u32>,
    item: Option<u32>,
    texts_before: Vec<String>,
    text_inside: Option<String>,
    texts_after: Vec<String>,
}

/// Secrets go first, so that none can be guessed from its digest.
pub fn digest(mut text: String, redactor: &Redactor) -> u32 {
    redactor.text(&mut text);
    let digest = ring::digest::digest(&SHA256, text.as_bytes());
    u32::from_be_bytes(*digest.as_ref().first_chunk().expect("32 bytes"))
}

impl Measured {
    pub fn digested(mut self, frame: &Frame, redactor: &Redactor) -> Position {
        if frame.parent.is_some() {
            self.lineage.push("iframe".into());
            self.ranks.push(1);
        }
        let digests = |texts: Vec<String>| texts.into_iter().map(|text| digest(text, redactor)).collect();
        Position {
            lineage: self.lineage,
            ranks: self.ranks,
            item: self.item,
            texts_before: digests(self.texts_before),
            text_inside: self.text_inside.map(|text| digest(text, redactor)),
            texts_after: digests(self.texts_after),
        }
    }
}
