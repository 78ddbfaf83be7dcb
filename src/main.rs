//! The command line: wiring only.

mod admin;
mod client;
mod commands;
mod logs;
mod settings;
mod wiring;

use std::{path::PathBuf, process::ExitCode};

use a11yfarm_proto::Failure;
use a11yfarm_report::text::plain;
use clap::{Parser, Subcommand};

use commands::{Exit, analyze, doctor, gateway, keys, mcp, scan, worker};
use settings::Settings;

#[derive(Parser)]
#[command(version, about, after_help = commands::EXIT_CODES)]
struct Arguments {
    /// The settings file [default: A11YFARM_CONFIG, else ./a11yfarm.toml if there is one]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Scan one page
    Analyze(analyze::Arguments),
    /// Scan many pages
    Scan(scan::Arguments),
    /// Serve MCP on standard input and output
    Mcp(mcp::Arguments),
    /// Serve MCP over HTTP at /mcp, and gRPC
    Gateway(gateway::Arguments),
    /// Take a farm's jobs
    Worker(worker::Arguments),
    /// Create, list and revoke a farm's API keys
    #[command(subcommand)]
    Keys(keys::Command),
    /// Check the browser, the settings and the services, and say how to mend each
    Doctor,
}

async fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let settings = Settings::load(arguments.config)?;
    logs::start(&settings, matches!(arguments.command, Command::Gateway(_) | Command::Worker(_)))?;
    match arguments.command {
        Command::Analyze(arguments) => analyze::run(arguments, &settings).await,
        Command::Scan(arguments) => scan::run(arguments, &settings).await,
        Command::Mcp(arguments) => mcp::run(arguments, &settings).await,
        Command::Gateway(arguments) => gateway::run(arguments, &settings).await,
        Command::Worker(arguments) => worker::run(arguments, &settings).await,
        Command::Keys(command) => keys::run(command, &settings).await,
        Command::Doctor => doctor::run(&settings).await,
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    #[expect(deprecated, reason = "every client here is built on ring; the alternative needs a C++ toolchain")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let outcome = tokio::runtime::Runtime::new().map_err(anyhow::Error::from).and_then(|runtime| {
        let outcome = runtime.block_on(run(arguments));
        // A blocked read of standard input, or a slow name lookup, must not hold up the exit.
        runtime.shutdown_background();
        outcome
    });
    let exit = outcome.unwrap_or_else(|error| {
        anstream::eprintln!("error: {}", plain(&format!("{error:#}")));
        error.downcast_ref::<Failure>().map_or(Exit::WrongUsage, Exit::of_failure)
    });
    ExitCode::from(exit as u8)
}
