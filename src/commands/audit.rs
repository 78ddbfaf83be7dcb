//! `a11yfarm audit`.

use std::{io::Write, path::PathBuf};

use a11yfarm_gateway::pre_audit::{Delivered, Judged, locale};
use a11yfarm_pre_audit::render;
use a11yfarm_proto::{FailureCode, NewAudit, PreAuditRequest};
use a11yfarm_report::words::plain;
use anstream::eprintln;
use anyhow::{Result, ensure};

use super::{
    Exit,
    input::{self, Access, Pages},
    output,
    progress::Progress,
};
use crate::{
    client::{Client, Placement, Usage},
    settings::Settings,
    wiring::stop_signal,
};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
}

#[derive(clap::Args)]
#[command(
    after_help = "Exit codes: 0 no criterion fails, 1 some do, 2 wrong usage or settings, 3 a page could not be \
    scanned or retested, or Ara could not be written to."
)]
pub struct Arguments {
    #[command(flatten)]
    pages: Pages,
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Format,
    /// Write the report to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// FULL, FAST or COMPLEMENTARY [default: that of the Ara audit, else FULL]
    #[arg(long, value_name = "TYPE")]
    audit_type: Option<String>,
    /// Of the report: fr or en. What goes to Ara is French [default: fr]
    #[arg(long)]
    locale: Option<String>,
    /// JSON with cookies, headers, httpAuth or before, as for `analyze`, for every page
    #[arg(long, value_name = "FILE")]
    args: Option<PathBuf>,
    /// Also try the controls that do not say what they open, and submit forms wrongly, with requests held back
    #[arg(long)]
    explore: bool,
    /// Audit each page only as it loads on a desktop: open no widget, and decline no consent dialog
    #[arg(long, conflicts_with = "explore")]
    no_explore: bool,
    /// Take up an earlier pre-audit instead of scanning again
    #[arg(long, value_name = "ID")]
    job: Option<String>,
    #[command(flatten)]
    ara: Ara,
    #[command(flatten)]
    access: Access,
    #[command(flatten)]
    placement: Placement,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Ara")]
struct Ara {
    /// Write to this audit, given by its edit id or address. With no URL, its own pages are scanned
    #[arg(long = "ara", value_name = "EDIT_ID", allow_hyphen_values = true)]
    edit_id: Option<String>,
    /// Only show what --ara would change
    #[arg(long, visible_alias = "dry-run", requires = "edit_id")]
    preview: bool,
    /// Create an audit of this name, and write to it
    #[arg(long, value_name = "NAME", conflicts_with = "edit_id")]
    create: Option<String>,
    /// The auditor of the new audit, whom its report names
    #[arg(long, value_name = "NAME", requires = "create")]
    auditor: Option<String>,
    /// [default: that of the Ara account]
    #[arg(long, value_name = "EMAIL", requires = "create")]
    auditor_email: Option<String>,
    /// Add cropped screenshots to the items. Anyone with the link can see them for good
    #[arg(long)]
    upload_screenshots: bool,
    /// Keep text and values in the markup quoted from private pages: those reached with a login, cookie, header or fill step
    #[arg(long)]
    keep_text: bool,
}

impl Arguments {
    fn request(&self, settings: &Settings) -> Result<PreAuditRequest> {
        let (ara, pages) = (&self.ara, self.pages.read()?);
        ensure!(!pages.is_empty() || ara.edit_id.is_some() || self.job.is_some(), "give a URL, --urls or --ara");
        let new = |name| NewAudit {
            name,
            auditor_name: ara.auditor.clone().unwrap_or_default(),
            auditor_email: ara.auditor_email.clone(),
        };
        let mut options = input::arguments(self.args.as_deref())?;
        options.explore = (self.explore || self.no_explore).then_some(self.explore).or(options.explore);
        Ok(PreAuditRequest {
            pages,
            ara: ara.edit_id.clone(),
            write: ara.edit_id.is_some() && !ara.preview,
            create: ara.create.clone().map(new),
            audit_type: self.audit_type.clone(),
            options: Some(options),
            login: self.access.login()?,
            storage_state: self.access.storage_state(settings)?,
            upload_screenshots: ara.upload_screenshots,
            keep_text: ara.keep_text,
            locale: self.locale.clone(),
            job_id: self.job.clone(),
        })
    }
}

async fn audit(client: &Client, request: &PreAuditRequest) -> Result<(Judged, Delivered)> {
    let (caller, progress) = (&client.caller, Progress::start());
    let mut call = caller.start_pre_audit(request).await?;
    eprintln!("job {}", plain(&call.id));
    let mut ended = 0;
    let report = |job: a11yfarm_proto::Job| {
        if std::mem::replace(&mut ended, job.ended_pages()) < ended {
            progress.line(&format!("[{ended}/{}] pages measured", job.total_pages));
        }
        progress.jobs(&[job]);
        async {}
    };
    let mut judged = caller.judge(call.follow(report).await?).await?;
    let delivered = caller.deliver(request, &mut judged, &()).await;
    // The report is worth having even if Ara is not.
    Ok((judged, delivered.unwrap_or_else(|failure| Delivered { outcome: Some(Err(failure)), created: None })))
}

pub async fn run(arguments: Arguments, settings: &Settings) -> Result<Exit> {
    let (request, locale) = (arguments.request(settings)?, locale(arguments.locale.as_deref())?);
    arguments.output.as_deref().map(output::check_writable).transpose()?;
    let client = Client::start(settings, &arguments.placement, Usage::default())?;
    let outcome = stop_signal()?.run_until_cancelled(Box::pin(audit(&client, &request))).await;
    client.close().await;
    let (Judged { audit, .. }, delivered) =
        outcome.ok_or_else(|| FailureCode::Cancelled.because("The audit was interrupted."))??;

    if let Some(id) = &delivered.created {
        eprintln!("Created an audit in Ara. Keep its edit id secret: {}", id.expose());
    }
    let report = match arguments.format {
        Format::Text => render::text(&audit, locale, arguments.output.is_none()),
        Format::Json => render::json(&audit, locale),
        Format::Html => render::html(&audit, locale),
    };
    match &arguments.output {
        Some(path) => output::write(path, audit.pages.iter().any(|page| page.logged_in), |mut file| {
            file.write_all(report.as_bytes())
        })?,
        None => output::print(&report)?,
    }
    if arguments.output.is_some() || !matches!(arguments.format, Format::Text) {
        eprintln!("{}", render::outline(&audit, locale));
    }
    let outcome = delivered.outcome.transpose()?;
    outcome.iter().for_each(|outcome| eprintln!("{}", outcome.text(locale).trim_end()));
    Ok(if !audit.unscanned.is_empty() || outcome.is_some_and(|outcome| !outcome.is_complete()) {
        Exit::NotScanned
    } else if audit.counts().not_compliant > 0 {
        Exit::Findings
    } else {
        Exit::Clean
    })
}
