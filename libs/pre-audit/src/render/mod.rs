//! What an audit delivers.

mod html;
mod json;
mod parts;
mod spreadsheet;
mod statement;
mod text;
mod tickets;

use a11yfarm_rgaa::Locale;
use strum::{Display, EnumString, VariantNames};

pub use self::{
    json::json,
    parts::hosts,
    statement::Statement,
    text::{outline, text},
};
use crate::{PreAudit, questionnaire::Progress};

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Deliverable {
    Html,
    Json,
    /// The grid, as a spreadsheet.
    Xlsx,
    /// The faults, as tickets.
    Csv,
    /// A draft of the accessibility statement.
    Statement,
}

impl Deliverable {
    pub fn file_name(self, job_id: &str) -> String {
        match self {
            Self::Statement => format!("a11yfarm-{job_id}-statement.html"),
            other => format!("a11yfarm-{job_id}.{other}"),
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Html | Self::Statement => "text/html; charset=utf-8",
            Self::Json => "application/json",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Self::Csv => "text/csv; charset=utf-8",
        }
    }

    /// `audit` has the answers of `progress` in it.
    pub fn write(self, audit: &PreAudit, progress: &Progress, locale: Locale) -> Result<Vec<u8>, String> {
        match self {
            Self::Html => Ok(html::html(audit, progress, locale).into()),
            Self::Json => Ok(json(audit, locale).into()),
            Self::Xlsx => spreadsheet::workbook(audit, locale).map_err(|error| error.to_string()),
            Self::Csv => tickets::csv(audit, locale).map_err(|error| error.to_string()),
            Self::Statement => Ok(Statement::of(audit).document(audit).into()),
        }
    }
}
