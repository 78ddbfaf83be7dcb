//! Waits for a story of a Storybook: its loaders, its rendering and its play function.

use std::time::Duration;

use a11yfarm_browser::{Error, Page, Ready, Result};
use a11yfarm_proto::FailureCode;
use serde::Deserialize;
use tokio::time::{Instant, sleep, timeout_at};

use crate::scene::Bundle;

const POLL: Duration = Duration::from_millis(50);

#[derive(Default, Deserialize)]
struct Progress {
    phase: Option<String>,
    error: Option<String>,
}

/// A story that fails would otherwise pass for one without a fault.
pub async fn await_rendered(page: &Page, ready: Ready, deadline: Instant) -> Result<Ready> {
    let question = format!("{}.default", Bundle::Story.script().expression());
    let wait = async {
        let mut has_waited = false;
        loop {
            let progress: Progress = match page.evaluate_in_console(&question).await {
                // A development server reloads the page once it has bundled new dependencies.
                Err(Error::Gone) => Progress::default(),
                answer => answer?.unwrap_or_default(),
            };
            if let Some(error) = progress.error {
                return Err(FailureCode::BlankPage
                    .because(format!("The story failed, so it was not scanned: {error}"))
                    .into());
            }
            // Storybook ends on `completed` before version 8.5, and after it only runs checks of its own.
            if matches!(progress.phase.as_deref(), Some("completed" | "afterEach" | "finished")) {
                return Ok::<_, Error>(has_waited);
            }
            has_waited = true;
            sleep(POLL).await;
        }
    };
    // An error page is named by its status.
    if ready.document.status >= Some(400) {
        return Ok(ready);
    }
    let too_slow = "The story did not finish rendering. If it is only slow, raise BROWSER_TIMEOUT_MS.";
    let has_waited = timeout_at(deadline, wait).await.map_err(|_| FailureCode::BlankPage.because(too_slow))??;
    if has_waited { page.ready(deadline).await } else { Ok(ready) }
}
