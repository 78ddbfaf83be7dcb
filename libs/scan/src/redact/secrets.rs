//! Which values of a request and of its login are secret.

use a11yfarm_proto::{AnalyzeRequest, LoginState};
use a11yfarm_site::secret::{is_token_like, secrets_in};
use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use serde_json::Value;

/// In characters.
pub const MIN_PASSWORD: usize = 4;
/// Higher, so that a user named `admin`, a search for `color` and a cookie `lang=fr-FR` spoil nothing.
pub const MIN_OTHER: usize = 8;
const MAX_STORED_BYTES: usize = 4096;

pub fn of(request: &AnalyzeRequest, login: Option<&LoginState>, plain_fills: &[usize]) -> Vec<String> {
    let (mut passwords, mut others) = (Vec::new(), Vec::from_iter(request.addresses().flat_map(secrets_in)));
    for (index, step) in request.before.iter().enumerate().filter(|(_, step)| step.is_fill()) {
        if plain_fills.contains(&index) { &mut others } else { &mut passwords }.push(step.value().to_owned());
    }
    if let Some(auth) = &request.http_auth {
        passwords.push(auth.password.clone());
        others.push(BASE64_STANDARD.encode(format!("{}:{}", auth.username, auth.password)));
    }
    for cookie in &request.cookies {
        others.extend([cookie.value().to_owned(), percent_decode_str(cookie.value()).decode_utf8_lossy().into_owned()]);
    }
    for value in request.headers.values() {
        // In `Bearer abc`, the token alone is as secret as the whole.
        others.extend([value.as_str(), value.rsplit(' ').next().unwrap_or(value)].map(str::to_owned));
    }
    if let Some(login) = login {
        passwords.extend(login.secrets.iter().cloned());
        // What also names the page, such as the id of the user's team, is no secret.
        let path = request.url.split(['?', '#', ';']).next().unwrap_or_default();
        let stored = stored(&serde_json::from_str(&login.storage_state).unwrap_or_default());
        others.extend(stored.into_iter().filter(|value| !path.contains(value)));
    }
    passwords.retain(|secret| secret.chars().count() >= MIN_PASSWORD);
    others.retain(|secret| secret.chars().count() >= MIN_OTHER);
    let mut secrets = [passwords, others].concat();
    secrets.sort();
    secrets.dedup();
    secrets
}

/// Of a saved login's cookies and storage. A site also keeps its own words and addresses there, which a token is not.
fn stored(state: &Value) -> Vec<String> {
    let list = |value| Value::as_array(value).into_iter().flatten();
    let storage = list(&state["origins"]).flat_map(|origin| [&origin["localStorage"], &origin["sessionStorage"]]);
    let values = list(&state["cookies"]).chain(storage.flat_map(list)).filter_map(|item| item["value"].as_str());
    let mut secrets = Vec::new();
    for value in values {
        if value.starts_with(['{', '[', '"']) {
            tokens_in(&serde_json::from_str(value).unwrap_or_default(), "", &mut secrets);
        } else if !value.contains(' ') && !value.starts_with('/') && !value.starts_with("http") {
            secrets.push(value.to_owned());
        }
    }
    secrets.retain(|secret| secret.len() <= MAX_STORED_BYTES);
    secrets
}

/// Libraries keep a login as JSON, beside cached records whose ids are no secret.
fn tokens_in(value: &Value, key: &str, tokens: &mut Vec<String>) {
    match value {
        Value::String(text) if is_token_like(text, 16) && !key.to_lowercase().ends_with("id") => {
            tokens.push(text.clone())
        }
        Value::Array(items) => items.iter().for_each(|item| tokens_in(item, key, tokens)),
        Value::Object(fields) => fields.iter().for_each(|(key, value)| tokens_in(value, key, tokens)),
        _ => {}
    }
}
