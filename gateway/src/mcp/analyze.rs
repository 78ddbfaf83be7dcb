//! The `analyze` tool: progress while it waits, and a task if it takes long and the client can poll.

use std::time::Duration;

use a11yfarm_proto::{AnalyzeRequest, Result};
use rmcp::model::{CallToolResponse, CreateTaskResult};
use tokio::time::timeout;

use super::{
    fit::Detail,
    progress::{Context, Progress},
    reply, tasks,
};
use crate::Caller;

/// Most pages end well within this, and spare their client the polling.
const WAIT_BEFORE_TASK: Duration = Duration::from_secs(5);

pub async fn call(
    caller: &Caller,
    request: AnalyzeRequest,
    detail: Detail,
    context: &Context,
) -> Result<CallToolResponse> {
    // A task's result may be fetched from any gateway, many times: no one place would write the file, or
    // know that all of it was asked for.
    let saves = request.screenshot.as_ref().is_some_and(|options| options.save() || options.save_to.is_some());
    let may_be_task =
        !saves && detail == Detail::Auto && context.client_capabilities().is_some_and(|client| client.supports_tasks());

    // The job is kept, since the answer points to it for the rest and for the check that follows a fix.
    let mut call = caller.start(request, false).await?;
    let progress = Progress::new(context);
    match timeout(if may_be_task { WAIT_BEFORE_TASK } else { Duration::MAX }, call.wait(|phase| progress.stage(phase)))
        .await
    {
        Ok(result) => Ok(reply::page(caller.judged(result?).await?, detail).into()),
        Err(_) => {
            Ok(CallToolResponse::Task(CreateTaskResult::new(tasks::task(&caller.api.job(&call.detach()).await?))))
        }
    }
}
