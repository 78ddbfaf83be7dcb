//! The egress guard: a SOCKS5 proxy on loopback, one for each page, that carries all its traffic.
//!
//! The browser hands over names, never addresses. The guard resolves a name, checks the addresses
//! and dials those same addresses, so a name that changes its answer gains nothing.

mod policy;
mod private_ca;
mod route;
mod socket;
mod upstream;

use std::{
    collections::BTreeMap,
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::{Arc, Mutex, OnceLock},
};

use a11yfarm_proto::{Failure, FailureCode};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy, copy_bidirectional, sink},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use url::{Host, Url};

pub use policy::{Policy, Rule, fixed_addresses, is_loopback, parse_host};
pub use private_ca::PrivateCa;
pub use route::Network;
use route::Route;

use crate::lock;

const MAX_FAILURES: usize = 1000;
const TLS_HANDSHAKE: u8 = 0x16;

/// Dropping it closes every connection of its page.
pub(crate) struct Guard {
    address: SocketAddr,
    shared: Arc<Shared>,
    _task: AbortOnDropHandle<()>,
}

struct Shared {
    network: Arc<Network>,
    allowed: OnceLock<Vec<Rule>>,
    /// Why the latest connection to each `host:port` failed.
    failures: Mutex<BTreeMap<String, Failure>>,
    sockets_muted: CancellationToken,
}

impl Guard {
    pub async fn start(network: Arc<Network>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let shared = Arc::new(Shared {
            network,
            allowed: OnceLock::new(),
            failures: Mutex::default(),
            sockets_muted: CancellationToken::new(),
        });
        let task = AbortOnDropHandle::new(tokio::spawn(shared.clone().accept(listener)));
        Ok(Self { address, shared, _task: task })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn allow(&self, rules: Vec<Rule>) {
        self.shared.allowed.get_or_init(|| rules);
    }

    pub fn mute_sockets(&self) {
        self.shared.sockets_muted.cancel();
    }

    pub fn has_muted_sockets(&self) -> bool {
        self.shared.sockets_muted.is_cancelled()
    }

    pub fn forget_failures(&self) {
        lock(&self.shared.failures).clear();
    }

    pub fn failure_at(&self, url: &Url) -> Option<Failure> {
        let destination = format!("{}:{}", parse_host(url.host_str()?)?, url.port_or_known_default()?);
        lock(&self.shared.failures).get(&destination).cloned()
    }

    /// Says what was refused, since the page may look different without it.
    pub fn note(&self) -> Option<String> {
        let failures = lock(&self.shared.failures);
        let refused = failures.iter().filter(|(_, failure)| failure.code() == FailureCode::EgressDenied);
        let refused: Vec<_> = refused.map(|(destination, _)| destination.as_str()).take(10).collect();
        (!refused.is_empty()).then(|| format!("The egress guard refused requests to {}.", refused.join(", ")))
    }
}

impl Shared {
    async fn accept(self: Arc<Self>, listener: TcpListener) {
        let mut connections = JoinSet::new();
        loop {
            match listener.accept().await {
                Ok((browser, _)) => drop(connections.spawn(self.clone().serve(browser))),
                // Out of descriptors: one is freed when a connection ends.
                Err(_) => drop(connections.join_next().await),
            }
            while connections.try_join_next().is_some() {}
        }
    }

    async fn serve(self: Arc<Self>, mut browser: TcpStream) -> io::Result<()> {
        browser.set_nodelay(true)?;
        let (host, port) = handshake(&mut browser).await?;
        // The first bytes tell TLS from plain HTTP, which an upstream proxy takes differently.
        let mut start = vec![0; 4096];
        let length = browser.peek(&mut start).await?;
        let Some(first) = start[..length].first() else { return Ok(()) };
        let (is_tls, is_socket) = (*first == TLS_HANDSHAKE, socket::opens_one(&start[..length]));
        let carried = tokio::select! {
            biased;
            // It stays open, or the page would show that it has lost its connection.
            () = self.sockets_muted.cancelled(), if is_socket => return copy(&mut browser, &mut sink()).await.map(drop),
            carried = self.carry(&mut browser, &host, port, is_tls, is_socket) => carried,
        };
        // The failure is recorded before the browser sees its connection close.
        if let Err(failure) = carried {
            let mut failures = lock(&self.failures);
            if failures.len() < MAX_FAILURES {
                failures.insert(format!("{host}:{port}"), failure);
            }
        }
        Ok(())
    }

    async fn carry(
        &self,
        browser: &mut TcpStream,
        host: &Host,
        port: u16,
        is_tls: bool,
        is_socket: bool,
    ) -> Result<(), Failure> {
        let route = self.network.route(host, port, is_tls, self.allowed.get().map_or(&[], Vec::as_slice)).await?;
        if let Route::Upstream(proxy) = &route
            && !is_tls
            && !is_socket
        {
            return upstream::forward(browser, proxy, host, port).await;
        }
        let mut site = route.dial(host, port).await?;
        lock(&self.failures).remove(&format!("{host}:{port}"));
        if let Some(authority) = self.network.private_ca.as_ref().filter(|_| is_tls) {
            if authority.bridge(browser, site, host).await {
                return Ok(());
            }
            site = route.dial(host, port).await?;
        }
        let _ = copy_bidirectional(browser, &mut site).await;
        Ok(())
    }
}

/// The little of SOCKS5 that Chromium speaks: no authentication, then CONNECT to a name.
async fn handshake(browser: &mut TcpStream) -> io::Result<(Host, u16)> {
    let mut greeting = [0; 3];
    browser.read_exact(&mut greeting).await?;
    browser.write_all(&[5, 0]).await?;
    let mut request = [0; 5];
    browser.read_exact(&mut request).await?;
    let ([5, 1, 0], [5, 1, 0, 3, length]) = (greeting, request) else { return Err(io::ErrorKind::InvalidData.into()) };
    let mut name = vec![0; length.into()];
    browser.read_exact(&mut name).await?;
    let port = browser.read_u16().await?;
    browser.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    Ok((parse_host(&String::from_utf8_lossy(&name)).ok_or(io::ErrorKind::InvalidData)?, port))
}
