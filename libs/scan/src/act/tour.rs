//! Before a frame is scanned: opens its closed shadow roots, and scrolls through it as a visitor would.

use std::time::Duration;

use a11yfarm_browser::{Argument, Page, Result};
use tokio::time::Instant;

use super::Patience;
use crate::scene::{Frame, SCAN, calls};

/// Of the time that is left, since a last stop may be slow.
const SHARE: f64 = 0.4;
const LIMIT: Duration = Duration::from_secs(10);

calls! {
    render_skipped_content = "renderSkippedContent"() -> ();
    begin_tour = "beginTour"(follows_steps: bool) -> bool;
    show_frame = "showFrame"(index: usize) -> ();
    scroll_on = "scrollOn"() -> bool;
    scroll_back = "scrollBack"(is_cut_short: bool) -> ();
    end_tour = "endTour"(is_starved: bool) -> bool;
}

impl Frame {
    /// What it could not bring in is told later, as gaps. `above` are the frames that were entered before.
    pub async fn tour(&self, page: &Page, above: &[Self], follows_steps: bool, deadline: Instant) -> Result<()> {
        let began = Instant::now();
        let end = began + deadline.saturating_duration_since(began).mul_f64(SHARE).min(LIMIT);
        self.open_closed_roots().await?;
        // What scrolling loads would stay in a tab that is someone else's.
        if page.is_attached() {
            return self.render_skipped_content().await;
        }
        if !self.begin_tour(follows_steps).await? {
            return Ok(());
        }
        self.watch_timers().await?;
        if let Some((parent, index)) = self.parent {
            above[parent].show_frame(index).await?;
            above[parent].rest(Patience::Glance).await?;
        }
        let mut is_cut_short = false;
        while !is_cut_short && self.step(page).await? {
            is_cut_short = Instant::now() > end;
        }
        self.scroll_back(is_cut_short).await?;
        let mut inner = self;
        while let Some((parent, _)) = inner.parent {
            inner = &above[parent];
            inner.scroll_back(false).await?;
        }
        self.rest(Patience::Scroll).await?;
        if self.end_tour(page.awaits_answer(began)).await? {
            self.open_closed_roots().await?;
        }
        Ok(())
    }

    /// False when there was nowhere left to go.
    async fn step(&self, page: &Page) -> Result<bool> {
        let since = Instant::now();
        page.expect_requests();
        let has_moved = self.scroll_on().await?;
        if has_moved {
            self.react(page, since, Patience::Passing).await?;
        }
        Ok(has_moved)
    }

    async fn open_closed_roots(&self) -> Result<()> {
        let roots = self.world.closed_shadow_roots(&self.document().await?).await?;
        if roots.is_empty() {
            return Ok(());
        }
        self.world.call(SCAN, "openRoots", roots.iter().map(Argument::Handle).collect()).await
    }
}
