//! A page wherever many are taken as JSON: an address, or an entry with more to it.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{Conditions, Failure, Page, Result, Step, Viewport, json::from_arguments};

// Only its schema is used: `page` reads one, and names the field at fault.
#[derive(JsonSchema)]
#[serde(untagged)]
pub enum PageForm {
    Url(String),
    Entry(Box<Entry>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an address, or an object with a url")]
pub struct Entry {
    url: String,
    /// Tells apart several states of one address.
    name: Option<String>,
    /// Steps that lead to the state to scan.
    #[serde(default, deserialize_with = "crate::json::or_default")]
    before: Vec<Step>,
    viewport: Option<ViewportForm>,
    /// Scan only this part.
    #[serde(default, deserialize_with = "crate::json::path")]
    #[schemars(with = "crate::json::PathForm")]
    selector: Vec<String>,
    /// false scans it without the scan's login.
    logged_in: Option<bool>,
    color_scheme: Option<String>,
    #[serde(default, deserialize_with = "crate::json::preference")]
    reduced_motion: Option<bool>,
    #[serde(default, deserialize_with = "crate::json::preference")]
    forced_colors: Option<bool>,
    device: Option<String>,
    language: Option<String>,
    // Why `a11yfarm sample` chose the page, for whoever reads the list.
    #[serde(rename = "reason")]
    #[schemars(skip)]
    _reason: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = r#"must be a size such as "375x812" or {"width": 375, "height": 812}"#)]
pub enum ViewportForm {
    /// Such as 375x812.
    Text(String),
    Width(i32),
    Size {
        width: i32,
        height: Option<i32>,
    },
}

impl ViewportForm {
    pub fn read(self, field: &str) -> Result<Viewport> {
        match self {
            Self::Text(text) => text.parse().map_err(|problem| Failure::invalid(field, problem)),
            Self::Width(width) => Ok(Viewport { width, height: None }),
            Self::Size { width, height } => Ok(Viewport { width, height }),
        }
    }
}

impl FromStr for Viewport {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (width, height) =
            text.split_once(['x', 'X', '×']).map_or((text, None), |(width, height)| (width, Some(height)));
        let size = |size: &str| size.trim().parse().map_err(|_| "give a width, or a size such as 375x812");
        Ok(Self { width: size(width)?, height: height.map(size).transpose()? })
    }
}

/// `at` is its place, such as `urls[3]`.
pub fn page(at: &str, given: Value) -> Result<Page> {
    if let Value::String(url) = given {
        return Ok(Page { url, ..Page::default() });
    }
    let entry: Entry = from_arguments(given).map_err(|failure| failure.within(at))?;
    let size = entry.viewport.map(|size| size.read(&format!("{at}.viewport"))).transpose()?;
    let Entry { color_scheme, reduced_motion, forced_colors, device, language, .. } = entry;
    let conditions = Conditions { color_scheme, reduced_motion, forced_colors, device, language };
    Ok(Page {
        conditions: (conditions != Conditions::default()).then_some(conditions),
        url: entry.url,
        name: entry.name.unwrap_or_default(),
        before: entry.before,
        viewport_width: size.map(|size| size.width),
        viewport_height: size.and_then(|size| size.height),
        selector: entry.selector,
        logged_in: entry.logged_in,
        ..Page::default()
    })
}

pub fn pages(field: &str, given: Vec<Value>) -> Result<Vec<Page>> {
    given.into_iter().enumerate().map(|(index, entry)| page(&format!("{field}[{index}]"), entry)).collect()
}
