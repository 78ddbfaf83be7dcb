//! A pre-audit as a report.

mod html;
mod json;
mod parts;
mod text;

use a11yfarm_rgaa::Locale;

use crate::PreAudit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Html,
}

/// `colour` adds ANSI codes, to text only.
pub fn render(audit: &PreAudit, format: Format, locale: Locale, colour: bool) -> String {
    match format {
        Format::Text => text::report(audit, locale, colour),
        Format::Json => format!("{:#}\n", json::report(audit, locale)),
        Format::Html => html::report(audit, locale),
    }
}
