//! A snippet being mended, with the comments and the context that go around it.

use crate::{
    Error, Locale,
    markup::{ELLIPSIS, Element, End, Node},
    parse::parse,
};

/// English, then French.
pub type Words = (&'static str, &'static str);

pub const QUOTATION_MARKS: [char; 3] = ['"', '«', '»'];

pub struct Draft<'a> {
    /// The element that the finding is about.
    pub root: Element,
    pub details: &'a str,
    pub before: Vec<Node>,
    pub after: Vec<Node>,
    /// Only the opening tag is known, or only the start of the content.
    pub is_cut: bool,
    language: Locale,
    notes: Vec<String>,
    original: Element,
    /// What the caller sent around the element.
    around: (String, String),
}

impl<'a> Draft<'a> {
    pub fn new(html: &str, details: &'a str, language: Locale) -> Result<Self, Error> {
        let nodes = parse(html)?;
        let first = nodes.iter().enumerate().find_map(|(index, node)| Some((index, node.element()?.clone())));
        let (index, root) = first.ok_or(Error::InvalidElementHtml)?;
        let written = |nodes: &[Node]| nodes.iter().map(Node::to_string).collect();
        Ok(Self {
            is_cut: root.end == End::Missing,
            original: root.clone(),
            root,
            details,
            before: Vec::new(),
            after: Vec::new(),
            language,
            notes: Vec::new(),
            around: (written(&nodes[..index]), written(&nodes[index + 1..])),
        })
    }

    pub fn say(&self, (english, french): Words) -> &'static str {
        self.language.pick(french, english)
    }

    /// Marks what a person must supply.
    pub fn todo(&self, words: Words) -> String {
        self.placeholder(self.say(words))
    }

    pub fn placeholder(&self, words: &str) -> String {
        format!("[{} {words}]", self.say(("TODO:", "À COMPLÉTER :")))
    }

    pub fn ask(&mut self, attribute: &str, words: Words) {
        let placeholder = self.todo(words);
        self.root.set(attribute, &placeholder);
    }

    pub fn note(&mut self, words: Words) {
        self.note_text(self.say(words).into());
    }

    pub fn note_text(&mut self, text: String) {
        if !self.notes.contains(&text) {
            self.notes.push(text);
        }
    }

    /// The finding says one of these, which are in lower case.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        let details = self.details.to_lowercase();
        phrases.iter().any(|phrase| details.contains(phrase))
    }

    /// What the finding puts in quotation marks, in order.
    pub fn quotations(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.details.split(QUOTATION_MARKS).skip(1).step_by(2).map(str::trim)
    }

    /// Adds words at the end of the element's content.
    pub fn append(&mut self, text: &str) {
        self.close();
        let text = if self.root.children.is_empty() { text.into() } else { format!(" {text}") };
        self.root.children.push(Node::text(&text));
    }

    /// Stands for content that the snippet does not show.
    pub fn existing_content(&self) -> Node {
        Node::comment(self.say(("existing content", "contenu existant")))
    }

    /// Gives a cut element its end back, so that markup can be put in it, around it or after it.
    pub fn close(&mut self) {
        if self.root.end == End::Missing {
            self.root.end = End::Tag(format!("</{}>", self.root.name));
            if self.root.children.is_empty() {
                self.root.children.push(self.existing_content());
            }
        }
    }

    pub fn rename(&mut self, name: &str) {
        self.close();
        self.root.rename(name);
    }

    pub fn wrap(&mut self, wrapper: Element) {
        self.close();
        let inner = std::mem::replace(&mut self.root, wrapper);
        self.root.children.push(inner.into());
    }

    /// A selector for the element, made only of names that need no escaping.
    pub fn selector(&self) -> String {
        let plain = |name: &&str| {
            name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
        };
        let tag = Some(self.root.name.as_str()).filter(plain).unwrap_or("*");
        let class = self.root.get("class").and_then(|classes| classes.split_whitespace().find(plain));
        match (self.root.get("id").filter(plain), class) {
            (Some(id), _) => format!("#{id}"),
            (None, Some(class)) => format!("{tag}.{class}"),
            (None, None) => tag.into(),
        }
    }

    /// In `rules`, which are ours, `&` stands for the element.
    pub fn css(&mut self, rules: &str) {
        self.code("style", &rules.replace('&', &self.selector()));
    }

    /// In `code`, which is ours, `$element` stands for the element.
    pub fn script(&mut self, code: &str) {
        self.code("script", &code.replace("$element", &format!("document.querySelector(\"{}\")", self.selector())));
    }

    fn code(&mut self, tag: &str, code: &str) {
        let lines: String = code.lines().map(|line| format!("\n  {line}")).collect();
        self.after.push(Element::new(tag).holding(Node::Raw(lines + "\n")).into());
    }

    /// Markup that is as it came carries `summary` as a task, so that nobody takes it for mended.
    pub fn finish(mut self, summary: &str) -> String {
        let unchanged = self.root.to_string() == self.original.to_string();
        if unchanged && self.before.is_empty() && self.after.is_empty() {
            self.notes.insert(0, self.placeholder(summary));
        }
        if !self.after.is_empty() {
            self.close();
        }
        if self.has_shortened_tag() {
            self.note((
                "The scanner shortened this tag: keep your own values where it shows \"...\".",
                "L’analyse a abrégé cette balise : gardez vos propres valeurs là où figure « ... ».",
            ));
        }
        let notes = self.notes.iter().map(|note| Node::comment(note));
        let element = Node::Raw(format!("{}{}{}", self.around.0, self.root, self.around.1));
        let parts = notes.chain(self.before).chain([element]).chain(self.after);
        parts.map(|node| node.to_string()).collect::<Vec<_>>().join("\n")
    }

    fn has_shortened_tag(&self) -> bool {
        // axe-core keeps 20 characters of a value that it shortens.
        let shortened = |value: &str| value.ends_with(ELLIPSIS) && value.chars().count() == 20 + ELLIPSIS.len();
        self.original.children.is_empty()
            && self.original.attributes.iter().any(|it| it.name == ELLIPSIS || shortened(&it.value))
    }
}
