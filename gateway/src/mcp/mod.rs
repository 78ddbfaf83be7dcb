//! The MCP face, on stdio and on streamable HTTP.

mod analyze;
mod audit;
mod findings;
mod fit;
mod progress;
mod questions;
mod read;
mod reply;
mod schema;
mod site;
mod tasks;
mod tools;

use a11yfarm_proto::{Failure, FailureCode, JobRequest, json::from_arguments};
use futures::future::BoxFuture;
use rmcp::{
    ErrorData, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, CancelTaskParams, ContentBlock, GetTaskParams,
        GetTaskResult, Implementation, JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities,
        ServerConfig, Tool, UpdateTaskParams,
    },
};

use crate::Caller;
use fit::Detail;
use progress::{Context, Progress};
pub use tools::ToolSet;

#[derive(Clone)]
pub struct Mcp {
    /// On HTTP each request brings its own.
    caller: Option<Caller>,
    offered: ToolSet,
}

/// Serves one client on standard input and output, until it leaves.
pub fn serve_stdio(caller: Caller, offered: ToolSet) -> BoxFuture<'static, ()> {
    Box::pin(async move {
        // A client that leaves after only `server/discover` shows as an error, and is none.
        if let Ok(running) = (Mcp { caller: Some(caller), offered }).serve(rmcp::transport::stdio()).await {
            let _ = running.waiting().await;
        }
    })
}

async fn call(
    caller: &Caller,
    name: &str,
    mut arguments: JsonObject,
    context: &Context,
) -> Result<CallToolResponse, Failure> {
    let job_id = |arguments: JsonObject| from_arguments(arguments.into()).map(|request: JobRequest| request.job_id);
    let progress = Progress::new(context);
    let mut detail = Detail::take(&mut arguments)?;
    // A script that gives Ara's tools a limit counts on it. What a write there has replaced cannot be asked for again.
    if arguments.get("limit").is_some_and(|limit| !limit.is_null()) || name == "update_audit_results" {
        detail = Detail::Full;
    }
    let result = match name {
        "analyze" => return analyze::call(caller, from_arguments(arguments.into())?, detail, context).await,
        "read_page" => read::call(caller, arguments, detail, &progress).await?,
        "remediate" => reply::json(&findings::remediate(caller, arguments, detail).await?, detail),
        "scan_site" => reply::json(&site::scan(caller, arguments, &progress).await?, detail),
        "export_scan" => reply::json(&site::export(caller, from_arguments(arguments.into())?).await?, detail),
        "pre_audit" => audit::pre_audit(caller, arguments, detail, &progress).await?,
        "list_open_questions" => questions::list(caller, from_arguments(arguments.into())?, detail).await?,
        "answer_questions" => questions::answer(caller, from_arguments(arguments.into())?, detail, &progress).await?,
        "propose_sample" => audit::propose_sample(caller, arguments, detail, &progress).await?,
        "export_audit" => audit::export(caller, from_arguments(arguments.into())?, detail).await?,
        "get_job" => reply::json(&caller.api.job(&job_id(arguments)?).await?, detail),
        "cancel_job" => reply::json(&caller.api.cancel(&job_id(arguments)?).await?, detail),
        "list_findings" => {
            reply::json(&findings::list(caller, from_arguments(arguments.into())?, detail).await?, detail)
        }
        _ => match caller.ara_tool(name, arguments, detail.room(), &progress).await {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(detail.shorten_text(text))]),
            Err(error) => {
                CallToolResult::error(vec![ContentBlock::text(Detail::Auto.shorten_text(format!("Error: {error}")))])
            }
        },
    };
    Ok(result.into())
}

impl Mcp {
    pub(crate) fn per_request() -> Self {
        Self { caller: None, offered: ToolSet::All }
    }

    fn caller(&self, context: &Context) -> Result<Caller, ErrorData> {
        let of_request = || context.extensions.get::<http::request::Parts>()?.extensions.get::<Caller>();
        self.caller.as_ref().or_else(of_request).cloned().ok_or_else(|| ErrorData::internal_error("no caller", None))
    }
}

impl ServerHandler for Mcp {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_tasks().build())
            .with_server_info(Implementation::new("a11yfarm", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.offered.instructions())
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Context) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.offered.tools().cloned().collect()))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.offered.tools().find(|tool| tool.name == name).cloned()
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        if self.offered.tools().all(|tool| tool.name != request.name) {
            return Err(ErrorData::invalid_params(format!("There is no tool named {}.", request.name), None));
        }
        let caller = self.caller(&context)?;
        let call = Box::pin(call(&caller, &request.name, request.arguments.unwrap_or_default(), &context));
        // Dropping a call cancels its job.
        let outcome = context.ct.run_until_cancelled(call).await;
        let outcome = outcome.unwrap_or_else(|| Err(FailureCode::Cancelled.because("The call was cancelled.")));
        Ok(outcome.unwrap_or_else(|failure| reply::failure(&failure, &[]).into()))
    }

    async fn get_task(&self, request: GetTaskParams, context: Context) -> Result<GetTaskResult, ErrorData> {
        tasks::get(&self.caller(&context)?, &request.task_id).await.map_err(tasks::protocol_error)
    }

    /// Our tasks never ask for input, so there is none to take.
    async fn update_task(&self, request: UpdateTaskParams, context: Context) -> Result<(), ErrorData> {
        self.caller(&context)?.api.job(&request.task_id).await.map(drop).map_err(tasks::protocol_error)
    }

    async fn cancel_task(&self, request: CancelTaskParams, context: Context) -> Result<(), ErrorData> {
        self.caller(&context)?.api.cancel(&request.task_id).await.map(drop).map_err(tasks::protocol_error)
    }
}
