//! One request to Ara: its token, its limits, and what its failure means. The routes are in `routes.rs`.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::Value;
use url::Url;

use crate::{Error, ErrorKind, Result, Token};

pub const DEFAULT_BASE_URL: &str = "https://ara.numerique.gouv.fr/api";
/// For a whole request. A worker that takes over a batch waits this long, so that no earlier write is in flight.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
/// Ara answers a larger JSON body with a misleading 404.
pub const MAX_BODY_BYTES: usize = 512_000;
const MAX_QUOTED_CHARS: usize = 2_000;

/// Where a client's token comes from.
#[derive(Clone, Default)]
pub enum Credentials {
    #[default]
    Anonymous,
    /// One caller's token on a farm. It is never refreshed.
    Fixed(Token),
    Account(Arc<dyn TokenSource>),
}

/// What keeps a token fresh, with calls of its own.
#[async_trait]
pub trait TokenSource: Send + Sync {
    async fn token(&self) -> Result<Option<Token>>;

    /// Ara has refused it.
    async fn distrust(&self, token: Token);
}

/// Cheap to clone. No request is ever repeated here.
#[derive(Clone)]
pub struct Client {
    base_url: Arc<str>,
    http: reqwest::Client,
    credentials: Credentials,
}

impl Client {
    /// Build `http` with `redirect(Policy::none())`: reqwest has no such setting per request. A redirected answer is
    /// an error either way, but only that policy keeps a password or an edit id from reaching the new address.
    pub fn new(base_url: &str, http: reqwest::Client, credentials: Credentials) -> Result<Self> {
        Ok(Self { base_url: normal_base_url(base_url)?.into(), http, credentials })
    }

    /// The same Ara and connections, for another caller.
    pub fn with_credentials(&self, credentials: Credentials) -> Self {
        Self { base_url: self.base_url.clone(), http: self.http.clone(), credentials }
    }

    /// With no final slash.
    pub fn base_url(&self) -> &str {
        &self.base_url
    }

    /// The token that a request would carry now. An expired one is an error, as Ara would answer 404 to everything.
    pub async fn token(&self) -> Result<Option<Token>> {
        match &self.credentials {
            Credentials::Anonymous => Ok(None),
            Credentials::Fixed(token) if token.is_expired() => Err(token.expired_error("Send a new one.")),
            Credentials::Fixed(token) => Ok(Some(token.clone())),
            Credentials::Account(account) => account.token().await,
        }
    }

    /// Sends a request with the current token, and gives the body of a successful answer.
    pub(crate) async fn call(&self, request: Request) -> Result<String> {
        let token = self.token().await?;
        let answer = self.send(request, token.as_ref()).await;
        if let (Credentials::Account(account), Some(token), Err(error)) = (&self.credentials, token, &answer)
            && error.kind() == ErrorKind::Unauthenticated
        {
            account.distrust(token).await;
        }
        answer
    }

    pub(crate) async fn send(&self, request: Request, token: Option<&Token>) -> Result<String> {
        let Request { method, path, body } = request;
        let route = format!("{method} {path}");
        let url = format!("{}{path}", self.base_url);
        let mut builder = body.attach(self.http.request(method, &url))?.timeout(REQUEST_TIMEOUT);
        if let Some(token) = token {
            builder = builder.bearer_auth(token.expose());
        }
        let response = builder.send().await.map_err(|cause| self.no_answer(&route, cause))?;
        let status = response.status();
        if status.is_redirection() || response.url().as_str() != url {
            let message = format!("Ara redirected {route}. Set ARA_BASE_URL to the API's final address.");
            return Err(Error::new(ErrorKind::Refused, message));
        }
        let text = response.text().await.map_err(|cause| self.no_answer(&route, cause))?;
        if status.is_success() { Ok(text) } else { Err(refusal(&route, status, &text, token)) }
    }

    fn no_answer(&self, route: &str, cause: reqwest::Error) -> Error {
        let timed_out = cause.is_timeout();
        let cause = cause.without_url();
        let root = std::iter::successors(Some(&cause as &dyn std::error::Error), |error| error.source()).last();
        let reason = match root {
            Some(root) if !timed_out => root.to_string(),
            _ => format!("timed out (the limit is {} s)", REQUEST_TIMEOUT.as_secs()),
        };
        let mut error = Error::unavailable(format!(
            "No answer from Ara at {} to {route}: {reason}. Check the network and ARA_BASE_URL.",
            self.base_url
        ));
        error.timed_out = timed_out;
        error
    }
}

