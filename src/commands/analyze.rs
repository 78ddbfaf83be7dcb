//! `a11yfarm analyze`.

use std::{io::Write, path::PathBuf};

use a11yfarm_browser::Endpoint;
use a11yfarm_proto::{AnalyzeRequest, AnalyzeResponse, FailureCode, Impact, PageResult};
use a11yfarm_report::{
    analysis::json::{Analysis, failed},
    analysis::text,
    words::plain,
};
use a11yfarm_rules::all_issues;
use anyhow::{Result, ensure};

use super::{Exit, example, options::Options, output::unless_reader_left};
use crate::{
    client::{Client, Placement, SourceRoot, Usage},
    settings::Settings,
    wiring::stop_signal,
};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
#[command(after_help = super::EXIT_CODES)]
pub struct Arguments {
    /// The page, such as https://example.org, localhost:3000 or page.html
    url: Option<String>,
    /// Scan a tab of the Chromium on this debugging port as it stands. URL then picks the tab
    #[arg(long, value_name = "ADDRESS", conflicts_with = "example", allow_hyphen_values = true)]
    attach: Option<Endpoint>,
    /// A login saved by `a11yfarm session` or by Playwright
    #[arg(long, value_name = "NAME|FILE")]
    storage_state: Option<String>,
    /// Scan a small built-in page that has faults
    #[arg(long, conflicts_with = "url")]
    example: bool,
    /// Save a screenshot of the viewport to this file or folder
    #[arg(long, value_name = "PATH")]
    screenshot: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    root: SourceRoot,
    #[command(flatten)]
    placement: Placement,
}

async fn request(arguments: &Arguments) -> Result<AnalyzeRequest> {
    ensure!(arguments.options.viewport.len() < 2, "--viewport: analyze takes one size, and scan several");
    let (mut request, conditions) = arguments.options.request()?;
    ensure!(conditions.is_empty(), "analyze takes one value of each condition, and scan several");
    request.url =
        if arguments.example { example::serve().await? } else { arguments.url.clone().unwrap_or(request.url) };
    let has_page = !request.url.is_empty() || arguments.attach.is_some();
    ensure!(has_page, "give the page's url, or --example to try a built-in one");
    request.storage_state = arguments.storage_state.clone().or(request.storage_state);
    if let Some(path) = &arguments.screenshot {
        let is_jpeg =
            path.extension().is_some_and(|end| end.eq_ignore_ascii_case("jpg") || end.eq_ignore_ascii_case("jpeg"));
        let screenshot = request.screenshot.get_or_insert_default();
        screenshot.format = screenshot.format.take().or(is_jpeg.then(|| "jpeg".to_owned()));
        screenshot.save_to = Some(std::path::absolute(path)?.display().to_string());
    }
    // A terminal cannot show an image, so one that was asked for is saved.
    if let Some(screenshot) = &mut request.screenshot {
        screenshot.save = Some(true);
    }
    Ok(request)
}

async fn analyze(arguments: &Arguments, settings: &Settings) -> Result<PageResult> {
    let request = request(arguments).await?;
    let usage =
        Usage { source_root: arguments.root.source_root.clone(), attach: arguments.attach.clone(), ..Usage::default() };
    one_page(request, settings, &arguments.placement, usage).await
}

pub async fn one_page(
    request: AnalyzeRequest,
    settings: &Settings,
    placement: &Placement,
    usage: Usage,
) -> Result<PageResult> {
    let (client, stop) = (Client::start(settings, placement, usage)?, stop_signal()?);
    let result = stop.run_until_cancelled(client.caller.analyze(request)).await;
    client.close().await;
    Ok(result.unwrap_or_else(|| Err(FailureCode::Cancelled.because("The scan was interrupted.")))?)
}

pub async fn run(arguments: Arguments, settings: &Settings) -> Result<Exit> {
    let PageResult { analysis, error, .. } = match analyze(&arguments, settings).await {
        Ok(result) => result,
        Err(error) => PageResult { error: Some(error.downcast()?), ..PageResult::default() },
    };
    let analysis = analysis.unwrap_or_default();
    let written = match (arguments.format, &error) {
        (Format::Json, Some(error)) => print_json(&failed(error, &analysis.messages)),
        (Format::Json, None) => print_json(&Analysis::from(&analysis)),
        (Format::Text, None) => text::analysis(&mut anstream::stdout().lock(), &analysis),
        (Format::Text, Some(_)) => {
            analysis.messages.iter().try_for_each(|message| writeln!(anstream::stderr(), "note: {}", plain(message)))
        }
    };
    unless_reader_left(written)?;
    error.map_or(Ok(exit(&analysis, arguments.options.threshold())), |failure| Err(failure.into()))
}

/// An HTTP error page, or a login form in the page's place, never counts as clean.
fn exit(analysis: &AnalyzeResponse, threshold: Option<Impact>) -> Exit {
    let unwaived = all_issues(analysis).into_iter().filter(|issue| issue.waiver.is_none());
    let mut impacts = unwaived.filter_map(|issue| issue.known_impact());
    if analysis.http_status() >= 400 || analysis.login_required {
        Exit::NotScanned
    } else if threshold.is_some_and(|threshold| impacts.any(|impact| impact >= threshold)) {
        Exit::Findings
    } else {
        Exit::Clean
    }
}

fn print_json(value: &impl serde::Serialize) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(value)?)
}
