//! State that spans calls or pages, sealed for its organisation: a selection, a login, a site's robots.txt.

use std::time::Duration;

use a11yfarm_proto::Result;
use tokio::time::sleep;

use crate::{Farm, store::Keep};

const POLL: Duration = Duration::from_millis(50);

pub struct Note<'a> {
    farm: &'a Farm,
    organisation: &'a str,
    key: String,
    /// As last read, so that a write fails if another came between.
    sealed: Option<Vec<u8>>,
    is_patient: bool,
}

impl Farm {
    pub fn note<'a>(&'a self, organisation: &'a str, name: &str) -> Note<'a> {
        Note {
            farm: self,
            organisation,
            key: crate::hash(format!("{organisation}/{name}").as_bytes()),
            sealed: None,
            is_patient: false,
        }
    }

    /// Text that only this farm can have made or read, for a caller to bring back.
    pub fn voucher(&self, text: &str) -> String {
        hex::encode(self.seal.seal("", text.into()))
    }

    pub fn open_voucher(&self, voucher: &str) -> Option<String> {
        String::from_utf8(self.seal.open("", &hex::decode(voucher).ok()?).ok()?).ok()
    }
}

impl Note<'_> {
    /// Makes it wait out an outage of the store, as a worker does, instead of failing.
    pub fn patient(self) -> Self {
        Self { is_patient: true, ..self }
    }

    async fn stored<T, F: Future<Output = Result<T>>>(&self, step: impl Fn() -> F) -> Result<T> {
        if self.is_patient { Ok(self.farm.until_stored(step).await) } else { step().await }
    }

    pub async fn read(&mut self) -> Result<Option<Vec<u8>>> {
        self.sealed = self.stored(|| self.farm.store.note(&self.key)).await?;
        self.sealed.as_ref().map(|sealed| self.farm.seal.open(self.organisation, sealed)).transpose()
    }

    /// False if the note has changed since this one read or wrote it, or exists and was never read.
    pub async fn write(&mut self, value: Vec<u8>, keep: Keep<'_>) -> Result<bool> {
        self.swap(Some(self.farm.seal.seal(self.organisation, value)), keep).await
    }

    pub async fn erase(&mut self) -> Result<bool> {
        self.swap(None, Keep::For(Duration::ZERO)).await
    }

    async fn swap(&mut self, new: Option<Vec<u8>>, keep: Keep<'_>) -> Result<bool> {
        let is_done =
            self.stored(|| self.farm.store.swap_note(&self.key, self.sealed.as_deref(), new.as_deref(), keep)).await?;
        if is_done {
            self.sealed = new;
        }
        Ok(is_done)
    }

    /// Uses the note as a lock that lapses after `duration`: renews it, or waits until it is free and takes it.
    pub async fn lock(&mut self, duration: Duration) {
        while self.write(Vec::new(), Keep::For(duration)).await != Ok(true) {
            if self.farm.store.note(&self.key).await == Ok(None) {
                self.sealed = None;
            }
            sleep(POLL).await;
        }
    }

    /// Runs `work` while no one else who uses this note as a lock does.
    pub async fn alone<T>(mut self, work: impl Future<Output = T>) -> T {
        let (lease, tick) = (self.farm.timing.lease(), self.farm.timing.tick);
        self.lock(lease).await;
        let renew = async {
            loop {
                sleep(tick).await;
                self.lock(lease).await;
            }
        };
        let outcome = tokio::select! { outcome = work => outcome, never = renew => never };
        let _ = self.erase().await;
        outcome
    }
}
