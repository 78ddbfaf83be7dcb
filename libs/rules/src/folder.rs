//! Reads the `rules/` folder of the source tree, for the build and for a debug binary.

use std::{fs, io, path::Path};

pub const RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../rules");

/// Each rule's id, which is the path of its folder, with the text of its `rule.toml`. In order of id.
pub fn read() -> io::Result<Vec<(String, String)>> {
    let (mut rules, mut waiting) = (Vec::new(), vec![String::new()]);
    while let Some(id) = waiting.pop() {
        for entry in fs::read_dir(Path::new(RULES).join(&id))? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                waiting.push(format!("{id}/{}", entry.file_name().display()).trim_start_matches('/').to_owned());
            } else if entry.file_name() == "rule.toml" {
                rules.push((id.clone(), fs::read_to_string(entry.path())?));
            }
        }
    }
    rules.sort();
    Ok(rules)
}
