//! The words of an audit, under Ara's names. The variants carry no doc comment, so that their schemas are plain enums.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Status {
    Compliant,
    NotCompliant,
    NotApplicable,
    NotTested,
}

impl Status {
    pub const ALL: [Self; 4] = [Self::Compliant, Self::NotCompliant, Self::NotApplicable, Self::NotTested];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Compliant => "COMPLIANT",
            Self::NotCompliant => "NOT_COMPLIANT",
            Self::NotApplicable => "NOT_APPLICABLE",
            Self::NotTested => "NOT_TESTED",
        }
    }

    /// As in Ara's CSV export.
    pub fn short(self) -> &'static str {
        match self {
            Self::Compliant => "C",
            Self::NotCompliant => "NC",
            Self::NotApplicable => "NA",
            Self::NotTested => "NT",
        }
    }

    /// Whether it says that the page passes or fails, and so needs evidence and counts in the rate.
    pub fn is_verdict(self) -> bool {
        matches!(self, Self::Compliant | Self::NotCompliant)
    }

    /// A criterion's status over several pages: the first of NC, NT, C and NA that occurs.
    pub fn overall(statuses: impl IntoIterator<Item = Self>) -> Option<Self> {
        statuses.into_iter().min_by_key(|status| match status {
            Self::NotCompliant => 0,
            Self::NotTested => 1,
            Self::Compliant => 2,
            Self::NotApplicable => 3,
        })
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum AuditType {
    Full,
    Fast,
    Complementary,
}

impl AuditType {
    pub const ALL: [Self; 3] = [Self::Full, Self::Fast, Self::Complementary];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Full => "FULL",
            Self::Fast => "FAST",
            Self::Complementary => "COMPLEMENTARY",
        }
    }
}

impl fmt::Display for AuditType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
