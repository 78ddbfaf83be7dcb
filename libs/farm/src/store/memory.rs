//! The embedded store: live jobs in memory, ended ones in the state folder, where they outlive the process.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use a11yfarm_proto::{ApiKey, FORMAT_VERSION, Job, JobState, Result, SavedJob};
use async_trait::async_trait;
use prost::Message;
use tokio::time::Instant;

use super::{
    Admission, Backlog, Claim, Ending, Keep, NewJob, Store,
    ledger::{Ledger, LiveJob, unix_ms},
    saved::{Saved, put},
};
use crate::{
    queue::Ticket,
    timing::Timing,
    wake::{Wakers, lock},
};

/// Looking for expired jobs reads every file, so it happens once in this many ticks.
const TICKS_BETWEEN_EXPIRIES: u32 = 60;

pub struct Memory {
    ledger: Mutex<Ledger>,
    saved: Saved,
    /// The ended job last read, since a watcher reads it many times, and any that could not be saved.
    ended: Mutex<HashMap<String, (Arc<SavedJob>, bool)>>,
    /// Idempotency keys last as long as this process: by organisation and key, the job and its digest.
    once: Mutex<HashMap<(String, String), (String, String)>>,
    expired: Mutex<(Instant, Vec<(String, String)>)>,
    notes: Mutex<HashMap<String, Note>>,
    wakers: Wakers,
}

struct Note {
    value: Vec<u8>,
    until: Option<Instant>,
    job: Option<String>,
}

fn saved_form(job: &LiveJob, keep: Duration) -> SavedJob {
    let expires_at = unix_ms().saturating_add(keep.as_millis().try_into().unwrap_or(i64::MAX));
    SavedJob {
        format_version: FORMAT_VERSION,
        organisation: job.organisation.clone(),
        expires_at,
        ..SavedJob::default()
    }
}

impl Memory {
    pub fn new(state_dir: &Path, timing: Timing) -> Self {
        Self {
            ledger: Mutex::new(Ledger::new(timing)),
            saved: Saved::new(state_dir),
            ended: Mutex::default(),
            once: Mutex::default(),
            expired: Mutex::new((Instant::now(), Vec::new())),
            notes: Mutex::default(),
            wakers: Wakers::default(),
        }
    }

    /// Runs one step, then saves the jobs that it ended and wakes their waiters.
    fn step<T>(&self, step: impl FnOnce(&mut Ledger) -> T) -> (T, Vec<Ticket>) {
        let mut ledger = lock(&self.ledger);
        let value = step(&mut ledger);
        for job in ledger.ended.drain(..) {
            let (id, form) = (job.status.job_id.clone(), saved_form(&job, job.retention));
            lock(&self.notes).retain(|_, note| note.job.as_ref() != Some(&id));
            let saved = SavedJob { job: Some(job.status), outcomes: job.outcomes, ..form };
            if let Err(error) = self.saved.put_job(&id, &saved) {
                tracing::warn!(%error, job_id = id, "the result will not outlive this process: set A11YFARM_STATE_DIR");
                lock(&self.ended).insert(id, (Arc::new(saved), false));
            }
        }
        ledger.changed.drain(..).for_each(|job| self.wakers.wake(&job));
        (value, std::mem::take(&mut ledger.tickets))
    }

    fn current_notes(&self) -> MutexGuard<'_, HashMap<String, Note>> {
        let mut notes = lock(&self.notes);
        notes.retain(|_, note| note.until.is_none_or(|until| until > Instant::now()));
        notes
    }

    fn ended_job(&self, id: &str) -> Result<Option<Arc<SavedJob>>> {
        let mut ended = lock(&self.ended);
        if !ended.contains_key(id)
            && let Some(saved) = self.saved.job(id)?.filter(|saved| saved.job.is_some())
        {
            ended.retain(|_, (_, is_on_disk)| !*is_on_disk);
            ended.insert(id.to_owned(), (Arc::new(saved), true));
        }
        Ok(ended.get(id).map(|(saved, _)| saved.clone()).filter(|saved| saved.expires_at > unix_ms()))
    }

    fn find(&self, id: &str) -> Result<Option<(String, Job)>> {
        if let Some(job) = lock(&self.ledger).jobs.get(id) {
            return Ok(Some((job.organisation.clone(), job.status.clone())));
        }
        Ok(self.ended_job(id)?.and_then(|saved| Some((saved.organisation.clone(), saved.job.clone()?))))
    }
}

#[async_trait]
impl Store for Memory {
    async fn submit(&self, job: NewJob) -> Result<Admission> {
        let mut once = lock(&self.once);
        let entry =
            job.idempotency.clone().map(|(key, digest)| ((job.organisation.clone(), key), (job.id.clone(), digest)));
        if let Some((key, (_, digest))) = &entry
            && let Some((first, first_digest)) = once.get(key)
            && self.find(first)?.is_some()
        {
            return Ok(if digest == first_digest { Admission::Repeat(first.clone()) } else { Admission::Conflict });
        }
        let (admission, _) = self.step(|ledger| ledger.submit(job));
        once.extend(entry.filter(|_| matches!(admission, Admission::Accepted(_))));
        Ok(admission)
    }

