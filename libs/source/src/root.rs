//! From a path that a page names to a file under the source root.

use std::{
    collections::HashMap,
    ffi::OsString,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use walkdir::{DirEntry, WalkDir};

use crate::file::{SourceFile, as_compared};

/// The root may be a home folder, if that is where a client started the server.
const MAX_ENTRIES: usize = 100_000;
const MAX_PATH_BYTES: usize = 1024;

pub enum Found {
    File(Arc<SourceFile>),
    /// It is not the user's code.
    Elsewhere,
    /// The root has a file of that path, with another text: it was edited since, or the page is another project's.
    Different,
}

/// Looks for files on behalf of one page.
pub struct Finder {
    root: PathBuf,
    by_name: OnceLock<HashMap<OsString, Vec<PathBuf>>>,
}

/// The names along a path or an address, without any that could lead elsewhere.
fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    let path = path.split('?').next().unwrap_or_default();
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..") && !part.contains(':'))
}

pub fn is_library(path: &str) -> bool {
    parts(path).any(|part| part == "node_modules")
}

/// How many names two paths have in common at their ends.
pub fn shared_ending(one: &str, other: &str) -> usize {
    parts(one).rev().zip(parts(other).rev()).take_while(|(one, other)| one == other).count()
}

fn may_hold_sources(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules" || name == "target")
}

impl Finder {
    pub(crate) fn new(root: PathBuf) -> Self {
        Self { root, by_name: OnceLock::new() }
    }

    /// With the `text` that the page was built from, the file may lie anywhere under the root: a build often runs in a
    /// subfolder or a container. Without it, only the very path counts.
    pub fn find(&self, path: &str, text: Option<&str>) -> Found {
        let found = match text {
            _ if path.len() > MAX_PATH_BYTES => Found::Different,
            _ if is_library(path) => Found::Elsewhere,
            Some(text) => self.with_text(path, &as_compared(text)),
            None => self.exactly(path).map_or(Found::Elsewhere, |file| Found::File(file.into())),
        };
        match found {
            Found::File(file) if is_library(&file.name) => Found::Elsewhere,
            found => found,
        }
    }

    /// The file that a relative path leads to from another, without leaving the root.
    pub(crate) fn beside(&self, file: &SourceFile, relative: &str) -> Option<SourceFile> {
        let mut names: Vec<_> = file.name.split('/').collect();
        names.pop();
        for name in relative.split('/') {
            match name {
                ".." => _ = names.pop()?,
                name => names.push(name),
            }
        }
        self.exactly(&self.root.join(names.join("/")).to_string_lossy()).filter(|file| !is_library(&file.name))
    }

    fn read(&self, path: &Path) -> Option<SourceFile> {
        SourceFile::read(&self.root, path)
    }

    fn exactly(&self, path: &str) -> Option<SourceFile> {
        let is_relative = Path::new(path).is_relative() && !path.starts_with(['/', '\\']);
        let inside = if is_relative { path } else { Path::new(path).strip_prefix(&self.root).ok()?.to_str()? };
        // A library may name its files without their folder.
        let is_bare = is_relative && parts(path).count() < 2;
        if is_bare || inside.split(['/', '\\']).any(|part| part == "..") {
            return None;
        }
        self.read(&self.root.join(PathBuf::from_iter(parts(inside))))
    }

    fn with_text(&self, path: &str, text: &str) -> Found {
        let names: Vec<_> = parts(path).collect();
        let Some(name) = names.last() else { return Found::Elsewhere };
        let mut has_namesake = false;
        for start in 0..names.len() {
            match self.read(&self.root.join(PathBuf::from_iter(&names[start..]))) {
                Some(file) if file.text == text => return Found::File(file.into()),
                other => has_namesake |= other.is_some(),
            }
        }
        let namesakes = self.index().get(&OsString::from(name)).into_iter().flatten();
        let (mut same, other): (Vec<_>, Vec<_>) =
            namesakes.filter_map(|path| self.read(path)).partition(|file| file.text == text);
        let likeness = |file: &SourceFile| shared_ending(&file.name, path);
        same.sort_by_key(likeness);
        match same.pop() {
            Some(best) if same.last().is_none_or(|next| likeness(next) < likeness(&best)) => Found::File(best.into()),
            Some(_) => Found::Different,
            None if has_namesake || other.iter().any(|file| likeness(file) > 1) => Found::Different,
            None => Found::Elsewhere,
        }
    }

    fn index(&self) -> &HashMap<OsString, Vec<PathBuf>> {
        self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            let entries = WalkDir::new(&self.root).into_iter().filter_entry(may_hold_sources).take(MAX_ENTRIES);
            for entry in entries.flatten().filter(|entry| entry.file_type().is_file()) {
                by_name.entry(entry.file_name().to_owned()).or_default().push(entry.into_path());
            }
            by_name
        })
    }
}
