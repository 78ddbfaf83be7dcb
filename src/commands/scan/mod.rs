//! `a11yfarm scan`.

mod follow;

use std::{
    fs::File,
    io::{BufReader, BufWriter, Write},
    num::{NonZeroU32, NonZeroUsize},
    path::PathBuf,
};

use a11yfarm_gateway::{Reference, destination, page_url, parts, write_report};
use a11yfarm_proto::{Failure, FailureCode, ScanRequest, Site};
use a11yfarm_report::{Baseline, Format, Report, words::plain};
use a11yfarm_scan::Cache;
use anyhow::{Context, Result, ensure};
use url::Url;

use super::{
    Exit,
    input::{self, Access, Pages},
    options::Options,
    output, pa11yci,
    progress::Progress,
    start::Start,
};
use crate::{
    client::{Client, Placement, SourceRoot, Usage},
    settings::Settings,
    wiring::stop_signal,
};
use follow::Run;

#[derive(clap::Args)]
#[command(after_help = super::EXIT_CODES)]
pub struct Arguments {
    #[command(flatten)]
    pages: Pages,
    /// A sitemap, or the root of a site whose robots.txt names one
    #[arg(long, value_name = "URL")]
    sitemap: Vec<String>,
    /// A page from which to follow links within its origin
    #[arg(long, value_name = "URL")]
    crawl: Vec<String>,
    /// A running Storybook, or the folder of a built one. Each story is a page
    #[arg(long, value_name = "URL|FOLDER")]
    storybook: Vec<String>,
    /// The JSON configuration of pa11y-ci; - reads standard input
    #[arg(long, value_name = "FILE")]
    pa11yci: Option<PathBuf>,
    /// Take up an earlier scan instead: wait for its end, and report it
    #[arg(long, value_name = "ID", conflicts_with_all = ["addresses", "urls", "sitemap", "crawl", "storybook", "pa11yci", "login", "storage_state"])]
    job: Option<String>,
    /// Leave the scan to the farm, and print its id for --job
    #[arg(long, conflicts_with_all = ["job", "output", "report", "baseline", "since", "start"])]
    detach: bool,
    /// text, json, sarif, junit, markdown, html or earl
    #[arg(long, default_value = "text")]
    format: Format,
    /// Write the report to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write a report in another format, such as html=report.html; may be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = further_report)]
    report: Vec<(Format, PathBuf)>,
    /// An earlier JSON report: only findings that it lacks fail the run
    #[arg(long, value_name = "FILE", conflicts_with = "since")]
    baseline: Option<PathBuf>,
    /// Keep results in this folder, and reuse those of pages in which nothing has changed
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["job", "detach"])]
    cache: Option<PathBuf>,
    /// Pages under way at a time [default: what the machine or the farm can take]
    #[arg(long, value_name = "N")]
    concurrency: Option<NonZeroU32>,
    /// Pages under way on one host at a time [default: 8]
    #[arg(long, value_name = "N")]
    per_host: Option<NonZeroU32>,
    /// Scan pages that answer with this HTTP error all the same
    #[arg(long, value_name = "STATUS", value_delimiter = ',')]
    allow_status: Vec<u32>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    root: SourceRoot,
    #[command(flatten)]
    bounds: Bounds,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    access: Access,
    #[command(flatten)]
    placement: Placement,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sitemaps and crawls")]
struct Bounds {
    /// Take only addresses that match one such pattern, such as /docs/*
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Leave out addresses that match this pattern
    #[arg(long, value_name = "PATTERN")]
    exclude_url: Vec<String>,
    /// Move the addresses found to another host, as from production to staging
    #[arg(long, value_name = "[FROM=]TO")]
    rewrite: Vec<String>,
    /// [default: 1000 for a crawl, else 50000]
    #[arg(long, value_name = "N")]
    max_pages: Option<NonZeroU32>,
    /// Links between a crawl's start and a page
    #[arg(long, value_name = "N")]
    max_depth: Option<u32>,
    /// Pages that a crawl takes of each route, such as /orders/ID; 0 takes all [default: 3]
    #[arg(long, value_name = "N")]
    per_route: Option<u32>,
    /// Also follow the links that robots.txt forbids
    #[arg(long)]
    ignore_robots: bool,
}

