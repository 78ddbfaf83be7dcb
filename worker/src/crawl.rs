//! From a page's links to further tasks. The store decides which of them are new and fit under the caps.

use std::collections::{BTreeMap, HashSet};

use a11yfarm_farm::{Group, Lead, store::Keep};
use a11yfarm_proto::{LoginState, Onward, Page, PageResult, Result, Skipped, Task};
use a11yfarm_scan::{Link, Redactor};
use a11yfarm_site::{
    Robots, Scope,
    crawl::{self, Skip, canonical, follow, route, shape},
    page_key,
};
use tokio::time::timeout;
use url::Url;

use crate::Run;

/// Addresses that one page or sitemap reports as left out.
pub const MAX_SKIPPED: usize = 500;
const MAX_ROBOTS_BYTES: usize = 2 << 20;
const MAX_MARKUP_BYTES: usize = 5 << 20;

fn way_out(obstacle: Skip, robots: &Robots) -> String {
    match (obstacle, &robots.outage) {
        (Skip::Robots, Some(outage)) => format!(
            "robots.txt could not be read ({outage}), which forbids every link. Mend it, or add --ignore-robots"
        ),
        (Skip::Robots, None) => "robots.txt forbids its links. To follow them, add --ignore-robots".to_owned(),
        _ => "its links are all left out by --include or --exclude-url. In a pattern, * is any text, and a regular \
              expression starts with re:"
            .to_owned(),
    }
}

