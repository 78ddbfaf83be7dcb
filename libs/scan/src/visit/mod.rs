//! The order of work on one page, and the time limit of each stage.

mod arrival;

use std::{mem::take, time::Duration};

use a11yfarm_browser::{
    Error, Page, Ready,
    guard::{is_loopback, parse_host},
};
use a11yfarm_proto::{
    AdvancedRules, AnalyzeRequest, AnalyzeResponse, Announcement, Applied, Failure, FailureCode, Policy, Result,
    Screenshot, Step, Timings, Versions,
};
use a11yfarm_site::secret::secrets_in;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use crate::{
    act::steps,
    attached,
    axe::{self, Axe, Engine, Frames, Report},
    cache::Lookup,
    choice::Choice,
    explore::{self, Explorer},
    issues,
    landing::{self, Content, Link},
    linked, reading,
    redact::Redactor,
    scanner::{Scanner, Within},
    scene::Scene,
    sketch,
    stages::{self, CAPTURE_FAILED, Context, Extent, Known},
    survey::Surveyor,
};
use arrival::Arrival;

/// What follows axe-core stops this long before the page's limit, so that its findings are still returned.
const MARGIN: Duration = Duration::from_millis(500);

pub struct Visit<'a> {
    scanner: &'a Scanner,
    within: &'a Within<'a>,
    /// The steps that filled a field which takes no password.
    plain_fills: Vec<usize>,
    /// Where the last step that acted was to lead, if it was a `navigate`.
    navigated_to: Option<Url>,
    /// The first step that ran where the page ended up.
    steps_here: usize,
    /// What live regions said during the steps, if the page is to be read.
    announcements: Vec<Announcement>,
    choice: Choice,
    page: &'a Page,
    request: &'a AnalyzeRequest,
    policy: &'a Policy,
    /// For the navigation, each step, the capture and the axe run.
    limit: Duration,
    on_phase: &'a (dyn Fn(&str) + Sync),
    step: String,
    /// Filled as the visit goes, so that a failure keeps the screenshot and the messages.
    response: AnalyzeResponse,
    capture_failure: Option<String>,
    timings: Timings,
    pub links: Vec<Link>,
    /// Set while the cache may be of use to this page.
    pub lookup: Option<Lookup<'a>>,
}

fn milliseconds(since: Instant) -> u32 {
    since.elapsed().as_millis().try_into().unwrap_or(u32::MAX)
}

/// What such a request reaches may be for its sender's eyes only.
fn holds_secret(request: &AnalyzeRequest) -> bool {
    !request.cookies.is_empty()
        || !request.headers.is_empty()
        || request.http_auth.is_some()
        || request.before.iter().any(Step::is_fill)
        || request.addresses().any(|address| !secrets_in(address).is_empty())
}

fn is_on_this_machine(url: &str) -> bool {
    let host = Url::parse(url).ok().and_then(|url| parse_host(url.host_str()?));
    host.as_ref().is_some_and(is_loopback)
}

impl<'a> Visit<'a> {
    pub fn new(
        scanner: &'a Scanner,
        page: &'a Page,
        (request, policy): (&'a AnalyzeRequest, &'a Policy),
        within: &'a Within<'a>,
        on_phase: &'a (dyn Fn(&str) + Sync),
    ) -> Self {
        let (width, height) = request.viewport();
        let has_credential = within.login.is_some() || holds_secret(request);
        let mut reached_by = steps::digests(&request.before);
        reached_by.extend(has_credential.then(|| "credential".to_owned()));
        let response = AnalyzeResponse {
            standard: request.standard().into(),
            messages: policy.messages.clone(),
            advanced_rules: Some(AdvancedRules {
                value: request.advanced_rules().into(),
                source: policy.advanced_rules_source.clone(),
            }),
            applied: Some(Applied {
                viewport_width: width.unsigned_abs(),
                viewport_height: height.unsigned_abs(),
                audit_type: policy.audit_type.clone(),
                is_private: has_credential || page.is_attached(),
                reached_by,
                model: policy.model.as_ref().map(|model| model.name.clone()),
                ..Applied::of(request)
            }),
            is_resumed: !policy.selected.is_empty(),
            ..Default::default()
        };
        Self {
            limit: scanner.limit(policy),
            step: "navigation".to_owned(),
            capture_failure: None,
            timings: Timings::default(),
            links: Vec::new(),
            lookup: Lookup::begin(scanner, page, (request, policy), within),
            scanner,
            within,
            plain_fills: Vec::new(),
            navigated_to: None,
            steps_here: 0,
            announcements: Vec::new(),
            choice: Choice::new(request, policy, scanner.rules_url.clone()),
            page,
            request,
            policy,
            on_phase,
            response,
        }
    }

