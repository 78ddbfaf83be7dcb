//! Which links a crawl follows.

mod action;
pub mod canonical;
mod shape;
mod skip;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
pub use shape::{Shape, route, shape};
pub use skip::Skip;
use url::{Origin, Url};

use crate::{
    Robots, Scope,
    address::{MAX_URL_BYTES, hash_route},
    not_a_page,
};

#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    pub url: &'a Url,
    /// All that may name it: its text, its labels, the alternatives of its images.
    pub names: &'a [String],
    pub guard: Option<Guard>,
    /// Whether it has a `download` attribute.
    pub download: bool,
    pub rel: &'a str,
}

/// How the page itself shows that a link is an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Guard {
    /// It asks before it is followed.
    Confirmation,
    /// A script sends it with another method than GET.
    Method,
    /// It is no link: pressing a control sent the browser there, or sent a request on the way.
    Script,
}

impl<'a> Link<'a> {
    pub fn bare(url: &'a Url) -> Self {
        Self { url, names: &[], guard: None, download: false, rel: "" }
    }

    /// Whether following it may do something, as far as its words and its page tell.
    pub fn may_act(&self) -> bool {
        self.guard.is_some() || action::of(self.url, self.names).is_some()
    }
}

/// The address to visit: rewritten by any `FROM=TO`, without its anchor. `Robots::default()` allows everything.
pub fn follow(link: &Link, origin: &Origin, scope: &Scope, robots: &Robots) -> Result<Url, Skip> {
    let unless = |applies: bool, reason| if applies { Err(reason) } else { Ok(()) };
    unless(!matches!(link.url.scheme(), "http" | "https"), Skip::NotWeb)?;
    let mut url = scope.rewritten_link(link.url);
    if hash_route(&url).is_none() {
        url.set_fragment(None);
    }
    unless(url.origin() != *origin, Skip::OtherOrigin)?;
    unless(url.as_str().len() > MAX_URL_BYTES, Skip::TooLong)?;
    unless(!scope.allows(&url), Skip::OutOfScope)?;
    not_a_page(&url).or(link.download.then_some("a download")).map(Skip::NotAPage).map_or(Ok(()), Err)?;
    unless(link.guard == Some(Guard::Method), Skip::HasMethod)?;
    action::of(&url, link.names).map_or(Ok(()), Err)?;
    unless(link.guard == Some(Guard::Confirmation), Skip::Confirms)?;
    unless(link.guard == Some(Guard::Script), Skip::Scripted)?;
    unless(link.rel.split_whitespace().any(|rel| rel.eq_ignore_ascii_case("nofollow")), Skip::NoFollow)?;
    unless(!robots.allows(&url), Skip::Robots)?;
    unless(repeats(&url), Skip::Repeats)?;
    Ok(url)
}

/// Whether a segment comes three times. Numbers get more room, for the likes of `/2001/01/01/01`.
fn repeats(url: &Url) -> bool {
    let mut counts = HashMap::new();
    url.path().split('/').skip(1).any(|segment| {
        let count = counts.entry(segment).and_modify(|count| *count += 1).or_insert(1);
        *count >= if segment.bytes().all(|byte| byte.is_ascii_digit()) { 5 } else { 3 }
    })
}
