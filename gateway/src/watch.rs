//! Follows a job. The cursor counts ended pages, which the store lists in order, so any gateway
//! can go on from it.

use std::{collections::VecDeque, time::Duration};

use a11yfarm_farm::{Changes, Farm};
use a11yfarm_proto::{FailureCode, Job, JobEvent, Outcome, PageResult, Result, WatchJobRequest};
use futures::stream;
use tokio::time::Instant;

use crate::api::Events;

/// How long a watch waits for a service to come back.
pub const OUTAGE_LIMIT: Duration = Duration::from_secs(60);
const PAGES_AT_ONCE: u32 = 200;

struct Watch {
    farm: Farm,
    organisation: String,
    request: WatchJobRequest,
    changes: Changes,
    /// As last read. Unset until the first read has worked.
    job: Option<Job>,
    unsent: VecDeque<Outcome>,
}

pub fn events(farm: Farm, organisation: String, request: WatchJobRequest) -> Events {
    let changes = farm.changes(&request.job_id);
    let watch = Watch { farm, organisation, request, changes, job: None, unsent: VecDeque::new() };
    Box::pin(stream::try_unfold(Some(watch), async |watch| {
        let Some(mut watch) = watch else { return Ok(None) };
        let event = watch.next().await?;
        let is_last = event.is_last();
        Ok(Some((event, (!is_last).then_some(watch))))
    }))
}

impl Watch {
    async fn next(&mut self) -> Result<JobEvent> {
        let mut last_answer = Instant::now();
        loop {
            match self.read().await {
                Ok(Some(event)) => return Ok(event),
                Ok(None) => last_answer = Instant::now(),
                Err(failure) => {
                    let is_outage =
                        matches!(failure.code(), FailureCode::Unavailable | FailureCode::StorageUnavailable);
                    if !is_outage || last_answer.elapsed() > OUTAGE_LIMIT {
                        return Err(failure);
                    }
                }
            }
            self.changes.next().await;
        }
    }

    async fn read(&mut self) -> Result<Option<JobEvent>> {
        if self.unsent.is_empty() {
            let job = self.farm.job(&self.organisation, &self.request.job_id).await?;
            if self.request.cursor < job.ended_pages() {
                self.unsent = self.farm.outcomes(&job, self.request.cursor, PAGES_AT_ONCE).await?.into();
            } else if self.job.as_ref() == Some(&job) && !job.state().has_ended() {
                return Ok(None);
            }
            self.job = Some(job);
        }
        let mut page = None;
        if let Some(outcome) = self.unsent.front().cloned() {
            page = Some(if self.request.include_findings {
                self.farm.result(outcome).await?
            } else {
                PageResult { analysis: None, ..outcome.result.unwrap_or_default() }
            });
            self.unsent.pop_front();
            self.request.cursor += 1;
        }
        Ok(Some(JobEvent { job: self.job.clone(), page, cursor: self.request.cursor }))
    }
}
