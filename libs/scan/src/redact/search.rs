//! Finds secrets in a text, however the page encoded them: by decoding the text, never by guessing each spelling.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::AhoCorasick;
use regex::bytes::Regex;

use super::secrets::MIN_PASSWORD;

/// Such as a form's encoding, in an address, in markup.
const MAX_ENCODINGS: usize = 3;
/// axe-core and the inventory shorten long values, which would leave the start of a secret.
const ELLIPSES: [&str; 2] = ["...", "…"];

pub struct Search {
    secrets: Vec<Secret>,
    /// The first characters of each secret, in the same order.
    heads: AhoCorasick,
}

struct Secret {
    text: String,
    is_word: bool,
}

pub struct Echo {
    pub span: Range<usize>,
    /// The secret is a word or a short number, which any page may hold.
    pub may_be_coincidence: bool,
}

#[derive(Clone, Copy)]
enum Encoding {
    Percent,
    PlusForSpace,
    Entities,
    Backslashes,
}

fn is_word(secret: &str) -> bool {
    let is_letters = secret.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-');
    secret.len() <= if is_letters { 16 } else { 7 } && secret.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-')
}

impl Search {
    pub fn new(secrets: Vec<String>) -> Option<Self> {
        let heads = secrets.iter().map(|secret| secret.chars().take(MIN_PASSWORD).collect::<String>());
        let heads = AhoCorasick::new(heads).expect("a request is far below the automaton's limits");
        let secrets: Vec<_> = secrets.into_iter().map(|text| Secret { is_word: is_word(&text), text }).collect();
        (!secrets.is_empty()).then_some(Self { secrets, heads })
    }

    pub fn find(&self, text: &str) -> Vec<Echo> {
        self.find_encoded(text.as_bytes(), MAX_ENCODINGS)
    }

    fn find_encoded(&self, text: &[u8], encodings: usize) -> Vec<Echo> {
        let at_head = |head: aho_corasick::Match| self.secrets[head.pattern()].echo_at(text, head.range());
        let mut found: Vec<_> = self.heads.find_overlapping_iter(text).filter_map(at_head).collect();
        let all = [Encoding::Percent, Encoding::PlusForSpace, Encoding::Entities, Encoding::Backslashes];
        for (decoded, origins) in all.iter().filter(|_| encodings > 0).filter_map(|encoding| encoding.decode(text)) {
            let in_text = |echo: Echo| Echo { span: origins[echo.span.start]..origins[echo.span.end], ..echo };
            found.extend(self.find_encoded(&decoded, encodings - 1).into_iter().map(in_text));
        }
        found
    }
}

impl Secret {
    fn echo_at(&self, text: &[u8], head: Range<usize>) -> Option<Echo> {
        let shared = text[head.start..].iter().zip(self.text.as_bytes()).take_while(|(a, b)| a == b).count();
        let is_cut_at = |end: &usize| ELLIPSES.iter().any(|ellipsis| text[*end..].starts_with(ellipsis.as_bytes()));
        let whole = (shared == self.text.len()).then_some(head.start + shared);
        let end = whole.or_else(|| (head.end..=head.start + shared).rev().find(is_cut_at))?;
        let is_joined = |a: u8, b: u8| {
            (a.is_ascii_alphabetic() && b.is_ascii_alphabetic()) || (a.is_ascii_digit() && b.is_ascii_digit())
        };
        let joins = |at: usize| at > 0 && at < text.len() && is_joined(text[at - 1], text[at]);
        let is_inside_word = self.is_word && (joins(head.start) || joins(end));
        (!is_inside_word).then_some(Echo { span: head.start..end, may_be_coincidence: self.is_word })
    }
}

impl Encoding {
    /// The decoded text, and where each of its bytes and its end come from. None if nothing is so encoded.
    fn decode(self, text: &[u8]) -> Option<(Vec<u8>, Vec<usize>)> {
        static ESCAPES: LazyLock<[Regex; 4]> = LazyLock::new(|| {
            ["%[0-9a-fA-F]{2}", r"\+", "&#?[0-9a-zA-Z]{1,8};", r"\\(u[0-9a-fA-F]{4}|[0-9a-f]{2,6} |[[:ascii:]])"]
                .map(|escape| Regex::new(escape).expect("a valid pattern"))
        });
        let (mut decoded, mut origins, mut copied) = (Vec::new(), Vec::new(), 0);
        for escape in ESCAPES[self as usize].find_iter(text) {
            decoded.extend(&text[copied..escape.start()]);
            origins.extend(copied..escape.start());
            decoded.extend(self.meaning(&String::from_utf8_lossy(escape.as_bytes())));
            origins.resize(decoded.len(), escape.start());
            copied = escape.end();
        }
        if copied == 0 {
            return None;
        }
        decoded.extend(&text[copied..]);
        origins.extend(copied..=text.len());
        Some((decoded, origins))
    }

    fn meaning(self, escape: &str) -> Vec<u8> {
        match self {
            Self::Percent => percent_encoding::percent_decode_str(escape).collect(),
            Self::PlusForSpace => b" ".into(),
            Self::Entities => html_escape::decode_html_entities(escape).as_bytes().into(),
            Self::Backslashes if escape.len() == 2 => escape[1..].into(),
            // JavaScript's `\u00e9`, or CSS's `\e9 `.
            Self::Backslashes => {
                let code = u32::from_str_radix(escape[1..].trim_start_matches('u').trim_end(), 16).ok();
                code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER).to_string().into()
            }
        }
    }
}
