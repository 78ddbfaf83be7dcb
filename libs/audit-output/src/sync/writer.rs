//! Sends a plan. Ara has no conditional write, so the results are read again just before each request; if one that is
//! still to be written has changed, the plan is dropped and made anew.

use std::{
    collections::{BTreeMap, HashMap},
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use a11yfarm_ara::{
    Audit, Client, CriterionResult, EditId, Error, Result,
    batch::{DEFAULT_BATCH_SIZE, Hooks, write_entries},
};
use async_trait::async_trait;

use super::{
    Failure, Outcome, Request, Screenshot, VERSION,
    mark::Reading,
    plan::{Key, Plan, Step, Stored, plan},
    screenshots::Uploads,
};

/// Each takes someone changing, in the seconds that a run lasts, a result that it was about to write.
const MAX_PLANS: usize = 20;

/// Reads only.
pub async fn preview(client: &Client, request: &Request) -> Result<Outcome> {
    let (audit, stored) = read(client, request).await?;
    let uploads = uploads_in(&stored);
    let plan = plan(request, &audit, &stored, &uploads)?;
    let screenshots = missing_pictures(&plan, &uploads).len();
    let mut outcome =
        Outcome { version: VERSION, preview: true, screenshots, messages: plan.messages, ..Outcome::default() };
    plan.steps.iter().for_each(|step| outcome.record(step));
    Ok(outcome)
}

/// An error means that it stopped part of the way, and that running it again is safe. It never quotes the edit id.
pub async fn write(client: &Client, request: &Request, hooks: &dyn Hooks) -> Result<Outcome> {
    let mut outcome = Outcome { version: VERSION, ..Outcome::default() };
    let mut uploads = Uploads::new();
    // What dropped plans set out to write. A later plan that finds it there reports it as written.
    let mut begun = HashMap::<Key, Step>::new();
    let mut done = 0;
    for _ in 0..MAX_PLANS {
        let (audit, stored) = read(client, request).await?;
        uploads.extend(uploads_in(&stored));
        for (name, picture) in missing_pictures(&plan(request, &audit, &stored, &uploads)?, &uploads) {
            hooks.before_write().await?;
            uploads.insert(name.clone(), client.upload_image(&name, "image/jpeg", picture.jpeg.clone()).await?);
            outcome.screenshots += 1;
        }
        let Plan { steps, messages } = plan(request, &audit, &stored, &uploads)?;
        let entries: Vec<_> = steps.iter().filter_map(|step| step.decision.entry.clone()).collect();
        let guard = Guard {
            client,
            id: &request.edit_id,
            hooks,
            planned_on: entries.iter().map(|entry| &stored[&(entry.page_id, entry.criterion)]).collect(),
            done_before: done,
            done: AtomicUsize::new(0),
            is_stale: AtomicBool::new(false),
        };
        let batch = write_entries(client, &audit, entries, DEFAULT_BATCH_SIZE, &guard).await;
        if guard.is_stale.load(Relaxed) {
            done += batch.saved;
            begun.extend(steps.into_iter().filter(|step| step.decision.entry.is_some()).map(|step| (step.key(), step)));
            continue;
        }
        if let Some(error) = batch.error() {
            return Err(error);
        }
        for step in &steps {
            let failure = batch.failures.iter().find(|failure| (failure.page_id, failure.criterion) == step.key());
            let earlier = begun.get(&step.key()).filter(|earlier| {
                step.decision.entry.is_none()
                    && (earlier.after(), earlier.decision.keeps) == (step.before, step.decision.keeps)
            });
            match failure {
                Some(failure) => outcome.failed.push(Failure {
                    page_id: step.page.id,
                    page: step.page.name.clone(),
                    criterion: step.criterion,
                    error: failure.error.to_string(),
                }),
                None => outcome.record(earlier.unwrap_or(step)),
            }
        }
        return Ok(Outcome { messages, ..outcome });
    }
    Err(Error::unavailable("Someone keeps changing the results that were to be written. Run again once they pause."))
}

async fn read(client: &Client, request: &Request) -> Result<(Audit, Stored)> {
    if request.version != VERSION {
        let version = request.version;
        return Err(Error::unavailable(format!("This worker writes pre-audits of version {VERSION}, not {version}.")));
    }
    let audit = client.audit(&request.edit_id).await.map_err(|error| error.redacted())?;
    Ok((audit, read_results(client, &request.edit_id).await?))
}

async fn read_results(client: &Client, id: &EditId) -> Result<Stored> {
    let results = client.results(id).await.map_err(|error| error.redacted())?;
    let entry = |mut result: CriterionResult| {
        result.not_compliant_items.sort_by_key(|item| item.id);
        ((result.page_id, result.criterion), result)
    };
    Ok(results.into_iter().map(entry).collect())
}

fn uploads_in(stored: &Stored) -> Uploads {
    let items = stored.values().flat_map(|result| &result.not_compliant_items);
    let mut addresses: Vec<_> = items.flat_map(|item| Reading::of(item).images).collect();
    addresses.sort();
    addresses.into_iter().filter_map(|src| Some((src.rsplit_once('/')?.1.to_owned(), src))).collect()
}

fn missing_pictures<'a>(plan: &Plan<'a>, uploads: &Uploads) -> BTreeMap<String, &'a Screenshot> {
    let pictures = plan.steps.iter().flat_map(|step| &step.decision.pictures);
    pictures.map(|picture| (picture.file_name(), *picture)).filter(|(name, _)| !uploads.contains_key(name)).collect()
}

/// Stands between the batch and each of its requests, the halves of a failed one included.
struct Guard<'a> {
    client: &'a Client,
    id: &'a EditId,
    hooks: &'a dyn Hooks,
    /// The results to write, in the batch's order, as they were when the plan was made.
    planned_on: Vec<&'a CriterionResult>,
    done_before: usize,
    done: AtomicUsize,
    is_stale: AtomicBool,
}

#[async_trait]
impl Hooks for Guard<'_> {
    async fn before_write(&self) -> Result<()> {
        let now = read_results(self.client, self.id).await?;
        let is_unchanged = |then: &&CriterionResult| {
            now.get(&(then.page_id, then.criterion)).is_some_and(|now| content(now) == content(then))
        };
        if !self.planned_on[self.done.load(Relaxed)..].iter().all(is_unchanged) {
            self.is_stale.store(true, Relaxed);
            return Err(Error::unavailable("The audit changed since it was read."));
        }
        self.hooks.before_write().await
    }

    async fn progress(&self, done: usize, total: usize) {
        self.done.store(done, Relaxed);
        self.hooks.progress(self.done_before + done, self.done_before + total).await;
    }
}

fn content(result: &CriterionResult) -> impl PartialEq {
    let CriterionResult { id, status, compliant_comment, not_applicable_comment, .. } = result;
    (id, status, compliant_comment, not_applicable_comment, &result.not_compliant_items, &result.example_images)
}
