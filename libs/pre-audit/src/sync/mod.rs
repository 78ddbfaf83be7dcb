//! Writing a pre-audit to Ara.
//!
//! The audit's record says what is ours: each result as we left it, with a digest of each item. Whatever differs from
//! that in Ara is a person's. A run is a pure plan over the record and what Ara holds, which makes it safe to repeat
//! and to take over after a crash.
//!
//! `retest` says which pages to scan, `sample` pairs them with Ara's, `filing` gives each fault its page, `wording`
//! writes it, `merge` weighs it against one stored result, `plan` does that for the whole audit, and `writer` sends the
//! difference.

mod entered;
pub(crate) mod filing;
mod marks;
mod merge;
mod outcome;
mod plan;
mod privacy;
mod reading;
mod record;
mod records;
mod retest;
pub(crate) mod sample;
mod screenshots;
mod shelf;
pub(crate) mod wording;
mod writer;

use a11yfarm_ara::EditId;
use a11yfarm_proto::{Exemption, Route};
use a11yfarm_rgaa::Locale;
use a11yfarm_rgaa::judge::PageAudit;
use serde::{Deserialize, Serialize};

pub use self::entered::{Entered, entered};
pub use self::outcome::{Change, Conflict, Disagreement, Failure, Outcome};
pub use self::sample::{Auditor, SamplePage, create, describe_site, same_address};
pub use self::screenshots::{Screenshot, WantedCrop, wanted_crops};
pub use self::shelf::{Delivery, Shelf};
pub use self::writer::{preview, write};
pub use self::{record::Record, records::Records, retest::Retest};
use crate::{PreAudit, pre_audit::page_name};

/// Of [`Request`] as it is stored. Version 1 has no visits.
pub const VERSION: u32 = 2;

/// A job's whole input. It holds the edit id and the markup of private pages, so it must be sealed where stored.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub version: u32,
    pub edit_id: EditId,
    pub pages: Vec<PageAudit>,
    #[serde(default)]
    pub visits: Visits,
    #[serde(default)]
    pub exempt: Vec<Exemption>,
    pub options: Options,
}

/// How the pages were reached.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Visits {
    /// One for each page of the request.
    pub made: Vec<Visit>,
    /// To the pages that could not be scanned.
    pub failed: Vec<(SamplePage, Route)>,
    /// The caller listed the pages, rather than take them from the audit.
    pub are_listed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    /// A job of version 1 does not tell.
    pub route: Option<Route>,
    /// What tells one gap from another: the rules that did not end, the frames left out, where a redirect led.
    pub limits: Vec<String>,
    /// The page was still changing, so what is missing from it may only have been late.
    pub is_unsettled: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    /// Quote private pages as they are, and allow their screenshots.
    pub keep_text: bool,
    /// Empty unless the user asked for screenshots. [`wanted_crops`] says which are of use.
    pub crops: Vec<Screenshot>,
    /// Of the outcome's messages. What goes to Ara is always French.
    pub locale: Locale,
}

impl Request {
    /// Leaves out the open questions, which are most of a pre-audit's size and do not go to Ara.
    pub fn new(edit_id: EditId, audit: &PreAudit, visits: Visits, options: Options) -> Self {
        let mut pages = audit.pages.clone();
        for page in &mut pages {
            page.name = page_name(page).to_owned();
            page.criteria.iter_mut().for_each(|verdict| verdict.questions = Vec::new());
        }
        Self { version: VERSION, edit_id, pages, visits, exempt: audit.exempt.clone(), options }
    }
}
