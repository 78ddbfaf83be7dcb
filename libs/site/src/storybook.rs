//! The stories of a Storybook, from the index that it serves.

use std::collections::BTreeMap;

use serde::Deserialize;
use url::Url;

use crate::Error;

/// In the order to try them: that of Storybook 7 and later, then that of 6.
pub const INDEXES: [&str; 2] = ["index.json", "stories.json"];

/// The story's root, and what it puts after that through a portal. What a project adds to the preview comes before.
const STORY: &str =
    "#storybook-root, #storybook-root ~ :not(script, style, #storybook-docs, #storybook-highlights-root)";
const STORY_IN_VERSION_6: &str = "#root, #root ~ :not(script, style, #docs-root)";

#[derive(Debug, PartialEq)]
pub struct Story {
    pub url: Url,
    /// Such as `Forms/Button: Disabled`.
    pub name: String,
    /// CSS for all that it draws.
    pub selector: &'static str,
}

#[derive(Deserialize)]
struct Index {
    v: u32,
    #[serde(alias = "stories")]
    entries: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(default)]
    title: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    parameters: Parameters,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Parameters {
    docs_only: bool,
}

/// Its folder, from any address that a browser shows for it.
pub fn root(given: &Url) -> Url {
    let mut root = given.clone();
    let folder = regex!(r"/((index|iframe)\.html|(index|stories)\.json)?$").replace(given.path(), "");
    root.set_path(&format!("{folder}/"));
    root.set_query(None);
    root.set_fragment(None);
    root
}

/// By id. Pages of documentation are left out.
pub fn stories(root: &Url, index: &[u8]) -> Result<Vec<Story>, Error> {
    let (text, ..) = encoding_rs::UTF_8.decode(index);
    let index: Index = serde_json::from_str(&text).map_err(|_| Error("it is not the index of a Storybook".into()))?;
    let selector = if index.v < 4 { STORY_IN_VERSION_6 } else { STORY };
    let is_story =
        |entry: &Entry| entry.kind.as_deref().is_none_or(|kind| kind == "story") && !entry.parameters.docs_only;
    let mut stories = Vec::new();
    for (id, entry) in index.entries.iter().filter(|(_, entry)| is_story(entry)) {
        let mut url = root.join("iframe.html").map_err(|error| Error(error.to_string()))?;
        url.query_pairs_mut().append_pair("id", id).append_pair("viewMode", "story");
        let name = if entry.title.is_empty() { entry.name.clone() } else { format!("{}: {}", entry.title, entry.name) };
        stories.push(Story { url, name: name.chars().take(200).collect(), selector });
    }
    if stories.is_empty() { Err(Error("it lists no story".into())) } else { Ok(stories) }
}
