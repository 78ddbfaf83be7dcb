//! Bundles the ES modules of `page/` with esbuild, for the build and for a debug binary.

use std::{io, path::Path, process::Command, time::UNIX_EPOCH};

pub const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/page");
pub const RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../rules");
pub const ENTRIES: [&str; 11] = [
    "bundles/scan.js",
    "bundles/landing.js",
    "bundles/confirmed.js",
    "bundles/delegated.js",
    "bundles/origins.js",
    "bundles/live.js",
    "bundles/story.js",
    "bundles/settled.js",
    "act/steps.js",
    "act/hold.js",
    "act/timers.js",
];

/// An expression that runs the module, and gives its exports.
pub fn bundle(esbuild: &Path, entry: &str) -> io::Result<String> {
    let options = ["--bundle", "--format=iife", "--global-name=own", "--minify-whitespace", "--log-level=error"];
    let output = Command::new(esbuild).arg(Path::new(PAGE).join(entry)).args(options).output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
    }
    Ok(format!("(() => {{ {} return own }})()", String::from_utf8_lossy(&output.stdout)))
}

/// When a file of the bundles was last written, added or removed.
pub fn last_change() -> String {
    let entries = [PAGE, RULES].into_iter().flat_map(walkdir::WalkDir::new);
    let latest = entries.filter_map(|entry| entry.ok()?.metadata().ok()?.modified().ok()).max();
    latest.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default().as_nanos().to_string()
}
