//! `a11yfarm scan`.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    num::{NonZeroU32, NonZeroUsize},
    ops::Range,
    path::PathBuf,
};

use a11yfarm_gateway::page_url;
use a11yfarm_proto::{
    Failure, FailureCode, Page, PageResult, ScanRequest, SubmitJobRequest, WatchJobRequest, submit_job_request::Work,
};
use a11yfarm_report::{
    json::{ScanPage, Summary},
    text,
};
use anstream::{AutoStream, eprintln};
use anyhow::{Context, Result};
use futures::{StreamExt, stream::select_all};

use super::{
    Exit,
    options::{Format, Options},
    unless_reader_left,
};
use crate::{
    client::{Client, Placement},
    settings::Settings,
    wiring::stop_signal,
};

#[derive(clap::Args)]
#[command(after_help = super::EXIT_CODES)]
pub struct Arguments {
    /// The pages
    #[arg(required = true, value_name = "URL")]
    addresses: Vec<String>,
    /// Write the report to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Pages under way at a time [default: what the machine or the farm can take]
    #[arg(long, value_name = "N")]
    concurrency: Option<NonZeroU32>,
    /// Pages under way on one host at a time [default: 8]
    #[arg(long, value_name = "N")]
    per_host: Option<NonZeroU32>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    placement: Placement,
}

/// Pages end in any order and are reported in the order given. They wait on disk, so that memory
/// does not grow with the scan.
struct Report<'a> {
    options: &'a Options,
    spool: File,
    pages: BTreeMap<usize, Range<u64>>,
    summary: Summary,
    exit: Exit,
}

impl Report<'_> {
    fn add(&mut self, place: usize, result: &PageResult) -> io::Result<()> {
        let mut rendered = Vec::new();
        match self.options.format {
            Format::Json => serde_json::to_writer(&mut rendered, &ScanPage::from(result))?,
            Format::Text => text::scan_page(&mut rendered, result)?,
        }
        let start = self.spool.stream_position()?;
        self.spool.write_all(&rendered)?;
        self.pages.insert(place, start..start + rendered.len() as u64);
        self.summary.add(result);
        let analysis = result.analysis.as_ref().filter(|_| result.error.is_none());
        self.exit = self.exit.max(analysis.map_or(Exit::NotScanned, |analysis| self.options.exit(analysis)));
        Ok(())
    }

    fn write(&mut self, out: &mut impl Write) -> io::Result<()> {
        let is_json = self.options.format == Format::Json;
        if is_json {
            writeln!(out, r#"{{"summary":{},"pages":["#, serde_json::to_string(&self.summary)?)?;
        }
        for (count, range) in self.pages.values().enumerate() {
            out.write_all(if is_json && count > 0 { b",\n" } else { b"" })?;
            self.spool.seek(SeekFrom::Start(range.start))?;
            io::copy(&mut (&self.spool).take(range.end - range.start), out)?;
        }
        if is_json { writeln!(out, "\n]}}") } else { text::scan_summary(out, &self.summary) }
    }
}

