//! One tab. Unless it is attached, it has a context of its own, behind a guard of its own.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use a11yfarm_proto::{Cookie, Failure, FailureCode, HttpAuth};
use chromiumoxide_cdp::cdp::{
    browser_protocol::{
        browser::{BrowserContextId, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams},
        network::{CookieParam, TimeSinceEpoch},
        page::{GetFrameTreeParams, NavigateParams},
        storage::SetCookiesParams,
        target::{AttachToTargetParams, CreateBrowserContextParams, CreateTargetParams, DisposeBrowserContextParams},
    },
    js_protocol::runtime::EvaluateParams,
};
use serde::de::IgnoredAny;
use serde_json::Value;
use tokio::{
    sync::{OwnedMutexGuard, watch},
    time::timeout,
};
use url::Url;

use crate::{
    Document, Error, Result, World,
    chromium::Chromium,
    connection::{Connection, Session},
    credentials::Credentials,
    events::{self, Events},
    guard::{Guard, Network, Rule},
    intercept::Mode,
    lock,
    state::PageState,
};

pub struct Page {
    pub(crate) browser: Arc<Chromium>,
    pub(crate) session: Session,
    pub(crate) events: Arc<Events>,
    pub(crate) holder: Holder,
}

pub(crate) enum Holder {
    Us { context: BrowserContextId, guard: Guard },
    Another { _turn: OwnedMutexGuard<Option<Connection>> },
}

impl Page {
    pub(crate) async fn open(browser: Arc<Chromium>, network: Arc<Network>) -> Result<Self> {
        let guard =
            Guard::start(network).await.map_err(|error| Error::Refused(format!("no loopback port: {error}")))?;
        let root = browser.connection.browser();
        let behind_guard = CreateBrowserContextParams {
            proxy_server: Some(format!("socks5://{}", guard.address())),
            // By default loopback would go around the proxy.
            proxy_bypass_list: Some("<-loopback>".to_owned()),
            ..CreateBrowserContextParams::default()
        };
        let context = root.call(behind_guard).await?.browser_context_id;
        let in_context = Some(context.clone());
        let no_downloads = SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Deny);
        root.send(SetDownloadBehaviorParams { browser_context_id: in_context.clone(), ..no_downloads });
        let blank = CreateTargetParams { browser_context_id: in_context, ..CreateTargetParams::new("about:blank") };
        let target = root.call(blank).await?.target_id;
        let attach = AttachToTargetParams { target_id: target.clone(), flatten: Some(true) };
        let session_id: String = root.call(attach).await?.session_id.into();

