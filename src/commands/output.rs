//! Where results go.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result};

/// A reader that has seen enough, such as `head`, is no error.
pub fn unless_reader_left(written: io::Result<()>) -> Result<()> {
    Ok(written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?)
}

pub fn print(text: &str) -> Result<()> {
    unless_reader_left(writeln!(anstream::stdout(), "{}", text.trim_end()))
}

/// Tried first so that a wrong path costs no scan. It leaves the file as it is, so that a refused scan costs no report.
pub fn check_writable(path: &Path) -> Result<()> {
    let is_new = !path.exists();
    let opened = path
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| File::options().append(true).create(true).open(path));
    opened.with_context(|| format!("--output: cannot write {}", path.display()))?;
    Ok(if is_new { fs::remove_file(path) } else { Ok(()) }?)
}

pub fn write(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
    File::create(path)
        .and_then(|file| fill(&file))
        .with_context(|| format!("--output: cannot write {}", path.display()))
}
