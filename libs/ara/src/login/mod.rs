//! The one-shot sign-in page, which keeps the password out of terminals, shell histories and agents' contexts.

mod page;

use std::{sync::Arc, time::Duration};

use a11yfarm_rgaa::Locale;
use axum::{
    Form, Router,
    extract::{FromRequest, Request, State},
    http::{HeaderMap, Method, StatusCode, header},
    response::{Html, IntoResponse, Response},
};
use serde::Deserialize;
use tokio::{
    sync::{Mutex, oneshot},
    task::JoinSet,
};

use self::page::Problem;
use crate::{Account, Door, Error, ErrorKind, Result, Token};

/// How long the page waits for its user.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(600);
/// Time for the last page to reach the browser.
const LINGER: Duration = Duration::from_secs(2);

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'";

/// A page being served. Dropping this closes it.
pub struct Login {
    url: String,
    signed_in: oneshot::Receiver<Token>,
    stop: oneshot::Sender<()>,
    server: JoinSet<std::io::Result<()>>,
}

struct Desk {
    account: Account,
    door: Door,
    /// Taken by the first successful sign-in, after which everything is 404.
    unused: Mutex<Option<oneshot::Sender<Token>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    #[serde(alias = "email")]
    username: String,
    password: String,
}

impl Login {
    /// Starts serving on a free port of 127.0.0.1.
    pub async fn start(account: &Account) -> Result<Self> {
        let failed = |cause| Error::unavailable(format!("Cannot serve the sign-in page on 127.0.0.1: {cause}"));
        let (door, listener) = Door::open().await.map_err(failed)?;
        let url = door.url();
        let (done, signed_in) = oneshot::channel();
        let (stop, stopped) = oneshot::channel();
        let desk = Desk { account: account.clone(), door, unused: Mutex::new(Some(done)) };
        let app = Router::new().fallback(answer).with_state(Arc::new(desk));
        let mut server = JoinSet::new();
        server.spawn(axum::serve(listener, app).with_graceful_shutdown(async { _ = stopped.await }).into_future());
        Ok(Self { url, signed_in, stop, server })
    }

    /// The exact address to open. Its path is the secret.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Waits until someone has signed in and the token is saved, then closes the page.
    pub async fn outcome(mut self) -> Result<Token> {
        let signed_in = tokio::time::timeout(LOGIN_TIMEOUT, self.signed_in).await;
        drop(self.stop);
        _ = tokio::time::timeout(LINGER, self.server.join_next()).await;
        signed_in.ok().and_then(Result::ok).ok_or_else(|| {
            let minutes = LOGIN_TIMEOUT.as_secs() / 60;
            Error::unauthenticated(format!("Nobody signed in within {minutes} minutes. Run `a11yfarm login` again."))
        })
    }
}

async fn answer(State(desk): State<Arc<Desk>>, request: Request) -> Response {
    let locale = preferred_locale(request.headers());
    if desk.door.admits(&request) != Some("") {
        return html(StatusCode::NOT_FOUND, page::not_found(locale));
    }
    let fields = match *request.method() {
        Method::POST => Some(Form::<Fields>::from_request(request, &()).await.map(|form| form.0).unwrap_or_default()),
        _ => None,
    };
    let mut unused = desk.unused.lock().await;
    if unused.is_none() {
        return html(StatusCode::NOT_FOUND, page::not_found(locale));
    }
    let instance = desk.account.base_url();
    let Some(Fields { username, password }) = fields else {
        return html(StatusCode::OK, page::form(locale, instance, "", None));
    };
    let (status, problem) = if username.trim().is_empty() || password.is_empty() {
        (StatusCode::BAD_REQUEST, Problem::Incomplete)
    } else {
        match desk.account.login(&username, &password).await {
            Ok(token) => {
                _ = unused.take().map(|done| done.send(token));
                return html(StatusCode::OK, page::success(locale, &username, desk.account.is_overridden()));
            }
            Err(error) if error.status() == Some(401) => (StatusCode::UNAUTHORIZED, Problem::Refused),
            Err(error) if error.status() == Some(429) => (StatusCode::TOO_MANY_REQUESTS, Problem::TooMany),
            Err(error) if error.kind() == ErrorKind::Unavailable || error.status() >= Some(500) => {
                (StatusCode::BAD_GATEWAY, Problem::Unavailable)
            }
            Err(error) => (StatusCode::BAD_GATEWAY, Problem::Other(error.to_string())),
        }
    };
    html(status, page::form(locale, instance, &username, Some(problem)))
}

fn html(status: StatusCode, page: maud::Markup) -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-store"),
        // With `no-referrer`, browsers send our own form with `Origin: null`.
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (status, headers, Html(page.into_string())).into_response()
}

/// Browsers list languages best first.
fn preferred_locale(headers: &HeaderMap) -> Locale {
    let Some(accepted) = headers.get(header::ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok()) else {
        return Locale::default();
    };
    let known = |range: &str| match range.trim().split(['-', ';']).next()?.to_ascii_lowercase().as_str() {
        "fr" | "*" => Some(Locale::Fr),
        "en" => Some(Locale::En),
        _ => None,
    };
    accepted.split(',').find_map(known).unwrap_or(Locale::En)
}
