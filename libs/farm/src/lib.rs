//! A job's life: `queued -> running -> succeeded | failed | cancelled`, and back to `queued` to retry.
//!
//! A job is a list of pages, and a page that has been released to the workers is a task. The store
//! holds the truth; a queue message is only a task's id. Delivery is at least once, and a fencing
//! token lets exactly one attempt commit. Only the three back ends differ between a farm and the
//! embedded mode.

pub mod artifacts;
mod attempt;
mod jobs;
mod notes;
pub mod queue;
mod record;
mod seal;
mod services;
pub mod store;
mod sweep;
pub mod timing;
mod wake;

use std::{path::Path, sync::Arc, time::Duration};

use a11yfarm_proto::{FailureCode, Result};
use tokio::time::timeout;

pub use attempt::{Attempt, Work};
pub use jobs::{Group, Lead, Submission, hash};
pub use notes::Note;
pub use record::decode;
pub use seal::Seal;
pub use services::{Services, root_cause};
pub use wake::Changes;

use artifacts::Artifacts;
use queue::{Queue, Ticket};
use store::Store;
use timing::Timing;

const CHECK_LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Farm {
    pub store: Arc<dyn Store>,
    pub queue: Arc<dyn Queue>,
    pub artifacts: Arc<dyn Artifacts>,
    seal: Arc<Seal>,
    timing: Timing,
    /// Whether the store is a disk, where even a waiting caller's result can stay.
    keeps_everything: bool,
}

impl Farm {
    /// Everything in this process, with results and artifacts under `state_dir`.
    pub fn embedded(state_dir: &Path, timing: Timing) -> Self {
        Self {
            store: Arc::new(store::Memory::new(state_dir, timing)),
            queue: Arc::new(queue::Memory::default()),
            artifacts: Arc::new(artifacts::Folder { root: state_dir.join("artifacts") }),
            seal: Arc::new(Seal::ephemeral()),
            timing,
            keeps_everything: true,
        }
    }

    /// Connects lazily: a service that is down is an error of each call, not of the start.
    pub async fn on_services(services: &Services, seal: Seal, timing: Timing) -> Result<Self> {
        Ok(Self {
            store: Arc::new(store::Redis::new(services, timing)?),
            queue: Arc::new(queue::Rabbit::new(services)?),
            artifacts: Arc::new(artifacts::S3::new(services).await?),
            seal: Arc::new(seal),
            timing,
            keeps_everything: false,
        })
    }

    /// Whether the store and the queue, without which no job moves, each work now.
    pub async fn check_essentials(&self) -> [(&'static str, Result<()>); 2] {
        tokio::join!(checked("store", self.store.backlog()), checked("queue", self.queue.connection_number())).into()
    }

    pub async fn check_artifacts(&self) -> (&'static str, Result<()>) {
        checked("artifacts", self.artifacts.check()).await
    }

    /// A lost message only delays its task until the sweep, so failure here is no one's error.
    async fn publish(&self, tickets: &[Ticket]) {
        if !tickets.is_empty()
            && let Err(error) = self.queue.publish(tickets).await
        {
            tracing::warn!(%error, tasks = tickets.len(), "not published; the sweep will try again");
        }
    }
}

async fn checked<T>(name: &'static str, check: impl Future<Output = Result<T>>) -> (&'static str, Result<()>) {
    let silent = |_| Err(FailureCode::Unavailable.because(format!("The {name} service does not answer.")));
    (name, timeout(CHECK_LIMIT, check).await.unwrap_or_else(silent).map(drop))
}
