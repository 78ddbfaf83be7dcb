//! What a rule's findings mean for an RGAA test: the `[rgaa]` table of its `rule.toml`.

use a11yfarm_proto::{Subject, Text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

// Ara's names. The variants carry no doc comment, so that the schema is a plain enum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Impact {
    Minor,
    #[default]
    Major,
    Blocking,
}

/// A gap in what was seen of the page, which could hide what makes a fault none.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Unseen {
    Any,
    Unsettled,
    ClosedShadowRoot,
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
    /// Names the fault or the suspicion, and never quotes the page.
    pub title: Option<Text>,
    /// Subjects that the page must have. Without them a fault is only suspected, and a suspicion is none.
    #[serde(default)]
    pub needs: Vec<Subject>,

    // The rest is for the role `fails`.
    /// Names the fault in the marks and records of audits, so it never changes.
    pub check: Option<String>,
    /// From which a finding is sure.
    #[serde(default = "sure")]
    pub confidence: f64,
    #[serde(default)]
    pub impact: Impact,
    /// An attribute or a declaration mends it, and there is nothing to design.
    #[serde(default)]
    pub quick_win: bool,
    /// What it does to users, if the advice of its rule is about something else.
    pub problem: Option<Text>,
    /// What to change, in a sentence.
    pub fix: Option<Text>,
    /// The rule whose remediation applies, if it is another.
    pub advice: Option<String>,
    /// Elements that one of the test's particular cases may cover.
    pub except: Option<Subject>,
    /// Subjects that the page must lack, such as the controls that might offer a way out.
    #[serde(default)]
    pub unless: Vec<Subject>,
    pub unless_gap: Option<Unseen>,
}

fn sure() -> f64 {
    0.9
}

impl Link {
    /// `markup` is the element's, from its start tag on.
    pub fn covers(&self, key: &str, markup: &str) -> bool {
        let tag_name = markup.trim_start_matches('<').split([' ', '>', '/']).next().unwrap_or_default();
        let takes = |listed: &[String], wanted: &str| listed.is_empty() || listed.iter().any(|one| one == wanted);
        takes(&self.messages, key) && takes(&self.elements, tag_name)
    }
}
