//! A scan of many pages as reports, compared with a baseline and with waivers.
//!
//! A [`Builder`] takes pages in any order and keeps them in a temporary file. Finishing it judges each page once
//! and gives a [`Report`], which writes any number of formats. Memory holds a line for each page, a key for each
//! distinct fault and a number for each finding.

pub mod analysis;
mod baseline;
mod builder;
mod compare;
mod coverage;
mod digest;
mod earl;
mod format;
mod french;
mod gathering;
mod grouping;
mod html;
mod identity;
mod junit;
mod markdown;
mod matching;
mod model;
pub mod reading;
mod recognise;
mod report;
mod routes;
mod sarif;
mod sharing;
pub mod shell;
mod spool;
mod states;
mod summary;
pub mod terminal;
mod text;
mod titles;
mod waiver;
pub mod words;

pub use baseline::{Baseline, BaselineError};
pub use builder::{Builder, Scan};
pub use coverage::Options;
pub use digest::Digest;
pub use format::Format;
pub use french::french;
pub use gathering::Gathering;
pub use model::*;
pub use recognise::is_report;
pub use report::Report;
pub use summary::{Changes, Counts, Skipped, Summary, schema};
pub use titles::RULE as TITLE_RULE;
pub use waiver::{Waiver, WaiverUse};
