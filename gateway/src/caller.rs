//! `analyze` as every face offers it: submit one page, wait for it, save its screenshot.

use std::{sync::Arc, time::Duration};

use a11yfarm_proto::{
    AnalyzeRequest, FailureCode, JobState, PageResult, Result, ScreenshotOptions, SubmitJobRequest, WatchJobRequest,
    submit_job_request::Work,
};
use futures::StreamExt;
use tokio::time::{Instant, timeout_at};
use tokio_util::task::TaskTracker;

use crate::{Api, Limits, Screenshots};

#[derive(Clone)]
pub struct Caller {
    pub api: Arc<dyn Api>,
    screenshots: Screenshots,
    queue_limit: Duration,
    cancellations: TaskTracker,
}

/// A job that someone waits for. Dropping it cancels the job.
pub struct Call<'a> {
    caller: &'a Caller,
    pub id: String,
    screenshot: Option<ScreenshotOptions>,
    is_settled: bool,
}

impl Caller {
    pub fn new(api: Arc<dyn Api>, screenshots: Screenshots, limits: &Limits) -> Self {
        let queue_limit = Duration::from_secs(limits.queue_timeout_seconds.get().into());
        Self { api, screenshots, queue_limit, cancellations: TaskTracker::new() }
    }

    /// A failure of the page is in the result, beside what was gathered before it.
    pub async fn analyze(&self, request: AnalyzeRequest) -> Result<PageResult> {
        self.start(request, true).await?.wait(|_| async {}).await
    }

    pub(crate) async fn start(&self, request: AnalyzeRequest, transient: bool) -> Result<Call<'_>> {
        let screenshot = request.screenshot.clone();
        screenshot.iter().try_for_each(|options| self.screenshots.destination(options).map(drop))?;
        let request = SubmitJobRequest { work: Some(Work::Analyze(Box::new(request))), ..Default::default() };
        Ok(Call { caller: self, id: self.api.submit(request, transient).await?, screenshot, is_settled: false })
    }

    /// Before a process ends: lets the cancellations of dropped calls reach the farm.
    pub async fn flush(&self) {
        self.cancellations.close();
        let _ = tokio::time::timeout(Duration::from_secs(2), self.cancellations.wait()).await;
    }
}

impl Call<'_> {
    /// `on_phase` hears `queued`, `running`, and then each stage of the scan.
    pub async fn wait<F: Future<Output = ()>>(&mut self, mut on_phase: impl FnMut(String) -> F) -> Result<PageResult> {
        let Caller { api, screenshots, queue_limit, .. } = self.caller;
        let mut events = api.clone().watch(WatchJobRequest { job_id: self.id.clone(), ..Default::default() }).await?;
        let mut queued_since = Some(Instant::now());
        loop {
            let event = match queued_since {
                Some(since) => timeout_at(since + *queue_limit, events.next()).await.map_err(|_| {
                    FailureCode::QueueTimeout.because(format!(
                        "No worker took the page within {} s (limits.queueTimeoutSeconds). Start or add workers.",
                        queue_limit.as_secs()
                    ))
                })?,
                None => events.next().await,
            };
            let Some(job) = event.transpose()?.and_then(|event| event.job).filter(|job| !job.state().has_ended())
            else {
                break;
            };
            queued_since = (job.state() == JobState::Queued).then(|| queued_since.unwrap_or_else(Instant::now));
            on_phase(if job.phase.is_empty() { job.state().name() } else { job.phase }).await;
        }
        self.is_settled = true;
        let mut result = api.result(&self.id).await?;
        if let (Some(options), None) = (self.screenshot.clone(), &result.error) {
            let (screenshots, mut analysis) = (screenshots.clone(), result.analysis.take().unwrap_or_default());
            let deliver = move || {
                screenshots.deliver(&options, &mut analysis);
                analysis
            };
            let delivered = tokio::task::spawn_blocking(deliver).await;
            result.analysis = Some(delivered.map_err(|error| FailureCode::Internal.because(error.to_string()))?);
        }
        Ok(result)
    }

    /// Lets the job go on without its caller.
    pub fn detach(mut self) -> String {
        self.is_settled = true;
        self.id.clone()
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        if !self.is_settled {
            let (api, id) = (self.caller.api.clone(), self.id.clone());
            self.caller.cancellations.spawn(async move { api.cancel(&id).await });
        }
    }
}
