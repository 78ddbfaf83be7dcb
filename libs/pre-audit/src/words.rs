//! Words that reports and Ara's items share, in French and English.

use a11yfarm_proto::ViewKind;
pub use a11yfarm_report::words::one_line;
use a11yfarm_rgaa::{AuditType, Impact, Locale, Status, judge::Author};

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

/// A note or an error of the scan, which may start with its page's address, and the language that it could be put in.
pub fn message(english: &str, locale: Locale) -> (String, Locale) {
    let about_a_page = english.split_once(": ").filter(|(url, _)| url.starts_with("http"));
    let (url, text) = about_a_page.unwrap_or(("", english));
    match a11yfarm_report::french(text).filter(|_| locale == Locale::Fr) {
        Some(french) if url.is_empty() => (french, locale),
        Some(french) => (format!("{url}\u{a0}: {french}"), locale),
        None => (english.to_owned(), Locale::En),
    }
}

pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub fn quoted(text: &str, locale: Locale) -> String {
    locale.pick(format!("«\u{a0}{text}\u{a0}»"), format!("“{text}”"))
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

pub fn author(author: Author, locale: Locale) -> &'static str {
    match author {
        Author::Person => locale.pick("une personne", "a person"),
        Author::Agent => locale.pick("un agent", "an agent"),
    }
}

pub fn view(view: ViewKind, locale: Locale) -> &'static str {
    match view {
        ViewKind::Desktop => locale.pick("sur ordinateur", "on a desktop"),
        ViewKind::Narrow => locale.pick("à 320 px", "at 320 px"),
        ViewKind::Zoomed => locale.pick("à 200 %", "at 200%"),
        ViewKind::Spaced => locale.pick("avec le texte espacé", "with its text spaced"),
        ViewKind::Unstyled => locale.pick("sans styles", "without styles"),
        ViewKind::Focus => locale.pick("planche des prises de focus", "sheet of focus states"),
    }
}

pub fn selector(path: &[String]) -> String {
    path.join(" >>> ")
}

/// The first hexadecimal digits of a SHA-256, 32 at most.
pub fn short_hash(content: impl AsRef<[u8]>, digits: usize) -> String {
    a11yfarm_farm::hash(content.as_ref())[..digits].to_owned()
}
