//! One self-contained file. The summary and the rules are markup; elements, pages and screenshots are data that
//! `report.js` shows a few at a time, so that the size of the scan does not slow the browser.

mod appendix;
mod data;
mod findings;
mod overview;
mod voice;

use std::io::{self, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use ring::digest::{SHA256, digest};

use crate::{
    Report,
    report::{Group, Standing},
    words::{plain, web_link},
};
use voice::Voice;

const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");
const SECTIONS: [Standing; 5] = [Standing::Open, Standing::Review, Standing::Known, Standing::Fixed, Standing::Waived];

struct View<'a> {
    report: &'a Report,
    voice: Voice,
    /// In the order of the document, which is also that of the data.
    groups: Vec<(Standing, &'a Group)>,
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let groups = SECTIONS.into_iter().flat_map(|standing| report.groups(standing).map(move |group| (standing, group)));
    let view = View { report, voice: Voice::of(report.summary.options.locale.as_deref()), groups: groups.collect() };
    // A browser hashes the text with its line endings normalised, whatever the checkout has.
    let [style, script] = [STYLE, SCRIPT].map(|text| text.replace("\r\n", "\n"));
    let policy = format!(
        "default-src 'none'; style-src {}; script-src {}; img-src data:; base-uri 'none'; form-action 'none'",
        hash(&style),
        hash(&script)
    );
    let head = html! {
        meta charset="utf-8";
        meta http-equiv="Content-Security-Policy" content=(policy);
        meta name="viewport" content="width=device-width, initial-scale=1";
        meta name="referrer" content="no-referrer";
        link rel="icon" href="data:,";
        title { (view.title()) " – " (view.site()) }
        style { (PreEscaped(style)) }
    };
    let body = html! {
        a.skip href="#open" { (view.voice.say("Skip to the findings", "Aller aux anomalies")) }
        (view.banner())
        main {
            (view.overview())
            .columns {
                .side { (view.filters()) (view.contents()) }
                .results { (view.findings()) (view.pages()) (view.appendix()) }
            }
        }
        (view.footer())
        (view.templates())
    };
    writeln!(out, "{}<html lang=\"{}\"><head>{}</head><body>{}", DOCTYPE.0, view.voice.tag(), head.0, body.0)?;
    data::write(&view, out)?;
    writeln!(out, "<script>{script}</script></body></html>")
}

fn hash(text: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(digest(&SHA256, text.as_bytes())))
}

/// Plain text unless the address is on the web.
fn link(address: &str, text: &str) -> Markup {
    html! {
        @if let Some(address) = web_link(address) { a href=(address) { (plain(text)) } } @else { (plain(text)) }
    }
}
