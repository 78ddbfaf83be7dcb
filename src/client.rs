//! What the command line and the stdio server scan with: the embedded mode, or the farm at `AXE_SERVER_URL`.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
};

use a11yfarm_browser::{
    Attachment, Endpoint,
    guard::{Rule, fixed_addresses, is_loopback, parse_host},
};
use a11yfarm_gateway::{
    Api, Ara, AraToken, Caller, DEFAULT_ORGANISATION, Desk, IsLocal, Local, Remote, Screenshots, Service, Split,
    page_url,
};
use a11yfarm_scan::Cache;
use a11yfarm_source::Sources;
use a11yfarm_worker::Worker;
use anyhow::{Context, Result};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::{
    settings::{Settings, names},
    wiring::{Callers, WEB, rules},
};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "With AXE_SERVER_URL")]
pub struct Placement {
    /// Scan these hosts here instead of on the farm, like loopback: host, *.domain or CIDR range
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    local_hosts: Vec<String>,
    /// Send every page to the farm
    #[arg(long, conflicts_with = "local_hosts")]
    no_local: bool,
}

impl Placement {
    /// The flags as they were given.
    pub fn words(&self) -> Vec<String> {
        let local_hosts = self.local_hosts.iter().map(|pattern| format!("--local-hosts={pattern}"));
        local_hosts.chain(self.no_local.then(|| "--no-local".to_owned())).collect()
    }
}

/// The flag of the commands that say where findings are written.
#[derive(clap::Args)]
pub struct SourceRoot {
    /// Findings name only files under this folder, and relative to it [default: the current folder]
    #[arg(long, value_name = "FOLDER")]
    pub source_root: Option<PathBuf>,
}

/// How a command uses this machine.
#[derive(Default)]
pub struct Usage {
    pub concurrency: Option<NonZeroUsize>,
    pub source_root: Option<PathBuf>,
    pub attach: Option<Endpoint>,
    pub cache: Option<Cache>,
    /// A model makes the calls, and not the user.
    pub is_for_agent: bool,
    /// Its jobs on a farm go on without it.
    pub is_detached: bool,
}

impl Usage {
    fn sources(&self) -> Result<Option<Arc<Sources>>> {
        let Some(root) = &self.source_root else {
            // Some clients start their servers in the home folder or above it, which is no project to open to a model.
            let is_too_wide =
                |here: &Sources| self.is_for_agent && std::env::home_dir().is_some_and(|home| here.holds(&home));
            return Ok(Sources::new(Path::new(".")).ok().filter(|here| !is_too_wide(here)).map(Arc::new));
        };
        let sources = Sources::new(root).with_context(|| format!("--source-root: {}", root.display()))?;
        Ok(Some(Arc::new(sources)))
    }
}

pub struct Client {
    pub caller: Caller,
    /// That of the farm, if there is one.
    pub desk: Option<Arc<dyn Desk>>,
    pub is_local: IsLocal,
    pub worker: Arc<Worker>,
    stop: CancellationToken,
    running: JoinHandle<()>,
}

impl Client {
    /// No browser starts until a page needs one.
    pub fn start(settings: &Settings, placement: &Placement, usage: Usage) -> Result<Self> {
        // Half a farm's settings is a mistake wherever it shows, and a whole farm's deserves a word.
        let is_attending = !usage.is_for_agent && !usage.is_detached;
        let remote = remote(settings)?.map(|remote| Arc::new(if is_attending { remote.attending() } else { remote }));
        if settings.services()?.is_some() && remote.is_none() {
            tracing::warn!("scanning in this process; to use the farm, set AXE_SERVER_URL to its gateway");
        }
        let farm = settings.embedded_farm();
        let (sources, is_attached) = (usage.sources()?, usage.attach.is_some());
        let local = Arc::new(Service { is_attached, ..settings.service(farm.clone())? });
        let ara = Ara {
            service: local.clone(),
            organisation: DEFAULT_ORGANISATION.into(),
            token: AraToken::Account(settings.ara_account()?),
        };
        let desk = remote.clone().map(|remote| remote as _);
        let (api, is_local): (Arc<dyn Api>, IsLocal) = match remote {
            None => (local.session(DEFAULT_ORGANISATION)?, Arc::new(|_| true)),
            Some(remote) => {
                let patterns = match &placement.local_hosts[..] {
                    [] => rules(names::LOCAL_HOSTS.variable, settings.list(names::LOCAL_HOSTS))?,
                    given => rules("--local-hosts", given.iter().map(String::as_str))?,
                };
                let (no_local, sources) = (placement.no_local, sources.clone());
                let is_local = Arc::new(move |url: &str| {
                    let is_only_here = sources.as_ref().is_some_and(|sources| sources.serves(url));
                    is_only_here || (!no_local && is_out_of_farms_sight(url, &patterns) == Some(true))
                });
                (Arc::new(Split { remote, local, is_local: is_local.clone() }), is_local)
            }
        };
        let mut caller = Caller::new(api, ara, Screenshots::anywhere(settings.screenshot_dir()?));
        caller.local = Some(Arc::new(Local {
            sources: sources.clone(),
            is_confined: usage.is_for_agent,
            is_attached,
            logins: settings.saved_logins(),
            waivers: settings.file.waivers.clone(),
        }));
        let mut worker = settings.worker(farm.clone(), Callers::ThisUser, None, usage.concurrency)?;
        (worker.scanner.sources, worker.attachment) = (sources, usage.attach.map(Attachment::new));
        worker.scanner.cache = usage.cache;
        let (worker, stop) = (Arc::new(worker), CancellationToken::new());
        let work = worker.clone().run(stop.clone());
        let running = tokio::spawn(async move {
            tokio::select! { () = work => {}, () = farm.maintain() => {} }
        });
        Ok(Self { caller, desk, is_local, worker, stop, running })
    }

    /// Returns once the browser and its folder are gone.
    pub async fn close(self) {
        self.caller.flush().await;
        self.stop.cancel();
        let _ = self.running.await;
    }
}

/// The farm at `AXE_SERVER_URL`.
pub fn remote(settings: &Settings) -> Result<Option<Remote>> {
    let Some(url) = settings.url(names::SERVER_URL, WEB)? else { return Ok(None) };
    let credential = settings.text(names::API_KEY).or(settings.text(names::ACCESS_TOKEN));
    Ok(Some(Remote::new(&url, credential, settings.trust()?.map(|trust| trust as _))?))
}

fn is_out_of_farms_sight(url: &str, patterns: &[Rule]) -> Option<bool> {
    let url = page_url("url", url).ok()?;
    let (host, port) = (parse_host(url.host_str()?)?, url.port_or_known_default()?);
    let address = fixed_addresses(&host).and_then(|addresses| addresses.first().copied());
    Some(is_loopback(&host) || patterns.iter().any(|pattern| pattern.matches(&host, address, port)))
}
