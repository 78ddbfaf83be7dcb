//! Which addresses belong to a scan, and on which host they are fetched.

use std::str::FromStr;

use regex::Regex;
use url::{Host, Position, Url};

use crate::{
    Error,
    address::{absolute, hash_route},
    text::{decoded, shown},
};

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    pub rewrite: Vec<Rewrite>,
}

impl Scope {
    /// An error comes with the name of the list at fault.
    pub fn parse(include: &[String], exclude: &[String], rewrite: &[String]) -> Result<Self, (&'static str, Error)> {
        fn all<T: FromStr<Err = Error>>(name: &'static str, texts: &[String]) -> Result<Vec<T>, (&'static str, Error)> {
            texts.iter().map(|text| text.parse().map_err(|error| (name, error))).collect()
        }
        Ok(Self {
            include: all("include", include)?,
            exclude: all("excludeUrls", exclude)?,
            rewrite: all("rewrite", rewrite)?,
        })
    }

    /// Whether no `exclude` matches and, if there is any `include`, one does. Ask after rewriting.
    pub fn allows(&self, url: &Url) -> bool {
        let any = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(url));
        (self.include.is_empty() || any(&self.include)) && !any(&self.exclude)
    }

    /// The address after the first `FROM=TO` that names its host, or else after the first bare `TO`.
    pub fn rewritten(&self, url: &Url) -> Url {
        let any_host = || self.rewrite.iter().find(|rule| rule.from.is_none());
        self.rule_naming(url).or_else(any_host).map_or_else(|| url.clone(), |rule| rule.apply(url))
    }

    /// Leaves out a bare `TO`, which would turn a crawl's links to other sites into pages of this one.
    pub(crate) fn rewritten_link(&self, url: &Url) -> Url {
        self.rule_naming(url).map_or_else(|| url.clone(), |rule| rule.apply(url))
    }

    fn rule_naming(&self, url: &Url) -> Option<&Rewrite> {
        let names = |from: &Url| from.host() == url.host() && from.port().is_none_or(|port| url.port() == Some(port));
        self.rewrite.iter().find(|rule| rule.from.as_ref().is_some_and(names))
    }
}

/// A glob or a regular expression. Letter case counts; escapes such as `%C3%A9` may be written either way.
///
/// In a glob, `*` stands for any text, slashes included, and every other character for itself. "The path" below is
/// the path with its query and hash route.
///
/// | Pattern | Matches |
/// |---|---|
/// | `/blog`, `/*/edit`, `*.php` | The path from its start up to its end or to a `/`, `?`, `&` or `#`: so `/blog/a` and `/blog?p=2`, not `/blogs` |
/// | `/blog/` | Every path that starts so; but `/` alone is the home page |
/// | `https://example.org/blog`, `example.org/blog` | The same, on the whole address |
/// | `print`, `?sort=` | Anywhere in the path |
/// | `re:^/(fr\|en)/` | Searched for in the path, and in the whole address |
#[derive(Clone, Debug)]
pub struct Pattern {
    regex: Regex,
    on_path: bool,
    on_address: bool,
}

impl Pattern {
    pub fn matches(&self, url: &Url) -> bool {
        let route = hash_route(url).map(|route| format!("#{route}")).unwrap_or_default();
        let path = format!("{}{route}", &url[Position::BeforePath..Position::AfterQuery]);
        let is_match = |text: &str| self.regex.is_match(text) || self.regex.is_match(&decoded(text));
        let host = &url[Position::BeforeHost..Position::AfterPort];
        (self.on_path && is_match(&path)) || (self.on_address && is_match(&format!("{}://{host}{path}", url.scheme())))
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self, Error> {
        let source = source.trim();
        let refuse = |why: &str| Error(format!("the pattern \"{}\" {why}", shown(source)));
        let (expression, on_path, on_address) = match source.strip_prefix("re:") {
            _ if matches!(source, "" | "re:") => return Err(refuse("is empty; write one such as /blog/*")),
            Some(expression) => (expression.to_owned(), true, true),
            None if regex!(r"^\^|^\.\*|\\|\$$|\(.*\|.*\)").is_match(source) => {
                return Err(refuse("looks like a regular expression; put re: in front of it"));
            }
            None => {
                let has_scheme = regex!(r"^[a-z*]+://").is_match(source);
                let has_host = regex!(r"^([\w-]+(\.[\w-]+)*\.[a-z]{2,}|localhost)(:[0-9]+)?/").is_match(source);
                let body = source.split('*').map(regex::escape).collect::<Vec<_>>().join(".*");
                let start = if has_host { "^https?://" } else { "^" };
                let expression = match source {
                    "/" => r"^/($|\?)".to_owned(),
                    _ if !(has_scheme || has_host || source.starts_with(['/', '*'])) => body,
                    _ if source.ends_with(['/', '?', '=']) => format!("{start}{body}"),
                    _ => format!("{start}{body}($|[/?&#])"),
                };
                (format!("(?s){expression}"), !(has_scheme || has_host), has_scheme || has_host)
            }
        };
        let regex = Regex::new(&expression).map_err(|error| {
            let cause = shown(error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: "));
            refuse(&format!("is not a valid regular expression: {cause}"))
        })?;
        Ok(Self { regex, on_path, on_address })
    }
}

/// `FROM=TO`, or `TO` alone for every host; each side is `[scheme://]host[:port]`.
///
/// `FROM` matches either scheme, and any port unless it gives one. A `TO` without a scheme keeps that of the address,
/// except on a loopback host, where it means http.
#[derive(Clone, Debug)]
pub struct Rewrite {
    from: Option<Url>,
    to: Url,
    keeps_scheme: bool,
}

impl Rewrite {
    fn apply(&self, url: &Url) -> Url {
        let scheme = if self.keeps_scheme { url.scheme() } else { self.to.scheme() };
        let host = &self.to[Position::BeforeHost..Position::AfterPort];
        Url::parse(&format!("{scheme}://{host}{}", &url[Position::BeforePath..])).unwrap_or_else(|_| url.clone())
    }
}

impl FromStr for Rewrite {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self, Error> {
        let host = |side: &str| {
            let side = side.trim();
            let url = if side.contains("://") { absolute(side) } else { absolute(&format!("http://{side}")) };
            let is_bare = |url: &Url| &url[Position::BeforePath..] == "/" && !side.contains('@');
            url.filter(is_bare).ok_or_else(|| {
                Error(format!(
                    "\"{}\" is not a host; write FROM=TO or TO with no path or password, \
                     such as www.example.org=https://staging.example.org",
                    shown(side)
                ))
            })
        };
        let (from, typed_to) = source.split_once('=').map_or((None, source), |(from, to)| (Some(from), to));
        let to = host(typed_to)?;
        let is_loopback = to.host().is_some_and(|host| match host {
            Host::Domain(name) => name.rsplit('.').next() == Some("localhost"),
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        });
        Ok(Self { from: from.map(host).transpose()?, to, keeps_scheme: !typed_to.contains("://") && !is_loopback })
    }
}
