//! A client of a farm that scans by itself what the farm's workers cannot see, under the farm's settings.

use std::sync::Arc;

use a11yfarm_proto::{
    FailureCode, Job, ListFindingsRequest, ListFindingsResponse, Organisation, PageResult, Result, Site,
    SubmitJobRequest, WatchJobRequest, submit_job_request::Work,
};
use a11yfarm_site::Scope;
use async_trait::async_trait;

use crate::{Api, DEFAULT_ORGANISATION, Service, api::Events};

/// Whether an address is one to scan in this process.
pub type IsLocal = Arc<dyn Fn(&str) -> bool + Send + Sync>;

pub struct Split {
    pub remote: Arc<dyn Api>,
    pub local: Arc<Service>,
    /// A scan stays here if any of its starts must.
    pub is_local: IsLocal,
}

/// An address on the host where a sitemap's pages will be scanned.
pub fn destination(site: &Site, sitemap: &str) -> String {
    let scope = Scope::parse(&[], &[], &site.rewrite).unwrap_or_default();
    crate::page_url("sitemap", sitemap).map_or_else(|_| sitemap.to_owned(), |url| scope.rewritten(&url).into())
}

impl Split {
    async fn owner(&self, id: &str) -> Result<Arc<dyn Api>> {
        let local = self.local.session(DEFAULT_ORGANISATION)?;
        let is_unknown = local.job(id).await.is_err_and(|failure| failure.code() == FailureCode::JobNotFound);
        Ok(if is_unknown { self.remote.clone() } else { local })
    }
}

#[async_trait]
impl Api for Split {
    async fn submit(&self, request: SubmitJobRequest, transient: bool) -> Result<String> {
        let is_local = match &request.work {
            Some(Work::Analyze(request)) => self.local.is_attached || (self.is_local)(&request.url),
            Some(Work::Scan(scan)) => {
                let site = scan.site.clone().unwrap_or_default();
                let of_sitemaps: Vec<_> = scan.sitemaps.iter().map(|sitemap| destination(&site, sitemap)).collect();
                let starts = scan.pages.iter().map(|page| &page.url).chain(&scan.crawl).chain(&scan.storybooks);
                starts.chain(&of_sitemaps).any(|url| (self.is_local)(url))
            }
            None => false,
        };
        if !is_local {
            return self.remote.submit(request, transient).await;
        }
        let organisation = Organisation { name: DEFAULT_ORGANISATION.to_owned(), ..self.remote.organisation().await? };
        self.local.session_with(organisation).submit(request, transient).await
    }

    async fn job(&self, id: &str) -> Result<Job> {
        self.owner(id).await?.job(id).await
    }

    async fn cancel(&self, id: &str) -> Result<Job> {
        self.owner(id).await?.cancel(id).await
    }

    async fn watch(self: Arc<Self>, request: WatchJobRequest) -> Result<Events> {
        self.owner(&request.job_id).await?.watch(request).await
    }

    async fn result(&self, id: &str) -> Result<PageResult> {
        self.owner(id).await?.result(id).await
    }

    async fn findings(&self, request: ListFindingsRequest) -> Result<ListFindingsResponse> {
        self.owner(&request.job_id).await?.findings(request).await
    }

    async fn name_job(&self, id: &str, name: &str) -> Result<Job> {
        self.owner(id).await?.name_job(id, name).await
    }

    async fn find_job(&self, name: &str) -> Result<Job> {
        match (self.local.session(DEFAULT_ORGANISATION)?.find_job(name).await, self.remote.find_job(name).await) {
            (Ok(here), Ok(there)) => Ok(if here.created_at > there.created_at { here } else { there }),
            (here, there) => here.or(there),
        }
    }

    async fn organisation(&self) -> Result<Organisation> {
        self.remote.organisation().await
    }
}
