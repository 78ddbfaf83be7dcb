//! The record of an audit: how each page is reached, and what we wrote. Everything in Ara is public, its notes too, so
//! the record stays on our side. It holds no edit id, no secret and no text of a page. Its answers are kept beside it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use a11yfarm_ara::{Audit, CriterionResult, Error, Page, Result};
use a11yfarm_proto::{Exemption, Route};
use a11yfarm_rgaa::{CriterionId, Status, revision};
use serde::{Deserialize, Serialize};

use super::{reading::Reading, sample::public_address};
use crate::questionnaire::Book;

/// A page's id and a criterion.
pub type Key = (u64, CriterionId);
pub type Stored = HashMap<Key, CriterionResult>;

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    format_version: u32,
    /// The version of the RGAA that numbers its criteria.
    #[serde(default = "first_rgaa")]
    rgaa: String,
    /// The transverse page, then the others.
    pages: Vec<RecordedPage>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exempt: Vec<Exemption>,
    /// The name of its answers in the store. A copy of the audit shares them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) book: Option<String>,
    /// Only in a record that is exported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) answers: Option<Book>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RecordedPage {
    id: u64,
    name: String,
    url: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    route: Option<Route>,
    #[serde(default)]
    results: BTreeMap<CriterionId, Written>,
    /// What a run was about to write. Ara tells whether it did.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pending: BTreeMap<CriterionId, Written>,
}

/// A result as we left it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Written {
    pub status: Status,
    /// By kind of fault.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub items: BTreeMap<String, Filed>,
    /// The kinds whose item a person has changed or deleted, and which must not come back.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub taken: BTreeSet<String>,
    /// Set if it fails for a fault that is filed on the transverse page, and has no item for that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared: Option<Sight>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filed {
    /// Of what a reader sees.
    pub digest: String,
    #[serde(flatten)]
    pub sight: Sight,
}

/// How much a run saw of a page, or of all pages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sight {
    /// A digest of the way to each page. Empty if it is not known.
    pub routes: BTreeSet<String>,
    /// A digest of each thing that kept the scan from covering a page.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub gaps: BTreeSet<String>,
}

/// Of the records that name none.
fn first_rgaa() -> String {
    "4.1.2".to_owned()
}

impl Written {
    pub fn new(status: Status) -> Self {
        Self { status, items: BTreeMap::new(), taken: BTreeSet::new(), shared: None }
    }

    /// How many of our items are in the result, untouched.
    fn items_in(&self, stored: &CriterionResult) -> usize {
        let digests: Vec<_> = stored.not_compliant_items.iter().map(|item| Reading::of(item).digest()).collect();
        self.items.values().filter(|filed| digests.contains(&filed.digest)).count()
    }
}

impl Default for Record {
    fn default() -> Self {
        let (pages, exempt, book, answers) = Default::default();
        Self { format_version: FORMAT_VERSION, rgaa: revision().to_owned(), pages, exempt, book, answers }
    }
}

impl Record {
    pub fn parse(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Versioned {
            format_version: u32,
        }
        let unreadable = |cause: serde_json::Error| {
            Error::invalid(format!(
                "this is not the record of an audit, as `a11yfarm record export` writes it: {cause}"
            ))
        };
        match serde_json::from_str::<Versioned>(json).map_err(unreadable)?.format_version {
            FORMAT_VERSION => match serde_json::from_str::<Self>(json).map_err(unreadable)? {
                record if record.rgaa == revision() => Ok(record),
                Self { rgaa, .. } => Err(Error::invalid(format!(
                    "this record is of an audit under RGAA {rgaa}, and this release follows {}: use the release that made it",
                    revision()
                ))),
            },
            other => Err(Error::invalid(format!(
                "this record has format version {other}, and this release reads version {FORMAT_VERSION}: upgrade a11yfarm"
            ))),
        }
    }

