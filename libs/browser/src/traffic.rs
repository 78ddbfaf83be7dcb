//! What a document has received from the network, for a caller that must know whether any of it has changed.

use std::collections::{BTreeMap, HashMap};

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide_cdp::cdp::browser_protocol::network::{
    GetResponseBodyParams, LoadNetworkResourceOptions, LoadNetworkResourceParams,
};
use futures::future::try_join_all;
use serde_json::Value;

use crate::{
    Error, Page, Result,
    connection::Session,
    events::{MAX_BODY_BYTES, keep_bodies, text},
    lock,
};

/// Those that change what a browser makes of a body.
const TELLING_HEADERS: &[&str] = &[
    "content-language",
    "content-security-policy",
    "content-type",
    "permissions-policy",
    "refresh",
    "x-content-type-options",
    "x-frame-options",
];

/// A script may read any header of its data, such as a total. Those with one of these words tell only of the delivery.
const DELIVERY_WORDS: &str = "accept age alive alt cache cf connection cookie cors correlation date duration encoding etag \
    expires fastly id length modified nel origin pop pragma ratelimit ray report reporting runtime served server time timer \
    timing trace traceparent tracestate transport vary via";

#[derive(Default)]
pub struct Traffic {
    pub is_recorded: bool,
    /// By the request's id, until they are taken.
    exchanges: HashMap<String, Exchange>,
    /// What has brought the document data that we cannot read.
    pub unread: Option<&'static str>,
}

struct Exchange {
    request: Request,
    answer: Answer,
    /// Set once it has ended.
    ending: Option<Ending>,
}

enum Ending {
    /// The body is with that session.
    Whole(Session),
    Broken,
}

pub struct Request {
    pub method: String,
    /// Before any redirect.
    pub url: String,
    /// After them. Empty if it had no answer.
    pub final_url: String,
    /// For a document or a script's data, and not for a script, a style sheet, an image or a font.
    pub is_data: bool,
}

/// Empty for a request that failed with no answer.
#[derive(Default)]
pub struct Answer {
    pub status: u64,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn is_image(&self) -> bool {
        self.status == 200 && self.headers.get("content-type").is_some_and(|kind| kind.starts_with("image/"))
    }

    fn without_body(status: &Value, headers: &Value, is_data: bool) -> Self {
        let all = headers.as_object().into_iter().flatten().map(|(name, value)| (name.to_lowercase(), text(value)));
        let is_of_delivery =
            |name: &str| name.split('-').any(|word| DELIVERY_WORDS.split(' ').any(|known| known == word));
        let telling =
            all.filter(|(name, _)| TELLING_HEADERS.contains(&name.as_str()) || (is_data && !is_of_delivery(name)));
        let headers = telling.map(|(name, value)| (name, value.to_owned())).collect();
        Self { status: status.as_u64().unwrap_or_default(), headers, body: Vec::new() }
    }
}

impl Traffic {
    /// Takes an event of the Network domain.
    pub fn hear(&mut self, session: &Session, name: &str, params: &Value) {
        if !self.is_recorded {
            return;
        }
        let id = text(&params["requestId"]);
        match (name, self.exchanges.get_mut(id)) {
            ("requestWillBeSent", None) => self.begin(id, params),
            ("responseReceived", Some(exchange)) => {
                let response = &params["response"];
                exchange.request.final_url = text(&response["url"]).to_owned();
                exchange.answer =
                    Answer::without_body(&response["status"], &response["headers"], exchange.request.is_data);
            }
            ("loadingFinished", Some(exchange)) => exchange.ending = Some(Ending::Whole(session.clone())),
            ("loadingFailed", Some(exchange)) => {
                // No server had a say in what the page, its policy or our hold has stopped.
                let was_stopped = params["errorText"] == "net::ERR_ABORTED" || params["blockedReason"] == "csp";
                exchange.ending = Some(Ending::Broken);
                if was_stopped && exchange.answer.status == 0 {
                    self.exchanges.remove(id);
                }
            }
            ("webSocketCreated" | "webTransportCreated", _) => self.unread = Some("a socket"),
            _ => {}
        }
    }

