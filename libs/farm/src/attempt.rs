//! The worker's side of a job: claim a task, keep its lease, and end it in exactly one way.

use std::time::Duration;

use a11yfarm_proto::{
    AnalyzeRequest, AraWork, FORMAT_VERSION, Failure, FailureCode, JobKind, JobRecord, Outcome, PageResult, Policy,
    Result, Site, Task,
};
use prost::Message;
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use crate::{
    Farm, Lead, decode,
    jobs::lose_screenshot,
    store::{Claim, Ending, Verdict},
    timing::MAX_ATTEMPTS,
};

/// A waiting caller's result goes through the store up to this size.
const MAX_INLINE_BYTES: usize = 1 << 20;

/// What to do.
pub struct Work {
    pub request: AnalyzeRequest,
    pub policy: Policy,
    pub task: Task,
    pub site: Site,
    pub ara: Option<AraWork>,
    /// An earlier attempt crashed, so this one gets a browser of its own.
    pub alone: bool,
}

/// One lease on one task.
pub struct Attempt {
    farm: Farm,
    pub claim: Claim,
    page_name: String,
    transient: bool,
}

impl Farm {
    /// `None` if the message is stale or a copy, or if the task could be settled without running.
    pub async fn claim(&self, task: &str) -> Option<(Attempt, Work)> {
        let claim = self.until_stored(|| self.store.claim(task)).await?;
        let open = |sealed| self.seal.open(&claim.organisation, sealed);
        let opened = open(&claim.record).and_then(|record| {
            Ok((
                decode(&record, |record: &JobRecord| record.format_version)?,
                decode::<Task>(&open(&claim.page)?, |_| 0)?,
            ))
        });
        let (record, task) = opened.clone().unwrap_or_default();
        let page = task.page.clone().unwrap_or_default();
        let (request, policy) = (record.request.unwrap_or_default().for_page(&page), record.policy.unwrap_or_default());
        let work =
            Work { request, policy, task, site: record.site.unwrap_or_default(), ara: record.ara, alone: claim.alone };
        let attempt = Attempt { farm: self.clone(), claim, page_name: page.name, transient: record.transient };
        match opened {
            Err(failure) if failure == crate::record::too_new() => {
                _ = attempt.requeue(self.timing.lease(), true, false).await
            }
            Err(failure) => {
                _ = attempt.commit(PageResult { error: Some(failure), ..PageResult::default() }, vec![]).await
            }
            Ok(_) if attempt.claim.attempt > MAX_ATTEMPTS => {
                let lost = format!(
                    "{MAX_ATTEMPTS} attempts ended with their worker lost. See whether workers run out of memory."
                );
                let error = Some(FailureCode::WorkerLost.because(lost));
                attempt.commit(PageResult { url: work.request.url, error, ..PageResult::default() }, vec![]).await;
            }
            Ok(_) => return Some((attempt, work)),
        }
        None
    }

    /// An outage of the store delays a worker's step but never fails it.
    pub async fn until_stored<T, F: Future<Output = Result<T>>>(&self, step: impl Fn() -> F) -> T {
        loop {
            match step().await {
                Ok(value) => return value,
                Err(error) => tracing::warn!(%error, "waiting for the store"),
            }
            sleep(self.timing.tick).await;
        }
    }
}

impl Attempt {
    /// Renews the lease and passes on `phase`. Returns once the task is cancelled or another worker's.
    pub async fn hold(&self, mut phase: watch::Receiver<String>) {
        let (tick, is_watched) = (self.farm.timing.tick, self.claim.kind != JobKind::Scan);
        loop {
            if !is_watched || timeout(tick, phase.changed()).await.is_ok_and(|changed| changed.is_err()) {
                sleep(tick).await;
            }
            let phase = if is_watched { phase.borrow_and_update().clone() } else { String::new() };
            if self.farm.store.heartbeat(&self.claim.task, self.claim.token, &phase).await == Ok(false) {
                return;
            }
        }
    }

    /// Renews the lease now, waiting out an outage. False if the task is no longer this attempt's.
    pub async fn renew(&self) -> bool {
        self.farm.until_stored(|| self.farm.store.heartbeat(&self.claim.task, self.claim.token, "")).await
    }

    /// Gives the task to another worker, at the cost of no attempt.
    pub async fn hand_back(&self) {
        self.requeue(Duration::ZERO, true, false).await;
    }

