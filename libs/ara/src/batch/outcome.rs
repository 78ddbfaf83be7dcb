use a11yfarm_rgaa::{CriterionId, Status};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{EditId, Error, Item, Result, rich_text};

/// What became of a batch. It holds no token and no edit id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BatchOutcome {
    pub version: u32,
    pub total: usize,
    pub saved: usize,
    /// Writes sent. Reads are not counted.
    pub requests: usize,
    pub splits: usize,
    /// Results that failed even alone.
    pub failures: Vec<Failure>,
    /// Criteria outside the audit's type, which Ara stores and does not show.
    pub hidden: Vec<CriterionId>,
    /// The stored items that were deleted to make way for those given. Ara keeps no copy.
    #[serde(default)]
    pub replaced: Vec<Replaced>,
    /// The failures that were saved with no item, as a page id and a criterion.
    #[serde(default)]
    pub unexplained: Vec<(u64, CriterionId)>,
    /// Why the remaining results were not tried.
    pub stopped: Option<Error>,
    /// The stop came from `Hooks::before_write`, not from Ara.
    pub interrupted: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub page_id: u64,
    pub criterion: CriterionId,
    pub status: Status,
    pub error: Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Replaced {
    pub page_id: u64,
    pub criterion: CriterionId,
    pub item: Item,
}

impl Replaced {
    /// With the fields that `update_audit_results` takes, so that it can be sent back.
    fn to_json(&self) -> Value {
        let mut whole = json!(Item { id: None, ..self.item.clone() });
        whole["commentText"] = json!(self.item.comment.as_deref().map(rich_text::to_plain));
        whole["pageId"] = json!(self.page_id);
        whole["criterion"] = json!(self.criterion);
        whole
    }
}

impl BatchOutcome {
    pub(super) fn new(total: usize) -> Self {
        Self { version: super::VERSION, total, ..Self::default() }
    }

    /// Why the call as a whole failed, with the count saved: it was stopped, or every result was refused.
    pub fn error(&self) -> Option<Error> {
        let all_failed = self.failures.first().filter(|_| self.saved == 0).map(|failure| &failure.error);
        let error = self.stopped.as_ref().or(all_failed)?.clone();
        let Self { saved, total, .. } = self;
        let error = error.then(format!("{saved} of {total} results were saved. Sending the whole list again is safe."));
        let replaced: Value = self.replaced.iter().map(Replaced::to_json).collect();
        let error = if self.replaced.is_empty() {
            error
        } else {
            error.then(format!("Items that it may have replaced: {replaced}"))
        };
        let failed = self.failures.iter().map(|failure| format!("{} (page {})", failure.criterion, failure.page_id));
        let failed = failed.collect::<Vec<_>>().join(", ");
        Some(if failed.is_empty() { error } else { error.then(format!("Failed even alone: {failed}.")) })
    }

    /// The answer of `update_audit_results`.
    pub fn answer(&self, id: &EditId) -> Result<Value> {
        if let Some(error) = self.error() {
            return Err(error.unredacted(id.expose()));
        }
        let Self { saved, total, .. } = self;
        let message = match self.failures.len() {
            0 => format!("Successfully updated {saved} result(s)."),
            failed => format!("ATTENTION: {saved} of {total} results were saved, and {failed} failed: see `echecs`."),
        };
        let mut answer = json!({ "message": message, "requetes": self.requests, "scissions": self.splits });
        if !self.failures.is_empty() {
            let failures = self.failures.iter().map(|Failure { page_id, criterion, status, error }| {
                let error = error.unredacted(id.expose()).to_string();
                json!({ "pageId": page_id, "critere": criterion, "status": status, "erreur": error })
            });
            answer["echecs"] = failures.collect();
        }
        if !self.replaced.is_empty() {
            answer["replacedItems"] = self.replaced.iter().map(Replaced::to_json).collect();
        }
        let warnings = self.warnings();
        if !warnings.is_empty() {
            answer["avertissement"] = json!(warnings.join(" "));
        }
        Ok(answer)
    }

    fn warnings(&self) -> Vec<String> {
        let hidden: Vec<_> = self.hidden.iter().map(ToString::to_string).collect();
        let replaced: Vec<_> =
            self.replaced.iter().map(|one| format!("{} (page {})", one.criterion, one.page_id)).collect();
        let unexplained: Vec<_> = self.unexplained.iter().map(|(page, id)| format!("{id} (page {page})")).collect();
        let warnings = [
            ("Outside this audit's type, so Ara stores them but neither shows nor counts them", hidden),
            (
                "Stored items were deleted, and may be a person's. To keep one, send it again from `replacedItems`",
                replaced,
            ),
            ("NOT_COMPLIANT with no item, so the report lists no error for them", unexplained),
        ];
        let warnings = warnings.into_iter().filter(|(_, list)| !list.is_empty());
        warnings
            .map(|(text, mut list)| {
                list.dedup();
                format!("{text}: {}.", list.join(", "))
            })
            .collect()
    }
}
