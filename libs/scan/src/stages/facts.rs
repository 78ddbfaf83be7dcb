//! What a pre-audit's checks are told of a frame, since they cannot see it for themselves.

use std::{
    cell::Cell,
    collections::{BTreeMap, BTreeSet, HashSet},
};

use lol_html::{RewriteStrSettings, doctype, element, rewrite_str};
use serde::Serialize;
use serde_json::json;

use crate::finding::{CANT_TELL, Element, Finding};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    pub is_top: bool,
    pub listeners: BTreeMap<String, u32>,
    pub headers: BTreeMap<String, String>,
    pub windows_opened: u32,
    pub served: Option<Served>,
}

/// What shows only in the document as it was served, because the parser or a script removes it.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Served {
    has_doctype: bool,
    has_script: bool,
}

/// Also finds the tags that have an attribute twice. It keeps no value, since the source may hold tokens.
pub fn read_served(source: &str) -> (Served, Vec<Finding>) {
    let (has_doctype, has_script) = (Cell::new(false), Cell::new(false));
    let mut repeated = Vec::new();
    let settings = RewriteStrSettings::new()
        .append_document_content_handler(doctype!(|_| {
            has_doctype.set(true);
            Ok(())
        }))
        .append_element_content_handler(element!("*", |element| {
            let is_data = element.get_attribute("type").is_some_and(|kind| kind.contains("json"));
            has_script.set(has_script.get() || (element.tag_name() == "script" && !is_data));
            let mut seen = HashSet::new();
            let mut names = element.attributes().iter().map(|attribute| attribute.name());
            // A stray quote turns words into attributes, and those are not what the author repeated.
            let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            if names.clone().all(|name| is_name(&name))
                && let Some(name) = names.find(|name| !seen.insert(name.clone()))
            {
                let tag = Element::at(Vec::new(), format!("<{} {name}=\"…\" {name}=\"…\">", element.tag_name()));
                let place = json!({ "byte": element.source_location().bytes().start });
                repeated.push(Finding::new("rgaa/source", "attribute-repeated", 1.0, &tag).with(place));
            }
            Ok(())
        }));
    // What was read before markup too ambiguous to follow still holds.
    let _ = rewrite_str(source, settings);
    // A missing doctype would be one more error.
    repeated.splice(..0, syntax_errors(source).filter(|_| has_doctype.get()));
    (Served { has_doctype: has_doctype.get(), has_script: has_script.get() }, repeated)
}

/// What a conforming parser had to mend. Its messages quote nothing. The doctype and repeated attributes have their rules.
fn syntax_errors(source: &str) -> Option<Finding> {
    let mut errors = scraper::Html::parse_document(source).errors;
    errors.retain(|error| !["DOCTYPE", "Duplicate attribute"].iter().any(|other| error.contains(other)));
    let kinds: BTreeSet<_> = errors.iter().map(AsRef::as_ref).collect();
    let measured = json!({ "count": errors.len(), "errors": Vec::from_iter(kinds).join(" | ") });
    let page = Element::at(Vec::new(), "<html>".to_owned());
    (!errors.is_empty()).then(|| Finding::new("rgaa/source", "syntax-error", CANT_TELL, &page).with(measured))
}
