//! Reads a snippet with a tokenizer. A tree builder would drop a lone `<td>` or `<html>`, and would not tell an element
//! that was cut down to its opening tag from an empty one.

use std::{cell::RefCell, ops::Range, rc::Rc};

use lol_html::{RewriteStrSettings, doc_comments, element, end_tag, html_content, rewrite_str};

use crate::{
    Error,
    markup::{Attribute, Element, End, Node},
};

pub const MAX_DEPTH: usize = 100;

/// Follows the snippet. It is read as a tag only if the snippet does not stop inside a tag, a comment or raw text.
const SENTINEL: &str = "<hr>";

enum Token {
    Open(Element),
    Close(String),
    Comment,
}

/// The top-level nodes. An unfinished tag or comment at the end is dropped, as it would swallow what follows.
pub fn parse(html: &str) -> Result<Vec<Node>, Error> {
    let mut tokens = tokenize(&format!("{html}{SENTINEL}"))?;
    let finished = tokens.iter().any(|(range, _)| range.start == html.len());
    tokens.retain(|(range, _)| range.end <= html.len());
    // An end tag is reported once for each element that it closes.
    tokens.dedup_by_key(|(range, _)| range.start);

    let mut top = Element::new("");
    let mut open = Vec::<Element>::new();
    let mut read = 0;
    for (range, token) in tokens {
        let (Some(text), Some(source)) = (html.get(read..range.start), html.get(range.clone())) else { continue };
        let parent = open.last_mut().unwrap_or(&mut top);
        parent.children.extend((!text.is_empty()).then(|| text_node(text)));
        read = range.end;
        match token {
            Token::Comment => parent.children.push(Node::Raw(source.into())),
            Token::Open(element) if element.is_void() => parent.children.push(element.into()),
            Token::Open(_) if open.len() == MAX_DEPTH => return Err(Error::TooDeep),
            Token::Open(element) => open.push(element),
            Token::Close(name) => {
                while let Some(mut element) = open.pop() {
                    let own = element.name.eq_ignore_ascii_case(&name);
                    if own {
                        element.end = End::Tag(source.into());
                    }
                    open.last_mut().unwrap_or(&mut top).children.push(element.into());
                    if own {
                        break;
                    }
                }
            }
        }
    }
    if finished && read < html.len() {
        open.last_mut().unwrap_or(&mut top).children.push(text_node(&html[read..]));
    }
    while let Some(element) = open.pop() {
        open.last_mut().unwrap_or(&mut top).children.push(element.into());
    }
    Ok(top.children)
}

/// A last `<` would start a tag if a repair put a letter after it.
fn text_node(html: &str) -> Node {
    Node::Raw(html.strip_suffix('<').map_or_else(|| html.into(), |text| format!("{text}&lt;")))
}

fn tokenize(html: &str) -> Result<Vec<(Range<usize>, Token)>, Error> {
    let tokens = Rc::new(RefCell::new(Vec::new()));
    let settings = RewriteStrSettings::new()
        .with_strict(false)
        .append_element_content_handler(element!("*", |tag| {
            tokens.borrow_mut().push((tag.source_location().bytes(), Token::Open(opened(tag, html))));
            if !tag.can_have_content() {
                return Ok(());
            }
            let tokens = Rc::clone(&tokens);
            tag.on_end_tag(end_tag!(move |end| {
                tokens.borrow_mut().push((end.source_location().bytes(), Token::Close(end.name())));
                Ok(())
            }))
        }))
        .append_document_content_handler(doc_comments!(|comment| {
            tokens.borrow_mut().push((comment.source_location().bytes(), Token::Comment));
            Ok(())
        }));
    rewrite_str(html, settings).map_err(|_| Error::InvalidElementHtml)?;
    Ok(tokens.take())
}

fn opened(tag: &html_content::Element, html: &str) -> Element {
    let attribute = |attribute: &html_content::Attribute| {
        let (name, raw) = (attribute.name_preserve_case(), attribute.value());
        let html = match raw.as_str() {
            "" if !name.eq_ignore_ascii_case("alt") => name,
            raw => format!("{name}=\"{}\"", raw.replace('"', "&quot;")),
        };
        Attribute { name: attribute.name(), value: html_escape::decode_html_entities(&raw).into_owned(), html }
    };
    Element {
        name: tag.tag_name_preserve_case(),
        // A name with a stray quote or equals sign would be read differently once the tag is written again.
        attributes: tag.attributes().iter().map(attribute).filter(|it| !it.name.contains(['=', '"', '\''])).collect(),
        children: Vec::new(),
        start: html.get(tag.source_location().bytes()).map(str::to_owned),
        end: match (tag.can_have_content(), tag.is_self_closing()) {
            (true, _) => End::Missing,
            (false, true) => End::SelfClosed,
            (false, false) => End::Void,
        },
    }
}
