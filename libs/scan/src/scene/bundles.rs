//! Our scripts, as the page gets them.

use std::{
    io::ErrorKind,
    path::Path,
    sync::{LazyLock, OnceLock},
};

use a11yfarm_browser::Script;

use super::bundler::{ENTRIES, PAGE, bundle, last_change};

const EMBEDDED: [&str; ENTRIES.len()] = include!(concat!(env!("OUT_DIR"), "/bundles.rs"));

/// In the order of [`ENTRIES`].
#[derive(Clone, Copy)]
pub enum Bundle {
    Scan,
    Landing,
    ConfirmedLinks,
    Delegated,
    Origins,
    Live,
    Story,
    Settled,
    Steps,
    Hold,
    Timers,
}

impl Bundle {
    pub fn script(self) -> Script {
        static EDITED: [OnceLock<Option<String>>; ENTRIES.len()] = [const { OnceLock::new() }; ENTRIES.len()];
        let place = self as usize;
        Script(EDITED[place].get_or_init(|| edited(ENTRIES[place])).as_deref().unwrap_or(EMBEDDED[place]))
    }
}

/// A debug binary bundles its source tree again if that has changed since the build, so an edit there needs no compile.
fn edited(entry: &str) -> Option<String> {
    static HAS_CHANGED: LazyLock<bool> =
        LazyLock::new(|| Path::new(PAGE).is_dir() && last_change() != env!("A11YFARM_LAST_CHANGE"));
    if !cfg!(debug_assertions) || !*HAS_CHANGED {
        return None;
    }
    match bundle(Path::new(env!("A11YFARM_ESBUILD")), entry) {
        Ok(code) => Some(code),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => Some(format!("(() => {{ throw new Error({:?}) }})()", error.to_string().replace('\n', " "))),
    }
}
