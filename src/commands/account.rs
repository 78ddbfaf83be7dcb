//! `a11yfarm login`, `status` and `logout`.

use a11yfarm_ara::Login;
use anstream::eprintln;
use anyhow::Result;

use super::{Exit, output::print};
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only print the address of the sign-in page
    #[arg(long)]
    no_browser: bool,
}

pub async fn login(arguments: Arguments, settings: &Settings) -> Result<Exit> {
    let account = settings.ara_account()?;
    let login = Login::start(&account).await?;
    eprintln!("Sign in to Ara on this page, which works once:");
    print(login.url())?;
    if !arguments.no_browser {
        let url = login.url().to_owned();
        // Opening may last as long as the browser does.
        tokio::task::spawn_blocking(move || {
            webbrowser::open(&url).inspect_err(|_| eprintln!("No browser opened: open the address yourself."))
        });
    }
    login.outcome().await?;
    status(settings).await
}

pub async fn status(settings: &Settings) -> Result<Exit> {
    print(&settings.ara_account()?.status().await.to_string()).map(|()| Exit::Clean)
}

pub fn logout(settings: &Settings) -> Result<Exit> {
    print(&settings.ara_account()?.logout()?.to_string()).map(|()| Exit::Clean)
}
