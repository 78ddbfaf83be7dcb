//! What may be quoted from a logged-in page: its structure, and none of its text or values.

use std::{cell::RefCell, rc::Rc, sync::LazyLock};

use lol_html::{RewriteStrSettings, doc_text, element, end_tag, html_content::Element, rewrite_str};
use regex::Regex;

const MASK: &str = "…";

/// Attributes whose value a template sets, and a developer needs to find or understand the fault.
const STRUCTURAL: &str = "id class for headers role type lang xml:lang dir scope tabindex autocomplete target rel \
                          width height colspan rowspan align kind http-equiv aria-hidden aria-labelledby \
                          aria-describedby aria-controls aria-owns aria-expanded aria-level aria-live aria-required";

/// Ids and classes are sometimes built from an e-mail address or a record's number.
static PERSONAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w.+\\-]*@[\w.\\-]*|\d{5,}"));
static ATTRIBUTE_TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?s)\[\s*([^\s\]~|^$*=]+)\s*[~|^$*]?=(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.|[^\]])*\]?"#)
});

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the tests use every pattern")
}

/// `img[alt="Jean"]` becomes `img[alt]`.
pub fn strip_selector(selector: &str) -> String {
    PERSONAL.replace_all(&ATTRIBUTE_TEST.replace_all(selector, "[$1]"), MASK).into_owned()
}

/// Written anew from the tags that were understood, as a rewriter would let through a tag that was cut short.
pub fn strip_markup(html: &str) -> String {
    let stripped = Rc::new(RefCell::new(String::new()));
    let settings = RewriteStrSettings::new()
        .with_strict(false)
        .append_element_content_handler(element!("*", |tag| {
            stripped.borrow_mut().push_str(&opening_tag(tag));
            if !tag.can_have_content() {
                return Ok(());
            }
            let (stripped, name) = (Rc::clone(&stripped), tag.tag_name());
            tag.on_end_tag(end_tag!(move |end| {
                if end.name() == name {
                    stripped.borrow_mut().push_str(&format!("</{name}>"));
                }
                Ok(())
            }))
        }))
        .append_document_content_handler(doc_text!(|text| {
            let mut stripped = stripped.borrow_mut();
            if !text.as_str().trim().is_empty() && !stripped.ends_with(MASK) {
                stripped.push_str(MASK);
            }
            Ok(())
        }));
    // After an error, what was written so far is still safe.
    _ = rewrite_str(html, settings);
    stripped.take()
}

fn opening_tag(tag: &Element) -> String {
    let attributes = tag.attributes().iter().map(|attribute| {
        let (name, value) = (attribute.name(), attribute.value());
        let is_shown = value.trim().is_empty() || STRUCTURAL.split(' ').any(|known| known == name);
        let value = if is_shown { PERSONAL.replace_all(&value, MASK).replace('"', "&quot;") } else { MASK.into() };
        format!(" {name}=\"{value}\"")
    });
    format!("<{}{}>", tag.tag_name(), attributes.collect::<String>())
}
