mod catalogue;
mod gaps;
mod judge;
mod page;
mod plans;
mod reference;
mod stored;
mod verdicts;

use std::io::Write;
use std::path::PathBuf;

/// The folder of the official files, where this machine has one.
fn official_dir() -> Option<PathBuf> {
    let dir = std::env::var_os("A11YFARM_RGAA_COPY_DIR").filter(|dir| !dir.is_empty()).map(PathBuf::from);
    if dir.is_none() {
        // Not `eprintln!`, whose output the harness hides for a test that passes.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        _ = writeln!(std::io::stderr(), "skipped {test}: A11YFARM_RGAA_COPY_DIR does not name the RGAA's files");
    }
    dir
}
