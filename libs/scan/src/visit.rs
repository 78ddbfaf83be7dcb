//! The order of work on one page, and the time limit of each stage.

use std::time::Duration;

use a11yfarm_audit::Observation;
use a11yfarm_browser::{Document, Error, Page};
use a11yfarm_proto::{
    AdvancedRules, AnalyzeRequest, AnalyzeResponse, Applied, Failure, FailureCode, Policy, Result, Screenshot, Timings,
    Versions,
};
use tokio::time::{Instant, timeout, timeout_at};

use crate::{
    Redactor, Scanner, Within, arrive,
    axe::{self, Axe, Frames},
    beyond::Beyond,
    engine::Engine,
    findings::Report,
    frame::Scene,
    landing::{self, Landing, Link},
    steps, survey,
    suspect::Choice,
};

/// What follows axe-core stops this long before the page's limit, so that its findings are still returned.
const MARGIN: Duration = Duration::from_millis(500);

pub struct Visit<'a> {
    scanner: &'a Scanner,
    within: &'a Within<'a>,
    redactor: &'a Redactor,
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
}

fn milliseconds(since: Instant) -> u32 {
    since.elapsed().as_millis().try_into().unwrap_or(u32::MAX)
}

impl<'a> Visit<'a> {
    pub fn new(
        scanner: &'a Scanner,
        page: &'a Page,
        (request, policy): (&'a AnalyzeRequest, &'a Policy),
        within: &'a Within<'a>,
        redactor: &'a Redactor,
        on_phase: &'a (dyn Fn(&str) + Sync),
    ) -> Self {
        let (width, height) = arrive::viewport(request);
        let response = AnalyzeResponse {
            standard: request.standard().into(),
            messages: policy.messages.clone(),
            advanced_rules: Some(AdvancedRules {
                value: request.advanced_rules().into(),
                source: policy.advanced_rules_source.clone(),
            }),
            applied: Some(Applied {
                best_practices: request.best_practices(),
                needs_review: request.needs_review(),
                experimental_rules: request.experimental_rules(),
                locale: request.locale.clone(),
                selector: request.selector.clone(),
                exclude: request.exclude.clone(),
                viewport_width: width.unsigned_abs(),
                viewport_height: height.unsigned_abs(),
                audit_type: policy.audit_type.clone(),
            }),
            is_resumed: !policy.selected.is_empty(),
            ..Default::default()
        };
        let mut choice = Choice::new(request, policy.audit_type.is_some());
        choice.rules.retain(|_| !response.is_resumed);
        Self {
            limit: scanner.limit(policy),
            step: "navigation".to_owned(),
            capture_failure: None,
            timings: Timings::default(),
            links: Vec::new(),
            scanner,
            within,
            redactor,
            choice,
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
        self.response.versions = Some(Versions {
            a11yfarm: env!("CARGO_PKG_VERSION").into(),
            axe_core: engine.version.clone(),
            browser: self.page.browser_version().into(),
        });

        let started = Instant::now();
        let whole = Duration::from_secs(self.policy.page_timeout_seconds.into())
            + steps::allowance(&self.request.before, self.limit);
        let outcome = timeout(whole, self.stages(&axe, started + whole - MARGIN)).await.unwrap_or_else(|_| {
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

    pub fn into_response(mut self) -> AnalyzeResponse {
        self.response.messages.extend(self.capture_failure.into_iter().chain(self.page.notes()));
        AnalyzeResponse { timings: Some(self.timings), ..self.response }
    }

    fn begin(&mut self, step: impl Into<String>) {
        self.step = step.into();
        (self.on_phase)(&self.step);
    }

    async fn stages(&mut self, axe: &Axe<'_>, end: Instant) -> Result<(), Error> {
        self.begin("navigation");
        let started = Instant::now();
        let mut deadline = started + self.limit;
        let mut ready = arrive::open(self.page, self.request, self.policy, self.within.login, deadline).await?;
        let windows_opened = Some(self.page.windows_opened());
        if let Some(admit) = self.within.admit {
            let form = if self.within.login.is_some() { landing::ask(self.page, "loginForm").await.ok() } else { None };
            (self.response.page_url, self.response.http_status) = (ready.document.url.clone(), ready.document.status);
            admit(&Landing { document: ready.document.clone(), form: form.unwrap_or_default() })?;
        }
        self.timings.load_ms = milliseconds(started);

        if !self.request.before.is_empty() {
            let started = Instant::now();
            for (index, step) in self.request.before.iter().enumerate() {
                self.begin(format!("before[{index}]"));
                steps::run(self.page, index, step, self.limit).await?;
            }
            deadline = Instant::now() + self.limit;
            ready = self.page.ready(deadline).await?;
            self.timings.steps_ms = milliseconds(started);
        }

        // A page may still move on by itself; what is reported must be where it ended up.
        let started = Instant::now();
        let (mut report, mut frames) = loop {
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
        };
        self.describe(self.page.document(), &ready.unsettled);
        let (suspects, undecided) = (report.take_suspects(), std::mem::take(&mut report.undecided));
        let scene = Scene::new(self.page, std::mem::take(&mut frames.scanned));
        let (logged_in, narrowed) = (self.within.login.is_some(), frames.has_embedded_page);
        let mut observation = (self.policy.audit_type.as_ref()).map(|_| Observation {
            logged_in,
            narrowed,
            windows_opened,
            ..Observation::default()
        });
        self.record(report, frames);
        let mut beyond = Beyond {
            scene: &scene,
            axe,
            choice: &self.choice,
            request: self.request,
            policy: self.policy,
            judge: &self.scanner.judge,
            redactor: self.redactor,
            on_phase: self.on_phase,
            limit: self.limit,
            deadline: end,
            response: &mut self.response,
            observation: observation.as_mut(),
        };
        Box::pin(beyond.run(suspects, &undecided)).await?;
        if let omitted @ 1.. = self.response.omitted_issues {
            let kept = self.policy.max_findings;
            let message = format!("{omitted} more findings were left out: a page keeps {kept} (limits.maxFindings).");
            self.response.messages.push(message);
        }
        if let Some(observation) = observation.map(|observation| survey::finish(observation, &self.response)) {
            self.response.observation = serde_json::to_string(&observation).unwrap_or_default();
        }
        self.timings.scan_ms = milliseconds(started);
        Ok(())
    }

    async fn measure(&mut self, axe: &Axe<'_>) -> Result<(Report, Frames), Error> {
        self.capture().await;
        let deadline = Instant::now() + self.limit;
        let measure = async {
            self.step = "selector".to_owned();
            let context = axe::context(self.page, self.request).await?;
            self.begin("axe");
            self.response.title = landing::ask(self.page, "title").await?;
            if self.within.wants_links {
                self.links = landing::ask(self.page, "links").await?;
            }
            axe.run(self.page, context, deadline).await
        };
        timeout_at(deadline, measure).await.unwrap_or_else(|_| {
            Err(FailureCode::ScanTimeout
                .because(format!(
                    "axe-core did not finish in {} ms: the page is very large, or one of its scripts never yields. \
                     Narrow the scan with selector or exclude, or raise BROWSER_TIMEOUT_MS.",
                    self.limit.as_millis()
                ))
                .into())
        })
    }

    async fn capture(&mut self) {
        let Some(options) = &self.request.screenshot else { return };
        self.begin("screenshot");
        let is_jpeg = options.format() == "jpeg";
        let image = match timeout(self.limit, self.page.screenshot(is_jpeg)).await {
            Ok(image) => image.map_err(|error| error.to_string()),
            Err(_) => Err(format!("no image after {} ms", self.limit.as_millis())),
        };
        self.capture_failure = image.as_ref().err().map(|reason| format!("Screenshot capture failed: {reason}"));
        let mime_type = if is_jpeg { "image/jpeg" } else { "image/png" }.to_owned();
        self.response.screenshot = image.ok().map(|data| Screenshot { mime_type, data, ..Screenshot::default() });
    }

    /// Says whatever suggests that this is not the page that the caller meant.
    fn describe(&mut self, document: Document, unsettled: &[&str]) {
        let (response, asked) = (&mut self.response, &self.request.url);
        let without_fragment = |url: &str| url.split('#').next().unwrap_or_default().to_owned();
        if self.request.before.is_empty() && without_fragment(asked) != without_fragment(&document.url) {
            response.messages.push(format!("The page redirected: {} was scanned instead of {asked}.", document.url));
        }
        if let Some(status) = document.status.filter(|status| *status >= 400) {
            response
                .messages
                .push(format!("The server answered HTTP {status}: these findings are for its error page."));
        }
        if !document.mime_type.contains("html") {
            response.messages.push(format!("The address serves {}, not HTML.", document.mime_type));
        }
        if !unsettled.is_empty() {
            response.messages.push(format!("The page was scanned before it settled: {}.", unsettled.join("; ")));
        }
        (response.page_url, response.http_status, response.settled) =
            (document.url, document.status, unsettled.is_empty());
    }

    fn record(&mut self, report: Report, frames: Frames) {
        let messages = &mut self.response.messages;
        for frame in &frames.unscanned {
            messages.push(format!("The frame {} was not scanned: {}.", frame.selector.join(" >> "), frame.reason));
        }
        if frames.has_embedded_page {
            messages.push("A page shown through <object> was not scanned: scan its own address.".to_owned());
        }
        for rule in &report.crashed_rules {
            let whose = if rule.starts_with("advanced/") { "Advanced Rules degraded: the" } else { "axe-core's" };
            messages.push(format!("{whose} rule {rule} met an error, so its findings may be incomplete."));
        }
        self.response.unscanned_frames = frames.unscanned;
        self.response.omitted_issues = report.omitted;
        if !self.response.is_resumed {
            self.response.issues = report.into_issues();
        }
    }
}

fn keeps_moving() -> Error {
    FailureCode::NavigationLoop.because("The page keeps reloading or redirecting.").into()
}
