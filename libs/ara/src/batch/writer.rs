//! Sends entries one request after another, halving a request that fails.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
    time::{Duration, Instant},
};

use a11yfarm_rgaa::{CriterionId, Status};
use serde_json::Value;

use super::{Batch, BatchOutcome, Entry, Failure, Hooks, MAX_BATCH_SIZE, Replaced, VERSION, plan};
use crate::{Audit, Client, EditId, Error, ErrorKind, Item, Result};

/// After this many failed writes in a row, a read tells a refused batch from an Ara that is down.
const FAILURES_BEFORE_PROBE: usize = 3;
/// Past these, Ara reads but no longer writes. The first leaves room for one topic refused on several pages.
const MAX_FAILURES_IN_A_ROW: usize = 120;
const MAX_TIMEOUTS_IN_A_ROW: usize = 3;
const READ_RETRY_PAUSE: Duration = Duration::from_millis(500);
/// A write deletes the items that it does not name, so one that a person adds during a long batch must be noticed.
const ITEMS_LIFETIME: Duration = Duration::from_secs(2);

/// Runs a batch from its start. The audit is read again, as its pages may have changed while the job waited.
pub async fn write(client: &Client, batch: &Batch, hooks: &dyn Hooks) -> BatchOutcome {
    let audit = match batch.version {
        VERSION => read(|| client.audit(&batch.edit_id)).await,
        other => Err(Error::unavailable(format!("This worker reads batches of version {VERSION}, not {other}."))),
    };
    match audit {
        Ok(audit) => write_to(client, &audit, batch, hooks).await,
        Err(error) => BatchOutcome { stopped: Some(error.redacted()), ..BatchOutcome::new(batch.entries.len()) },
    }
}

/// Writes a batch to an audit that was just read. Pages and sizes are checked; evidence is not.
pub async fn write_to(client: &Client, audit: &Audit, batch: &Batch, hooks: &dyn Hooks) -> BatchOutcome {
    let Batch { entries, batch_size, at_stake, .. } = batch;
    let mut writer = Writer {
        client,
        id: &audit.edit_unique_id,
        hooks,
        at_stake,
        stored: None,
        failures_in_a_row: 0,
        timeouts_in_a_row: 0,
        outcome: BatchOutcome::new(entries.len()),
    };
    let stopped = writer.run(audit, entries, (*batch_size).clamp(1, MAX_BATCH_SIZE)).await.err();
    let criteria = entries.iter().map(|entry| entry.criterion);
    let hidden: BTreeSet<_> = criteria.filter(|id| !audit.audit_type.includes(*id)).collect();
    BatchOutcome { stopped: stopped.map(|error| error.redacted()), hidden: Vec::from_iter(hidden), ..writer.outcome }
}

type ItemsByResult = HashMap<(u64, CriterionId), Vec<Item>>;

struct Writer<'a> {
    client: &'a Client,
    id: &'a EditId,
    hooks: &'a dyn Hooks,
    at_stake: &'a [Replaced],
    /// The items in Ara, and when they were read. Forgotten after a failure, which a stale id may have caused.
    stored: Option<(Instant, ItemsByResult)>,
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
                let is_bare = |entry: &&Entry| entry.items.as_deref().unwrap_or(self.items(entry)).is_empty();
                let failures = part.iter().filter(|entry| entry.status == Status::NotCompliant);
                let unexplained: Vec<_> = failures.filter(is_bare).map(Entry::key).collect();
                self.outcome.unexplained.extend(unexplained);
                self.report_progress().await;
                continue;
            };
            self.check_ara_is_up(&error).await?;
            if let [Entry { page_id, criterion, status, .. }] = *part {
                // Without an answer, the write may have been made all the same.
                if error.status().is_some() {
                    self.outcome.replaced.retain(|one| (one.page_id, one.criterion) != (page_id, criterion));
                }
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
        self.note_replaced(part);
        let failure = self.send(sent.clone()).await?;
        if failure.is_some() && part.len() == 1 {
            let fresh = self.wire(part).await?;
            if fresh != sent {
                self.note_replaced(part);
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
        if !entries.is_empty() && self.stored.as_ref().is_none_or(|(read_at, _)| read_at.elapsed() > ITEMS_LIFETIME) {
            let results = read(|| self.client.results(self.id)).await;
            let results = results.map_err(|error| if is_ara_fault(&error) { down(error) } else { error })?.into_iter();
            let items = results.map(|result| ((result.page_id, result.criterion), result.not_compliant_items));
            self.stored = Some((Instant::now(), items.collect()));
        }
        Ok(entries.iter().map(|entry| entry.to_wire(self.items(entry))).collect())
    }

    fn items(&self, entry: &Entry) -> &[Item] {
        self.stored.as_ref().and_then(|(_, stored)| stored.get(&entry.key())).map_or(&[], Vec::as_slice)
    }

    /// Before the write, whose answer may be lost.
    fn note_replaced(&mut self, part: &[Entry]) {
        for entry in part {
            let earlier = self.at_stake.iter().filter(|one| (one.page_id, one.criterion) == entry.key()).cloned();
            for one in entry.replaces(self.items(entry)).into_iter().chain(earlier) {
                if !self.outcome.replaced.iter().any(|noted| noted.item.id == one.item.id) {
                    self.outcome.replaced.push(one);
                }
            }
        }
    }

    async fn check_ara_is_up(&self, failure: &Error) -> Result<()> {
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

fn down(error: Error) -> Error {
    error.then("Ara seems to be down, so the remaining results were not tried.")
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
