//! A client of a farm that scans by itself what the farm's workers cannot see, under the farm's settings.

use std::sync::Arc;

use a11yfarm_proto::{
    FailureCode, Job, ListFindingsRequest, ListFindingsResponse, Organisation, PageResult, Result, SubmitJobRequest,
    WatchJobRequest, submit_job_request::Work,
};
use async_trait::async_trait;

use crate::{Api, DEFAULT_ORGANISATION, Service, api::Events};

/// Whether an address is one to scan in this process.
pub type IsLocal = Arc<dyn Fn(&str) -> bool + Send + Sync>;

pub struct Split {
    pub remote: Arc<dyn Api>,
    pub local: Arc<Service>,
    /// A scan goes where its first page goes.
    pub is_local: IsLocal,
}

impl Split {
    async fn owner(&self, id: &str) -> Result<Arc<dyn Api>> {
        let local = self.local.session(DEFAULT_ORGANISATION)?;
        let is_unknown = local.job(id).await.is_err_and(|failure| failure.code() == FailureCode::JobNotFound);
        Ok(if is_unknown { self.remote.clone() } else { local })
    }
}

#[async_trait]
impl Api for Split {
    async fn submit(&self, request: SubmitJobRequest, transient: bool) -> Result<String> {
        let url = match &request.work {
            Some(Work::Analyze(request)) => Some(&request.url),
            Some(Work::Scan(scan)) => scan.pages.first().map(|page| &page.url),
            None => None,
        };
        if !url.is_some_and(|url| (self.is_local)(url)) {
            return self.remote.submit(request, transient).await;
        }
        let organisation = Organisation { name: DEFAULT_ORGANISATION.to_owned(), ..self.remote.organisation().await? };
        self.local.session_with(organisation).submit(request, transient).await
    }

    async fn job(&self, id: &str) -> Result<Job> {
        self.owner(id).await?.job(id).await
    }

    async fn cancel(&self, id: &str) -> Result<Job> {
        self.owner(id).await?.cancel(id).await
    }

    async fn watch(self: Arc<Self>, request: WatchJobRequest) -> Result<Events> {
        self.owner(&request.job_id).await?.watch(request).await
    }

    async fn result(&self, id: &str) -> Result<PageResult> {
        self.owner(id).await?.result(id).await
    }

    async fn findings(&self, request: ListFindingsRequest) -> Result<ListFindingsResponse> {
        self.owner(&request.job_id).await?.findings(request).await
    }

    async fn organisation(&self) -> Result<Organisation> {
        self.remote.organisation().await
    }
}