    fn begin(&mut self, id: &str, params: &Value) {
        let (url, method) = (text(&params["request"]["url"]), text(&params["request"]["method"]));
        let is_data = match text(&params["type"]) {
            _ if !url.starts_with("http") => return,
            // The page never learns their answers.
            "Ping" | "CSPViolationReport" | "Preflight" => return,
            "EventSource" => return self.unread = Some("a stream of events"),
            "Media" => return self.unread = Some("a video or a sound"),
            kind => matches!(kind, "Document" | "XHR" | "Fetch"),
        };
        let request = Request { method: method.to_owned(), url: url.to_owned(), final_url: String::new(), is_data };
        self.exchanges.insert(id.to_owned(), Exchange { request, answer: Answer::default(), ending: None });
    }

    /// For the top document that the request `id` has brought.
    pub fn start_over(&mut self, id: &str) {
        self.exchanges.retain(|known, _| known == id);
        self.unread = None;
    }
}

async fn with_body(id: String, Exchange { request, mut answer, ending }: Exchange) -> Result<(Request, Answer)> {
    let is_readable = answer.status > 0 && !matches!(answer.status, 204 | 205) && request.method != "HEAD";
    // A browser makes nothing of the error page that comes in place of an image or a script.
    let is_used = request.is_data || answer.status < 400;
    if is_readable && is_used {
        let unread = || Error::Refused("the browser did not keep one of its responses whole".to_owned());
        let Some(Ending::Whole(session)) = ending else { return Err(unread()) };
        let kept = session.call(GetResponseBodyParams::new(id)).await.map_err(|_| unread())?;
        answer.body = match kept.base64_encoded {
            true => BASE64_STANDARD.decode(kept.body).map_err(|_| unread())?,
            false => kept.body.into_bytes(),
        };
    }
    Ok((request, answer))
}

impl Page {
    /// Before a navigation, and for as long as the tab lasts.
    pub fn record_traffic(&self) {
        if !std::mem::replace(&mut lock(&self.events.traffic).is_recorded, true) {
            self.session.send(keep_bodies());
        }
    }

    /// Waits for the present document's requests to end, and gives those that no earlier call gave. It fails if the
    /// document has received anything else.
    pub async fn take_traffic(&self) -> Result<Vec<(Request, Answer)>> {
        self.until(|_| {
            let traffic = lock(&self.events.traffic);
            traffic.unread.is_some() || traffic.exchanges.values().all(|exchange| exchange.ending.is_some())
        })
        .await?;
        let ended: Vec<_> = match &mut *lock(&self.events.traffic) {
            Traffic { unread: Some(what), .. } => return Err(Error::Refused(format!("it has {what}"))),
            Traffic { exchanges, .. } => exchanges.extract_if(|_, exchange| exchange.ending.is_some()).collect(),
        };
        try_join_all(ended.into_iter().map(|(id, exchange)| with_body(id, exchange))).await
    }

    /// Asks for `url` with GET, through the page's guard and with its cookies. The page knows nothing of it.
    pub async fn ask_again(&self, url: &str, is_data: bool) -> Result<Answer> {
        let load = LoadNetworkResourceParams::new(url, LoadNetworkResourceOptions::new(true, true));
        let load = LoadNetworkResourceParams { frame_id: Some(self.events.top_frame.clone().into()), ..load };
        let resource = self.session.call_as::<Value, _>(load).await?["resource"].take();
        let mut answer = Answer::without_body(&resource["httpStatusCode"], &resource["headers"], is_data);
        if let Some(stream) = resource["stream"].as_str() {
            answer.body = self.session.read_stream(stream.to_owned().into(), MAX_BODY_BYTES).await?;
        }
        Ok(answer)
    }
}