fn further_report(text: &str) -> Result<(Format, PathBuf)> {
    let (format, path) = text.split_once('=').context("give a format and a file, such as html=report.html")?;
    Ok((format.parse().map_err(anyhow::Error::msg)?, path.into()))
}

impl Arguments {
    fn files(&self) -> impl Iterator<Item = (Format, &PathBuf)> {
        self.output
            .iter()
            .map(|path| (self.format, path))
            .chain(self.report.iter().map(|(format, path)| (*format, path)))
    }

    /// With what the reports are to say of its sources.
    fn request(&self, settings: &Settings) -> Result<(ScanRequest, Vec<String>)> {
        let ((mut options, conditions), bounds) = (self.options.request()?, &self.bounds);
        options.url.clear();
        let site = Site {
            include: bounds.include.clone(),
            exclude: bounds.exclude_url.clone(),
            rewrite: bounds.rewrite.clone(),
            max_pages: bounds.max_pages.map(NonZeroU32::get),
            max_depth: bounds.max_depth,
            per_route: bounds.per_route,
            ignore_robots: bounds.ignore_robots,
            allow_status: self.allow_status.clone(),
            viewports: self.options.viewport.clone(),
            conditions,
            login: self.access.login()?,
            storage_state: self.access.storage_state(settings)?,
        };
        let mut scan = ScanRequest {
            pages: self.pages.read_with_paths()?,
            options: Some(options),
            concurrency: self.concurrency.map(NonZeroU32::get),
            per_host: self.per_host.map(NonZeroU32::get),
            sitemaps: self.sitemap.clone(),
            crawl: self.crawl.clone(),
            site: Some(site),
            pictures: self.format == Format::Html || self.files().any(|(format, _)| format == Format::Html),
            audit_type: None,
            storybooks: self.storybook.clone(),
        };
        let notes = self.pa11yci.as_ref().map(|path| pa11yci::add_to(&mut scan, path)).transpose()?;
        ensure!(
            sources(&scan).next().is_some() || self.job.is_some(),
            "give a URL, a folder, --urls, --sitemap, --crawl, --storybook or a --pa11yci with urls"
        );
        Ok((scan, notes.unwrap_or_default()))
    }
}

fn sources(scan: &ScanRequest) -> impl Iterator<Item = &String> {
    scan.pages.iter().map(|page| &page.url).chain(&scan.crawl).chain(&scan.storybooks).chain(&scan.sitemaps)
}

/// The one that `--start` waits for. A sitemap may be production's, and lead to this machine through `--rewrite`.
fn first_address(scan: &ScanRequest) -> Option<Url> {
    let site = scan.site.clone().unwrap_or_default();
    let given = sources(scan).find(|given| !input::is_path(given))?;
    page_url("url", &if scan.sitemaps.contains(given) { destination(&site, given) } else { given.clone() }).ok()
}

async fn detach(request: ScanRequest, arguments: &Arguments, client: &Client) -> Result<Exit> {
    ensure!(client.desk.is_some(), "--detach needs a farm to leave the scan to: set AXE_SERVER_URL");
    ensure!(
        !sources(&request).any(|given| input::is_path(given))
            && parts(&request, &client.is_local).iter().all(|part| !part.is_local),
        "--detach: some pages would be scanned by this command, which then ends. Leave them out, or add --no-local"
    );
    let id = client.caller.start_scan(request, String::new()).await?.detach();
    say!("The farm has the scan. `a11yfarm scan --job {id}` waits for its report.");
    output::print(&if arguments.format == Format::Json { serde_json::json!({ "jobId": id }).to_string() } else { id })?;
    Ok(Exit::Clean)
}

