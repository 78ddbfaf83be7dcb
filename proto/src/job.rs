//! Small facts about jobs and their pages that every layer needs.

use crate::{AnalyzeRequest, Job, JobEvent, JobState, Page, Screenshot};

impl JobState {
    /// The name in JSON, Redis and logs, such as `queued`.
    pub fn name(self) -> String {
        self.as_str_name().trim_start_matches("JOB_STATE_").to_ascii_lowercase()
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::from_str_name(&format!("JOB_STATE_{}", name.to_ascii_uppercase()))
    }

    pub fn has_ended(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Cancelled)
    }
}

impl Job {
    pub const ANALYZE: &str = "analyze";
    pub const SCAN: &str = "scan";

    pub fn ended_pages(&self) -> u32 {
        self.scanned_pages + self.failed_pages
    }
}

impl JobEvent {
    pub fn is_last(&self) -> bool {
        self.page.is_none() && self.job.as_ref().is_some_and(|job| job.state().has_ended())
    }
}

impl AnalyzeRequest {
    /// These options, applied to one page of a job.
    pub fn for_page(&self, page: &Page) -> Self {
        let mut request = Self { url: page.url.clone(), before: page.before.clone(), ..self.clone() };
        if page.viewport_width.is_some() || page.viewport_height.is_some() {
            (request.viewport_width, request.viewport_height) = (page.viewport_width, page.viewport_height);
        }
        if !page.selector.is_empty() {
            request.selector.clone_from(&page.selector);
        }
        request
    }
}

impl Screenshot {
    pub fn extension(&self) -> &'static str {
        if self.mime_type == "image/jpeg" { "jpg" } else { "png" }
    }
}
