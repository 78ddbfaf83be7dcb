//! Source maps, of scripts and of style sheets.

use percent_encoding::percent_decode_str;
use regex::Regex;
use sourcemap::{DecodedMap, Token};
use url::Url;

use crate::{
    Position,
    file::{offset_in, position_in},
    root::shared_ending,
};

pub struct SourceMap {
    map: sourcemap::SourceMap,
    /// That of the generated file, from which the paths of the sources start.
    address: Option<Url>,
}

/// A place in what the generated file was made from.
pub struct Original<'a> {
    /// As the map has it.
    pub(crate) source: String,
    /// As seen from the generated file's address.
    pub path: String,
    pub text: Option<&'a str>,
    /// Both from 0.
    pub line: u32,
    pub column: u32,
}

impl Original<'_> {
    pub(crate) fn offset_in(&self, text: &str) -> Option<usize> {
        offset_in(text, self.line, self.column)
    }
}

impl SourceMap {
    pub fn parse(json: &[u8], address: &str) -> Option<Self> {
        let map = match sourcemap::decode_slice(json).ok()? {
            DecodedMap::Regular(map) => map,
            DecodedMap::Index(sections) => sections.flatten().ok()?,
            DecodedMap::Hermes(_) => return None,
        };
        Some(Self { map, address: Url::parse(address).ok() })
    }

    /// `line` and `column` count from 0.
    pub fn original(&self, line: u32, column: u32) -> Option<Original<'_>> {
        // A place on a line that has no mapping would get that of an earlier line.
        self.describe(self.map.lookup_token(line, column).filter(|token| token.get_dst_line() == line)?)
    }

    /// The text of the source that `path` names.
    pub fn text_of(&self, path: &str) -> Option<&str> {
        let named = (0..).zip(self.map.sources()).map(|(id, source)| (shared_ending(source, path), id));
        self.map.get_source_contents(named.max().filter(|(shared, _)| *shared > 0)?.1)
    }

    /// Where the element is whose position React 18 was given as `noted`. A plugin may have added lines before that was
    /// noted, while the map of the note itself is right.
    pub fn original_of_note(&self, generated: &str, noted: Position) -> Option<Original<'_>> {
        let Position { line, column } = noted;
        let note = Regex::new(&format!(r"lineNumber:\s*{line},\s*columnNumber:\s*{column}\b")).ok()?;
        let (line, column) = position_in(generated, note.find(generated)?.start())?;
        self.original(line, column)
    }

    fn describe(&self, token: Token) -> Option<Original<'_>> {
        let source = token.get_source()?;
        let joined = self.address.as_ref().and_then(|address| address.join(source).ok());
        let path =
            joined.map_or_else(|| source.into(), |url| percent_decode_str(url.path()).decode_utf8_lossy().into());
        let text = self.map.get_source_contents(token.get_src_id());
        let source = percent_decode_str(source).decode_utf8_lossy().into();
        Some(Original { source, path, text, line: token.get_src_line(), column: token.get_src_col() })
    }
}
