//! OAuth 2.0 access tokens: JWTs checked against their issuer's published keys.

use std::time::Duration;

use a11yfarm_farm::root_cause;
use a11yfarm_proto::{FailureCode, Result};
use jsonwebtoken::{
    DecodingKey, Validation,
    errors::ErrorKind,
    jwk::{AlgorithmParameters, Jwk},
};
use serde::Deserialize;
use serde_json::Value;
use tokio::{sync::Mutex, time::Instant};

use super::keys::refused;
use crate::check_organisation_name;

const KEYS_MAX_AGE: Duration = Duration::from_secs(10 * 60);
/// An unknown key id triggers a fetch, but made-up ones must not flood the issuer.
const FETCH_PAUSE: Duration = Duration::from_secs(5);
const FETCH_LIMIT: Duration = Duration::from_secs(5);
const CLOCK_SKEW_SECONDS: u64 = 5;

/// The `[oauth]` section of the settings file.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct OAuthSettings {
    pub issuer: String,
    audience: String,
    /// Discovered from the issuer if unset.
    jwks_url: Option<String>,
    /// The claim that names the organisation; `org` if unset.
    organisation_claim: Option<String>,
    /// What clients are told to ask the issuer for.
    #[serde(default)]
    pub scopes: Scopes,
}

#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Scopes(Vec<String>);

impl TryFrom<Vec<String>> for Scopes {
    type Error = &'static str;

    /// They are quoted in a header.
    fn try_from(written: Vec<String>) -> Result<Self, Self::Error> {
        let names: Vec<_> = written.iter().flat_map(|names| names.split_whitespace()).map(str::to_owned).collect();
        let is_plain = names.concat().bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte));
        is_plain.then_some(Self(names)).ok_or("a scope is in ASCII, with no quote or backslash")
    }
}

impl Scopes {
    pub fn names(&self) -> &[String] {
        &self.0
    }
}

pub struct Issuer {
    pub(crate) settings: OAuthSettings,
    http: reqwest::Client,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    keys: Vec<Jwk>,
    tried: Option<Instant>,
    error: Option<String>,
}

/// OpenID Connect's comes after the issuer's path, and that of RFC 8414 before it.
fn metadata_addresses(issuer: &str) -> [String; 2] {
    let issuer = issuer.trim_end_matches('/');
    let path_start = issuer.match_indices('/').nth(2).map_or(issuer.len(), |(place, _)| place);
    let (origin, path) = issuer.split_at(path_start);
    [
        format!("{issuer}/.well-known/openid-configuration"),
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
    ]
}

impl Issuer {
    pub fn new(settings: OAuthSettings, http: reqwest::Client) -> Self {
        Self { settings, http, cache: Mutex::default() }
    }

    pub(super) async fn organisation(&self, token: &str) -> Result<String> {
        let header = jsonwebtoken::decode_header(token)
            .map_err(|_| refused("The credential is neither an API key nor a JWT"))?;
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_audience(&[&self.settings.audience]);
        validation.set_required_spec_claims(&["iss", "aud", "exp"]);
        (validation.validate_nbf, validation.leeway) = (true, CLOCK_SKEW_SECONDS);

        let decode = |key: &Jwk| jsonwebtoken::decode::<Value>(token, &DecodingKey::from_jwk(key)?, &validation);
        let mut reason = "is not signed by the issuer";
        for key in self.keys(header.kid.as_deref()).await? {
            match decode(&key).map_err(|error| error.into_kind()) {
                Ok(token) => return self.named_in(&token.claims),
                Err(ErrorKind::ExpiredSignature) => reason = "has expired",
                Err(ErrorKind::ImmatureSignature) => reason = "is not valid yet",
                Err(ErrorKind::InvalidAudience) => reason = "is for another audience",
                Err(ErrorKind::InvalidIssuer) => reason = "is from another issuer",
                Err(ErrorKind::MissingRequiredClaim(_)) => reason = "lacks iss, aud or exp",
                Err(_) => {}
            }
        }
        Err(refused(&format!("The access token {reason}")))
    }

    fn named_in(&self, claims: &Value) -> Result<String> {
        let claim = self.settings.organisation_claim.as_deref().unwrap_or("org");
        let name = claims[claim].as_str().filter(|name| check_organisation_name(name).is_ok());
        name.map(str::to_owned)
            .ok_or_else(|| refused(&format!("The access token names no organisation in its claim {claim}")))
    }

    /// The keys that may have signed a token. Those already fetched outlast an outage of the issuer.
    async fn keys(&self, id: Option<&str>) -> Result<Vec<Jwk>> {
        let mut cache = self.cache.lock().await;
        let fits = |key: &&Jwk| id.is_none() || key.common.key_id.as_deref() == id;
        let pause = if cache.keys.iter().any(|key| fits(&key)) { KEYS_MAX_AGE } else { FETCH_PAUSE };
        if cache.tried.is_none_or(|tried| tried.elapsed() > pause) {
            match self.fetch().await {
                Ok(keys) => (cache.keys, cache.error) = (keys, None),
                Err(error) => cache.error = Some(root_cause(&error)),
            }
            cache.tried = Some(Instant::now());
        }
        let keys: Vec<_> = cache.keys.iter().filter(fits).cloned().collect();
        match cache.error.as_ref().filter(|_| keys.is_empty()) {
            Some(error) => Err(FailureCode::Unavailable
                .because(format!("The issuer's keys cannot be fetched: {error}."))
                .retry_after(5)),
            None => Ok(keys),
        }
    }

    async fn fetch(&self) -> reqwest::Result<Vec<Jwk>> {
        let get = async |url: &str| {
            self.http.get(url).timeout(FETCH_LIMIT).send().await?.error_for_status()?.json::<Value>().await
        };
        let url = match &self.settings.jwks_url {
            Some(url) => url.clone(),
            None => {
                let [open_id, oauth] = metadata_addresses(&self.settings.issuer);
                let metadata = match get(&open_id).await {
                    Ok(metadata) if metadata["jwks_uri"].is_string() => metadata,
                    _ => get(&oauth).await?,
                };
                metadata["jwks_uri"].as_str().unwrap_or_default().to_owned()
            }
        };
        let set = get(&url).await?;
        // Sets often hold keys of kinds that we do not read. A published symmetric key would let anyone sign.
        let keys = set["keys"].as_array().into_iter().flatten().filter_map(|key| Jwk::deserialize(key).ok());
        Ok(keys.filter(|key| !matches!(key.algorithm, AlgorithmParameters::OctetKey(_))).collect())
    }
}