impl Run<'_> {
    /// The gateway has checked the patterns.
    pub(crate) fn scope(&self) -> Scope {
        let site = &self.work.site;
        Scope::parse(&site.include, &site.exclude, &site.rewrite).unwrap_or_default()
    }

    /// The tasks for an address that `source` led to.
    pub(crate) fn leads(&self, url: &Url, source: &Url, depth: Option<u32>, is_redirected: bool) -> Vec<Lead> {
        let site = &self.work.site;
        let is_as_safe = url.scheme() == source.scheme() || url.scheme() == "https";
        let is_same_server = (url.host(), url.port()) == (source.host(), source.port()) && is_as_safe;
        let task = Task {
            page: Some(Page { url: url.to_string(), ..Page::default() }),
            is_foreign: self.work.task.is_foreign || !is_same_server,
            is_found: true,
            is_redirected,
            depth,
            ..Task::default()
        };
        let similar = || Some(shape(url)).and_then(|shape| Some((Group::Similar(shape.template), shape.cap? as u32)));
        let group = match (depth, route(url)) {
            (None | Some(0), _) => None,
            _ if site.max_depth.is_some() && depth > site.max_depth => Some((Group::Similar(String::new()), 0)),
            // The address that moved here has taken the place in its route.
            (_, Some(route)) if site.per_route() > 0 && !is_redirected => {
                Some((Group::Route(format!("{}{route}", url.origin().ascii_serialization())), site.per_route()))
            }
            _ => similar(),
        };
        Lead { task: Some(task), identity: Some(page_key(url)), group }.at_each(site)
    }

    pub(crate) async fn follow_links(
        &self,
        links: &[Link],
        result: &mut PageResult,
        login: Option<&LoginState>,
    ) -> Vec<Lead> {
        let (Some(depth), Ok(here)) = (self.work.task.depth, Url::parse(&self.work.request.url)) else {
            return Vec::new();
        };
        let (scope, robots) = (self.scope(), self.robots(&here, login).await);
        let (mut leads, mut seen, mut skipped) = (Vec::new(), HashSet::new(), BTreeMap::new());
        let links = links.iter().filter_map(|link| Some((Url::parse(&link.url).ok()?, link)));
        let judge = |url: &Url, link: &Link, scope: &Scope, robots: &Robots| {
            let Link { names, guard, download, rel, .. } = link;
            follow(&crawl::Link { url, names, guard: *guard, download: *download, rel }, &here.origin(), scope, robots)
        };
        let judged: Vec<_> = links.map(|(url, link)| (judge(&url, link, &scope, &robots), url, link)).collect();
        // An icon without a name may lead to the same place as the link that says "Log out".
        let acts =
            |judged: &Result<Url, Skip>| matches!(judged, Err(Skip::LogsOut | Skip::Destructive | Skip::Confirms));
        seen.extend(judged.iter().filter(|(judged, ..)| acts(judged)).map(|(_, url, _)| page_key(url)));
        seen.insert(page_key(&here));
        let (unbounded, mut obstacle) = (Scope { rewrite: scope.rewrite.clone(), ..Scope::default() }, None);
        for (judged, url, link) in judged {
            if let Err(skip @ (Skip::Robots | Skip::OutOfScope)) = judged
                && judge(&url, link, &unbounded, &Robots::default()).is_ok_and(|next| !seen.contains(&page_key(&next)))
            {
                obstacle.get_or_insert(skip);
            }
            match judged {
                Ok(next) if seen.insert(page_key(&next)) => {
                    leads.extend(self.leads(&next, &here, Some(depth + 1), false))
                }
                Ok(_) | Err(Skip::NotWeb | Skip::OtherOrigin | Skip::OutOfScope | Skip::TooLong) => {}
                Err(skip) => drop(skipped.insert(String::from(url), skip.to_string())),
            }
        }
        let is_stopped = depth == 0 && leads.is_empty() && self.work.site.max_depth != Some(0);
        let obstacle = obstacle.filter(|_| is_stopped).map(|skip| way_out(skip, &robots));
        let redactor = Redactor::new(&self.work.request, login);
        let skipped = skipped.into_iter().take(MAX_SKIPPED).map(|(mut url, reason)| {
            redactor.address(&mut url);
            Skipped { url, reason }
        });
        let analysis = result.analysis.get_or_insert_default();
        analysis.skipped = skipped.collect();
        let of_routes = leads.iter().filter(|lead| matches!(lead.group, Some((Group::Route(_), _))));
        let mut of_routes: Vec<_> =
            of_routes.filter_map(|lead| Some(lead.task.as_ref()?.page.as_ref()?.url.clone())).collect();
        of_routes.dedup();
        of_routes.truncate(MAX_SKIPPED);
        of_routes.iter_mut().for_each(|url| redactor.address(url));
        analysis.onward = Some(Onward { goes_on: !leads.is_empty(), obstacle, of_routes });
        leads
    }

    /// A crawl goes on wherever its start leads. Any other page must stay within the crawl's bounds.
    pub(crate) async fn follow_redirect(
        &self,
        to: &Url,
        result: &mut PageResult,
        login: Option<&LoginState>,
    ) -> Vec<Lead> {
        let (depth, Ok(here)) = (self.work.task.depth, Url::parse(&self.work.request.url)) else { return Vec::new() };
        let next = match depth {
            Some(0) => Ok(to.clone()),
            _ => follow(&crawl::Link::bare(to), &here.origin(), &self.scope(), &self.robots(&here, login).await),
        };
        let mut reason =
            format!("redirects to {to}{}", next.as_ref().err().map(|skip| format!(": {skip}")).unwrap_or_default());
        Redactor::new(&self.work.request, login).text(&mut reason);
        (result.error, result.analysis, result.skipped) = (None, None, Some(reason));
        next.map(|next| self.leads(&next, &here, depth, true)).unwrap_or_default()
    }

    /// The task for the canonical address of a page, if the crawl may go there and the page is its copy.
    pub(crate) async fn follow_canonical(
        &self,
        (original, title): (&Url, &str),
        result: &mut PageResult,
        login: Option<&LoginState>,
    ) -> Option<Vec<Lead>> {
        let here = Url::parse(&self.work.request.url).ok()?;
        follow(&crawl::Link::bare(original), &here.origin(), &self.scope(), &self.robots(&here, login).await).ok()?;
        let (tab, limit) = (self.tab_for_files(login).await.ok()?, self.worker.scanner.limit(&self.work.policy));
        let served = timeout(limit, tab.download(original.as_str(), MAX_MARKUP_BYTES)).await.ok()?.ok()?;
        let is_there = served.status == 200 && served.url == original.as_str();
        if !is_there || !canonical::is_copy(&here, title, original, &String::from_utf8_lossy(&served.body)) {
            return None;
        }
        let mut reason = format!("a copy of {original}, its canonical address");
        Redactor::new(&self.work.request, login).text(&mut reason);
        (result.error, result.analysis, result.skipped) = (None, None, Some(reason));
        // It takes the place of its copy, under any cap.
        Some(
            self.leads(original, &here, self.work.task.depth, true)
                .into_iter()
                .map(|lead| Lead { group: None, ..lead })
                .collect(),
        )
    }

    /// Fetched once for the scan. A site that has none forbids nothing, and one that fails to give it everything.
    async fn robots(&self, page: &Url, login: Option<&LoginState>) -> Robots {
        let read = async {
            let address = page.join("/robots.txt").ok().filter(|_| !self.work.site.ignore_robots)?;
            let mut note = self.note(address.as_str());
            if let Some(known) = note.read().await.ok()? {
                return Some(known);
            }
            let tab = self.tab_for_files(login).await.ok()?;
            let file = match self.fetch(&tab, &address, MAX_ROBOTS_BYTES).await.ok()? {
                Err(why) if why.is_outage() => Robots::file_for_outage(&why.to_string()),
                fetched => fetched.unwrap_or_default(),
            };
            let _ = note.write(file.clone(), Keep::WithJob(&self.attempt.claim.job)).await;
            Some(file)
        };
        read.await.map(|file| Robots::new(&file)).unwrap_or_default()
    }
}