    /// The same record, for that audit's pages: the audit itself after a change of its sample, or a copy.
    pub(super) fn bound_to(mut self, audit: &Audit) -> Self {
        let transverse = (!self.pages.is_empty()).then(|| self.pages.remove(0));
        let mut take = |matches: &dyn Fn(&RecordedPage) -> bool| {
            self.pages.iter().position(matches).map(|position| self.pages.remove(position))
        };
        let has_name = |known: &RecordedPage, page: &Page| known.name == page.name;
        let has_address = |known: &RecordedPage, page: &Page| known.url == public_address(&page.url);
        // A page that was given both another name and another address is another page.
        let mut found: Vec<_> = audit
            .pages
            .iter()
            .map(|page| take(&|known| known.id == page.id && (has_name(known, page) || has_address(known, page))))
            .collect();
        for (found, page) in found.iter_mut().zip(&audit.pages).filter(|(found, _)| found.is_none()) {
            *found = take(&|known| has_name(known, page) && has_address(known, page));
        }
        let pages = audit.all_pages().zip([transverse].into_iter().chain(found)).map(|(page, known)| RecordedPage {
            id: page.id,
            name: page.name.clone(),
            url: public_address(&page.url),
            ..known.unwrap_or_default()
        });
        Self { pages: pages.collect(), ..self }
    }

    /// How many of the ordinary pages it says anything of.
    pub fn known_pages(&self) -> usize {
        self.pages.iter().skip(1).filter(|page| page.route.is_some() || !page.results.is_empty()).count()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pages.iter().all(|page| page.route.is_none() && page.results.is_empty() && page.pending.is_empty())
    }

    fn page(&self, id: u64) -> Option<&RecordedPage> {
        self.pages.iter().find(|page| page.id == id)
    }

    fn change(&mut self, id: u64, change: impl FnOnce(&mut RecordedPage)) {
        if let Some(page) = self.pages.iter_mut().find(|page| page.id == id) {
            change(page);
        }
    }

    pub(super) fn route(&self, page_id: u64) -> Option<&Route> {
        self.page(page_id)?.route.as_ref()
    }

    pub(super) fn has_results(&self, page_id: u64) -> bool {
        self.page(page_id).is_some_and(|page| !page.results.is_empty())
    }

    pub(super) fn set_route(&mut self, page_id: u64, route: &Route) {
        self.change(page_id, |page| page.route = Some(route.clone()));
    }

    pub(super) fn written(&self, (page_id, criterion): Key) -> Option<&Written> {
        self.page(page_id)?.results.get(&criterion)
    }

    pub(super) fn set_written(&mut self, (page_id, criterion): Key, written: Written) {
        self.change(page_id, |page| _ = page.results.insert(criterion, written));
    }

    /// Saved before the write, so that a run which stops half-way loses nothing that it wrote.
    pub(super) fn intend(&mut self, (page_id, criterion): Key, written: Written) {
        self.change(page_id, |page| _ = page.pending.insert(criterion, written));
    }

    /// Of the intended writes, these were made and no other.
    pub(super) fn confirm(&mut self, made: impl Iterator<Item = Key>) {
        for (page_id, criterion) in made {
            self.change(page_id, |page| page.results.extend(page.pending.remove_entry(&criterion)));
        }
        self.pages.iter_mut().for_each(|page| page.pending.clear());
    }

    /// The result is a person's from now on.
    pub(super) fn release(&mut self, (page_id, criterion): Key) {
        self.change(page_id, |page| _ = (page.results.remove(&criterion), page.pending.remove(&criterion)));
    }

    /// Takes in the intended writes that reached Ara, and lets go of each result whose status a person changed.
    pub(super) fn reconcile(&mut self, stored: &Stored) {
        for page in &mut self.pages {
            let held = |criterion: &CriterionId| stored.get(&(page.id, *criterion));
            let has_status =
                |result: &CriterionResult, written: &Written| result.id.is_some() && result.status == written.status;
            for (criterion, written) in std::mem::take(&mut page.pending) {
                let was_written = held(&criterion).is_some_and(|result| {
                    let earlier = page.results.get(&criterion).filter(|earlier| earlier.status == written.status);
                    // A person may have edited some of its items since.
                    let is_closer = earlier.is_none_or(|earlier| written.items_in(result) >= earlier.items_in(result));
                    has_status(result, &written) && is_closer
                });
                if was_written {
                    page.results.insert(criterion, written);
                }
            }
            // Ara lists no result outside the audit's type, and shows it again if the type changes back.
            page.results.retain(|criterion, written| held(criterion).is_none_or(|result| has_status(result, written)));
        }
    }

    /// How many of our items are in that audit, word for word.
    pub(super) fn items_in(&self, stored: &Stored) -> usize {
        stored.iter().filter_map(|(key, result)| Some(self.written(*key)?.items_in(result))).sum()
    }
}
