//! The local user's Ara account. The files are read at each use, so a running server sees `login` and `logout`.

mod file;
mod status;

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use chrono::Utc;
use tokio::sync::Mutex;

use self::file::Saved;
pub use self::status::{AccountStatus, Logout, Source};
use crate::{Client, Credentials, Error, ErrorKind, Result, Token, client::TokenSource};

/// Timers stop while a laptop sleeps, so the clock is read at least this often.
const CHECK_EVERY: Duration = Duration::from_secs(60);
const RETRY_AFTER: Duration = Duration::from_secs(30);

/// An empty value counts as absent.
#[derive(Clone, Default)]
pub struct AccountSettings {
    /// `ARA_AUTH_TOKEN`.
    pub token: Option<String>,
    /// `ARA_USERNAME`.
    pub username: Option<String>,
    /// `ARA_PASSWORD`.
    pub password: Option<String>,
    /// Where `login` saves its token.
    pub file: PathBuf,
    /// `ara-rgaa-mcp/credentials.json` in `$XDG_CONFIG_HOME` or `~/.config`. It is only ever read.
    pub legacy_file: Option<PathBuf>,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Account(Arc<Shared>);

struct Shared {
    client: Client,
    fixed: Option<Token>,
    sign_in: Option<(String, String)>,
    file: PathBuf,
    legacy_file: Option<PathBuf>,
    /// Held during a renewal, so that simultaneous calls make one.
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    /// From the username and password. It is never saved.
    signed_in: Option<Token>,
    /// A token as its source holds it, and the newer one that could not be stored there.
    renewed: Option<(Token, Token)>,
    /// Ara refused it, so any other way in comes first.
    distrusted: Option<Token>,
    renewal_failed_at: Option<Instant>,
}

struct Held {
    source: Source,
    original: Token,
    token: Token,
}

#[async_trait]
impl TokenSource for Account {
    async fn token(&self) -> Result<Option<Token>> {
        Account::token(self).await
    }

    async fn distrust(&self, token: Token) {
        self.0.memory.lock().await.distrusted = Some(token);
    }
}

impl Account {
    /// An account on the instance of `client`, whose own credentials play no part.
    pub fn new(client: &Client, settings: AccountSettings) -> Result<Self> {
        let given = |value: Option<String>| value.filter(|value| !value.trim().is_empty());
        let fixed = given(settings.token).map(|token| Token::new(&token)).transpose();
        Ok(Self(Arc::new(Shared {
            client: client.with_credentials(Credentials::Anonymous),
            fixed: fixed.map_err(|error| error.then("Check ARA_AUTH_TOKEN."))?,
            sign_in: given(settings.username).zip(given(settings.password)),
            file: settings.file,
            legacy_file: settings.legacy_file,
            memory: Mutex::default(),
        })))
    }

    /// A client that acts as this account.
    pub fn client(&self) -> Client {
        self.0.client.with_credentials(Credentials::Account(Arc::new(self.clone())))
    }

    pub fn base_url(&self) -> &str {
        self.0.client.base_url()
    }

    /// Whether `ARA_AUTH_TOKEN` stands before whatever is saved.
    pub(crate) fn is_overridden(&self) -> bool {
        self.0.fixed.is_some()
    }

    /// A valid token, renewed if it is due; none if there are no credentials at all.
    pub async fn token(&self) -> Result<Option<Token>> {
        let mut memory = self.0.memory.lock().await;
        let held = self.best(&memory);
        let is_usable = matches!(&held, Ok(Some(held)) if memory.trusts(&held.token));
        if !is_usable && self.0.sign_in.is_some() {
            return self.sign_in_with_settings(&mut memory).await.map(Some);
        }
        let Some(held) = held? else { return Ok(None) };
        if held.token.is_expired() {
            return Err(held.token.expired_error(held.source.way_out()));
        }
        let is_due = held.token.renew_at().is_some_and(|time| time <= Utc::now());
        if is_due && memory.renewal_failed_at.is_none_or(|time| time.elapsed() > RETRY_AFTER) {
            match self.renew(&mut memory, &held).await {
                Ok(token) => return Ok(Some(token)),
                Err(error) => tracing::warn!(?error, "the Ara token could not be refreshed yet"),
            }
        }
        Ok(Some(held.token))
    }

    /// What `auth_refresh` does: renews the saved token, or else signs in, or else keeps `ARA_AUTH_TOKEN`.
    pub async fn refresh(&self) -> Result<Source> {
        let mut memory = self.0.memory.lock().await;
        let outcome = match self.best(&memory) {
            Ok(Some(held)) if held.token.is_expired() => Err(held.token.expired_error(held.source.way_out())),
            Ok(Some(held)) if held.source.is_saved() => self.renew(&mut memory, &held).await.map(|_| held.source),
            Ok(Some(held)) => Ok(held.source),
            Ok(None) => Err(no_credentials()),
            Err(error) => Err(error),
        };
        let is_settled = match &outcome {
            Ok(source) => source.is_saved(),
            Err(error) => error.kind() != ErrorKind::Unauthenticated,
        };
        if !is_settled && self.0.sign_in.is_some() {
            return self.sign_in_with_settings(&mut memory).await.map(|_| Source::Password);
        }
        outcome
    }

