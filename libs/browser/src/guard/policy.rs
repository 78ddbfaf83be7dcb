//! Which addresses a page may reach. Pure: nothing here touches the network.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    str::FromStr,
};

use ipnet::IpNet;
use url::Host;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AddressClass {
    Public,
    Loopback,
    Private,
    /// Where clouds serve a machine's credentials. Never allowed.
    LinkLocal,
    /// Multicast, broadcast and ranges with no hosts. Never allowed.
    Reserved,
}

/// Metadata services that live outside the link-local ranges: Alibaba, Azure, Oracle, AWS and Google.
const METADATA: &[IpAddr] = &[
    IpAddr::V4(Ipv4Addr::new(100, 100, 100, 200)),
    IpAddr::V4(Ipv4Addr::new(168, 63, 129, 16)),
    IpAddr::V4(Ipv4Addr::new(192, 0, 0, 192)),
    IpAddr::V6(Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254)),
    IpAddr::V6(Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x23)),
    IpAddr::V6(Ipv6Addr::new(0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254)),
];

pub fn classify(address: IpAddr) -> AddressClass {
    use AddressClass::*;
    match unwrapped(address) {
        address if METADATA.contains(&address) => LinkLocal,
        IpAddr::V4(address) => match address.octets() {
            // Connecting to 0.0.0.0 reaches this machine.
            [127, ..] | [0, 0, 0, 0] => Loopback,
            [169, 254, ..] => LinkLocal,
            [10, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] | [198, 18..=19, ..] => Private,
            [192, 0, 0 | 2, _] | [198, 51, 100, _] | [203, 0, 113, _] => Private,
            [0 | 224.., ..] => Reserved,
            _ => Public,
        },
        IpAddr::V6(address) => match address.segments() {
            [0, 0, 0, 0, 0, 0, 0, 0 | 1] => Loopback,
            [0xfe80..=0xfebf, ..] => LinkLocal,
            [0xfc00..=0xfdff | 0xfec0..=0xfeff, ..] | [0x2001, 0xdb8, ..] | [0x64, 0xff9b, 1, ..] => Private,
            // Teredo hides an IPv4 address that cannot be checked.
            [0x2001, 0, ..] => Reserved,
            [0x2000..=0x3fff, ..] => Public,
            _ => Reserved,
        },
    }
}

/// The IPv4 address inside a mapped, NAT64 or 6to4 one, which is where the packets end up.
fn unwrapped(address: IpAddr) -> IpAddr {
    let IpAddr::V6(v6) = address else { return address };
    match v6.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into()
        }
        _ => address,
    }
}

/// Reads a host as a browser does, so that `0x7f.1` and `2130706433` are the addresses they mean.
pub fn parse_host(text: &str) -> Option<Host> {
    match text.parse::<Ipv6Addr>() {
        Ok(address) => Some(Host::Ipv6(address)),
        Err(_) => Host::parse(text.strip_suffix('.').unwrap_or(text)).ok(),
    }
}

/// The address of a host that needs no lookup: a literal, or a name under `localhost`.
pub fn fixed_addresses(host: &Host) -> Option<Vec<IpAddr>> {
    match host {
        Host::Ipv4(address) => Some(vec![(*address).into()]),
        Host::Ipv6(address) => Some(vec![(*address).into()]),
        Host::Domain(name) => (name == "localhost" || name.ends_with(".localhost"))
            .then(|| vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]),
    }
}

/// Whether `host` is this machine, whatever DNS says.
pub fn is_loopback(host: &Host) -> bool {
    fixed_addresses(host).into_iter().flatten().any(|address| classify(address) == AddressClass::Loopback)
}

/// An exception: `host`, `*.domain` or an address, each with an optional port, or a CIDR range.
#[derive(Debug, Clone, PartialEq)]
pub struct Rule {
    target: Target,
    port: Option<u16>,
}

#[derive(Debug, Clone, PartialEq)]
enum Target {
    Name(String),
    /// With its leading dot.
    Suffix(String),
    Range(IpNet),
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let wrong = || format!("\"{text}\" is not a host, host:port, *.domain, address or CIDR range");
        if let Ok(range) = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)) {
            return Ok(Self { target: Target::Range(range), port: None });
        }
        let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse().map_err(|_| wrong())?)),
            None => (text, None),
        };
        let domain = host.strip_prefix("*.").or(host.strip_prefix('.'));
        let target = match (parse_host(domain.unwrap_or(host)).ok_or_else(wrong)?, domain) {
            (Host::Domain(name), _) if name.contains('*') => return Err(wrong()),
            (Host::Domain(name), Some(_)) => Target::Suffix(format!(".{name}")),
            (Host::Domain(name), None) => Target::Name(name),
            (Host::Ipv4(address), None) => Target::Range(IpAddr::from(address).into()),
            (Host::Ipv6(address), None) => Target::Range(IpAddr::from(address).into()),
            _ => return Err(wrong()),
        };
        Ok(Self { target, port })
    }
}

