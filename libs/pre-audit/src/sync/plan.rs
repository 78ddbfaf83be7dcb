//! What a run would do to each result of an audit, given its record and what Ara holds.

use std::collections::HashSet;

use a11yfarm_ara::{Audit, Client, CriterionResult, EditId, Error, Page, Result};
use a11yfarm_proto::Route;
use a11yfarm_rgaa::judge::{Fault, Item, Verdict};
use a11yfarm_rgaa::{CriterionId, Status};
use serde_json::json;

use super::{
    Request,
    filing::{self, Filing, Source},
    merge::{Decision, View, Wanted, decide},
    reading::{DIGEST_DIGITS, Reading},
    record::{Key, Record, Sight, Stored},
    sample,
    screenshots::Uploads,
    wording::{self, Draft},
};
use crate::words;

pub async fn read_results(client: &Client, id: &EditId) -> Result<Stored> {
    let results = client.results(id).await.map_err(|error| error.redacted())?;
    let entry = |mut result: CriterionResult| {
        result.not_compliant_items.sort_by_key(|item| item.id);
        ((result.page_id, result.criterion), result)
    };
    Ok(results.into_iter().map(entry).collect())
}

/// An audit at one moment.
pub struct State {
    pub audit: Audit,
    pub stored: Stored,
    pub record: Record,
}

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

    /// Other than by lifting a failure, which has checks of its own.
    fn is_newly_favourable(&self) -> bool {
        let is_favourable = matches!(self.after(), Status::Compliant | Status::NotApplicable);
        is_favourable && self.after() != self.before && self.before != Status::NotCompliant
    }
}

pub struct Plan<'a> {
    /// The transverse page first, so that no page points to a fault that is not there yet.
    pub steps: Vec<Step<'a>>,
    /// Those to record, by page id.
    pub routes: Vec<(u64, &'a Route)>,
    pub messages: Vec<String>,
}

pub fn plan<'a>(request: &'a Request, state: &State, uploads: &Uploads) -> Result<Plan<'a>> {
    let State { audit, stored, record } = state;
    let paired = sample::pair(request.pages.iter().map(|page| (page.name.as_str(), page.url.as_str())), &audit.pages);
    let pages: Vec<_> = request.pages.iter().enumerate().zip(&paired).filter_map(|(a, b)| Some((a, (*b)?))).collect();
    if pages.is_empty() && !request.pages.is_empty() {
        let known = words::list(audit.pages.iter().map(|page| format!("{:?} ({})", page.name, page.url)));
        return Err(Error::invalid(format!(
            "None of the scanned pages is in this Ara audit, so nothing was written. Its pages are: {known}. Scan \
             those, or correct the addresses in Ara."
        )));
    }
    let sources: Vec<_> = pages.iter().map(|(source, _)| *source).collect();
    let drafts = |filings: &[Filing]| {
        filings.iter().map(|filing| Draft::of(filing, audit.pages.len(), &request.options)).collect::<Vec<_>>()
    };
    let step = |page: &Page, seen: &[Source], criterion, measured, wanted: Wanted<'a>| {
        let stored = stored.get(&(page.id, criterion))?;
        let decision =
            decide(stored, record.written((page.id, criterion)), &wanted, &view(request, seen, measured), uploads);
        Some(Step { page: page.clone(), criterion, before: stored.status, measured, decision })
    };

    let transverse = &audit.transverse_elements_page;
    let mut steps = Vec::new();
    for criterion in audit.audit_type.criteria() {
        let examined = pages.iter().filter_map(|(source, page)| {
            Some((*source, *page, source.1.criteria.iter().find(|verdict| verdict.id == criterion)?))
        });
        let examined: Vec<_> = examined.collect();
        // Without every page, nothing can be said to be shared, or to have ceased to be.
        let is_whole = examined.len() == audit.pages.len() && !examined.is_empty();
        let common = if is_whole { filing::common(&sources, criterion) } else { Vec::new() };
        let filed = stored.get(&(transverse.id, criterion));
        let mut transverse_status = filed.map(|result| result.status);
        if is_whole {
            let (measured, wanted) = match drafts(&common) {
                drafts if drafts.is_empty() => (Status::NotTested, Wanted::Nothing),
                drafts => (Status::NotCompliant, Wanted::Faults(drafts)),
            };
            let step = step(transverse, &sources, criterion, measured, wanted);
            transverse_status = step.as_ref().map(Step::after);
            steps.extend(step);
        }
        let filed: Vec<_> = filed.iter().flat_map(|result| &result.not_compliant_items).collect();
        let is_transverse = |fault: &Fault, item: Option<&Item>| {
            if is_whole { filing::holds(&common, fault, item) } else { tells_of(&filed, fault, item) }
        };
        for (source, page, verdict) in examined {
            let own = drafts(&filing::own(source, criterion, is_transverse));
            steps.extend(step(page, &[source], criterion, verdict.status, wanted(verdict, own, transverse_status)));
        }
    }
    steps.sort_by_key(|step| (step.page.order, step.page.id, step.criterion));
    let holding: HashSet<_> = steps.iter().filter(|step| step.decision.holds).map(|step| step.page.id).collect();
    // Version 1 wrote these pages, in a state that it did not record.
    let is_untraced = |id: &u64| !request.visits.are_listed && record.route(*id).is_none() && record.has_results(*id);
    let has_changed = steps.iter().filter(|step| step.is_newly_favourable()).map(|step| step.page.id);
    let in_doubt: HashSet<_> = has_changed.filter(is_untraced).chain(holding).collect();
    withhold_favourable(&mut steps, &in_doubt);

    let made =
        request.visits.made.iter().zip(&paired).filter_map(|(visit, page)| Some(((*page)?.id, visit.route.as_ref()?)));
    let mut routes: Vec<_> = made.filter(|(id, _)| !in_doubt.contains(id)).collect();
    routes.extend(
        failed_routes(request, audit)
            .filter(|(id, _)| record.route(*id).is_none() && !paired.iter().flatten().any(|page| page.id == *id)),
    );
    let messages = messages(request, audit, &paired, !in_doubt.is_empty());
    Ok(Plan { steps, routes, messages })
}

