//! One picture of a page, and where its findings are on it.

use a11yfarm_browser::{Area, Result};
use a11yfarm_proto::{Issue, Rect, Screenshot};

use super::context::{Context, Outcome};
use crate::scene::{Scene, calls};

const MAX_WIDTH: f64 = 2560.0;
const MAX_HEIGHT: f64 = 12_000.0;
pub const QUALITY: i64 = 55;

calls! {
    extent = "extent"() -> Area;
    areas_of = "areasOf"(paths: Vec<&[String]>) -> Vec<Option<Area>>;
}

pub fn is_wanted(cx: &Context) -> bool {
    cx.policy.pictures && (!cx.response.issues.is_empty() || cx.policy.audit_type.is_some())
}

pub async fn run(cx: &mut Context<'_>) -> Result<Outcome> {
    let scene = cx.scene;
    locate(scene, &mut cx.response.issues).await?;
    let extent = scene.top().extent().await?;
    let (width, height) = (extent.width.min(MAX_WIDTH), extent.height.min(MAX_HEIGHT));
    let data = scene.page.picture(Area { width, height, ..extent }, QUALITY).await?;
    let (mime_type, width, height) = ("image/jpeg".into(), width as u32, height as u32);
    cx.response.screenshot = Some(Screenshot { mime_type, data, saved_to: None, width, height });
    Ok(Outcome::default())
}

pub async fn locate(scene: &Scene<'_>, issues: &mut [Issue]) -> Result<()> {
    let viewport = scene.top().viewport().await?;
    for (at, frame) in scene.frames.iter().enumerate() {
        let mut own: Vec<_> = issues.iter_mut().filter(|issue| scene.frame_of(&issue.selector).0 == at).collect();
        let paths: Vec<_> = own.iter().map(|issue| scene.frame_of(&issue.selector).1).collect();
        let areas = frame.areas_of(paths).await?;
        let window = scene.window(at).await?;
        for (issue, area) in own.iter_mut().zip(areas) {
            let area = area.filter(|area| at == 0 || (area.y < window.height && area.x < window.width));
            let area = area.map(|area| area.moved(window.x + viewport.x, window.y + viewport.y));
            let area = area.filter(|area| area.right() > 0.0 && area.bottom() > 0.0 && area.y < MAX_HEIGHT);
            issue.rect =
                area.map(Area::in_whole_pixels).map(|Area { x, y, width, height }| Rect { x, y, width, height });
        }
    }
    Ok(())
}
