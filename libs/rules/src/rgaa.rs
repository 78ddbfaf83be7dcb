//! What a rule's findings mean for an RGAA test: the `[rgaa]` table of its `rule.toml`.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A sure finding fails the test, and any other is a suspicion.
    Fails,
    /// A finding rules out a favourable verdict, and a person looks at it first.
    Suspects,
    /// A finding names the test as a hint, and changes no verdict.
    Related,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Link {
    pub role: Role,
    /// The keys of the messages that it is about. All of them by default.
    #[serde(default)]
    pub messages: Vec<String>,
    /// The tag names of the elements that it is about. All of them by default.
    #[serde(default)]
    pub elements: Vec<String>,
}

impl Link {
    /// `markup` is the element's, from its start tag on.
    pub fn covers(&self, key: &str, markup: &str) -> bool {
        let tag_name = markup.trim_start_matches('<').split([' ', '>', '/']).next().unwrap_or_default();
        let takes = |listed: &[String], wanted: &str| listed.is_empty() || listed.iter().any(|one| one == wanted);
        takes(&self.messages, key) && takes(&self.elements, tag_name)
    }
}
