//! From measurements to RGAA verdicts.

mod judge;
mod observation;
mod verdict;

pub use judge::judge;
pub use observation::{Finding, FrameSurvey, Keyboard, Observation, PAGE_VIEWPORT, STAGES, Stage, TabStop};
pub use verdict::{Fault, Item, Outcome, PageAudit, Question, Rect, TestOutcome, Verdict};
