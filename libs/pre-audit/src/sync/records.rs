//! Where records are kept: in the farm's store, for each organisation, and with no expiry.

use std::sync::Arc;

use a11yfarm_ara::{Audit, Client, EditId, Error, Result, batch::Batch, tools::Followers};
use a11yfarm_farm::{hash, store::Store};
use a11yfarm_rgaa::Status;
use async_trait::async_trait;
use serde_json::json;

use super::{Record, plan::read_results, sample::public_address};

/// How many audits of one sample a copy is compared with.
const MAX_LOOK_ALIKES: usize = 20;

#[derive(Clone)]
pub struct Records {
    pub store: Arc<dyn Store>,
    pub organisation: String,
}

impl Records {
    /// Gives nothing of the edit id away.
    fn name(&self, id: &EditId) -> String {
        hash(json!([self.organisation, "audit", id]).to_string().as_bytes())
    }

    /// Under it stand the names of the latest records of audits with these pages, one on each line.
    fn sample_name(&self, audit: &Audit) -> String {
        let pages: Vec<_> = audit.pages.iter().map(|page| (&page.name, public_address(&page.url))).collect();
        hash(json!([self.organisation, "sample", pages]).to_string().as_bytes())
    }

    pub(super) async fn get(&self, name: &str) -> Result<Option<String>> {
        let stored = self.store.record(name).await.map_err(unavailable)?;
        Ok(stored.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    async fn read(&self, name: &str) -> Result<Option<Record>> {
        self.get(name).await?.map(|json| Record::parse(&json).map_err(unavailable)).transpose()
    }

    /// The audit's record, which is empty if there is none.
    pub async fn load(&self, client: &Client, audit: &Audit) -> Result<Record> {
        let record = match self.read(&self.name(&audit.edit_unique_id)).await? {
            Some(record) => Some(record),
            None => self.of_original(client, audit).await?,
        };
        let mut record = record.unwrap_or_default().bound_to(audit);
        record.book.get_or_insert_with(|| self.book_of_audit(&audit.edit_unique_id));
        Ok(record)
    }

    /// Ara does not tell us of a duplicate that was made in its own pages. The same sample and one of our items do.
    async fn of_original(&self, client: &Client, audit: &Audit) -> Result<Option<Record>> {
        let Some(names) = self.get(&self.sample_name(audit)).await? else { return Ok(None) };
        let stored = read_results(client, &audit.edit_unique_id).await?;
        let mut records = Vec::new();
        for name in names.lines() {
            records.extend(self.read(name).await?.map(|record| record.bound_to(audit)));
        }
        Ok(records
            .into_iter()
            .filter(|record| record.items_in(&stored) > 0)
            .max_by_key(|record| record.items_in(&stored)))
    }

    pub(super) async fn save(&self, audit: &Audit, record: &Record) -> Result<()> {
        let name = self.name(&audit.edit_unique_id);
        self.store.put_record(&name, json!(record).to_string().as_bytes()).await.map_err(unavailable)?;
        let sample = self.sample_name(audit);
        let others = self.get(&sample).await?.unwrap_or_default();
        let others = others.lines().filter(|other| *other != name);
        let names: Vec<_> = [name.as_str()].into_iter().chain(others).take(MAX_LOOK_ALIKES).collect();
        self.store.put_record(&sample, names.join("\n").as_bytes()).await.map_err(unavailable)
    }

    pub async fn export(&self, client: &Client, id: &EditId) -> Result<Record> {
        let mut record = self.load(client, &client.audit(id).await?).await?;
        let answers = self.book(record.book.take().as_deref()).await?;
        record.answers = Some(answers).filter(|book| !book.entries().is_empty());
        if record.is_empty() && record.answers.is_none() {
            return Err(Error::invalid(
                "There is no record of this audit here. It is kept where the pre-audit was written from: in that \
                 state folder, or in that farm for that organisation.",
            ));
        }
        Ok(record)
    }

    /// Gives the record as it was stored, for the pages of that audit.
    pub async fn import(&self, client: &Client, id: &EditId, record: Record, replaces: bool) -> Result<Record> {
        let audit = client.audit(id).await?;
        let mut record = record.bound_to(&audit);
        let answers = record.answers.take().unwrap_or_default();
        answers.check().map_err(|why| Error::invalid(format!("Nothing was imported: {why}.")))?;
        if record.known_pages() == 0 && answers.entries().is_empty() {
            return Err(Error::invalid(
                "None of the record's pages is in this audit under the same name and address, so nothing was imported.",
            ));
        }
        let held = self.read(&self.name(id)).await?.map(|held| held.bound_to(&audit));
        let name = held.as_ref().and_then(|held| held.book.clone()).unwrap_or_else(|| self.book_of_audit(id));
        record.book = Some(name.clone());
        let held = held.map(|mut held| {
            held.book = record.book.clone();
            held
        });
        if !replaces && held.is_some_and(|held| held != record) {
            return Err(Error::invalid("This audit already has another record here. Add --replace to overwrite it."));
        }
        let mut book = self.book(Some(&name)).await?;
        book.merge(answers);
        self.put(&name, &book).await?;
        self.save(&audit, &record).await.map(|()| record)
    }

    /// A verdict that a caller gives is theirs, even if it is the one that we had written. A failure that they confirm
    /// keeps its items ours, so that a retest can still lift it.
    pub async fn release(&self, client: &Client, batch: &Batch) -> Result<()> {
        // The batch itself reports an Ara that does not answer.
        let Ok(audit) = client.audit(&batch.edit_id).await else { return Ok(()) };
        let before = self.load(client, &audit).await?;
        let mut record = before.clone();
        for entry in batch.entries.iter().filter(|entry| entry.status != Status::NotCompliant) {
            record.release((entry.page_id, entry.criterion));
        }
        if record == before { Ok(()) } else { self.save(&audit, &record).await }
    }
}

#[async_trait]
impl Followers for Records {
    async fn follow_duplicate(&self, client: &Client, source: &Audit, copy: &Audit) -> Result<()> {
        let record = self.load(client, source).await?;
        let has_nothing = record.is_empty() && self.book(record.book.as_deref()).await?.entries().is_empty();
        if has_nothing { Ok(()) } else { self.save(copy, &record.bound_to(copy)).await }
    }
}

pub(super) fn unavailable(cause: impl std::fmt::Display) -> Error {
    Error::unavailable(format!("The audit's record cannot be used: {cause}"))
}
