//! How a visit gets to its page, and whether that is the one that the caller meant.

use a11yfarm_browser::{Document, Error, Ready};
use a11yfarm_proto::{GapKind, Result, Step};
use a11yfarm_site::is_same_place;
use tokio::time::Instant;
use url::Url;

use super::{Visit, milliseconds};
use crate::{
    act::steps,
    arrive,
    issues::add_gap,
    landing::{self, Content, Landing},
    reading, story,
};

/// The page once its steps have run.
pub struct Arrival {
    pub ready: Ready,
    pub content: Content,
    /// Where the address led, before any step.
    pub first: Landing,
    /// False if the caller's own steps would have to lead to a login form.
    pub may_end_on_wall: bool,
    pub windows_opened: u32,
}

impl Visit<'_> {
    /// Opens the address and runs the steps. Gives the deadline for the page to come to rest too.
    pub(super) async fn arrive(&mut self) -> Result<(Arrival, Instant), Error> {
        self.begin("navigation");
        let (started, before) = (Instant::now(), &self.request.before);
        let mut deadline = started + self.limit;
        let mut ready = arrive::open(self.page, self.request, self.policy, self.within.login, deadline).await?;
        let (windows_opened, mut content) = (self.page.windows_opened(), Content::Shown);
        // A step that waits says by itself how long the page may take.
        if self.request.story() {
            ready = story::await_rendered(self.page, ready, deadline).await?;
        } else if before.first().is_none_or(|step| step.acts() && !step.selector.is_empty()) {
            (ready, content) = landing::await_content(self.page, ready, deadline).await?;
        }
        let mut first = self.landing().await;
        // Steps may start on a login form, to log in. One that they lead to from another page is meant.
        let may_end_on_wall = !before.iter().any(Step::acts) || first.wall.take().is_some();
        let may_end_on_wall = may_end_on_wall && !self.page.is_attached();
        self.admit(&first)?;
        self.timings.load_ms = milliseconds(started);

        if !before.is_empty() {
            let (started, mut place) = (Instant::now(), self.place());
            for (index, step) in before.iter().enumerate() {
                self.note_progress(index, &mut place).await;
                self.begin(format!("before[{index}]"));
                if step.acts() {
                    self.navigated_to = steps::destination(self.page, step);
                }
                steps::run(self.page, index, step, self.limit).await?;
                if step.is_fill() && !steps::filled_secret(self.page, step, self.limit).await {
                    self.plain_fills.push(index);
                }
            }
            deadline = Instant::now() + self.limit;
            (ready, content) = landing::await_content(self.page, self.page.ready(deadline).await?, deadline).await?;
            self.note_progress(before.len(), &mut place).await;
            self.timings.steps_ms = milliseconds(started);
        }
        Ok((Arrival { ready, content, first, may_end_on_wall, windows_opened }, deadline))
    }

    fn place(&self) -> (u32, String) {
        let Document { number, url, .. } = self.page.document();
        (number, url)
    }

    /// Notes what the steps before the one at `index` have done. `place` is where the page was before the last of them.
    async fn note_progress(&mut self, index: usize, place: &mut (u32, String)) {
        if std::mem::replace(place, self.place()) != *place {
            self.steps_here = index;
        }
        if self.request.read() {
            // A step that waits only gives time to the one before it.
            let step = self.request.before[..index].iter().rposition(Step::acts).unwrap_or_default();
            self.announcements.extend(reading::announcements(self.page, step).await);
        }
    }

    async fn landing(&self) -> Landing {
        let has_token = self.request.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
        let has_session = has_token || !self.request.cookies.is_empty() || self.within.login.is_some();
        let landing = Landing::read(self.page, self.meant_url(), has_session).await;
        match (self.request.story(), self.within.wants_links) {
            // A story of a login form is what was asked for.
            (true, _) => Landing { wall: None, ..landing },
            (_, true) => landing.with_canonical(self.page).await,
            _ => landing,
        }
    }

    fn meant_url(&self) -> &str {
        self.navigated_to.as_ref().map_or(&self.request.url, Url::as_str)
    }

    fn admit(&mut self, landing: &Landing) -> Result<()> {
        let Some(admit) = self.within.admit else { return Ok(()) };
        (self.response.page_url, self.response.http_status) = (landing.document.url.clone(), landing.document.status);
        admit(landing)
    }

    /// Judges where the page ended up, since steps or its own scripts may have moved it.
    pub(super) async fn check_ending(&mut self, first: Landing, may_end_on_wall: bool) -> Result<()> {
        let differs = |asked: &str, landed: &str| {
            let addresses = Url::parse(asked).ok().zip(Url::parse(landed).ok());
            addresses.is_some_and(|(asked, landed)| !is_same_place(&asked, &landed))
        };
        let (has_acted, url) = (self.request.before.iter().any(Step::acts), self.page.document().url);
        let missed = [self.meant_url(), &self.request.url].into_iter().find(|asked| differs(asked, &url));
        let missed = missed.map(str::to_owned);
        // Steps may lead wherever they like from the page that was asked for.
        let went_on_purpose =
            has_acted && self.navigated_to.is_none() && !differs(&self.request.url, &first.document.url);
        let is_redirected = differs(self.meant_url(), &url) && !went_on_purpose;
        let is_unchanged = self.request.before.is_empty() && url == first.document.url;
        let last = if is_unchanged { first } else { self.landing().await };
        let is_walled = (may_end_on_wall || self.navigated_to.is_some()) && last.wall.is_some();
        if let Some(missed) = missed.filter(|_| has_acted) {
            let advice = if self.navigated_to.is_some() { "" } else { " To scan that one, end with a navigate step." };
            let message = format!("After the steps, {url} was scanned, and not {missed}.{advice}");
            self.response.messages.push(message);
        }
        if !is_unchanged && (!has_acted || is_walled) {
            self.admit(&last)?;
        }
        if is_redirected && self.policy.audit_type.is_some() {
            let message = "The address leads to another page: to audit that one, give its own address.";
            add_gap(&mut self.response, GapKind::OtherPage.because(message));
        }
        if is_walled && self.within.admit.is_none() {
            self.response.login_required = true;
            let way_out = match self.within.login {
                Some(_) => "The saved login has expired, or was saved for another host name or port.",
                None => "Log in with before steps, cookies or storageState.",
            };
            let message = format!(
                "login_required: the site showed a login form instead of {}, so these findings are the form's. {way_out}",
                self.meant_url()
            );
            self.response.messages.insert(0, message.clone());
            add_gap(&mut self.response, GapKind::OtherPage.because(message));
        }
        Ok(())
    }

    /// Says whatever suggests that this is not the page that the caller meant.
    pub(super) fn describe(&mut self, document: Document, unsettled: &[&str]) {
        let (response, asked) = (&mut self.response, &self.request.url);
        let without_fragment = |url: &str| url.split('#').next().unwrap_or_default().to_owned();
        if !self.request.before.iter().any(Step::acts) && without_fragment(asked) != without_fragment(&document.url) {
            response.messages.push(format!("The page redirected: {} was scanned instead of {asked}.", document.url));
        }
        if let Some(status) = document.status.filter(|status| *status >= 400) {
            response.messages.push(format!("The server answered HTTP {status}: this result is for its error page."));
        }
        if !document.mime_type.contains("html") {
            response.messages.push(format!("The address serves {}, not HTML.", document.mime_type));
        }
        if !unsettled.is_empty() {
            let message = format!("The page was scanned before it settled: {}.", unsettled.join("; "));
            add_gap(response, GapKind::Unsettled.because(message));
        }
        (response.page_url, response.http_status, response.settled) =
            (document.url, document.status, unsettled.is_empty());
    }
}
