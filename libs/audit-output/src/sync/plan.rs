//! What a run would do to each result of an audit, given what Ara holds. Nothing here uses the network.

use std::collections::HashMap;

use a11yfarm_ara::{Audit, CriterionResult, Error, Page, Result};
use a11yfarm_audit::{Fault, Item, Verdict};
use a11yfarm_rgaa::{CriterionId, Status};

use super::{
    Request,
    filing::{self, Filing},
    mark::Reading,
    merge::{Decision, Wanted, decide},
    sample,
    screenshots::Uploads,
    wording::{self, Draft},
};
use crate::words;

/// A page's id and a criterion.
pub type Key = (u64, CriterionId);
pub type Stored = HashMap<Key, CriterionResult>;

pub struct Step<'a> {
    pub page: Page,
    pub criterion: CriterionId,
    pub before: Status,
    pub measured: Status,
    pub decision: Decision<'a>,
}

impl Step<'_> {
    pub fn key(&self) -> Key {
        (self.page.id, self.criterion)
    }

    pub fn after(&self) -> Status {
        self.decision.entry.as_ref().map_or(self.before, |entry| entry.status)
    }
}

pub struct Plan<'a> {
    /// The transverse page first, so that no page points to a fault that is not there yet.
    pub steps: Vec<Step<'a>>,
    pub messages: Vec<String>,
}

pub fn plan<'a>(request: &'a Request, audit: &Audit, stored: &Stored, uploads: &Uploads) -> Result<Plan<'a>> {
    let paired = sample::pair(&request.pages, &audit.pages);
    let pages: Vec<_> = request.pages.iter().enumerate().zip(&paired).filter_map(|(a, b)| Some((a, (*b)?))).collect();
    if pages.is_empty() && !request.pages.is_empty() {
        let known = words::list(audit.pages.iter().map(|page| format!("{:?} ({})", page.name, page.url)));
        return Err(Error::invalid(format!(
            "None of the scanned pages is in this Ara audit, so nothing was written. Its pages are: {known}. Scan \
             those, or correct the addresses in Ara."
        )));
    }
    let sources: Vec<_> = pages.iter().map(|(source, _)| *source).collect();
    let drafts = |filings: &[Filing], is_transverse| {
        filings.iter().map(|filing| Draft::of(filing, is_transverse, &request.options)).collect::<Vec<_>>()
    };
    let step = |page: &Page, criterion, measured, wanted: Wanted<'a>| {
        let stored = stored.get(&(page.id, criterion))?;
        let decision = decide(stored, &wanted, uploads);
        Some(Step { page: page.clone(), criterion, before: stored.status, measured, decision })
    };

    let transverse = &audit.transverse_elements_page;
    let mut steps = Vec::new();
    for criterion in audit.audit_type.criteria() {
        let examined = pages.iter().filter_map(|(source, page)| {
            Some((*source, *page, source.1.criteria.iter().find(|verdict| verdict.id == criterion)?))
        });
        let examined: Vec<_> = examined.collect();
        // Without every page, nothing can be said to be common to all, or to have ceased to be.
        let is_whole = examined.len() == audit.pages.len() && !examined.is_empty();
        let common = if is_whole { filing::common(&sources, criterion) } else { Vec::new() };
        let filed = stored.get(&(transverse.id, criterion));
        let mut transverse_status = filed.map(|result| result.status);
        if is_whole {
            let (measured, wanted) = match drafts(&common, true) {
                drafts if drafts.is_empty() => (Status::NotTested, Wanted::Nothing),
                drafts => (Status::NotCompliant, Wanted::Faults(drafts)),
            };
            let step = step(transverse, criterion, measured, wanted);
            transverse_status = step.as_ref().map(Step::after);
            steps.extend(step);
        }
        let filed: Vec<_> = filed.iter().flat_map(|result| &result.not_compliant_items).map(Reading::of).collect();
        let is_transverse = |fault: &Fault, item: Option<&Item>| {
            if is_whole { filing::holds(&common, fault, item) } else { tells_of(&filed, fault, item) }
        };
        for (source, page, verdict) in examined {
            let own = drafts(&filing::own(source, criterion, is_transverse), false);
            steps.extend(step(page, criterion, verdict.status, wanted(verdict, own, transverse_status)));
        }
    }
    steps.sort_by_key(|step| (step.page.order, step.page.id, step.criterion));
    Ok(Plan { steps, messages: messages(request, audit, &paired) })
}

fn tells_of(items: &[Reading], fault: &Fault, element: Option<&Item>) -> bool {
    let mut items = items.iter().filter(|item| item.key == Some(filing::key(fault)));
    items.any(|item| element.is_none_or(|element| wording::is_quoted(&item.words, element)))
}

fn wanted<'a>(verdict: &Verdict, own: Vec<Draft<'a>>, transverse: Option<Status>) -> Wanted<'a> {
    match verdict.status {
        Status::NotCompliant if !own.is_empty() => Wanted::Faults(own),
        Status::NotCompliant if transverse == Some(Status::NotCompliant) => Wanted::Faults(vec![Draft::pointer()]),
        // A person overruled the common fault. The rest of the page was not judged, so it is not compliant either.
        Status::NotCompliant | Status::NotTested => Wanted::Nothing,
        status => Wanted::Settled(status, wording::justification(verdict)),
    }
}

fn messages(request: &Request, audit: &Audit, paired: &[Option<&Page>]) -> Vec<String> {
    let locale = request.options.locale;
    let strangers = request.pages.iter().zip(paired).filter(|(_, page)| page.is_none());
    let strangers = words::list(strangers.map(|(page, _)| format!("{:?}", page.name)));
    let unscanned = audit.pages.iter().filter(|page| !paired.contains(&Some(page)));
    let unscanned = words::list(unscanned.map(|page| format!("{:?}", page.name)));
    let mut messages = Vec::new();
    if !strangers.is_empty() {
        messages.push(locale.pick(
            format!("Pages ignorées, car aucune page de l’audit n’a leur adresse (et leur nom, si l’adresse sert plusieurs fois) : {strangers}."),
            format!("Pages left out, as no page of the audit has their address (and their name, where an address is used twice): {strangers}."),
        ));
    }
    if !unscanned.is_empty() {
        messages.push(locale.pick(
            format!("Pages non analysées, laissées telles quelles, comme les éléments transverses : {unscanned}."),
            format!("Pages that were not scanned, and are left as they are, like the transverse page: {unscanned}."),
        ));
    }
    if !request.options.keep_text
        && request.options.crops.iter().any(|crop| request.pages.get(crop.page).is_some_and(|page| page.logged_in))
    {
        let message = locale.pick(
            "Les captures des pages avec connexion ne sont envoyées que si leur texte est conservé.",
            "Screenshots of logged-in pages are uploaded only if their text is kept.",
        );
        messages.push(message.into());
    }
    if audit.filled("publicationDate").is_some() {
        let message = locale.pick(
            "Cet audit est publié : toute écriture modifie son rapport. Pour un contre-audit, dupliquez-le d’abord.",
            "This audit is published: any write changes its report. For a retest, duplicate it first.",
        );
        messages.push(message.into());
    }
    messages
}