    pub async fn run(&mut self) -> Result<()> {
        let engine = Engine::load(self.policy.axe_core_version.as_deref(), self.scanner.versions_dir.as_ref())?;
        let axe = Axe::new(&engine, self.request, &self.choice, self.policy.max_findings)?;
        let axe = if self.request.read() || self.request.sketch() { axe.without_rules() } else { axe };
        self.response.versions = Some(Versions {
            a11yfarm: env!("CARGO_PKG_VERSION").into(),
            axe_core: engine.version.clone(),
            browser: self.page.browser_version().into(),
        });

        let started = Instant::now();
        let whole = Duration::from_secs(self.policy.page_timeout_seconds.into())
            + steps::allowance(&self.request.before, self.limit);
        let outcome = timeout(whole, self.stages(&engine, &axe, started + whole - MARGIN)).await.unwrap_or_else(|_| {
            let message = format!("The page took more than {} s in all (limits.pageTimeoutSeconds).", whole.as_secs());
            Err(FailureCode::PageTimeout.because(message).into())
        });
        self.timings.total_ms = milliseconds(started);
        outcome.map_err(|error| {
            let url =
                Some(self.page.url()).filter(|url| url.starts_with("http")).unwrap_or_else(|| self.request.url.clone());
            let failure = error.or_named(FailureCode::ScanFailed);
            let message = format!("{} (during {}, at {url})", failure.message, self.step);
            Failure { message, step: Some(self.step.clone()), url: Some(url), ..failure }
        })
    }

    pub fn redactor(&self) -> Redactor {
        Redactor::knowing(self.request, self.within.login, &self.plain_fills)
            .for_audit(self.policy.audit_type.is_some())
    }

    pub fn into_response(mut self) -> AnalyzeResponse {
        if self.response.is_reused() {
            return AnalyzeResponse { timings: Some(self.timings), ..self.response };
        }
        issues::narrow(&mut self.response, self.request);
        let closed = self.response.closed_widgets as usize;
        // A scan of many pages says so once.
        self.response
            .messages
            .extend((closed > 0 && self.within.admit.is_none()).then(|| a11yfarm_proto::closed_widgets_notice(closed)));
        issues::close(&mut self.response, self.policy.max_findings);
        self.response.messages.extend(self.capture_failure.into_iter().chain(self.page.notes()));
        AnalyzeResponse { timings: Some(self.timings), ..self.response }
    }

    fn begin(&mut self, step: impl Into<String>) {
        self.step = step.into();
        (self.on_phase)(&self.step);
    }

    async fn stages(&mut self, engine: &Engine, axe: &Axe<'_>, end: Instant) -> Result<(), Error> {
        let (Arrival { mut ready, mut content, first, may_end_on_wall, windows_opened }, deadline) =
            Box::pin(self.arrive()).await?;
        if let Some((earlier, links)) = Box::pin(self.look_up(engine, &ready)).await {
            self.check_ending(first, may_end_on_wall).await?;
            (self.response, self.links) = (AnalyzeResponse { is_reused: Some(true), ..earlier }, links);
            return Ok(());
        }

        // A page may still move on by itself; what is reported must be where it ended up.
        let started = Instant::now();
        let (mut report, frames) = loop {
            match self.measure(axe).await {
                Err(Error::Failed(failure)) if !self.page.has_left(&ready.document) || failure.code().is_crash() => {
                    return Err(failure.into());
                }
                outcome if !self.page.has_left(&ready.document) => break outcome?,
                _ if Instant::now() >= deadline => return Err(keeps_moving()),
                _ => self.begin("navigation"),
            }
            ready = self.page.ready(deadline).await.map_err(|error| match error {
                // The time went on earlier documents, not on this one.
                Error::Failed(failure)
                    if failure.code() == FailureCode::NavigationTimeout && ready.document.number > 2 =>
                {
                    keeps_moving()
                }
                other => other,
            })?;
            (ready, content) = landing::await_content(self.page, ready, deadline).await?;
        };
        self.check_ending(first, may_end_on_wall).await?;
        self.describe(self.page.document(), &ready.unsettled);
        if self.request.read() {
            let scene = Scene::new(self.page, frames.record(&mut self.response), Default::default());
            self.begin("reading");
            let said = take(&mut self.announcements);
            return reading::read(&scene, self.request, said, &mut self.response, end.min(Instant::now() + self.limit))
                .await;
        }
        let redactor = self.redactor();
        if let Some(lookup) = &mut self.lookup {
            Box::pin(lookup.note_dom(&redactor)).await;
        }
        if self.request.sketch() {
            self.response.sketch = Some(sketch::of(self.page, &self.links, &redactor).await?);
            return Ok(());
        }
        let Self { scanner, within, request, policy, limit, .. } = *self;
        let surveyor = Surveyor { scanner, within, request, policy, choice: &self.choice, axe, redactor, limit, end };
        let known = Known { contrast: take(&mut report.contrast), windows_opened, ..Known::default() };
        let described = self.response.clone();
        self.response.observed = surveyor.blank_response().observed;
        let scene = Scene::new(self.page, frames.record(&mut self.response), Default::default());
        if !self.response.is_resumed {
            report.record(&mut self.response);
        }
        // An empty document may lack a title, but it is never clean and has no criterion to settle.
        let is_faulty = self.response.issues.iter().any(|issue| !issue.is_needs_review && !issue.is_best_practice);
        if content == Content::Bare && (self.policy.audit_type.is_some() || !is_faulty) {
            return Err(landing::blank(self.page).await);
        }
        let plan = explore::prepare(&surveyor, &scene, &request.before[self.steps_here..], &mut self.response).await;
        let is_behind_consent = matches!(plan, Some((_, _, Some(_))));
        if is_behind_consent {
            // What axe-core saw of the page was only what the dialog leaves of it.
            self.response = described;
        }
        let mut placer = surveyor.placer(&scene, Extent::Page);
        placer.note_missing_files(&mut self.response).await;
        // Before any request is held back, which may make the page throw.
        if self.scanner.sources.is_some() && is_on_this_machine(&self.response.page_url) {
            self.response.script_errors = timeout(limit, self.page.exceptions()).await.unwrap_or(Ok(Vec::new()))?;
        }
        if !is_behind_consent {
            let mut context = Context { known, ..surveyor.context(&scene, &mut self.response, Extent::Page) };
            stages::run(&mut context, &mut placer, limit, end, self.on_phase).await?;
        }
        if let Some(lookup) = &mut self.lookup {
            lookup.note_sources(placer.has_met_sources());
            let was_unlucky = timeout_at(surveyor.deadline(), stages::was_unlucky(&scene, &self.response.gaps)).await;
            self.lookup.take_if(|_| !matches!(was_unlucky, Ok(Ok(false))));
        }
        // Before exploring changes the page.
        let own_links = if policy.audit_type.is_some() { landing::links(self.page, &[]).await.ok() } else { None };
        if let Some((depth, start, consent)) = plan {
            (self.on_phase)("explore");
            let explorer = Explorer::new(&surveyor, (&mut self.response, &mut self.links), depth, start);
            match consent {
                Some(consent) => explorer.run_past(&scene, consent).await?,
                None => explorer.run(&scene).await,
            }
        }
        if let Some(links) = own_links {
            Box::pin(linked::follow(&surveyor, &links, &mut self.response)).await;
        }
        // A tab that cannot be let go is only slower to leave.
        let _ = timeout_at(surveyor.deadline(), scene.let_go()).await;
        if self.page.is_attached() {
            attached::describe(&scene, self.request, &mut self.response).await?;
        }
        self.timings.scan_ms = milliseconds(started);
        Ok(())
    }

