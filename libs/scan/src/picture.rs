//! One picture of a page, and where its findings are on it.

use a11yfarm_browser::{Area, Result};
use a11yfarm_proto::{Issue, Rect, Screenshot};
use serde_json::json;

use crate::frame::{KIT, Scene};

const MAX_WIDTH: f64 = 2560.0;
const MAX_HEIGHT: f64 = 12_000.0;
const QUALITY: i64 = 55;

pub async fn take(scene: &Scene<'_>) -> Result<Screenshot> {
    let extent: Area = scene.top().call(KIT, "extent", json!([])).await?;
    let (width, height) = (extent.width.min(MAX_WIDTH), extent.height.min(MAX_HEIGHT));
    let data = scene.page.picture(Area { width, height, ..extent }, Some(QUALITY)).await?;
    Ok(Screenshot { mime_type: "image/jpeg".into(), data, saved_to: None, width: width as u32, height: height as u32 })
}

pub async fn locate(scene: &Scene<'_>, issues: &mut [Issue]) -> Result<()> {
    let viewport: Area = scene.top().call(KIT, "viewport", json!([])).await?;
    for (at, frame) in scene.frames.iter().enumerate() {
        let mut own: Vec<_> = issues.iter_mut().filter(|issue| scene.frame_of(&issue.selector).0 == at).collect();
        let paths: Vec<_> = own.iter().map(|issue| scene.frame_of(&issue.selector).1).collect();
        let areas: Vec<Option<Area>> = frame.call(KIT, "areasOf", json!([paths])).await?;
        let window = scene.window(at, false).await?;
        for (issue, area) in own.iter_mut().zip(areas) {
            let area = area.filter(|area| at == 0 || (area.y < window.height && area.x < window.width));
            let area = area.map(|area| area.moved(window.x + viewport.x, window.y + viewport.y));
            let area = area.filter(|area| area.right() > 0.0 && area.bottom() > 0.0 && area.y < MAX_HEIGHT);
            issue.rect =
                area.map(|area| area.with(area)).map(|Area { x, y, width, height }| Rect { x, y, width, height });
        }
    }
    Ok(())
}
