//! The tasks extension. A task is a job, so it lives in the store and any gateway can answer for it.

use a11yfarm_proto::{Failure, FailureCode, Job, JobKind, JobState, Result};
use rmcp::{
    ErrorData,
    model::{DetailedTask, GetTaskResult, Task, TaskPayload, TaskStatus},
};
use serde_json::json;

use super::{fit::Detail, reply};
use crate::Caller;

const POLL_INTERVAL_MS: u64 = 1000;

pub fn task(job: &Job) -> Task {
    Task::new(&job.job_id, TaskStatus::Working, &job.created_at, &job.updated_at)
        .with_status_message(if job.phase.is_empty() { job.state().name() } else { job.phase.clone() })
        .with_poll_interval_ms(POLL_INTERVAL_MS)
}

pub async fn get(caller: &Caller, id: &str) -> Result<GetTaskResult> {
    let job = caller.api.job(id).await?;
    let payload = match job.state() {
        JobState::Cancelled => TaskPayload::Cancelled,
        // A page that failed is a tool result with `isError`, not a failed task.
        JobState::Succeeded | JobState::Failed => {
            let result = match job.kind() {
                JobKind::Analyze => match caller.judged(caller.api.result(id).await?).await {
                    Ok(page) => reply::page(page, Detail::Auto),
                    Err(failure) => reply::failure(&failure, &[]),
                },
                _ => reply::json(&job, Detail::Auto),
            };
            TaskPayload::Completed { result: rmcp::model::object(json!(result)) }
        }
        _ => TaskPayload::Working,
    };
    Ok(GetTaskResult::new(DetailedTask::new(task(&job), payload)))
}

pub fn protocol_error(failure: Failure) -> ErrorData {
    let (message, data) = (failure.message.clone(), Some(json!(failure)));
    match failure.code() {
        FailureCode::JobNotFound => ErrorData::invalid_params(message, data),
        _ => ErrorData::internal_error(message, data),
    }
}