        let events = Arc::new(Events::new(target.into(), session_id.clone(), !browser.is_visible));
        browser.connection.listen(&session_id, events.clone());
        browser.connection.listen(context.as_ref(), events.clone());
        let session = browser.connection.session(&session_id);
        events::subscribe(&session);
        let page = Self { browser, session, events, holder: Holder::Us { context, guard } };
        page.act_as_focused().await?;
        Ok(page)
    }

    pub(crate) async fn close(self) {
        let Holder::Us { context, guard } = self.holder else { return self.detach().await };
        // First, so that nothing which the page sends as it goes can leave.
        drop(guard);
        let _ = self.browser.connection.browser().call(DisposeBrowserContextParams::new(context.clone())).await;
        self.browser.connection.forget(context.as_ref());
    }

    pub(crate) fn guard(&self) -> Option<&Guard> {
        if let Holder::Us { guard, .. } = &self.holder { Some(guard) } else { None }
    }

    /// The cookies of a tab that is not ours are neither read nor changed.
    pub(crate) fn context(&self) -> Result<BrowserContextId> {
        match &self.holder {
            Holder::Us { context, .. } => Ok(context.clone()),
            Holder::Another { .. } => Err(Error::Refused("the tab is attached".to_owned())),
        }
    }

    pub fn is_alive(&self) -> bool {
        self.state().fatal.is_none()
    }

    pub(crate) fn state(&self) -> watch::Ref<'_, PageState> {
        self.events.state.borrow()
    }

    pub fn browser_version(&self) -> &str {
        &self.browser.version
    }

    pub fn document(&self) -> Document {
        self.state().document.clone()
    }

    /// Where the page is, or is on its way to.
    pub fn url(&self) -> String {
        let state = self.state();
        if state.navigation.is_pending { &state.navigation.url } else { &state.document.url }.clone()
    }

    /// Whether `document` has been replaced, or is about to be.
    pub fn has_left(&self, document: &Document) -> bool {
        let state = self.state();
        state.document.number != document.number || state.is_navigating()
    }

    /// Dialogs answered, popups closed and requests refused so far.
    pub fn notes(&self) -> Vec<String> {
        self.state().notes.iter().cloned().chain(self.guard().and_then(Guard::note)).collect()
    }

    /// Lets this page reach these hosts too.
    pub fn allow(&self, rules: Vec<Rule>) {
        if let Some(guard) = self.guard() {
            guard.allow(rules);
        }
    }

    pub async fn set_cookie(&self, cookie: &Cookie) -> Result<()> {
        let cookie = CookieParam {
            domain: Some(cookie.domain.clone()),
            path: Some(cookie.path.clone().unwrap_or_else(|| "/".to_owned())),
            secure: cookie.secure,
            http_only: cookie.http_only,
            same_site: cookie.same_site().parse().ok(),
            expires: cookie.expires.filter(|seconds| *seconds >= 0.0).map(TimeSinceEpoch::new),
            ..CookieParam::new(&cookie.name, cookie.value())
        };
        let command = SetCookiesParams { cookies: vec![cookie], browser_context_id: Some(self.context()?) };
        self.browser.connection.browser().call(command).await.map(drop)
    }

    /// Sends `headers` to the origin of `site`, and answers its challenges with `auth`.
    pub async fn set_credentials(
        &self,
        site: Url,
        headers: BTreeMap<String, String>,
        auth: Option<HttpAuth>,
    ) -> Result<()> {
        lock(&self.events.interception).credentials = Some(Credentials::new(site, headers, auth));
        self.intercept(Mode::Open).await
    }

    /// Returns once the new document has begun; see [`Page::ready`] for the rest.
    pub async fn navigate(&self, url: &str) -> Result<()> {
        let before = self.document().number;
        let outcome = self.session.call(NavigateParams::new(url)).await?;
        if outcome.is_download == Some(true) {
            return Err(FailureCode::NotAPage.because("The address is a download, not a web page.").into());
        }
        match outcome.error_text {
            Some(error) => Err(self.load_failure(&error).into()),
            // Only the fragment changed.
            None if outcome.loader_id.is_none() => Ok(()),
            None => self.until(|state| state.document.number != before).await,
        }
    }

    /// Explains why the top document did not load. The guard knows better than the browser, which
    /// only saw its connection close.
    pub(crate) fn load_failure(&self, error: &str) -> Failure {
        let state = self.state();
        if let Some(status) = state.navigation.status.filter(|status| *status >= 400) {
            return FailureCode::HttpError
                .because(format!("The server answered HTTP {status} with no page to scan ({error})."));
        }
        if state.navigation.status == Some(204) {
            return FailureCode::NotAPage.because("The server answered HTTP 204, which has no content.");
        }
        let from_guard = Url::parse(&state.navigation.url).ok().and_then(|url| self.guard()?.failure_at(&url));
        from_guard.unwrap_or_else(|| {
            let hint = match error {
                "net::ERR_CERT_AUTHORITY_INVALID" => {
                    " Name its authority's certificate, or its own if it is self-signed, in A11YFARM_CA_FILE. \
                     The site's certificate must also name this host, and be in date."
                }
                "net::ERR_INVALID_AUTH_CREDENTIALS" => " The server answered HTTP 401: give or correct httpAuth.",
                "net::ERR_UNSAFE_PORT" => " Browsers refuse this port: serve the page on another.",
                "net::ERR_SSL_PROTOCOL_ERROR" => " Check whether the address should start with http://.",
                _ => "",
            };
            let is_loop = error == "net::ERR_TOO_MANY_REDIRECTS";
            let code = if is_loop { FailureCode::NavigationLoop } else { FailureCode::NavigationFailed };
            code.because(format!("The page did not load: {error}.{hint}"))
        })
    }

    /// Waits for `condition`, which may also depend on time, or for the page's end.
    pub(crate) async fn until(&self, condition: impl Fn(&PageState) -> bool) -> Result<()> {
        let mut changes = self.events.state.subscribe();
        loop {
            match &*changes.borrow_and_update() {
                PageState { fatal: Some(error), .. } => return Err(error.clone()),
                state if condition(state) => return Ok(()),
                _ => {}
            }
            let _ = timeout(Duration::from_millis(100), changes.changed()).await;
        }
    }

    /// Whether a script of the page keeps its thread busy.
    pub async fn is_spinning(&self) -> bool {
        // While a navigation waits for the server, the browser holds our commands back.
        let probe = self.session.call_as::<IgnoredAny, _>(EvaluateParams::new("0"));
        timeout(Duration::from_secs(1), probe).await.is_err() && !self.state().navigation.is_pending
    }

    /// Our isolated world in the top frame.
    pub async fn world(&self) -> Result<World> {
        World::enter(self.events.clone(), self.session.clone(), self.events.top_frame.clone()).await
    }

    /// Our world in every frame, shown or not, in no set order.
    pub async fn worlds(&self) -> Result<Vec<World>> {
        let others: Vec<_> =
            self.state().frame_sessions.values().map(|id| self.session.connection.session(id)).collect();
        let mut worlds = Vec::new();
        for session in others.into_iter().chain([self.session.clone()]) {
            let answer: Value = session.call_as(GetFrameTreeParams::default()).await?;
            let mut trees = vec![&answer["frameTree"]];
            while let Some(tree) = trees.pop() {
                trees.extend(tree["childFrames"].as_array().into_iter().flatten());
                let frame = events::text(&tree["frame"]["id"]).to_owned();
                worlds.push(World::enter(self.events.clone(), session.clone(), frame).await?);
            }
        }
        Ok(worlds)
    }
}
