//! A pre-audit as reports, as open questions and as results in Ara.

mod pre_audit;
mod questions;
mod render;
mod summary;
pub mod sync;
mod words;

pub use pre_audit::{Counts, PreAudit, Unscanned, VERSION};
pub use questions::{Crop, Query, QuestionPage, questions};
pub use render::{Format, render};
pub use summary::Summary;
