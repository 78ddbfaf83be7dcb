//! The source and the inventory of a pre-audit. `libs/rgaa` judges it.

use std::collections::BTreeMap;

use a11yfarm_browser::{Error, Result, TreeNode};
use a11yfarm_proto::{FrameInventory, GapKind, Item, Listing, Rect, Subject, Unlisted};
use serde::Deserialize;
use tokio::task::spawn_blocking;

use super::{
    context::{Context, Extent, Outcome},
    facts::{Audit, read_served},
    language,
};
use crate::{
    axe,
    finding::Element,
    scene::{Frame, calls},
};

const MAX_REPEATED: usize = 300;
const MAX_TREE_NODES: usize = 3000;
const TREE_NODES_PER_ITEM: usize = 40;

#[derive(Deserialize)]
struct Inventory {
    listings: Vec<Listed>,
    /// Of the parts that failed, whose subjects stay unknown.
    errors: Vec<String>,
}

#[derive(Deserialize)]
struct Listed {
    subject: Subject,
    count: u32,
    items: Vec<ListedItem>,
}

#[derive(Deserialize)]
pub struct ListedItem {
    #[serde(flatten)]
    element: Element,
    facts: BTreeMap<String, String>,
}

calls! {
    take_inventory = "takeInventory"(audit: &Audit, is_of_state: bool) -> Inventory;
    prose_of_page = "proseOfPage"() -> Option<(String, String)>;
}

pub async fn source(cx: &mut Context<'_>) -> Result<Outcome> {
    let unread = || Error::Refused("the browser did not keep it as text".to_owned());
    let source = cx.scene.page.source().await.ok_or_else(unread)?;
    // Megabytes of markup would hold up the lease's heartbeat.
    let (served, mut findings) = spawn_blocking(move || read_served(&source)).await.map_err(|_| unread())?;
    cx.known.served = Some(served);
    let rest = findings.split_off(findings.len().min(MAX_REPEATED));
    let counted = |first| Unlisted { count: rest.len() as u32, ..first };
    let unlisted =
        rest.first().map(|first| counted(Unlisted { rule: first.rule.clone(), key: first.key.clone(), count: 0 }));
    Ok(Outcome { findings, unlisted: Vec::from_iter(unlisted), ..Outcome::default() })
}

pub async fn take(cx: &mut Context<'_>) -> Result<Outcome> {
    let (scene, mut outcome) = (cx.scene, Outcome::default());
    for frame in &scene.frames {
        let (audit, inventory) = cx.in_frame(frame, &mut outcome.gaps, of_frame(cx, frame)).await?.unzip();
        cx.known.audits.push(audit);
        let Some(Inventory { listings, errors }) = inventory else { continue };
        let failed = |error| GapKind::Failed.because(format!("The RGAA inventory is incomplete: {error}."));
        outcome.gaps.extend(errors.iter().map(|error| failed(error).within(&frame.selector)));
        let listings = listings.into_iter().map(listing).collect();
        cx.observation().frames.push(FrameInventory { selector: frame.selector.clone(), listings });
    }
    if cx.extent < Extent::Page {
        return Ok(outcome);
    }
    let players = scene.page.players_created().map(|count| Listing::counted(Subject::PlayersCreated, count));
    add_to_top(cx, players);
    let prose = scene.top().prose_of_page().await?;
    let is_confirmed = prose.is_some_and(|(declared, prose)| language::confirms(&declared, &prose));
    let exempted = axe::exempted(scene.page, cx.request).await?;
    let exempted = exempted.iter().map(|(name, _)| Item::note([("name", name)])).collect();
    add_to_top(
        cx,
        [
            Listing::counted(Subject::TopLanguageConfirmed, is_confirmed.into()),
            Listing::of(Subject::TopExempted, exempted),
        ],
    );
    add_to_top(cx, of_tree(&scene.top().world.accessibility_tree(None).await?));
    Ok(outcome)
}

/// Nothing is added outside a pre-audit, or if the top frame has no inventory.
pub fn add_to_top(cx: &mut Context, listings: impl IntoIterator<Item = Listing>) {
    if let Some(top) = cx.response.observed.as_mut().and_then(|observation| observation.frames.first_mut()) {
        top.listings.extend(listings);
    }
}

async fn of_frame(cx: &Context<'_>, frame: &Frame) -> Result<(Audit, Inventory)> {
    let is_top = frame.parent.is_none();
    let audit = Audit {
        is_top,
        listeners: frame.world.listener_counts(&frame.document().await?).await?,
        headers: if is_top { cx.scene.page.document().headers } else { BTreeMap::new() },
        windows_opened: cx.known.windows_opened,
        served: cx.known.served.filter(|_| is_top),
    };
    let inventory = frame.take_inventory(&audit, cx.extent < Extent::Page).await?;
    Ok((audit, inventory))
}

impl From<ListedItem> for Item {
    fn from(ListedItem { element: Element { selector, html, rect, .. }, facts }: ListedItem) -> Self {
        let rect = rect.map(|it| Rect { x: it.x, y: it.y, width: it.width, height: it.height });
        Self { selector, html, rect, facts }
    }
}

fn listing(Listed { subject, count, items }: Listed) -> Listing {
    Listing { subject: subject.into(), count, items: items.into_iter().map(Item::from).collect() }
}

fn of_tree(nodes: &[TreeNode]) -> [Listing; 2] {
    let line = |TreeNode { depth, role, name, .. }: &TreeNode| {
        let name = if name.is_empty() { String::new() } else { format!(" {name:.200?}") };
        format!("{}{role}{name}", "  ".repeat(*depth))
    };
    let mut lines: Vec<_> = nodes.iter().take(MAX_TREE_NODES).map(line).collect();
    lines.extend((nodes.len() > MAX_TREE_NODES).then(|| "…".to_owned()));
    let parts = lines.chunks(TREE_NODES_PER_ITEM).map(|part| Item::note([("tree", &part.join("\n"))]));
    // The glyph of an icon font is no name.
    let is_blank = |one: char| one.is_whitespace() || matches!(one, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..);
    let nameless = nodes.iter().filter(|node| node.role == "button" && node.name.chars().all(is_blank)).count();
    [
        Listing::of(Subject::AccessibilityTree, parts.collect()),
        Listing::counted(Subject::TreeButtonNameless, nameless as u32),
    ]
}
