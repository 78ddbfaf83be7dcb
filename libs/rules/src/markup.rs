//! An editable tree that writes back, byte for byte, whatever was not edited.

use std::fmt::{self, Display, Formatter};

/// What axe-core puts at the end of a shortened value, and in place of attributes that it leaves out.
pub const ELLIPSIS: &str = "...";

#[derive(Clone)]
pub enum Node {
    /// Text or a comment, as HTML.
    Raw(String),
    Element(Element),
}

#[derive(Clone)]
pub struct Attribute {
    pub name: String,
    pub value: String,
    pub html: String,
}

#[derive(Clone, PartialEq)]
pub enum End {
    Void,
    SelfClosed,
    Tag(String),
    Missing,
}

#[derive(Clone)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<Attribute>,
    pub children: Vec<Node>,
    /// The opening tag as it came, until an edit.
    pub start: Option<String>,
    pub end: End,
}

impl Node {
    pub fn text(text: &str) -> Self {
        Self::Raw(html_escape::encode_text(text).into_owned())
    }

    /// Without angle brackets, no text can end the comment.
    pub fn comment(text: &str) -> Self {
        Self::Raw(format!("<!-- {} -->", text.replace(['<', '>'], "")))
    }

    pub fn element(&self) -> Option<&Element> {
        if let Self::Element(element) = self { Some(element) } else { None }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Raw(html) if html.trim().is_empty() || html.trim_start().starts_with("<!--"))
    }
}

impl From<Element> for Node {
    fn from(element: Element) -> Self {
        Self::Element(element)
    }
}

impl Element {
    pub fn new(name: &str) -> Self {
        let void = matches!(name, "area" | "img" | "input" | "track");
        let end = if void { End::Void } else { End::Tag(format!("</{name}>")) };
        Self { name: name.into(), attributes: Vec::new(), children: Vec::new(), start: None, end }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.set(name, value);
        self
    }

    pub fn holding(mut self, child: impl Into<Node>) -> Self {
        self.children.push(child.into());
        self
    }

    pub fn saying(self, text: &str) -> Self {
        self.holding(Node::text(text))
    }

    /// `names` are separated by spaces.
    pub fn is(&self, names: &str) -> bool {
        names.split(' ').any(|name| name.eq_ignore_ascii_case(&self.name))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| attribute.value.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// A value that can be reused elsewhere: neither blank nor shortened.
    pub fn whole(&self, name: &str) -> Option<String> {
        let value = self.get(name)?.trim();
        (!value.is_empty() && !value.ends_with(ELLIPSIS)).then(|| value.to_owned())
    }

    pub fn role(&self) -> String {
        self.get("role").and_then(|roles| roles.split_whitespace().next()).unwrap_or_default().to_lowercase()
    }

    /// An empty value is written as a boolean attribute, except for `alt`.
    pub fn set(&mut self, name: &str, value: &str) {
        if self.get(name) != Some(value) {
            self.replace(name, name, value);
        }
    }

    /// Writes `name` where `old` stood.
    pub fn replace(&mut self, old: &str, name: &str, value: &str) {
        let html = match value {
            "" if name != "alt" => name.to_owned(),
            _ => format!("{name}=\"{}\"", html_escape::encode_double_quoted_attribute(value)),
        };
        let place = self.attributes.iter().position(|attribute| [old, name, ELLIPSIS].contains(&&*attribute.name));
        self.attributes.retain(|attribute| attribute.name != old && attribute.name != name);
        let attribute = Attribute { name: name.into(), value: value.into(), html };
        self.attributes.insert(place.unwrap_or(self.attributes.len()), attribute);
        self.start = None;
    }

    /// Keeps the descriptions that the element has.
    pub fn describe_by(&mut self, id: &str) {
        let ids = format!("{} {id}", self.get("aria-describedby").unwrap_or_default());
        self.set("aria-describedby", ids.trim());
    }

    /// `names` are separated by spaces.
    pub fn remove(&mut self, names: &str) {
        let count = self.attributes.len();
        self.attributes.retain(|attribute| !names.split(' ').any(|name| name == attribute.name));
        if self.attributes.len() < count {
            self.start = None;
        }
    }

    pub fn rename(&mut self, name: &str) {
        // Their content is text even where it looks like markup.
        if self.is("script style textarea title xmp iframe noembed noframes noscript plaintext") {
            self.edit_text(&mut |html| html.replace('<', "&lt;"));
        }
        if self.end != End::Missing {
            self.end = End::Tag(format!("</{name}>"));
        }
        self.name = name.into();
        self.start = None;
    }

    pub fn is_void(&self) -> bool {
        matches!(self.end, End::Void | End::SelfClosed)
    }

    pub fn is_empty(&self) -> bool {
        self.children.iter().all(Node::is_blank)
    }

    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.children.iter().filter_map(Node::element)
    }

