//! A file under the source root, and places in it.

use std::{fs, path::Path};

use a11yfarm_proto::Location;

/// Nobody writes a larger one by hand.
const MAX_BYTES: u64 = 8 << 20;

#[derive(Debug)]
pub struct SourceFile {
    /// Relative to the root, with forward slashes.
    pub name: String,
    /// As [`as_compared`] gives it.
    pub text: String,
}

/// Tools differ on whether they keep a byte-order mark and carriage returns.
pub fn as_compared(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// `line` and `column` count from 0, and the column in UTF-16 units, as browsers and source maps do.
pub fn offset_in(text: &str, line: u32, column: u32) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let line_start: usize = lines.by_ref().take(line as usize).map(str::len).sum();
    let mut units = 0;
    for (offset, character) in lines.next()?.char_indices() {
        if units >= column as usize {
            return Some(line_start + offset);
        }
        units += character.len_utf16();
    }
    None
}

/// The reverse of [`offset_in`].
pub fn position_in(text: &str, offset: usize) -> Option<(u32, u32)> {
    let before = text.get(..offset)?;
    let line_start = before.rfind('\n').map_or(0, |end| end + 1);
    Some((before.matches('\n').count() as u32, before[line_start..].encode_utf16().count() as u32))
}

impl SourceFile {
    /// None unless it is a plain file whose real place is under `root`, which must be canonical.
    pub(crate) fn read(root: &Path, path: &Path) -> Option<Self> {
        let path = dunce::canonicalize(path).ok()?;
        let parts: Option<Vec<_>> = path.strip_prefix(root).ok()?.iter().map(|part| part.to_str()).collect();
        path.metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_BYTES)?;
        let bytes = fs::read(&path).ok()?;
        Some(Self { name: parts?.join("/"), text: as_compared(&encoding_rs::UTF_8.decode(&bytes).0) })
    }

    /// With no line.
    pub fn whole(&self) -> Location {
        Location { file: self.name.clone(), ..Location::default() }
    }

    pub fn at(&self, offset: usize) -> Location {
        let (line, column) = position_in(&self.text, offset).map(|(line, column)| (line + 1, column + 1)).unzip();
        Location { line, column, ..self.whole() }
    }

    /// Its name without folder and extension, which Vue and Svelte take for the component's.
    pub(crate) fn stem(&self) -> Option<String> {
        Some(Path::new(&self.name).file_stem()?.to_str()?.to_owned())
    }
}