    async fn claim(&self, task: &str) -> Result<Option<Claim>> {
        Ok(self.step(|ledger| ledger.claim(task)).0)
    }

    async fn heartbeat(&self, task: &str, token: u32, phase: &str) -> Result<bool> {
        Ok(self.step(|ledger| ledger.heartbeat(task, token, phase)).0.is_some())
    }

    async fn finish(&self, task: &str, token: u32, ending: &Ending) -> Result<Option<Vec<Ticket>>> {
        let (accepted, tickets) = self.step(|ledger| ledger.finish(task, token, ending));
        Ok(accepted.map(|()| tickets))
    }

    async fn cancel(&self, job: &str) -> Result<Vec<Ticket>> {
        Ok(self.step(|ledger| ledger.end_job(job, JobState::Cancelled)).1)
    }

    async fn sweep(&self) -> Result<Vec<Ticket>> {
        drop(self.current_notes());
        Ok(self.step(Ledger::sweep).1)
    }

    async fn hasten(&self) -> Result<()> {
        lock(&self.ledger).hasten();
        Ok(())
    }

    async fn job(&self, id: &str) -> Result<Option<(String, Job)>> {
        self.find(id)
    }

    async fn outcomes(&self, job: &str, from: u32, count: u32) -> Result<Vec<Vec<u8>>> {
        let part = |all: &[Vec<u8>]| all.iter().skip(from as usize).take(count as usize).cloned().collect();
        if let Some(job) = lock(&self.ledger).jobs.get(job) {
            return Ok(part(&job.outcomes));
        }
        Ok(self.ended_job(job)?.map(|saved| part(&saved.outcomes)).unwrap_or_default())
    }

    async fn backlog(&self) -> Result<Backlog> {
        Ok(lock(&self.ledger).backlog())
    }

    /// A job's artifacts share a folder, so a file that names the job is all the list needed. It is
    /// written now in case this process dies before the job ends.
    async fn list_artifact(&self, id: &str, _key: &str) -> Result<bool> {
        let ledger = lock(&self.ledger);
        let Some(job) = ledger.jobs.get(id) else { return Ok(false) };
        if job.outcomes.is_empty() {
            let _ = self.saved.put_job(id, &saved_form(job, job.lifetime));
        }
        Ok(true)
    }

    async fn expired_artifacts(&self) -> Result<Option<(String, Vec<String>)>> {
        let next_look = lock(&self.expired).0;
        if next_look <= Instant::now() {
            let saved = self.saved.clone();
            let found = tokio::task::spawn_blocking(move || saved.expired_jobs(unix_ms())).await.unwrap_or_default();
            let tick = lock(&self.ledger).timing.tick;
            *lock(&self.expired) = (Instant::now() + tick * TICKS_BETWEEN_EXPIRIES, found);
        }
        Ok(lock(&self.expired).1.last().map(|(id, organisation)| (id.clone(), vec![format!("{organisation}/{id}")])))
    }

    async fn forget_artifacts(&self, job: &str, _keys: &[String]) -> Result<()> {
        self.saved.remove_job(job);
        lock(&self.expired).1.retain(|(id, _)| id != job);
        Ok(())
    }

    async fn note(&self, key: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.current_notes().get(key).map(|note| note.value.clone()))
    }

    async fn swap_note(&self, key: &str, expected: Option<&[u8]>, new: Option<&[u8]>, keep: Keep<'_>) -> Result<bool> {
        let (ledger, mut notes) = (lock(&self.ledger), self.current_notes());
        let (until, job) = match keep {
            Keep::For(duration) => (Some(Instant::now() + duration), None),
            Keep::WithJob(job) if ledger.jobs.contains_key(job) => (None, Some(job.to_owned())),
            Keep::WithJob(_) => return Ok(false),
        };
        if notes.get(key).map(|note| &note.value[..]) != expected {
            return Ok(false);
        }
        notes.remove(key);
        notes.extend(new.map(|value| (key.to_owned(), Note { value: value.to_vec(), until, job })));
        Ok(true)
    }

    /// A name goes when its job does.
    async fn name_job(&self, name: &str, job: &str, _keep: Duration) -> Result<()> {
        put(&self.saved.names, name, job.as_bytes())
    }

    async fn named_job(&self, name: &str) -> Result<Option<String>> {
        Ok(self.saved.named_job(name))
    }

    async fn put_record(&self, name: &str, record: &[u8]) -> Result<()> {
        put(&self.saved.records, name, record)
    }

    async fn record(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.saved.record(name)
    }

    async fn put_key(&self, key: &ApiKey) -> Result<()> {
        put(&self.saved.keys, &key.id, &key.encode_to_vec())
    }

    async fn key(&self, id: &str) -> Result<Option<ApiKey>> {
        Ok(self.saved.keys()?.into_iter().find(|key| key.id == id))
    }

    async fn keys(&self) -> Result<Vec<ApiKey>> {
        self.saved.keys()
    }

    fn wakers(&self) -> &Wakers {
        &self.wakers
    }
}
