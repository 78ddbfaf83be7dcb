//! What the judge says of a page.

use std::collections::BTreeMap;

use crate::{CriterionId, Evidence, Impact, Locale, Status, Text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The shape of a [`Text`].
type Bilingual = BTreeMap<Locale, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageAudit {
    pub url: String,
    pub name: String,
    pub title: String,
    /// It is private: it was reached with a credential, a cookie, a header or a fill step.
    pub logged_in: bool,
    /// What kept the scan from covering the whole page. Any of these rules out a favourable verdict.
    #[schemars(with = "Vec<Bilingual>")]
    pub gaps: Vec<Text>,
    /// The criteria of the audit type, in numeric order.
    pub criteria: Vec<Verdict>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    #[schemars(with = "String")]
    pub id: CriterionId,
    pub status: Status,
    /// Never quotes the page.
    #[schemars(with = "Bilingual")]
    pub reason: Text,
    /// The kinds of evidence that were gathered, beyond the page's source.
    pub evidence: Vec<Evidence>,
    pub tests: Vec<TestOutcome>,
    /// Empty unless the status is `NOT_COMPLIANT`.
    pub faults: Vec<Fault>,
    /// For `NOT_TESTED`, all that is left to judge. For `NOT_COMPLIANT`, the further faults that are suspected.
    pub questions: Vec<Question>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestOutcome {
    /// Such as `1.1.5`.
    pub id: String,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Passed,
    Failed,
    Inapplicable,
    CannotTell,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fault {
    pub test: String,
    /// Names the kind of fault. With `test`, it is the same on every page and in every run.
    pub check: String,
    /// Never quotes the page.
    #[schemars(with = "Bilingual")]
    pub title: Text,
    /// What to change, in a sentence.
    #[schemars(with = "Bilingual")]
    pub fix: Text,
    pub impact: Impact,
    /// The rule whose remediation also applies.
    pub rule: Option<String>,
    pub elements: Vec<Item>,
    /// How many more elements there are than those listed.
    pub omitted: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub test: String,
    #[schemars(with = "Bilingual")]
    pub question: Text,
    /// Whether a check suspects the material of failing the test.
    pub suspected: bool,
    pub material: Vec<Item>,
    /// How many more items there are than those listed.
    pub omitted: usize,
    /// The test of an earlier question of this criterion whose material also serves here, and is not repeated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_material_as: Option<String>,
}

/// An element of the page or, with no selector, a piece of material such as a part of the accessibility tree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Item {
    /// From the top document, through frames and shadow roots.
    pub selector: Vec<String>,
    pub html: String,
    /// Where to crop a screenshot of the whole page at 1280 px. Absent if hidden, in a frame or seen at another size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rect: Option<Rect>,
    /// Such as `alternative`, `name`, `context` or `level`. Like `html`, these quote the page.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub facts: BTreeMap<String, String>,
}

/// In CSS pixels from the document's corner.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}
