//! The sample of an audit, from a crawl that sketches each page and runs no rule.

use a11yfarm_pre_audit::sample::{Crawled, Sample, propose};
use a11yfarm_proto::{AnalyzeRequest, Failure, FailureCode, Job, PageResult, Result, ScanRequest, Site};
use a11yfarm_rgaa::Locale;
use url::Url;

use crate::{Call, Caller, export::each_page};

const DEFAULT_MAX_PAGES: u32 = 200;

impl Caller {
    pub async fn start_sampling(&self, url: String, site: Site, options: AnalyzeRequest) -> Result<Call<'_>> {
        let site = Site { max_pages: site.max_pages.or(Some(DEFAULT_MAX_PAGES)), ..site };
        let language = Some("fr-FR".to_owned());
        let options = AnalyzeRequest { sketch: Some(true), explore: Some(false), language, ..options };
        let scan = ScanRequest { crawl: vec![url], site: Some(site), options: Some(options), ..ScanRequest::default() };
        self.start_scan(scan, String::new()).await
    }

    pub async fn sample(&self, job: &Job, locale: Locale) -> Result<Sample> {
        let (mut results, mut errors) = (Vec::new(), Vec::new());
        let keep = |PageResult { index, url, analysis, error, .. }| {
            let analysis = analysis.unwrap_or_default();
            match (error, analysis.sketch, Url::parse(&url)) {
                (Some(error), ..) => errors.push(error),
                (None, Some(sketch), Ok(url)) => {
                    results
                        .push((index > 0, Crawled { url, title: analysis.title, heading: analysis.heading, sketch }));
                }
                _ => {}
            }
            Ok(())
        };
        each_page(&self.api, job, keep).await?;
        if results.is_empty() {
            let other_job = || Failure::invalid("jobId", "is not the crawl of a sample, or that reached no page");
            return Err(errors.into_iter().next().unwrap_or_else(other_job));
        }
        // Pages end in any order, and the same site must give the same sample.
        results.sort_by_cached_key(|(is_found, page)| {
            (*is_found, page.url.path().matches('/').count(), page.url.to_string())
        });
        let pages: Vec<_> = results.into_iter().map(|(_, page)| page).collect();
        let mut sample = propose(&pages, locale);
        if let failed @ 1.. = errors.len() {
            let logins = errors.iter().filter(|error| error.code() == FailureCode::LoginRequired).count();
            sample.messages.push(locale.pick(
                format!("Pages qui n’ont pas pu être ouvertes\u{a0}: {failed}, dont {logins} derrière une connexion."),
                format!("Pages that could not be opened: {failed}, of which {logins} behind a login."),
            ));
        }
        if job.caps_reached.iter().any(|cap| cap == "maxPages") {
            let message = locale.pick(
                "L’exploration s’est arrêtée à sa limite\u{a0}: une page dite absente peut exister. Relevez maxPages (--max-pages).",
                "The crawl stopped at its limit, so a page said to be absent may exist. Raise maxPages (--max-pages).",
            );
            sample.messages.push(message.to_owned());
        }
        Ok(sample)
    }
}
