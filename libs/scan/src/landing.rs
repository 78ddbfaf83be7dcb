//! What a scan of many pages needs to know of each: whether it is the page meant, and where it leads.

use a11yfarm_browser::{Document, Page, Result, Script};
use serde::{Deserialize, de::DeserializeOwned};

const SCRIPT: Script = Script(include_str!("landing.js"));

/// Where a navigation ended, before any step.
pub struct Landing {
    pub document: Document,
    /// Looked for only in a page that was given a login.
    pub form: LoginForm,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct LoginForm {
    pub password_fields: usize,
    /// It has a field for a name too, unlike a form that only confirms a password.
    pub asks_who: bool,
    /// Their types and names.
    pub fields: String,
}

#[derive(Deserialize)]
pub struct Link {
    pub url: String,
    pub text: String,
    pub download: bool,
    pub rel: String,
}

pub async fn ask<T: DeserializeOwned>(page: &Page, function: &str) -> Result<T> {
    page.world().await?.call(SCRIPT, function, vec![]).await
}
