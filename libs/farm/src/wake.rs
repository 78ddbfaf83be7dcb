//! Wakes this process's waiters when their job changes. A wake may be lost, so they also re-read.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use tokio::{sync::watch, time::timeout};

#[derive(Default)]
pub struct Wakers(Mutex<HashMap<String, watch::Sender<()>>>);

impl Wakers {
    pub(crate) fn subscribe(&self, job: &str, tick: Duration) -> Changes {
        let mut wakers = lock(&self.0);
        wakers.retain(|_, waker| !waker.is_closed());
        Changes { wake: wakers.entry(job.to_owned()).or_default().subscribe(), tick }
    }

    pub(crate) fn wake(&self, job: &str) {
        if let Some(waker) = lock(&self.0).get(job) {
            waker.send_replace(());
        }
    }
}

/// Subscribe first, then read: a change between the two is not missed.
pub struct Changes {
    wake: watch::Receiver<()>,
    tick: Duration,
}

impl Changes {
    /// Returns when the job may have changed.
    pub async fn next(&mut self) {
        let _ = timeout(self.tick, self.wake.changed()).await;
    }
}

/// Our locks guard plain data that stays valid if a holder panics.
pub fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
