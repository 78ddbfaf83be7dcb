//! What lets a test read like a user's story.

mod gateway;
mod process;
mod services;
mod site;
mod tls;

use std::time::Duration;

pub use gateway::{Gateway, Reply, analyze_job, scan_job};
pub use process::{App, Process, browsers_in};
pub use services::Cluster;
pub use site::{FAULT, Site, document};
pub use tls::Authority;

/// Only a broken test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub async fn soon<T>(what: &str, event: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, event).await.unwrap_or_else(|_| panic!("never saw: {what}"))
}

/// For a state that announces itself through no event.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    soon(what, async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    })
    .await;
}

pub fn install_tls() {
    #[expect(deprecated, reason = "the provider that the binary uses")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

#[track_caller]
pub fn assert_contains(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "no {part:?} in: {}", text.as_ref());
}
