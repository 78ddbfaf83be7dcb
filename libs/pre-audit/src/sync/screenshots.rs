//! Pictures of the elements at fault. An upload is public and can never be deleted, so each is made at most once.

use std::{collections::HashMap, io::Cursor};

use a11yfarm_rgaa::judge::{Item, Rect};
use base64::{Engine, engine::general_purpose::STANDARD};
use image::{ImageFormat, ImageReader};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::filing;
use crate::{PreAudit, words};

const MAX_PER_ITEM: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WantedCrop {
    /// An index into [`PreAudit::pages`].
    pub page: usize,
    pub rect: Rect,
}

/// The picture of a [`WantedCrop`].
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Screenshot {
    pub page: usize,
    pub rect: Rect,
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    pub jpeg: Vec<u8>,
}

/// The address in Ara of each picture that it has, by file name.
pub type Uploads = HashMap<String, String>;

fn to_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

impl Screenshot {
    /// Named after its content, so that a later run recognises it.
    pub(super) fn file_name(&self) -> String {
        format!("a11yfarm-{}.jpg", words::short_hash(&self.jpeg, 16))
    }

    /// `None` if it is not a JPEG.
    pub(super) fn size(&self) -> Option<(u32, u32)> {
        ImageReader::with_format(Cursor::new(&self.jpeg), ImageFormat::Jpeg).into_dimensions().ok()
    }

    /// To the nearest pixel, as a decimal may change in its last digit on its way through JSON.
    pub(super) fn shows(&self, page: usize, item: &Item) -> bool {
        let sides = |rect: Rect| [rect.x, rect.y, rect.width, rect.height];
        let is_near = |rect| sides(rect).into_iter().zip(sides(self.rect)).all(|(a, b)| (a - b).abs() < 0.5);
        self.page == page && item.rect.is_some_and(is_near)
    }
}

/// The first few elements of each item. Those of logged-in pages are uploaded only with `keep_text`.
pub fn wanted_crops(audit: &PreAudit) -> Vec<WantedCrop> {
    let pages: Vec<_> = audit.pages.iter().enumerate().collect();
    let mut wanted = Vec::new();
    let criteria = audit.audit_type.criteria();
    for filing in criteria.into_iter().flat_map(|criterion| filing::all(&pages, criterion, audit.unscanned.is_empty()))
    {
        let crops = filing.elements.iter().filter_map(|it| Some(WantedCrop { page: it.source.0, rect: it.item.rect? }));
        for crop in crops.take(MAX_PER_ITEM) {
            if !wanted.contains(&crop) {
                wanted.push(crop);
            }
        }
    }
    wanted
}
