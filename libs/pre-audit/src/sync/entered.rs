//! What people have entered in Ara, which is not asked again and belongs in what an audit delivers.

use a11yfarm_ara::{Audit, Client, CriterionResult, Result, rich_text::to_plain};
use a11yfarm_rgaa::judge::{Author, Fault};
use a11yfarm_rgaa::{CriterionId, Status, Text};

use super::{Record, plan::read_results, reading::Reading, record::Written, sample::pair};
use crate::{PreAudit, page_name, words};

/// One result of one page of a pre-audit.
pub struct Entered {
    pub page: usize,
    pub criterion: CriterionId,
    /// None if the status is ours, and a person only added items.
    pub status: Option<Status>,
    faults: Vec<Fault>,
}

pub async fn entered(client: &Client, audit: &Audit, mut record: Record, pre_audit: &PreAudit) -> Result<Vec<Entered>> {
    let stored = read_results(client, &audit.edit_unique_id).await?;
    record.reconcile(&stored);
    let paired = pair(pre_audit.pages.iter().map(|page| (page_name(page), page.url.as_str())), &audit.pages);
    let mut entered = Vec::new();
    for (page, in_ara) in paired.into_iter().enumerate().filter_map(|(page, in_ara)| Some((page, in_ara?))) {
        for criterion in audit.audit_type.criteria() {
            let [own, transverse] = [in_ara.id, audit.transverse_elements_page.id].map(|id| (id, criterion));
            let typed =
                |key| stored.get(&key).map(|result| typed_faults(result, record.written(key))).unwrap_or_default();
            let status = stored.get(&own).map(|result| result.status);
            let status = status.filter(|status| *status != Status::NotTested && record.written(own).is_none());
            let faults = [typed(own), typed(transverse)].concat();
            if status.is_some() || !faults.is_empty() {
                entered.push(Entered { page, criterion, status, faults });
            }
        }
    }
    Ok(entered)
}

/// The items of a failure that are not ours.
fn typed_faults(result: &CriterionResult, written: Option<&Written>) -> Vec<Fault> {
    let is_ours =
        |digest: String| written.is_some_and(|written| written.items.values().any(|filed| filed.digest == digest));
    let typed = result.not_compliant_items.iter().filter(|item| !is_ours(Reading::of(item).digest()));
    let fault = |item: &a11yfarm_ara::Item| {
        let (title, comment) =
            (item.title.clone().unwrap_or_default(), to_plain(item.comment.as_deref().unwrap_or_default()));
        let title = if title.trim().is_empty() { words::one_line(&comment, 120) } else { title };
        Fault {
            test: result.criterion.to_string(),
            check: format!("entered-{}", Reading::of(item).digest()),
            title: Text::new(&title, &title),
            fix: Text::default(),
            impact: item.user_impact.unwrap_or_default(),
            rule: None,
            problem: Some(Text::new(&comment, &comment)),
            is_quick_win: item.quick_win.unwrap_or_default(),
            elements: Vec::new(),
            omitted: 0,
        }
    };
    typed.filter(|_| result.status == Status::NotCompliant).map(fault).collect()
}

impl PreAudit {
    /// As Ara has it: a person's status stands over ours.
    pub fn with_entered(mut self, entered: &[Entered]) -> Self {
        for Entered { page, criterion, status, faults } in entered {
            let Some(verdict) = self.pages[*page].criteria.iter_mut().find(|it| it.id == *criterion) else { continue };
            if let Some(status) = *status {
                verdict.status = status;
                verdict.reason = Text::new("Saisi dans Ara.", "Entered in Ara.");
                (verdict.faults, verdict.questions) = Default::default();
            }
            if !faults.is_empty() {
                verdict.status = Status::NotCompliant;
                verdict.faults.extend(faults.iter().cloned());
            }
            verdict.judged_by = Some(Author::Person);
        }
        self
    }
}
