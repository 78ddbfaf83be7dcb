//! A page as a screen reader would meet it: Chromium's tree, a walk with Tab, and what live regions said.

use std::{collections::HashMap, time::Duration};

use a11yfarm_browser::{Error, Page, Result, TreeNode};
use a11yfarm_proto::{AnalyzeRequest, AnalyzeResponse, Announcement, GapKind, ReadNode, Reading};
use futures::future::try_join_all;
use serde::Deserialize;
use tokio::time::{Instant, timeout};

use crate::{
    act::element,
    issues::add_gap,
    scene::{Bundle, SCAN, Scene},
    stages::walk::{Manner, Walk, walk},
};

const MAX_NODES: usize = 20_000;
const MAX_CHARACTERS: usize = 2000;
const ANSWER_LIMIT: Duration = Duration::from_secs(5);
/// Those that a screen reader says.
const STATES: &str = "level expanded checked pressed selected disabled required invalid readonly hasPopup modal \
    multiselectable busy valuetext";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Said {
    text: String,
    is_assertive: bool,
}

/// What live regions have said since the last call, which was before that step.
pub async fn announcements(page: &Page, step: usize) -> Vec<Announcement> {
    let ask = async {
        let world = page.world().await?;
        let document = world.handle(Bundle::Live.script(), "ownDocument", vec![]).await?.ok_or(Error::Gone)?;
        // A page that has broken its own built-ins is only waited for less.
        let _ = world.evaluate_as_page(&document, &Bundle::Timers.script().expression()).await;
        world.call::<Vec<Said>>(Bundle::Live.script(), "announcements", vec![]).await
    };
    // A page that is on its way elsewhere says nothing more.
    let said = timeout(ANSWER_LIMIT, ask).await.ok().and_then(Result::ok).unwrap_or_default();
    said.into_iter().map(|Said { text, is_assertive }| Announcement { step: step as u32, text, is_assertive }).collect()
}

fn read_node(node: &TreeNode, depth: usize) -> ReadNode {
    let cut = |text: &str| text.chars().take(MAX_CHARACTERS).collect();
    let is_said =
        |name: &str| STATES.split(' ').any(|said| said == name) || (name == "focused" && node.role != "RootWebArea");
    let states = node.properties.iter().filter(|(name, _)| is_said(name));
    ReadNode {
        depth: depth as u32,
        role: node.role.clone(),
        name: cut(&node.name),
        value: cut(&node.value),
        description: cut(&node.description),
        states: states.map(|(name, value)| (name.clone(), cut(value))).collect(),
    }
}

/// The tree of each frame that has been read.
struct Trees<'a> {
    scene: &'a Scene<'a>,
    nodes: Vec<ReadNode>,
    /// Places in `nodes`, by frame and element.
    places: HashMap<(usize, i64), usize>,
}

impl Trees<'_> {
    /// Adds a frame's nodes, and those of each inner frame where its element is.
    async fn add(&mut self, at: usize, tree: Vec<TreeNode>, depth: usize) -> Result<()> {
        let (scene, mut inner) = (self.scene, HashMap::new());
        let world = &scene.frames[at].world;
        for (child, frame) in scene.frames.iter().enumerate() {
            if let Some((_, index)) = frame.parent.filter(|(parent, _)| *parent == at)
                && let Some(element) = world.handle(SCAN, "frameAt", vec![index.into()]).await?
            {
                inner.insert(world.node_number(&element).await?, child);
            }
        }
        for node in tree {
            self.places.extend(node.element.map(|element| ((at, element), self.nodes.len())));
            self.nodes.push(read_node(&node, depth + node.depth));
            if let Some(&child) = node.element.and_then(|element| inner.get(&element)) {
                let tree = scene.frames[child].world.accessibility_tree(None).await?;
                Box::pin(self.add(child, tree, depth + node.depth + 1)).await?;
            }
        }
        Ok(())
    }

    /// Each stop as the tree has it. One that the tree lacks is silent: it has no role.
    async fn tab_order(&self, walk: &Walk) -> Result<Vec<ReadNode>> {
        let stop = async |(at, id): (usize, usize)| {
            let frame = &self.scene.frames[at];
            let element = frame.world.handle(SCAN, "elementAt", vec![id.into()]).await?.ok_or(Error::Gone)?;
            if let Some(place) = self.places.get(&(at, frame.world.node_number(&element).await?)) {
                let mut node = ReadNode { depth: 0, ..self.nodes[*place].clone() };
                node.states.remove("focused");
                return Ok::<_, Error>(Some(node));
            }
            let described = frame.describe_one(id).await?;
            Ok(described
                .in_scope
                .then(|| ReadNode { description: described.selector.join(" >> "), ..ReadNode::default() }))
        };
        Ok(try_join_all(walk.stops.iter().map(|one| stop(one.spot()))).await?.into_iter().flatten().collect())
    }
}

pub async fn read(
    scene: &Scene<'_>,
    request: &AnalyzeRequest,
    announcements: Vec<Announcement>,
    response: &mut AnalyzeResponse,
    deadline: Instant,
) -> Result<()> {
    let part = if request.selector.is_empty() { None } else { element::find(scene.page, &request.selector).await? };
    let at = part.as_ref().and_then(|(world, _)| scene.frames.iter().position(|frame| frame.world == *world));
    let at = at.unwrap_or_default();
    let mut trees = Trees { scene, nodes: Vec::new(), places: HashMap::new() };
    trees.add(at, scene.frames[at].world.accessibility_tree(part.as_ref().map(|(_, root)| root)).await?, 0).await?;

    // Last, since Tab may close what the steps opened.
    let walk = walk(scene, "Tab", Manner::TabOnly, deadline).await?;
    let tab_order = trees.tab_order(&walk).await?;
    if !walk.is_whole {
        let why =
            if walk.trap.is_some() { "Tab goes round these stops and never leaves them" } else { "it ran out of time" };
        add_gap(
            response,
            GapKind::EndedEarly.because(format!("The tab order stops before the end of the page: {why}.")),
        );
    }
    let mut nodes = trees.nodes;
    if nodes.len() > MAX_NODES {
        nodes.truncate(MAX_NODES);
        let message = format!("Only the first {MAX_NODES} nodes were read. Read the rest with selector.");
        add_gap(response, GapKind::BudgetReached.because(message));
    }
    response.reading = Some(Reading { nodes, tab_order, announcements });
    Ok(())
}
