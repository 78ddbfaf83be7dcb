//! `a11yfarm keys`. It works on the farm's Redis, or with no services on the state folder.

use std::time::Duration;

use a11yfarm_gateway::{DEFAULT_ORGANISATION, auth::keys};
use a11yfarm_report::words::plain;
use anyhow::Result;
use chrono::DateTime;

use super::Exit;
use crate::settings::Settings;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a new key. From the first one on, --allow-anonymous no longer applies
    Create {
        #[arg(long, visible_alias = "org", alias = "organization", value_name = "NAME", default_value = DEFAULT_ORGANISATION)]
        organisation: String,
        /// What it is for
        #[arg(long, default_value = "")]
        name: String,
        /// Such as 90d [default: never]
        #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
        expires_in: Option<Duration>,
    },
    /// List the keys, without their secrets
    List,
    /// Refuse a key from now on
    Revoke { id: String },
}

pub async fn run(command: Command, settings: &Settings) -> Result<Exit> {
    let store = settings.farm(settings.services()?.as_ref()).await?.store;
    match command {
        Command::Create { organisation, name, expires_in } => {
            let (record, key) = keys::create(&*store, &organisation, &name, expires_in).await?;
            eprintln!("Created the key {} for {organisation}. It is shown only this once.", record.id);
            if organisation != DEFAULT_ORGANISATION && !settings.file.organisations.contains_key(&organisation) {
                eprintln!("The settings have no [organisations.{organisation}], so it has the default settings.");
            }
            println!("{key}");
        }
        Command::List => {
            let mut records = store.keys().await?;
            records.sort_by(|a, b| (a.created_at, &a.id).cmp(&(b.created_at, &b.id)));
            let day = |time: Option<i64>| {
                time.and_then(DateTime::from_timestamp_secs)
                    .map_or("never".into(), |time| time.date_naive().to_string())
            };
            println!("{:12}  {:16}  {:7}  {:10}  {:10}  NAME", "ID", "ORGANISATION", "STATE", "CREATED", "EXPIRES");
            for key in records {
                let (state, created, expires) = (keys::state(&key), day(Some(key.created_at)), day(key.expires_at));
                println!(
                    "{:12}  {:16}  {state:7}  {created:10}  {expires:10}  {}",
                    key.id,
                    key.organisation,
                    plain(&key.name)
                );
            }
        }
        Command::Revoke { id } => eprintln!("Revoked the key {}.", keys::revoke(&*store, id.trim()).await?.id),
    }
    Ok(Exit::Clean)
}
