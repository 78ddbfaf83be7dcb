//! What a statement needs. Ara's form checks it and its API does not, though it then publishes a blank page.

use a11yfarm_rgaa::AuditType;
use serde_json::{Value, json};
use url::Url;

use crate::{Audit, CriterionResult, Error, Result};

fn is_filled(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(list) => list.iter().any(is_filled),
        Value::Object(fields) => fields.values().all(is_filled),
        _ => false,
    }
}

fn is_address(value: &Value) -> bool {
    value.as_str().and_then(|text| Url::parse(text).ok()).is_some_and(|url| matches!(url.scheme(), "http" | "https"))
}

fn is_email(value: &Value) -> bool {
    let parts = value.as_str().and_then(|text| text.trim().split_once('@'));
    parts.is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
}

/// The fields that Ara's form would ask for, once the audit has these `changes`.
pub(super) fn lacking(audit: &Audit, changes: &Value) -> Vec<&'static str> {
    let mut stored = audit.other.clone();
    stored.insert("environments".into(), json!(audit.environments));
    let field = |name: &str| changes.get(name).or(stored.get(name)).unwrap_or(&Value::Null);
    let is_blank_or = |name: &str, is_valid: fn(&Value) -> bool| !is_filled(field(name)) || is_valid(field(name));
    let environments = field("environments").as_array().filter(|list| !list.is_empty());
    let checks = [
        ("initiator", is_filled(field("initiator"))),
        ("auditorOrganisation", is_filled(field("auditorOrganisation"))),
        ("procedureUrl (an http or https address)", is_address(field("procedureUrl"))),
        ("contactEmail or contactFormUrl", is_filled(field("contactEmail")) || is_filled(field("contactFormUrl"))),
        ("contactEmail (an e-mail address)", is_blank_or("contactEmail", is_email)),
        ("contactFormUrl (an http or https address)", is_blank_or("contactFormUrl", is_address)),
        ("technologies", is_filled(field("technologies"))),
        ("tools", is_filled(field("tools"))),
        ("environments (each with its four fields)", environments.is_some_and(|list| list.iter().all(is_filled))),
    ];
    checks.into_iter().filter(|(_, is_met)| !is_met).map(|(name, _)| name).collect()
}

/// Refuses `changes` that take a required field from a statement that stays public.
pub(super) fn check_stays_whole(audit: &Audit, changes: &Value) -> Result<()> {
    let (before, mut lost) = (lacking(audit, &Value::Null), lacking(audit, changes));
    let is_public = !before.contains(&"initiator") && !lost.contains(&"initiator");
    lost.retain(|field| !before.contains(field));
    if is_public && !lost.is_empty() {
        return Err(Error::invalid(format!("Nothing was changed: the published statement needs {}.", lost.join(", "))));
    }
    Ok(())
}

/// Why this audit cannot support the statement that has just become public.
pub(super) fn warning(audit: &Audit, results: &[CriterionResult]) -> Option<String> {
    let untested = audit.left_to_test(results);
    let faults = [
        (audit.audit_type != AuditType::Full).then(|| format!("is partial ({}, not FULL)", audit.audit_type)),
        (untested > 0).then(|| format!("is incomplete ({untested} result(s) NOT_TESTED)")),
        audit.pages.is_empty().then(|| "has no page".to_owned()),
    ];
    let faults: Vec<_> = faults.into_iter().flatten().collect();
    (!faults.is_empty()).then(|| {
        format!(
            "Warning: the statement is now public, but this audit {}. Only a complete FULL audit can support an \
             accessibility statement, so the rate that it shows must not be relied on. Tell the user.",
            faults.join(" and ")
        )
    })
}
