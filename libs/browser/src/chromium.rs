//! One browser process: how it is started, and what it may know and reach.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    sync::Mutex,
    time::{Duration, Instant},
};

use a11yfarm_proto::{Failure, FailureCode, Result};
use chromiumoxide_cdp::cdp::browser_protocol::{browser::GetVersionParams, target::SetDiscoverTargetsParams};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::Command,
    time::timeout,
};

use crate::{
    connection::Connection,
    find_browser,
    guard::Network,
    lock,
    unix::{self, Undertaker},
};

const START_LIMIT: Duration = Duration::from_secs(30);

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-gpu",
    "--hide-scrollbars",
    "--disable-smooth-scrolling",
    // So that sound which starts by itself does, and can be found.
    "--autoplay-policy=no-user-gesture-required",
    "--mute-audio",
    // The headless shell would send no language at all, and the full browser that of the machine.
    "--accept-lang=en-US,en",
    "--force-color-profile=srgb",
    // Otherwise a curve that is drawn again in part gets other edges, which would pass for a focus ring.
    "--disable-partial-raster",
    "--password-store=basic",
    "--use-mock-keychain",
    // A frame of another site must not be able to stall its parent.
    "--site-per-process",
    // Every tab works at full speed, not only the one in front.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-hang-monitor",
    "--disable-back-forward-cache",
    // A desktop's mouse, which a server does not have. And the whole document is drawn, so that any part can be
    // captured: `captureBeyondViewport` shrinks the window to one pixel for a moment, and pages react to that.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4,\
     mainFrameClipsContent=false",
    // Optimised code dies with its page, so only what runs very hot is worth compiling.
    "--js-flags=--no-turbofan --invocation-count-for-maglev=8000 --invocation-count-for-maglev-osr=2000",
    // Nothing leaves but through a page's guard: no name lookup, no UDP, no traffic of the browser's own.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-crash-reporter",
    "--disable-field-trial-config",
    // The last two rebuild a tab's compositor at each navigation, and pass each download between threads.
    "--disable-features=Translate,MediaRouter,DialMediaRouteProvider,OptimizationHints,HttpsUpgrades,\
     HttpsFirstBalancedModeAutoEnable,AutofillServerCommunication,PaintHolding,WebRtcHideLocalIpsWithMdns,\
     SpareRendererForSitePerProcess,RenderDocument,BackgroundResourceFetch",
];

