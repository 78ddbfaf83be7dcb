//! What a caller asks of Ara. Reads and single writes go straight there; batches are jobs.

use a11yfarm_ara::{
    EditId, Error,
    batch::{Batch, BatchOutcome, BatchRunner, Replaced},
    tools::{self, results},
};
use a11yfarm_proto::{
    AraWork, AuditItem, FailureCode, RefusedResult, ReplacedItem, Result, UpdateAuditResultsRequest,
    UpdateAuditResultsResponse, ara_work::Write,
};
use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::{Ara, AraToken, Caller, ara::failure};

#[async_trait]
pub trait Listener: Sync {
    /// How many results have been written, out of how many.
    async fn results(&self, _done: u32, _total: u32) {}
}

impl Listener for () {}

struct Queue<'a> {
    caller: &'a Caller,
    listener: &'a dyn Listener,
}

#[async_trait]
impl BatchRunner for Queue<'_> {
    async fn run(&self, batch: Batch) -> a11yfarm_ara::Result<BatchOutcome> {
        let write = Write::Results(json!(batch).to_string());
        self.caller.write_to_ara(&batch.edit_id, write, self.listener).await.map_err(Error::unavailable)
    }
}

impl Caller {
    pub(crate) async fn write_to_ara<T: DeserializeOwned>(
        &self,
        id: &EditId,
        write: Write,
        listener: &dyn Listener,
    ) -> Result<T> {
        let (Ara { service, organisation, .. }, client) = (&self.ara, self.ara.client().map_err(failure)?);
        let work = AraWork {
            base_url: client.base_url().to_owned(),
            token: client.token().await.map_err(failure)?.map(|token| token.expose().to_owned()),
            audit: self.ara.digest(id),
            write: Some(write),
        };
        let mut call = self.own(service.session(organisation)?, service.submit_to_ara(organisation, work).await?);
        let report = |phase: String| async move {
            if let Some((Ok(done), Ok(total))) =
                phase.split_once('/').map(|(done, total)| (done.parse(), total.parse()))
            {
                listener.results(done, total).await;
            }
        };
        let result = call.wait(report).await?;
        let unreadable = |_| FailureCode::Internal.because("A newer worker wrote to Ara. Upgrade this gateway.");
        result.error.clone().map_or_else(|| serde_json::from_str(result.ara_outcome()).map_err(unreadable), Err)
    }

    /// The text of the tool's result.
    pub(crate) async fn ara_tool(
        &self,
        name: &str,
        arguments: Map<String, Value>,
        room: Option<usize>,
        listener: &dyn Listener,
    ) -> a11yfarm_ara::Result<String> {
        let account = if let AraToken::Account(account) = &self.ara.token { Some(account) } else { None };
        let (client, runner) = (&self.ara.client()?, &Queue { caller: self, listener });
        tools::call(
            name,
            arguments,
            &tools::Context {
                client,
                account,
                official: self.ara.service.ara.official(),
                runner,
                followers: &self.ara.records(),
                room,
            },
        )
        .await
    }

    pub(crate) async fn update_audit_results(
        &self,
        request: UpdateAuditResultsRequest,
    ) -> Result<UpdateAuditResultsResponse> {
        let results = request.results.into_iter().map(|result| {
            json!({
                "pageId": result.page_id,
                "topic": result.topic,
                "criterium": result.criterium,
                "status": result.status,
                "evidence": result.evidence,
                "compliantComment": result.compliant_comment,
                "notApplicableComment": result.not_applicable_comment,
                "notCompliantItems": result.not_compliant_items.map(|list| list.items),
            })
        });
        let arguments = json!({ "uniqueId": request.unique_id, "results": Value::from_iter(results), "batchSize": request.batch_size });
        let (client, arguments) =
            (self.ara.client().map_err(failure)?, tools::parse_arguments(&arguments).map_err(failure)?);
        let batch = results::validate(&client, arguments).await.map_err(failure)?;
        let write = Write::Results(json!(batch).to_string());
        let outcome: BatchOutcome = self.write_to_ara(&batch.edit_id, write, &()).await?;
        outcome.error().map_or(Ok(()), |error| Err(failure(error)))?;
        let refused = outcome.failures.iter().map(|one| RefusedResult {
            page_id: one.page_id,
            criterion: one.criterion.to_string(),
            error: one.error.to_string(),
        });
        let replaced = outcome.replaced.into_iter().map(|Replaced { page_id, criterion, item }| ReplacedItem {
            page_id,
            criterion: criterion.to_string(),
            item: Some(AuditItem {
                title: item.title,
                comment: item.comment,
                user_impact: item.user_impact.and_then(|impact| json!(impact).as_str().map(str::to_owned)),
                quick_win: item.quick_win,
            }),
        });
        Ok(UpdateAuditResultsResponse {
            replaced_items: replaced.collect(),
            saved: outcome.saved as u32,
            requests: outcome.requests as u32,
            splits: outcome.splits as u32,
            failures: refused.collect(),
        })
    }
}
