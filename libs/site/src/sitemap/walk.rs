//! From a site's root or first sitemap to all its pages, with the fetching left to the caller.

use std::collections::{HashMap, HashSet, VecDeque};

use url::{Position, Url};

use super::{Kind, Limits, location, read};
use crate::{Error, Robots, Scope, not_a_page, page::is_same_site, page_key, text::shown};

/// How many failures an error quotes.
const QUOTED: usize = 5;

#[derive(Debug, Default)]
pub struct Found {
    /// Never empty; rewritten, in scope, each once, in the order listed.
    pub pages: Vec<Url>,
    /// Files that are no pages, each with what it is.
    pub skipped: Vec<(Url, &'static str)>,
    /// For the user; the cap is announced here.
    pub notices: Vec<String>,
    /// Sitemaps that were not read in full. If there is any, the scan is incomplete.
    pub failures: Vec<String>,
    /// Whether `max_pages` left out a page.
    pub capped: bool,
}

/// Fetch each address that [`next`](Self::next) gives and [`feed`](Self::feed) it back, then call
/// [`finish`](Self::finish). Several may be out at once; after a `feed`, `next` may have more.
#[derive(Debug)]
pub struct Walk {
    start: Url,
    limits: Limits,
    scope: Scope,
    /// Addresses with their nesting level; that of robots.txt is 0.
    waiting: VecDeque<(Url, usize)>,
    out: HashMap<Url, usize>,
    /// `/sitemap.xml`, for when robots.txt leads to no page.
    fallback: Option<Url>,
    sitemaps: HashSet<Url>,
    pages: HashSet<String>,
    /// Whether it lists a page of the site that was asked for, or one that a rewrite applies to.
    lists_site: bool,
    out_of_scope: usize,
    too_deep: usize,
    too_many: usize,
    found: Found,
}

impl Walk {
    /// `start` is a sitemap, a robots.txt or a site's root. It is the one address that is not rewritten.
    pub fn new(mut start: Url, limits: Limits, scope: Scope) -> Self {
        start.set_fragment(None);
        let is_root = start.path() == "/" && start.query().is_none();
        let robots = if is_root { start.join("/robots.txt").ok() } else { Some(start.clone()) };
        let robots = robots.filter(|url| url.path().ends_with("/robots.txt"));
        let fallback = robots.as_ref().and_then(|robots| robots.join("sitemap.xml").ok());
        let first = robots.map_or((start.clone(), 1), |robots| (robots, 0));
        Self {
            sitemaps: [first.0.clone()].into(),
            waiting: [first].into(),
            out: HashMap::new(),
            pages: HashSet::new(),
            found: Found::default(),
            lists_site: false,
            out_of_scope: 0,
            too_deep: 0,
            too_many: 0,
            start,
            limits,
            scope,
            fallback,
        }
    }

    #[expect(clippy::should_implement_trait, reason = "not an iterator: it has more after each `feed`")]
    pub fn next(&mut self) -> Option<Url> {
        if self.found.capped {
            return None;
        }
        let is_at_a_loss = self.waiting.is_empty() && self.out.is_empty() && self.pages.is_empty();
        if is_at_a_loss && let Some(fallback) = self.fallback.take().filter(|url| self.sitemaps.insert(url.clone())) {
            self.waiting.push_back((fallback, 1));
        }
        let (url, level) = self.waiting.pop_front()?;
        self.out.insert(url.clone(), level);
        Some(url)
    }

