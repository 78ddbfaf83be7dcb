//! Compares a page with the others of its site in the sample.
//!
//! A difference is only a suspicion: a site may have several sets of pages, each with its own navigation.

use a11yfarm_proto::{Item, Subject};
use url::Url;

use super::{across::shares_template, check::Check, inventory::Set, page::Page, plan::Compared};

/// How many other pages each one is compared with.
const MAX_PEERS: usize = 30;
/// A smaller shift, in pixels, leaves a thing in the same place for its user.
const SHIFT: f64 = 200.0;

pub struct Sample<'a> {
    pub page: &'a Page<'a>,
    /// Those that may be quoted on it.
    peers: Vec<&'a Page<'a>>,
    /// All the others of its site.
    pub others: Vec<&'a Page<'a>>,
}

impl<'a> Sample<'a> {
    pub fn around(page: &'a Page<'a>, pages: &'a [Page<'a>]) -> Self {
        let origin = |page: &Page| Url::parse(&page.scanned.url).ok().map(|url| url.origin());
        let is_other = |other: &&Page| other.scanned.url != page.scanned.url && origin(other) == origin(page);
        let others: Vec<_> = pages.iter().filter(is_other).collect();
        // What a logged-in page says is not quoted on a public one.
        let may_quote = |other: &&Page| page.scanned.analysis.is_private() || !other.scanned.analysis.is_private();
        Self { page, peers: others.iter().copied().filter(may_quote).take(MAX_PEERS).collect(), others }
    }

    /// What a check found on the pages that have the same menu, in the states of what lies around their content.
    pub fn in_shared_states(&self, check: &Check) -> Set {
        let alike = self.peers.iter().filter(|peer| shares_template(self.page, peer));
        let found = alike.flat_map(|peer| peer.findings.in_site_wide_states(check));
        let mut set = Set::default();
        // Its picture is on the other page.
        found.for_each(|item| set.merge(Set::from_iter([Item { rect: None, ..item }])));
        set
    }

    /// The page's elements that are at odds with another page.
    pub fn flagged(&self, compared: Compared) -> Set {
        let subject = subject_of(compared);
        let is_at_odds = |item: &Item, peer: &Page| match compared {
            Compared::Title => peer.scanned.analysis.title == self.page.scanned.analysis.title,
            Compared::Labels => is_relabelled(item, peer.inventory.items(subject)),
            _ => has_moved(item, peer.inventory.items(subject)),
        };
        let flag = |item: &Item| Some(on_page(item.clone(), self.peers.iter().find(|peer| is_at_odds(item, peer))?));
        self.page.inventory.items(subject).iter().filter_map(flag).collect()
    }

    /// Where the other pages place the same things.
    pub fn elsewhere(&self, compared: Compared) -> Set {
        if matches!(compared, Compared::Title | Compared::Labels) {
            return Set::default();
        }
        let seen = |peer: &&'a Page<'a>| {
            let peer = *peer;
            peer.inventory.items(subject_of(compared)).iter().map(move |item| seen_on(item, peer))
        };
        self.peers.iter().flat_map(seen).collect()
    }
}

fn subject_of(compared: Compared) -> Subject {
    match compared {
        Compared::Title => Subject::TopTitle,
        Compared::Labels => Subject::Fields,
        Compared::Menus => Subject::TopMenus,
        Compared::Search => Subject::TopSearch,
        Compared::SiteMapLinks => Subject::TopSiteMapLinks,
        Compared::SkipLinks => Subject::TopSkipLinks,
    }
}

fn on_page(mut item: Item, peer: &Page) -> Item {
    item.facts.insert("otherPage".into(), peer.scanned.url.clone());
    item
}

/// An element of another page, which can be neither selected nor cropped on this one.
fn seen_on(item: &Item, peer: &Page) -> Item {
    let mut facts = item.facts.clone();
    facts.extend(item.rect.map(|rect| ("position".into(), format!("x {:.0}, y {:.0}", rect.x, rect.y))));
    on_page(Item { facts, ..Item::default() }, peer)
}

fn is_relabelled(field: &Item, others: &[Item]) -> bool {
    let name = |item: &Item| item.fact("name").to_lowercase();
    let mut twins = others.iter().filter(|other| other.fact("purpose") == field.fact("purpose")).peekable();
    !field.fact("purpose").is_empty() && twins.peek().is_some() && twins.all(|twin| name(twin) != name(field))
}

/// The links of one menu that the other has too, in the order of the first.
fn shared_links<'a>(menu: &'a Item, other: &Item) -> Vec<&'a str> {
    let links = menu.fact("links").split(" | ").filter(|link| !link.is_empty());
    links.filter(|link| other.fact("links").split(" | ").any(|theirs| theirs == *link)).collect()
}

/// Whether they are the same menu, link or field.
pub fn are_twins(item: &Item, other: &Item) -> bool {
    match item.fact("links") {
        "" => other.fact("links").is_empty() && other.fact("name") == item.fact("name"),
        links => shared_links(item, other).len() * 2 > links.split(" | ").count(),
    }
}

pub fn is_in_place(item: &Item, other: &Item) -> bool {
    // Below the top of the page, the height of the content decides where things fall.
    let shifted = item.rect.zip(other.rect).is_some_and(|(here, there)| {
        (here.x - there.x).abs() > SHIFT || (here.y.min(there.y) < SHIFT && (here.y - there.y).abs() > SHIFT)
    });
    !shifted && item.fact("side") == other.fact("side") && shared_links(item, other) == shared_links(other, item)
}

/// Whether the other page has the same thing, and nowhere in the same place and order.
fn has_moved(item: &Item, others: &[Item]) -> bool {
    let mut twins = others.iter().filter(|other| are_twins(item, other)).peekable();
    twins.peek().is_some() && !twins.any(|twin| is_in_place(item, twin))
}
