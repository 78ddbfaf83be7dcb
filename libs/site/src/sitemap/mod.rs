//! Sitemaps in every form of the sitemaps.org protocol: XML, indexes, plain text, RSS and Atom, gzipped or not.

mod walk;
mod xml;

use std::{borrow::Cow, io::Read};

use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;
use url::Url;
pub use walk::{Found, Walk};

use self::xml::Kind;
use crate::{
    Error,
    address::{MAX_URL_BYTES, absolute, is_web, typed},
    text::shown,
};

const MB: usize = 1024 * 1024;
/// How many unreadable entries of one sitemap are quoted; the rest are counted.
const QUOTED: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Of one sitemap, unpacked.
    pub max_bytes: usize,
    pub max_pages: usize,
    /// Levels of sitemaps, the first one included.
    pub max_nesting: usize,
    pub max_sitemaps: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_bytes: 50 * MB, max_pages: 50_000, max_nesting: 5, max_sitemaps: 5_000 }
    }
}

/// Hands over entries one by one, so that none is kept unless it is wanted. Returns what was unreadable.
/// Relative entries start from `address`.
fn read(
    bytes: &[u8],
    address: &Url,
    limits: &Limits,
    mut found: impl FnMut(Kind, Url),
) -> Result<Option<String>, Error> {
    // Some servers compress a `.gz` file a second time.
    let bytes = unpacked(unpacked(bytes.into(), limits.max_bytes)?, limits.max_bytes)?;
    let (text, ..) = declared_encoding(&bytes).decode(&bytes);
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if text.is_empty() {
        return Err(Error("the sitemap is empty".into()));
    }

    let is_xml = text.starts_with('<');
    let (mut readable, mut unreadable, mut quoted) = (0, 0, Vec::new());
    let mut entry = |kind, written: &str| match location(written, address).filter(|_| is_xml || is_full(written)) {
        Some(url) => {
            readable += 1;
            // Some sites list their sitemaps in a `urlset`.
            let is_sitemap = regex!(r"(?i)sitemap[^/]*\.xml(\.gz)?$").is_match(url.path());
            found(if is_sitemap { Kind::Child } else { kind }, url);
        }
        None => {
            unreadable += 1;
            if quoted.len() < QUOTED {
                let cause = if written.contains('\u{fffd}') { " (not in the file's encoding; use UTF-8)" } else { "" };
                quoted.push(format!("\"{}\"{cause}", shown(written)));
            }
        }
    };
    if is_xml {
        xml::read(text, &mut entry)?;
    } else {
        let lines = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        lines.for_each(|line| entry(Kind::Page, line));
    }
    let quoted = quoted.join(", ");
    if !is_xml && readable == 0 {
        return Err(Error(format!("this is not a sitemap: it is neither XML nor a list of addresses ({quoted})")));
    }
    Ok((unreadable > 0).then(|| format!("entries that are not http or https addresses ({unreadable}): {quoted}")))
}

/// In plain text, a relative address cannot be told from a word.
fn is_full(line: &str) -> bool {
    line.starts_with('/') || absolute(line).is_some()
}

fn location(written: &str, base: &Url) -> Option<Url> {
    if written.is_empty() || written.len() > MAX_URL_BYTES || written.contains('\u{fffd}') {
        return None;
    }
    let first_segment = written.split(['/', ':']).next().unwrap_or_default();
    let lacks_scheme = written.starts_with("www.") || Some(first_segment) == base.host_str();
    let url =
        if lacks_scheme && typed(written).is_some() { base.join(&format!("//{written}")) } else { base.join(written) };
    url.ok().filter(is_web)
}

fn unpacked(bytes: Cow<[u8]>, limit: usize) -> Result<Cow<[u8]>, Error> {
    let bytes = if bytes.len() <= limit && bytes.starts_with(&[0x1f, 0x8b]) {
        let mut plain = Vec::new();
        let outcome = MultiGzDecoder::new(&bytes[..]).take((limit as u64).saturating_add(1)).read_to_end(&mut plain);
        outcome.map_err(|error| Error(format!("the sitemap's gzip data is damaged or cut short ({error})")))?;
        plain.into()
    } else {
        bytes
    };
    if bytes.len() > limit {
        let limit = if limit.is_multiple_of(MB) { format!("{} MB", limit / MB) } else { format!("{limit} bytes") };
        return Err(Error(format!("the sitemap is over the limit of {limit} unpacked; split it, or raise the limit")));
    }
    Ok(bytes)
}

/// A byte-order mark outranks this when decoding. A declaration that reads as ASCII cannot be UTF-16.
fn declared_encoding(bytes: &[u8]) -> &'static Encoding {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    let label = regex!(r#"^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)"#).captures(&start);
    label.and_then(|label| Encoding::for_label(label[1].as_bytes())).map_or(UTF_8, Encoding::output_encoding)
}
