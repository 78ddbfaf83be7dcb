//! Everything, in one language, for scripts.

use a11yfarm_rgaa::judge::{Item, PageAudit};
use a11yfarm_rgaa::{Locale, credit, revision};
use serde_json::{Value, json};

use crate::{Counts, PreAudit, Unscanned, VERSION, pre_audit::page_name};

pub fn json(audit: &PreAudit, locale: Locale) -> String {
    let scanned = audit.pages.iter().map(|page| scanned(page, locale));
    let mut versions = json!(audit.versions);
    versions["a11yfarm"] = json!(env!("CARGO_PKG_VERSION"));
    versions["rgaa"] = json!(revision());
    let report = json!({
        "version": VERSION,
        "auditType": audit.audit_type,
        "date": audit.date,
        "locale": locale,
        "counts": audit.counts(),
        "complianceRate": audit.compliance_rate(),
        "pages": scanned.chain(audit.unscanned.iter().map(failed)).collect::<Value>(),
        "exempt": audit.exempt,
        "messages": audit.messages,
        "versions": versions,
        "credit": credit(locale),
    });
    format!("{report:#}\n")
}

fn scanned(page: &PageAudit, locale: Locale) -> Value {
    let localise = |texts: &mut Value| *texts = texts[locale.as_str()].take();
    let criteria = page.criteria.iter().map(|verdict| {
        let mut verdict = verdict.clone();
        let faulty = verdict.faults.iter_mut().flat_map(|fault| &mut fault.elements);
        for item in faulty.chain(verdict.questions.iter_mut().flat_map(|question| &mut question.material)) {
            let english = item.facts.remove(Item::FINDING_IN_ENGLISH).filter(|_| locale == Locale::En);
            english.into_iter().for_each(|english| item.set_fact("finding", english));
        }
        let mut verdict = json!(verdict);
        localise(&mut verdict["reason"]);
        for (list, field) in [("faults", "title"), ("faults", "fix"), ("faults", "problem"), ("questions", "question")]
        {
            verdict[list]
                .as_array_mut()
                .into_iter()
                .flatten()
                .filter_map(|entry| entry.get_mut(field))
                .for_each(localise);
        }
        verdict
    });
    json!({
        "url": page.url,
        "name": page_name(page),
        "status": "scanned",
        "title": page.title,
        "loggedIn": page.logged_in,
        "counts": Counts::of([page]),
        "gaps": page.gaps.iter().map(|gap| gap.get(locale)).collect::<Value>(),
        "criteria": criteria.collect::<Value>(),
    })
}

fn failed(Unscanned { name, url, code, message }: &Unscanned) -> Value {
    json!({ "url": url, "name": name, "status": "failed", "error": { "code": code, "message": message }, "criteria": [] })
}
