//! `a11yfarm read`.

use std::{io::Write, path::PathBuf};

use a11yfarm_browser::Endpoint;
use a11yfarm_gateway::Caller;
use a11yfarm_proto::{AnalyzeRequest, Viewport, json::from_arguments};
use a11yfarm_report::reading;
use anyhow::{Result, ensure};

use super::{Exit, analyze, input, output::unless_reader_left};
use crate::{
    client::{Placement, Usage},
    settings::Settings,
};

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 the page was read, 2 wrong usage or settings, 3 it could not be read.")]
pub struct Arguments {
    /// The page, such as https://example.org, localhost:3000 or page.html
    url: Option<String>,
    /// Read only this part; repeat it to go through frames and shadow roots
    #[arg(long, value_name = "CSS")]
    selector: Vec<String>,
    /// Of the roles and states: en or fr [default: en]
    #[arg(long)]
    locale: Option<String>,
    /// JSON with before, cookies, headers or the visitor's conditions, as for `analyze`; - reads standard input
    #[arg(long, value_name = "FILE")]
    args: Option<PathBuf>,
    /// Such as 375x812 [default: 1000x1080]
    #[arg(long, value_name = "WIDTH[xHEIGHT]")]
    viewport: Option<Viewport>,
    /// desktop or phone [default: desktop]
    #[arg(long)]
    device: Option<String>,
    /// The visitor's language, such as fr-FR
    #[arg(long, value_name = "TAG")]
    language: Option<String>,
    /// A login saved by `a11yfarm session` or by Playwright
    #[arg(long, value_name = "NAME|FILE")]
    storage_state: Option<String>,
    /// Read a tab of the Chromium on this debugging port as it stands. URL then picks the tab
    #[arg(long, value_name = "ADDRESS", allow_hyphen_values = true)]
    attach: Option<Endpoint>,
    #[command(flatten)]
    placement: Placement,
}

fn request(arguments: &Arguments) -> Result<AnalyzeRequest> {
    let mut given = input::unread_arguments(arguments.args.as_deref())?;
    let Arguments { url, locale, device, language, storage_state, .. } = arguments;
    let flags =
        [("url", url), ("locale", locale), ("device", device), ("language", language), ("storageState", storage_state)];
    given.extend(flags.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value.clone()?.into()))));
    let mut request: AnalyzeRequest = from_arguments(given.into())?;
    ensure!(!request.url.is_empty() || arguments.attach.is_some(), "give the page's url");
    if !arguments.selector.is_empty() {
        request.selector.clone_from(&arguments.selector);
    }
    if let Some(Viewport { width, height }) = arguments.viewport {
        (request.viewport_width, request.viewport_height) = (Some(width), height);
    }
    Ok(Caller::to_read(request)?)
}

pub async fn run(arguments: Arguments, settings: &Settings) -> Result<Exit> {
    let usage = Usage { attach: arguments.attach.clone(), ..Usage::default() };
    let result = analyze::one_page(request(&arguments)?, settings, &arguments.placement, usage).await?;
    if let Some(failure) = result.error {
        return Err(failure.into());
    }
    let analysis = result.analysis.unwrap_or_default();
    let (caution, lines) = (reading::caution(&analysis), reading::lines(&analysis));
    unless_reader_left(writeln!(std::io::stdout(), "{caution}\n{}", lines.join("\n")))?;
    Ok(if analysis.http_status() >= 400 || analysis.login_required { Exit::NotScanned } else { Exit::Clean })
}
