//! Ara's rich text. It reads any other string as HTML in the report and as Markdown in the editor, so only a Tiptap
//! document shows the same in both.

use scraper::{Html, Node};
use serde_json::{Value, json};

const NODES: [&str; 11] = [
    "paragraph",
    "text",
    "hardBreak",
    "heading",
    "bulletList",
    "orderedList",
    "listItem",
    "blockquote",
    "horizontalRule",
    "codeBlock",
    "image",
];
const MARKS: [&str; 5] = ["bold", "italic", "strike", "code", "link"];

/// A Tiptap document. Text given to it is shown exactly; what is empty is left out, as it would blank the whole.
#[derive(Clone, Debug, Default)]
pub struct Document {
    blocks: Vec<Value>,
}

impl Document {
    /// Paragraphs, which an empty line separates. Other line ends become line breaks.
    pub fn text(mut self, text: &str) -> Self {
        self.blocks.extend(paragraphs(text));
        self
    }

    pub fn code(mut self, code: &str, language: &str) -> Self {
        let code = clean(code);
        if !code.is_empty() {
            let content = [json!({ "type": "text", "text": code })];
            self.blocks.push(json!({ "type": "codeBlock", "attrs": { "language": language }, "content": content }));
        }
        self
    }

    /// `src` comes from `Client::upload_image`. Ara's report drops `alt`, so describe the image in the text too.
    pub fn image(mut self, src: &str, alt: &str, width: u32, height: u32) -> Self {
        let attrs = json!({ "src": src, "alt": alt, "width": width, "height": height });
        self.blocks.push(json!({ "type": "image", "attrs": attrs }));
        self
    }

    /// Compact JSON, which Ara's test for emptiness needs; the empty string if there is nothing to show.
    pub fn build(self) -> String {
        if self.blocks.is_empty() {
            String::new()
        } else {
            json!({ "type": "doc", "content": self.blocks }).to_string()
        }
    }
}

fn clean(text: &str) -> String {
    text.replace('\0', "").replace("\r\n", "\n").replace('\r', "\n")
}

fn paragraphs(text: &str) -> Vec<Value> {
    let paragraph = |text: &str| {
        let mut content = Vec::new();
        for (index, line) in text.split('\n').enumerate() {
            content.extend((index > 0).then(|| json!({ "type": "hardBreak" })));
            content.extend((!line.is_empty()).then(|| json!({ "type": "text", "text": line })));
        }
        json!({ "type": "paragraph", "content": content })
    };
    let text = clean(text);
    if text.trim().is_empty() { Vec::new() } else { text.trim_matches('\n').split("\n\n").map(paragraph).collect() }
}

/// What to store for a caller's comment. A document, such as one read from Ara and sent back, stays a document.
pub fn from_text(text: &str) -> String {
    match document(text) {
        Some(document) if children(&document).iter().all(is_displayable) => document.to_string(),
        Some(document) => Document::default().text(&flatten(&document)).build(),
        None => Document::default().text(&unescape(text)).build(),
    }
}

/// Undoes the escaping that callers of other tools learnt to do. Any other entity, such as `&nbsp;`, is part of what
/// is quoted, and stays. So does `&amp;` beside raw markup.
pub fn unescape(text: &str) -> String {
    let brackets = text.replace("&lt;", "<").replace("&gt;", ">");
    if text.contains('<') {
        return brackets;
    }
    let escapes = [("&quot;", "\""), ("&apos;", "'"), ("&#39;", "'"), ("&amp;", "&")];
    escapes.into_iter().fold(brackets, |text, (escape, character)| text.replace(escape, character))
}

/// The text of any stored string: a document, HTML, Markdown or plain text.
pub fn to_plain(stored: &str) -> String {
    const HTML_SIGNS: [&str; 8] = ["</p>", "</li>", "</h", "</div>", "</strong>", "</em>", "</b>", "<br"];
    match document(stored) {
        Some(document) => flatten(&document),
        None if HTML_SIGNS.iter().any(|sign| stored.contains(sign)) => html_text(stored),
        None if stored.contains('<') => unescape(stored),
        None => html_escape::decode_html_entities(stored).into_owned(),
    }
}

/// The text as a Tiptap document, if it is one.
pub fn document(text: &str) -> Option<Value> {
    serde_json::from_str::<Value>(text).ok().filter(|value| value["type"] == "doc")
}

fn children(node: &Value) -> &[Value] {
    node["content"].as_array().map_or(&[], Vec::as_slice)
}

/// One unknown node or empty text makes Ara show nothing at all.
fn is_displayable(node: &Value) -> bool {
    NODES.iter().any(|name| node["type"] == *name)
        && node["marks"].as_array().into_iter().flatten().all(|mark| MARKS.iter().any(|name| mark["type"] == *name))
        && (node["type"] != "text" || node["text"].as_str().is_some_and(|text| !text.is_empty()))
        && children(node).iter().all(is_displayable)
}

fn flatten(node: &Value) -> String {
    let parts = || children(node).iter().map(flatten).collect::<Vec<_>>();
    let attribute = |node: &Value, name: &str| node["attrs"][name].as_str().unwrap_or_default().to_owned();
    match node["type"].as_str().unwrap_or_default() {
        "text" => {
            let text = node["text"].as_str().unwrap_or_default();
            match node["marks"].as_array().into_iter().flatten().find(|mark| mark["type"] == "link") {
                Some(link) if attribute(link, "href") != text => format!("{text} ({})", attribute(link, "href")),
                _ => text.to_owned(),
            }
        }
        "hardBreak" => "\n".to_owned(),
        "horizontalRule" => "---".to_owned(),
        "image" => format!("[image: {}]", format!("{} {}", attribute(node, "alt"), attribute(node, "src")).trim()),
        "paragraph" | "heading" | "codeBlock" => parts().concat(),
        "listItem" => parts().join("\n").replace('\n', "\n  "),
        "bulletList" => parts().iter().map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n"),
        "orderedList" => (1..).zip(parts()).map(|(n, item)| format!("{n}. {item}")).collect::<Vec<_>>().join("\n"),
        _ => parts().join("\n\n"),
    }
}

fn html_text(html: &str) -> String {
    let is_block = |node: &Node| {
        let blocks = ["p", "div", "ul", "ol", "li", "pre", "blockquote", "tr", "h1", "h2", "h3", "h4", "h5", "h6"];
        node.as_element().is_some_and(|element| blocks.contains(&element.name()))
    };
    let mut text = String::new();
    for node in Html::parse_fragment(html).tree.root().descendants() {
        let starts_line = is_block(node.value()) || node.prev_sibling().is_some_and(|before| is_block(before.value()));
        if starts_line && !text.ends_with('\n') && !text.ends_with("\n- ") {
            text.push('\n');
        }
        match node.value() {
            Node::Text(content) => text.push_str(content),
            Node::Element(element) if element.name() == "br" => text.push('\n'),
            Node::Element(element) if element.name() == "li" => text.push_str("- "),
            _ => {}
        }
    }
    text.trim().to_owned()
}
