//! One picture of a page, and where its findings are on it.

use std::collections::BTreeMap;

use a11yfarm_browser::{Area, Result};
use a11yfarm_proto::{
    AnalyzeResponse, FrameInventory, Issue, Item, NoPicture, Observation, Rect, Screenshot, View, ViewKind,
};
use tokio::time::Instant;

use super::context::{Context, Outcome};
use crate::{
    album::{Album, Shot},
    scene::{Scene, calls},
};

const MAX_WIDTH: f64 = 2560.0;
const MAX_HEIGHT: f64 = 12_000.0;
/// Of the window, for what the page's own picture does not show.
const MAX_FURTHER_SHOTS: usize = 8;
pub const QUALITY: i64 = 55;

calls! {
    extent = "extent"() -> Area;
    sights_of = "sightsOf"(paths: Vec<&[String]>) -> Vec<std::result::Result<Area, String>>;
}

pub fn is_wanted(cx: &Context) -> bool {
    cx.policy.pictures && (!cx.response.issues.is_empty() || cx.policy.audit_type.is_some())
}

/// An audit crops its own items from the page's picture.
pub fn wants_the_rest(cx: &Context) -> bool {
    cx.policy.pictures && cx.policy.audit_type.is_none()
}

pub fn has_late_findings(cx: &Context) -> bool {
    wants_the_rest(cx) && cx.response.issues.iter().any(|issue| issue.rect.is_none() && issue.no_picture.is_none())
}

/// As much of it as one picture takes.
pub async fn whole_page(scene: &Scene<'_>) -> Result<Area> {
    let extent = scene.top().extent().await?;
    Ok(Area { width: extent.width.min(MAX_WIDTH), height: extent.height.min(MAX_HEIGHT), ..extent })
}

pub async fn run(cx: &mut Context<'_>) -> Result<Outcome> {
    let scene = cx.scene;
    let whole @ Area { width, height, .. } = whole_page(scene).await?;
    locate(scene, cx.response, Area { width, height, ..Area::default() }).await?;
    let data = scene.page.picture(whole, QUALITY).await?;
    let (mime_type, width, height) = ("image/jpeg".into(), width as u32, height as u32);
    let desktop = View { kind: ViewKind::Desktop.to_string(), jpeg: Vec::new(), height };
    cx.response.observed.iter_mut().for_each(|observed| observed.views.push(desktop.clone()));
    cx.response.screenshot = Some(Screenshot { mime_type, data, saved_to: None, width, height });
    Ok(Outcome::default())
}

/// Scrolls to the elements that the page's picture lacks, and to those that later stages found.
pub async fn take_the_rest(cx: &mut Context<'_>) -> Result<Outcome> {
    let (scene, AnalyzeResponse { issues, guided_tests, screenshot, .. }) = (cx.scene, &mut *cx.response);
    let may_show = |issue: &&mut Issue| {
        let is_elsewhere =
            matches!(issue.no_picture(), NoPicture::Unspecified | NoPicture::OutOfView | NoPicture::Covered);
        issue.rect.is_none() && is_elsewhere
    };
    let guided = guided_tests.values_mut().flat_map(|test| &mut test.issues);
    let mut wanted: Vec<_> = issues.iter_mut().chain(guided).filter(may_show).collect();
    // Only to learn which can be seen at all.
    locate_within(scene, &mut wanted, Area::default()).await?;
    wanted.retain(may_show);
    if wanted.is_empty() {
        return Ok(Outcome::default());
    }
    let mut album = Album::default();
    for _ in 0..MAX_FURTHER_SHOTS {
        let Some(first) = wanted.first().filter(|_| Instant::now() < cx.soft_end) else { break };
        scene.bring_into_view(&first.selector).await?;
        let shot = Shot::take(scene).await?;
        locate_within(scene, &mut wanted, shot.window).await?;
        let placed = wanted.iter().any(|issue| issue.rect.is_some()).then(|| album.add(shot, screenshot.as_ref()));
        for issue in wanted.iter_mut().filter(|issue| issue.rect.is_some()) {
            issue.rect = placed.as_ref().and_then(|placed| placed.as_ref()?.moved(issue.rect));
            issue.no_picture = issue.rect.is_none().then_some(NoPicture::OutOfView.into());
        }
        // What scrolling does not uncover lies over the whole page.
        let stays_covered = wanted.remove(0).no_picture() == NoPicture::Covered;
        wanted.retain(|issue| may_show(issue) && !(stays_covered && issue.no_picture() == NoPicture::Covered));
    }
    scene.put_back().await?;
    album.join(screenshot).await.map(|()| Outcome::default())
}

