//! Words that reports and Ara's items share, in French and English.

pub use a11yfarm_report::words::one_line;
use a11yfarm_rgaa::{AuditType, Impact, Locale, Status};

pub fn status(status: Status, locale: Locale) -> &'static str {
    match status {
        Status::Compliant => locale.pick("conforme", "compliant"),
        Status::NotCompliant => locale.pick("non conforme", "not compliant"),
        Status::NotApplicable => locale.pick("non applicable", "not applicable"),
        Status::NotTested => locale.pick("non testé", "not tested"),
    }
}

pub fn impact(impact: Impact, locale: Locale) -> &'static str {
    match impact {
        Impact::Minor => locale.pick("mineur", "minor"),
        Impact::Major => locale.pick("majeur", "major"),
        Impact::Blocking => locale.pick("bloquant", "blocking"),
    }
}

pub fn audit_type(audit_type: AuditType, locale: Locale) -> String {
    let name = match audit_type {
        AuditType::Full => locale.pick("audit complet", "full audit"),
        AuditType::Fast => locale.pick("audit rapide", "fast audit"),
        AuditType::Complementary => locale.pick("audit complémentaire", "complementary audit"),
    };
    format!("{name}, {} {}", audit_type.criteria().len(), locale.pick("critères", "criteria"))
}

/// For a noun that takes an s. Zero is singular in French only.
pub fn counted(count: usize, fr: &str, en: &str, locale: Locale) -> String {
    let is_plural = count > 1 || (count == 0 && locale == Locale::En);
    format!("{count} {}{}", locale.pick(fr, en), if is_plural { "s" } else { "" })
}

pub fn colon(locale: Locale) -> &'static str {
    locale.pick("\u{a0}:", ":")
}

pub fn rate(rate: Option<u8>, locale: Locale) -> String {
    match rate {
        Some(rate) => {
            locale.pick(format!("Taux de conformité\u{a0}: {rate}\u{a0}%."), format!("Compliance rate: {rate}%."))
        }
        None => locale
            .pick(
                "Pas de taux de conformité tant qu’il reste un critère ou une page à tester.",
                "No compliance rate while a criterion or a page is left to test.",
            )
            .to_owned(),
    }
}

pub fn and_more(count: usize, locale: Locale) -> String {
    locale.pick(format!("… et {count} de plus"), format!("… and {count} more"))
}

pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The French name of one of an element's facts, if it has one.
pub fn fact_in_french(key: &str) -> Option<&'static str> {
    Some(match key {
        "alternative" => "alternative",
        "name" => "nom accessible",
        "context" => "contexte",
        "level" => "niveau",
        "text" => "texte",
        "role" => "rôle",
        _ => return None,
    })
}

pub fn selector(path: &[String]) -> String {
    path.join(" >>> ")
}

/// The first hexadecimal digits of a SHA-256, 32 at most.
pub fn short_hash(content: impl AsRef<[u8]>, digits: usize) -> String {
    a11yfarm_farm::hash(content.as_ref())[..digits].to_owned()
}
