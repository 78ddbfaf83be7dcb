//! Finds the addresses in a `urlset`, a `sitemapindex`, an RSS feed or an Atom feed.
//!
//! Elements are known by their place and local name, since sites misspell or omit the namespace.

use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_xml_entity,
    events::{BytesStart, Event},
};

use crate::{Error, text::shown};

const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Page,
    Child,
}
const HTML: &str = "this is an HTML page, not a sitemap (perhaps a login or error page); give the address of the XML \
                    sitemap, or the site's root to look for it";

struct Element {
    prefix: String,
    name: String,
}

impl Element {
    fn new(tag: &BytesStart) -> Self {
        let full = String::from_utf8_lossy(tag.name().into_inner()).to_ascii_lowercase();
        let (prefix, name) = full.split_once(':').unwrap_or(("", &full));
        Self { prefix: prefix.to_owned(), name: name.to_owned() }
    }
}

/// What the innermost open element gives the address of. `image:loc` and the like differ from their parent in prefix.
fn role(open: &[Element]) -> Option<Kind> {
    let [root, .., parent, element] = open else { return None };
    match (open.len(), root.name.as_str(), parent.name.as_str(), element.name.as_str()) {
        _ if parent.prefix != element.prefix => None,
        (3, "urlset" | "sitemapindex", "url", "loc") => Some(Kind::Page),
        (3, "urlset" | "sitemapindex", "sitemap", "loc") => Some(Kind::Child),
        (3 | 4, "rss" | "rdf", "item", "link") | (3, "feed", "entry", "link") => Some(Kind::Page),
        _ => None,
    }
}

pub fn read(text: &str, entry: &mut impl FnMut(Kind, &str)) -> Result<(), Error> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    // An unescaped `&` in a query is the commonest fault in sitemaps, and harmless.
    reader.config_mut().allow_dangling_amp = true;
    let (mut open, mut value, mut has_root) = (Vec::<Element>::new(), String::new(), false);
    loop {
        let event = reader.read_event().map_err(|error| {
            let before = text.bytes().take(reader.error_position() as usize);
            let line = before.filter(|byte| *byte == b'\n').count() + 1;
            Error(format!("the sitemap is not well-formed XML near line {line}: {}", shown(error.to_string())))
        })?;
        let is_address = role(&open).is_some();
        match event {
            Event::Start(tag) => {
                let element = Element::new(&tag);
                if open.is_empty() {
                    // Caches and hosts append their own markup to a finished sitemap.
                    match check_root(&element.name) {
                        Err(_) if has_root => return Ok(()),
                        checked => checked?,
                    }
                    has_root = true;
                } else if open.len() == MAX_DEPTH {
                    return Err(Error(format!("this is not a sitemap: its elements nest over {MAX_DEPTH} deep")));
                }
                open.push(element);
                if open[0].name == "feed"
                    && role(&open).is_some()
                    && let Some(href) = atom_page(&tag)
                {
                    entry(Kind::Page, &href);
                }
            }
            Event::End(_) => {
                if let Some(kind) = role(&open) {
                    if open[0].name != "feed" {
                        entry(kind, value.trim());
                    }
                    value.clear();
                }
                open.pop();
            }
            Event::Text(part) if is_address => value.push_str(&String::from_utf8_lossy(&part)),
            Event::CData(part) if is_address => value.push_str(&String::from_utf8_lossy(&part)),
            Event::GeneralRef(reference) if is_address => {
                let name = String::from_utf8_lossy(&reference);
                match (reference.resolve_char_ref(), resolve_xml_entity(&name)) {
                    (Ok(Some(character)), _) => value.push(character),
                    (_, Some(known)) => value.push_str(known),
                    _ => value.extend(["&", &name, ";"]),
                }
            }
            Event::DocType(doctype) => {
                let doctype = String::from_utf8_lossy(&doctype).to_ascii_lowercase();
                if doctype.trim_start().starts_with("html") && !has_root {
                    return Err(Error(HTML.into()));
                } else if doctype.contains("<!entity") {
                    return Err(Error("the sitemap declares XML entities, which are not expanded; remove them".into()));
                }
            }
            Event::Eof if has_root && open.is_empty() => return Ok(()),
            Event::Eof => return Err(Error("the sitemap is cut short: its XML does not end".into())),
            _ => {}
        }
    }
}

fn check_root(name: &str) -> Result<(), Error> {
    match name {
        "urlset" | "sitemapindex" | "rss" | "rdf" | "feed" => Ok(()),
        "html" | "head" | "body" | "meta" | "title" | "script" | "div" | "h1" | "p" | "br" => Err(Error(HTML.into())),
        other => Err(Error(format!(
            "this is not a sitemap: it starts with <{}>, not <urlset>, <sitemapindex>, <rss> or <feed>",
            shown(other)
        ))),
    }
}

/// The target of an entry's own link, as opposed to its enclosure, its comments or its editor.
fn atom_page(link: &BytesStart) -> Option<String> {
    let attribute = |name| {
        let attribute = link.try_get_attribute(name).ok()??;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0);
        Some(value.unwrap_or_else(|_| String::from_utf8_lossy(&attribute.value)).trim().to_owned())
    };
    attribute("href").filter(|_| attribute("rel").is_none_or(|rel| rel == "alternate"))
}
