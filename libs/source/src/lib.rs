//! The user's own files: serving a folder of them, and finding where an element or a style is written.
//!
//! What a page says of paths is a claim. A file is named only if it lies under the source root and bears the claim out,
//! and no path outside that root is ever opened.

mod claim;
mod file;
mod folder;
mod map;
mod root;
mod sources;
mod style;
mod tags;
mod vue;

pub use claim::{Claim, Position, Verdict};
pub use file::SourceFile;
pub use folder::Folder;
pub use map::{Original, SourceMap};
pub use root::{Finder, Found, is_library, shared_ending};
pub use sources::{Served, Sources};
pub use style::Declaration;
pub use tags::with_offsets;
