//! `a11yfarm mcp`.

use a11yfarm_gateway::{
    AraToken,
    mcp::{ToolSet, serve_stdio},
};
use anyhow::Result;

use super::Exit;
use crate::{
    client::{Client, Placement},
    settings::{Settings, names},
    wiring::stop_signal,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// The tools to offer
    #[arg(long, value_enum, default_value = "all", ignore_case = true)]
    tools: ToolSet,
    #[command(flatten)]
    placement: Placement,
}

pub async fn run(arguments: Arguments, settings: &Settings) -> Result<Exit> {
    let client = Client::start(settings, &arguments.placement, None)?;
    let offered = arguments.tools;
    if offered != ToolSet::Ara && settings.text(names::SERVER_URL).is_none() {
        client.worker.pool.keep_warm(a11yfarm_scan::rehearse);
    }
    if let (AraToken::Account(account), true) = (&client.caller.ara.token, offered != ToolSet::Scan) {
        tokio::spawn(account.keep_fresh());
    }
    stop_signal()?.run_until_cancelled(serve_stdio(client.caller.clone(), offered)).await;
    client.close().await;
    Ok(Exit::Clean)
}
