//! Sends entries one request after another, halving a request that fails.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
    time::Duration,
};

use a11yfarm_rgaa::CriterionId;
use serde_json::Value;

use super::{Batch, BatchOutcome, Entry, Failure, Hooks, MAX_BATCH_SIZE, VERSION, merge_repeats, plan};
use crate::{Audit, Client, EditId, Error, ErrorKind, Item, Result};

/// After this many failed writes in a row, a read tells a refused batch from an Ara that is down.
const FAILURES_BEFORE_PROBE: usize = 3;
/// Past these, Ara reads but no longer writes. The first leaves room for one topic refused on several pages.
const MAX_FAILURES_IN_A_ROW: usize = 120;
const MAX_TIMEOUTS_IN_A_ROW: usize = 3;
const READ_RETRY_PAUSE: Duration = Duration::from_millis(500);

/// Runs a batch from its start. The audit is read again, as its pages may have changed while the job waited.
pub async fn write(client: &Client, batch: &Batch, hooks: &dyn Hooks) -> BatchOutcome {
    let audit = match batch.version {
        VERSION => read(|| client.audit(&batch.edit_id)).await,
        other => Err(Error::unavailable(format!("This worker reads batches of version {VERSION}, not {other}."))),
    };
    match audit {
        Ok(audit) => write_entries(client, &audit, batch.entries.clone(), batch.batch_size, hooks).await,
        Err(error) => BatchOutcome { stopped: Some(error.redacted()), ..BatchOutcome::new(batch.entries.len()) },
    }
}

/// Writes ready-made entries to an audit that was just read. Pages and sizes are checked; evidence is not.
pub async fn write_entries(
    client: &Client,
    audit: &Audit,
    entries: Vec<Entry>,
    batch_size: usize,
    hooks: &dyn Hooks,
) -> BatchOutcome {
    let entries = merge_repeats(entries);
    let mut writer = Writer {
        client,
        id: &audit.edit_unique_id,
        hooks,
        stored: None,
        failures_in_a_row: 0,
        timeouts_in_a_row: 0,
        outcome: BatchOutcome::new(entries.len()),
    };
    let stopped = writer.run(audit, &entries, batch_size.clamp(1, MAX_BATCH_SIZE)).await.err();
    let criteria = entries.iter().map(|entry| entry.criterion);
    let hidden: BTreeSet<_> = criteria.filter(|id| !audit.audit_type.includes(*id)).collect();
    BatchOutcome { stopped: stopped.map(|error| error.redacted()), hidden: Vec::from_iter(hidden), ..writer.outcome }
}

struct Writer<'a> {
    client: &'a Client,
    id: &'a EditId,
    hooks: &'a dyn Hooks,
    /// The items in Ara. Read when first needed, and forgotten after a failure, which a stale id may have caused.
    stored: Option<HashMap<(u64, CriterionId), Vec<Item>>>,
    failures_in_a_row: usize,
    timeouts_in_a_row: usize,
    outcome: BatchOutcome,
}

impl Writer<'_> {
    async fn run(&mut self, audit: &Audit, entries: &[Entry], batch_size: usize) -> Result<()> {
        audit.check_pages(entries.iter().map(|entry| entry.page_id))?;
        entries.iter().try_for_each(Entry::check_size)?;
        let sizes: Vec<_> = self.wire(entries).await?.iter().map(|wire| wire.to_string().len()).collect();
        let mut pending: Vec<Range<usize>> = plan(&sizes, batch_size).into_iter().rev().collect();
        while let Some(range) = pending.pop() {
            let part = &entries[range.clone()];
            let Some(error) = self.attempt(part).await? else {
                self.outcome.saved += part.len();
                self.report_progress().await;
                continue;
            };
            self.check_ara_is_up(&error).await?;
            if let [Entry { page_id, criterion, status, .. }] = *part {
                self.outcome.failures.push(Failure { page_id, criterion, status, error: error.redacted() });
                self.report_progress().await;
            } else {
                let middle = range.start + range.len().div_ceil(2);
                pending.extend([middle..range.end, range.start..middle]);
                self.outcome.splits += 1;
            }
        }
        Ok(())
    }

    /// Gives the failure that a smaller request might avoid. An error ends the batch.
    async fn attempt(&mut self, part: &[Entry]) -> Result<Option<Error>> {
        let sent = self.wire(part).await?;
        let failure = self.send(sent.clone()).await?;
        if failure.is_some() && part.len() == 1 {
            let fresh = self.wire(part).await?;
            if fresh != sent {
                return self.send(fresh).await;
            }
        }
        Ok(failure)
    }

    async fn send(&mut self, data: Vec<Value>) -> Result<Option<Error>> {
        // A token that is due is renewed now, so that nothing slow comes between the lease and the write.
        self.client.token().await?;
        self.hooks.before_write().await.inspect_err(|_| self.outcome.interrupted = true)?;
        self.outcome.requests += 1;
        match self.client.patch_results(self.id, data).await {
            Ok(()) => {
                (self.failures_in_a_row, self.timeouts_in_a_row) = (0, 0);
                Ok(None)
            }
            Err(error) if is_ara_fault(&error) => {
                self.stored = None;
                self.failures_in_a_row += 1;
                self.timeouts_in_a_row = if error.timed_out { self.timeouts_in_a_row + 1 } else { 0 };
                Ok(Some(error))
            }
            Err(error) => Err(error),
        }
    }

    async fn wire(&mut self, entries: &[Entry]) -> Result<Vec<Value>> {
        if self.stored.is_none() && entries.iter().any(Entry::depends_on_stored_items) {
            let results = read(|| self.client.results(self.id)).await?.into_iter();
            self.stored = Some(results.map(|r| ((r.page_id, r.criterion), r.not_compliant_items)).collect());
        }
        let items = |entry: &Entry| self.stored.as_ref().and_then(|stored| stored.get(&entry.key()));
        Ok(entries.iter().map(|entry| entry.to_wire(items(entry).map_or(&[], Vec::as_slice))).collect())
    }

    async fn check_ara_is_up(&self, failure: &Error) -> Result<()> {
        let down = |error: Error| error.then("Ara seems to be down, so the remaining results were not tried.");
        if self.failures_in_a_row >= MAX_FAILURES_IN_A_ROW || self.timeouts_in_a_row >= MAX_TIMEOUTS_IN_A_ROW {
            return Err(down(failure.clone()));
        }
        if failure.timed_out || self.failures_in_a_row.is_multiple_of(FAILURES_BEFORE_PROBE) {
            let probe = read(|| self.client.audit(self.id)).await;
            probe.map_err(|error| if is_ara_fault(&error) { down(failure.clone()) } else { error })?;
        }
        Ok(())
    }

    async fn report_progress(&self) {
        self.hooks.progress(self.outcome.saved + self.outcome.failures.len(), self.outcome.total).await;
    }
}

/// A 5xx or a network failure. Any 4xx, 429 included, would only be repeated by smaller requests.
fn is_ara_fault(error: &Error) -> bool {
    error.kind() == ErrorKind::Unavailable && error.status().is_none_or(|status| status >= 500)
}

/// Tries a read twice, so that one lost connection does not end a long batch.
async fn read<T, F: Future<Output = Result<T>>>(request: impl Fn() -> F) -> Result<T> {
    match request().await {
        Err(error) if is_ara_fault(&error) && !error.timed_out => tokio::time::sleep(READ_RETRY_PAUSE).await,
        answer => return answer,
    }
    request().await
}
