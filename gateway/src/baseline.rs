//! What a job's findings are judged against: an earlier job (`since`), a report (`baseline`) and waivers. Results are
//! stored whole, and compared when they are read.

use std::{fs::File, io::Cursor};

use a11yfarm_proto::{AnalyzeRequest, Failure, FailureCode, Job, JobKind, PageResult, Result};
use a11yfarm_report::{
    Baseline, Waiver,
    analysis::judge::{Before, judge, likeness},
};

use crate::{
    Caller,
    export::{aside, each_page, gather, unwritable},
    kept::KEPT,
    validate::ensure,
};

/// Starts what stands in a job for a report that a caller on its own machine reads, wherever its job runs.
const FILE: &str = "file:";

pub enum Reference {
    Job(String),
    /// Its file, or its name among those kept.
    Report(String),
}

impl Reference {
    pub fn of(options: &AnalyzeRequest) -> Option<Self> {
        options.since.clone().map(Self::Job).or(options.baseline.clone().map(Self::Report))
    }

    /// What the result's own job was asked to compare with.
    pub fn of_result(result: &PageResult) -> Option<Self> {
        Self::of(result.analysis.as_ref()?.applied.as_ref()?.options.as_ref()?)
    }
}

fn no_files() -> Failure {
    Failure::invalid("baseline", "a gateway has no files: give the report's content")
}

async fn read_report(report: impl std::io::Read + Send + 'static) -> Result<Baseline> {
    aside(move || Baseline::read(report)).await?.map_err(|error| Failure::invalid("baseline", error))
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

    /// Leaves a name for the report in the options. One that came whole is kept for as long as its job may last.
    pub(crate) async fn keep_baseline(&self, options: &mut AnalyzeRequest) -> Result<()> {
        let is_new = |given: &&mut String| !given.starts_with(KEPT) && !given.starts_with(FILE);
        let Some(given) = options.baseline.as_mut().filter(is_new) else { return Ok(()) };
        if !given.trim_start_matches('\u{feff}').trim_start().starts_with('{') {
            self.local.as_ref().ok_or_else(no_files)?;
            given.insert_str(0, FILE);
            return Ok(());
        }
        read_report(Cursor::new(given.clone())).await?;
        *given = self.keep(std::mem::take(given).into_bytes()).await?;
        Ok(())
    }

    pub async fn baseline(&self, reference: &Reference) -> Result<Baseline> {
        match reference {
            Reference::Job(id) => {
                let (job, waivers) = (self.earlier_job(id).await?, self.waivers().to_vec());
                let (gathering, _) = gather(&self.api, &job).await?;
                aside(move || gathering.finish(&[job], None, &waivers)?.as_baseline()).await?.map_err(unwritable)
            }
            Reference::Report(name) if name.starts_with(KEPT) => {
                let gone = || Failure::invalid("baseline", "is no longer kept: scan again with it");
                read_report(self.kept(name).await?.ok_or_else(gone)?).await
            }
            Reference::Report(given) => {
                let path = self.local.as_ref().ok_or_else(no_files)?.path_of(given.trim_start_matches(FILE));
                let missing = "names no file under the source root. export_scan writes one, with format json";
                let file =
                    path.and_then(|path| File::open(path).ok()).ok_or_else(|| Failure::invalid("baseline", missing))?;
                read_report(file).await
            }
        }
    }

    /// With the waivers applied, and compared with the earlier job or the report if it names one.
    pub(crate) async fn judged(&self, mut result: PageResult) -> Result<PageResult> {
        let (reference, waivers) = (Reference::of_result(&result), self.waivers().to_vec());
        let has_waivers = !waivers.is_empty() || result.analysis.iter().any(|it| !Waiver::given_to(it).is_empty());
        if result.error.is_some() || (reference.is_none() && !has_waivers) {
            return Ok(result);
        }
        let before = match &reference {
            Some(Reference::Job(id)) => Some(Before::Result(self.same_page_of(id, &result).await?.into())),
            Some(report) => Some(Before::Report(self.baseline(report).await?.into())),
            None => None,
        };
        aside(move || judge(&mut result, before, &waivers).map(|()| result)).await?.map_err(unwritable)
    }

    async fn same_page_of(&self, earlier_job: &str, result: &PageResult) -> Result<PageResult> {
        let (mut best, mut earlier) = (None, None);
        let keep_best = |page: PageResult| {
            let alike = likeness(&page, result);
            if alike > best {
                (best, earlier) = (alike, Some(page));
            }
            Ok(())
        };
        each_page(&self.api, &self.earlier_job(earlier_job).await?, keep_best).await?;
        earlier.ok_or_else(|| {
            let job = result.analysis.as_ref().map_or("", |analysis| &analysis.job_id);
            Failure::invalid("since", format!("that job did not scan this page. This scan's own jobId is {job}"))
        })
    }
}
