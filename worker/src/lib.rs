//! The job loop: take a task when a slot is free, claim it, run it, commit it, acknowledge it last.

mod metrics;
mod page;

use std::{sync::Arc, time::Duration};

use a11yfarm_browser::Pool;
use a11yfarm_farm::{Attempt, Farm, Work, queue::Delivery};
use a11yfarm_scan::Scanner;
use tokio::{
    sync::{Semaphore, watch},
    time::{Instant, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::Instrument;

pub use metrics::Metrics;

/// For handing tasks back once the drain is over. If the store is away, their leases do it instead.
pub const HAND_BACK_LIMIT: Duration = Duration::from_secs(5);

pub struct Worker {
    pub farm: Farm,
    pub pool: Arc<Pool>,
    pub scanner: Scanner,
    pub concurrency: usize,
    /// How long running pages get to finish once the worker is told to stop.
    pub drain: Duration,
    pub metrics: Metrics,
}

impl Worker {
    /// Works until `stop`, then finishes or hands back what it holds, and closes its browsers.
    pub async fn run(self: Arc<Self>, stop: CancellationToken) {
        let slots = Arc::new(Semaphore::new(self.concurrency));
        let (tasks, give_up) = (TaskTracker::new(), CancellationToken::new());
        while let Some(Ok(slot)) = stop.run_until_cancelled(slots.clone().acquire_owned()).await
            && let Some(delivery) = self.farm.queue.next(&stop).await
        {
            let (worker, give_up) = (self.clone(), give_up.clone());
            tasks.spawn(async move {
                worker.take(delivery, &give_up).await;
                drop(slot);
            });
        }
        tasks.close();
        if timeout(self.drain, tasks.wait()).await.is_err() {
            give_up.cancel();
            let _ = timeout(HAND_BACK_LIMIT, tasks.wait()).await;
        }
        self.pool.shut_down().await;
    }

    async fn take(&self, delivery: Delivery, give_up: &CancellationToken) {
        if let Some((attempt, work)) = self.farm.claim(&delivery.task).await {
            let span = tracing::error_span!(
                "job",
                job_id = attempt.job_id(),
                page = attempt.page_index(),
                attempt = attempt.number(),
                organisation = attempt.organisation()
            );
            self.attend(&attempt, &work, give_up).instrument(span).await;
        }
        delivery.acknowledge().await;
    }

    async fn attend(&self, attempt: &Attempt, work: &Work, give_up: &CancellationToken) {
        tracing::info!("started");
        let (started, phase) = (Instant::now(), watch::Sender::new(String::new()));
        let hold = attempt.hold(phase.subscribe());
        tokio::pin!(hold);
        let on_phase = |name: &str| drop(phase.send_replace(name.to_owned()));
        let result = tokio::select! {
            result = page::scan(self, attempt.kind(), work, &on_phase) => result,
            () = &mut hold => return tracing::info!("dropped: cancelled, or taken over by another worker"),
            () = give_up.cancelled() => {
                attempt.hand_back().await;
                return tracing::info!("handed back");
            }
        };
        // Uploads can outlast a lease. Losing it no longer matters here: the commit is fenced.
        let (failure, is_final) = tokio::select! {
            committed = attempt.commit(result) => committed,
            never = async { hold.await; std::future::pending().await } => never,
        };
        self.metrics.record(attempt.kind(), started.elapsed(), failure);
        let (failure, milliseconds) = (failure.map(|code| code.name()), started.elapsed().as_millis() as u64);
        tracing::info!(failure, milliseconds, "{}", if is_final { "committed" } else { "left for another attempt" });
    }
}
