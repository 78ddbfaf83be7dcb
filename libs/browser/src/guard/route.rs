//! Decides how a destination is reached, if at all, and dials it.

use std::{io, net::SocketAddr, time::Duration};

use a11yfarm_proto::{FailureCode, Result};
use futures::future::{join_all, select_ok};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tokio::{
    net::{TcpStream, lookup_host},
    time::{sleep, timeout},
};
use url::Host;

use super::{
    Policy, PrivateCa, Rule, fixed_addresses,
    upstream::{self, unreachable},
};

/// How long one address has before the next is tried beside it.
const HEAD_START: Duration = Duration::from_millis(250);
/// Behind a proxy, the local resolver often knows nothing of outside names and is slow to say so.
const LOOKUP_BEHIND_PROXY: Duration = Duration::from_secs(2);

/// How this process reaches the sites that it scans.
pub struct Network {
    policy: Policy,
    services: Vec<(Host, u16)>,
    proxies: Matcher,
    pub(super) private_ca: Option<PrivateCa>,
}

pub(super) enum Route {
    Direct(Vec<SocketAddr>),
    Upstream(Box<Intercept>),
}

impl Network {
    /// `services` are the farm's own, which no page may reach. Proxies come from the environment.
    pub fn new(policy: Policy, services: Vec<(Host, u16)>, private_ca: Option<PrivateCa>) -> Self {
        Self { policy, services, proxies: Matcher::from_env(), private_ca }
    }

    pub(crate) fn browser_flag(&self) -> Option<String> {
        self.private_ca.as_ref().map(PrivateCa::browser_flag)
    }

    pub(super) async fn route(&self, host: &Host, port: u16, is_tls: bool, extra: &[Rule]) -> Result<Route> {
        // To a proxy, `localhost` would mean the proxy's own machine.
        let is_localhost = matches!(host, Host::Domain(_)) && fixed_addresses(host).is_some();
        let uri = format!("{}://{host}:{port}", if is_tls { "https" } else { "http" }).parse().ok();
        let proxy = uri.filter(|_| !is_localhost).and_then(|uri| self.proxies.intercept(&uri));
        let addresses = match proxy {
            Some(_) => timeout(LOOKUP_BEHIND_PROXY, resolve(host, port)).await.unwrap_or_default(),
            None => resolve(host, port).await,
        };
        let on_this_port = self.services.iter().filter(|(_, service_port)| *service_port == port);
        let services = join_all(on_this_port.map(|(host, _)| resolve(host, port))).await.concat();
        let refusal = |address: &SocketAddr| self.policy.refusal(host, *address, extra, &services);
        let permitted: Vec<_> = addresses.iter().copied().filter(|address| refusal(address).is_none()).collect();

        match (addresses.iter().find_map(refusal), proxy) {
            // A proxy picks the address itself, so with one, all of them must be allowed.
            (Some(reason), proxy) if permitted.is_empty() || proxy.is_some() => {
                Err(FailureCode::EgressDenied
                    .because(format!("The egress guard refused {host}:{port}: it is {reason}.")))
            }
            (_, Some(proxy)) => Ok(Route::Upstream(Box::new(proxy))),
            _ if permitted.is_empty() => Err(unreachable("ERR_NAME_NOT_RESOLVED", &format!("Check the name {host}."))),
            _ => Ok(Route::Direct(permitted)),
        }
    }
}

impl Route {
    pub async fn dial(&self, host: &Host, port: u16) -> Result<TcpStream> {
        let addresses = match self {
            Self::Upstream(proxy) => return upstream::tunnel(proxy, host, port).await,
            Self::Direct(addresses) => addresses,
        };
        let attempts = addresses.iter().zip(0..).map(|(address, place)| {
            Box::pin(async move {
                // Loopback answers or refuses at once, so it needs no head start.
                if place > 0 && !address.ip().is_loopback() {
                    sleep(HEAD_START * place).await;
                }
                let stream = TcpStream::connect(address).await?;
                stream.set_nodelay(true).map(|()| stream)
            })
        });
        select_ok(attempts).await.map(|(stream, _)| stream).map_err(|error: io::Error| {
            let code = match error.kind() {
                _ if addresses[0].ip().is_loopback() => "ERR_CONNECTION_REFUSED",
                io::ErrorKind::ConnectionRefused => "ERR_CONNECTION_REFUSED",
                io::ErrorKind::TimedOut => "ERR_CONNECTION_TIMED_OUT",
                _ => "ERR_ADDRESS_UNREACHABLE",
            };
            unreachable(code, &format!("Check that a server is listening at {host}:{port}."))
        })
    }
}

async fn resolve(host: &Host, port: u16) -> Vec<SocketAddr> {
    match fixed_addresses(host) {
        Some(addresses) => addresses.into_iter().map(|address| (address, port).into()).collect(),
        None => lookup_host((host.to_string(), port)).await.into_iter().flatten().collect(),
    }
}
