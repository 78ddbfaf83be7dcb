//! Finds a browser on this machine.

use std::path::{Path, PathBuf};

use a11yfarm_proto::{FailureCode, Result};

/// Headless shells come first: they start faster and use less memory.
const NAMES: &[&str] = &[
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
];

const LINUX_PLACES: &[&str] = &["/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge", "/snap/bin/chromium"];
const MAC_APPS: &[&str] = &["Chromium", "Google Chrome", "Microsoft Edge"];

/// The configured browser, or else the first Chromium, Chrome or Edge on PATH or in a usual place.
pub fn find_browser(configured: Option<&Path>, needs_window: bool) -> Result<PathBuf> {
    let fits = |path: &Path| !(needs_window && path.to_string_lossy().contains("headless"));
    if let Some(path) = configured.filter(|path| fits(path)) {
        return which::which(path).map_err(|_| {
            FailureCode::BrowserUnavailable.because(format!(
                "AXE_CHROME_PATH is {}, which is not a program. Correct it, or unset it to search the usual places.",
                path.display()
            ))
        });
    }
    let on_path = NAMES.iter().map(PathBuf::from);
    // MCP clients often start their servers with a bare PATH.
    let in_bin = NAMES.iter().map(|name| Path::new("/usr/bin").join(name));
    let applications = [Some(PathBuf::from("/")), std::env::home_dir()].into_iter().flatten().flat_map(|root| {
        MAC_APPS.iter().map(move |app| root.join(format!("Applications/{app}.app/Contents/MacOS/{app}")))
    });
    let candidates = on_path.chain(in_bin).chain(LINUX_PLACES.iter().map(PathBuf::from)).chain(applications);
    candidates.filter(|candidate| fits(candidate)).find_map(|candidate| which::which(candidate).ok()).ok_or_else(|| {
        FailureCode::BrowserUnavailable.because(
            "No Chromium, Chrome or Edge was found. Install one (on Debian: apt install chromium), \
             or set AXE_CHROME_PATH.",
        )
    })
}
