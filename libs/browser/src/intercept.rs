//! Stands between a page and its requests: to add credentials, to hold back what could change data,
//! to answer with an empty document, or to take a response as a stream.

use std::collections::HashSet;

use chromiumoxide_cdp::cdp::browser_protocol::{
    fetch::{
        ContinueRequestParams, EnableParams, FailRequestParams, FulfillRequestParams, HeaderEntry, RequestPattern,
        RequestStage,
    },
    network::{ErrorReason, ResourceType},
};
use serde_json::Value;
use tokio::sync::oneshot;
use url::Url;

use crate::{connection::Session, credentials::Credentials};

#[derive(Default)]
pub struct Interception {
    pub credentials: Option<Credentials>,
    pub mode: Mode,
    /// Frames that have shown a document, so that a request for another is a navigation.
    pub filled_frames: HashSet<String>,
    pub held: Held,
}

#[derive(Default)]
pub enum Mode {
    #[default]
    Open,
    HoldBack(Passes),
    ReadOnly,
    Blank,
    /// Hears of the final response, paused.
    Take(Option<oneshot::Sender<Value>>),
}

/// What may still leave a page that is held back, from the least to the most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passes {
    Nothing,
    /// Those assets whose address names such a file. Any other may be an action that is asked for as an image.
    Files,
    /// Scripts, styles, images and fonts.
    Assets,
    /// Also data and new frames, if they are asked for with GET.
    #[default]
    Reads,
}

impl Passes {
    fn lets_through(self, paused: &Value) -> bool {
        let is_asset = matches!(paused["resourceType"].as_str(), Some("Script" | "Stylesheet" | "Image" | "Font"));
        let least = match is_asset {
            true if names_file(&paused["request"]["url"]) => Self::Files,
            true => Self::Assets,
            false => Self::Reads,
        };
        is_read(paused) && self >= least
    }
}

fn is_read(paused: &Value) -> bool {
    matches!(paused["request"]["method"].as_str(), Some("GET" | "HEAD" | "OPTIONS"))
}

fn names_file(address: &Value) -> bool {
    const ENDINGS: &str = "js mjs jsx ts tsx vue svelte css scss png jpg jpeg gif webp avif svg ico woff woff2 ttf otf";
    let path = address.as_str().and_then(|address| address.split(['?', '#']).next()).unwrap_or_default();
    path.rsplit_once('.').is_some_and(|(_, end)| ENDINGS.split(' ').any(|known| known.eq_ignore_ascii_case(end)))
}

/// Whether it goes to another site than the one that sends it, as analytics do. In doubt, it does not.
fn is_for_other_site(paused: &Value) -> bool {
    let site_of = |address: &Value| {
        let host = Url::parse(address.as_str()?).ok()?.host_str()?.to_owned();
        Some(host.rsplit('.').take(2).map(str::to_owned).collect::<Vec<_>>())
    };
    let request = &paused["request"];
    let sender = site_of(&request["headers"]["Origin"]).or_else(|| site_of(&request["headers"]["Referer"]));
    sender.is_some_and(|sender| site_of(&request["url"]) != Some(sender))
}

/// What [`Page::hold_back`] has stopped so far.
#[derive(Default, Clone, Copy, PartialEq)]
pub struct Held {
    pub navigations: u32,
    pub requests: u32,
    /// Of both, those that the page may have needed: for its own site's data or code, or for a frame.
    pub needed: u32,
    /// Of those, the ones that were no GET.
    pub writes: u32,
    /// The requests for another site's data or code, which are mostly for analytics.
    pub foreign: u32,
    pub foreign_writes: u32,
}

impl Held {
    fn count(&mut self, paused: &Value, leaves: bool) {
        let kind = paused["resourceType"].as_str().unwrap_or_default();
        self.navigations += u32::from(kind == "Document");
        self.requests += u32::from(!matches!(kind, "Document" | "Image"));
        let (all, writes) = match kind {
            "Document" if !leaves => (&mut self.needed, &mut self.writes),
            "XHR" | "Fetch" | "EventSource" | "Script" | "Stylesheet" => match is_for_other_site(paused) {
                true => (&mut self.foreign, &mut self.foreign_writes),
                false => (&mut self.needed, &mut self.writes),
            },
            _ => return,
        };
        *all += 1;
        *writes += u32::from(!is_read(paused));
    }
}

impl Interception {
    pub fn is_needed(&self) -> bool {
        self.credentials.is_some() || !matches!(self.mode, Mode::Open)
    }

    pub fn command(&self) -> EnableParams {
        let documents = || RequestPattern::builder().resource_type(ResourceType::Document);
        let of_mode = match self.mode {
            Mode::Open => None,
            Mode::HoldBack(_) | Mode::ReadOnly => Some(RequestPattern::builder().url_pattern("*").build()),
            Mode::Blank => Some(documents().build()),
            Mode::Take(_) => Some(documents().request_stage(RequestStage::Response).build()),
        };
        EnableParams {
            patterns: Some(of_mode.into_iter().chain(self.credentials.as_ref().map(Credentials::pattern)).collect()),
            handle_auth_requests: Some(self.credentials.is_some()),
        }
    }

    pub fn answer(&mut self, session: &Session, event: &str, params: &Value) {
        let id = params["requestId"].as_str().unwrap_or_default().to_owned();
        let is_document = params["resourceType"] == "Document";
        let is_response = !params["responseStatusCode"].is_null() || !params["responseErrorReason"].is_null();
        let leaves = is_document && params["frameId"].as_str().is_some_and(|frame| self.filled_frames.contains(frame));
        let is_held = match self.mode {
            Mode::HoldBack(passes) => leaves || !passes.lets_through(params),
            Mode::ReadOnly => !is_read(params),
            _ => false,
        };
        match &mut self.mode {
            _ if event == "authRequired" => {}
            _ if is_held => {
                self.held.count(params, leaves);
                // Unlike any other failure, this one leaves the present document in place.
                return session.send(FailRequestParams::new(id, ErrorReason::Aborted));
            }
            Mode::Blank if is_document => {
                let headers = vec![HeaderEntry::new("content-type", "text/html")];
                let empty =
                    FulfillRequestParams { body: Some(String::new().into()), ..FulfillRequestParams::new(id, 200) };
                return session.send(FulfillRequestParams { response_headers: Some(headers), ..empty });
            }
            Mode::Take(taker) if is_response => {
                let is_final =
                    params["responseStatusCode"].as_u64().is_some_and(|status| !(300..400).contains(&status));
                match taker.take_if(|_| is_final) {
                    Some(taker) => drop(taker.send(params.clone())),
                    None => session.send(ContinueRequestParams::new(id)),
                }
                return;
            }
            _ => {}
        }
        match &mut self.credentials {
            Some(credentials) => credentials.answer(session, event, params),
            None => session.send(ContinueRequestParams::new(id)),
        }
    }
}
