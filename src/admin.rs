//! `/healthz`, `/readyz` and `/metrics`, for probes and Prometheus. They take no credential.

use std::sync::Arc;

use a11yfarm_farm::Farm;
use a11yfarm_worker::Worker;
use anyhow::{Context, Result};
use axum::{
    Router,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
    routing::get,
};
use prometheus_client::{
    encoding::text::encode,
    metrics::{counter::ConstCounter, gauge::ConstGauge},
    registry::Registry,
};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

#[derive(Clone)]
pub struct Admin {
    pub farm: Farm,
    pub worker: Option<Arc<Worker>>,
    pub stop: CancellationToken,
}

impl Admin {
    /// Serves in the background until the process ends, so that probes see the drain.
    pub async fn start(self, address: Option<&str>) -> Result<()> {
        let Some(address) = address else { return Ok(()) };
        let listener =
            TcpListener::bind(address).await.with_context(|| format!("--admin-listen: cannot listen on {address}"))?;
        tracing::info!(address = %listener.local_addr()?, "admin listening");
        let routes =
            Router::new().route("/healthz", get("ok\n")).route("/readyz", get(ready)).route("/metrics", get(metrics));
        tokio::spawn(axum::serve(listener, routes.with_state(self)).into_future());
        Ok(())
    }
}

/// Findings still come back without S3, so its outage is shown but takes nothing out of service.
async fn ready(State(admin): State<Admin>) -> impl IntoResponse {
    let (essentials, artifacts) = tokio::join!(admin.farm.check_essentials(), admin.farm.check_artifacts());
    let is_ready = essentials.iter().all(|(_, check)| check.is_ok()) && !admin.stop.is_cancelled();
    let line = |(name, check): &(&str, a11yfarm_proto::Result<()>)| match check {
        Ok(()) => format!("{name}: ok\n"),
        Err(failure) => format!("{name}: {}\n", failure.message),
    };
    let draining = admin.stop.is_cancelled().then(|| "draining\n".to_owned());
    let body: String = essentials.iter().chain([&artifacts]).map(line).chain(draining).collect();
    (if is_ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, body)
}

async fn metrics(State(admin): State<Admin>) -> impl IntoResponse {
    let mut registry = Registry::with_prefix("a11yfarm");
    let backlog = admin.farm.store.backlog().await;
    registry.register("store_up", "Whether the store answered", ConstGauge::new(i64::from(backlog.is_ok())));
    // Without the store they are absent rather than zero, which would scale the workers away.
    if let Ok(backlog) = backlog {
        for (name, help, value) in [
            ("backlog_pages", "Pages of the whole farm that have not ended", backlog.pages as f64),
            (
                "released_pages",
                "Those of them that the per-host and per-organisation windows let run now",
                backlog.released as f64,
            ),
            ("running_pages", "Pages under a worker's lease", backlog.running as f64),
            (
                "oldest_job_age_seconds",
                "Age of the oldest job that has not ended",
                backlog.oldest_job_age.as_secs_f64(),
            ),
        ] {
            registry.register(name, help, ConstGauge::new(value));
        }
    }
    if let Some(worker) = &admin.worker {
        worker.metrics.register(&mut registry);
        registry.register(
            "browser_restarts",
            "After a crash, or by age or memory",
            ConstCounter::new(worker.pool.restarts()),
        );
        registry.register(
            "worker_slots",
            "Pages that this worker runs at a time",
            ConstGauge::new(worker.concurrency as i64),
        );
    }
    let mut body = String::new();
    let _ = encode(&mut body, &registry);
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], body)
}
