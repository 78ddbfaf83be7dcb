//! What a worker counts.

use std::time::Duration;

use a11yfarm_proto::{FailureCode, JobKind};
use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

type Label = [(&'static str, String); 1];

pub struct Metrics {
    durations: Family<Label, Histogram>,
    scanned: Counter,
    failures: Family<Label, Counter>,
}

impl Default for Metrics {
    fn default() -> Self {
        let durations =
            Family::new_with_constructor((|| Histogram::new(exponential_buckets(0.125, 2.0, 11))) as fn() -> _);
        Self { durations, scanned: Counter::default(), failures: Family::default() }
    }
}

impl Metrics {
    pub fn register(&self, registry: &mut Registry) {
        registry.register("page_duration_seconds", "From claim to commit, by kind of job", self.durations.clone());
        registry.register("pages_scanned", "Attempts that gave findings or a clean page", self.scanned.clone());
        registry.register("failures", "Failed attempts, by name", self.failures.clone());
    }

    pub(crate) fn record(&self, kind: JobKind, duration: Duration, failure: Option<FailureCode>) {
        self.durations.get_or_create(&[("kind", kind.to_string())]).observe(duration.as_secs_f64());
        match failure {
            Some(code) => self.failures.get_or_create(&[("code", code.name())]).inc(),
            None => self.scanned.inc(),
        };
    }
}
