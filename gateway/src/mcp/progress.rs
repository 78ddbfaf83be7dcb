//! Progress notifications, for a client that asked for them.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use a11yfarm_proto::Job;
use rmcp::{RoleServer, model::ProgressNotificationParam, service::RequestContext};

use crate::Listener;

pub type Context = RequestContext<RoleServer>;

pub struct Progress<'a> {
    context: &'a Context,
    /// One more than the last value sent: the protocol wants each to be higher.
    floor: AtomicU32,
    /// Those scanned, after which a pre-audit counts its results.
    pages: AtomicU32,
}

impl<'a> Progress<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, floor: AtomicU32::new(0), pages: AtomicU32::new(0) }
    }

    async fn report(&self, done: u32, total: Option<u32>, message: String) {
        let Some(token) = self.context.meta.get_progress_token() else { return };
        if self.floor.fetch_max(done + 1, Relaxed) <= done {
            let mut progress = ProgressNotificationParam::new(token, done.into()).with_message(message);
            progress.total = total.map(f64::from);
            let _ = self.context.peer.notify_progress(progress).await;
        }
    }

    /// For stages whose number is not known.
    pub async fn stage(&self, name: String) {
        self.report(self.floor.load(Relaxed).max(1), None, name).await;
    }

    pub async fn pages(&self, job: Job) {
        let (done, total) = (job.ended_pages(), job.total_pages);
        self.pages.store(total, Relaxed);
        self.report(done, Some(total), format!("{done} of {total} pages")).await;
    }
}

#[async_trait::async_trait]
impl Listener for Progress<'_> {
    async fn results(&self, done: u32, total: u32) {
        let pages = self.pages.load(Relaxed);
        self.report(pages + done, Some(pages + total), format!("{done} of {total} results")).await;
    }
}