    /// Refreshes a saved token now, then any token before it expires. It never ends: spawn it.
    pub fn keep_fresh(&self) -> impl Future<Output = ()> + Send + use<> {
        let account = self.clone();
        async move {
            if account.status().await.source.is_some_and(Source::is_saved)
                && let Err(error) = account.refresh().await
            {
                tracing::warn!(?error, "the saved Ara token could not be refreshed");
            }
            loop {
                let due = account.token().await.ok().flatten().and_then(|token| token.renew_at());
                let wait = due.map_or(CHECK_EVERY, |time| (time - Utc::now()).to_std().unwrap_or(RETRY_AFTER));
                tokio::time::sleep(wait.clamp(Duration::from_millis(200), CHECK_EVERY)).await;
            }
        }
    }

    /// Signs in and saves the token. The password is not kept.
    pub async fn login(&self, username: &str, password: &str) -> Result<Token> {
        let token = self.0.client.sign_in(username, password).await?;
        self.save(&token)?;
        Ok(token)
    }

    /// The first token in order of precedence that can be used, or else the first there is.
    fn best(&self, memory: &Memory) -> Result<Option<Held>> {
        let signed_in = (Source::Password, memory.signed_in.clone());
        let mut unreadable = None;
        let sources = match &self.0.fixed {
            // A saved token may be another account's, so it never stands in for an explicit one.
            Some(fixed) => vec![signed_in, (Source::Environment, Some(fixed.clone()))],
            None => {
                let (ours, legacy) = match file::read(&self.0.file, self.base_url()) {
                    Ok(Some(Saved::LoggedOut)) => (None, None),
                    Ok(Some(Saved::Token(token))) => (Token::new(&token).ok(), self.legacy_token()),
                    Ok(None) => (None, self.legacy_token()),
                    Err(error) => {
                        unreadable = Some(error);
                        (None, None)
                    }
                };
                let same_account = |theirs: &Token| ours.as_ref().is_none_or(|ours| ours.email() == theirs.email());
                let legacy = legacy.filter(same_account);
                vec![(Source::Login, ours), (Source::AraRgaaMcp, legacy), signed_in]
            }
        };
        let held = sources.into_iter().filter_map(|(source, original)| {
            let original = original?;
            let renewed = memory.renewed.as_ref().filter(|(from, _)| *from == original);
            Some(Held { source, token: renewed.map_or(&original, |(_, to)| to).clone(), original })
        });
        match (held.min_by_key(|held| (!memory.trusts(&held.token), held.token.is_expired())), unreadable) {
            (None, Some(error)) => Err(error),
            (held, _) => Ok(held),
        }
    }

    fn legacy_token(&self) -> Option<Token> {
        file::read_legacy(self.0.legacy_file.as_ref()?, self.base_url())
    }

    async fn renew(&self, memory: &mut Memory, held: &Held) -> Result<Token> {
        let answer = self.0.client.refresh(&held.token).await;
        memory.renewal_failed_at = answer.is_err().then(Instant::now);
        if answer.as_ref().is_err_and(|error| error.kind() == ErrorKind::Unauthenticated) {
            memory.distrusted = Some(held.token.clone());
        }
        let token = answer?;
        // A login or logout made while Ara was answering must not be undone.
        let is_current = matches!(self.best(memory), Ok(Some(now)) if now.original == held.original);
        if held.source.is_saved()
            && is_current
            && let Err(error) = self.save(&token)
        {
            tracing::warn!(?error, "the refreshed Ara token is kept in memory only");
        }
        memory.renewed = Some((held.original.clone(), token.clone()));
        Ok(token)
    }

    async fn sign_in_with_settings(&self, memory: &mut Memory) -> Result<Token> {
        let (username, password) = self.0.sign_in.as_ref().ok_or_else(no_credentials)?;
        let token = self.0.client.sign_in(username, password).await.map_err(|error| match error.kind() {
            ErrorKind::Unauthenticated => error.then(Source::Password.way_out()),
            _ => error,
        })?;
        memory.signed_in = Some(token.clone());
        Ok(token)
    }

    fn save(&self, token: &Token) -> Result<()> {
        file::write(&self.0.file, self.base_url(), Some(Saved::Token(token.expose().to_owned())))
    }
}

impl Memory {
    fn trusts(&self, token: &Token) -> bool {
        !token.is_expired() && self.distrusted.as_ref() != Some(token)
    }
}

fn no_credentials() -> Error {
    Error::unauthenticated(
        "No Ara credentials. Run `a11yfarm login` in a terminal, or set ARA_AUTH_TOKEN, or ARA_USERNAME and ARA_PASSWORD.",
    )
}
