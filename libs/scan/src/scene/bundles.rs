//! Our scripts, as the page gets them.

use std::{io::ErrorKind, path::Path, sync::OnceLock};

use a11yfarm_browser::Script;

use super::bundler::{ENTRIES, PAGE, bundle};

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

/// A debug binary that still has its source tree bundles it again, so an edit there needs no compile.
fn edited(entry: &str) -> Option<String> {
    if !cfg!(debug_assertions) || !Path::new(PAGE).is_dir() {
        return None;
    }
    match bundle(Path::new(env!("A11YFARM_ESBUILD")), entry) {
        Ok(code) => Some(code),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => Some(format!("(() => {{ throw new Error({:?}) }})()", error.to_string().replace('\n', " "))),
    }
}
