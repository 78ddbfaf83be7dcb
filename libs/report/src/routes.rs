//! The routes of which a crawl took only a few pages.

use std::collections::{BTreeMap, HashSet};

use a11yfarm_site::{crawl::route, page_key};
use url::Url;

use crate::matching::traits::hash;

#[derive(Default)]
pub struct Routes(BTreeMap<String, Addresses>);

#[derive(Default)]
struct Addresses {
    linked: HashSet<u64>,
    visited: HashSet<u64>,
}

impl Routes {
    /// `visited` was opened, and has links to those addresses.
    pub fn add(&mut self, visited: &str, linked: &[String]) {
        if let Some((addresses, key)) = self.of(visited) {
            addresses.visited.insert(key);
        }
        for url in linked {
            if let Some((addresses, key)) = self.of(url) {
                addresses.linked.insert(key);
            }
        }
    }

    fn of(&mut self, url: &str) -> Option<(&mut Addresses, u64)> {
        let url = Url::parse(url).ok()?;
        Some((self.0.entry(route(&url)?).or_default(), hash(page_key(&url).trim_end_matches('/'))))
    }

    pub fn notices(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter(|(_, it)| !it.linked.is_subset(&it.visited)).map(|(route, Addresses { linked, visited })| {
            format!(
                "The route {route} was sampled: {} of the {} addresses found were visited. Raise --per-route to scan \
                 more, or give 0 for all.",
                visited.len(),
                linked.union(visited).count()
            )
        })
    }
}
