//! What a rule of ours finds, before it is worded and graded as an issue.

use std::collections::BTreeMap;

use a11yfarm_browser::Area;
use serde::Deserialize;
use serde_json::{Map, Value};

/// The confidence of what only a person can tell. No preset takes it for a fault.
pub const CANT_TELL: f64 = 0.45;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Element {
    /// Its number in its frame.
    pub id: usize,
    pub selector: Vec<String>,
    pub html: String,
    pub in_scope: bool,
    /// On the picture of the whole page.
    pub rect: Option<Area>,
    // Only the guided tests ask for the rest.
    pub tag_name: String,
    pub role: Option<String>,
    pub name: String,
    pub states: BTreeMap<String, String>,
}

impl Element {
    pub fn at(selector: Vec<String>, html: String) -> Self {
        Self { selector, html, in_scope: true, ..Self::default() }
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Finding {
    pub rule: String,
    /// Names one of the rule's messages.
    pub key: String,
    /// From 0 to 1: the rule's own estimate that this is a fault.
    pub confidence: f64,
    pub element: Element,
    /// Fills in the message.
    pub measured: Map<String, Value>,
    pub related: Vec<Element>,
    /// Text whose language is still to be told.
    pub prose: Option<Prose>,
    /// The model that judged it.
    pub model: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Prose {
    pub sample: String,
    pub is_labels: bool,
}

impl Finding {
    pub fn new(rule: &str, key: &str, confidence: f64, element: &Element) -> Self {
        Self { rule: rule.to_owned(), key: key.to_owned(), confidence, element: element.clone(), ..Self::default() }
    }

    pub fn with(mut self, measured: Value) -> Self {
        if let Value::Object(measured) = measured {
            self.measured.extend(measured);
        }
        self
    }

    /// Its measurements, as a message quotes them.
    pub fn facts(&self) -> BTreeMap<String, String> {
        let written = |(name, value): (&String, &Value)| match value {
            Value::Null | Value::Bool(false) => None,
            Value::String(text) => (!text.is_empty()).then(|| (name.clone(), text.clone())),
            other => Some((name.clone(), other.to_string())),
        };
        self.measured.iter().filter_map(written).collect()
    }
}
