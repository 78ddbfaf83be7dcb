//! The truth about jobs. Each method is one atomic step; both back ends pass one behaviour suite.

mod frontier;
mod ledger;
mod memory;
mod redis;
pub(crate) mod saved;

use std::time::Duration;

use a11yfarm_proto::{ApiKey, Job, JobKind, Result};
use async_trait::async_trait;
use chrono::{DateTime, SecondsFormat};

pub use self::{memory::Memory, redis::Redis};
use crate::{queue::Ticket, wake::Wakers};

/// How many of a scan's pages may be released to the workers at a time.
#[derive(Clone, Copy)]
pub struct Windows {
    pub per_job: u32,
    pub per_host: u32,
    /// Shared in turn by all the organisation's scans.
    pub per_organisation: u32,
    /// The organisation's limit on pages that have not ended.
    pub max_waiting: u32,
}

/// A task that asks to join a job.
#[derive(Clone, Default)]
pub struct Candidate {
    pub host: String,
    /// Sealed. Empty for an address that is only to be known as seen.
    pub task: Vec<u8>,
    /// A job takes one candidate with each key, and any number without.
    pub key: String,
    /// A group of addresses, and how many of them a job takes. With none, it is past the crawl's depth.
    pub group: Option<(String, u32)>,
}

impl Candidate {
    /// Starts the name of a group that is a route, whose cap has a name of its own.
    pub const ROUTE: &str = "route:";
}

/// How long a note stays.
#[derive(Clone, Copy)]
pub enum Keep<'a> {
    For(Duration),
    /// Until this job ends.
    WithJob(&'a str),
}

pub struct NewJob {
    pub id: String,
    pub organisation: String,
    pub kind: JobKind,
    /// Sealed.
    pub record: Vec<u8>,
    pub pages: Vec<Candidate>,
    /// Set if its pages may find more: the most that it takes, not counting those that end as skipped.
    pub room: Option<u32>,
    /// Jobs with the same one run one after the other.
    pub turn: Option<String>,
    /// Digests of the caller's key and of the request.
    pub idempotency: Option<(String, String)>,
    pub windows: Windows,
    /// Until it is cancelled, if it has not ended.
    pub lifetime: Duration,
    /// From its end.
    pub retention: Duration,
}

#[derive(Debug, PartialEq)]
pub enum Admission {
    Accepted(Vec<Ticket>),
    /// The job that this key started earlier.
    Repeat(String),
    Conflict,
    Full {
        waiting: u32,
    },
}

pub struct Claim {
    pub task: String,
    pub job: String,
    pub index: u32,
    pub organisation: String,
    pub kind: JobKind,
    /// The fencing token: only the latest claim's word counts.
    pub token: u32,
    pub attempt: u32,
    pub alone: bool,
    pub record: Vec<u8>,
    pub page: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Scanned,
    Failed,
    Skipped,
}

pub enum Ending {
    /// What a page `found` joins its job once all earlier pages have ended, so that a cap always keeps the same pages.
    Ended {
        outcome: Vec<u8>,
        verdict: Verdict,
        findings: u32,
        found: Vec<Candidate>,
    },
    Requeued {
        delay: Duration,
        is_free: bool,
        alone: bool,
    },
}

#[derive(Debug, Default, PartialEq)]
pub struct Backlog {
    /// Pages that have not ended, released or not.
    pub pages: u64,
    /// Those of them that the windows let run now, running or not.
    pub released: u64,
    pub running: u64,
    pub oldest_job_age: Duration,
}

#[async_trait]
pub trait Store: Send + Sync {
    async fn submit(&self, job: NewJob) -> Result<Admission>;

    /// Leases a task that is queued and due.
    async fn claim(&self, task: &str) -> Result<Option<Claim>>;

    /// Renews a lease. False once the task is cancelled or no longer this token's.
    async fn heartbeat(&self, task: &str, token: u32, phase: &str) -> Result<bool>;

    /// Returns the tasks that this released, or `None` if the token is stale.
    async fn finish(&self, task: &str, token: u32, ending: &Ending) -> Result<Option<Vec<Ticket>>>;

    async fn cancel(&self, job: &str) -> Result<Vec<Ticket>>;

    /// Takes back expired leases, cancels jobs past their lifetime, and returns what is overdue.
    async fn sweep(&self) -> Result<Vec<Ticket>>;

    /// Makes every task that only waits for a worker overdue now.
    async fn hasten(&self) -> Result<()>;

    /// The job and its organisation.
    async fn job(&self, id: &str) -> Result<Option<(String, Job)>>;

    async fn outcomes(&self, job: &str, from: u32, count: u32) -> Result<Vec<Vec<u8>>>;

    async fn backlog(&self) -> Result<Backlog>;

    /// Notes an artifact for deletion with its job. False if the job has ended.
    async fn list_artifact(&self, job: &str, key: &str) -> Result<bool>;

    /// An expired job and some of its artifacts, until they are forgotten.
    async fn expired_artifacts(&self) -> Result<Option<(String, Vec<String>)>>;

    async fn forget_artifacts(&self, job: &str, keys: &[String]) -> Result<()>;

    /// Notes hold the state that spans calls or pages.
    async fn note(&self, key: &str) -> Result<Option<Vec<u8>>>;

    /// Writes or erases a note if it still holds `expected`, and says whether it did.
    async fn swap_note(&self, key: &str, expected: Option<&[u8]>, new: Option<&[u8]>, keep: Keep<'_>) -> Result<bool>;

    /// `name` is a digest.
    async fn name_job(&self, name: &str, job: &str, keep: Duration) -> Result<()>;

    async fn named_job(&self, name: &str) -> Result<Option<String>>;

    /// The record of an Ara audit, which never expires. `name` is a digest.
    async fn put_record(&self, name: &str, record: &[u8]) -> Result<()>;

    async fn record(&self, name: &str) -> Result<Option<Vec<u8>>>;

    async fn put_key(&self, key: &ApiKey) -> Result<()>;

    async fn key(&self, id: &str) -> Result<Option<ApiKey>>;

    /// Revoked ones too.
    async fn keys(&self) -> Result<Vec<ApiKey>>;

    fn wakers(&self) -> &Wakers;

    /// Passes other processes' changes to the wakers, for as long as it is polled.
    async fn listen(&self) {}

    /// How the store's own settings could lose jobs, and how to mend each.
    async fn risks(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

fn timestamp(unix_ms: i64) -> String {
    DateTime::from_timestamp_millis(unix_ms).unwrap_or_default().to_rfc3339_opts(SecondsFormat::Millis, true)
}

fn decode_key(bytes: &[u8]) -> Result<ApiKey> {
    crate::decode(bytes, |key: &ApiKey| key.format_version)
}
