//! One caller's way to Ara: its token, its client and its records.

use std::sync::Arc;

use a11yfarm_ara::{Account, Client, Credentials, EditId, Error, ErrorKind, Token};
use a11yfarm_farm::hash;
use a11yfarm_pre_audit::sync::Records;
use a11yfarm_proto::{Failure, FailureCode};

use crate::Service;

#[derive(Clone)]
pub enum AraToken {
    /// That of this machine's user.
    Account(Account),
    /// A caller's own, as it came in a header.
    Given(String),
    /// The organisation's, if it has one.
    OfOrganisation,
}

#[derive(Clone)]
pub struct Ara {
    /// It runs the batches: a token goes to no other farm.
    pub service: Arc<Service>,
    pub organisation: String,
    pub token: AraToken,
}

pub fn failure(error: Error) -> Failure {
    let code = match error.kind() {
        ErrorKind::InvalidArgument => FailureCode::InvalidArgument,
        ErrorKind::Unavailable => FailureCode::AraUnavailable,
        _ => FailureCode::AraRefused,
    };
    code.because(error.to_string())
}

impl Ara {
    pub(crate) fn client(&self) -> a11yfarm_ara::Result<Client> {
        let file = || self.service.private.get(&self.organisation)?.ara_token_file.as_ref();
        let unreadable =
            |_| Error::unauthenticated("The organisation's araTokenFile cannot be read. Tell the farm's operator.");
        let token = match &self.token {
            AraToken::Account(account) => return Ok(account.client()),
            AraToken::Given(token) => Some(token.clone()),
            AraToken::OfOrganisation => file().map(std::fs::read_to_string).transpose().map_err(unreadable)?,
        };
        let token = token.map(|token| Token::new(token.trim_start_matches('\u{feff}'))).transpose()?;
        Ok(self.service.ara.client.with_credentials(token.map(Credentials::Fixed).unwrap_or_default()))
    }

    pub(crate) fn records(&self) -> Records {
        Records { store: self.service.farm.store.clone(), organisation: self.organisation.clone() }
    }

    /// Names an audit without giving away its edit id.
    pub(crate) fn digest(&self, id: &EditId) -> String {
        hash(format!("{} {}", self.service.ara.client.base_url(), id.expose()).as_bytes())
    }
}
