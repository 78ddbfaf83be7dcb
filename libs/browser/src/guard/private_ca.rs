//! Makes the browser trust a private certificate authority.
//!
//! Chromium has no portable way to add a root, and its flag for trusted keys checks no chain. So
//! the guard verifies such a site itself, name and dates included, and shows the browser a key that
//! exists only in this process. Any other site is left for the browser to verify.

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use rcgen::PublicKeyData;
use ring::digest::{SHA256, digest};
use rustls::{
    ClientConfig, ServerConfig,
    pki_types::{PrivatePkcs8KeyDer, ServerName},
};
use tokio::{io::copy_bidirectional, net::TcpStream, time::timeout};
use tokio_rustls::{TlsAcceptor, TlsConnector};
use url::Host;

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);

pub struct PrivateCa {
    to_site: TlsConnector,
    to_browser: TlsAcceptor,
    key_hash: String,
}

impl PrivateCa {
    /// `client` decides which sites the authority vouches for.
    pub fn new(client: ClientConfig) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        let provider = client.crypto_provider().clone();
        let ours = rcgen::generate_simple_self_signed(["a11yfarm.invalid".to_owned()])?;
        let key = PrivatePkcs8KeyDer::from(ours.signing_key.serialize_der());
        let server = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![ours.cert.der().clone()], key.into())?;
        Ok(Self {
            to_site: Arc::new(client).into(),
            to_browser: Arc::new(server).into(),
            key_hash: BASE64_STANDARD.encode(digest(&SHA256, &ours.signing_key.subject_public_key_info())),
        })
    }

    pub(super) fn browser_flag(&self) -> String {
        format!("--ignore-certificate-errors-spki-list={}", self.key_hash)
    }

    /// Carries the connection to its end if the authority vouches for the site. If not, returns
    /// false with nothing read from the browser.
    pub(super) async fn bridge(&self, browser: &mut TcpStream, site: TcpStream, host: &Host) -> bool {
        let Ok(name) = ServerName::try_from(host.to_string().trim_matches(['[', ']']).to_owned()) else { return false };
        let Ok(Ok(mut site)) = timeout(HANDSHAKE_LIMIT, self.to_site.connect(name, site)).await else { return false };
        if let Ok(mut browser) = self.to_browser.accept(browser).await {
            let _ = copy_bidirectional(&mut browser, &mut site).await;
        }
        true
    }
}
