//! What the text and the HTML report both say.

use a11yfarm_rgaa::judge::PageAudit;
use a11yfarm_rgaa::{CriterionId, Locale, REVISION, Status};

use crate::{PreAudit, words};

pub fn title(locale: Locale) -> String {
    locale.pick(format!("Pré-audit RGAA {REVISION}"), format!("RGAA {REVISION} pre-audit"))
}

pub fn subtitle(audit: &PreAudit, locale: Locale) -> String {
    let pages = words::counted(audit.pages.len(), "page", "page", locale);
    let day = audit.date.split('T').next().unwrap_or_default();
    format!("{pages}, {}, {day}", words::audit_type(audit.audit_type, locale))
}

pub fn progress(audit: &PreAudit, locale: Locale) -> String {
    let counts = audit.counts();
    let (settled, total) = (counts.settled(), counts.settled() + counts.not_tested);
    let progress = locale.pick(
        format!("Résultats établis par la mesure\u{a0}: {settled} sur {total}."),
        format!("Results settled by measurement: {settled} of {total}."),
    );
    format!("{progress} {}", words::rate(audit.compliance_rate(), locale))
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
