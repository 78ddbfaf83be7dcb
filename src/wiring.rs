//! Builds the parts of the product from the settings.

use std::{
    num::{NonZeroU32, NonZeroUsize},
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use a11yfarm_ara::{Account, AccountSettings, Credentials, DEFAULT_BASE_URL};
use a11yfarm_browser::{
    LaunchOptions, Pool, default_concurrency,
    guard::{Network, Policy, PrivateCa, Rule, parse_host},
    memory,
};
use a11yfarm_farm::{Farm, Seal, Services, timing::Timing};
use a11yfarm_gateway::{AraService, ModelSettings, OrganisationSettings, Private, SavedLogins, Service};
use a11yfarm_platform::{OnHangUp, StopSignals, UserFolders, user_folders};
use a11yfarm_proto::{Model, one_of};
use a11yfarm_rgaa::official;
use a11yfarm_scan::{ModelClient, Scanner};
use a11yfarm_worker::{Memory, Worker};
use anyhow::{Context, Result, anyhow, bail, ensure};
use etcetera::{BaseStrategy, base_strategy::Xdg};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use tokio_util::sync::CancellationToken;

use crate::{
    settings::{Settings, names, read_text},
    trust::Trust,
};

const DEFAULT_DRAIN_SECONDS: u64 = 25;
/// One Ctrl+C arrives from the terminal, and again from each launcher that passes it on.
const ECHO_TIME: Duration = Duration::from_millis(500);
pub const WEB: [&str; 2] = ["http", "https"];

/// Who gives a worker its pages, which decides whether they may reach private addresses.
#[derive(Clone, Copy, PartialEq)]
pub enum Callers {
    ThisUser,
    Network,
}

/// Set by Ctrl+C, SIGTERM or the closing of the terminal. A further Ctrl+C ends the process at once.
pub fn stop_signal() -> Result<CancellationToken> {
    stop_signal_with(OnHangUp::Stop)
}

pub fn stop_signal_with(on_hang_up: OnHangUp) -> Result<CancellationToken> {
    let mut signals = StopSignals::listen(on_hang_up)?;
    let stop = CancellationToken::new();
    let signalled = stop.clone();
    tokio::spawn(async move {
        signals.any().await;
        signalled.cancel();
        let first = Instant::now();
        while first.elapsed() < ECHO_TIME {
            signals.interrupt().await;
        }
        std::process::exit(130);
    });
    Ok(stop)
}

pub fn rules<'a>(setting: &str, items: impl IntoIterator<Item = &'a str>) -> Result<Vec<Rule>> {
    items.into_iter().map(|item| item.parse().map_err(|problem| anyhow!("{setting}: {problem}"))).collect()
}

pub fn certificates(pem: &str) -> Option<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>().ok().filter(|found| !found.is_empty())
}

fn model(settings: &ModelSettings) -> Result<Model> {
    let url = url::Url::parse(&settings.url).ok().filter(|url| WEB.contains(&url.scheme()) && url.password().is_none());
    let url =
        url.context("url must be an http or https address without a password, such as http://localhost:8080/v1")?;
    let key = settings.key_file.as_deref().map(read_text).transpose()?;
    Ok(Model { url: url.into(), name: settings.name.clone(), key: key.map(|key| key.trim().to_owned()) })
}

fn our_folder_in(parent: fn(UserFolders) -> PathBuf) -> PathBuf {
    user_folders().map_or_else(std::env::temp_dir, parent).join("a11yfarm")
}

/// An archive and an npm package have it beside the program, which may have been started through a link.
fn packaged_rgaa_dir() -> Option<PathBuf> {
    let program = dunce::canonicalize(std::env::current_exe().ok()?).ok()?;
    let folder = program.with_file_name("rgaa");
    official::FILES.iter().all(|file| folder.join(file.name).is_file()).then_some(folder)
}

impl Settings {
    pub fn state_dir(&self) -> PathBuf {
        self.path(names::STATE_DIR).unwrap_or_else(|| our_folder_in(|user| user.state))
    }

    pub fn saved_logins(&self) -> SavedLogins {
        SavedLogins(self.state_dir().join("logins"))
    }

    pub fn screenshot_dir(&self) -> Result<Option<PathBuf>> {
        Ok(self.path(names::SCREENSHOT_DIR).map(std::path::absolute).transpose()?)
    }

    pub fn drain(&self) -> Result<Duration> {
        Ok(Duration::from_secs(
            self.parse(names::DRAIN_SECONDS, "a number of seconds")?.unwrap_or(DEFAULT_DRAIN_SECONDS),
        ))
    }

    /// The private authority's certificates, in PEM.
    pub fn ca(&self) -> Result<Option<String>> {
        let Some(path) = self.path(names::CA_FILE) else { return Ok(None) };
        let convert =
            "A11YFARM_CA_FILE must hold certificates in PEM; `openssl x509 -inform der` converts a binary one";
        let pem = read_text(&path).context(convert)?;
        certificates(&pem).context(convert)?;
        Ok(Some(pem))
    }

