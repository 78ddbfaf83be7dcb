//! An audit's two ids, typed or pasted as an address.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, error::is_id_char};

/// Ara's ids have 21 characters; the slack is for later versions.
const MAX_LENGTH: usize = 64;

/// Whoever knows it can change or delete the audit, so `Debug` hides it and there is no `Display`.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct EditId(String);

/// The id of an audit's public report and statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ConsultId(String);

impl EditId {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl ConsultId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for EditId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("EditId(..)")
    }
}

enum Pasted<'a> {
    Bare(&'a str),
    Audit(&'a str),
    Report(&'a str),
}

/// The host is not checked: a private Ara often serves its pages and its API on different ones.
fn read(text: &str) -> Result<Pasted<'_>> {
    let is_id = |id: &str| (1..=MAX_LENGTH).contains(&id.len()) && id.chars().all(is_id_char);
    let text = text.trim();
    if is_id(text) {
        return Ok(Pasted::Bare(text));
    }
    let segments: Vec<_> = text.split(['?', '#']).next().unwrap_or_default().split('/').collect();
    let found = segments.windows(2).filter(|pair| is_id(pair[1])).find_map(|pair| match pair[0] {
        "audits" => Some(Pasted::Audit(pair[1])),
        "rapport" | "rapports" | "declaration" | "reports" => Some(Pasted::Report(pair[1])),
        _ => None,
    });
    found.ok_or_else(|| {
        Error::invalid("expected an Ara id (letters, digits, _ and -) or the address of an audit or report in Ara")
    })
}

impl FromStr for EditId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match read(text)? {
            Pasted::Bare(id) | Pasted::Audit(id) => Ok(Self(id.to_owned())),
            Pasted::Report(_) => Err(Error::invalid(
                "this is the address of a public report, which only get_report takes. Give the audit's editUniqueId, \
                 or the address of its editor in Ara (list_audits finds it)",
            )),
        }
    }
}

impl FromStr for ConsultId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match read(text)? {
            Pasted::Bare(id) | Pasted::Report(id) => Ok(Self(id.to_owned())),
            Pasted::Audit(_) => {
                Err(Error::invalid("this is the address of an audit's editor: give its consultUniqueId instead"))
            }
        }
    }
}

impl TryFrom<String> for EditId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl TryFrom<String> for ConsultId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}