/// Without them, a retest would take the bare address for the page.
fn failed_routes<'a>(request: &'a Request, audit: &Audit) -> impl Iterator<Item = (u64, &'a Route)> {
    let failed = &request.visits.failed;
    let paired = sample::pair(failed.iter().map(|(page, _)| (page.name.as_str(), page.url.as_str())), &audit.pages);
    failed.iter().zip(paired).filter_map(|((_, route), page)| Some((page?.id, route)))
}

fn view(request: &Request, seen: &[Source], measured: Status) -> View {
    let digest = |of: serde_json::Value| words::short_hash(of.to_string(), DIGEST_DIGITS);
    let mut view = View { sight: Sight::default(), is_listed: request.visits.are_listed, is_unsettled: false };
    for (index, page) in seen {
        let visit = request.visits.made.get(*index).cloned().unwrap_or_default();
        // A bare address at which the subject is absent is how a page looks whose steps were forgotten.
        let has_steps = visit.route.as_ref().is_some_and(|route| !route.before.is_empty());
        view.is_listed &= has_steps || measured != Status::NotApplicable;
        view.is_unsettled |= visit.is_unsettled;
        view.sight.routes.extend(visit.route.map(|mut route| {
            route.before.retain(|step| step.acts());
            digest(json!(Route { logged_in: None, ..route }))
        }));
        let gaps = page.gaps.iter().map(|gap| json!(gap.en)).chain(visit.limits.iter().map(|limit| json!(limit)));
        view.sight.gaps.extend(gaps.map(digest));
    }
    view
}

/// A page that may not be in the state that was audited gets no new favourable verdict. Nor does a topic whose subject
/// we did not find, while the audit says that it fails.
fn withhold_favourable(steps: &mut Vec<Step>, in_doubt: &HashSet<u64>) {
    let topic = |step: &Step| (step.page.id, step.criterion.topic());
    let is_unseen = |step: &&Step| step.after() == Status::NotCompliant && step.measured == Status::NotApplicable;
    let unseen: HashSet<_> = steps.iter().filter(is_unseen).map(topic).collect();
    let is_doubted = |step: &Step| in_doubt.contains(&step.page.id) || unseen.contains(&topic(step));
    steps.retain(|step| !(step.is_newly_favourable() && is_doubted(step)));
}

fn tells_of(items: &[&a11yfarm_ara::Item], fault: &Fault, element: Option<&Item>) -> bool {
    let mut items = items.iter().filter(|item| item.title.as_deref() == Some(wording::title(fault)));
    items.any(|item| element.is_none_or(|element| wording::is_quoted(&Reading::of(item).words, element)))
}

fn wanted<'a>(verdict: &Verdict, own: Vec<Draft<'a>>, transverse: Option<Status>) -> Wanted<'a> {
    match verdict.status {
        Status::NotCompliant if !own.is_empty() => Wanted::Faults(own),
        Status::NotCompliant if transverse == Some(Status::NotCompliant) => Wanted::Shared,
        // A person overruled the common fault. The rest of the page was not judged, so it is not compliant either.
        Status::NotCompliant | Status::NotTested => Wanted::Nothing,
        status => Wanted::Settled(status),
    }
}

fn messages(request: &Request, audit: &Audit, paired: &[Option<&Page>], holds: bool) -> Vec<String> {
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
    if holds {
        let message = locale.pick(
            "Une non-conformité n’est levée, et un verdict favorable ajouté, que si sa page est atteinte comme la première fois, et analysée aussi \
             complètement. Listez ces pages avec leurs étapes et leur connexion, ou tranchez dans Ara.",
            "A failure is lifted, and a favourable verdict added, only if its page is reached as it was then, and scanned as fully. List those pages \
             with their steps and their login, or decide in Ara.",
        );
        messages.push(message.into());
    }
    if !request.options.keep_text
        && request.options.crops.iter().any(|crop| request.pages.get(crop.page).is_some_and(|page| page.logged_in))
    {
        let message = locale.pick(
            "Les captures des pages privées ne sont envoyées que si leur texte est conservé.",
            "Screenshots of private pages are uploaded only if their text is kept.",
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
