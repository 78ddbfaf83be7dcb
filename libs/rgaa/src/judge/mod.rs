//! From measurements to RGAA verdicts.

mod criterion;
mod derived;
mod observation;
mod page;
pub mod plan;
mod sample;
mod sets;
mod source;
mod verdict;

pub use observation::{Finding, FrameSurvey, Keyboard, Observation, PAGE_VIEWPORT, STAGES, Stage, TabStop};
pub use page::judge;
pub use source::{Served, read_served};
pub use verdict::{Fault, Item, Outcome, PageAudit, Question, Rect, TestOutcome, Verdict};