pub async fn run(arguments: Arguments, settings: &Settings) -> Result<Exit> {
    let create =
        |path: &PathBuf| File::create(path).with_context(|| format!("--output: cannot write {}", path.display()));
    let summary = Summary { pages: arguments.addresses.len(), ..Summary::default() };
    let mut report = Report {
        options: &arguments.options,
        spool: tempfile::tempfile()?,
        pages: BTreeMap::new(),
        summary,
        exit: Exit::Clean,
    };
    // Tried first so that a wrong path costs no scan, and emptied last so that a refused scan costs no report.
    if let Some(path) = &arguments.output {
        File::options()
            .append(true)
            .create(true)
            .open(path)
            .with_context(|| format!("--output: cannot write {}", path.display()))?;
    }

    let slots = arguments.concurrency.and_then(|pages| NonZeroUsize::try_from(pages).ok());
    let client = Client::start(settings, &arguments.placement, slots)?;
    let mut jobs = Vec::new();
    let scan = async {
        submit(&arguments, &client, &mut jobs).await?;
        collect(&client, &jobs, &mut report).await
    };
    let outcome = stop_signal()?.run_until_cancelled(scan).await;
    let interrupted = || Err(FailureCode::Cancelled.because("The scan was interrupted.").into());
    let outcome = outcome.unwrap_or_else(interrupted);
    if outcome.is_err() {
        futures::future::join_all(jobs.iter().map(|(id, _)| client.caller.api.cancel(id))).await;
    }
    client.close().await;

    let cause = match outcome {
        Ok(()) => FailureCode::Cancelled.because("The job was cancelled."),
        Err(error) if report.pages.is_empty() => return Err(error),
        Err(error) => error.downcast::<Failure>()?,
    };
    for (place, url) in arguments.addresses.iter().enumerate() {
        if !report.pages.contains_key(&place) {
            report.summary.partial = true;
            report.add(place, &PageResult { url: url.clone(), error: Some(cause.clone()), ..PageResult::default() })?;
        }
    }
    unless_reader_left(match (&arguments.output, arguments.options.format) {
        (Some(path), Format::Json) => report.write(&mut create(path)?),
        (Some(path), Format::Text) => report.write(&mut AutoStream::never(create(path)?)),
        (None, Format::Json) => report.write(&mut io::stdout().lock()),
        (None, Format::Text) => report.write(&mut anstream::stdout().lock()),
    })?;
    Ok(report.exit)
}

/// A job's id, and the place of each of its pages among the arguments.
type Started = (String, Vec<usize>);

/// One job for the pages that the farm takes, and one for those that only this machine can see.
async fn submit(arguments: &Arguments, client: &Client, jobs: &mut Vec<Started>) -> Result<()> {
    let mut options = arguments.options.request()?;
    let before = std::mem::take(&mut options.before);
    options.url.clear();
    for (place, url) in arguments.addresses.iter().enumerate() {
        page_url(&format!("URL {}", place + 1), url)?;
    }
    let (here, there): (Vec<_>, Vec<_>) =
        (0..arguments.addresses.len()).partition(|place| (client.is_local)(&arguments.addresses[*place]));
    for places in [there, here].into_iter().filter(|places| !places.is_empty()) {
        let page = |place: &usize| Page {
            url: arguments.addresses[*place].clone(),
            before: before.clone(),
            ..Page::default()
        };
        let scan = ScanRequest {
            pages: places.iter().map(page).collect(),
            options: Some(options.clone()),
            concurrency: arguments.concurrency.map(NonZeroU32::get),
            per_host: arguments.per_host.map(NonZeroU32::get),
        };
        let id = client
            .caller
            .api
            .submit(SubmitJobRequest { work: Some(Work::Scan(Box::new(scan))), ..Default::default() }, false)
            .await?;
        eprintln!("job {}: {} pages", text::plain(&id), places.len());
        jobs.push((id, places));
    }
    Ok(())
}

async fn collect(client: &Client, jobs: &[Started], report: &mut Report<'_>) -> Result<()> {
    let mut watches = Vec::new();
    for (id, places) in jobs {
        let request = WatchJobRequest { job_id: id.clone(), cursor: 0, include_findings: true };
        watches.push(client.caller.api.clone().watch(request).await?.map(move |event| (places, event)));
    }
    let mut events = select_all(watches);
    while let Some((places, event)) = events.next().await {
        let Some(result) = event?.page else { continue };
        report.add(
            *places.get(result.index as usize).context("the farm reported a page that was not asked for")?,
            &result,
        )?;
        let outcome =
            result.error.as_ref().map_or_else(|| format!("{} findings", result.findings), |error| error.code().name());
        eprintln!("[{}/{}] {}: {outcome}", report.pages.len(), report.summary.pages, text::plain(&result.url));
    }
    Ok(())
}
