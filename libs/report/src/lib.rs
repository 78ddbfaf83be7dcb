//! A scan of many pages as reports, compared with a baseline and with waivers.
//!
//! A [`Builder`] takes pages in any order and keeps them in a temporary file. Finishing it judges each page once
//! and gives a [`Report`], which writes any number of formats. Memory holds a line for each page, a key for each
//! distinct fault and a number for each finding.

pub mod analysis;
mod baseline;
mod builder;
mod compare;
mod digest;
mod gathering;
mod html;
mod identity;
mod junit;
mod markdown;
mod model;
mod recognise;
mod report;
mod sarif;
mod spool;
mod summary;
mod text;
mod waiver;
mod words;

pub use baseline::{Baseline, BaselineError};
pub use builder::{Builder, Scan};
pub use digest::Digest;
pub use gathering::Gathering;
pub use model::*;
pub use recognise::is_report;
pub use report::{Format, Report};
pub use summary::{Changes, Counts, Options, Skipped, Summary, Versions, schema};
pub use waiver::{Waiver, WaiverUse};
