//! A tab of a browser that someone else runs. It is borrowed as it stands: no guard, no context of ours, never closed.

mod endpoint;

use std::sync::Arc;

use a11yfarm_proto::{Failure, FailureCode};
use chromiumoxide_cdp::cdp::browser_protocol::{
    browser::GetVersionParams,
    emulation::SetFocusEmulationEnabledParams,
    page::GetFrameTreeParams,
    target::{AttachToTargetParams, DetachFromTargetParams, GetTargetInfoParams, GetTargetsParams, TargetId},
};
use futures::future::join_all;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use url::Url;

use crate::{
    Document, Error, Page, Result, Script,
    chromium::Chromium,
    connection::Connection,
    events::{self, Events},
    lock,
    page::Holder,
};
pub use endpoint::Endpoint;

const MAX_LISTED: usize = 10;
const DESCRIBE: Script = Script(
    r#"({ it: () => ({ url: document.URL, mimeType: document.contentType, readyState: document.readyState,
        status: performance.getEntriesByType("navigation")[0]?.responseStatus || null, isHidden: document.hidden }) })"#,
);

pub struct Attachment {
    endpoint: Endpoint,
    /// Held for the time of a scan, since two in one tab would disturb each other.
    connection: Arc<Mutex<Option<Connection>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Target {
    target_id: TargetId,
    r#type: String,
    url: String,
    title: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Description {
    url: String,
    mime_type: String,
    ready_state: String,
    status: Option<u32>,
    is_hidden: bool,
}

impl Attachment {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, connection: Arc::default() }
    }

    /// `wanted` is the tab's address, or a part of its address or title. It may be empty if there is only one.
    pub(crate) async fn open(&self, wanted: &str) -> Result<Page> {
        let mut turn = self.connection.clone().lock_owned().await;
        let connection = match turn.take().filter(|connection| !connection.is_closed()) {
            Some(connection) => connection,
            None => self.endpoint.connect().await?,
        };
        let root = turn.insert(connection.clone()).browser();
        let version = root.call(GetVersionParams {}).await?.product;
        let target = choose(tabs(&connection).await?, wanted.trim())?.target_id;
        let attach = AttachToTargetParams { target_id: target.clone(), flatten: Some(true) };
        let session_id: String = root.call(attach).await?.session_id.into();

        let events = Arc::new(Events::new(target.into(), session_id.clone(), false));
        connection.listen(&session_id, events.clone());
        let session = connection.session(&session_id);
        events::subscribe(&session);
        let browser = Arc::new(Chromium::of_another(connection, version));
        Ok(Page { browser, session, events, holder: Holder::Another { _turn: turn } })
    }
}

/// An endpoint is one tab's, or the whole browser's.
async fn tabs(connection: &Connection) -> Result<Vec<Target>> {
    let own: Value = connection.browser().call_as(GetTargetInfoParams::default()).await?;
    if let Some(tab) = Target::deserialize(&own["targetInfo"]).ok().filter(|own| own.r#type == "page") {
        return Ok(vec![tab]);
    }
    let all: Value = connection.browser().call_as(GetTargetsParams::default()).await?;
    let mut tabs = Vec::<Target>::deserialize(&all["targetInfos"]).unwrap_or_default();
    tabs.retain(|tab| tab.r#type == "page" && !tab.url.starts_with("devtools:") && !tab.url.starts_with("chrome"));
    Ok(tabs)
}

fn choose(tabs: Vec<Target>, wanted: &str) -> Result<Target, Failure> {
    let addresses = [wanted.to_owned(), format!("http://{wanted}")].map(|address| Url::parse(&address).ok());
    let is_exact = |tab: &Target| addresses.iter().flatten().any(|address| address.as_str() == tab.url);
    let is_alike = |tab: &Target| match wanted {
        "" => tab.url != "about:blank" || tabs.len() == 1,
        _ => tab.url.contains(wanted) || tab.title.contains(wanted),
    };
    let has_exact = tabs.iter().any(is_exact);
    let fits: Vec<_> = tabs.iter().map(|tab| if has_exact { is_exact(tab) } else { is_alike(tab) }).collect();
    let (mut fitting, others): (Vec<_>, Vec<_>) = tabs.into_iter().zip(fits).partition(|(_, fits)| *fits);
    let (problem, listed) = match fitting.len() {
        1 => return Ok(fitting.remove(0).0),
        0 => ("no tab of the attached browser has that address or title", others),
        _ => ("several tabs of the attached browser fit: give the whole address of one, or close the others", fitting),
    };
    // A query may hold a token.
    let listed = listed.iter().take(MAX_LISTED).filter_map(|(tab, _)| tab.url.split(['?', '#']).next());
    Err(Failure::invalid("url", format!("{problem}. Open: [{}]", Vec::from_iter(listed).join(", "))))
}

fn frame_ids(tree: &Value, found: &mut Vec<String>) {
    found.extend(tree["frame"]["id"].as_str().map(str::to_owned));
    tree["childFrames"].as_array().into_iter().flatten().for_each(|child| frame_ids(child, found));
}

impl Page {
    pub fn is_attached(&self) -> bool {
        matches!(self.holder, Holder::Another { .. })
    }

    /// Learns what the events that came before us would have said.
    pub(crate) async fn catch_up(&self) -> Result<()> {
        let now: Description = self.world().await?.call(DESCRIBE, "it", vec![]).await?;
        if now.url.starts_with("chrome-error:") {
            return Err(FailureCode::NavigationFailed.because("The tab shows the browser's own error page.").into());
        }
        // A tab in the background draws nothing.
        if now.is_hidden {
            self.act_as_focused().await?;
        }
        let mut frames = Vec::from_iter(self.state().frame_sessions.keys().cloned());
        frame_ids(&self.session.call_as::<Value, _>(GetFrameTreeParams {}).await?["frameTree"], &mut frames);
        lock(&self.events.interception).filled_frames.extend(frames);
        let document = Document {
            number: 1,
            url: now.url,
            status: now.status,
            mime_type: now.mime_type,
            is_parsed: now.ready_state != "loading",
            is_loaded: now.ready_state == "complete",
            ..Document::default()
        };
        self.events.state.send_modify(|state| state.document = document);
        Ok(())
    }

    /// Focus then shows, whichever window has it.
    pub async fn act_as_focused(&self) -> Result<()> {
        self.session.call(SetFocusEmulationEnabledParams::new(true)).await.map(drop)
    }

    /// Undoes what our scripts did. The browser undoes the rest as the session ends.
    pub(crate) async fn detach(&self) {
        let farewells = std::mem::take(&mut *lock(&self.events.farewells));
        join_all(farewells.into_iter().map(|(session, farewell)| session.call_as::<Value, _>(farewell))).await;
        let session_id = Some(self.events.top_session.clone().into());
        let _: Result<_, Error> = self.browser.connection.browser().call(DetachFromTargetParams { session_id }).await;
        self.browser.connection.forget(&self.events.top_session);
    }
}
