//! One browser process: how it is started, and what it may know and reach.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    sync::Mutex,
    time::{Duration, Instant},
};

use a11yfarm_platform::{BrowserProcess, browser_command, can_sandbox, start_browser};
use chromiumoxide_cdp::cdp::browser_protocol::{browser::GetVersionParams, target::SetDiscoverTargetsParams};
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::Command,
    time::timeout,
};

use crate::{connection::Connection, guard::Network, lock};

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
    // A screenshot then waits for one frame, not for two.
    "--enable-features=CDPScreenshotNewSurface",
    // The first leaves a copy of the browser on macOS each time that it is killed. The last two rebuild a tab's
    // compositor at each navigation, and pass each download between threads.
    "--disable-features=MacAppCodeSignClone,Translate,MediaRouter,DialMediaRouteProvider,OptimizationHints,\
     HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,AutofillServerCommunication,PaintHolding,WebRtcHideLocalIpsWithMdns,\
     SpareRendererForSitePerProcess,RenderDocument,BackgroundResourceFetch",
];

#[derive(Clone, Default)]
pub struct LaunchOptions {
    /// Searched for if unset.
    pub path: Option<PathBuf>,
    pub no_sandbox: bool,
    /// With a window, for a person to use.
    pub visible: bool,
}

impl LaunchOptions {
    pub fn keeps_sandbox(&self) -> bool {
        !self.no_sandbox && can_sandbox()
    }
}

#[derive(Debug, thiserror::Error)]
pub enum NotStarted {
    #[error("{0}")]
    Sandbox(String),
    #[error("{0}")]
    Other(String),
}

/// Dropping it kills the browser and removes its profile.
pub struct Chromium {
    pub connection: Connection,
    pub version: String,
    pub user_agent: String,
    pub started: Instant,
    pub is_visible: bool,
    process: Mutex<Option<BrowserProcess>>,
}

impl Chromium {
    pub async fn launch(program: &Path, options: &LaunchOptions, network: &Network) -> Result<Self, NotStarted> {
        let started =
            start_browser(command(program, options, network)).map_err(|error| NotStarted::Other(error.to_string()))?;
        let output = tokio::spawn(first_words(started.stderr));
        let connection = Connection::new(started.reader, started.writer);
        let Ok(Ok(version)) = timeout(START_LIMIT, connection.browser().call(GetVersionParams {})).await else {
            started.process.end().await;
            let output = timeout(Duration::from_secs(2), output).await.ok().and_then(Result::ok);
            return Err(cause_in(&output.unwrap_or_default(), options));
        };
        // This is how pages learn of their popups.
        connection.browser().send(SetDiscoverTargetsParams::new(true));
        let process_id = started.process.id;
        tracing::debug!(browser = version.product, process_id, "browser started");
        Ok(Self {
            connection,
            version: version.product,
            user_agent: version.user_agent,
            started: Instant::now(),
            is_visible: options.visible,
            process: Mutex::new(Some(started.process)),
        })
    }

    /// One that we did not start, and so never end.
    pub fn of_another(connection: Connection, version: String) -> Self {
        let user_agent = String::new();
        Self { connection, version, user_agent, started: Instant::now(), is_visible: true, process: Mutex::default() }
    }

    pub async fn kill(&self) {
        let process = lock(&self.process).take();
        if let Some(process) = process {
            process.end().await;
        }
    }

    /// None for one that we did not start.
    pub fn process_id(&self) -> Option<u32> {
        lock(&self.process).as_ref().map(|process| process.id)
    }
}

fn command(program: &Path, options: &LaunchOptions, network: &Network) -> Command {
    let mut command = browser_command(program, options.visible);
    command
        .args((!options.visible).then_some("--headless"))
        .args(FLAGS)
        .args((!options.keeps_sandbox()).then_some("--no-sandbox"))
        .args(network.browser_flag())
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

fn cause_in(output: &str, options: &LaunchOptions) -> NotStarted {
    let output: String = output.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(600).collect();
    if options.keeps_sandbox() && ["sandbox", "namespace"].iter().any(|sign| output.to_lowercase().contains(sign)) {
        return NotStarted::Sandbox(output);
    }
    NotStarted::Other(if output.is_empty() { "it ended or stayed silent".to_owned() } else { output })
}
