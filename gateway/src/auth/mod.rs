//! Who is calling: an API key or an OAuth 2.0 access token names an organisation.

pub mod keys;
mod tokens;

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use a11yfarm_farm::store::Store;
use a11yfarm_proto::{Failure, FailureCode, Result};
use http::{HeaderMap, header::AUTHORIZATION};

pub use tokens::{Issuer, OAuthSettings};

use crate::DEFAULT_ORGANISATION;

pub struct Authenticator {
    store: Arc<dyn Store>,
    pub(crate) issuer: Option<Issuer>,
    /// Never set again once cleared, so losing the store's data opens nothing.
    is_open: AtomicBool,
}

fn refused(reason: &str) -> Failure {
    FailureCode::Unauthenticated.because(format!(
        "{reason}. Send a valid one as `Authorization: Bearer ...`, or set AXE_API_KEY or AXE_ACCESS_TOKEN."
    ))
}

impl Authenticator {
    /// Until a first key or an issuer exists, a gateway serves anonymous calls, and only on loopback.
    pub async fn new(store: Arc<dyn Store>, issuer: Option<Issuer>, is_on_loopback: bool) -> Result<Self> {
        if !is_on_loopback && issuer.is_none() && store.keys().await?.is_empty() {
            let problem =
                "without credentials a gateway listens on loopback only. Run `a11yfarm keys create`, or set up [oauth]";
            return Err(Failure::invalid("--listen", problem));
        }
        Ok(Self { store, is_open: AtomicBool::new(is_on_loopback && issuer.is_none()), issuer })
    }

    pub(crate) async fn organisation(&self, headers: &HeaderMap) -> Result<String> {
        if self.is_open.load(Relaxed) {
            if self.store.keys().await?.is_empty() {
                return Ok(DEFAULT_ORGANISATION.to_owned());
            }
            self.is_open.store(false, Relaxed);
        }
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let bearer = header(AUTHORIZATION.as_str()).and_then(|value| value.split_once(' '));
        let bearer =
            bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, credential)| credential);
        match (bearer.or(header("x-api-key")).map(str::trim), &self.issuer) {
            (None, _) => Err(refused("The call has no credential")),
            (Some(token), Some(issuer)) if !token.starts_with(keys::PREFIX) => issuer.organisation(token).await,
            (Some(key), _) => keys::organisation(&*self.store, key).await,
        }
    }
}
