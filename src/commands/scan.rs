//! `a11yfarm scan`.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufReader, BufWriter, Write},
    num::{NonZeroU32, NonZeroUsize},
    path::PathBuf,
};

use a11yfarm_gateway::{Reference, destination, finds_pages, page_url, write_report};
use a11yfarm_proto::{
    FailureCode, Job, Page, PageResult, ScanRequest, Site, SubmitJobRequest, WatchJobRequest, submit_job_request::Work,
};
use a11yfarm_report::{
    Baseline, Format, Gathering, Report,
    words::{counted, plain},
};
use anstream::eprintln;
use anyhow::{Context, Result, ensure};
use futures::{StreamExt, stream::select_all};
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
            sources(&scan).next().is_some(),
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

/// The jobs of one run: one for the pages that the farm takes, and one for those that only this machine can see.
struct Run<'a> {
    client: &'a Client,
    jobs: Vec<Job>,
    /// The listed pages that have not ended, by job and index, each with its place in the list.
    awaited: BTreeMap<(usize, u32), (u64, Page)>,
    gathering: Gathering,
}

impl Run<'_> {
    async fn submit(&mut self, whole: ScanRequest, progress: &Progress) -> Result<()> {
        let (site, api) = (whole.site.clone().unwrap_or_default(), &self.client.caller.api);
        for is_local in [false, true] {
            let is_taken = |url: &String| (self.client.is_local)(url) == is_local;
            let listed: Vec<_> = (0..).zip(&whole.pages).filter(|(_, page)| is_taken(&page.url)).collect();
            let scan = ScanRequest {
                pages: listed.iter().map(|(_, page)| (*page).clone()).collect(),
                sitemaps: whole.sitemaps.iter().filter(|url| is_taken(&destination(&site, url))).cloned().collect(),
                crawl: whole.crawl.iter().filter(|url| is_taken(url)).cloned().collect(),
                storybooks: whole.storybooks.iter().filter(|url| is_taken(url)).cloned().collect(),
                ..whole.clone()
            };
            let finds_pages = finds_pages(&scan);
            if scan.pages.is_empty() && !finds_pages {
                continue;
            }
            let job_id = api
                .submit(SubmitJobRequest { work: Some(Work::Scan(Box::new(scan))), ..Default::default() }, false)
                .await?;
            let more = if finds_pages { ", and more to find" } else { "" };
            progress.line(&format!("job {job_id}: {} listed{more}", counted(listed.len(), "page")));
            let listed =
                listed.into_iter().take(if finds_pages { 0 } else { site.max_pages.unwrap_or(u32::MAX) as usize });
            let tasks =
                listed.flat_map(|(place, page)| page.clone().at_each(&site).into_iter().map(move |page| (place, page)));
            self.awaited.extend((0..).map(|index| (self.jobs.len(), index)).zip(tasks));
            self.jobs.push(Job { job_id, ..Job::default() });
        }
        Ok(())
    }

    async fn collect(&mut self, progress: &Progress) -> Result<()> {
        let mut watches = Vec::new();
        for (number, job) in self.jobs.iter().enumerate() {
            let request = WatchJobRequest { job_id: job.job_id.clone(), cursor: 0, include_findings: true };
            watches.push(self.client.caller.api.clone().watch(request).await?.map(move |event| (number, event)));
        }
        let (mut events, mut count) = (select_all(watches), 0);
        while let Some((number, event)) = events.next().await {
            let event = event?;
            self.jobs[number] = event.job.unwrap_or_default();
            progress.jobs(&self.jobs);
            let Some(page) = event.page else { continue };
            count += 1;
            progress.page(count, &page);
            let after_the_list = ((number as u64 + 1) << 32) + u64::from(page.index);
            self.gathering
                .add(self.awaited.remove(&(number, page.index)).map_or(after_the_list, |(place, _)| place), page)?;
        }
        Ok(())
    }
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
    let usage = Usage { concurrency, source_root: arguments.root.source_root.clone(), ..Usage::default() };
    let client = Client::start(settings, &arguments.placement, usage)?;
    let mut run = Run { client: &client, jobs: Vec::new(), awaited: BTreeMap::new(), gathering: Gathering::new()? };
    notes.into_iter().for_each(|note| run.gathering.note(note));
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
        run.submit(request, &progress).await?;
        run.collect(&progress).await
    };
    let outcome = stop_signal()?.run_until_cancelled(scan).await;
    let outcome = outcome.unwrap_or_else(|| Err(FailureCode::Cancelled.because("The scan was interrupted.").into()));
    let Run { jobs, awaited, mut gathering, .. } = run;
    if outcome.is_err() {
        futures::future::join_all(jobs.iter().map(|job| client.caller.api.cancel(&job.job_id))).await;
    }
    client.close().await;
    if let Some(server) = server {
        server.stop().await;
    }

    let cause = match outcome {
        Ok(()) => FailureCode::Cancelled.because("The job was cancelled."),
        Err(error) if gathering.is_empty() && (jobs.is_empty() || !is_interruption(&error)) => return Err(error),
        Err(error) => error.downcast()?,
    };
    for (place, Page { url, name, .. }) in awaited.into_values() {
        let url = a11yfarm_site::secret::redacted(&url);
        gathering.add(place, PageResult { url, name, error: Some(cause.clone()), ..PageResult::default() })?;
    }
    let report = gathering.finish(&jobs, baseline.as_ref(), &settings.file.waivers)?;
    write(&arguments, &report)?;
    let summary = report.summary();
    Ok(if summary.failed > 0 || summary.partial || summary.scanned == 0 {
        Exit::NotScanned
    } else if arguments.options.threshold().is_some_and(|threshold| report.fails(threshold)) {
        Exit::Findings
    } else {
        Exit::Clean
    })
}

fn is_interruption(error: &anyhow::Error) -> bool {
    error.downcast_ref::<a11yfarm_proto::Failure>().is_some_and(|failure| failure.code() == FailureCode::Cancelled)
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
        report.warnings().iter().for_each(|warning| eprintln!("note: {}", plain(warning)));
    }
    files.into_iter().collect()
}
