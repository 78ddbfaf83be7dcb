//! Whom `A11YFARM_CA_FILE` makes trusted: servers that its authorities vouch for, and its self-signed servers.

use std::sync::Arc;

use anyhow::{Context, Result};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::CryptoProvider,
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
};
use x509_parser::parse_x509_certificate;

#[derive(Debug)]
pub struct Trust {
    listed: Vec<CertificateDer<'static>>,
    authorities: Arc<WebPkiServerVerifier>,
}

pub fn provider() -> Result<Arc<CryptoProvider>> {
    CryptoProvider::get_default().cloned().context("no TLS provider is installed")
}

impl Trust {
    /// `others` are further authorities, such as the system's.
    pub fn new(listed: Vec<CertificateDer<'static>>, others: Vec<CertificateDer<'static>>) -> Result<Arc<Self>> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(listed.iter().cloned().chain(others));
        let authorities = WebPkiServerVerifier::builder_with_provider(roots.into(), provider()?).build();
        Ok(Arc::new(Self { listed, authorities: authorities.context("A11YFARM_CA_FILE holds no usable certificate")? }))
    }

    pub fn client_config(self: Arc<Self>) -> Result<ClientConfig> {
        let builder = ClientConfig::builder_with_provider(provider()?).with_safe_default_protocol_versions()?;
        Ok(builder.dangerous().with_custom_certificate_verifier(self).with_no_client_auth())
    }
}

/// `openssl req -x509` marks a server's own certificate as an authority, and often names the host only as its common
/// name. No chain verifies that, but the user has listed this very certificate: its dates and its name are left.
fn verify_listed(certificate: &CertificateDer, name: &ServerName, now: UnixTime) -> Result<(), Error> {
    let (_, parsed) = parse_x509_certificate(certificate).map_err(|_| CertificateError::BadEncoding)?;
    let validity = parsed.validity().not_before.timestamp()..=parsed.validity().not_after.timestamp();
    if !validity.contains(&now.as_secs().cast_signed()) {
        return Err(CertificateError::Expired.into());
    }
    if !matches!(parsed.subject_alternative_name(), Ok(None)) {
        return verify_server_name(&ParsedCertificate::try_from(certificate)?, name);
    }
    let mut common_names = parsed.subject().iter_common_name().filter_map(|common| common.as_str().ok());
    let is_named = common_names.any(|common| common.eq_ignore_ascii_case(&name.to_str()));
    if is_named { Ok(()) } else { Err(CertificateError::NotValidForName.into()) }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.listed.iter().any(|listed| listed == certificate) {
            return verify_listed(certificate, name, now).map(|()| ServerCertVerified::assertion());
        }
        self.authorities.verify_server_cert(certificate, intermediates, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.authorities.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.authorities.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.authorities.supported_verify_schemes()
    }
}
