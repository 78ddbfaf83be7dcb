//! The migration of audits that 0.1.0 wrote, where each of our texts ends with `[a11yfarm:1:DIGEST:KEY:SIBLINGS]`.
//!
//! The digest covers the text, its criterion and its status. The key names the kind of fault. The siblings are the keys
//! of all else that was filed under the same result. What they tell goes to the record, and they leave the report.

use std::{collections::BTreeSet, sync::LazyLock};

use a11yfarm_ara::{CriterionResult, Item, batch::Entry, rich_text};
use a11yfarm_rgaa::{CriterionId, Status};
use regex::Regex;
use serde_json::{Value, json};

use super::{
    reading::{DIGEST_DIGITS, Reading},
    record::{Filed, Sight, Written},
};
use crate::words;

const NOTICE: &str = "Constat automatique d’a11yfarm. Toute modification faite à la main sera conservée.";

static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[a11yfarm:1:([0-9a-f]*):([0-9a-z]*):([0-9a-z,]*)\]").expect("the tests read marks"));

struct Mark {
    digest: String,
    key: String,
    siblings: Vec<String>,
    /// What the digest was taken of.
    signed: Reading,
}

impl Mark {
    fn of(mut reading: Reading) -> Option<Self> {
        // The last one, as quoted markup may hold something like it.
        let found = MARK.captures_iter(&reading.words).last()?;
        let (digest, key, range) = (found[1].to_owned(), found[2].to_owned(), found.get(1)?.range());
        let siblings = found[3].split_terminator(',').map(str::to_owned).collect();
        reading.words.replace_range(range, "");
        Some(Self { digest, key, siblings, signed: reading })
    }

    fn is_intact(&self, criterion: CriterionId, status: Status) -> bool {
        let signed = json!([criterion, status, self.signed.words, self.signed.images]);
        self.digest == words::short_hash(signed.to_string(), DIGEST_DIGITS)
    }
}

pub struct Adoption {
    /// The result without its marks.
    pub cleaned: CriterionResult,
    /// What in it is still ours.
    pub written: Option<Written>,
}

impl Adoption {
    /// `None` if the result has no mark.
    pub fn of(stored: &CriterionResult) -> Option<Self> {
        let (criterion, mut cleaned) = (stored.criterion, stored.clone());
        let mut written = Written::new(stored.status);
        let (mut listed, mut has_mark, mut is_ours) = (BTreeSet::new(), false, false);
        for item in &mut cleaned.not_compliant_items {
            let Some(mark) = Mark::of(Reading::of(item)) else { continue };
            has_mark = true;
            item.comment = item.comment.as_deref().map(without_mark);
            is_ours |= stored.status == Status::NotCompliant;
            if mark.is_intact(criterion, stored.status) {
                let filed = Filed { digest: Reading::of(item).digest(), sight: Sight::default() };
                written.items.entry(mark.key.clone()).or_insert(filed);
                listed.extend(mark.siblings);
            }
            listed.insert(mark.key);
        }
        for comment in [&mut cleaned.compliant_comment, &mut cleaned.not_applicable_comment] {
            let Some(mark) = Mark::of(Reading::of_comment(comment.as_deref())) else { continue };
            has_mark = true;
            is_ours |= mark.is_intact(criterion, stored.status);
            // Where a person only changed the status, the words are still ours.
            let is_our_text = Status::ALL.into_iter().any(|status| mark.is_intact(criterion, status));
            *comment = comment.as_deref().filter(|_| !is_our_text).map(without_mark);
            listed.extend(mark.siblings);
        }
        written.taken = listed.into_iter().filter(|key| !written.items.contains_key(key)).collect();
        has_mark.then(|| Self { cleaned, written: is_ours.then_some(written) })
    }

    pub fn entry(&self) -> Entry {
        let CriterionResult { page_id, criterion, status, .. } = self.cleaned;
        let item = |item: &Item| Item { title: None, user_impact: None, ..item.clone() };
        Entry {
            compliant_comment: Some(self.cleaned.compliant_comment.clone().unwrap_or_default()),
            not_applicable_comment: Some(self.cleaned.not_applicable_comment.clone().unwrap_or_default()),
            items: Some(self.cleaned.not_compliant_items.iter().map(item).collect()),
            ..Entry::new(page_id, criterion, status)
        }
    }
}

fn without_mark(comment: &str) -> String {
    let Some(mut document) = rich_text::document(comment) else { return clean_text(comment) };
    if clean_node(&mut document) { document.to_string() } else { String::new() }
}

fn clean_text(text: &str) -> String {
    if !text.contains(NOTICE) && !MARK.is_match(text) {
        return text.to_owned();
    }
    MARK.replace_all(&text.replace(NOTICE, ""), "").trim_end().to_owned()
}

/// Whether anything is left of the node. An empty text would blank the whole comment.
fn clean_node(node: &mut Value) -> bool {
    if let Some(text) = node["text"].as_str().map(clean_text) {
        node["text"] = json!(text);
        return !text.is_empty();
    }
    match node.get_mut("content").and_then(Value::as_array_mut) {
        Some(children) if !children.is_empty() => {
            children.retain_mut(clean_node);
            !children.is_empty()
        }
        _ => true,
    }
}
