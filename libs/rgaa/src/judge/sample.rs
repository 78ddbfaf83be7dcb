//! Sets that compare a page with the others of its site in the sample.
//!
//! They raise suspicions only: a site may have several sets of pages, each with its own navigation.

use url::Url;

use crate::judge::{
    Item, Observation,
    sets::{Set, Sets, fact},
};

const NAVIGATION: [&str; 4] = ["top-menus", "top-search", "top-site-map-links", "top-skip-links"];
/// How many other pages each one is compared with.
const MAX_PEERS: usize = 30;
/// A smaller shift, in pixels, leaves a thing in the same place for its user.
const SHIFT: f64 = 200.0;

struct Peer<'a> {
    page: &'a Observation,
    sets: &'a Sets,
}

pub fn add(sets: &mut [Sets], pages: &[Observation]) {
    let origins: Vec<_> = pages.iter().map(|page| Url::parse(&page.url).ok().map(|url| url.origin())).collect();
    for (at, page) in pages.iter().enumerate() {
        let others = (0..pages.len()).filter(|&other| origins[other] == origins[at] && pages[other].url != page.url);
        // What a logged-in page says is not quoted on a public one.
        let others = others.filter(|&other| page.logged_in || !pages[other].logged_in).take(MAX_PEERS);
        let peers: Vec<_> = others.map(|other| Peer { page: &pages[other], sets: &sets[other] }).collect();
        for (name, set) in compare(page, &sets[at], &peers) {
            sets[at].insert(name, set);
        }
    }
}

fn compare(page: &Observation, own: &Sets, peers: &[Peer]) -> Vec<(String, Set)> {
    let flag = |name: &str, differs: &dyn Fn(&Item, &Peer) -> bool| -> Set {
        let flagged = |item: &Item| Some(on_page(item.clone(), peers.iter().find(|peer| differs(item, peer))?));
        own.items(name).iter().filter_map(flagged).collect()
    };
    let mut found = vec![
        ("title-shared".to_owned(), flag("top-title", &|_, peer| peer.page.title == page.title)),
        ("label-varies".to_owned(), flag("fields", &|field, peer| is_relabelled(field, peer.sets.items("fields")))),
    ];
    for name in NAVIGATION {
        found.push((format!("moved/{name}"), flag(name, &|item, peer| has_moved(item, peer.sets.items(name)))));
        let elsewhere = peers.iter().flat_map(|peer| peer.sets.items(name).iter().map(move |item| seen_on(item, peer)));
        found.push((format!("sample/{name}"), own.items(name).iter().cloned().chain(elsewhere).collect()));
    }
    found
}

fn on_page(mut item: Item, peer: &Peer) -> Item {
    item.facts.insert("otherPage".into(), peer.page.url.clone());
    item
}

/// An element of another page, which can be neither selected nor cropped on this one.
fn seen_on(item: &Item, peer: &Peer) -> Item {
    let mut facts = item.facts.clone();
    facts.extend(item.rect.map(|rect| ("position".into(), format!("x {:.0}, y {:.0}", rect.x, rect.y))));
    on_page(Item { facts, ..Item::default() }, peer)
}

fn is_relabelled(field: &Item, others: &[Item]) -> bool {
    let name = |item: &Item| fact(item, "name").to_lowercase();
    let mut twins = others.iter().filter(|other| fact(other, "purpose") == fact(field, "purpose")).peekable();
    !fact(field, "purpose").is_empty() && twins.peek().is_some() && twins.all(|twin| name(twin) != name(field))
}

/// The links of one menu that the other has too, in the order of the first.
fn shared_links<'a>(menu: &'a Item, other: &Item) -> Vec<&'a str> {
    let links = fact(menu, "links").split(" | ").filter(|link| !link.is_empty());
    links.filter(|link| fact(other, "links").split(" | ").any(|theirs| theirs == *link)).collect()
}

/// Whether the other page has the same thing, and nowhere in the same place and order.
fn has_moved(item: &Item, others: &[Item]) -> bool {
    let is_twin = |other: &&Item| match fact(item, "links") {
        "" => fact(other, "links").is_empty() && fact(other, "name") == fact(item, "name"),
        links => shared_links(item, other).len() * 2 > links.split(" | ").count(),
    };
    let is_in_place = |other: &Item| {
        // Below the top of the page, the height of the content decides where things fall.
        let shifted = item.rect.zip(other.rect).is_some_and(|(here, there)| {
            (here.x - there.x).abs() > SHIFT || (here.y.min(there.y) < SHIFT && (here.y - there.y).abs() > SHIFT)
        });
        !shifted && fact(item, "side") == fact(other, "side") && shared_links(item, other) == shared_links(other, item)
    };
    let mut twins = others.iter().filter(is_twin).peekable();
    twins.peek().is_some() && !twins.any(is_in_place)
}
