//! `since`: a result beside that of an earlier job. Results are stored whole, and compared when they are read.

use a11yfarm_proto::{Failure, FailureCode, Job, JobKind, PageResult, Result};
use a11yfarm_report::{
    Baseline,
    analysis::judge::{judge, likeness},
};

use crate::{
    Caller,
    export::{aside, each_page, gather, unwritable},
    validate::ensure,
};

/// The job that the result's own job was asked to compare with.
pub fn since_of(result: &PageResult) -> Option<String> {
    result.analysis.as_ref()?.applied.as_ref()?.options.as_ref()?.since.clone()
}

impl Caller {
    pub(crate) async fn earlier_job(&self, id: &str) -> Result<Job> {
        let job = self.api.job(id).await.map_err(|failure| match failure.code() {
            FailureCode::JobNotFound => {
                let advice = "since: that job is unknown or has expired. Leave it out to get every finding.";
                FailureCode::JobNotFound.because(advice).in_field("since")
            }
            _ => failure,
        })?;
        if !job.state().has_ended() {
            return Err(FailureCode::JobNotFinished.because("since: that job has not ended yet.").in_field("since"));
        }
        ensure(job.kind() != JobKind::Ara && job.scanned_pages > 0, "since", "that job scanned no page")?;
        Ok(job)
    }

    pub async fn baseline(&self, id: &str) -> Result<Baseline> {
        let (job, waivers) = (self.earlier_job(id).await?, self.waivers().to_vec());
        let (gathering, _) = gather(&self.api, &job).await?;
        aside(move || gathering.finish(&[job], None, &waivers)?.as_baseline()).await?.map_err(unwritable)
    }

    /// With the waivers applied, and compared with the earlier job if it names one.
    pub(crate) async fn judged(&self, mut result: PageResult) -> Result<PageResult> {
        let (since, waivers) = (since_of(&result), self.waivers().to_vec());
        if result.error.is_some() || (since.is_none() && waivers.is_empty()) {
            return Ok(result);
        }
        let mut earlier = None;
        if let Some(id) = since {
            let mut best = None;
            let keep_best = |page: PageResult| {
                let alike = likeness(&page, &result);
                if alike > best {
                    (best, earlier) = (alike, Some(page));
                }
                Ok(())
            };
            each_page(&self.api, &self.earlier_job(&id).await?, keep_best).await?;
            if earlier.is_none() {
                let job = result.analysis.as_ref().map_or("", |analysis| &analysis.job_id);
                let problem = format!("that job did not scan this page. This scan's own jobId is {job}");
                return Err(Failure::invalid("since", problem));
            }
        }
        aside(move || judge(&mut result, earlier, &waivers).map(|()| result)).await?.map_err(unwritable)
    }
}
