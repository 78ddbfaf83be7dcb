//! The order of work on one page, and the time limit of each stage.

use std::{path::PathBuf, time::Duration};

use a11yfarm_browser::{Document, Error, Page};
use a11yfarm_proto::{
    AnalyzeRequest, AnalyzeResponse, Failure, FailureCode, Policy, Result, Screenshot, Timings, Versions,
    contract::DEFAULT_VIEWPORT,
};
use tokio::time::{Instant, timeout, timeout_at};

use crate::{
    axe::{self, Axe, Frames},
    engine::Engine,
    findings::Report,
    steps,
};

pub struct Visit<'a> {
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
}

fn milliseconds(since: Instant) -> u32 {
    since.elapsed().as_millis().try_into().unwrap_or(u32::MAX)
}

impl<'a> Visit<'a> {
    pub fn new(
        page: &'a Page,
        request: &'a AnalyzeRequest,
        policy: &'a Policy,
        limit: Duration,
        on_phase: &'a (dyn Fn(&str) + Sync),
    ) -> Self {
        let response = AnalyzeResponse {
            standard: request.standard().into(),
            messages: policy.messages.clone(),
            ..Default::default()
        };
        let (step, timings) = ("navigation".to_owned(), Timings::default());
        Self { page, request, policy, limit, on_phase, step, response, capture_failure: None, timings }
    }

    pub async fn run(&mut self, versions_dir: Option<&PathBuf>) -> Result<()> {
        let engine = Engine::load(self.policy.axe_core_version.as_deref(), versions_dir)?;
        let axe = Axe::new(&engine, self.request, self.policy.max_findings)?;
        self.response.versions = Some(Versions {
            a11yfarm: env!("CARGO_PKG_VERSION").into(),
            axe_core: engine.version.clone(),
            browser: self.page.browser_version().into(),
        });

        let started = Instant::now();
        let whole = Duration::from_secs(self.policy.page_timeout_seconds.into())
            + steps::allowance(&self.request.before, self.limit);
        let outcome = timeout(whole, self.stages(&axe)).await.unwrap_or_else(|_| {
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

    async fn stages(&mut self, axe: &Axe<'_>) -> Result<(), Error> {
        self.begin("navigation");
        let started = Instant::now();
        let mut deadline = started + self.limit;
        let open = async {
            self.prepare().await?;
            self.page.navigate(&self.request.url).await
        };
        let Ok(opened) = timeout_at(deadline, open).await else { return Err(self.page.why_not_ready(0).await) };
        opened.map_err(|error| error.or_named(FailureCode::NavigationFailed))?;
        let mut ready = self.page.ready(deadline).await?;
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
        let (report, frames) = loop {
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
        self.timings.scan_ms = milliseconds(started);
        self.describe(self.page.document(), &ready.unsettled);
        self.record(report, frames);
        Ok(())
    }

    async fn prepare(&self) -> Result<(), Error> {
        let (page, request) = (self.page, self.request);
        page.allow(self.policy.allowed_hosts.iter().filter_map(|rule| rule.parse().ok()).collect());
        let (width, height) = DEFAULT_VIEWPORT;
        page.set_viewport(request.viewport_width.unwrap_or(width), request.viewport_height.unwrap_or(height)).await?;
        for (index, cookie) in request.cookies.iter().enumerate() {
            page.set_cookie(cookie).await.map_err(|error| match error {
                Error::Refused(_) => {
                    let problem =
                        format!("the browser refused the cookie {}; check its domain, path and secure", cookie.name);
                    Failure::invalid(&format!("cookies[{index}]"), problem).into()
                }
                other => other,
            })?;
        }
        if !request.headers.is_empty() || request.http_auth.is_some() {
            let site = request.url.parse().map_err(|error| Failure::invalid("url", error))?;
            page.set_credentials(site, request.headers.clone(), request.http_auth.clone()).await?;
        }
        Ok(())
    }

    async fn measure(&mut self, axe: &Axe<'_>) -> Result<(Report, Frames), Error> {
        self.capture().await;
        let deadline = Instant::now() + self.limit;
        let measure = async {
            self.step = "selector".to_owned();
            let context = axe::context(self.page, self.request).await?;
            self.begin("axe");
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
        self.response.screenshot = image.ok().map(|data| Screenshot { mime_type, data, saved_to: None });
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
            messages.push(format!("axe-core's rule {rule} met an error, so its findings may be incomplete."));
        }
        if report.omitted > 0 {
            let (omitted, kept) = (report.omitted, self.policy.max_findings);
            messages.push(format!("{omitted} more findings were left out: a page keeps {kept} (limits.maxFindings)."));
        }
        self.response.unscanned_frames = frames.unscanned;
        self.response.omitted_issues = report.omitted;
        self.response.issues = report.into_issues();
    }
}

fn keeps_moving() -> Error {
    FailureCode::NavigationLoop.because("The page keeps reloading or redirecting.").into()
}
