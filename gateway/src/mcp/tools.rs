//! What `tools/list` says.

use std::sync::LazyLock;

use a11yfarm_proto::{AnalyzeRequest, Job, JobRequest, ListFindingsRequest, ListFindingsResponse};
use a11yfarm_report::json::Analysis;
use rmcp::model::{Tool, ToolAnnotations};

use super::schema::tool;

pub static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let reads = || ToolAnnotations::new().read_only(true).open_world(false);
    vec![
        tool::<AnalyzeRequest, Analysis>(
            "analyze",
            "Scan a web page",
            "Scans one web page for accessibility faults (WCAG, EN 301 549, Section 508, RGAA) in a real browser, with \
             axe-core in every frame. Returns one issue for each rule and element, with its selector, its markup and what \
             to mend. Works on development servers such as localhost:3000. To reach a state behind a login or a banner, \
             use cookies or before; their values are never logged or returned. Narrow a large result with selector.",
        )
        // Steps can submit forms, and a screenshot can be written to a file.
        .with_annotations(ToolAnnotations::new().read_only(false).destructive(false).idempotent(false).open_world(true)),
        tool::<JobRequest, Job>(
            "get_job",
            "Get a job",
            "Gives a job's state (queued, running, succeeded, failed or cancelled) and its counts of pages and findings. \
             The id is the jobId of analyze, a task's id, or that of a scan.",
        )
        .with_annotations(reads()),
        tool::<ListFindingsRequest, ListFindingsResponse>(
            "list_findings",
            "List a job's findings",
            "Lists the findings of a job a few at a time, optionally for one rule, impact or page. Call it again with \
             nextPageToken for as long as there is one.",
        )
        .with_annotations(reads()),
        tool::<JobRequest, Job>("cancel_job", "Cancel a job", "Stops a job. Pages that have ended keep their findings.")
            .with_annotations(ToolAnnotations::new().read_only(false).destructive(true).idempotent(true).open_world(false)),
    ]
});
