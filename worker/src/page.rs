//! Scans one page of a job.

use std::sync::OnceLock;

use a11yfarm_browser::Tab;
use a11yfarm_farm::store::Keep;
use a11yfarm_proto::{
    AnalyzeRequest, FORMAT_VERSION, Failure, FailureCode, GuidedStatus, JobKind, LoginState, PageResult, Result,
    Selection, contract::SELECTION_LIFETIME,
};
use a11yfarm_scan::{Crew, Landing, Link, Within};
use a11yfarm_site::secret::masked;
use futures::future::BoxFuture;
use prost::Message;

use crate::{Ended, Run, gate::Refusal};

impl Crew for Run<'_> {
    fn fresh_tab(&self) -> BoxFuture<'_, Result<Tab>> {
        let pool = &self.worker.pool;
        Box::pin(async move { if self.work.alone { pool.tab_alone().await } else { pool.tab().await } })
    }

    fn claim<'a>(&'a self, component: &'a str) -> BoxFuture<'a, bool> {
        let claim = async move {
            // A page that is tried again finds its own claims.
            let (mut note, own) = (self.note(&format!("component {component}")), self.work.task.encode_to_vec());
            let own = a11yfarm_farm::hash(&own).into_bytes();
            loop {
                match note.read().await? {
                    Some(holder) => return Ok(holder == own),
                    None if note.write(own.clone(), Keep::WithJob(&self.attempt.claim.job)).await? => return Ok(true),
                    None => {}
                }
            }
        };
        // Each page of an audit needs its own verdicts. In doubt, trying it twice does no harm.
        let is_shared = self.attempt.claim.kind == JobKind::Scan && self.work.policy.audit_type.is_none();
        Box::pin(async move { !is_shared || !matches!(claim.await, Result::<bool>::Ok(false)) })
    }
}

impl Run<'_> {
    pub(crate) async fn scan_page(&self) -> Result<Ended> {
        if self.attempt.claim.kind != JobKind::Scan {
            return Ok((self.scan_alone().await?, Vec::new()));
        }
        let (mut login, mut is_original) = (self.login(None).await?, false);
        let (mut result, links, refusal) = loop {
            let mut visited = self.visit(login.as_ref(), is_original).await?;
            match (&visited.2, &login) {
                (Some(Refusal::LoggedOut), Some(lost)) => login = self.login(Some(lost)).await?,
                (Some(Refusal::MayBeCopy(original, title)), _) => {
                    match self.follow_canonical((original, title), &mut visited.0, login.as_ref()).await {
                        Some(found) => return Ok((visited.0, found)),
                        None => is_original = true,
                    }
                }
                _ => break visited,
            }
        };
        let is_no_page = result.error.as_ref().is_some_and(|error| error.code() == FailureCode::NotAPage);
        let found = match refusal {
            Some(Refusal::Moved(to)) => self.follow_redirect(&to, &mut result, login.as_ref()).await,
            _ if is_no_page && self.work.task.is_found => {
                (result.error, result.skipped) = (None, Some("a file, not a web page".into()));
                Vec::new()
            }
            _ if result.error.is_some() => Vec::new(),
            _ => self.follow_links(&links, &mut result, login.as_ref()).await,
        };
        Ok((result, found))
    }

    async fn scan_alone(&self) -> Result<PageResult> {
        let mut request = self.work.request.clone();
        let tab = match &self.worker.attachment {
            Some(attachment) => {
                // The failure may list the addresses of other tabs.
                let tab = self.worker.pool.attached_tab(attachment, &request.url).await;
                let tab = tab.map_err(|failure| Failure { message: masked(&failure.message), ..failure })?;
                request.url = tab.url();
                tab
            }
            None => self.tab().await?,
        };
        let login =
            request.storage_state.clone().map(|storage_state| LoginState { storage_state, ..Default::default() });
        let within = Within { login: login.as_ref(), crew: Some(self), ..Within::default() };
        let (mut result, _) = self.worker.scanner.scan(&tab, &request, &self.work.policy, &within, self.on_phase).await;
        self.open_selection(&mut result).await?;
        Ok(result)
    }

    async fn visit(
        &self,
        login: Option<&LoginState>,
        is_original: bool,
    ) -> Result<(PageResult, Vec<Link>, Option<Refusal>)> {
        let (tab, refusal) = (self.tab().await?, OnceLock::new());
        let admit = |landing: &Landing| {
            let admitted = self
                .admit(landing, login)
                .and_then(|()| if is_original { Ok(()) } else { self.admit_as_original(landing) });
            admitted.map_err(|why| refusal.get_or_init(|| why).failure(&landing.document.url))
        };
        let within = Within {
            scan: Some(&self.attempt.claim.job),
            login,
            admit: Some(&admit),
            wants_links: self.work.task.depth.is_some(),
            crew: Some(self),
        };
        let (mut result, links) =
            self.worker.scanner.scan(&tab, &self.request(), &self.work.policy, &within, self.on_phase).await;
        let applied = result.analysis.as_mut().and_then(|analysis| analysis.applied.as_mut());
        if let Some(applied) = applied.filter(|applied| applied.audit_type.is_some()) {
            let (request, page) = (&self.work.request, self.work.task.page.clone().unwrap_or_default());
            let route = applied.route.insert(request.route(&page, login.is_some(), masked));
            route.has_secret_address |= result.url != request.url;
        }
        // A pre-audit and the guided tests leave more behind in a tab than a reset takes away.
        let is_plain = self.work.policy.audit_type.is_none() && self.work.request.igt_tools.is_empty();
        if is_plain && result.error.is_none() && !self.work.alone {
            tab.keep_for(&self.attempt.claim.job);
        }
        Ok((result, links, refusal.into_inner()))
    }

    pub(crate) fn request(&self) -> AnalyzeRequest {
        let mut request = self.work.request.clone();
        if self.work.task.is_foreign {
            (request.headers, request.http_auth) = Default::default();
        }
        request
    }

    pub(crate) async fn tab(&self) -> Result<Tab> {
        let pool = &self.worker.pool;
        let tab = if self.work.alone { pool.tab_alone().await } else { pool.tab_for(&self.attempt.claim.job).await };
        tab.map_err(|failure| failure.during("launch", &self.work.request.url))
    }

    /// Keeps what the second call of a selection needs, whichever worker takes it.
    async fn open_selection(&self, result: &mut PageResult) -> Result<()> {
        let mut tests = result.analysis.iter_mut().flat_map(|analysis| analysis.guided_tests.values_mut());
        let Some(test) = tests.find(|test| test.status() == GuidedStatus::NeedsSelection) else { return Ok(()) };
        let request = Some(self.work.request.clone());
        let selection = Selection { format_version: FORMAT_VERSION, request, candidates: test.elements.clone() };
        let mut note = self.note("selection");
        note.read().await?;
        note.write(selection.encode_to_vec(), Keep::For(SELECTION_LIFETIME)).await?;
        test.session_id = Some(self.attempt.claim.job.clone());
        Ok(())
    }
}
