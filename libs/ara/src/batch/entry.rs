use std::{collections::HashMap, ops::Range};

use a11yfarm_rgaa::{CriterionId, Status};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Replaced;
use crate::{Error, Item, MAX_BODY_BYTES, Result};

const ENVELOPE_BYTES: usize = r#"{"data":[]}"#.len();

/// One result to write. Its comments are rich text as Ara stores it: none keeps the stored one, and `""` clears it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub page_id: u64,
    pub criterion: CriterionId,
    pub status: Status,
    pub compliant_comment: Option<String>,
    pub not_applicable_comment: Option<String>,
    /// The whole list. With none, the stored items are kept whatever the status, as in Ara's editor.
    pub items: Option<Vec<Item>>,
}

impl Entry {
    pub fn new(page_id: u64, criterion: CriterionId, status: Status) -> Self {
        Self { page_id, criterion, status, compliant_comment: None, not_applicable_comment: None, items: None }
    }

    pub(super) fn key(&self) -> (u64, CriterionId) {
        (self.page_id, self.criterion)
    }

    /// The stored items that this entry would delete.
    pub(super) fn replaces(&self, stored: &[Item]) -> Vec<Replaced> {
        let Some(items) = &self.items else { return Vec::new() };
        let content = |item: &Item| Item { id: None, quick_win: item.quick_win.or(Some(false)), ..item.clone() };
        let stays = |old: &Item| items.iter().any(|new| new.id == old.id || content(new) == content(old));
        let gone = stored.iter().filter(|item| !stays(item)).cloned();
        gone.map(|item| Replaced { page_id: self.page_id, criterion: self.criterion, item }).collect()
    }

    /// The entry as Ara takes it, given the items that it now holds for this result.
    pub(super) fn to_wire(&self, stored: &[Item]) -> Value {
        let items: Vec<Item> = if self.items.is_none() {
            // Ara merges into an item named by id, so its texts need not travel.
            stored.iter().map(|item| Item { id: item.id, quick_win: item.quick_win, ..Item::default() }).collect()
        } else {
            // An id that is gone would fail every attempt, so that item is created again.
            let live = |id: &u64| stored.iter().any(|item| item.id == Some(*id));
            self.items.iter().flatten().map(|item| Item { id: item.id.filter(live), ..item.clone() }).collect()
        };
        let mut wire = json!({
            "pageId": self.page_id,
            "topic": self.criterion.topic(),
            "criterium": self.criterion.number(),
            "status": self.status,
            "notCompliantItems": items,
        });
        let comments =
            [("compliantComment", &self.compliant_comment), ("notApplicableComment", &self.not_applicable_comment)];
        for (name, comment) in comments {
            if let Some(comment) = comment {
                wire[name] = if comment.is_empty() { Value::Null } else { json!(comment) };
            }
        }
        wire
    }

    /// Refuses an entry that no request could carry.
    pub fn check_size(&self) -> Result<()> {
        let bytes = ENVELOPE_BYTES + self.to_wire(&[]).to_string().len();
        if bytes <= MAX_BODY_BYTES {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "The result for criterion {} on page {} is too large: {bytes} bytes, where Ara takes at most \
             {MAX_BODY_BYTES} in a request. Nothing was saved. Shorten its comments.",
            self.criterion, self.page_id
        )))
    }
}

/// One entry for each result: the later one wins, in what it mentions. No write then replaces the items that another
/// write of the same batch names by id, which is what makes a batch safe to run again.
pub fn merge_repeats(entries: Vec<Entry>) -> Vec<Entry> {
    let mut positions = HashMap::new();
    let mut merged: Vec<Entry> = Vec::new();
    for mut entry in entries {
        let position = *positions.entry(entry.key()).or_insert(merged.len());
        let Some(earlier) = merged.get_mut(position) else {
            merged.push(entry);
            continue;
        };
        entry.compliant_comment = entry.compliant_comment.or(earlier.compliant_comment.take());
        entry.not_applicable_comment = entry.not_applicable_comment.or(earlier.not_applicable_comment.take());
        entry.items = entry.items.or(earlier.items.take());
        *earlier = entry;
    }
    merged
}

/// Cuts entries of these sizes in bytes into requests that respect both `batch_size` and Ara's byte limit.
pub fn plan(sizes: &[usize], batch_size: usize) -> Vec<Range<usize>> {
    let mut requests: Vec<Range<usize>> = Vec::new();
    let mut bytes = 0;
    for (index, size) in sizes.iter().enumerate() {
        bytes += ",".len() + size;
        match requests.last_mut() {
            Some(request) if request.len() < batch_size && bytes <= MAX_BODY_BYTES => request.end += 1,
            _ => {
                requests.push(index..index + 1);
                bytes = ENVELOPE_BYTES + size;
            }
        }
    }
    requests
}
