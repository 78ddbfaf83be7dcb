//! The tools that pass Ara's objects on, whole unless the caller asks for less.

use a11yfarm_rgaa::{Status, Whole};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::bounded;
use crate::{Client, ConsultId, EditId, Error, Result, rich_text};

/// Room for the counts that come with a part of a list.
const COUNTS_CHARACTERS: usize = 150;
const RICH_FIELDS: [&str; 7] = [
    "compliantComment",
    "notApplicableComment",
    "comment",
    "notes",
    "notCompliantContent",
    "derogatedContent",
    "notInScopeContent",
];

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct ListAudits {
    /// Only audits whose name contains this, whatever the letter case.
    pub search: Option<String>,
    /// How many audits to skip.
    #[schemars(extend("type" = "integer", "minimum" = 0))]
    pub offset: Option<Whole>,
    /// The most audits to give. By default, as many as fit.
    #[schemars(extend("type" = "integer", "minimum" = 0))]
    pub limit: Option<Whole>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetAudit {
    /// The audit's editUniqueId, or its address in Ara.
    pub unique_id: EditId,
    /// Give the notes and the statement's texts as plain text, not as Ara stores them.
    pub plain_text: Option<bool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetAuditResults {
    /// The audit's editUniqueId, or its address in Ara.
    pub unique_id: EditId,
    #[serde(flatten)]
    pub selection: Selection,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetReport {
    /// The audit's consultUniqueId, or the address in Ara of its report, statement or editor.
    pub consult_unique_id: String,
    #[serde(flatten)]
    pub selection: Selection,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    /// Only the results of this page.
    pub page_id: Option<Whole>,
    /// Only results with this status.
    pub status: Option<Status>,
    /// Only the results of this topic.
    #[schemars(range(min = 1, max = 13))]
    pub topic: Option<Whole>,
    /// Only results with this number within their topic: 7 for 10.7.
    #[schemars(range(min = 1))]
    pub criterium: Option<Whole>,
    /// How many matching results to skip: the previous answer's nextOffset.
    #[schemars(extend("type" = "integer", "minimum" = 0))]
    pub offset: Option<Whole>,
    /// The most results to give. By default, as many as fit.
    #[schemars(extend("type" = "integer", "minimum" = 0))]
    pub limit: Option<Whole>,
    /// Give comments as plain text only, not as Ara stores them, which is much shorter.
    pub plain_text: Option<bool>,
}

impl Selection {
    fn is_everything(&self) -> bool {
        self.status.is_none() && [self.page_id, self.topic, self.criterium, self.offset, self.limit] == [None; 5]
    }

    /// The chosen results, and the counts that go with them.
    fn apply(&self, mut results: Vec<Value>, room: Option<usize>) -> Result<(Vec<Value>, Map<String, Value>)> {
        bounded("topic", self.topic, 1, 13)?;
        let total = results.len();
        let numbers = [("pageId", self.page_id), ("topic", self.topic), ("criterium", self.criterium)];
        results.retain(|result| {
            self.status.is_none_or(|status| result["status"] == status.as_str())
                && numbers.iter().all(|(name, wanted)| wanted.is_none_or(|Whole(wanted)| result[name] == wanted))
        });
        if self.offset.or(self.limit).is_some() || fitting(&results, room).is_some() {
            // Ara's order may differ from one call to the next.
            results.sort_by_key(|result| numbers.map(|(name, _)| result[name].as_u64()));
        }
        Ok(page(total, results, self.offset, self.limit, room))
    }
}

/// How many of them fit in `room` characters, if not all do. It is one at least, so that paging moves on.
fn fitting(items: &[Value], room: Option<usize>) -> Option<Whole> {
    let mut left = room?.saturating_sub(COUNTS_CHARACTERS);
    let overflows =
        |item: &Value| left.checked_sub(item.to_string().chars().count() + 1).map(|rest| left = rest).is_none();
    items.iter().position(overflows).map(|count| Whole(count.max(1) as u64))
}

fn page(
    total: usize,
    matching: Vec<Value>,
    offset: Option<Whole>,
    limit: Option<Whole>,
    room: Option<usize>,
) -> (Vec<Value>, Map<String, Value>) {
    let count = |value: Whole| usize::try_from(value.0).unwrap_or(usize::MAX);
    let (matches, skipped) = (matching.len(), offset.map_or(0, count));
    let limit = limit.or_else(|| fitting(matching.get(skipped..)?, room));
    let kept: Vec<_> = matching.into_iter().skip(skipped).take(limit.map_or(usize::MAX, count)).collect();
    let mut counts = Map::from_iter([("total".into(), json!(total)), ("retournes".into(), json!(kept.len()))]);
    if offset.or(limit).is_some() {
        counts.insert("matching".into(), json!(matches));
        counts.insert("nextOffset".into(), json!(Some(skipped + kept.len()).filter(|next| *next < matches)));
    }
    (kept, counts)
}

/// Puts the plain text of each rich field under that field's name plus `suffix`: with no suffix, in its place.
fn add_plain_text(value: &mut Value, suffix: &str) {
    match value {
        Value::Array(values) => values.iter_mut().for_each(|value| add_plain_text(value, suffix)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|value| add_plain_text(value, suffix));
            for name in RICH_FIELDS {
                if let Some(text) = fields.get(name).and_then(Value::as_str).map(rich_text::to_plain) {
                    fields.insert(format!("{name}{suffix}"), text.into());
                }
            }
        }
        _ => {}
    }
}

pub async fn list_audits(client: &Client, args: ListAudits, room: Option<usize>) -> Result<Value> {
    let mut audits = client.list_audits().await?;
    let total = audits.len();
    let text = |audit: &Value, name: &str| audit[name].as_str().unwrap_or_default().to_owned();
    let search = args.search.unwrap_or_default().trim().to_lowercase();
    audits.retain(|audit| text(audit, "procedureName").to_lowercase().contains(&search));
    audits.sort_by_cached_key(|audit| std::cmp::Reverse((text(audit, "creationDate"), text(audit, "consultUniqueId"))));
    let (audits, mut answer) = page(total, audits, args.offset, args.limit, room);
    answer.insert("audits".into(), audits.into());
    Ok(answer.into())
}

pub async fn get_audit(client: &Client, args: GetAudit) -> Result<Value> {
    let mut audit = client.audit_json(&args.unique_id).await?;
    if args.plain_text == Some(true) {
        add_plain_text(&mut audit, "");
    }
    Ok(audit)
}

pub async fn get_audit_results(client: &Client, args: GetAuditResults, room: Option<usize>) -> Result<Value> {
    let GetAuditResults { unique_id, selection } = args;
    let mut results = client.results_json(&unique_id).await?;
    // An empty answer for another audit's page would read as a page with no faults.
    if let Some(Whole(id)) = selection.page_id
        && !results.iter().any(|result| result["pageId"] == id)
    {
        client.audit(&unique_id).await?.check_pages([id])?;
    }
    let suffix = if selection.plain_text == Some(true) { "" } else { "Text" };
    results.iter_mut().for_each(|result| add_plain_text(result, suffix));
    if selection.is_everything() && fitting(&results, room).is_none() {
        return Ok(results.into());
    }
    let (results, mut answer) = selection.apply(results, room)?;
    answer.insert("results".into(), results.into());
    Ok(answer.into())
}

pub async fn get_report(client: &Client, args: GetReport, room: Option<usize>) -> Result<Value> {
    let GetReport { consult_unique_id: pasted, selection } = args;
    let id = match (pasted.parse::<ConsultId>(), pasted.parse::<EditId>()) {
        (Ok(id), _) => id,
        (_, Ok(edit_id)) => client.audit(&edit_id).await?.consult_unique_id,
        (Err(error), _) => return Err(Error::invalid(format!("Invalid argument `consultUniqueId`: {error}"))),
    };
    let mut report = client.report_json(&id).await?;
    if let (Some(Whole(id)), Some(pages)) = (selection.page_id, report["context"]["samples"].as_array())
        && !pages.iter().any(|page| page["id"] == id)
    {
        let pages: Vec<_> = pages.iter().map(|page| format!("{} {}", page["id"], page["name"])).collect();
        return Err(Error::invalid(format!("pageId {id} is not in this report. Its pages are: {}.", pages.join(", "))));
    }
    if selection.plain_text == Some(true) {
        add_plain_text(&mut report, "");
    }
    let Some(mut results) = report.get_mut("results").and_then(Value::as_array_mut).map(std::mem::take) else {
        return Ok(report);
    };
    let room = room.map(|room| room.saturating_sub(report.to_string().chars().count()));
    if !selection.is_everything() || fitting(&results, room).is_some() {
        let counts;
        (results, counts) = selection.apply(results, room)?;
        report["selection"] = counts.into();
    }
    report["results"] = results.into();
    Ok(report)
}
