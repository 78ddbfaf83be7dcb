//! The job loop: take a task when a slot is free, claim it, run it, commit it, acknowledge it last.

mod ara;
mod crawl;
mod gate;
mod login;
mod metrics;
mod page;
mod sitemap;
mod storybook;

use std::{pin::Pin, sync::Arc, time::Duration};

use a11yfarm_browser::{Attachment, Pool};
use a11yfarm_farm::{Attempt, Farm, Lead, Note, Work, queue::Delivery};
use a11yfarm_proto::PageResult;
use a11yfarm_scan::{Redactor, Scanner};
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
    /// A running browser, whose tabs one-page jobs scan instead of opening their address.
    pub attachment: Option<Attachment>,
    pub scanner: Scanner,
    /// For Ara. It must follow no redirect.
    pub http: reqwest::Client,
    pub concurrency: usize,
    /// How long running pages get to finish once the worker is told to stop.
    pub drain: Duration,
    pub metrics: Metrics,
}

/// One attempt at one task.
struct Run<'a> {
    worker: &'a Worker,
    attempt: &'a Attempt,
    work: &'a Work,
    on_phase: &'a (dyn Fn(&str) + Sync),
}

/// A task's result, and the further tasks that it found.
type Ended = (PageResult, Vec<Lead>);

impl Run<'_> {
    async fn perform(&self) -> Ended {
        let ended = match &self.work.ara {
            Some(work) => self.write_to_ara(work).await,
            None if self.work.task.is_storybook => self.read_storybook().await,
            None if self.work.task.is_sitemap => self.read_sitemap().await,
            None => self.scan_page().await,
        };
        ended.unwrap_or_else(|failure| {
            let (mut url, mut failure, is_sitemap) =
                (self.work.request.url.clone(), failure, self.work.task.is_sitemap);
            let redactor = Redactor::new(&self.work.request, None);
            redactor.address(&mut url);
            redactor.failure(&mut failure);
            (PageResult { url, is_sitemap, error: Some(failure), ..PageResult::default() }, Vec::new())
        })
    }

    /// State that the tasks of this job share.
    fn note(&self, subject: &str) -> Note<'_> {
        let claim = &self.attempt.claim;
        self.worker.farm.note(&claim.organisation, &format!("{subject}:{}", claim.job)).patient()
    }
}

impl Worker {
    /// Works until `stop`, then finishes or hands back what it holds, and closes its browsers.
    pub fn run(self: Arc<Self>, stop: CancellationToken) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        Box::pin(self.work(stop))
    }

    async fn work(self: Arc<Self>, stop: CancellationToken) {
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
                job_id = attempt.claim.job,
                page = attempt.claim.index,
                attempt = attempt.claim.attempt,
                organisation = attempt.claim.organisation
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
        let run = Run { worker: self, attempt, work, on_phase: &on_phase };
        let (result, found) = tokio::select! {
            ended = Box::pin(run.perform()) => ended,
            () = &mut hold => return tracing::info!("dropped: cancelled, or taken over by another worker"),
            () = give_up.cancelled() => {
                attempt.hand_back().await;
                return tracing::info!("handed back");
            }
        };
        // Uploads can outlast a lease. Losing it no longer matters here: the commit is fenced.
        let (failure, is_final) = tokio::select! {
            committed = attempt.commit(result, found) => committed,
            never = async { hold.await; std::future::pending().await } => never,
        };
        self.metrics.record(attempt.claim.kind, started.elapsed(), failure);
        let (failure, milliseconds) = (failure.map(|code| code.name()), started.elapsed().as_millis() as u64);
        tracing::info!(failure, milliseconds, "{}", if is_final { "committed" } else { "left for another attempt" });
    }
}
