//! Writing a pre-audit to Ara.
//!
//! We remember nothing between runs: Ara alone says what is ours. Each text that we write ends with a mark, whose
//! digest no longer matches once a person changes the text or the status. A run is therefore a pure plan over what Ara
//! holds, which makes it safe to repeat, to take over after a crash, and to aim at a duplicate of the audit.
//!
//! `sample` pairs our pages with Ara's, `filing` gives each fault its page, `wording` writes it, `merge` weighs it
//! against one stored result, `plan` does that for the whole audit, and `writer` sends the difference.

mod filing;
mod mark;
mod merge;
mod outcome;
mod plan;
mod privacy;
mod sample;
mod screenshots;
mod wording;
mod writer;

use a11yfarm_ara::EditId;
use a11yfarm_audit::PageAudit;
use a11yfarm_rgaa::Locale;
use serde::{Deserialize, Serialize};

pub use self::outcome::{Change, Conflict, Disagreement, Failure, Outcome};
pub(crate) use self::sample::same_address;
pub use self::sample::{Auditor, Sample, SamplePage, create, sample};
pub use self::screenshots::{Screenshot, WantedCrop, wanted_crops};
pub use self::writer::{preview, write};
use crate::{PreAudit, pre_audit::page_name};

/// Of [`Request`] and [`Outcome`] as they are stored.
pub const VERSION: u32 = 1;

/// A job's whole input. It holds the edit id and the markup of logged-in pages, so it must be sealed where stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub version: u32,
    pub edit_id: EditId,
    pub pages: Vec<PageAudit>,
    pub options: Options,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    /// Quote logged-in pages as they are, and allow their screenshots.
    pub keep_text: bool,
    /// Empty unless the user asked for screenshots. [`wanted_crops`] says which are of use.
    pub crops: Vec<Screenshot>,
    /// Of the outcome's messages. What goes to Ara is always French.
    pub locale: Locale,
}

impl Request {
    /// Leaves out the open questions, which are most of a pre-audit's size and do not go to Ara.
    pub fn new(edit_id: EditId, audit: &PreAudit, options: Options) -> Self {
        let mut pages = audit.pages.clone();
        for page in &mut pages {
            page.name = page_name(page).to_owned();
            page.criteria.iter_mut().for_each(|verdict| verdict.questions = Vec::new());
        }
        Self { version: VERSION, edit_id, pages, options }
    }
}
