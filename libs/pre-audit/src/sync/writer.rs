//! Sends a plan. Ara has no conditional write, so the results are read again just before each request; if one that is
//! still to be written has changed, the plan is dropped and made anew.

use std::{
    collections::{BTreeMap, HashMap},
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use a11yfarm_ara::{
    Client, CriterionResult, EditId, Error, Result,
    batch::{Batch, BatchOutcome, DEFAULT_BATCH_SIZE, Entry, Hooks, write_to},
};
use async_trait::async_trait;

use super::{
    Failure, Outcome, Records, Request, Screenshot, VERSION,
    marks::Adoption,
    plan::{Plan, State, Step, plan, read_results},
    reading::Reading,
    record::{Key, Stored},
    screenshots::Uploads,
};

/// Each takes someone changing, in the seconds that a run lasts, a result that it was about to write.
const MAX_PLANS: usize = 20;

/// Reads only.
pub async fn preview(client: &Client, records: &Records, request: &Request) -> Result<Outcome> {
    let mut state = read(client, records, request).await?;
    let adoptions = adopt(&mut state);
    let cleaned = adoptions.len();
    state.stored.extend(adoptions.into_iter().map(|(key, adoption)| (key, adoption.cleaned)));
    let uploads = uploads_in(&state.stored);
    let plan = plan(request, &state, &uploads)?;
    let screenshots = missing_pictures(&plan, &uploads).len();
    let mut outcome = Outcome { preview: true, cleaned, screenshots, messages: plan.messages, ..Outcome::new() };
    plan.steps.iter().for_each(|step| outcome.record(step));
    Ok(outcome)
}

/// An error means that it stopped part of the way, and that running it again is safe. It never quotes the edit id.
pub async fn write(client: &Client, records: &Records, request: &Request, hooks: &dyn Hooks) -> Result<Outcome> {
    let mut sender = Sender { client, records, hooks, done: 0 };
    let (mut outcome, mut uploads) = (Outcome::new(), Uploads::new());
    // What dropped plans set out to write. A later plan that finds it there reports it as written.
    let mut begun = HashMap::<Key, Step>::new();
    for _ in 0..MAX_PLANS {
        let mut state = read(client, records, request).await?;
        let adoptions = adopt(&mut state);
        if !adoptions.is_empty() {
            // A run whose pages are not this audit's changes nothing in it.
            plan(request, &state, &uploads)?;
            let (batch, _) = sender.send(&state, adoptions.values().map(Adoption::entry).collect()).await?;
            outcome.cleaned += batch.saved;
            match batch.failures.into_iter().next() {
                Some(failure) => return Err(failure.error),
                None => continue,
            }
        }
        uploads.extend(uploads_in(&state.stored));
        for (name, picture) in missing_pictures(&plan(request, &state, &uploads)?, &uploads) {
            hooks.before_write().await?;
            uploads.insert(name.clone(), client.upload_image(&name, "image/jpeg", picture.jpeg.clone()).await?);
            outcome.screenshots += 1;
        }
        let Plan { steps, routes, messages } = plan(request, &state, &uploads)?;
        state.record.exempt.clone_from(&request.exempt);
        routes.into_iter().for_each(|(page_id, route)| state.record.set_route(page_id, route));
        for step in &steps {
            match (&step.decision.entry, step.decision.written.clone()) {
                (Some(_), Some(written)) => state.record.intend(step.key(), written),
                (None, Some(written)) => state.record.set_written(step.key(), written),
                (_, None) => {}
            }
        }
        let entries = steps.iter().filter_map(|step| step.decision.entry.clone()).collect();
        let (batch, is_stale) = sender.send(&state, entries).await?;
        if is_stale {
            begun.extend(steps.into_iter().filter(|step| step.decision.entry.is_some()).map(|step| (step.key(), step)));
            continue;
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

async fn read(client: &Client, records: &Records, request: &Request) -> Result<State> {
    if request.version > VERSION {
        let version = request.version;
        return Err(Error::unavailable(format!("This worker writes pre-audits of version {VERSION}, not {version}.")));
    }
    let audit = client.audit(&request.edit_id).await.map_err(|error| error.redacted())?;
    let stored = read_results(client, &request.edit_id).await?;
    let mut record = records.load(client, &audit).await?;
    record.reconcile(&stored);
    Ok(State { audit, stored, record })
}

/// Enters in the record what the marks of version 1 say, and gives the results that have some.
fn adopt(state: &mut State) -> BTreeMap<Key, Adoption> {
    let adoptions: BTreeMap<_, _> =
        state.stored.iter().filter_map(|(key, result)| Some((*key, Adoption::of(result)?))).collect();
    for (key, adoption) in &adoptions {
        match adoption.written.clone() {
            Some(written) => state.record.set_written(*key, written),
            None => state.record.release(*key),
        }
    }
    adoptions
}

struct Sender<'a> {
    client: &'a Client,
    records: &'a Records,
    hooks: &'a dyn Hooks,
    /// How many results earlier batches saved.
    done: usize,
}

impl Sender<'_> {
    /// Saves the record, then writes. Also says whether it stopped because a result had changed.
    async fn send(&mut self, state: &State, entries: Vec<Entry>) -> Result<(BatchOutcome, bool)> {
        self.hooks.before_write().await?;
        self.records.save(&state.audit, &state.record).await?;
        let order: Vec<_> = entries.iter().map(|entry| (entry.page_id, entry.criterion)).collect();
        let guard = Guard {
            client: self.client,
            id: &state.audit.edit_unique_id,
            hooks: self.hooks,
            planned_on: order.iter().map(|key| &state.stored[key]).collect(),
            done_before: self.done,
            done: AtomicUsize::new(0),
            is_stale: AtomicBool::new(false),
        };
        let input = Batch::new(state.audit.edit_unique_id.clone(), entries, DEFAULT_BATCH_SIZE);
        let batch = write_to(self.client, &state.audit, &input, &guard).await;
        self.done += batch.saved;
        let is_stale = guard.is_stale.load(Relaxed);
        if let Some(error) = batch.error().filter(|_| !is_stale) {
            return Err(error);
        }
        // What was never sent must not pass for ours if a person has since set the same status.
        let failed: Vec<_> = batch.failures.iter().map(|failure| (failure.page_id, failure.criterion)).collect();
        let saved = order[..guard.done.load(Relaxed)].iter().filter(|key| !failed.contains(key));
        let mut record = state.record.clone();
        record.confirm(saved.copied());
        self.records.save(&state.audit, &record).await?;
        Ok((batch, is_stale))
    }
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
