//! Wording that the formats share.

use a11yfarm_proto::{ColorRule, Context, Gap, GapKind, Locale, Location};
use url::Url;

/// Text from a page, on one line and without the characters that would command or reorder a terminal.
pub fn plain(text: &str) -> String {
    // No-break spaces stay, for French.
    let is_blank = |character: char| character.is_ascii_whitespace() || matches!(character, '\u{2028}' | '\u{2029}');
    legible(&text.split(is_blank).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
}

/// As `plain`, cut at this many characters.
pub fn one_line(text: &str, characters: usize) -> String {
    clip(&plain(text), characters)
}

/// As `plain`, but keeps lines and indentation. What is left is legal in XML and HTML.
pub fn legible(text: &str) -> String {
    let is_command = |character: char| match character {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    };
    text.replace("\r\n", "\n").replace(is_command, "\u{fffd}")
}

pub fn clip(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.into(),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The address, if it is safe to link to.
pub fn web_link(address: &str) -> Option<String> {
    Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(String::from)
}

pub(crate) fn path(selector: &[String]) -> String {
    selector.join(" >> ")
}

/// As editors and terminals open it: `src/App.jsx:12:5`.
pub(crate) fn place(Location { file, line, column, .. }: &Location) -> String {
    let numbers = line.iter().chain(column).map(|number| format!(":{number}"));
    [file.clone()].into_iter().chain(numbers).collect()
}

/// Such as `src/App.jsx:12:5 (Header)`.
pub(crate) fn place_and_component(location: &Location) -> String {
    let component = location.component.as_ref().map(|name| format!(" ({name})"));
    place(location) + &component.unwrap_or_default()
}

/// Such as `in main, under "Orders", near "Order 1001"`. None if nothing is known.
pub(crate) fn surroundings(Context { landmark, heading, text }: &Context, locale: Locale) -> Option<String> {
    let quoted = |text: &String| locale.pick(format!("«\u{a0}{text}\u{a0}»"), format!("\"{text}\""));
    let parts = [
        (locale.pick("dans", "in"), landmark.clone()),
        (locale.pick("sous", "under"), heading.as_ref().map(quoted)),
        (locale.pick("près de", "near"), text.as_ref().filter(|text| Some(*text) != heading.as_ref()).map(quoted)),
    ];
    let known: Vec<_> = parts.into_iter().filter_map(|(word, what)| Some(format!("{word} {}", what?))).collect();
    (!known.is_empty()).then(|| known.join(", "))
}

/// Such as `.note { color: #aaa } (style.css:4:3)`.
pub(crate) fn colour_rule(ColorRule { selector, declaration, location }: &ColorRule) -> String {
    let written = location.as_ref().map(|location| format!(" ({})", place(location))).unwrap_or_default();
    match selector {
        Some(selector) => format!("{selector} {{ {declaration} }}{written}"),
        None => format!("style=\"{declaration}\""),
    }
}

/// A page's messages repeat those of its gaps, which every format shows in a place of their own.
pub(crate) fn notes<'a>(messages: &'a [String], gaps: &[Gap]) -> impl Iterator<Item = &'a String> {
    messages.iter().filter(|message| gaps.iter().all(|gap| gap.message != **message))
}

/// A line for each distinct message, with the first elements that it is about unless it names them itself.
pub(crate) fn gap_lines(gaps: &[Gap]) -> Vec<(GapKind, String)> {
    const MAX_PLACES: usize = 5;
    let line = |alike: &[Gap]| {
        let Gap { message, .. } = &alike[0];
        let paths = alike.iter().map(|gap| gap.selector.join(" >> "));
        let places: Vec<_> =
            paths.filter(|path| !message.contains(&format!("frame {path}")) && !path.is_empty()).collect();
        let at = match places.len() {
            0 => String::new(),
            1..=MAX_PLACES => format!(" At {}", places.join(", ")),
            count => format!(" At {} and {} more", places[..MAX_PLACES].join(", "), count - MAX_PLACES),
        };
        (alike[0].kind(), format!("{message}{at}"))
    };
    gaps.chunk_by(|one, other| one.message == other.message).map(line).collect()
}
