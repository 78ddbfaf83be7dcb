//! What only the debugger can see of a frame: its event listeners and closed shadow roots.

use std::collections::BTreeMap;

use chromiumoxide_cdp::cdp::browser_protocol::{
    dom::{BackendNodeId, DescribeNodeParams, GetOuterHtmlParams, ResolveNodeParams},
    dom_debugger::GetEventListenersParams,
    log, media, network, web_audio,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{self, EvaluateParams};
use futures::future::join_all;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

use crate::{Handle, Page, Result, World, connection::Session, events::keep_bodies};

#[derive(Deserialize)]
struct Listeners {
    listeners: Vec<Listener>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listener {
    r#type: String,
    backend_node_id: Option<i64>,
}

/// Its children stay unparsed, since a deep document nests further than a JSON parser goes.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node<'a> {
    backend_node_id: i64,
    #[serde(default, borrow)]
    children: Vec<&'a RawValue>,
    #[serde(default, borrow)]
    shadow_roots: Vec<&'a RawValue>,
    shadow_root_type: Option<&'a str>,
}

impl Page {
    /// Before an action: data that was fetched before may be fetched again because of it.
    pub fn expect_requests(&self) {
        self.events.state.send_modify(|state| state.asked_for.clear());
    }

    /// Before a navigation: keeps the documents' bodies and counts media players, until the page is closed.
    pub async fn watch_closely(&self) -> Result<()> {
        self.session.send(media::EnableParams::default());
        self.session.send(web_audio::EnableParams::default());
        self.session.call(keep_bodies()).await.map(drop)
    }

    /// The top document as it was served. It needs [`Page::watch_closely`].
    pub async fn source(&self) -> Option<String> {
        let request = self.state().navigation.request_id.clone();
        let answer = self.session.call(network::GetResponseBodyParams::new(request)).await.ok()?;
        (!answer.base64_encoded).then_some(answer.body)
    }

    /// The first errors of the page's own scripts and requests. The browser keeps them until it is asked.
    pub async fn errors(&self) -> Result<Vec<String>> {
        self.session.call(runtime::EnableParams::default()).await?;
        self.session.call(log::EnableParams::default()).await?;
        Ok(self.state().errors.clone())
    }

    /// The first line of the first few that the present document's scripts have thrown or logged.
    pub async fn exceptions(&self) -> Result<Vec<String>> {
        // The browser tells what it has kept each time that it starts to tell.
        self.session.call(runtime::DisableParams::default()).await?;
        self.events.state.send_modify(|state| state.exceptions.clear());
        self.session.send(runtime::EnableParams::default());
        self.session.call(runtime::DisableParams::default()).await?;
        Ok(self.state().exceptions.iter().cloned().collect())
    }

    /// Evaluates `expression` among the page's own scripts, with the console's `getEventListeners`. None if they
    /// made it throw, or give something else.
    pub async fn evaluate_in_console<T: DeserializeOwned>(&self, expression: &str) -> Result<Option<T>> {
        self.session.in_console(None, expression).await
    }

    pub fn windows_opened(&self) -> u32 {
        self.state().windows_opened
    }

    /// Unknown if a frame ran in another process. It needs [`Page::watch_closely`].
    pub fn players_created(&self) -> Option<u32> {
        let state = self.state();
        state.frame_sessions.is_empty().then_some(state.players_created)
    }
}

impl Session {
    async fn in_console<T: DeserializeOwned>(&self, context: Option<i64>, expression: &str) -> Result<Option<T>> {
        let evaluate = EvaluateParams {
            include_command_line_api: Some(true),
            return_by_value: Some(true),
            context_id: context.map(runtime::ExecutionContextId::new),
            ..EvaluateParams::new(expression)
        };
        let answer: Value = self.call_as(evaluate).await?;
        Ok(T::deserialize(&answer["result"]["value"]).ok())
    }
}

/// A node, and the events that it listens for.
type Listening = (Handle, Vec<String>);

impl World {
    /// As [`Page::evaluate_in_console`], in this world's frame. `node` is any node there.
    pub async fn evaluate_in_console<T: DeserializeOwned>(&self, node: &Handle, expression: &str) -> Result<Option<T>> {
        // V8 names an object ISOLATE.CONTEXT.NUMBER. Only the Runtime domain, which stays off, would tell the context.
        let object = self.handle_as_page(node, "this").await?;
        let Some(context) = object.0.split('.').nth(1).and_then(|id| id.parse().ok()) else { return Ok(None) };
        self.session.in_console(Some(context), expression).await
    }

    /// `target` is an expression of the page's own world, where `this` is `node`. Asked from our world, Chromium
    /// gives the same answer and then crashes the renderer at its next garbage collection.
    async fn listeners(&self, node: &Handle, target: &str) -> Result<Vec<Listener>> {
        let target = self.handle_as_page(node, target).await?;
        let all =
            GetEventListenersParams { depth: Some(-1), pierce: Some(true), ..GetEventListenersParams::new(target.0) };
        Ok(self.session.call_as::<Listeners, _>(all).await?.listeners)
    }

    /// The first `limit` nodes under `root` that listen for any of `events`, and how many more do.
    pub async fn listening(&self, root: &Handle, events: &[&str], limit: usize) -> Result<(Vec<Listening>, usize)> {
        let mut nodes = BTreeMap::<i64, Vec<String>>::new();
        for Listener { r#type, backend_node_id } in self.listeners(root, "this").await? {
            if let Some(node) = backend_node_id.filter(|_| events.contains(&r#type.as_str())) {
                nodes.entry(node).or_default().push(r#type);
            }
        }
        let resolve = async |(node, events): (i64, Vec<String>)| Some((self.resolve(node).await?, events));
        let more = nodes.len().saturating_sub(limit);
        Ok((join_all(nodes.into_iter().take(limit).map(resolve)).await.into_iter().flatten().collect(), more))
    }

    /// How many listeners of each type the frame has, those of its window included.
    pub async fn listener_counts(&self, document: &Handle) -> Result<BTreeMap<String, u32>> {
        let mut counts = BTreeMap::new();
        let all = self.listeners(document, "this").await?.into_iter().chain(self.listeners(document, "window").await?);
        // Our own scripts speak to each other through events.
        for listener in all.filter(|listener| !listener.r#type.starts_with("a11yfarm")) {
            *counts.entry(listener.r#type).or_default() += 1;
        }
        Ok(counts)
    }

    pub async fn resolve(&self, node: i64) -> Option<Handle> {
        let node = ResolveNodeParams::builder().backend_node_id(BackendNodeId::new(node));
        let found: Value = self.session.call_as(node.execution_context_id(self.context).build()).await.ok()?;
        Some(Handle(found["object"]["objectId"].as_str()?.to_owned()))
    }

    /// With every shadow root, closed ones too.
    pub async fn markup_of(&self, node: &Handle) -> Result<String> {
        let whole = GetOuterHtmlParams::builder().object_id(node.0.clone()).include_shadow_dom(true).build();
        Ok(self.session.call(whole).await?.outer_html)
    }

    /// The shadow roots of this frame into which scripts cannot see, each before those that it holds.
    pub async fn closed_shadow_roots(&self, document: &Handle) -> Result<Vec<Handle>> {
        let whole = DescribeNodeParams::builder().object_id(document.0.clone()).depth(-1).pierce(true).build();
        let tree: BTreeMap<String, Box<RawValue>> = self.session.call_as(whole).await?;
        let (mut roots, mut waiting) = (Vec::new(), Vec::from_iter(tree.get("node").map(|root| &**root)));
        while let Some(text) = waiting.pop() {
            let holds_one = text.get().contains(r#""shadowRootType":"closed""#);
            let Some(node) = holds_one.then(|| serde_json::from_str::<Node>(text.get()).ok()).flatten() else {
                continue;
            };
            if node.shadow_root_type == Some("closed") {
                roots.push(self.resolve(node.backend_node_id));
            }
            waiting.extend(node.shadow_roots.iter().chain(&node.children).rev());
        }
        Ok(join_all(roots).await.into_iter().flatten().collect())
    }
}