    /// The result and the links of an earlier scan, if they still hold.
    async fn look_up(&mut self, engine: &Engine, ready: &Ready) -> Option<(AnalyzeResponse, Vec<Link>)> {
        self.response.is_reused = self.lookup.is_some().then_some(false);
        let mut lookup = self.lookup.take()?;
        let found = lookup.find(ready, engine, &self.redactor()).await.filter(|_| !self.page.has_left(&ready.document));
        self.lookup = found.is_none().then_some(lookup);
        found
    }

    async fn measure(&mut self, axe: &Axe<'_>) -> Result<(Report, Frames), Error> {
        self.capture().await;
        self.begin("axe");
        let limit = self.limit;
        let too_slow = |_| {
            FailureCode::ScanTimeout.because(format!(
                "axe-core did not finish in {} ms: the page is very large, or one of its scripts never yields. \
                 Narrow the scan with selector or exclude, or raise BROWSER_TIMEOUT_MS.",
                limit.as_millis()
            ))
        };
        let top = timeout(limit, axe.enter(self.page, Instant::now() + limit)).await.map_err(too_slow)??;
        let deadline = Instant::now() + limit;
        let measure = async {
            self.step = "selector".to_owned();
            let context = axe::context(self.page, self.request).await?;
            self.step = "axe".to_owned();
            self.response.title = landing::ask(self.page, "title").await?;
            if self.within.admit.is_some() {
                self.response.heading = landing::ask(self.page, "heading").await?;
            }
            let (report, frames) = axe.run(self.page, top, context, deadline).await?;
            if self.within.wants_links {
                self.links = landing::links(self.page, &frames.scanned[1..]).await?;
            }
            Ok((report, frames))
        };
        timeout_at(deadline, measure).await.map_err(too_slow)?
    }

    async fn capture(&mut self) {
        let Some(options) = &self.request.screenshot else { return };
        self.begin("screenshot");
        let is_jpeg = options.format() == "jpeg";
        let image = match timeout(self.limit, self.page.screenshot(is_jpeg)).await {
            Ok(image) => image.map_err(|error| error.to_string()),
            Err(_) => Err(format!("no image after {} ms", self.limit.as_millis())),
        };
        self.capture_failure = image.as_ref().err().map(|reason| format!("{CAPTURE_FAILED}: {reason}"));
        let mime_type = if is_jpeg { "image/jpeg" } else { "image/png" }.to_owned();
        self.response.screenshot = image.ok().map(|data| Screenshot { mime_type, data, ..Screenshot::default() });
    }
}

fn keeps_moving() -> Error {
    FailureCode::NavigationLoop.because("The page keeps reloading or redirecting.").into()
}
