//! The answers of an audit, as they are stored. Each names its material by digests, and holds wherever that is met again.

use std::collections::{HashMap, HashSet};

use a11yfarm_rgaa::{CriterionId, Impact, judge::Author, revision};
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Book {
    format_version: u32,
    /// The version of the RGAA that numbers its criteria.
    rgaa: String,
    /// Oldest first.
    answers: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// In RFC 3339 form. The answers of one call have the same.
    pub at: String,
    pub by: Author,
    pub said: Said,
    pub criteria: Vec<CriterionId>,
    pub material: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Said {
    /// Each criterion is met or does not apply, as the question said it would.
    NoFault,
    Met,
    DoesNotApply,
    Fails(Failing),
    Withdrawn,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failing {
    pub title: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    pub impact: Impact,
    pub quick_win: bool,
}

impl Default for Book {
    fn default() -> Self {
        Self { format_version: FORMAT_VERSION, rgaa: revision().to_owned(), answers: Vec::new() }
    }
}

/// The answer that stands for each piece and criterion.
#[derive(Default)]
pub struct Standing<'a>(HashMap<(&'a str, CriterionId), &'a Entry>);

impl<'a> Standing<'a> {
    pub fn on(&self, digest: &'a str, criterion: CriterionId) -> Option<&'a Entry> {
        self.0.get(&(digest, criterion)).copied()
    }
}

impl Book {
    pub fn check(&self) -> Result<(), String> {
        match self.format_version {
            FORMAT_VERSION if self.rgaa == revision() => Ok(()),
            FORMAT_VERSION => {
                Err(format!("its answers are for RGAA {}, and this release follows {}", self.rgaa, revision()))
            }
            other => Err(format!(
                "its answers have format version {other}, which this release cannot read: upgrade a11yfarm"
            )),
        }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.answers
    }

    pub(super) fn push(&mut self, entry: Entry) {
        self.answers.push(entry);
    }

    /// Takes back the answers that were given at that moment.
    pub fn forget(&mut self, at: &str) {
        self.answers.retain(|entry| entry.at != at);
    }

    /// Takes in the calls that it does not have.
    pub fn merge(&mut self, other: Self) {
        let known: HashSet<_> = self.answers.iter().map(|entry| entry.at.clone()).collect();
        self.answers.extend(other.answers.into_iter().filter(|entry| !known.contains(&entry.at)));
        self.answers.sort_by(|one, other| one.at.cmp(&other.at));
    }

    /// The latest, except that an agent's never replaces a person's.
    pub fn standing(&self) -> Standing<'_> {
        let mut standing = Standing::default();
        for entry in &self.answers {
            for key in entry.material.iter().flat_map(|digest| entry.criteria.iter().map(|id| (digest.as_str(), *id))) {
                match standing.0.get(&key) {
                    Some(earlier) if earlier.by > entry.by => {}
                    _ if entry.said == Said::Withdrawn => drop(standing.0.remove(&key)),
                    _ => drop(standing.0.insert(key, entry)),
                }
            }
        }
        standing
    }
}
