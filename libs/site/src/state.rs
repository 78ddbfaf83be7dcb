//! A saved login: Playwright's storage-state file, plus `sessionStorage` and a format version.
//!
//! All of it is secret, so no error and no `Debug` output shows a value.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, address::absolute, text::NOT_UTF8};

const FORMAT_VERSION: u64 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StorageState {
    pub cookies: Vec<Cookie>,
    pub origins: Vec<OriginState>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a cookie")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// With a leading dot if subdomains get the cookie too.
    pub domain: String,
    #[serde(default = "root")]
    pub path: String,
    /// Seconds since 1970, or -1 for a cookie that ends with the browser.
    #[serde(default = "with_the_browser")]
    pub expires: f64,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(default)]
    pub same_site: SameSite,
    /// Such as `partitionKey`.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

fn root() -> String {
    "/".to_owned()
}

fn with_the_browser() -> f64 {
    -1.0
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SameSite {
    #[serde(alias = "strict")]
    Strict,
    #[default]
    #[serde(alias = "lax")]
    Lax,
    #[serde(alias = "none")]
    None,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an origin with its storage")]
pub struct OriginState {
    /// As `location.origin` spells it.
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<Item>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub session_storage: Vec<Item>,
    #[serde(default, rename = "indexedDB", skip_serializing_if = "Option::is_none")]
    pub indexed_db: Option<Value>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a name and a value")]
pub struct Item {
    pub name: String,
    pub value: String,
}

impl StorageState {
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let refuse = |why: String| Error(format!("the saved login {why}"));
        if is_malformed {
            return Err(refuse(NOT_UTF8.into()));
        }
        // Syntax errors give a place, and no text.
        let document: Value =
            serde_json::from_str(&text).map_err(|error| refuse(format!("is not valid JSON: {error}")))?;
        if document.get("formatVersion").is_some_and(|version| version.as_u64() != Some(FORMAT_VERSION)) {
            return Err(refuse(format!("has a formatVersion other than {FORMAT_VERSION}; update a11yfarm")));
        }
        if document.get("cookies").or(document.get("origins")).is_none() {
            return Err(refuse(
                "must be an object with \"cookies\" and \"origins\", as `a11yfarm session` and Playwright's \
                 storageState() write it"
                    .into(),
            ));
        }
        let mut state: Self = serde_path_to_error::deserialize(document)
            .map_err(|error| refuse(format!("is wrong at {}: {}", error.path(), without_value(error.inner()))))?;
        for (index, stored) in state.origins.iter_mut().enumerate() {
            let wrong = || refuse(format!("is wrong at origins[{index}].origin: expected an http or https origin"));
            stored.origin = absolute(&stored.origin).ok_or_else(wrong)?.origin().ascii_serialization();
        }
        Ok(state)
    }

    /// Playwright reads the result, ignoring what it does not know.
    pub fn to_json(&self) -> String {
        let file =
            serde_json::json!({"formatVersion": FORMAT_VERSION, "cookies": self.cookies, "origins": self.origins});
        format!("{file:#}\n")
    }
}

/// Serde quotes what it found, then says what it expected.
fn without_value(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match message.rsplit_once(", expected ") {
        _ if message.starts_with("missing field") => message,
        Some((_, expected)) => format!("expected {expected}"),
        None => "unexpected value".to_owned(),
    }
}

impl fmt::Debug for StorageState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "StorageState({} cookies, {} origins)", self.cookies.len(), self.origins.len())
    }
}