impl Rule {
    /// Whether it names this host, or the address that the host is known to have.
    pub fn matches(&self, host: &Host, address: Option<IpAddr>, port: u16) -> bool {
        self.port.is_none_or(|only| only == port)
            && match (&self.target, host) {
                (Target::Range(range), _) => address.is_some_and(|address| range.contains(&unwrapped(address))),
                (Target::Name(name), Host::Domain(host)) => name == host,
                (Target::Suffix(suffix), Host::Domain(host)) => host.ends_with(suffix),
                _ => false,
            }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Policy {
    /// Loopback and private addresses need no rule: the caller is this machine's own user.
    pub allows_private: bool,
    pub allowed: Vec<Rule>,
}

impl Policy {
    /// Why a page may not reach `host` at `address`, if it may not. `services` are the farm's own.
    pub fn refusal(
        &self,
        host: &Host,
        address: SocketAddr,
        extra: &[Rule],
        services: &[SocketAddr],
    ) -> Option<&'static str> {
        let (ip, class) = (address.ip(), classify(address.ip()));
        let is_service = |service: &SocketAddr| {
            let both_local = class == AddressClass::Loopback && classify(service.ip()) == AddressClass::Loopback;
            service.port() == address.port() && (unwrapped(service.ip()) == unwrapped(ip) || both_local)
        };
        let is_allowed = self.allows_private
            || self.allowed.iter().chain(extra).any(|rule| rule.matches(host, Some(ip), address.port()));
        match class {
            AddressClass::Public => None,
            AddressClass::LinkLocal => Some("a link-local or metadata address, which is never allowed"),
            AddressClass::Reserved => Some("a reserved address, which is never allowed"),
            _ if services.iter().any(is_service) => Some("one of the farm's own services, which is never allowed"),
            _ if is_allowed => None,
            AddressClass::Loopback => Some("a loopback address; the operator can allow it in A11YFARM_EGRESS_ALLOW"),
            AddressClass::Private => Some("a private address; the operator can allow it in A11YFARM_EGRESS_ALLOW"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::{AddressClass::*, *};

    fn address_of(host: &str) -> IpAddr {
        fixed_addresses(&parse_host(host).expect(host)).expect(host)[0]
    }

    #[test]
    fn classifies_addresses_in_and_just_outside_each_range() {
        let table = [
            (
                Loopback,
                "127.0.0.1 127.255.255.255 0.0.0.0 ::1 :: [::1] ::ffff:127.0.0.1 localhost LOCALHOST. app.localhost",
            ),
            (Loopback, "2130706433 0x7f000001 0x7f.1 0177.0.0.1 127.1 0 127.0.0.1. １２７.0.0.1 2002:7f00:1::"),
            (Private, "10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.1 100.64.0.0 100.127.255.255"),
            (Private, "198.18.0.1 192.0.2.1 0xa.1 3232235521 fc00:: fdff::1 fec0::1 ::ffff:a00:1 64:ff9b::10.0.0.1"),
            (LinkLocal, "169.254.0.0 169.254.255.255 0xa9fe0001 fe80::1 febf::1 ::ffff:169.254.0.1 64:ff9b::a9fe:1"),
            (LinkLocal, "100.100.100.200 168.63.129.16 fd00:ec2::254"),
            (Reserved, "0.1.2.3 224.0.0.1 240.0.0.1 255.255.255.255 ff02::1 ::10.0.0.1 2001::1 100::1"),
            (Public, "9.255.255.255 11.0.0.0 126.255.255.255 128.0.0.0 172.15.255.255 172.32.0.0 192.167.255.255"),
            (Public, "192.169.0.0 169.253.255.255 169.255.0.0 100.63.255.255 100.128.0.0 223.255.255.255"),
            (Public, "2a00::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1::"),
        ];
        for (class, hosts) in table {
            for host in hosts.split(' ') {
                assert_eq!(classify(address_of(host)), class, "{host}");
            }
        }
    }

    #[test]
    fn a_rule_opens_only_what_it_names() {
        let reaches = |rule: &str, host: &str, address: &str| {
            let policy = Policy { allows_private: false, allowed: vec![rule.parse().unwrap()] };
            let redis = ["127.0.0.1:6379".parse().unwrap()];
            policy.refusal(&parse_host(host).unwrap(), address.parse().unwrap(), &[], &redis).is_none()
        };
        assert!(reaches("10.1.0.0/16", "a.test", "10.1.2.3:80") && !reaches("10.1.0.0/16", "a.test", "10.2.0.0:80"));
        assert!(
            reaches("Wiki.Corp", "wiki.corp", "10.0.0.1:80") && !reaches("wiki.corp", "x.wiki.corp", "10.0.0.1:80")
        );
        assert!(reaches("*.corp", "a.b.corp", "10.0.0.1:80") && !reaches("*.corp", "evilcorp", "10.0.0.1:80"));
        assert!(reaches("[::1]:81", "::1", "[::1]:81") && !reaches("127.0.0.1:81", "127.0.0.1", "127.0.0.1:82"));
        assert!(!reaches("0.0.0.0/0", "a.test", "169.254.0.1:80"), "link-local cannot be allowed");
        assert!(!reaches("127.0.0.0/8", "localhost", "127.0.0.2:6379"), "nor can the farm's services");
        for wrong in ["", "*", "http://a.test", "10.0.0.0/33", "a.test:http", "*.10.0.0.1"] {
            assert!(wrong.parse::<Rule>().is_err(), "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

        #[test]
        fn every_spelling_of_an_address_has_its_class(bits: u32) {
            let address = Ipv4Addr::from(bits);
            for spelling in [bits.to_string(), format!("{bits:#x}"), format!("0{bits:o}"), format!("::ffff:{address}")] {
                prop_assert_eq!(classify(address_of(&spelling)), classify(address.into()));
            }
        }
    }
}
