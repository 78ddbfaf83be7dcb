//! Recording results, and seeing what is left.

use a11yfarm_rgaa::evidence::{self, Claim};
use a11yfarm_rgaa::{CriterionId, Evidence, Impact, Status, Whole};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{audits::AuditId, bounded};
use crate::batch::{Batch, BatchRunner, DEFAULT_BATCH_SIZE, Entry, MAX_BATCH_SIZE};
use crate::{Client, EditId, Error, Item, Result, rich_text};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateAuditResults {
    /// The audit's editUniqueId, or its address in Ara.
    pub unique_id: EditId,
    /// The results to record. Others are left as they are.
    pub results: Vec<NewResult>,
    /// How many results go in one request to Ara; 20 by default. A request that fails is halved.
    #[schemars(extend("type" = "integer", "minimum" = 1, "maximum" = MAX_BATCH_SIZE))]
    pub batch_size: Option<Whole>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewResult {
    /// A page of this audit, as get_audit_progress lists them.
    pub page_id: Whole,
    /// The topic: 10 for criterion 10.7.
    #[schemars(range(min = 1, max = 13))]
    pub topic: Whole,
    /// The number within the topic: 7 for criterion 10.7.
    #[schemars(range(min = 1))]
    pub criterium: Whole,
    /// NOT_TESTED if it could not be decided.
    pub status: Status,
    /// Advice for the site, in plain text: the public report lists it under « points d'amélioration ». It is no place
    /// to justify the verdict. Omit it to keep the stored comment; "" clears it.
    pub compliant_comment: Option<String>,
    /// Also published under « points d'amélioration », so usually best left out. Omit it to keep the stored comment; "" clears it.
    pub not_applicable_comment: Option<String>,
    /// The checks really made: clavier (keyboard), rendu (rendered page), restitution (accessibility tree or screen
    /// reader), humain (editorial judgement). A verdict needs those that get_rgaa_criterion lists.
    pub evidence: Option<Vec<Evidence>>,
    /// The faults found, which replace those stored; [] clears them. If omitted, the stored ones are kept,
    /// whatever the status.
    pub not_compliant_items: Option<Vec<NewItem>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewItem {
    /// The fault in a few words.
    pub title: Option<String>,
    /// Where it is, what is wrong and how to mend it, in plain text. Quoted markup shows as typed.
    pub comment: Option<String>,
    /// How much it hinders users.
    pub user_impact: Option<Impact>,
    /// Whether it is easy to mend.
    pub quick_win: Option<bool>,
}

impl NewResult {
    fn to_entry(&self, index: usize) -> Result<Entry> {
        let criterion = CriterionId::new(self.topic.0, self.criterium.0)
            .map_err(|cause| Error::invalid(format!("Invalid argument `results[{index}]`: {cause}")))?;
        let rich = |text: &Option<String>| text.as_deref().map(rich_text::from_text);
        let item = |item: &NewItem| Item {
            id: None,
            title: item.title.as_deref().map(rich_text::unescape),
            comment: rich(&item.comment).filter(|comment| !comment.is_empty()),
            user_impact: item.user_impact,
            quick_win: item.quick_win,
        };
        Ok(Entry {
            compliant_comment: rich(&self.compliant_comment),
            not_applicable_comment: rich(&self.not_applicable_comment),
            items: self.not_compliant_items.as_ref().map(|items| items.iter().map(item).collect()),
            ..Entry::new(self.page_id.0, criterion, self.status)
        })
    }
}

/// Everything that can refuse the call before a write: the criteria, the evidence gate, the byte limit, and last, as
/// it needs a read from Ara, the page ids.
pub async fn validate(client: &Client, args: UpdateAuditResults) -> Result<Batch> {
    let batch_size = bounded("batchSize", args.batch_size, 1, MAX_BATCH_SIZE)?.unwrap_or(DEFAULT_BATCH_SIZE);
    if args.results.is_empty() {
        return Err(Error::invalid("Invalid argument `results`: the list is empty, so there is nothing to record"));
    }
    let entries = args.results.iter().enumerate().map(|(index, result)| result.to_entry(index));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let claims = entries.iter().zip(&args.results).map(|(entry, result)| Claim {
        page_id: entry.page_id,
        criterion: entry.criterion,
        status: entry.status,
        evidence: result.evidence.as_deref().unwrap_or_default(),
    });
    evidence::check(claims).map_err(Error::invalid)?;
    let mut batch = Batch::new(args.unique_id, entries, batch_size);
    batch.entries.iter().try_for_each(Entry::check_size)?;
    client.audit(&batch.edit_id).await?.check_pages(batch.entries.iter().map(|entry| entry.page_id))?;
    if batch.entries.iter().any(|entry| entry.items.is_some()) {
        batch.note_items(&client.results(&batch.edit_id).await?);
    }
    Ok(batch)
}

pub async fn update_audit_results(
    client: &Client,
    runner: &dyn BatchRunner,
    args: UpdateAuditResults,
) -> Result<Value> {
    let batch = validate(client, args).await?;
    let id = batch.edit_id.clone();
    runner.run(batch).await?.answer(&id)
}

pub async fn get_audit_progress(client: &Client, args: AuditId) -> Result<Value> {
    let (audit, results) = tokio::join!(client.audit(&args.unique_id), client.results(&args.unique_id));
    let (audit, results) = (audit?, results?);
    let pages = audit.all_pages().map(|page| {
        let own: Vec<_> = results.iter().filter(|result| result.page_id == page.id).collect();
        let left: Vec<_> = own.iter().filter(|r| r.status == Status::NotTested).map(|r| r.criterion).collect();
        json!({
            "pageId": page.id,
            "nom": page.name,
            "criteres": own.len(),
            "evalues": own.len() - left.len(),
            "restants": left.len(),
            "parStatut": count_by_status(own.iter().map(|result| result.status), Status::as_str),
            "criteresRestants": left,
        })
    });
    let tested = results.iter().filter(|result| result.status != Status::NotTested).count();
    let required = audit.left_to_test(&results);
    let note = match required {
        0 if tested == results.len() => "Everything is tested: the audit can be published.".to_owned(),
        0 => "The audit can be published. What is left is on the transverse page, which is optional.".to_owned(),
        _ => format!("{required} result(s) must be tested before publishing. The transverse page is optional."),
    };
    Ok(json!({
        "auditType": audit.audit_type,
        "procedureName": audit.procedure_name,
        "total": results.len(),
        "evalues": tested,
        "restants": results.len() - tested,
        "avancement": format!("{} %", a11yfarm_rgaa::rate::percent(tested, results.len())),
        "publiable": required == 0,
        "note": note,
        "pages": pages.collect::<Vec<_>>(),
    }))
}

/// The count of each status that occurs.
pub(super) fn count_by_status(
    statuses: impl Iterator<Item = Status> + Clone,
    name: fn(Status) -> &'static str,
) -> Map<String, Value> {
    let counts = Status::ALL.map(|status| (status, statuses.clone().filter(|other| *other == status).count()));
    counts
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .map(|(status, count)| (name(status).into(), count.into()))
        .collect()
}
