//! Writes to an Ara audit. Ara knows nothing of our leases, so a lock that outlasts a request keeps a worker that
//! takes over from writing while its predecessor's last request may still be under way.

use std::time::Duration;

use a11yfarm_ara::{Client, Credentials, Error, ErrorKind, REQUEST_TIMEOUT, Token, batch};
use a11yfarm_farm::Note;
use a11yfarm_pre_audit::sync;
use a11yfarm_proto::{AraWork, Failure, FailureCode, PageResult, Result, ara_work::Write};
use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::sync::Mutex;

use crate::{Ended, Run};

const LOCK: Duration = REQUEST_TIMEOUT.saturating_add(Duration::from_secs(1));

struct Writing<'a> {
    run: &'a Run<'a>,
    lock: Mutex<Note<'a>>,
}

#[async_trait]
impl batch::Hooks for Writing<'_> {
    async fn before_write(&self) -> a11yfarm_ara::Result<()> {
        self.lock.lock().await.lock(LOCK).await;
        if self.run.attempt.renew().await {
            Ok(())
        } else {
            Err(Error::unavailable("The job was cancelled or taken over."))
        }
    }

    async fn progress(&self, done: usize, total: usize) {
        (self.run.on_phase)(&format!("{done}/{total}"));
    }
}

fn unreadable() -> Failure {
    FailureCode::Internal.because("This worker cannot read the batch. Upgrade it.")
}

fn read<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|_| unreadable())
}

impl Run<'_> {
    pub(crate) async fn write_to_ara(&self, work: &AraWork) -> Result<Ended> {
        let failure = |error: Error| {
            let code = if error.kind() == ErrorKind::Unavailable {
                FailureCode::AraUnavailable
            } else {
                FailureCode::AraRefused
            };
            code.because(error.redacted().to_string())
        };
        let token = work.token.as_deref().map(Token::new).transpose().map_err(failure)?;
        let credentials = token.map(Credentials::Fixed).unwrap_or_default();
        let client = Client::new(&work.base_url, self.worker.http.clone(), credentials).map_err(failure)?;

        let organisation = self.attempt.claim.organisation.clone();
        let records = sync::Records { store: self.worker.farm.store.clone(), organisation };

        let mut lock = self.worker.farm.note("", &format!("writing:{}", work.audit)).patient();
        lock.lock(LOCK).await;
        let writing = Writing { run: self, lock: Mutex::new(lock) };
        let outcome = match &work.write {
            Some(Write::Results(batch)) => {
                let batch = read(batch)?;
                match records.release(&client, &batch).await {
                    Ok(()) => Ok(json!(batch::write(&client, &batch, &writing).await)),
                    Err(error) => Err(error),
                }
            }
            Some(Write::PreAudit(request)) => {
                sync::write(&client, &records, &read(request)?, &writing).await.map(|outcome| json!(outcome))
            }
            None => return Err(unreadable()),
        };
        writing.lock.into_inner().erase().await?;
        Ok((
            PageResult { ara_outcome: Some(outcome.map_err(failure)?.to_string()), ..PageResult::default() },
            Vec::new(),
        ))
    }
}