pub(crate) fn normal_base_url(text: &str) -> Result<String> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().or(url.query()).or(url.fragment()).is_none()
    };
    let url = Url::parse(text.trim()).ok().filter(is_plain).ok_or_else(|| {
        Error::invalid(format!(
            "ARA_BASE_URL must be a web address with no password or query, as in {DEFAULT_BASE_URL}"
        ))
    })?;
    Ok(url.as_str().trim_end_matches('/').to_owned())
}

fn refusal(route: &str, status: StatusCode, body: &str, token: Option<&Token>) -> Error {
    let status = status.as_u16();
    let message = serde_json::from_str::<Value>(body).ok().and_then(|body| Some(body["message"].as_str()?.to_owned()));
    // How Ara answers both a bad token and an unknown route.
    let is_unrouted = status == 404 && message.is_some_and(|message| message.starts_with("Cannot "));
    if is_unrouted && token.is_some() {
        return Error::unauthenticated(
            "Ara did not accept the token: it is expired, revoked or from another instance. Run `a11yfarm login`, or \
             replace the token that you supplied. If it is new, check that ARA_BASE_URL ends in /api.",
        )
        .with_status(status);
    }
    let (kind, hint) = match status {
        404 if is_unrouted => (ErrorKind::NotFound, "Ara has no such route: check that ARA_BASE_URL ends in /api."),
        404 => (ErrorKind::NotFound, "Check the id: get_report takes consultUniqueId, the other tools editUniqueId."),
        410 => (ErrorKind::NotFound, "This audit was deleted. Its report stays readable with get_report."),
        401 => (
            ErrorKind::Unauthenticated,
            "Wrong e-mail address (letter case counts) or password, or unverified account.",
        ),
        403 if token.is_none() => (ErrorKind::Unauthenticated, "This needs an Ara account: run `a11yfarm login`."),
        403 => (ErrorKind::Refused, "This audit belongs to another Ara account."),
        409 => (ErrorKind::Refused, "The audit is incomplete: get_audit_progress lists what is left to test."),
        400 | 413 | 422 => (ErrorKind::InvalidArgument, ""),
        408 | 429 | 500.. => (ErrorKind::Unavailable, ""),
        _ => (ErrorKind::Refused, ""),
    };
    // A proxy's error page may echo the request's headers.
    let body = token.map_or_else(|| body.to_owned(), |token| body.replace(token.expose(), "[token]"));
    let body: String = body.chars().map(|c| if c.is_control() { ' ' } else { c }).take(MAX_QUOTED_CHARS).collect();
    Error::new(kind, format!("Ara API error: {status} {route}\n{body}\n{hint}").trim_end()).with_status(status)
}

pub(crate) struct Request {
    method: Method,
    path: String,
    body: Body,
}

enum Body {
    None,
    Json(Value),
    Form(reqwest::multipart::Form),
}

impl Request {
    pub fn new(method: Method, path: impl Into<String>) -> Self {
        Self { method, path: path.into(), body: Body::None }
    }

    pub fn json(self, body: Value) -> Self {
        Self { body: Body::Json(body), ..self }
    }

    pub fn form(self, form: reqwest::multipart::Form) -> Self {
        Self { body: Body::Form(form), ..self }
    }
}

impl Body {
    fn attach(self, builder: RequestBuilder) -> Result<RequestBuilder> {
        match self {
            Self::None => Ok(builder),
            Self::Form(form) => Ok(builder.multipart(form)),
            Self::Json(mut value) => {
                remove_nul(&mut value);
                let json = value.to_string();
                if json.len() > MAX_BODY_BYTES {
                    return Err(Error::invalid(format!(
                        "This request is too large: {} bytes, where Ara takes at most {MAX_BODY_BYTES}. Nothing was \
                         sent. Shorten the texts.",
                        json.len()
                    )));
                }
                Ok(builder.header(reqwest::header::CONTENT_TYPE, "application/json").body(json))
            }
        }
    }
}

/// Ara's database cannot hold a NUL character, and the whole request would fail.
fn remove_nul(value: &mut Value) {
    match value {
        Value::String(text) => text.retain(|c| c != '\0'),
        Value::Array(values) => values.iter_mut().for_each(remove_nul),
        Value::Object(fields) => fields.values_mut().for_each(remove_nul),
        _ => {}
    }
}
