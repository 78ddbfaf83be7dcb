use std::fmt;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde::Deserialize;

use crate::{Error, Result};

/// A bearer token. Its claims are read but not verified, which only Ara can do.
#[derive(Clone, PartialEq, Eq)]
pub struct Token {
    secret: String,
    claims: Claims,
}

#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
struct Claims {
    email: Option<String>,
    iat: Option<i64>,
    exp: Option<i64>,
}

impl Token {
    /// Takes it as pasted, with or without `Bearer` and surrounding space.
    pub fn new(text: &str) -> Result<Self> {
        let text = text.trim();
        let secret = text.strip_prefix("Bearer ").unwrap_or(text).trim();
        if secret.is_empty() || !secret.chars().all(|c| c.is_ascii_graphic()) {
            return Err(Error::unauthenticated("the Ara token is empty, or holds characters that no token has"));
        }
        let payload = secret.split('.').nth(1).and_then(|payload| URL_SAFE_NO_PAD.decode(payload).ok());
        let claims = payload.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        Ok(Self { secret: secret.to_owned(), claims })
    }

    pub fn expose(&self) -> &str {
        &self.secret
    }

    pub fn email(&self) -> Option<&str> {
        self.claims.email.as_deref()
    }

    pub fn expires_at(&self) -> Option<DateTime<Utc>> {
        DateTime::from_timestamp(self.claims.exp?, 0)
    }

    pub fn is_expired(&self) -> bool {
        self.expires_at().is_some_and(|end| end <= Utc::now())
    }

    /// Halfway through its life, which leaves a sleeping laptop twelve hours.
    pub(crate) fn renew_at(&self) -> Option<DateTime<Utc>> {
        let issued_at = self.claims.iat.and_then(|iat| DateTime::from_timestamp(iat, 0));
        let end = self.expires_at()?;
        end.checked_sub_signed(issued_at.map_or(TimeDelta::minutes(5), |start| (end - start) / 2))
    }

    pub(crate) fn expired_error(&self, way_out: &str) -> Error {
        let date = self.expires_at().unwrap_or_default().to_rfc3339_opts(SecondsFormat::Secs, true);
        Error::unauthenticated(format!("The Ara token expired at {date}. {way_out}"))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}
