//! Extra headers and HTTP authentication, given to one origin and to no other.

use std::collections::{BTreeMap, HashSet};

use a11yfarm_proto::HttpAuth;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{
    AuthChallengeResponse, AuthChallengeResponseResponse as Answer, ContinueRequestParams, ContinueWithAuthParams,
    HeaderEntry, RequestPattern,
};
use serde_json::Value;
use url::Url;

use crate::connection::Session;

pub struct Credentials {
    site: Url,
    headers: BTreeMap<String, String>,
    auth: Option<HttpAuth>,
    /// A second challenge to one request means that the password is wrong.
    answered: HashSet<String>,
}

impl Credentials {
    pub fn new(site: Url, headers: BTreeMap<String, String>, auth: Option<HttpAuth>) -> Self {
        Self { site, headers, auth, answered: HashSet::new() }
    }

    pub fn pattern(&self) -> RequestPattern {
        RequestPattern::builder().url_pattern(format!("*://*{}*", self.site.host_str().unwrap_or_default())).build()
    }

    /// The site's origin, or its upgrade from http to https.
    fn covers(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| {
            let on_default_ports = url.port().is_none() && self.site.port().is_none();
            let is_upgrade = url.scheme() == "https" && url.host() == self.site.host() && on_default_ports;
            url.origin() == self.site.origin() || is_upgrade
        })
    }

    pub fn answer(&mut self, session: &Session, event: &str, params: &Value) {
        let id = params["requestId"].as_str().unwrap_or_default().to_owned();
        let is_covered = params["request"]["url"].as_str().is_some_and(|url| self.covers(url));
        if event == "authRequired" {
            let response = match &self.auth {
                Some(auth) if is_covered && self.answered.insert(id.clone()) => AuthChallengeResponse {
                    response: Answer::ProvideCredentials,
                    username: Some(auth.username.clone()),
                    password: Some(auth.password.clone()),
                },
                _ => AuthChallengeResponse::new(Answer::CancelAuth),
            };
            session.send(ContinueWithAuthParams::new(id, response));
        } else {
            // Headers set here apply to one hop: a redirect comes back through this check.
            let headers =
                (is_covered && !self.headers.is_empty()).then(|| self.added_to(&params["request"]["headers"]));
            session.send(ContinueRequestParams { headers, ..ContinueRequestParams::new(id) });
        }
    }

    fn added_to(&self, original: &Value) -> Vec<HeaderEntry> {
        let is_kept = |name: &str| !self.headers.keys().any(|ours| ours.eq_ignore_ascii_case(name));
        let kept = original.as_object().into_iter().flatten().filter(|(name, _)| is_kept(name));
        kept.map(|(name, value)| HeaderEntry::new(name, value.as_str().unwrap_or_default()))
            .chain(self.headers.iter().map(|(name, value)| HeaderEntry::new(name, value)))
            .collect()
    }
}
