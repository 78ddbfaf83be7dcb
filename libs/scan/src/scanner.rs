//! What a scan is given besides its request.

use std::{path::PathBuf, sync::Arc, time::Duration};

use a11yfarm_browser::Tab;
use a11yfarm_proto::{LoginState, Policy, Result};
use a11yfarm_source::Sources;
use futures::future::BoxFuture;

use crate::{
    cache::Cache,
    landing::Landing,
    stages::{FocusMemory, ModelClient},
};

const DEFAULT_BROWSER_TIMEOUT_MS: u32 = 30_000;

/// A worker's own settings for scanning.
#[derive(Default)]
pub struct Scanner {
    /// Outranks the job's.
    pub browser_timeout_ms: Option<u32>,
    /// Holds further versions of axe-core.
    pub versions_dir: Option<PathBuf>,
    /// Where `docs/rules.md` is published, for `helpUrl` to name its sections.
    pub rules_url: Option<String>,
    pub model_client: ModelClient,
    /// Set where the worker runs on its user's own machine.
    pub sources: Option<Arc<Sources>>,
    pub cache: Option<Cache>,
    pub focus_memory: FocusMemory,
}

pub type Admit<'a> = dyn Fn(&Landing) -> Result<()> + Sync + 'a;

/// What a page gets from the scan that it is part of.
#[derive(Default)]
pub struct Within<'a> {
    /// The scan's id.
    pub scan: Option<&'a str>,
    pub login: Option<&'a LoginState>,
    /// May refuse the page once it has loaded.
    pub admit: Option<&'a Admit<'a>>,
    pub wants_links: bool,
    pub crew: Option<&'a dyn Crew>,
}

/// What exploring needs of the worker.
pub trait Crew: Sync {
    /// A page that nothing has used, to start again in.
    fn fresh_tab(&self) -> BoxFuture<'_, Result<Tab>>;

    /// Whether this page is the one of its scan to try that component.
    fn claim<'a>(&'a self, component: &'a str) -> BoxFuture<'a, bool>;
}

impl Scanner {
    /// For a navigation, a step or a stage.
    pub fn limit(&self, policy: &Policy) -> Duration {
        let promised = policy.browser_timeout_ms.unwrap_or(DEFAULT_BROWSER_TIMEOUT_MS);
        // A slow worker may take longer, but none fails a page that the others would scan.
        Duration::from_millis(promised.max(self.browser_timeout_ms.unwrap_or(0)).into())
    }
}
