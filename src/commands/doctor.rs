//! `a11yfarm doctor`.

use std::sync::Arc;

use a11yfarm_farm::Farm;
use a11yfarm_gateway::{Ara, AraToken, Caller, DEFAULT_ORGANISATION, Screenshots};
use a11yfarm_proto::AnalyzeRequest;
use a11yfarm_report::words::plain;
use a11yfarm_rgaa::{Official, official};
use anyhow::{Result, bail, ensure};
use tokio_util::sync::CancellationToken;

use super::{Exit, example};
use crate::{
    client::{Client, Placement, Usage},
    settings::{Settings, names},
    wiring::Callers,
};

#[derive(Default)]
struct Checks {
    has_failed: bool,
}

impl Checks {
    fn report(&mut self, subject: &str, outcome: Result<String>) {
        self.has_failed |= outcome.is_err();
        let (mark, text) = outcome.map_or_else(|error| ("FAIL", format!("{error:#}")), |text| ("ok", text));
        println!("{mark:4}  {subject:9}  {}", plain(&text));
    }
}

pub async fn run(settings: &Settings) -> Result<Exit> {
    let mut checks = Checks::default();
    let source = settings
        .path
        .as_ref()
        .map_or("the environment".into(), |path| format!("{} and the environment", path.display()));
    checks.report("settings", settings.service(settings.embedded_farm()).map(|_| source));
    checks.report("browser", browser(settings).await);
    checks.report("RGAA", official_text(settings));

    let (_, writable) = settings.embedded_farm().check_artifacts().await;
    let services = settings.services();
    if matches!(services, Ok(None)) {
        checks.report("state", writable.map(|()| settings.state_dir().display().to_string()).map_err(Into::into));
    }
    match services {
        Ok(None) => checks.report("services", Ok("none named, so scans run in this process".into())),
        Ok(Some(services)) => match settings.farm(Some(&services)).await {
            Ok(farm) => check_services(&mut checks, &farm).await,
            Err(error) => checks.report("services", Err(error)),
        },
        Err(error) => checks.report("services", Err(error)),
    }
    if settings.text(names::SERVER_URL).is_some() {
        checks.report("farm", remote_farm(settings).await);
    }
    Ok(if checks.has_failed { Exit::WrongUsage } else { Exit::Clean })
}

/// Scans the built-in example, which proves the browser, the guard and axe-core together.
async fn browser(settings: &Settings) -> Result<String> {
    let options = settings.launch_options()?;
    let scratch = tempfile::tempdir()?;
    let farm = Farm::embedded(scratch.path(), Default::default());
    let service = Arc::new(settings.service(farm.clone())?);
    let api = service.session(DEFAULT_ORGANISATION)?;
    let ara = Ara { service, organisation: DEFAULT_ORGANISATION.into(), token: AraToken::OfOrganisation };
    let request = AnalyzeRequest { url: example::serve().await?, ..AnalyzeRequest::default() };

    let stop = CancellationToken::new();
    let worker = Arc::new(settings.worker(farm, Callers::ThisUser, None, None)?);
    let working = tokio::spawn(worker.clone().run(stop.clone()));
    let result = Caller::new(api, ara, Screenshots::anywhere(None)).analyze(request).await;
    stop.cancel();
    working.await?;

    let result = result?;
    if let Some(failure) = result.error {
        bail!(failure);
    }
    let path = worker.pool.program().unwrap_or_default();
    ensure!(result.findings > 0, "{} found none of the example page's faults", path.display());
    let versions = result.analysis.and_then(|analysis| analysis.versions).unwrap_or_default();
    let sandbox = if options.keeps_sandbox() { "on" } else { "off (root, or A11YFARM_NO_SANDBOX)" };
    Ok(format!("{} ({}), axe-core {}, sandbox {sandbox}", path.display(), versions.browser, versions.axe_core))
}

/// Without it the reference tools still answer, in our own words.
fn official_text(settings: &Settings) -> Result<String> {
    let folder = settings.rgaa_dir();
    match Official::load(&folder) {
        Ok(_) => Ok(format!("the official text is in {}", folder.display())),
        Err(absent @ official::Error::NotInstalled(_)) => Ok(format!("optional: {absent}")),
        Err(error) => Err(error.into()),
    }
}

async fn check_services(checks: &mut Checks, farm: &Farm) {
    let ([(_, store), (_, queue)], (_, artifacts)) = tokio::join!(farm.check_essentials(), farm.check_artifacts());
    let redis = async {
        store?;
        let risks = farm.store.risks().await?;
        ensure!(risks.is_empty(), "{}", risks.join(" "));
        Ok("answers, with an append-only file and no eviction".to_owned())
    };
    checks.report("Redis", redis.await);
    checks.report("RabbitMQ", queue.map(|()| "answers, with its quorum queues declared".into()).map_err(Into::into));
    checks.report("S3", artifacts.map(|()| "the bucket can be written".into()).map_err(Into::into));
}

async fn remote_farm(settings: &Settings) -> Result<String> {
    let client = Client::start(settings, &Placement::default(), Usage::default())?;
    let organisation = client.caller.api.organisation().await;
    client.close().await;
    Ok(format!("AXE_SERVER_URL answers, as the organisation {}", organisation?.name))
}
