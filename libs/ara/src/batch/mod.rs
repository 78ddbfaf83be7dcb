//! Writing many results. A [`Batch`] is a job's whole input, and running it twice leaves the same content in Ara.

mod entry;
mod outcome;
mod writer;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use self::entry::merge_repeats;
pub use self::entry::{Entry, plan};
pub use self::outcome::{BatchOutcome, Failure, Replaced};
pub use self::writer::{write, write_to};
use crate::{CriterionResult, EditId, Result};

/// Of [`Batch`] and [`BatchOutcome`] as they are stored.
pub const VERSION: u32 = 1;
/// Ara has five seconds for a request, which a few dozen results can exceed.
pub const DEFAULT_BATCH_SIZE: usize = 20;
pub const MAX_BATCH_SIZE: usize = 100;

/// Holds the edit id, so it must be sealed wherever it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Batch {
    pub version: u32,
    pub edit_id: EditId,
    pub entries: Vec<Entry>,
    pub batch_size: usize,
    /// The items that it was to replace when it was made. An attempt that takes over no longer finds them in Ara.
    #[serde(default)]
    pub at_stake: Vec<Replaced>,
}

impl Batch {
    pub fn new(edit_id: EditId, entries: Vec<Entry>, batch_size: usize) -> Self {
        Self { version: VERSION, edit_id, entries: merge_repeats(entries), batch_size, at_stake: Vec::new() }
    }

    pub(crate) fn note_items(&mut self, stored: &[CriterionResult]) {
        for result in stored {
            let entry = self.entries.iter().find(|entry| entry.key() == (result.page_id, result.criterion));
            self.at_stake.extend(entry.into_iter().flat_map(|entry| entry.replaces(&result.not_compliant_items)));
        }
    }
}

/// Has [`write`] run somewhere, one batch at a time for an audit.
#[async_trait]
pub trait BatchRunner: Send + Sync {
    /// An error is a fault of the queue. What Ara refused is in the outcome.
    async fn run(&self, batch: Batch) -> Result<BatchOutcome>;
}

#[async_trait]
pub trait Hooks: Send + Sync {
    /// Called just before each write, to renew the lease. An error stops the batch at once.
    async fn before_write(&self) -> Result<()>;

    /// `done` counts the results saved or given up on.
    async fn progress(&self, done: usize, total: usize);
}
