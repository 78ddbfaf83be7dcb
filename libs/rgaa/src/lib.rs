//! The RGAA catalogue, verdicts and rates. Nothing here uses the network.

mod catalogue;
mod criterion_id;
pub mod evidence;
pub mod judge;
mod number;
pub mod official;
pub mod rate;
pub mod reference;
mod vocabulary;

pub use a11yfarm_proto::{Locale, Text};
pub use a11yfarm_rules::rgaa::Impact;
pub use catalogue::{Catalogue, Criterion, Edition, Level, Test, Topic, catalogue};
pub use criterion_id::{CriterionId, UnknownCriterion};
pub use evidence::Evidence;
pub use number::Whole;
pub use official::Official;
pub use vocabulary::{AuditType, Status};

/// Of the RGAA that the catalogue follows, such as `4.1.2`. A criterion's number means something only with it.
pub fn revision() -> &'static str {
    &catalogue().edition.revision
}

/// The credit that the RGAA's licence asks for, to show wherever the RGAA is quoted or applied.
pub fn credit(locale: Locale) -> &'static str {
    catalogue().edition.credit.get(locale)
}
