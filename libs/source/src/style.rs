//! Where a CSS declaration is written.

use std::sync::LazyLock;

use a11yfarm_proto::Location;
use regex::Regex;

use crate::{
    Finder, Original, SourceFile,
    file::{as_compared, offset_in},
};

/// As the browser has it.
pub struct Declaration<'a> {
    pub sheet: &'a str,
    /// In the sheet, both from 0.
    pub line: u32,
    pub column: u32,
    pub selector: &'a str,
    pub property: &'a str,
    pub value: &'a str,
}

/// Without spaces, nor what Vue, Svelte and CSS modules add to scope it.
fn as_written(selector: &str) -> String {
    static ADDED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\[data-v-\w+\]|:where\(\.(?:svelte|s)-[\w-]+\)|\.(?:svelte|s)-[\w-]+|\s").expect("a valid pattern")
    });
    static OF_MODULE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\._([\w-]+?)_[0-9a-z]{5}_\d+").expect("a valid pattern"));
    ADDED.replace_all(&OF_MODULE.replace_all(selector, ".$1"), "").into_owned()
}

fn after_style_tag(line: &str) -> &str {
    let rest = line.split_once("<style").and_then(|(_, tag)| tag.split_once('>'));
    rest.map_or(line, |(_, rest)| rest)
}

impl Declaration<'_> {
    /// None unless `file` has it, in one place only.
    pub fn place_in(&self, file: &SourceFile) -> Option<Location> {
        self.in_whole_sheet(&file.text).or_else(|| self.by_its_words(&file.text)).map(|offset| file.at(offset))
    }

    /// For a place that the map of the file `sheet` gives without the source's text, as Sass writes it.
    pub fn place_beside(&self, sheet: &SourceFile, original: &Original, finder: &Finder) -> Option<Location> {
        let file = finder.beside(sheet, &original.source)?;
        let offset = original.offset_in(&file.text)?;
        file.text[offset..].starts_with(self.property).then(|| file.at(offset))
    }

    /// The sheet is the file, or a `<style>` element of it.
    fn in_whole_sheet(&self, text: &str) -> Option<usize> {
        let sheet = as_compared(self.sheet);
        let start = text.find(&sheet).filter(|start| text.rfind(&sheet) == Some(*start))?;
        Some(start + offset_in(&sheet, self.line, self.column)?)
    }

    /// A compiler made the sheet, and left no map.
    fn by_its_words(&self, text: &str) -> Option<usize> {
        let (property, value) = (regex::escape(self.property), regex::escape(self.value));
        let words = Regex::new(&format!(r"(?:^|[\s{{;])({property}\s*:\s*{value})\s*[;}}!\n]")).ok()?;
        let mut offsets: Vec<_> = words.captures_iter(text).filter_map(|found| Some(found.get(1)?.start())).collect();
        let selector = as_written(self.selector);
        offsets.retain(|offset| {
            let prelude = text[..*offset].rsplit_once('{').map_or("", |(before, _)| before);
            let own = prelude.rsplit(['{', '}', ';', '/', '\n']).find(|part| !part.trim().is_empty());
            let own = own.map(|own| as_written(after_style_tag(own)));
            // A nested rule has only the end of its selector.
            own.is_some_and(|own| selector.ends_with(own.trim_start_matches('&')))
        });
        (offsets.len() == 1).then(|| offsets[0])
    }
}
