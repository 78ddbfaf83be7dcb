//! The pictures of an audited page under other conditions. That of the desktop is the page's own.

use std::{collections::HashSet, io::Cursor};

use a11yfarm_browser::{Area, Error, Result};
use a11yfarm_proto::{View, ViewKind};
use image::{ImageResult, Rgb, RgbImage, codecs::jpeg::JpegEncoder, imageops::replace};
use tokio::{task::spawn_blocking, time::Instant};

use super::{
    context::{Context, Outcome},
    picture::{QUALITY, whole_page},
};
use crate::{act::Patience, scene::calls};

/// The sheet of focus states has a cell for each kind of control.
const MAX_CELLS: usize = 18;
const COLUMNS: u32 = 3;
const CELL: (u32, u32) = (400, 110);
/// Around a control, for its ring to show, and between cells.
const MARGIN: u32 = 12;
const SHEET_QUALITY: u8 = 80;

calls! {
    restyle_as = "restyleAs"(view: ViewKind) -> ();
    remove_styles = "removeStyles"() -> ();
}

pub fn is_wanted(cx: &Context) -> bool {
    cx.policy.audit_type.is_some()
}

/// The page as it is now.
pub async fn picture(cx: &mut Context<'_>, kind: ViewKind) -> Result<Outcome> {
    let area = whole_page(cx.scene).await?;
    let jpeg = cx.scene.page.picture(area, QUALITY).await?;
    cx.observation().views.push(View { kind: kind.to_string(), jpeg, height: area.height as u32 });
    Ok(Outcome::default())
}

/// Last of all, since the page's scripts see these styles.
pub async fn restyled(cx: &mut Context<'_>) -> Result<Outcome> {
    let (scene, (width, height)) = (cx.scene, cx.request.viewport());
    scene.resize(width, height).await?;
    for kind in [ViewKind::Spaced, ViewKind::Unstyled] {
        scene.top().restyle_as(kind).await?;
        let taken = picture(cx, kind).await;
        scene.top().remove_styles().await?;
        taken?;
    }
    Ok(Outcome::default())
}

/// The first control of each kind, focused, in the order of the Tab key.
pub async fn focus_sheet(cx: &mut Context<'_>) -> Result<Outcome> {
    let (scene, top) = (cx.scene, cx.scene.top());
    let stops = cx.known.walk.as_ref().map(|walk| walk.stops_in(0)).unwrap_or_default();
    let (mut met, mut cells) = (HashSet::new(), Vec::new());
    for (id, kind) in stops.iter().copied().zip(top.kinds_of(stops.clone()).await?) {
        if !met.insert(kind) || cells.len() == MAX_CELLS || Instant::now() >= cx.soft_end {
            continue;
        }
        top.show_unfocused(id).await?;
        scene.tab_to(0, Some(id)).await?;
        top.rest(Patience::Glance).await?;
        let Some(place) = top.place_of_focus(id).await?.filter(|place| !place.is_hidden) else { continue };
        let window = top.viewport().await?;
        let around = place.area.moved(window.x, window.y).grown(MARGIN.into());
        let (width, height) = (around.width.min(CELL.0.into()), around.height.min(CELL.1.into()));
        let area = Area { width, height, ..around }.shared(window).in_whole_pixels();
        if area.width * area.height > 0.0 {
            cells.push(scene.page.picture(area, SHEET_QUALITY.into()).await?);
        }
    }
    scene.put_back().await?;
    if !cells.is_empty() {
        let drawn = spawn_blocking(move || sheet(&cells)).await.map_err(|error| Error::Refused(error.to_string()))?;
        cx.observation().views.push(drawn.map_err(|error| Error::Refused(error.to_string()))?);
    }
    Ok(Outcome::default())
}

fn sheet(cells: &[Vec<u8>]) -> ImageResult<View> {
    let (step_x, step_y) = (CELL.0 + MARGIN, CELL.1 + MARGIN);
    let height = (cells.len() as u32).div_ceil(COLUMNS) * step_y + MARGIN;
    let mut sheet = RgbImage::from_pixel(COLUMNS * step_x + MARGIN, height, Rgb([128, 128, 128]));
    for (place, cell) in (0..).zip(cells) {
        let (x, y) = (place % COLUMNS * step_x + MARGIN, place / COLUMNS * step_y + MARGIN);
        replace(&mut sheet, &image::load_from_memory(cell)?.into_rgb8(), x.into(), y.into());
    }
    let mut jpeg = Cursor::new(Vec::new());
    JpegEncoder::new_with_quality(&mut jpeg, SHEET_QUALITY).encode_image(&sheet)?;
    Ok(View { kind: ViewKind::Focus.to_string(), jpeg: jpeg.into_inner(), height })
}
