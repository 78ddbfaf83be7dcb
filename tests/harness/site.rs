//! A web site that a test writes as it goes, and that remembers what it was asked.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    extract::Request,
    http::{HeaderMap, StatusCode},
    response::{Html, IntoResponse, Response},
};
use futures::{FutureExt, future::BoxFuture};
use tokio::{net::TcpListener, sync::watch};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::soon;

/// Fails `button-name`, and no other rule.
pub const FAULT: &str = r#"<button id="fault" style="width: 40px; height: 40px"></button>"#;

/// A page that is clean but for `body`.
pub fn document(body: &str) -> String {
    format!(
        r#"<!doctype html><html lang="en"><meta charset="utf-8"><title>Test</title><main><h1>Test</h1>{body}</main></html>"#
    )
}

type Handler = Arc<dyn Fn(Request) -> BoxFuture<'static, Response> + Send + Sync>;

pub struct Site {
    pub origin: String,
    pub port: u16,
    routes: Arc<Mutex<HashMap<String, Handler>>>,
    /// Each request's path with its query, and its headers.
    requests: watch::Receiver<Vec<(String, HeaderMap)>>,
    _server: AbortOnDropHandle<std::io::Result<()>>,
}

impl Site {
    pub async fn new() -> Self {
        Self::named("127.0.0.1").await
    }

    /// To the browser this is another site than `new`'s, so its frames run in another process.
    pub async fn second() -> Self {
        Self::named("localhost").await
    }

    async fn named(host: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let (routes, (log, requests)) = (Arc::<Mutex<HashMap<String, Handler>>>::default(), watch::channel(Vec::new()));
        let known = routes.clone();
        let router = Router::new().fallback(move |request: Request| {
            log.send_modify(|log| log.push((request.uri().to_string(), request.headers().clone())));
            let handler = known.lock().unwrap().get(request.uri().path()).cloned();
            handler.map_or_else(|| async { StatusCode::NOT_FOUND.into_response() }.boxed(), |handler| handler(request))
        });
        let server = AbortOnDropHandle::new(tokio::spawn(axum::serve(listener, router).into_future()));
        Self { origin: format!("http://{host}:{port}"), port, routes, requests, _server: server }
    }

    /// Returns the route's address.
    pub fn route<F>(&self, path: &str, handler: impl Fn(Request) -> F + Send + Sync + 'static) -> String
    where
        F: Future<Output: IntoResponse> + Send + 'static,
    {
        let handler: Handler = Arc::new(move |request| handler(request).map(IntoResponse::into_response).boxed());
        self.routes.lock().unwrap().insert(path.to_owned(), handler);
        format!("{}{path}", self.origin)
    }

    pub fn serve(&self, path: &str, response: impl IntoResponse + Clone + Send + Sync + 'static) -> String {
        self.route(path, move |_| std::future::ready(response.clone()))
    }

    pub fn page(&self, path: &str, body: &str) -> String {
        self.serve(path, Html(document(body)))
    }

    pub fn redirect(&self, path: &str, to: &str) -> String {
        self.serve(path, (StatusCode::FOUND, [("location", to.to_owned())]))
    }

    /// A page with one fault, which answers once the token is cancelled.
    pub fn held(&self, path: &str) -> (String, CancellationToken) {
        let release = CancellationToken::new();
        let released = release.clone();
        (self.route(path, move |_| released.clone().cancelled_owned().map(|()| Html(document(FAULT)))), release)
    }

    /// The headers of each request so far whose path starts with `prefix`.
    pub fn requests(&self, prefix: &str) -> Vec<HeaderMap> {
        self.requests
            .borrow()
            .iter()
            .filter(|(path, _)| path.starts_with(prefix))
            .map(|(_, headers)| headers.clone())
            .collect()
    }

    /// The paths asked for so far that start with `prefix`.
    pub fn paths(&self, prefix: &str) -> Vec<String> {
        self.requests.borrow().iter().map(|(path, _)| path.clone()).filter(|path| path.starts_with(prefix)).collect()
    }

    pub async fn asked(&self, prefix: &str, times: usize) {
        let enough =
            |log: &Vec<(String, HeaderMap)>| log.iter().filter(|(path, _)| path.starts_with(prefix)).count() >= times;
        soon(&format!("{times} requests for {prefix}"), self.requests.clone().wait_for(enough)).await.unwrap();
    }
}
