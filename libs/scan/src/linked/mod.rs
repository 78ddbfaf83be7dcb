//! Follows the links of an audited page that may lead to a document, and those to and from a site map.
//!
//! A link that may act is never followed. On a private page, where any address might act for its user, only one that
//! ends like a file is. A link that was not followed stays a question.

mod pdf;

use std::{collections::HashMap, time::Duration};

use a11yfarm_browser::{Download, Tab};
use a11yfarm_proto::{AnalyzeResponse, Item, Listing, Subject};
use a11yfarm_site::{crawl, is_same_site, not_a_page, secret::secrets_in};
use tokio::{
    task::spawn_blocking,
    time::{Instant, timeout_at},
};
use url::Url;

use crate::{
    arrive,
    finding::{CANT_TELL, Element, Finding},
    landing::Link,
    survey::Surveyor,
};
use pdf::Pdf;

const RULE: &str = "rgaa/linked-file";
/// For one page.
const MAX_FOLLOWED: usize = 200;
const MAX_FILE_BYTES: usize = 30 << 20;
const LINK_LIMIT: Duration = Duration::from_secs(10);

/// What an address gave.
struct Target {
    status: u32,
    media_type: String,
    pdf: Option<Pdf>,
}

impl Target {
    async fn of(Download { status, media_type, body, .. }: Download) -> Self {
        let pdf = spawn_blocking(move || Pdf::read(&body)).await.ok().flatten();
        Self { status, media_type, pdf }
    }

    fn is_missing(&self) -> bool {
        matches!(self.status, 404 | 410)
    }

    fn is_no_document(&self) -> bool {
        let is_web = self.media_type.contains("html") || self.media_type.starts_with("image/");
        self.is_missing() || (self.status == 200 && is_web)
    }

    /// Writes what it is beside a link to it, and gives the key of what is wrong with a document.
    fn describe(&self, link: &mut Item) -> Option<&'static str> {
        link.set_fact("status", self.status);
        link.set_fact("mediaType", &self.media_type);
        let Pdf { is_tagged, title, language, pages } = self.pdf.as_ref()?;
        link.set_fact("document", true);
        link.set_fact("tagged", is_tagged);
        link.set_fact("pages", pages);
        link.set_fact("documentTitle", if title.is_empty() { "false" } else { title });
        link.set_fact("documentLanguage", if language.is_empty() { "false" } else { language });
        match is_tagged {
            true => (title.is_empty() || language.is_empty()).then_some("pdf-incomplete"),
            false => Some("pdf-untagged"),
        }
    }
}

struct Follower<'a> {
    surveyor: &'a Surveyor<'a>,
    page: Url,
    links: &'a [Link],
    is_private: bool,
    deadline: Instant,
    tab: Option<Tab>,
    known: HashMap<Url, Option<Target>>,
}

impl Follower<'_> {
    fn may_follow(&self, url: &Url) -> bool {
        let is_file = not_a_page(url).is_some();
        let is_own = is_same_site(url, &self.page);
        let mut links = self.links.iter().filter(|link| link.url == url.as_str()).peekable();
        let acts =
            |link: &Link| crawl::Link { names: &link.names, guard: link.guard, ..crawl::Link::bare(url) }.may_act();
        let is_inert = links.peek().is_some() && !links.any(acts) && secrets_in(url.as_str()).is_empty();
        is_inert && matches!(url.scheme(), "http" | "https") && (is_file || (is_own && !self.is_private))
    }

    async fn fetch(&mut self, url: &Url) -> Option<Target> {
        let Surveyor { request, policy, within, .. } = *self.surveyor;
        let tab = match self.tab.take() {
            Some(tab) => tab,
            None => {
                let tab = within.crew?.fresh_tab().await.ok()?;
                arrive::prepare(&tab, request, policy, within.login).await.ok()?;
                tab
            }
        };
        let may_be_pdf =
            |kind: &str| kind.is_empty() || ["pdf", "octet-stream", "download"].iter().any(|part| kind.contains(part));
        // After a failure or a time-out, the next link gets another tab.
        let download = tab.download_if(url.as_str(), MAX_FILE_BYTES, may_be_pdf).await.ok()?;
        self.tab = Some(tab);
        Some(Target::of(download).await)
    }

    async fn target_of(&mut self, link: &Item) -> Option<&Target> {
        let mut url = Url::parse(link.fact("url")).ok().filter(|url| self.may_follow(url))?;
        url.set_fragment(None);
        if !self.known.contains_key(&url) && self.known.len() < MAX_FOLLOWED && Instant::now() < self.deadline {
            let end = self.deadline.min(Instant::now() + LINK_LIMIT);
            let target = timeout_at(end, self.fetch(&url)).await.ok().flatten();
            self.known.insert(url.clone(), target);
        }
        self.known.get(&url)?.as_ref()
    }

    /// Takes out of the listing what proves to be no document.
    async fn documents(&mut self, listing: &mut Listing, suspects: &mut Vec<(&'static str, Item)>) {
        for mut link in std::mem::take(&mut listing.items) {
            if let Some(target) = self.target_of(&link).await {
                // A page may hand over the file that its link announces.
                if target.is_no_document() && link.fact("namesDocument").is_empty() {
                    listing.count -= 1;
                    continue;
                }
                suspects.extend(target.describe(&mut link).map(|key| (key, link.clone())));
            }
            listing.items.push(link);
        }
    }

    async fn site_map(&mut self, listing: &mut Listing, suspects: &mut Vec<(&'static str, Item)>) {
        for link in &listing.items {
            if let Some(target) = self.target_of(link).await.filter(|target| target.is_missing()) {
                let mut link = link.clone();
                target.describe(&mut link);
                suspects.push(("site-map-link-dead", link));
            }
        }
    }
}

/// `links` are those of the top document, with what tells an action.
pub async fn follow(surveyor: &Surveyor<'_>, links: &[Link], response: &mut AnalyzeResponse) {
    let is_private = response.is_private();
    let (Ok(page), Some(observed)) = (Url::parse(&response.page_url), &mut response.observed) else { return };
    let Some(top) = observed.frames.first_mut() else { return };
    let deadline = surveyor.deadline();
    let mut follower = Follower { surveyor, page, links, is_private, deadline, tab: None, known: HashMap::new() };
    let is_site_map = top.listings.iter().any(|it| it.subject() == Subject::TopMaybeSiteMap && it.count > 0);
    let mut suspects = Vec::new();
    if let Some(listing) = top.listing_mut(Subject::OfficeDocuments) {
        follower.documents(listing, &mut suspects).await;
    }
    for link in top.listing_mut(Subject::TopSiteMapLinks).into_iter().flat_map(|listing| &mut listing.items) {
        if let Some(target) = follower.target_of(link).await.filter(|target| target.is_missing()) {
            target.describe(link);
        }
    }
    if let Some(listing) = top.listing_mut(Subject::Links).filter(|_| is_site_map) {
        follower.site_map(listing, &mut suspects).await;
    }
    for (key, Item { selector, html, rect, facts }) in suspects {
        let issue = surveyor.choice.judged(&Finding::new(RULE, key, CANT_TELL, &Element::at(selector, html)));
        observed.findings.extend(issue.map(|issue| a11yfarm_proto::Issue { rect, facts, ..issue }));
    }
}
