//! Decides when a page is ready: after `load`, and a bounded wait for what is still pending.
//! It never waits for an idle network.

use std::time::Duration;

use a11yfarm_proto::FailureCode;
use serde::Deserialize;
use tokio::time::{Instant, sleep, timeout_at};

use crate::{
    Document, Error, Page, Result, Script,
    state::{PageState, Request, RequestKind},
};

const SCRIPT: Script = Script(include_str!("ready.js"));

/// `load` is given up once nothing has arrived for this long...
const STALLED: Duration = Duration::from_secs(3);
/// ...or after this long in any case.
const LOAD_LIMIT: Duration = Duration::from_secs(10);
/// For data, `aria-busy`, fonts and animations after `load`, and for any one request.
const SETTLE_LIMIT: Duration = Duration::from_secs(5);
/// For a DOM that keeps changing with nothing else pending.
const CHURN_LIMIT: Duration = Duration::from_millis(2500);
/// How long a page with scripts must leave its DOM and the network alone.
const QUIET: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_millis(35);
const LEAST_POLL: Duration = Duration::from_millis(5);
/// More documents than this in one wait is a loop rather than a chain of redirects.
const MAX_DOCUMENTS: u32 = 5;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pending {
    has_scripts: bool,
    is_busy: bool,
    loads_fonts: bool,
    /// The time left to each finite animation.
    animations_ms: Vec<f64>,
    quiet_ms: f64,
}

pub struct Ready {
    pub document: Document,
    /// What was still pending when the wait ended.
    pub unsettled: Vec<&'static str>,
}

impl Page {
    /// Follows redirects and reloads until a document is ready, or fails by name at `deadline`.
    pub async fn ready(&self, deadline: Instant) -> Result<Ready> {
        let first = self.document().number;
        let follow = async {
            loop {
                match self.settle(deadline).await {
                    Err(Error::Gone) => sleep(POLL).await,
                    outcome => return outcome,
                }
            }
        };
        match timeout_at(deadline, follow).await {
            Ok(outcome) => outcome,
            Err(_) => Err(self.why_not_ready(first).await),
        }
    }

    /// Names what keeps a page from being ready, given the document at which the wait began.
    pub async fn why_not_ready(&self, first_document: u32) -> Error {
        let failure = if self.document().number > first_document + MAX_DOCUMENTS {
            FailureCode::NavigationLoop.because("The page keeps reloading or redirecting.")
        } else if self.is_spinning().await {
            FailureCode::PageUnresponsive.because("A script of the page never yields, so the page cannot be scanned.")
        } else {
            FailureCode::NavigationTimeout
                .because("The page did not load in time. If it is just slow, raise BROWSER_TIMEOUT_MS.")
        };
        failure.into()
    }

    /// Waits out any navigation under way, until its document is parsed.
    pub async fn parsed(&self) -> Result<Document> {
        self.until(|state| !state.is_navigating() && state.document.is_parsed).await?;
        let document = self.document();
        if document.is_unreachable {
            let error = self.state().navigation.error.clone();
            return Err(self.load_failure(error.as_deref().unwrap_or("net::ERR_FAILED")).into());
        }
        Ok(document)
    }

    /// Lets the page draw once, so that it has reacted to input and begun any navigation.
    pub async fn next_frame(&self) -> Result<()> {
        self.world().await?.call(SCRIPT, "nextFrame", vec![]).await
    }

    /// Waits for the code and data that were asked for after `since`, each for a bounded time. Whether there was any.
    pub async fn answered(&self, since: Instant) -> Result<bool> {
        let is_awaited = |request: &Request| request.started >= since && request.started.elapsed() < SETTLE_LIMIT;
        let give_up = Instant::now() + SETTLE_LIMIT;
        self.until(|state| !state.requests.values().any(is_awaited) || Instant::now() > give_up).await?;
        Ok(self.state().last_request >= since)
    }

    /// Whether something that was asked for after `since` still has no answer.
    pub fn awaits_answer(&self, since: Instant) -> bool {
        self.state().requests.values().any(|request| request.started >= since)
    }

    async fn settle(&self, deadline: Instant) -> Result<Ready> {
        let document = self.parsed().await?;
        if document.mime_type == "application/pdf" {
            return Err(FailureCode::NotAPage.because("The address is a PDF file, not a web page.").into());
        }
        // A page that merely will not settle is scanned, so these waits end before the deadline.
        let within =
            |limit: Duration| Instant::now() + limit.min(deadline.saturating_duration_since(Instant::now()) / 2);
        let world = self.world().await?;
        world.call::<()>(SCRIPT, "watch", vec![]).await?;

        let give_up = within(LOAD_LIMIT);
        self.until(|state| {
            let awaits_code = state.requests.values().any(|request| request.kind == RequestKind::Code);
            let is_stalled = !awaits_code && state.last_asset.elapsed() > STALLED;
            state.document.is_loaded
                || state.document.number != document.number
                || is_stalled
                || Instant::now() > give_up
        })
        .await?;

        let (give_up, mut last_pending) = (within(SETTLE_LIMIT), Instant::now());
        loop {
            let page: Pending = world.call(SCRIPT, "pending", vec![]).await?;
            if self.has_left(&document) {
                return Err(Error::Gone);
            }
            let left = give_up.saturating_duration_since(Instant::now());
            let (unsettled, is_worth_waiting, is_quiet) = assess(&page, &self.state(), left);
            if is_worth_waiting {
                last_pending = Instant::now();
            }
            let is_quiet = is_quiet && !(page.has_scripts && last_pending.elapsed() < QUIET);
            if (is_quiet && !is_worth_waiting) || left.is_zero() || last_pending.elapsed() > CHURN_LIMIT {
                let churn = (!is_quiet && !is_worth_waiting).then_some("its content kept changing");
                return Ok(Ready {
                    document: self.document(),
                    unsettled: unsettled.into_iter().chain(churn).collect(),
                });
            }
            let quiet_for = Duration::from_secs_f64(page.quiet_ms.max(0.0) / 1000.0);
            let quiet_for = quiet_for.min(last_pending.elapsed()).min(self.state().last_request.elapsed());
            // Any change meanwhile starts the wait again, so there is nothing to learn before it can end.
            sleep(if is_worth_waiting { POLL } else { QUIET.saturating_sub(quiet_for).max(LEAST_POLL) }).await;
        }
    }
}

/// What is pending, whether any of it can end in the time `left`, and whether the page is quiet.
fn assess(page: &Pending, state: &PageState, left: Duration) -> (Vec<&'static str>, bool, bool) {
    let awaits_request = state.requests.values().any(|request| request.started.elapsed() < SETTLE_LIMIT);
    let awaits_animation = page.animations_ms.iter().any(|ms| *ms < left.as_secs_f64() * 1000.0);
    let pending = [
        (!state.document.is_loaded, "its load event never came"),
        (!state.requests.is_empty(), "a request had no answer"),
        (page.is_busy, "a region stayed aria-busy"),
        (page.loads_fonts, "a font was still loading"),
        (!page.animations_ms.is_empty(), "an animation was still running"),
    ];

    let is_quiet = page.quiet_ms >= QUIET.as_secs_f64() * 1000.0 && state.last_request.elapsed() >= QUIET;
    (
        pending.into_iter().filter_map(|(is_pending, what)| is_pending.then_some(what)).collect(),
        awaits_request || page.is_busy || page.loads_fonts || awaits_animation,
        is_quiet || !page.has_scripts,
    )
}
