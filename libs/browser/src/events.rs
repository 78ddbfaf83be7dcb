//! Follows a page's events: keeps its state current, and answers whatever would block it.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Mutex,
};

use chromiumoxide_cdp::cdp::{
    browser_protocol::{
        inspector, network,
        page::{self, HandleJavaScriptDialogParams},
        target::{CloseTargetParams, SetAutoAttachParams},
    },
    js_protocol::runtime::{EvaluateParams, RunIfWaitingForDebuggerParams},
};
use serde_json::Value;
use tokio::{sync::watch, time::Instant};

use crate::{
    Error,
    connection::{Listener, Session, renderer_crashed},
    intercept::Interception,
    lock,
    state::{Document, Navigation, PageState, Request, RequestKind},
    traffic::Traffic,
    visitor::Visitor,
};

/// Of a request's body, by which one query is told from another.
const MAX_POST_BYTES: i64 = 64 << 10;
/// Of the responses that the browser is asked to keep: each, and all of a document's.
pub const MAX_BODY_BYTES: usize = 16 << 20;
const MAX_KEPT_BYTES: i64 = 64 << 20;
const KEPT_HEADERS: &[&str] = &["content-language", "content-type", "refresh", "retry-after"];

pub struct Events {
    pub top_frame: String,
    pub top_session: String,
    /// Dialogs too. Off where a person is at the browser.
    pub closes_popups: bool,
    pub state: watch::Sender<PageState>,
    pub interception: Mutex<Interception>,
    pub visitor: Mutex<Visitor>,
    pub traffic: Mutex<Traffic>,
    /// The scripts and style sheets that a session has been told of since they were last taken.
    pub announced: Mutex<Vec<(Option<String>, Value)>>,
    /// What to run before a tab that is not ours is left.
    pub farewells: Mutex<Vec<(Session, EvaluateParams)>>,
}

/// Asks a page, or a frame in another process, for the events that we follow.
pub fn subscribe(session: &Session) {
    session.send(page::EnableParams::default());
    session.send(inspector::EnableParams::default());
    // Most scans read no body back, so the browser need not keep them.
    let buffers = network::EnableParams::builder().max_total_buffer_size(0).max_resource_buffer_size(0);
    session.send(buffers.max_post_data_size(MAX_POST_BYTES).build());
    session.send(SetAutoAttachParams { flatten: Some(true), ..SetAutoAttachParams::new(true, true) });
}

