//! Waits for a frame to react to what was done to it: for its frames, its timers and its requests, never for a set time.

use a11yfarm_browser::{Page, Result};
use tokio::time::Instant;

use crate::scene::{Bundle, Frame, calls};

/// An answer may lead to another request, as code that is loaded late then asks for its data.
const MAX_ROUNDS: usize = 3;

/// Which of the page's timers are waited for, from the fewest to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Patience {
    /// Only a framework's own render.
    Glance,
    /// What adds content, but not what animates it.
    Passing,
    /// What a scroll or a blur sets off, to its end.
    Scroll,
    /// A debounced layout, the end of a transition, a late focus ring.
    Full,
}

calls! {
    hear_timers = "hearTimers"() -> ();
    rest_for = "rest"(longest_timer_ms: u32, awaits_styles: bool) -> ();
}

impl Frame {
    /// Before the first act whose timers matter.
    pub(super) async fn watch_timers(&self) -> Result<()> {
        self.hear_timers().await?;
        // A page that has broken its own built-ins is only waited for less.
        let _ = self.world.evaluate_as_page(&self.document().await?, &Bundle::Timers.script().expression()).await;
        Ok(())
    }

    pub async fn rest(&self, patience: Patience) -> Result<()> {
        match patience {
            Patience::Glance => self.rest_for(20, false).await,
            Patience::Passing => self.rest_for(300, false).await,
            Patience::Scroll => self.rest_for(300, true).await,
            Patience::Full => self.rest_for(1000, true).await,
        }
    }

    /// As [`Self::rest`], and also for what the page has asked for `since` the act.
    pub async fn react(&self, page: &Page, since: Instant, patience: Patience) -> Result<()> {
        self.rest(patience).await?;
        let mut from = since;
        for _ in 0..MAX_ROUNDS {
            if !page.answered(from).await? {
                break;
            }
            from = Instant::now();
            self.rest(patience).await?;
        }
        Ok(())
    }
}
