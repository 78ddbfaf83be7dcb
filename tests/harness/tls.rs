//! A throwaway certificate authority, and TLS in front of a site.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{
    ServerConfig,
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use tokio::net::{TcpListener, TcpStream};

use super::{Site, install_tls};

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new(name: &str) -> Self {
        let mut root = CertificateParams::default();
        root.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        root.distinguished_name.push(DnType::CommonName, name);
        Self(CertifiedIssuer::self_signed(root, KeyPair::generate().unwrap()).unwrap())
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// A certificate and its key, in PEM.
    pub fn issue(&self, host: &str) -> (String, String) {
        let key = KeyPair::generate().unwrap();
        (
            CertificateParams::new([host.to_owned()]).unwrap().signed_by(&key, &self.0).unwrap().pem(),
            key.serialize_pem(),
        )
    }

    /// Serves `site` over TLS with a certificate for `host`, and returns that origin on 127.0.0.1.
    pub async fn front(&self, site: &Site, host: &str) -> String {
        let (certificate, key) = self.issue(host);
        Self::front_with(site, &certificate, &key).await
    }

    pub async fn front_with(site: &Site, certificate: &str, key: &str) -> String {
        install_tls();
        let chain = vec![CertificateDer::from_pem_slice(certificate.as_bytes()).unwrap()];
        let builder = ServerConfig::builder_with_provider(CryptoProvider::get_default().unwrap().clone());
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = builder.with_single_cert(chain, PrivateKeyDer::from_pem_slice(key.as_bytes()).unwrap()).unwrap();
        let (acceptor, port) = (tokio_rustls::TlsAcceptor::from(Arc::new(config)), site.port);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("https://{}", listener.local_addr().unwrap());
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let handshake = acceptor.accept(stream);
                tokio::spawn(async move {
                    tokio::io::copy_bidirectional(
                        &mut handshake.await?,
                        &mut TcpStream::connect(("127.0.0.1", port)).await?,
                    )
                    .await
                });
            }
        });
        origin
    }
}