    /// For the guard, which leaves the system's authorities to the browser.
    fn private_trust(&self) -> Result<Option<Arc<Trust>>> {
        self.ca()?.as_deref().and_then(certificates).map(|listed| Trust::new(listed, Vec::new())).transpose()
    }

    /// None if the system's authorities are all there is.
    pub fn trust(&self) -> Result<Option<Arc<Trust>>> {
        let with_system = |listed| Trust::new(listed, rustls_native_certs::load_native_certs().certs);
        self.ca()?.as_deref().and_then(certificates).map(with_system).transpose()
    }

    /// It follows `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` by itself.
    fn http(&self) -> Result<reqwest::ClientBuilder> {
        let builder = reqwest::Client::builder().connect_timeout(Duration::from_secs(5));
        Ok(match self.trust()? {
            Some(trust) => builder.use_preconfigured_tls(trust.client_config()?),
            None => builder,
        })
    }

    pub fn http_client(&self) -> Result<reqwest::Client> {
        Ok(self.http()?.build()?)
    }

    /// For requests that carry a secret, which a redirect would take elsewhere. Loading the system's
    /// authorities is slow, so there is one.
    fn direct_client(&self) -> Result<reqwest::Client> {
        static CLIENT: OnceLock<reqwest::Client> = OnceLock::new();
        let new = || anyhow::Ok(self.http()?.redirect(reqwest::redirect::Policy::none()).build()?);
        let client = CLIENT.get().cloned().map_or_else(new, Ok)?;
        Ok(CLIENT.get_or_init(|| client).clone())
    }

    pub fn rgaa_dir(&self) -> PathBuf {
        self.path(names::RGAA_DIR)
            .or_else(packaged_rgaa_dir)
            .unwrap_or_else(|| our_folder_in(|user| user.data).join("rgaa"))
    }

    fn ara_client(&self) -> Result<a11yfarm_ara::Client> {
        let base_url = self.text(names::ARA_BASE_URL).unwrap_or(DEFAULT_BASE_URL);
        Ok(a11yfarm_ara::Client::new(base_url, self.direct_client()?, Credentials::Anonymous)?)
    }

    pub fn ara_account(&self) -> Result<Account> {
        let config = user_folders().map_or_else(|| self.state_dir(), |user| user.config);
        let settings = AccountSettings {
            token: self.text(names::ARA_AUTH_TOKEN).map(str::to_owned),
            username: self.text(names::ARA_USERNAME).map(str::to_owned),
            password: self.exact(names::ARA_PASSWORD).map(str::to_owned),
            file: config.join("a11yfarm").join("credentials.json"),
            // It follows XDG on Windows too.
            legacy_file: Xdg::new().ok().map(|user| user.config_dir().join("ara-rgaa-mcp").join("credentials.json")),
        };
        Ok(Account::new(&self.ara_client()?, settings)?)
    }

    /// `None` if no service is named.
    pub fn services(&self) -> Result<Option<Services>> {
        let all = [names::AMQP_URL, names::REDIS_URL, names::S3_ENDPOINT, names::S3_BUCKET];
        let missing: Vec<_> = all.iter().filter(|name| self.text(**name).is_none()).map(|name| name.variable).collect();
        if missing.len() == all.len() {
            return Ok(None);
        }
        let (Some(amqp), Some(redis), Some(s3_endpoint), Some(bucket)) = (
            self.url(names::AMQP_URL, ["amqp", "amqps"])?,
            self.url(names::REDIS_URL, ["redis", "rediss"])?,
            self.url(names::S3_ENDPOINT, WEB)?,
            self.text(names::S3_BUCKET),
        ) else {
            bail!("a farm needs RabbitMQ, Redis and S3: also set {}, or unset the others", missing.join(", "));
        };
        let owned = |name| self.text(name).map(str::to_owned);
        let keys = owned(names::S3_ACCESS_KEY).zip(owned(names::S3_SECRET_KEY));
        Ok(Some(Services {
            amqp,
            redis,
            s3_endpoint,
            s3_bucket: bucket.to_owned(),
            s3_region: self.text(names::S3_REGION).unwrap_or("us-east-1").to_owned(),
            s3_keys: keys.map(|(access, secret)| (access, secret, owned(names::S3_SESSION_TOKEN))),
            s3_profile: owned(names::S3_PROFILE),
            ca: self.ca()?,
            http: self.http_client()?,
        }))
    }

    pub fn embedded_farm(&self) -> Farm {
        Farm::embedded(&self.state_dir(), Timing::default())
    }

