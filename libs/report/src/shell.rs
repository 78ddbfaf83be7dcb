//! What the HTML reports share: the document, its content security policy, the banner, the footer and the base styles.

use a11yfarm_proto::Locale;
use base64::{Engine, prelude::BASE64_STANDARD};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use ring::digest::{SHA256, digest};

use crate::words::{plain, web_link};

pub const BASE_STYLE: &str = include_str!("shell.css");

pub struct Shell<'a> {
    pub locale: Locale,
    /// The kind of report, and what it is about.
    pub title: (&'a str, &'a str),
    /// The `li` elements under the title.
    pub facts: Markup,
    /// The id and the text of a link that leads past the banner.
    pub skip_to: (&'a str, &'a str),
    pub footer: Markup,
    pub style: &'a str,
    pub script: Option<&'a str>,
}

impl Shell<'_> {
    /// The document up to the end of its footer. Data for the script may follow, and then [`Self::end`].
    pub fn start(&self, main: Markup) -> String {
        let ((kind, subject), (target, skip)) = (self.title, self.skip_to);
        let style = as_hashed(&[BASE_STYLE, self.style].concat());
        let script = self.script.map(|script| format!("script-src {}; ", hash(&as_hashed(script)))).unwrap_or_default();
        let policy = format!(
            "default-src 'none'; style-src {}; {script}img-src data:; base-uri 'none'; form-action 'none'",
            hash(&style)
        );
        let head = html! {
            meta charset="utf-8";
            meta http-equiv="Content-Security-Policy" content=(policy);
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta name="referrer" content="no-referrer";
            link rel="icon" href="data:,";
            title { (kind) " – " (subject) }
            style { (PreEscaped(style)) }
        };
        let body = html! {
            a.skip href={ "#" (target) } { (skip) }
            header.banner { div {
                h1 { span.kind { (kind) } " " span translate="no" { (subject) } }
                ul.facts { (self.facts) }
            } }
            main { (main) }
            footer { (self.footer) }
        };
        format!("{}<html lang=\"{}\"><head>{}</head><body>{}\n", DOCTYPE.0, self.locale.as_str(), head.0, body.0)
    }

    pub fn end(&self) -> String {
        let script = self.script.map(|script| format!("<script>{}</script>", as_hashed(script))).unwrap_or_default();
        format!("{script}</body></html>\n")
    }
}

/// A browser hashes the text with its line endings normalised, whatever the checkout has.
fn as_hashed(text: &str) -> String {
    text.replace("\r\n", "\n")
}

fn hash(text: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(digest(&SHA256, text.as_bytes())))
}

/// Plain text unless the address is on the web.
pub fn link(address: &str, text: &str) -> Markup {
    html! {
        @if let Some(address) = web_link(address) { a href=(address) { (plain(text)) } } @else { (plain(text)) }
    }
}

/// The first few hosts of a report, as its subject.
pub fn site<'a>(hosts: impl IntoIterator<Item = &'a String>) -> String {
    const MAX_HOSTS: usize = 3;
    let hosts: Vec<_> = hosts.into_iter().take(MAX_HOSTS + 1).map(|host| plain(host)).collect();
    hosts[..hosts.len().min(MAX_HOSTS)].join(", ") + if hosts.len() > MAX_HOSTS { "…" } else { "" }
}
