//! Drives Chromium over a pipe: a pool of browsers, pages and their frames, real input, and the
//! guard that all their traffic passes. It knows nothing of accessibility.
//!
//! No call here has a deadline of its own unless it takes one: callers bound each stage of their
//! work. Every call does end as soon as its page, frame or browser is gone.

mod attach;
mod capture;
mod cascade;
mod chromium;
mod code;
mod connection;
mod credentials;
mod download;
mod events;
pub mod guard;
mod hold;
mod input;
mod inspect;
mod intercept;
mod launcher;
mod locate;
pub mod memory;
mod page;
mod pool;
mod ready;
mod state;
mod storage;
mod traffic;
mod tree;
mod visitor;
mod world;

use a11yfarm_proto::{Failure, FailureCode};

pub use attach::{Attachment, Endpoint};
pub use capture::Area;
pub use cascade::{ColourSetting, Sheet, Styles};
pub use chromium::LaunchOptions;
pub use code::LoadedScript;
pub use download::Download;
pub use input::Point;
pub use intercept::{Held, Passes};
pub use page::Page;
pub use pool::{Pool, Tab, default_concurrency};
pub use ready::Ready;
pub use state::Document;
pub use traffic::{Answer, Request};
pub use tree::{Exposure, RoleHolder, TreeNode};
pub use world::{Argument, Handle, Script, World};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The document or frame went away during the call; the page itself is fine.
    #[error("the document was replaced")]
    Gone,
    /// Our script threw, or Chromium refused a command.
    #[error("{0}")]
    Refused(String),
    #[error("{}", .0.message)]
    Failed(#[from] Failure),
}

impl Error {
    /// The named failure, under `code` if it has no name yet.
    pub fn or_named(self, code: FailureCode) -> Failure {
        match self {
            Self::Failed(failure) => failure,
            other => code.because(other.to_string()),
        }
    }
}

/// Our locks guard plain data that stays valid if a holder panics.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
