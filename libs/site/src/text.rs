//! Text from users and sites, made fit to compare or to show.

use std::borrow::Cow;

pub const NOT_UTF8: &str = "is not UTF-8 text; save the file as UTF-8";

/// For a message: one short line, with no control character and no `user:password@`.
pub fn shown(text: impl AsRef<str>) -> String {
    let text = regex!(r"(^|//)[^/@\s]*:[^/\s]*@").replace_all(text.as_ref(), "$1…@");
    let mut line: String = text.chars().take(200).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(200).is_some() {
        line.push('…');
    }
    line
}

pub fn decoded(text: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy()
}

/// Lower-case words without accents, one space apart: `userLogOut.do` gives `user log out do`.
pub fn words(text: &str) -> String {
    let spaced = regex!(r"(\p{Ll})(\p{Lu})").replace_all(text, "$1 $2").to_lowercase();
    let plain = spaced.chars().filter(|c| !matches!(c, '\u{300}'..='\u{36f}' | '\u{ad}')).map(|c| match c {
        'à'..='å' => 'a',
        'ç' => 'c',
        'è'..='ë' => 'e',
        'ì'..='ï' => 'i',
        'ò'..='ö' => 'o',
        'ù'..='ü' => 'u',
        c if c.is_alphanumeric() => c,
        _ => ' ',
    });
    plain.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One spelling for each escape: `%7e` becomes `~`, and `%c3` becomes `%C3` (RFC 3986, 6.2.2).
pub fn uniform_escapes(text: &str) -> Cow<'_, str> {
    regex!("%([0-9a-fA-F]{2})?").replace_all(text, |escape: &regex::Captures| {
        match u8::from_str_radix(&escape[0][1..], 16).unwrap_or(b'%') {
            byte if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => char::from(byte).to_string(),
            byte => format!("%{byte:02X}"),
        }
    })
}
