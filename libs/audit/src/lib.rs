//! From measurements to RGAA verdicts.

mod criterion;
mod derived;
mod judge;
mod observation;
pub mod plan;
mod sample;
mod sets;
mod source;
mod verdict;

pub use judge::judge;
pub use observation::{Finding, FrameSurvey, Keyboard, Observation, PAGE_VIEWPORT, STAGES, Stage, TabStop};
pub use source::{Served, read_served};
pub use verdict::{Fault, Item, Outcome, PageAudit, Question, Rect, TestOutcome, Verdict};
