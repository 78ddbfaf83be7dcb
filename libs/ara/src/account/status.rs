//! What `status` and `logout` do and say.

use std::fmt;

use chrono::SecondsFormat;

use super::{Account, file, file::Saved};
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Source {
    #[strum(to_string = "ARA_AUTH_TOKEN")]
    Environment,
    #[strum(to_string = "the token saved by `a11yfarm login`")]
    Login,
    #[strum(to_string = "the token saved by ara-rgaa-mcp")]
    AraRgaaMcp,
    #[strum(to_string = "ARA_USERNAME and ARA_PASSWORD")]
    Password,
}

impl Source {
    pub fn is_saved(self) -> bool {
        matches!(self, Self::Login | Self::AraRgaaMcp)
    }

    pub(super) fn way_out(self) -> &'static str {
        match self {
            Self::Environment => "Replace ARA_AUTH_TOKEN, or unset it and run `a11yfarm login`.",
            Self::Login | Self::AraRgaaMcp => "Run `a11yfarm login` in a terminal; a running server needs no restart.",
            Self::Password => "Check ARA_USERNAME and ARA_PASSWORD.",
        }
    }
}

/// `Display` gives the lines for a terminal.
#[derive(Clone, Debug)]
pub struct AccountStatus {
    pub base_url: String,
    pub source: Option<Source>,
    pub email: Option<String>,
    pub expires_at: Option<String>,
    /// Why the credentials cannot be used, and the way out.
    pub problem: Option<String>,
}

impl fmt::Display for AccountStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Ara:      {}", self.base_url)?;
        if let Some(email) = &self.email {
            writeln!(f, "Account:  {}", email.replace(char::is_control, " "))?;
        }
        if let Some(source) = self.source {
            writeln!(f, "Using:    {source}")?;
        }
        match (&self.problem, self.source, &self.expires_at) {
            (Some(problem), ..) => f.write_str(problem),
            (None, None, _) => f.write_str("Not signed in. Run `a11yfarm login`."),
            (None, Some(_), Some(end)) => write!(f, "Signed in until {end}."),
            (None, Some(_), None) => f.write_str("Credentials are set."),
        }
    }
}

/// `Display` gives the lines for a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Logout {
    pub had_token: bool,
    /// ara-rgaa-mcp's own file still holds a token, which a11yfarm now ignores.
    pub legacy_token_left: bool,
    /// Credentials from the environment, which still apply.
    pub remaining: Option<Source>,
}

impl fmt::Display for Logout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.had_token { "Signed out of Ara." } else { "No token was saved for this Ara." })?;
        if self.legacy_token_left {
            f.write_str("\nara-rgaa-mcp's own token is left in its file, and a11yfarm no longer uses it.")?;
        }
        self.remaining.map_or(Ok(()), |source| write!(f, "\nUnset {source} too: a11yfarm still uses that."))
    }
}

impl Account {
    /// What is known without asking Ara.
    pub async fn status(&self) -> AccountStatus {
        let base_url = self.base_url().to_owned();
        let blank = AccountStatus { base_url, source: None, email: None, expires_at: None, problem: None };
        match (self.best(&*self.0.memory.lock().await), &self.0.sign_in) {
            (Ok(Some(held)), sign_in) if sign_in.is_none() || !held.token.is_expired() => AccountStatus {
                source: Some(held.source),
                email: held.token.email().map(str::to_owned),
                expires_at: held.token.expires_at().map(|end| end.to_rfc3339_opts(SecondsFormat::Secs, true)),
                problem: held.token.is_expired().then(|| held.token.expired_error(held.source.way_out()).to_string()),
                ..blank
            },
            (_, Some((username, _))) => {
                AccountStatus { source: Some(Source::Password), email: Some(username.clone()), ..blank }
            }
            (held, None) => AccountStatus { problem: held.err().map(|error| error.to_string()), ..blank },
        }
    }

    /// Forgets the saved token. Ara cannot revoke it, so a copy would work until it expires.
    pub fn logout(&self) -> Result<Logout> {
        let legacy_token_left = self.legacy_token().is_some();
        let had_token = match file::read(&self.0.file, self.base_url()) {
            Ok(Some(Saved::LoggedOut)) => false,
            Ok(None) => legacy_token_left,
            Ok(Some(Saved::Token(_))) | Err(_) => true,
        };
        file::write(&self.0.file, self.base_url(), legacy_token_left.then_some(Saved::LoggedOut))?;
        let fixed = self.0.fixed.as_ref().map(|_| Source::Environment);
        Ok(Logout {
            had_token,
            legacy_token_left,
            remaining: fixed.or(self.0.sign_in.as_ref().map(|_| Source::Password)),
        })
    }
}
