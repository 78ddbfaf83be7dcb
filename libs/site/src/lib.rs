//! Which pages a site has: lists, sitemaps, robots.txt and links.
//!
//! Nothing here touches the network or the clock: callers fetch, and hand in the bytes.

/// A regular expression that is fixed in the source, compiled once.
macro_rules! regex {
    ($source:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("a valid regular expression"));
        &*REGEX
    }};
}

mod address;
pub mod crawl;
pub mod list;
pub mod login;
mod page;
mod robots;
mod scope;
pub mod secret;
pub mod sitemap;
pub mod state;
pub mod storybook;
mod text;

pub use address::is_web;
pub use page::{is_same_place, is_same_site, not_a_page, page_key};
pub use robots::{Robots, retry_after};
pub use scope::{Pattern, Rewrite, Scope};

/// Why an input was refused, and the way out. The caller adds the name of the file or flag.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);