/// Places the findings and, in an audit, the inventory on a picture of `pictured` as it is now. What such a picture would
/// not show loses its place, so that no crop shows something else.
pub async fn locate(scene: &Scene<'_>, response: &mut AnalyzeResponse, pictured: Area) -> Result<()> {
    let AnalyzeResponse { issues, observed, .. } = response;
    let Some(Observation { findings, frames, .. }) = observed else {
        return locate_within(scene, &mut Vec::from_iter(issues), pictured).await;
    };
    // One that waits in a template has no place, and the selector of what holds it.
    let placed = findings.iter_mut().filter(|finding| finding.rect.is_some());
    locate_within(scene, &mut Vec::from_iter(issues.iter_mut().chain(placed)), pictured).await?;
    let mut items: BTreeMap<Vec<String>, Vec<&mut Item>> = BTreeMap::new();
    for FrameInventory { selector: frame, listings } in frames {
        for item in listings.iter_mut().flat_map(|listing| &mut listing.items).filter(|item| item.rect.is_some()) {
            items.entry([&frame[..], &item.selector].concat()).or_default().push(item);
        }
    }
    let places = places_within(scene, Vec::from_iter(items.keys().map(Vec::as_slice)), pictured).await?;
    for (same, place) in items.into_values().zip(places) {
        same.into_iter().for_each(|item| item.rect = place.ok());
    }
    Ok(())
}

/// Gives each issue its place in the document if a picture of `pictured` would show it now, or else the reason.
async fn locate_within(scene: &Scene<'_>, issues: &mut [&mut Issue], pictured: Area) -> Result<()> {
    let places = places_within(scene, issues.iter().map(|issue| &issue.selector[..]).collect(), pictured).await?;
    for (issue, place) in issues.iter_mut().zip(places) {
        (issue.rect, issue.no_picture) = (place.ok(), place.err().map(Into::into));
    }
    Ok(())
}

type Place = std::result::Result<Rect, NoPicture>;

async fn places_within(scene: &Scene<'_>, selectors: Vec<&[String]>, pictured: Area) -> Result<Vec<Place>> {
    let viewport = if selectors.is_empty() { return Ok(Vec::new()) } else { scene.top().viewport().await? };
    let mut places = vec![Err(NoPicture::Gone); selectors.len()];
    for (at, frame) in scene.frames.iter().enumerate() {
        let own = selectors.iter().map(|selector| scene.frame_of(selector)).zip(&mut places);
        let (paths, own): (Vec<_>, Vec<_>) =
            own.filter(|((of, _), _)| *of == at).map(|((_, path), place)| (path, place)).unzip();
        if own.is_empty() {
            continue;
        }
        let sights = frame.sights_of(paths).await?;
        let origin = scene.window(at).await?.moved(viewport.x, viewport.y);
        let in_sight = match at {
            0 => pictured,
            _ => frame_in_sight(scene, at).await?.moved(viewport.x, viewport.y).shared(pictured),
        };
        for (place, sight) in own.into_iter().zip(sights) {
            *place = sight.map_err(|why| NoPicture::from_name(&why).unwrap_or_default()).and_then(|area| {
                let shown = area.moved(origin.x, origin.y).shared(in_sight);
                let is_enough = |shown: f64, whole: f64| shown >= (whole / 2.0).min(24.0);
                let is_shown = is_enough(shown.width, area.width) && is_enough(shown.height, area.height);
                let Area { x, y, width, height } = shown.in_whole_pixels();
                if is_shown { Ok(Rect { x, y, width, height }) } else { Err(NoPicture::OutOfView) }
            });
        }
    }
    Ok(places)
}

/// The part of the top viewport's plane where an inner frame shows. It is empty if a pane hides the frame.
async fn frame_in_sight(scene: &Scene<'_>, mut at: usize) -> Result<Area> {
    let mut shown = scene.window(at).await?;
    while let Some((parent, _)) = scene.frames[at].parent {
        let (outer, origin) = (&scene.frames[parent], scene.window(parent).await?);
        let sight = outer.sights_of(vec![&scene.frames[at].selector[outer.selector.len()..]]).await?.pop();
        let area = sight.and_then(|sight| sight.ok()).unwrap_or_default();
        (shown, at) = (shown.shared(area.moved(origin.x, origin.y)), parent);
    }
    Ok(shown)
}
