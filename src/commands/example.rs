//! A small page with faults, served from the binary: a first scan needs no site.

use anyhow::Result;
use axum::{Router, response::Html, routing::get};
use tokio::net::TcpListener;

/// Returns its address. It is served until the process ends.
pub async fn serve() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://localhost:{}/", listener.local_addr()?.port());
    tokio::spawn(
        axum::serve(listener, Router::new().route("/", get(Html(include_str!("example.html"))))).into_future(),
    );
    Ok(url)
}
