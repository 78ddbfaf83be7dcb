mod claims;
mod paths;

use std::fs;

use a11yfarm_source::{Finder, Sources};
use tempfile::TempDir;

/// A folder whose `root` is the source root. The files' paths start from the folder.
fn project(files: &[(&str, &str)]) -> (TempDir, Finder) {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("root")).unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let finder = Sources::new(&folder.path().join("root")).unwrap().finder();
    (folder, finder)
}
