//! Switches a page's interception on and off.

use chromiumoxide_cdp::cdp::browser_protocol::fetch::DisableParams;
use serde::de::IgnoredAny;

use crate::{
    Page, Result,
    intercept::{Held, Mode, Passes},
    lock,
};

impl Page {
    /// From now on, stops navigations and every request that `passes` does not name.
    pub async fn hold_back(&self, passes: Passes) -> Result<()> {
        if let Mode::HoldBack(current) = &mut lock(&self.events.interception).mode {
            *current = passes;
            return Ok(());
        }
        self.intercept(Mode::HoldBack(passes)).await
    }

    /// Before a navigation: from now on, nothing but GET leaves the page. Unlike a hold, it lets documents load.
    pub async fn load_only_reads(&self) -> Result<()> {
        self.intercept(Mode::ReadOnly).await
    }

    pub async fn stop_holding_back(&self) -> Result<()> {
        self.intercept(Mode::Open).await
    }

    /// For good: no socket of the page, or of its workers, sends anything more.
    pub fn mute_sockets(&self) {
        if let Some(guard) = self.guard() {
            guard.mute_sockets();
        }
    }

    pub fn held(&self) -> Held {
        lock(&self.events.interception).held
    }

    pub(crate) async fn intercept(&self, mode: Mode) -> Result<()> {
        let command = {
            let mut interception = lock(&self.events.interception);
            interception.mode = mode;
            interception.is_needed().then(|| interception.command())
        };
        // A frame or a worker that is stuck must not hold up its page, so theirs are not awaited.
        let children = self.state().child_sessions.clone();
        let children = children.iter().map(|child| self.session.connection.session(child));
        let Some(command) = command else {
            children.for_each(|child| child.send(DisableParams::default()));
            return self.session.call(DisableParams::default()).await.map(drop);
        };
        children.for_each(|child| child.send(command.clone()));
        self.session.call_as::<IgnoredAny, _>(command).await.map(drop)
    }
}
