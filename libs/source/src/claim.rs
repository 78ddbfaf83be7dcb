//! What a development build says of where an element is written, and whether a file bears that out.

use a11yfarm_proto::Location;
use regex::Regex;
use serde::Deserialize;

use crate::{Finder, Found, Original, SourceFile, file::offset_in, vue};

const MAX_OWNERS: usize = 8;
const MAX_NAME_BYTES: usize = 200;

/// Both from 1.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// An element has a chain of these: where it is written, where the component that holds it is used, and so on.
#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Claim {
    /// React 19: a frame of the stack that made it.
    Call { url: String, at: Position, owners: Vec<String> },
    /// React 18: what the compiler noted.
    Jsx { file: String, at: Position, owners: Vec<String> },
    /// Svelte.
    Tag { file: String, at: Position, tag: String },
    /// Vue, which notes no line.
    Template { file: String, element: vue::Rendered },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Here(Location),
    /// The next claim may be the user's use of it.
    InLibrary,
    /// No later claim counts: it would name the wrong line.
    Unknown,
}

impl Position {
    fn offset_in(self, file: &SourceFile) -> Option<usize> {
        offset_in(&file.text, self.line.checked_sub(1)?, self.column.checked_sub(1)?)
    }
}

impl Found {
    fn judge(self, place_in: impl FnOnce(&SourceFile) -> Option<Location>) -> Verdict {
        match self {
            Self::File(file) => place_in(&file).map_or(Verdict::Unknown, Verdict::Here),
            Self::Elsewhere => Verdict::InLibrary,
            Self::Different => Verdict::Unknown,
        }
    }
}

/// The nearest owner that the file declares: a render function runs inside a library's component.
fn component_in(file: &SourceFile, owners: &[String]) -> Option<String> {
    let is_declared = |name: &&str| {
        let declaration = format!(r"\b(?:function|class|const|let|var)\s+{}\b", regex::escape(name));
        !name.is_empty() && Regex::new(&declaration).is_ok_and(|declaration| declaration.is_match(&file.text))
    };
    // A compiler may number a function to keep it apart from its variable.
    let mut names = owners
        .iter()
        .take(MAX_OWNERS)
        .filter(|name| name.len() <= MAX_NAME_BYTES)
        .flat_map(|name| [name, name.trim_end_matches(|end: char| end.is_ascii_digit())]);
    names.find(is_declared).map(str::to_owned)
}

fn opens_tag(file: &SourceFile, offset: usize, tag: &str) -> bool {
    file.text[offset..].strip_prefix('<').is_some_and(|rest| rest.starts_with(tag) && !rest.starts_with('/'))
}

/// Vite's plugin for Svelte adds an empty rule to a component's styles before it compiles them, and so to the map.
fn as_written(svelte: &str) -> String {
    svelte.replace(" *{}</style>", "</style>")
}

impl Finder {
    /// For a place that a source map gives.
    pub fn judge_mapped(&self, original: &Original, owners: &[String]) -> Verdict {
        if original.text.is_none() && !crate::is_library(&original.path) {
            return Verdict::Unknown;
        }
        self.find(&original.path, original.text).judge(|file| {
            Some(Location { component: component_in(file, owners), ..file.at(original.offset_in(&file.text)?) })
        })
    }

    /// For a claim that names its file. `text` is what the page was built from, if a source map has it.
    pub fn judge_named(&self, claim: &Claim, text: Option<&str>) -> Verdict {
        match claim {
            Claim::Call { .. } => Verdict::Unknown,
            Claim::Jsx { file, at, owners } => self.find(file, text).judge(|file| {
                let offset = at.offset_in(file).filter(|offset| opens_tag(file, *offset, ""));
                let place = offset.map_or_else(|| file.whole(), |offset| file.at(offset));
                Some(Location { component: component_in(file, owners), ..place })
            }),
            Claim::Tag { file, at, tag } => self.find(file, text.map(as_written).as_deref()).judge(|file| {
                let offset = at.offset_in(file).filter(|offset| opens_tag(file, *offset, tag));
                let place = offset.map(|offset| file.at(offset)).or(text.map(|_| file.whole()))?;
                Some(Location { component: file.stem(), ..place })
            }),
            Claim::Template { file, element } => self
                .find(file, text)
                .judge(|file| Some(Location { component: file.stem(), ..vue::place_of(file, element)? })),
        }
    }
}