pub fn keep_bodies() -> network::EnableParams {
    let buffers = network::EnableParams::builder().max_total_buffer_size(MAX_KEPT_BYTES);
    buffers.max_resource_buffer_size(MAX_BODY_BYTES as i64).max_post_data_size(MAX_POST_BYTES).build()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The first line of an uncaught exception, or of an error that the browser logged, such as a missing script.
fn page_error(params: &Value) -> Option<String> {
    let (thrown, logged) = (&params["exceptionDetails"], &params["entry"]);
    let exception = &thrown["exception"];
    let error = match exception["description"].as_str().or(exception["value"].as_str()).or(thrown["text"].as_str()) {
        Some(description) => description.to_owned(),
        None if logged["level"] != "error" || text(&logged["url"]).ends_with("/favicon.ico") => return None,
        None => format!("{} {}", text(&logged["text"]), text(&logged["url"])),
    };
    first_line(&error)
}

/// A framework logs the exception that it catches, and shows something else than the page.
fn logged_exception(params: &Value) -> Option<String> {
    let exception = params["args"].as_array()?.iter().find(|argument| argument["subtype"] == "error")?;
    first_line(exception["description"].as_str()?)
}

fn first_line(error: &str) -> Option<String> {
    Some(error.lines().next()?.trim().chars().take(300).collect())
}

fn web_origin(url: &str) -> Option<String> {
    url::Url::parse(url)
        .ok()
        .filter(|url| url.scheme().starts_with("http"))
        .map(|url| url.origin().ascii_serialization())
}

impl Listener for Events {
    fn event(&self, session: &Session, method: &str, params: &Value) {
        match method.split_once('.').unwrap_or_default() {
            ("Fetch", name) => lock(&self.interception).answer(session, name, params),
            ("Network", name) => {
                lock(&self.traffic).hear(session, name, params);
                self.state.send_modify(|state| self.network(state, name, params));
            }
            ("Page", name) => self.state.send_modify(|state| self.page(state, session, name, params)),
            ("Target", name) => self.state.send_modify(|state| self.target(state, session, name, params)),
            ("Media", "playersCreated" | "playerCreated") | ("WebAudio", "contextCreated") => {
                self.state.send_modify(|state| state.players_created += 1);
            }
            ("Log", "entryAdded") => self.state.send_modify(|state| state.note_error(page_error(params))),
            ("Runtime", "exceptionThrown") => self.state.send_modify(|state| {
                let error = page_error(params);
                state.note_error(error.clone());
                state.note_exception(error);
            }),
            ("Runtime", "consoleAPICalled") if params["type"] == "error" => {
                self.state.send_modify(|state| state.note_exception(logged_exception(params)));
            }
            ("Debugger", "scriptParsed") | ("CSS", "styleSheetAdded") => {
                lock(&self.announced).push((session.id.clone(), params.clone()));
            }
            ("Inspector", "targetCrashed") if self.is_top(session) => self.closed(renderer_crashed()),
            _ => {}
        }
    }

    fn closed(&self, error: Error) {
        self.state.send_modify(|state| _ = state.fatal.get_or_insert(error));
    }
}

impl Events {
    pub fn new(top_frame: String, top_session: String, closes_popups: bool) -> Self {
        Self {
            top_frame,
            top_session,
            closes_popups,
            state: watch::Sender::new(PageState::new()),
            interception: Mutex::default(),
            visitor: Mutex::default(),
            traffic: Mutex::default(),
            announced: Mutex::default(),
            farewells: Mutex::default(),
        }
    }

    fn is_top(&self, session: &Session) -> bool {
        session.id.as_ref() == Some(&self.top_session)
    }

    fn page(&self, state: &mut PageState, session: &Session, name: &str, params: &Value) {
        let in_top_frame = params["frameId"] == self.top_frame.as_str();
        if name == "frameNavigated"
            && let Some(origin) = web_origin(text(&params["frame"]["url"]))
        {
            lock(&self.interception).filled_frames.insert(text(&params["frame"]["id"]).to_owned());
            if params["frame"]["id"] == self.top_frame.as_str() {
                state.top_origins.insert(origin.clone());
            }
            state.origins.insert(origin);
        }
        match name {
            "javascriptDialogOpening" if self.closes_popups => {
                let kind = text(&params["type"]);
                // Declining a question does the least, but declining `beforeunload` would hold the page.
                let accept = matches!(kind, "alert" | "beforeunload");
                session.send(HandleJavaScriptDialogParams::new(accept));
                let answer = if accept { "accepted" } else { "dismissed" };
                state.note(format!("The page opened a dialog ({kind}), which was {answer}."));
            }
            "frameNavigated" if params["frame"]["id"] == self.top_frame.as_str() => {
                let frame = &params["frame"];
                let unreachable = frame["unreachableUrl"].as_str();
                let is_requested = frame["loaderId"] == state.navigation.request_id.as_str();
                state.document = Document {
                    number: state.document.number + 1,
                    url: unreachable
                        .map_or_else(|| [text(&frame["url"]), text(&frame["urlFragment"])].concat(), Into::into),
                    status: state.navigation.status.filter(|_| is_requested),
                    mime_type: text(&frame["mimeType"]).to_owned(),
                    headers: if is_requested { state.navigation.headers.clone() } else { Default::default() },
                    is_unreachable: unreachable.is_some(),
                    ..Document::default()
                };
                lock(&self.traffic).start_over(text(&frame["loaderId"]));
                state.requests.clear();
                state.asked_for.clear();
                state.end_navigation();
            }
            "navigatedWithinDocument" if in_top_frame => {
                state.document.url = text(&params["url"]).to_owned();
                state.navigation_asked = None;
            }
            "frameRequestedNavigation" if in_top_frame && params["disposition"] == "currentTab" => {
                state.navigation_asked = Some(Instant::now());
            }
            "frameScheduledNavigation" if in_top_frame && params["delay"].as_f64() == Some(0.0) => {
                state.navigation_asked = Some(Instant::now());
            }
            "windowOpen" => state.windows_opened += 1,
            "domContentEventFired" if self.is_top(session) => state.document.is_parsed = true,
            "loadEventFired" if self.is_top(session) => state.document.is_loaded = true,
            // `window.stop()` and an abandoned navigation both end loading without a load event.
            "frameStoppedLoading" if in_top_frame => {
                (state.document.is_parsed, state.document.is_loaded) = (true, true)
            }
            "frameDetached" if params["reason"] != "swap" => {
                state.requests.retain(|_, request| params["frameId"] != request.frame.as_str());
            }
            _ => {}
        }
    }

    fn network(&self, state: &mut PageState, name: &str, params: &Value) {
        let id = text(&params["requestId"]);
        let is_navigation = id == state.navigation.request_id;
        match name {
            "requestWillBeSent" => self.request(state, params),
            "responseReceived" => {
                let response = &params["response"];
                if is_navigation {
                    state.navigation.status = response["status"].as_u64().and_then(|status| status.try_into().ok());
                    let headers = response["headers"].as_object().into_iter().flatten();
                    let headers = headers.map(|(name, value)| (name.to_lowercase(), text(value).to_owned()));
                    state.navigation.headers =
                        headers.filter(|(name, _)| KEPT_HEADERS.contains(&name.as_str())).collect();
                } else if matches!(text(&response["mimeType"]), "text/event-stream" | "application/x-ndjson") {
                    state.end_request(id);
                }
                if !matches!(text(&params["type"]), "XHR" | "Fetch" | "EventSource" | "Ping" | "Preflight") {
                    state.last_asset = Instant::now();
                }
            }
            "loadingFailed" if is_navigation => {
                state.navigation.error = Some(text(&params["errorText"]).to_owned());
                // Any other failure goes on to show an error page, which ends the navigation.
                if params["canceled"] == true {
                    state.end_navigation();
                }
            }
            "loadingFinished" | "loadingFailed" => state.end_request(id),
            _ => {}
        }
    }

    fn request(&self, state: &mut PageState, params: &Value) {
        let (id, url, frame) = (text(&params["requestId"]), text(&params["request"]["url"]), text(&params["frameId"]));
        let kind = match text(&params["type"]) {
            "Document" if frame == self.top_frame => {
                let (request_id, url) = (id.to_owned(), url.to_owned());
                state.navigation = Navigation { request_id, url, is_pending: true, ..Navigation::default() };
                state.navigation_asked = None;
                return;
            }
            "Document" => RequestKind::Data,
            "XHR" | "Fetch" if subject(&params["request"]).is_none_or(|subject| state.asked_for.insert(subject)) => {
                RequestKind::Data
            }
            // A worker's script has no loader, and its end is reported to the worker alone.
            "Script" | "Stylesheet" if !text(&params["loaderId"]).is_empty() => RequestKind::Code,
            _ => return,
        };
        state.last_request = Instant::now();
        state.requests.insert(id.to_owned(), Request { kind, frame: frame.to_owned(), started: Instant::now() });
    }

    fn target(&self, state: &mut PageState, session: &Session, name: &str, params: &Value) {
        let (info, child) = (&params["targetInfo"], text(&params["sessionId"]));
        let target = text(&info["targetId"]);
        match name {
            "attachedToTarget" if child != self.top_session => {
                let child_session = session.connection.session(child);
                if info["type"] == "iframe" {
                    state.frame_sessions.insert(target.to_owned(), child.to_owned());
                    state.origins.insert(text(&info["url"]).to_owned());
                    subscribe(&child_session);
                    if lock(&self.traffic).is_recorded {
                        child_session.send(keep_bodies());
                    }
                    let visitor = lock(&self.visitor);
                    if !visitor.is_usual() {
                        visitor.introduce(&child_session);
                    }
                }
                // What a service worker fetches reaches the page as responses.
                if !matches!(text(&info["type"]), "iframe" | "service_worker") {
                    lock(&self.traffic).unread = Some("a worker");
                }
                state.child_sessions.insert(child.to_owned());
                let interception = lock(&self.interception);
                if interception.is_needed() {
                    child_session.send(interception.command());
                }
                child_session.send(RunIfWaitingForDebuggerParams::default());
            }
            "detachedFromTarget" if child == self.top_session => {
                let closed = a11yfarm_proto::FailureCode::NavigationFailed.because("The page closed its own window.");
                state.fatal.get_or_insert(closed.into());
            }
            "detachedFromTarget" => {
                state.frame_sessions.retain(|_, known| known != child);
                state.child_sessions.remove(child);
            }
            "targetCreated"
                if self.closes_popups
                    && info["type"] == "page"
                    && target != self.top_frame
                    && info["subtype"].is_null() =>
            {
                session.send(CloseTargetParams::new(target.to_owned()));
                state.note("The page opened a popup, which was closed.".to_owned());
                state.origins.insert("popup".to_owned());
            }
            _ => {}
        }
    }
}

/// What a request asks for, without the numbers in its query that make each poll unique. Unknown if the browser
/// does not show its body.
fn subject(request: &Value) -> Option<u64> {
    let (url, body) = (text(&request["url"]), request["postData"].as_str());
    if body.is_none() && request["hasPostData"] == true {
        return None;
    }
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let words = query.split(|character: char| !character.is_alphanumeric());
    let is_stamp = |word: &&str| word.len() >= 6 && word.bytes().all(|byte| byte.is_ascii_digit());
    let mut hasher = DefaultHasher::new();
    (path, body, words.filter(|word| !is_stamp(word)).collect::<Vec<_>>()).hash(&mut hasher);
    Some(hasher.finish())
}
