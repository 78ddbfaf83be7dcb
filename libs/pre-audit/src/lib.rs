//! An audit: its sample, its measured verdicts, its questions and their answers, its deliverables, and its results in Ara.

mod by_page;
mod facts;
mod pictures;
mod pre_audit;
pub mod questionnaire;
pub mod render;
pub mod sample;
mod summary;
pub mod sync;
mod words;

pub use by_page::{Crop, Query, QuestionPage, find_page, questions};
pub use pictures::{Crops, Pictures};
pub use pre_audit::{Counts, PreAudit, Unscanned, VERSION, page_name};
pub use summary::Summary;