    /// `url` is as `next` gave it, whatever it redirected to. An error is a short reason, such as `HTTP 404`.
    pub fn feed(&mut self, url: &Url, fetched: Result<&[u8], &str>) {
        let Some(level) = self.out.remove(url) else { return };
        let limits = self.limits;
        let failure = match (level, fetched) {
            (0, Ok(bytes)) => {
                for written in Robots::new(bytes).sitemaps().iter().filter(|written| !written.is_empty()) {
                    match location(written, url) {
                        Some(sitemap) => self.child(&sitemap, 1),
                        None => self.fail(url, &format!("\"{}\" is not the address of a sitemap", shown(written))),
                    }
                }
                None
            }
            (0, Err(reason)) => {
                self.found.notices.push(format!("{} could not be read ({})", shown(url), shown(reason)));
                None
            }
            (_, Ok(bytes)) => {
                let outcome = read(bytes, url, &limits, |kind, listed| match kind {
                    Kind::Page => self.page(&listed),
                    Kind::Child => self.child(&listed, level + 1),
                });
                outcome.unwrap_or_else(|error| Some(error.0))
            }
            (_, Err(reason)) => Some(shown(reason)),
        };
        if let Some(failure) = failure {
            self.fail(url, &failure);
        }
    }

    fn fail(&mut self, url: &Url, why: &str) {
        self.found.failures.push(format!("{}: {why}", shown(url)));
    }

    fn child(&mut self, listed: &Url, level: usize) {
        let mut url = self.scope.rewritten(listed);
        url.set_fragment(None);
        if self.sitemaps.contains(&url) {
            return;
        }
        if level > self.limits.max_nesting {
            self.too_deep += 1;
        } else if self.sitemaps.len() >= self.limits.max_sitemaps {
            self.too_many += 1;
        } else {
            self.sitemaps.insert(url.clone());
            self.waiting.push_back((url, level));
        }
    }

    fn page(&mut self, listed: &Url) {
        let url = self.scope.rewritten(listed);
        self.lists_site |= url != *listed || is_same_site(&url, &self.scope.rewritten(&self.start));
        if self.found.capped {
            return;
        }
        if !self.scope.allows(&url) {
            self.out_of_scope += 1;
            return;
        }
        let key = page_key(&url);
        match not_a_page(&url) {
            _ if self.pages.contains(&key) => return,
            Some(_) if self.found.skipped.len() >= Limits::default().max_pages => return,
            Some(kind) => self.found.skipped.push((url, kind)),
            None if self.found.pages.len() >= self.limits.max_pages => self.found.capped = true,
            None => self.found.pages.push(url),
        }
        self.pages.insert(key);
    }

    pub fn finish(self) -> Result<Found, Error> {
        let Self { mut found, limits, out_of_scope, .. } = self;
        let unfetched = if found.capped { 0 } else { self.waiting.len() + self.out.len() };
        for (count, why) in [
            (self.too_deep, format!("they are nested deeper than the limit of {}", limits.max_nesting)),
            (self.too_many, format!("they are past the limit of {} sitemaps", limits.max_sitemaps)),
            (unfetched, "the search was stopped".to_owned()),
        ] {
            found.failures.extend((count > 0).then(|| format!("sitemaps were not read ({count}): {why}")));
        }
        if out_of_scope > 0 {
            found.notices.push(format!("addresses left out by the include and exclude patterns: {out_of_scope}"));
        }
        if found.capped {
            found.notices.push(format!("stopped at the limit of {} pages; the sitemap lists more", limits.max_pages));
        }
        let Some(first) = found.pages.first() else {
            let mut causes: Vec<_> = found.failures.into_iter().take(QUOTED).chain(found.notices).collect();
            let files = found.skipped.len();
            causes.extend((files > 0).then(|| format!("files that are not web pages: {files}")));
            let causes = if causes.is_empty() { "the sitemap lists none".to_owned() } else { causes.join("; ") };
            return Err(Error(format!("no page was found from {}: {causes}", shown(&self.start))));
        };
        // A staging site that serves production's sitemap would have production scanned in its place.
        if !self.lists_site {
            let [listed, asked] = [first, &self.start].map(|url| &url[..Position::BeforePath]);
            return Err(Error(format!(
                "the sitemap lists only pages of {listed}. To scan them on {asked}, add --rewrite {asked}; to scan \
                 them where they are, --rewrite {listed}"
            )));
        }
        Ok(found)
    }
}
