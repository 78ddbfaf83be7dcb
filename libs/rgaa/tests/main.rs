mod catalogue;
mod gaps;
mod judge;
mod page;
mod plans;
mod reference;
mod v1;
mod verdicts;

use std::io::Write;
use std::path::{Path, PathBuf};

/// The folder of the official files, where this machine has one.
fn official_dir() -> Option<PathBuf> {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/ara/data");
    if !dir.is_dir() {
        // Not `eprintln!`, whose output the harness hides for a test that passes.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        _ = writeln!(std::io::stderr(), "skipped {test}: the official RGAA files are not in ../shared/ara/data");
    }
    dir.is_dir().then_some(dir)
}
