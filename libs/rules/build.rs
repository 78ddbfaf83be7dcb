//! Embeds the `rule.toml` of every rule.

#[path = "src/folder.rs"]
mod folder;

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    // A debug build reads the folder again when it starts, so an edit there needs no compile.
    let watched = if env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some() { "build.rs" } else { folder::RULES };
    println!("cargo:rerun-if-changed={watched}");
    let embedded = format!("{:?}", folder::read()?);
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("rules.rs"), embedded)?)
}