    /// Ends the task with this result, or queues it again after a fault of the farm or when the site
    /// asks to wait. Returns the failure if there is one, and whether this attempt's word was final.
    pub async fn commit(&self, mut result: PageResult, found: Vec<Lead>) -> (Option<FailureCode>, bool) {
        (result.index, result.name) = (self.claim.index, self.page_name.clone());
        if let Some(analysis) = &mut result.analysis {
            analysis.job_id = self.claim.job.clone();
            result.gaps = Some(analysis.gaps.len() as u32);
        }
        let is_retried = |result: &PageResult| {
            let failure = result.error.as_ref().filter(|_| self.claim.attempt < MAX_ATTEMPTS)?;
            let asked = failure.retry_after_seconds.map(|seconds| Duration::from_secs(seconds.into()));
            (failure.code().is_retried() || asked.is_some()).then_some((failure.code(), asked))
        };
        let mut outcome = Outcome { format_version: FORMAT_VERSION, result: Some(result), ..Outcome::default() };
        if outcome.result.as_ref().and_then(is_retried).is_none() {
            self.move_to_artifacts(&mut outcome).await;
        }
        if let Some((code, asked)) = outcome.result.as_ref().and_then(is_retried) {
            let usual = if code.is_crash() { Duration::ZERO } else { self.farm.timing.retry(self.claim.attempt) };
            let delay = asked.unwrap_or(usual);
            self.requeue(delay, false, code.is_crash()).await;
            return (Some(code), false);
        }
        let bytes = outcome.encode_to_vec();
        let PageResult { error, findings, skipped, .. } = outcome.result.unwrap_or_default();
        let verdict = match (&error, skipped) {
            (Some(_), _) => Verdict::Failed,
            (None, Some(_)) => Verdict::Skipped,
            (None, None) => Verdict::Scanned,
        };
        let found = found.into_iter().map(|lead| self.farm.candidate(&self.claim.organisation, lead)).collect();
        let is_final = self.end(&Ending::Ended { outcome: bytes, verdict, findings, found }).await;
        (error.as_ref().map(Failure::code), is_final)
    }

    async fn requeue(&self, delay: Duration, is_free: bool, alone: bool) -> bool {
        self.end(&Ending::Requeued { delay, is_free, alone }).await
    }

    async fn end(&self, ending: &Ending) -> bool {
        let Claim { task, token, .. } = &self.claim;
        let released = self.farm.until_stored(|| self.farm.store.finish(task, *token, ending)).await;
        self.farm.publish(released.as_deref().unwrap_or_default()).await;
        released.is_some()
    }

    /// Leaves in `outcome` only what belongs in the store.
    async fn move_to_artifacts(&self, outcome: &mut Outcome) {
        let Some(analysis) = outcome.result.as_mut().and_then(|result| result.analysis.as_mut()) else { return };
        let mut is_down = false;
        if let Some(screenshot) = &mut analysis.screenshot {
            match self
                .upload(&format!("screenshot.{}", screenshot.extension()), std::mem::take(&mut screenshot.data))
                .await
            {
                Ok(key) => outcome.screenshot_key = Some(key),
                Err(failure) => {
                    lose_screenshot(analysis, &failure);
                    is_down = true;
                }
            }
        }
        // Without its picture a scan's page is tried again, so its findings still go to the artifacts.
        if (is_down && self.claim.kind != JobKind::Scan)
            || (self.transient && outcome.encoded_len() <= MAX_INLINE_BYTES)
        {
            return;
        }
        let uploaded = self.upload("result.pb", outcome.encode_to_vec()).await;
        let result = outcome.result.get_or_insert_default();
        match uploaded {
            Ok(key) => (outcome.result_key, result.analysis) = (Some(key), None),
            // One page's findings fit in the store; those of a whole scan would not.
            Err(_) if self.claim.kind == JobKind::Analyze => {}
            Err(failure) => (result.error, result.analysis, result.findings) = (Some(failure), None, 0),
        }
    }

    async fn upload(&self, name: &str, bytes: Vec<u8>) -> Result<String> {
        let Claim { organisation, job, index, token, .. } = &self.claim;
        let key = format!("{organisation}/{job}/{token}/{index}-{name}");
        // Listed first, so that even a lost attempt's upload is deleted with its job.
        if !self.farm.until_stored(|| self.farm.store.list_artifact(job, &key)).await {
            return Err(FailureCode::Cancelled.because("The job has ended."));
        }
        let stored = self.farm.artifacts.put(&key, bytes).await;
        stored.inspect_err(|error| tracing::warn!(%error, "artifact not stored")).map(|()| key)
    }
}
