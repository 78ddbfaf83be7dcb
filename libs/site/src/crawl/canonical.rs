//! Whether a page that names another address as canonical is a copy of it. Sites get that wrong in ways that would
//! lose pages: an application names its root on every route, a list its first page, a template one page for all.

use url::Url;

use crate::{address::hash_route, is_same_place, page_key, text::words};

/// The address that may stand for `here`, on its own origin: staging names production's.
pub fn original(here: &Url, canonical: &str) -> Option<Url> {
    let named = Url::parse(canonical).ok().filter(crate::is_web)?;
    let mut original = here.clone();
    original.set_path(named.path());
    original.set_query(named.query());
    original.set_fragment(None);
    let below = format!("{}/", original.path().trim_end_matches('/'));
    let is_above = here.path().starts_with(&below) && !is_same_place(here, &original);
    let is_later_page =
        regex!(r"(?i)(^|&)(p|pg|\w*page\w*|start|offset|cursor|after)=").is_match(here.query().unwrap_or_default());
    let differs = page_key(here) != page_key(&original);
    (differs && !is_above && !is_later_page && hash_route(here).is_none()).then_some(original)
}

/// `served` is the markup at `original`, and `title` that of the page at `here`.
pub fn is_copy(here: &Url, title: &str, original: &Url, served: &str) -> bool {
    let link = regex!(r#"(?i)<link\b[^>]*\brel=["']?canonical[^>]*>"#).find(served);
    let href = link.and_then(|link| regex!(r#"(?i)\bhref=["']?([^"'\s>]+)"#).captures(link.as_str()));
    let named = href.and_then(|href| original.join(&html_escape::decode_html_entities(&href[1])).ok());
    let names_another = named.is_some_and(|named| self::original(original, named.as_str()).is_some());
    let served_title = regex!(r"(?is)<title[^>]*>(.*?)</title>").captures(served);
    let has_its_title =
        served_title.is_some_and(|it| words(&html_escape::decode_html_entities(&it[1])) == words(title));
    let is_respelling = is_same_place(here, original) && here.query() == original.query();
    !names_another && (has_its_title || is_respelling)
}
