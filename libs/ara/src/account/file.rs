//! The saved tokens: ours, one for each Ara instance, and the one that ara-rgaa-mcp may have left.

use std::{collections::BTreeMap, fs, io, path::Path};

use a11yfarm_files::Readers;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{DEFAULT_BASE_URL, Error, Result, Token, client::normal_base_url};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Saved {
    Token(String),
    /// Keeps ara-rgaa-mcp's token from being picked up again.
    LoggedOut,
}

#[derive(Serialize, Deserialize)]
struct Content {
    version: u32,
    /// By base URL, so that a token never goes to another instance.
    instances: BTreeMap<String, Saved>,
}

fn read_json(path: &Path) -> io::Result<Value> {
    Ok(serde_json::from_str(&encoding_rs::UTF_8.decode(&fs::read(path)?).0)?)
}

fn read_all(path: &Path) -> Result<BTreeMap<String, Saved>> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        let path = path.display();
        Error::unauthenticated(format!("The saved Ara token in {path} cannot be read ({cause}). Run `a11yfarm login`."))
    };
    match read_json(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(BTreeMap::new()),
        Err(cause) => Err(unreadable(&cause)),
        // Serde's own message could quote the token.
        Ok(json) => match serde_json::from_value(json) {
            Ok(Content { version: VERSION, instances }) => Ok(instances),
            _ => Err(unreadable(&"it is damaged, or from another version of a11yfarm")),
        },
    }
}

pub fn read(path: &Path, base_url: &str) -> Result<Option<Saved>> {
    Ok(read_all(path)?.remove(base_url))
}

/// Replaces one instance's entry. An unreadable file is replaced whole, and an empty one removed.
pub fn write(path: &Path, base_url: &str, saved: Option<Saved>) -> Result<()> {
    let mut instances = read_all(path).unwrap_or_default();
    instances.remove(base_url);
    instances.extend(saved.map(|saved| (base_url.to_owned(), saved)));
    let written = match instances.is_empty() {
        true if !path.exists() => Ok(()),
        true => fs::remove_file(path),
        false => replace(path, &Content { version: VERSION, instances }),
    };
    written.map_err(|cause| Error::unavailable(format!("Cannot write {}: {cause}", path.display())))
}

fn replace(path: &Path, content: &Content) -> io::Result<()> {
    a11yfarm_files::write(path, Readers::Owner, &serde_json::to_vec_pretty(content)?)
}

/// ara-rgaa-mcp's token, if it is for this instance. The file is not ours, so a fault in it is not an error.
pub fn read_legacy(path: &Path, base_url: &str) -> Option<Token> {
    let json = read_json(path).ok()?;
    let instance = normal_base_url(json["baseUrl"].as_str().unwrap_or(DEFAULT_BASE_URL)).ok()?;
    Token::new(json["token"].as_str()?).ok().filter(|_| instance == base_url)
}
