//! Carries a page's traffic through the company's proxy. The browser never sees its credentials.

use std::sync::Mutex;

use a11yfarm_proto::{Failure, FailureCode, Result};
use http::{Request, Response, StatusCode, Uri, header::PROXY_AUTHORIZATION};
use hyper::{body::Incoming, client, server, service::service_fn};
use hyper_util::{
    client::{legacy::connect::HttpConnector, proxy::matcher::Intercept},
    rt::TokioIo,
};
use tokio::net::TcpStream;
use tower::ServiceExt;
use url::Host;

use crate::lock;

type Tunnel = hyper_util::client::legacy::connect::proxy::Tunnel<HttpConnector>;

fn failure(proxy: &Intercept, problem: impl std::fmt::Display) -> Failure {
    let hint = "Check HTTP_PROXY and HTTPS_PROXY (http://user:password@host:port), or add the site to NO_PROXY.";
    unreachable("ERR_PROXY_CONNECTION_FAILED", &format!("The proxy {} failed: {problem}. {hint}", proxy.uri()))
}

fn connector() -> HttpConnector {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    connector
}

fn uri(proxy: &Intercept, text: String) -> Result<Uri> {
    text.parse().map_err(|error| failure(proxy, error))
}

/// A CONNECT tunnel, for TLS and WebSockets.
pub async fn tunnel(proxy: &Intercept, host: &Host, port: u16) -> Result<TcpStream> {
    let mut tunnel = Tunnel::new(proxy.uri().clone(), connector());
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    let stream = tunnel.oneshot(uri(proxy, format!("https://{host}:{port}"))?).await;
    stream.map(TokioIo::into_inner).map_err(|error| failure(proxy, error))
}

/// Passes plain HTTP on request by request, since proxies commonly refuse to tunnel it.
pub async fn forward(browser: &mut TcpStream, proxy: &Intercept, host: &Host, port: u16) -> Result<()> {
    let failed = Mutex::new(None);
    let relay = service_fn(|request| async {
        send(request, proxy, host, port).await.inspect_err(|failure| *lock(&failed) = Some(failure.clone()))
    });
    let mut server = server::conn::http1::Builder::new();
    let _ =
        server.preserve_header_case(true).auto_date_header(false).serve_connection(TokioIo::new(browser), relay).await;
    lock(&failed).take().map_or(Ok(()), Err)
}

async fn send(mut request: Request<Incoming>, proxy: &Intercept, host: &Host, port: u16) -> Result<Response<Incoming>> {
    let port = if port == 80 { String::new() } else { format!(":{port}") };
    let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
    *request.uri_mut() = uri(proxy, format!("http://{host}{port}{path}"))?;
    if let Some(credentials) = proxy.basic_auth() {
        request.headers_mut().insert(PROXY_AUTHORIZATION, credentials.clone());
    }
    let stream = connector().oneshot(proxy.uri().clone()).await.map_err(|error| failure(proxy, error))?;
    let handshake = client::conn::http1::Builder::new().preserve_header_case(true).handshake(stream).await;
    let (mut sender, connection) = handshake.map_err(|error| failure(proxy, error))?;
    tokio::spawn(connection);
    let response = sender.send_request(request).await.map_err(|error| failure(proxy, error))?;
    match response.status() {
        StatusCode::PROXY_AUTHENTICATION_REQUIRED => Err(failure(proxy, "proxy authorization required")),
        _ => Ok(response),
    }
}

/// A failure under the code that Chromium would have given, had it dialled by itself.
pub(super) fn unreachable(code: &str, hint: &str) -> Failure {
    FailureCode::NavigationFailed.because(format!("The page did not load: net::{code}. {hint}"))
}
