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
pub use catalogue::{Catalogue, Criterion, Level, Test, Topic, catalogue};
pub use criterion_id::{CriterionId, UnknownCriterion};
pub use evidence::Evidence;
pub use number::Whole;
pub use official::Official;
pub use vocabulary::{AuditType, Status};

/// The RGAA version, as Ara names it.
pub const VERSION: &str = "4.1";
/// The revision that the catalogue and the pinned official text follow.
pub const REVISION: &str = "4.1.2";

/// The credit that the RGAA's licence asks for, to show wherever the RGAA is quoted or applied.
pub fn credit(locale: Locale) -> &'static str {
    locale.pick(
        "Le RGAA est publié par la DINUM sous Licence Ouverte 2.0 (version 4.1.2, données mises à jour le 2 mars \
         2026). a11yfarm n’est ni affilié à la DINUM ni approuvé par elle.",
        "The RGAA is published by DINUM under the Licence Ouverte 2.0 (version 4.1.2, data last updated on 2 March \
         2026). a11yfarm is not affiliated with DINUM, nor endorsed by it.",
    )
}
