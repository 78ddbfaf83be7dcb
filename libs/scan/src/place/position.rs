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
    text_before: Option<String>,
    text_inside: Option<String>,
    text_after: Option<String>,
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
        let texts = [self.text_before, self.text_inside, self.text_after];
        let [text_before, text_inside, text_after] = texts.map(|text| Some(digest(text?, redactor)));
        Position { lineage: self.lineage, ranks: self.ranks, item: self.item, text_before, text_inside, text_after }
    }
}
