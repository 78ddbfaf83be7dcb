//! What tells a page's template and purpose, for the sample of an audit.

use a11yfarm_browser::{Page, Result};
use a11yfarm_proto::{Sketch, SketchedLink};
use serde::Deserialize;

use crate::{
    landing::{self, Link},
    place::digest,
    redact::Redactor,
};

const MAX_LINKS: usize = 500;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Drawn {
    structure: Vec<String>,
    forms: Vec<String>,
    has_password: bool,
    contents: Vec<String>,
}

pub async fn of(page: &Page, links: &[Link], redactor: &Redactor) -> Result<Sketch> {
    let Drawn { structure, forms, has_password, contents } = landing::ask(page, "sketch").await?;
    let digests = |texts: Vec<String>| texts.into_iter().map(|text| digest(text, redactor)).collect();
    let link = |link: &Link| {
        let (mut url, mut name) = (link.url.clone(), link.names.first().cloned().unwrap_or_default());
        redactor.address(&mut url);
        redactor.text(&mut name);
        SketchedLink { url, name }
    };
    let links = links.iter().take(MAX_LINKS).map(link).collect();
    Ok(Sketch { structure: digests(structure), links, forms: digests(forms), has_password, contents })
}