    pub fn elements_mut(&mut self) -> impl Iterator<Item = &mut Element> {
        self.children.iter_mut().filter_map(|node| if let Node::Element(child) = node { Some(child) } else { None })
    }

    pub fn contains(&self, wanted: &impl Fn(&Element) -> bool) -> bool {
        self.elements().any(|child| wanted(child) || child.contains(wanted))
    }

    /// The first descendant that is wanted.
    pub fn find(&mut self, wanted: &impl Fn(&Element) -> bool) -> Option<&mut Element> {
        self.elements_mut().find_map(|child| if wanted(child) { Some(child) } else { child.find(wanted) })
    }

    /// Visits the element, then its descendants.
    pub fn walk(&mut self, visit: &mut impl FnMut(&mut Element)) {
        visit(self);
        self.elements_mut().for_each(|child| child.walk(visit));
    }

    /// Takes out the outermost descendants that are wanted.
    pub fn extract(&mut self, wanted: &impl Fn(&Element) -> bool) -> Vec<Element> {
        let mut taken = Vec::new();
        for node in std::mem::take(&mut self.children) {
            match node {
                Node::Element(child) if wanted(&child) => taken.push(child),
                Node::Element(mut child) => {
                    taken.extend(child.extract(wanted));
                    self.children.push(child.into());
                }
                raw => self.children.push(raw),
            }
        }
        taken
    }

    pub fn wrap_children(&mut self, mut wrapper: Element) {
        wrapper.children = std::mem::take(&mut self.children);
        self.children.push(wrapper.into());
    }

    /// The text that the element shows, with its white space collapsed.
    pub fn text(&self) -> String {
        self.preformatted_text().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn preformatted_text(&self) -> String {
        let mut text = String::new();
        self.gather_text(&mut text);
        text
    }

    /// Rewrites each run of text, which `edit` takes and gives as HTML.
    pub fn edit_text(&mut self, edit: &mut impl FnMut(&str) -> String) {
        for node in &mut self.children {
            match node {
                Node::Raw(html) if html.starts_with("<!--") => {}
                Node::Raw(html) => *html = edit(html),
                Node::Element(child) if child.is("script style") => {}
                Node::Element(child) => child.edit_text(edit),
            }
        }
    }

    fn gather_text(&self, text: &mut String) {
        for node in &self.children {
            match node {
                Node::Raw(html) if html.starts_with("<!--") => {}
                Node::Raw(html) => text.push_str(&html_escape::decode_html_entities(html)),
                Node::Element(child) if child.is("script style svg template") || child.has("hidden") => {}
                Node::Element(child) if child.is("br") => text.push('\n'),
                Node::Element(child) => child.gather_text(text),
            }
        }
    }

    pub fn is_block(&self) -> bool {
        self.is("div p ul ol dl table section article header footer nav form blockquote figure h1 h2 h3 h4 h5 h6")
    }

    pub fn is_native_control(&self) -> bool {
        self.is("button select textarea summary iframe")
            || self.is("a area") && self.has("href")
            || self.is("input") && !self.get("type").is_some_and(|kind| kind.eq_ignore_ascii_case("hidden"))
            || self.is("audio video") && self.has("controls")
    }

    pub fn is_focusable(&self) -> bool {
        (self.is_native_control() || self.has("tabindex") || self.has("contenteditable")) && !self.has("disabled")
    }
}

impl Display for Node {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Raw(html) => out.write_str(html),
            Self::Element(element) => element.fmt(out),
        }
    }
}

impl Display for Element {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if let Some(start) = &self.start {
            out.write_str(start)?;
        } else {
            write!(out, "<{}", self.name)?;
            self.attributes.iter().try_for_each(|attribute| write!(out, " {}", attribute.html))?;
            out.write_str(if self.end == End::SelfClosed { " />" } else { ">" })?;
        }
        self.children.iter().try_for_each(|child| child.fmt(out))?;
        if let End::Tag(end) = &self.end { out.write_str(end) } else { Ok(()) }
    }
}