/// The browser sees these variables and no others, so none of our secrets.
const INHERITED: &[&str] =
    &["PATH", "HOME", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH"];

const DISPLAY: &[&str] = &["DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE"];

#[derive(Clone, Default)]
pub struct LaunchOptions {
    /// Searched for if unset.
    pub path: Option<PathBuf>,
    pub no_sandbox: bool,
    /// With a window, for a person to use.
    pub visible: bool,
}

impl LaunchOptions {
    /// Chromium refuses to start its sandbox as root.
    pub fn keeps_sandbox(&self) -> bool {
        !self.no_sandbox && !unix::is_root()
    }
}

/// Dropping it kills the browser and removes its profile.
pub struct Chromium {
    pub connection: Connection,
    pub version: String,
    pub started: Instant,
    pub is_visible: bool,
    process_id: u32,
    undertaker: Mutex<Option<Undertaker>>,
}

impl Chromium {
    pub async fn launch(options: &LaunchOptions, network: &Network) -> Result<Self> {
        let path = find_browser(options.path.as_deref(), options.visible)?;
        let cannot = |error: std::io::Error| not_started(&path, &error.to_string());
        let folder = tempfile::Builder::new().prefix("a11yfarm-").tempdir().map_err(cannot)?;
        let (mut child, pipe) =
            unix::spawn_with_pipe(command(&path, options, network, folder.path())).map_err(cannot)?;
        let process_id = child.id().unwrap_or(u32::MAX);
        let undertaker = Undertaker::watch(process_id, folder.path()).map_err(cannot)?;
        drop(folder.keep());
        let output = tokio::spawn(first_words(child.stderr.take()));
        tokio::spawn(async move { child.wait().await });

        let connection = Connection::new(pipe);
        let Ok(Ok(version)) = timeout(START_LIMIT, connection.browser().call(GetVersionParams {})).await else {
            undertaker.finish().await;
            let output = timeout(Duration::from_secs(2), output).await.ok().and_then(Result::ok);
            return Err(start_failure(&path, options, &output.unwrap_or_default()));
        };
        // This is how pages learn of their popups.
        connection.browser().send(SetDiscoverTargetsParams::new(true));
        tracing::debug!(browser = version.product, process_id, "browser started");
        let undertaker = Mutex::new(Some(undertaker));
        Ok(Self {
            connection,
            version: version.product,
            started: Instant::now(),
            is_visible: options.visible,
            process_id,
            undertaker,
        })
    }

    pub async fn kill(&self) {
        let undertaker = lock(&self.undertaker).take();
        if let Some(undertaker) = undertaker {
            undertaker.finish().await;
        }
    }

    /// Resident bytes of the largest of the browser's processes. A sum would count shared pages many times.
    pub async fn largest_process_bytes(&self) -> u64 {
        let root = Pid::from_u32(self.process_id);
        let measure = move || {
            let mut system = System::new();
            let memory = ProcessRefreshKind::nothing().with_memory().without_tasks();
            system.refresh_processes_specifics(ProcessesToUpdate::All, true, memory);
            let is_ours = |pid| {
                std::iter::successors(Some(pid), |pid| system.process(*pid)?.parent()).take(8).any(|pid| pid == root)
            };
            system.processes().iter().filter(|(pid, _)| is_ours(**pid)).map(|(_, process)| process.memory()).max()
        };
        tokio::task::spawn_blocking(measure).await.ok().flatten().unwrap_or(0)
    }
}

fn command(path: &Path, options: &LaunchOptions, network: &Network, folder: &Path) -> Command {
    let mut command = Command::new(path);
    command
        .args((!options.visible).then_some("--headless"))
        .args(FLAGS)
        .arg(format!("--user-data-dir={}", folder.join("profile").display()))
        .args((!options.keeps_sandbox()).then_some("--no-sandbox"))
        .args(unix::shared_memory_is_small().then_some("--disable-dev-shm-usage"))
        .args(network.browser_flag())
        .env_clear()
        .envs(
            INHERITED
                .iter()
                .chain(DISPLAY.iter().filter(|_| options.visible))
                .filter_map(|name| Some((name, std::env::var_os(name)?))),
        )
        .env("TMPDIR", folder)
        .env("XDG_CONFIG_HOME", folder)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    command
}

/// Keeps the start of the browser's error output and drains the rest, which can quote pages.
async fn first_words(stream: Option<impl AsyncRead + Unpin>) -> String {
    let mut start = Vec::new();
    if let Some(mut stream) = stream {
        let _ = (&mut stream).take(4096).read_to_end(&mut start).await;
        let _ = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await;
    }
    String::from_utf8_lossy(&start).into_owned()
}

fn start_failure(path: &Path, options: &LaunchOptions, output: &str) -> Failure {
    let output: String = output.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(600).collect();
    if options.keeps_sandbox() && ["sandbox", "namespace"].iter().any(|sign| output.to_lowercase().contains(sign)) {
        return FailureCode::SandboxUnavailable.because(format!(
            "The browser's sandbox cannot start here. Allow unprivileged user namespaces, or set \
             A11YFARM_NO_SANDBOX=true if something else isolates this process. The browser said: {output}"
        ));
    }
    not_started(path, if output.is_empty() { "it ended or stayed silent" } else { &output })
}

fn not_started(path: &Path, reason: &str) -> Failure {
    FailureCode::BrowserUnavailable.because(format!(
        "{} did not start: {reason}. Run `a11yfarm doctor`, or name another browser in AXE_CHROME_PATH.",
        path.display()
    ))
}
