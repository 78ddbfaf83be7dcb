//! A pre-audit as reports, as open questions and as results in Ara.

mod pre_audit;
mod questions;
pub mod render;
mod summary;
pub mod sync;
mod words;

pub use pre_audit::{Counts, PreAudit, Unscanned, VERSION};
pub use questions::{Crop, Query, QuestionPage, questions};
pub use summary::Summary;
