//! Where answers are kept: with the record of the Ara audit that a pre-audit is for or, until there is one, by site.
//! An audit takes in those of its site, so that one can answer first and turn to Ara later.

use a11yfarm_ara::{EditId, Result};
use a11yfarm_farm::hash;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use super::{Record, Records, records::unavailable, sample::address};
use crate::{PreAudit, questionnaire::Book};

/// What ties a pre-audit's job to an Ara audit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tie {
    book: String,
    /// Gives nothing of the edit id away.
    audit: String,
    delivery: Option<Delivery>,
}

/// How a pre-audit was written to its audit, for its answers to be written in the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    pub keep_text: bool,
    pub upload_screenshots: bool,
    pub are_listed: bool,
}

/// The answers of one pre-audit.
pub struct Shelf {
    records: Records,
    job: String,
    site: String,
    tie: Option<Tie>,
}

impl Records {
    fn named(&self, kind: &str, key: impl Serialize) -> String {
        hash(json!([self.organisation, kind, key]).to_string().as_bytes())
    }

    pub(super) fn book_of_audit(&self, id: &EditId) -> String {
        self.named("answers", id)
    }

    async fn stored<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.get(name).await?.map(|json| serde_json::from_str(&json).map_err(unavailable)).transpose()
    }

    pub(super) async fn put(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_vec(value).map_err(unavailable)?;
        self.store.put_record(name, &json).await.map_err(unavailable)
    }

    pub(super) async fn book(&self, name: Option<&str>) -> Result<Book> {
        let Some(name) = name else { return Ok(Book::default()) };
        let book: Book = self.stored(name).await?.unwrap_or_default();
        book.check().map(|()| book).map_err(unavailable)
    }

    pub async fn shelf(&self, job_id: &str, audit: &PreAudit) -> Result<Shelf> {
        let origins = audit.pages.iter().filter_map(|page| Some(address(&page.url)?.origin().ascii_serialization()));
        let (job, site) = (self.named("job", job_id), self.named("site answers", origins.min()));
        Ok(Shelf { tie: self.stored(&job).await?, records: self.clone(), job, site })
    }
}

impl Shelf {
    /// Of the book that answers are saved in.
    pub fn name(&self) -> &str {
        self.tie.as_ref().map_or(&self.site, |tie| &tie.book)
    }

    /// None if this pre-audit has not been written to the audit that it is tied to.
    pub fn delivery(&self) -> Option<Delivery> {
        self.tie.as_ref()?.delivery
    }

    pub async fn load(&self) -> Result<Book> {
        let mut book = self.records.book(self.tie.as_ref().map(|tie| tie.book.as_str())).await?;
        book.merge(self.records.book(Some(&self.site)).await?);
        Ok(book)
    }

    pub async fn save(&self, book: &Book) -> Result<()> {
        self.records.put(self.name(), book).await
    }

    /// `record` is that audit's. Without a `delivery`, that of an earlier write to the same audit stays.
    pub async fn tie_to(&mut self, id: &EditId, record: &Record, delivery: Option<Delivery>) -> Result<()> {
        let audit = self.records.book_of_audit(id);
        let earlier = self.tie.as_ref().filter(|tie| tie.audit == audit).and_then(|tie| tie.delivery);
        let tie = Tie { book: record.book.clone().unwrap_or(audit.clone()), audit, delivery: delivery.or(earlier) };
        if self.tie.as_ref() != Some(&tie) {
            self.records.put(&self.job, &tie).await?;
        }
        self.tie = Some(tie);
        Ok(())
    }
}