pub async fn run(arguments: Arguments, settings: &Settings) -> Result<Exit> {
    let read = |path: &PathBuf| {
        let named = format!("--baseline: {}", path.display());
        let advice = "a first one comes from a scan without --baseline, with --report json=FILE";
        let file = File::open(path).with_context(|| format!("{named} cannot be opened ({advice})"))?;
        Baseline::read(BufReader::new(file)).context(named)
    };
    let (mut baseline, (mut request, notes)) =
        (arguments.baseline.as_ref().map(read).transpose()?, arguments.request(settings)?);
    arguments.files().try_for_each(|(_, path)| output::check_writable(path))?;

    let concurrency = arguments.concurrency.and_then(|pages| NonZeroUsize::try_from(pages).ok());
    let (source_root, is_detached) = (arguments.root.source_root.clone(), arguments.detach);
    let open_cache = |folder: &PathBuf| {
        Cache::open(folder)
            .with_context(|| format!("--cache: {} must be a folder that can be written", folder.display()))
    };
    let cache = arguments.cache.as_ref().map(open_cache).transpose()?;
    let usage = Usage { concurrency, source_root, cache, is_detached, ..Usage::default() };
    let client = Client::start(settings, &arguments.placement, usage)?;
    if is_detached {
        let exit = detach(request, &arguments, &client).await;
        client.close().await;
        return exit;
    }
    let mut run = Run::new(&client, notes)?;
    let mut server = None;
    let scan = async {
        let address = first_address(&request);
        let (caller, options) = (&client.caller, request.options.get_or_insert_default());
        caller.prepare(options).await?;
        if let Some(reference) = Reference::of(options) {
            baseline = Some(caller.baseline(&reference).await?);
        }
        server = arguments.start.launch(address).await?;
        caller.local.iter().try_for_each(|local| local.serve_pages(&mut request))?;
        let progress = Progress::start();
        match &arguments.job {
            Some(id) => run.take_up(id.trim(), &progress).await?,
            None => run.submit(&request, &progress).await?,
        }
        run.collect(&progress).await
    };
    let outcome = stop_signal()?.run_until_cancelled(scan).await;
    let outcome = outcome.unwrap_or_else(|| Err(FailureCode::Cancelled.because("The scan was interrupted.").into()));
    if let Err(error) = &outcome {
        run.abandon(error.downcast_ref().map(Failure::code)).await;
    }
    let gathered = run.into_gathered(outcome);
    client.close().await;
    if let Some(server) = server {
        server.stop().await;
    }

    let (jobs, gathering) = gathered?;
    let report = gathering.finish(&jobs, baseline.as_ref(), &settings.file.waivers)?;
    write(&arguments, &report)?;
    let summary = report.summary();
    if arguments.cache.is_some() && summary.reused.is_none() && summary.scanned > 0 {
        say!(
            "note: --cache was of no use: it is for pages scanned on this machine, with no exploring, guided test or model."
        );
    }
    Ok(if summary.failed > 0 || summary.partial || summary.scanned == 0 {
        Exit::NotScanned
    } else if arguments.options.threshold().is_some_and(|threshold| report.fails(threshold)) {
        Exit::Findings
    } else {
        Exit::Clean
    })
}

/// One file that cannot be written costs none of the other reports.
fn write(arguments: &Arguments, report: &Report) -> Result<()> {
    let is_private = report.summary().private;
    let to_file =
        |(format, path): (Format, &PathBuf)| output::write(path, is_private, |file| write_report(report, format, file));
    let files: Vec<_> = arguments.files().map(to_file).collect();
    if arguments.output.is_none() {
        let mut out: BufWriter<Box<dyn Write>> = BufWriter::new(match arguments.format {
            Format::Text => Box::new(anstream::stdout().lock()),
            _ => Box::new(std::io::stdout().lock()),
        });
        output::unless_reader_left(report.write(arguments.format, &mut out).and_then(|()| out.flush()))?;
    }
    if arguments.output.is_some() || arguments.format != Format::Text {
        report.warnings().iter().for_each(|warning| say!("note: {}", plain(warning)));
    }
    files.into_iter().collect()
}
