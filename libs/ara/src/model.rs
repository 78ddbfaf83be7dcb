//! The parts of Ara's objects that we reason about. Tools that pass an object on use its JSON instead.

use a11yfarm_rgaa::{AuditType, CriterionId, Impact, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{ConsultId, EditId, Error, Result};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    pub edit_unique_id: EditId,
    pub consult_unique_id: ConsultId,
    pub audit_type: AuditType,
    pub procedure_name: String,
    /// The ordinary pages, by `order`.
    #[serde(deserialize_with = "in_order")]
    pub pages: Vec<Page>,
    pub transverse_elements_page: Page,
    pub environments: Vec<Environment>,
    /// Every other field, under Ara's name.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

fn in_order<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Page>, D::Error> {
    let mut pages = Vec::<Page>::deserialize(deserializer)?;
    pages.sort_by_key(|page| (page.order, page.id));
    Ok(pages)
}

impl Audit {
    /// The transverse page, then the others.
    pub fn all_pages(&self) -> impl Iterator<Item = &Page> {
        [&self.transverse_elements_page].into_iter().chain(&self.pages)
    }

    pub fn is_transverse(&self, page_id: u64) -> bool {
        page_id == self.transverse_elements_page.id
    }

    /// One of the [`Audit::other`] fields, unless it is null or empty.
    pub fn filled(&self, name: &str) -> Option<&Value> {
        self.other.get(name).filter(|value| !value.is_null() && *value != "" && **value != Value::Array(vec![]))
    }

    /// Ara does not check this, and would write to whichever audit owns the page.
    pub fn check_pages(&self, ids: impl IntoIterator<Item = u64>) -> Result<()> {
        let mut foreign: Vec<_> = ids.into_iter().filter(|id| !self.all_pages().any(|page| page.id == *id)).collect();
        foreign.sort_unstable();
        foreign.dedup();
        if foreign.is_empty() {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "pageId {} does not belong to this audit, so nothing was changed (a duplicate has page ids of its own). \
             Its pages are: {}.",
            foreign.iter().map(u64::to_string).collect::<Vec<_>>().join(", "),
            list_pages(self.all_pages()),
        )))
    }

    /// How many results stand between the audit and publication. The transverse page is optional.
    pub fn left_to_test(&self, results: &[CriterionResult]) -> usize {
        results
            .iter()
            .filter(|result| result.status == Status::NotTested && !self.is_transverse(result.page_id))
            .count()
    }
}

pub(crate) fn list_pages<'a>(pages: impl Iterator<Item = &'a Page>) -> String {
    pages.map(|page| format!("{} {:?}", page.id, page.name)).collect::<Vec<_>>().join(", ")
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    pub id: u64,
    pub order: i64,
    pub name: String,
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Environment {
    /// The kind of device, such as "Ordinateur" or "Mobile".
    pub platform: String,
    /// Such as "Windows".
    pub operating_system: String,
    /// Such as "NVDA".
    pub assistive_technology: String,
    /// Such as "Firefox".
    pub browser: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CriterionResult {
    /// Absent from the `NOT_TESTED` fillers that Ara lists but has not stored.
    pub id: Option<u64>,
    pub page_id: u64,
    #[serde(flatten, deserialize_with = "criterion")]
    pub criterion: CriterionId,
    pub status: Status,
    pub compliant_comment: Option<String>,
    pub not_applicable_comment: Option<String>,
    #[serde(default)]
    pub not_compliant_items: Vec<Item>,
    #[serde(default)]
    pub example_images: Vec<Value>,
}

fn criterion<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<CriterionId, D::Error> {
    #[derive(Deserialize)]
    struct Numbers {
        topic: u64,
        criterium: u64,
    }
    let Numbers { topic, criterium } = Numbers::deserialize(deserializer)?;
    CriterionId::new(topic, criterium).map_err(serde::de::Error::custom)
}

impl CriterionResult {
    /// Whether anyone has put something in it.
    pub fn has_content(&self) -> bool {
        self.status != Status::NotTested
            || !self.not_compliant_items.is_empty()
            || !self.example_images.is_empty()
            || [&self.compliant_comment, &self.not_applicable_comment]
                .into_iter()
                .flatten()
                .any(|text| !text.is_empty())
    }
}

/// One fault under a result. Absent fields are left out when writing, as Ara fails on a null `quickWin`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    /// With it, a write merges into that stored item; without, it creates one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    /// Plain text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Rich text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_impact: Option<Impact>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quick_win: Option<bool>,
}
