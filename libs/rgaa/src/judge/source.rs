//! What shows only in the document as it was served, because the parser or a script removes it.

use std::{cell::Cell, collections::HashSet};

use lol_html::{RewriteStrSettings, doctype, element, rewrite_str};
use serde::{Deserialize, Serialize};

use crate::judge::{
    Item,
    sets::{Set, Sets, note},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Served {
    has_doctype: bool,
    has_script: bool,
    /// The first tags that have an attribute twice, without any value.
    repeated: Vec<Item>,
    repeated_count: usize,
}

const MAX_REPEATED: usize = 300;

/// Takes what the judge needs, so that the document, which may hold tokens and private text, is never stored.
pub fn read_served(source: &str) -> Served {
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
                let tag = element.tag_name();
                let html = format!("<{tag} {name}=\"…\" {name}=\"…\">");
                let byte = element.source_location().bytes().start.to_string();
                repeated.push(Item { html, ..note([("byte", &byte)]) });
            }
            Ok(())
        }));
    // What was read before markup too ambiguous to follow still holds.
    let _ = rewrite_str(source, settings);
    let repeated_count = repeated.len();
    repeated.truncate(MAX_REPEATED);
    Served { has_doctype: has_doctype.get(), has_script: has_script.get(), repeated, repeated_count }
}

pub fn add(sets: &mut Sets, served: Served) {
    sets.insert("attribute-repeated", Set { count: served.repeated_count, items: served.repeated });
    if served.has_script {
        sets.insert("scripts", Set::counted(1));
    }
    if let Some(missing) = sets.get("top-doctype-missing").cloned() {
        sets.insert(if served.has_doctype { "doctype-late" } else { "doctype-absent" }, missing);
    }
}
