//! `a11yfarm worker`.

use std::{num::NonZeroUsize, sync::Arc};

use anyhow::{Context, Result};

use super::Exit;
use crate::{
    admin::Admin,
    settings::Settings,
    wiring::{Callers, stop_signal},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Pages at a time [default: two a core, and one for each 512 MB, within the cgroup's limits]
    #[arg(long, value_name = "N")]
    concurrency: Option<NonZeroUsize>,
    /// Where to serve /healthz, /readyz and /metrics, with no credential
    #[arg(long, value_name = "ADDR")]
    admin_listen: Option<String>,
}

pub async fn run(arguments: Arguments, settings: &Settings) -> Result<Exit> {
    let stop = stop_signal()?;
    let services = settings.services()?.context(
        "a worker belongs to a farm: set A11YFARM_AMQP_URL, A11YFARM_REDIS_URL, A11YFARM_S3_ENDPOINT and A11YFARM_S3_BUCKET",
    )?;
    let farm = settings.farm(Some(&services)).await?;
    let worker = Arc::new(settings.worker(farm.clone(), Callers::Network, Some(&services), arguments.concurrency)?);
    // A worker without a browser would fail every job that it took from the others.
    let browser = worker.pool.tab().await.map_err(|failure| anyhow::anyhow!("{failure}"))?.browser_version().to_owned();
    worker.pool.keep_warm(a11yfarm_scan::rehearse);
    Admin { farm, worker: Some(worker.clone()), stop: stop.clone() }.start(arguments.admin_listen.as_deref()).await?;
    tracing::info!(concurrency = worker.concurrency, browser, "working");
    worker.run(stop).await;
    tracing::info!("stopped");
    Ok(Exit::Clean)
}
