//! The `analyze` tool: progress while it waits, and a task if it takes long and the client can poll.

use std::time::Duration;

use a11yfarm_proto::{AnalyzeRequest, Result};
use rmcp::model::{CallToolResponse, CreateTaskResult};
use tokio::time::timeout;

use super::{
    progress::{Context, Progress},
    reply, tasks,
};
use crate::Caller;

/// Most pages end well within this, and spare their client the polling.
const WAIT_BEFORE_TASK: Duration = Duration::from_secs(5);

pub async fn call(caller: &Caller, request: AnalyzeRequest, context: &Context) -> Result<CallToolResponse> {
    // A task's result may be fetched from any gateway, many times: no one place would write the file.
    let saves = request.screenshot.as_ref().is_some_and(|options| options.save() || options.save_to.is_some());
    let may_be_task = !saves && context.client_capabilities().is_some_and(|client| client.supports_tasks());

    let mut call = caller.start(request, !may_be_task).await?;
    let progress = Progress::new(context);
    match timeout(if may_be_task { WAIT_BEFORE_TASK } else { Duration::MAX }, call.wait(|phase| progress.stage(phase)))
        .await
    {
        Ok(result) => Ok(reply::page(result?).into()),
        Err(_) => {
            Ok(CallToolResponse::Task(CreateTaskResult::new(tasks::task(&caller.api.job(&call.detach()).await?))))
        }
    }
}
