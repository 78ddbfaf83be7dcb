//! `a11yfarm mcp`.

use anyhow::Result;

use super::Exit;
use crate::{
    client::{Client, Placement},
    settings::{Settings, names},
    wiring::stop_signal,
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    placement: Placement,
}

pub async fn run(arguments: Arguments, settings: &Settings) -> Result<Exit> {
    let client = Client::start(settings, &arguments.placement, None)?;
    if settings.text(names::SERVER_URL).is_none() {
        client.worker.pool.keep_warm();
    }
    stop_signal()?.run_until_cancelled(a11yfarm_gateway::mcp::serve_stdio(client.caller.clone())).await;
    client.close().await;
    Ok(Exit::Clean)
}