    pub async fn farm(&self, services: Option<&Services>) -> Result<Farm> {
        let Some(services) = services else { return Ok(self.embedded_farm()) };
        let seal = self.text(names::SEAL_KEY).and_then(Seal::from_keys).context(
            "A11YFARM_SEAL_KEY must be 32 bytes in base64, the same on every gateway and worker; \
             make one with `openssl rand -base64 32`",
        )?;
        Ok(Farm::on_services(services, seal, Timing::default()).await?)
    }

    fn browser_timeout_ms(&self) -> Result<Option<u32>> {
        Ok(self
            .parse::<NonZeroU32>(names::BROWSER_TIMEOUT_MS, "a number of milliseconds above 0")?
            .map(NonZeroU32::get))
    }

    pub fn service(&self, farm: Farm) -> Result<Service> {
        let organisation = |(name, settings): (&String, &OrganisationSettings)| {
            let organisation = settings.clone().into_organisation(name)?;
            rules(
                &format!("organisations.{name}.allowedHosts"),
                organisation.allowed_hosts.iter().map(String::as_str),
            )?;
            Ok((name.clone(), organisation))
        };
        let private = |(name, settings): (&String, &OrganisationSettings)| {
            let model = settings
                .model
                .as_ref()
                .map(model)
                .transpose()
                .with_context(|| format!("organisations.{name}.model"))?;
            Ok((
                name.clone(),
                Private { model, ara_token_file: settings.ara_token_file.clone(), limits: settings.limits() },
            ))
        };
        rules(names::EGRESS_ALLOW.variable, self.list(names::EGRESS_ALLOW))?;
        Ok(Service {
            is_attached: false,
            metrics: Default::default(),
            private: self.file.organisations.iter().map(private).collect::<Result<_>>()?,
            ara: AraService::new(self.ara_client()?, self.rgaa_dir()),
            farm,
            limits: self.file.limits.clone(),
            organisations: self.file.organisations.iter().map(organisation).collect::<Result<_>>()?,
            allowed_hosts: self.list(names::EGRESS_ALLOW).map(str::to_owned).collect(),
            browser_timeout_ms: self.browser_timeout_ms()?,
            advanced_rules: self
                .text(names::ADVANCED_RULES)
                .map(|given| one_of("AXE_ADVANCED_RULES", given))
                .transpose()?,
        })
    }

    pub fn launch_options(&self) -> Result<LaunchOptions> {
        Ok(LaunchOptions {
            path: self.path(names::CHROME_PATH),
            no_sandbox: self.is_on(names::NO_SANDBOX)?,
            visible: false,
        })
    }

    /// `services` are kept out of its pages' reach.
    pub fn network(&self, callers: Callers, services: Option<&Services>) -> Result<Network> {
        let allowed = rules(names::EGRESS_ALLOW.variable, self.list(names::EGRESS_ALLOW))?;
        let policy = Policy { allows_private: callers == Callers::ThisUser, allowed };
        let endpoints = services.into_iter().flat_map(Services::endpoints);
        let endpoints = endpoints.filter_map(|(host, port)| Some((parse_host(&host)?, port))).collect();
        let to_sites = self.private_trust()?.map(Trust::client_config).transpose()?;
        let authority = to_sites.map(PrivateCa::new).transpose();
        Ok(Network::new(policy, endpoints, authority.map_err(|error| anyhow!("A11YFARM_CA_FILE: {error}"))?))
    }

    pub fn worker(
        &self,
        farm: Farm,
        callers: Callers,
        services: Option<&Services>,
        concurrency: Option<NonZeroUsize>,
    ) -> Result<Worker> {
        let concurrency = concurrency.or(self.parse(names::CONCURRENCY, "a number above 0")?);
        let memory_mb = self.parse::<NonZeroU32>(names::MEMORY_MB, "a number of megabytes above 0")?;
        let memory_bytes = memory_mb.map_or_else(memory::limit_bytes, |megabytes| u64::from(megabytes.get()) << 20);
        let concurrency = concurrency.map_or_else(|| default_concurrency(memory_bytes), NonZeroUsize::get);
        ensure!(concurrency <= 1024, "a worker runs at most 1024 pages at a time: add workers instead");
        Ok(Worker {
            attachment: None,
            farm,
            pool: Pool::new(self.launch_options()?, self.network(callers, services)?),
            scanner: Scanner {
                browser_timeout_ms: self.browser_timeout_ms()?,
                versions_dir: self.path(names::AXE_VERSIONS_DIR),
                rules_url: self.url(names::RULES_URL, ["http", "https"])?.map(String::from),
                model_client: ModelClient::new(self.direct_client()?),
                ..Scanner::default()
            },
            http: self.direct_client()?,
            concurrency,
            // A command's own worker has nobody to finish its pages for.
            drain: if callers == Callers::ThisUser { Duration::ZERO } else { self.drain()? },
            memory: Memory::new(memory_bytes),
            metrics: Default::default(),
            under_way: Default::default(),
        })
    }
}
