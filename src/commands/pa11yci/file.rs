//! A `.pa11yci` file, as pa11y-ci reads it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
#[serde(expecting = "an object with urls and defaults")]
pub struct File {
    #[serde(default)]
    pub defaults: Map<String, Value>,
    #[serde(default)]
    pub urls: Vec<Entry>,
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an address, or an object with a url")]
pub enum Entry {
    Url(String),
    Configured {
        url: String,
        #[serde(flatten)]
        own: Map<String, Value>,
    },
}

/// Those of `defaults`, or of one address with the defaults that it lacks.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct Keys {
    pub actions: Vec<String>,
    pub wait: Option<i32>,
    pub viewport: Option<Size>,
    pub root_element: Option<String>,
    pub hide_elements: Option<String>,
    pub ignore: Vec<String>,
    pub standard: Option<String>,
    pub include_warnings: Option<bool>,
    pub headers: BTreeMap<String, String>,
    pub concurrency: Option<u32>,
    pub use_incognito_browser_context: Option<bool>,
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

#[derive(Deserialize, Clone, Copy)]
pub struct Size {
    pub width: Option<i32>,
    pub height: Option<i32>,
    #[serde(rename = "isMobile")]
    pub is_mobile: Option<bool>,
}

/// pa11y-ci completes objects key by key, and lists place by place.
pub fn complete(own: &mut Value, defaults: &Value) {
    match (own, defaults) {
        (Value::Object(own), Value::Object(defaults)) => {
            for (key, default) in defaults {
                complete(own.entry(key).or_insert_with(|| default.clone()), default);
            }
        }
        (Value::Array(own), Value::Array(defaults)) => own.extend(defaults.iter().skip(own.len()).cloned()),
        _ => {}
    }
}

/// What to do instead, for a key that is not carried over. None where nothing is lost.
pub fn advice(key: &str, value: &Value) -> Option<&'static str> {
    let is_off = [Value::Null, false.into(), 0.into(), Value::Array(Vec::new())].contains(value);
    Some(match key {
        _ if is_off => return None,
        "method" if value.as_str().is_some_and(|method| method.eq_ignore_ascii_case("GET")) => return None,
        "runners" if *value == serde_json::json!(["axe"]) => return None,
        "runners" => "a11yfarm runs axe-core and its own rules, and not HTML_CodeSniffer",
        "threshold" => "commit a --baseline, so that only new findings fail, or use --fail-on",
        "level" | "levelCapWhenNeedsReview" => "use --fail-on",
        "timeout" => "set BROWSER_TIMEOUT_MS",
        "reporters" | "reporter" => "use --format and --report",
        "screenCapture" => "the HTML report has pictures",
        "chromeLaunchConfig" => "set AXE_CHROME_PATH or A11YFARM_NO_SANDBOX if you need them",
        "userAgent" => "the browser's own is sent",
        "rules" => "use --rules, --best-practices or --experimental-rules",
        "includeNotices" => "--needs-review shows what a person must look at",
        "method" | "postData" => "pages are opened with GET: reach the page with actions instead",
        _ => "a11yfarm has no such setting",
    })
}
