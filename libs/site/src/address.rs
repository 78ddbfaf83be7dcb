//! Web addresses as people type them.

use url::{Host, Url};

use crate::text::{decoded, words};

pub const MAX_URL_BYTES: usize = 8 * 1024;

pub fn is_web(url: &Url) -> bool {
    // The URL standard lets commas, quotes and the like into a host; no real one has them.
    let is_host = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    matches!(url.scheme(), "http" | "https") && url.domain().is_none_or(is_host)
}

/// An address that starts with `http://` or `https://`.
pub fn absolute(text: &str) -> Option<Url> {
    let has_one_scheme =
        regex!(r"(?i)^https?://[^/]").is_match(text) && !regex!(r"(?i)^https?://https?:?//|\shttps?://").is_match(text);
    has_one_scheme.then(|| Url::parse(text).ok()).flatten().filter(is_web)
}

/// Also `example.org/contact` or `localhost:3000`, but no word, number or file name.
pub fn typed(text: &str) -> Option<Url> {
    absolute(text).or_else(|| {
        let authority = text.split(['/', '?', '#']).next().filter(|authority| !authority.contains('@'))?;
        let url = absolute(&format!("http://{text}")).filter(|_| !authority.is_empty())?;
        let is_host = match url.host()? {
            Host::Domain(name) => match name.rsplit_once('.') {
                Some((_, top)) => {
                    regex!("^([a-z]{2,}|xn--.+)$").is_match(top)
                        && !regex!("^(html?|php|aspx?|jsp|txt|csv|tsv|xlsx?|xml|json|pdf)$").is_match(top)
                }
                None => name == "localhost" || regex!(r":[0-9]+$").is_match(authority),
            },
            Host::Ipv4(_) => authority.matches('.').count() == 3,
            Host::Ipv6(_) => true,
        };
        is_host.then_some(url)
    })
}

/// The fragment, where it names a page of a single-page application. An empty route is the document itself.
pub fn hash_route(url: &Url) -> Option<&str> {
    url.fragment().filter(|route| route.starts_with(['/', '!']) && !matches!(*route, "/" | "!" | "!/"))
}

/// The words of each path segment, query name and query value, hash route included, without file extensions.
pub fn parts(url: &Url) -> Vec<String> {
    let pieces = [url.path(), url.query().unwrap_or_default(), hash_route(url).unwrap_or_default()];
    let pieces = pieces.into_iter().flat_map(|piece| piece.split(['/', '?', '&', '=', ';']));
    let stem = |piece| words(&regex!(r"(?i)\.(x?html?|php|aspx?|jsp|do|action|cgi)$").replace(&decoded(piece), ""));
    pieces.map(stem).filter(|part| !part.is_empty()).collect()
}
