//! The words of an audit, under Ara's names. The variants carry no doc comment, so that their schemas are plain enums.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Status {
    Compliant,
    NotCompliant,
    NotApplicable,
    NotTested,
}

impl Status {
    pub const ALL: [Self; 4] = [Self::Compliant, Self::NotCompliant, Self::NotApplicable, Self::NotTested];

    pub fn as_str(self) -> &'static str {
        self.into()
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum AuditType {
    Full,
    Fast,
    Complementary,
}

impl AuditType {
    pub const ALL: [Self; 3] = [Self::Full, Self::Fast, Self::Complementary];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
