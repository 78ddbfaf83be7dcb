//! What the text and the HTML report both say.

use std::collections::BTreeSet;

use a11yfarm_report::shell::site;
use a11yfarm_rgaa::judge::{Author, PageAudit};
use a11yfarm_rgaa::{CriterionId, Locale, Status, revision};
use url::Url;

use crate::{PreAudit, words};

pub fn title(locale: Locale) -> String {
    locale.pick(format!("Pré-audit RGAA {}", revision()), format!("RGAA {} pre-audit", revision()))
}

pub fn subtitle(audit: &PreAudit, locale: Locale) -> String {
    let mut pages = words::counted(audit.pages.len() + audit.unscanned.len(), "page", "page", locale);
    if let failed @ 1.. = audit.unscanned.len() {
        let plural = if failed > 1 { "s" } else { "" };
        pages += &locale.pick(format!(" dont {failed} non analysée{plural}"), format!(" ({failed} not scanned)"));
    }
    let day = audit.date.split('T').next().unwrap_or_default();
    format!("{pages}, {}, {day}", words::audit_type(audit.audit_type, locale))
}

pub fn progress(audit: &PreAudit, locale: Locale) -> String {
    let counts = audit.counts();
    let judged_by =
        |author| audit.pages.iter().flat_map(|page| &page.criteria).filter(|it| it.judged_by == Some(author)).count();
    let [person, agent] = [Author::Person, Author::Agent].map(judged_by);
    let (measured, total) = (counts.settled() - person - agent, counts.settled() + counts.not_tested);
    let mut progress = locale.pick(
        format!("Résultats établis par la mesure\u{a0}: {measured} sur {total}."),
        format!("Results settled by measurement: {measured} of {total}."),
    );
    if person + agent > 0 {
        progress += &locale.pick(
            format!(" Jugés par une personne\u{a0}: {person}. Par un agent\u{a0}: {agent}."),
            format!(" Judged by a person: {person}. By an agent: {agent}."),
        );
    }
    format!("{progress} {}", words::rate(audit.compliance_rate(), locale))
}

pub fn hosts(audit: &PreAudit) -> String {
    let urls = audit.pages.iter().map(|page| &page.url).chain(audit.unscanned.iter().map(|page| &page.url));
    site(&BTreeSet::from_iter(urls.filter_map(|url| Some(Url::parse(url).ok()?.host_str()?.to_owned()))))
}

pub fn programs(audit: &PreAudit) -> String {
    let others = audit
        .versions
        .iter()
        .filter(|(name, _)| *name != "a11yfarm")
        .map(|(name, version)| format!("{name} {version}"));
    words::list([format!("a11yfarm {}", env!("CARGO_PKG_VERSION"))].into_iter().chain(others))
}

pub fn status_on(page: &PageAudit, id: CriterionId) -> Status {
    page.criteria.iter().find(|verdict| verdict.id == id).map_or(Status::NotTested, |verdict| verdict.status)
}
