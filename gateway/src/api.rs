//! What one organisation can ask of a farm, wherever that farm runs.

use std::sync::Arc;

use a11yfarm_proto::{
    Job, JobEvent, ListFindingsRequest, ListFindingsResponse, Organisation, PageResult, Result, SubmitJobRequest,
    WatchJobRequest,
};
use async_trait::async_trait;
use futures::stream::BoxStream;

pub type Events = BoxStream<'static, Result<JobEvent>>;

#[async_trait]
pub trait Api: Send + Sync {
    /// Returns the job's id. A `transient` job's caller waits for it, so its result need not be kept.
    async fn submit(&self, request: SubmitJobRequest, transient: bool) -> Result<String>;

    async fn job(&self, id: &str) -> Result<Job>;

    async fn cancel(&self, id: &str) -> Result<Job>;

    /// Ends after the event that holds the ended job. It rides out short outages.
    async fn watch(self: Arc<Self>, request: WatchJobRequest) -> Result<Events>;

    /// The result of an ended one-page job.
    async fn result(&self, id: &str) -> Result<PageResult>;

    async fn findings(&self, request: ListFindingsRequest) -> Result<ListFindingsResponse>;

    /// The name then no longer names any earlier job.
    async fn name_job(&self, id: &str, name: &str) -> Result<Job>;

    async fn find_job(&self, name: &str) -> Result<Job>;

    async fn organisation(&self) -> Result<Organisation>;
}
