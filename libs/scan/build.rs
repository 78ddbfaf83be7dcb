//! Fetches the pinned axe-core with npm, or takes it from `A11YFARM_AXE_CORE_DIR`, and embeds it with our own scripts.

use std::{
    env,
    error::Error,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const GIVEN: &str = "A11YFARM_AXE_CORE_DIR";

fn main() -> ExitCode {
    println!("cargo:rerun-if-changed=package-lock.json");
    println!("cargo:rerun-if-env-changed={GIVEN}");
    let Err(error) = embed() else { return ExitCode::SUCCESS };
    eprintln!("Cannot get axe-core: {error}.");
    eprintln!("Install Node.js with npm, or set {GIVEN} to the absolute path of an unpacked axe-core package.");
    ExitCode::FAILURE
}

fn embed() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let package = match env::var_os(GIVEN) {
        Some(folder) => folder.into(),
        None => fetch(&out)?,
    };
    let manifest: serde_json::Value = serde_json::from_slice(&fs::read(package.join("package.json"))?)?;
    let version = manifest["version"].as_str().ok_or("its package.json has no version")?;

    let mut files = vec!["axe.min.js".to_owned(), "gather-internals.js".to_owned()];
    for entry in fs::read_dir(package.join("locales"))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".json") && !name.starts_with('_') {
            files.push(format!("locales/{name}"));
        }
    }
    files.sort();
    let mut code = format!("const BUNDLED_VERSION: &str = {version:?};\nconst BUNDLED_FILES: &[(&str, &str)] = &[\n");
    for file in files {
        writeln!(code, "({file:?}, include_str!({:?})),", package.join(&file))?;
    }
    fs::write(out.join("bundled.rs"), code + "];\n")?;
    for (folder, extension) in [("rules", "js"), ("rules", "toml"), ("probes", "js"), ("survey", "js")] {
        fs::write(out.join(format!("{folder}.{extension}")), joined(&Path::new("src").join(folder), extension)?)?;
    }
    Ok(())
}

/// The files of a folder, in name order.
fn joined(folder: &Path, extension: &str) -> Result<String> {
    println!("cargo:rerun-if-changed={}", folder.display());
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    paths.iter().map(|path| Ok(fs::read_to_string(path)? + "\n")).collect()
}

fn fetch(out: &Path) -> Result<PathBuf> {
    let package = out.join("node_modules/axe-core");
    if package.exists() && fs::read(out.join("package-lock.json")).ok() == Some(fs::read("package-lock.json")?) {
        return Ok(package);
    }
    for file in ["package.json", "package-lock.json"] {
        fs::write(out.join(file), fs::read(file)?)?;
    }
    let npm = Command::new("npm").args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(out).status();
    match npm.map_err(|error| format!("npm did not start ({error})"))? {
        status if status.success() => Ok(package),
        status => Err(format!("npm ci ended with {status}").into()),
    }
}
