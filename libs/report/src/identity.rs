//! What makes a page the same page in another scan.

use a11yfarm_proto::Conditions;
use a11yfarm_site::secret;
use url::{Position, Url};

use crate::Viewport;

pub struct Address {
    /// With the port, unless that is the scheme's own.
    pub host: String,
    pub path: String,
    /// Path, query and hash route.
    pub route: String,
}

impl Address {
    pub fn of(address: &str) -> Self {
        let parse = |address: &str| Url::parse(address).ok().filter(Url::has_host);
        // As on the command line, http is assumed.
        let Some(url) = parse(address).or_else(|| parse(&format!("http://{address}"))) else {
            return Self { host: String::new(), path: address.into(), route: address.into() };
        };
        let is_route = url.fragment().is_some_and(|hash| hash.starts_with('!') || hash.contains('/'));
        let end = if is_route { Position::AfterFragment } else { Position::AfterQuery };
        Self {
            host: url[Position::BeforeHost..Position::AfterPort].into(),
            path: url.path().into(),
            route: url[Position::BeforePath..end].into(),
        }
    }
}

/// Without its tokens, which change from one scan to the next.
pub fn route_of(url: &str) -> String {
    let route = Address::of(url).route;
    // A story is the same wherever its Storybook is published.
    let start = route.find("/iframe.html?id=").filter(|_| route.contains("viewMode=story")).unwrap_or(0);
    secret::redacted(&route[start..])
}

/// Without scheme and host, so that staging compares with production.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    pub route: String,
    pub name: Option<String>,
    pub setting: Setting,
}

/// The window and the visitor that a page was scanned with. What is so by default is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Setting {
    pub viewport: Option<Viewport>,
    pub conditions: Option<Conditions>,
}

impl Setting {
    pub fn new(viewport: Option<Viewport>, conditions: &Option<Conditions>) -> Self {
        let conditions = conditions.as_ref().and_then(Conditions::unusual);
        Self { viewport: viewport.filter(|viewport| *viewport != Viewport::DEFAULT), conditions }
    }
}

impl Identity {
    pub fn new(url: &str, name: &Option<String>, setting: Setting) -> Self {
        Self { route: route_of(url), name: name.clone().filter(|name| !name.is_empty()), setting }
    }
}
