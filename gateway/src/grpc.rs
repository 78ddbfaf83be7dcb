//! The gRPC face. The server has authenticated each request and attached its [`Caller`].

use a11yfarm_proto::{
    AnalyzeRequest, AnalyzeResponse, FailureCode, GetOrganisationRequest, Job, JobEvent, JobRequest,
    ListFindingsRequest, ListFindingsResponse, Organisation, PageResult, SubmitJobRequest, WatchJobRequest,
    scanner_server::Scanner,
};
use futures::{StreamExt, stream, stream::BoxStream};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};

use crate::Caller;

type Answer<T> = Result<Response<T>, Status>;

pub struct Grpc {
    /// Ends watches, which their clients resume on another gateway.
    pub stop: CancellationToken,
}

fn open<T>(request: Request<T>) -> Result<(Caller, T), Status> {
    let caller = request.extensions().get::<Caller>().cloned();
    Ok((caller.ok_or_else(|| Status::unauthenticated("no caller"))?, request.into_inner()))
}

#[tonic::async_trait]
impl Scanner for Grpc {
    type WatchJobStream = BoxStream<'static, Result<JobEvent, Status>>;

    async fn analyze(&self, request: Request<AnalyzeRequest>) -> Answer<AnalyzeResponse> {
        let (caller, request) = open(request)?;
        let result = caller.analyze(request).await?;
        result.error.map_or(Ok(Response::new(result.analysis.unwrap_or_default())), |failure| Err(failure.into()))
    }

    async fn submit_job(&self, request: Request<SubmitJobRequest>) -> Answer<Job> {
        let (caller, request) = open(request)?;
        let id = caller.api.submit(request, false).await?;
        Ok(caller.api.job(&id).await?.into())
    }

    async fn get_job(&self, request: Request<JobRequest>) -> Answer<Job> {
        let (caller, request) = open(request)?;
        Ok(caller.api.job(&request.job_id).await?.into())
    }

    async fn watch_job(&self, request: Request<WatchJobRequest>) -> Answer<Self::WatchJobStream> {
        let (caller, request) = open(request)?;
        let (events, stop) = (caller.api.watch(request).await?, self.stop.clone());
        let events = events.take_until(stop.clone().cancelled_owned());
        let farewell = stream::once(async move {
            stop.is_cancelled()
                .then(|| Err(FailureCode::Unavailable.because("This gateway is stopping. Resume from your cursor.")))
        });
        Ok(Response::new(events.chain(farewell.filter_map(std::future::ready)).map(|event| Ok(event?)).boxed()))
    }

    async fn cancel_job(&self, request: Request<JobRequest>) -> Answer<Job> {
        let (caller, request) = open(request)?;
        Ok(caller.api.cancel(&request.job_id).await?.into())
    }

    async fn get_result(&self, request: Request<JobRequest>) -> Answer<PageResult> {
        let (caller, request) = open(request)?;
        Ok(caller.api.result(&request.job_id).await?.into())
    }

    async fn list_findings(&self, request: Request<ListFindingsRequest>) -> Answer<ListFindingsResponse> {
        let (caller, request) = open(request)?;
        Ok(caller.api.findings(request).await?.into())
    }

    async fn get_organisation(&self, request: Request<GetOrganisationRequest>) -> Answer<Organisation> {
        Ok(open(request)?.0.api.organisation().await?.into())
    }
}
