//! From measurements to RGAA verdicts.

mod observation;
mod verdict;

pub use observation::{Finding, FrameSurvey, Keyboard, Observation, PAGE_VIEWPORT, STAGES, Stage, TabStop};
pub use verdict::{Fault, Item, Outcome, PageAudit, Question, Rect, TestOutcome, Verdict};
