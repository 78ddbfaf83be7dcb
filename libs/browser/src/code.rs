//! A frame's scripts, and the source maps that scripts and style sheets name.

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide_cdp::cdp::{
    browser_protocol::network::{LoadNetworkResourceOptions, LoadNetworkResourceParams},
    js_protocol::debugger::{DisableParams, EnableParams, SetSkipAllPausesParams},
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;
use url::Url;

use crate::{Error, Result, World, lock};

const MAX_BYTES: usize = 64 << 20;

#[derive(Deserialize)]
pub struct LoadedScript {
    /// As stack traces name it.
    pub url: String,
    #[serde(rename = "sourceMapURL")]
    pub map_url: String,
}

impl World {
    /// What the browser has told this frame's session of.
    pub(crate) fn take_announced(&self) -> Vec<Value> {
        let mut announced = lock(&self.events.announced);
        announced.extract_if(.., |(session, _)| *session == self.session.id).map(|(_, it)| it).collect()
    }

    /// Those that name a source map, the oldest first. Only the debugger knows those that `eval` ran.
    pub async fn mapped_scripts(&self) -> Result<Vec<LoadedScript>> {
        // Sent together, so that the page has no time to stop at a `debugger` statement.
        self.session.send(EnableParams::default());
        self.session.send(SetSkipAllPausesParams::new(true));
        self.session.call_as::<IgnoredAny, _>(DisableParams::default()).await?;
        let scripts = self.take_announced().into_iter().filter_map(|script| LoadedScript::deserialize(script).ok());
        Ok(scripts.filter(|script| !script.map_url.is_empty()).collect())
    }

    /// What `reference` names, seen from the file at `base`: inline data, or a file of its origin or the page's,
    /// which is asked for through the page's guard.
    pub async fn read_beside(&self, base: &str, reference: &str) -> Result<Vec<u8>> {
        let refused = |why: &str| Error::Refused(why.to_owned());
        if let Some(inline) = reference.strip_prefix("data:") {
            let (_, data) = inline.split_once(";base64,").ok_or_else(|| refused("the data is not in base64"))?;
            return BASE64_STANDARD.decode(data).map_err(|_| refused("the data is damaged"));
        }
        let [base, page] = [base, &self.events.state.borrow().document.url].map(|url| Url::parse(url).ok());
        let is_near = |url: &Url| base.iter().chain(&page).any(|own| own.origin() == url.origin());
        let url = Url::options().base_url(base.as_ref()).parse(reference).ok().filter(is_near);
        let url = url.ok_or_else(|| refused("it is on another origin"))?;
        let load = LoadNetworkResourceParams::new(url, LoadNetworkResourceOptions::new(true, true));
        let load = LoadNetworkResourceParams { frame_id: Some(self.frame.clone().into()), ..load };
        let stream = self.session.call(load).await?.resource.stream.ok_or_else(|| refused("it did not load"))?;
        self.session.read_stream(stream, MAX_BYTES).await
    }
}
