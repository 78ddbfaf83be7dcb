//! `a11yfarm setup`.

use std::{path::Path, time::Duration};

use a11yfarm_rgaa::{Locale, Official, credit, official};
use anyhow::{Context, Result};

use super::{Exit, output::print};
use crate::settings::Settings;

const DOWNLOAD_LIMIT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder or an address that holds criteres.json, methodologies.json and glossaire.json [default: DINUM's repository]
    #[arg(long, value_name = "DIR|URL")]
    rgaa_from: Option<String>,
}

async fn obtain(file: official::File, from: Option<&str>, http: &reqwest::Client) -> Result<Vec<u8>> {
    let url = match from {
        None => file.url.to_owned(),
        Some(base) if base.starts_with("http://") || base.starts_with("https://") => {
            format!("{}/{}", base.trim_end_matches('/'), file.name)
        }
        Some(folder) => {
            return std::fs::read(Path::new(folder).join(file.name))
                .with_context(|| format!("cannot read {} in {folder}", file.name));
        }
    };
    let download = async { http.get(url).timeout(DOWNLOAD_LIMIT).send().await?.error_for_status()?.bytes().await };
    let advice = || format!("cannot download {}; give a copy of the RGAA's files with --rgaa-from", file.name);
    Ok(download.await.map_err(reqwest::Error::without_url).with_context(advice)?.into())
}

pub async fn run(arguments: Arguments, settings: &Settings) -> Result<Exit> {
    let (folder, from) = (settings.rgaa_dir(), arguments.rgaa_from.as_deref());
    if from.is_some() || Official::load(&folder).is_err() {
        let (http, mut files) = (settings.http_client()?, Vec::new());
        for file in official::FILES {
            files.push((file.name, obtain(file, from, &http).await?));
        }
        official::install(&folder, &files)?;
    }
    print(&format!("The official RGAA text is in {}.\n{}", folder.display(), credit(Locale::En))).map(|()| Exit::Clean)
}
