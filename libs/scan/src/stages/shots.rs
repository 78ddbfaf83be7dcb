//! Screenshots, to compare.

use a11yfarm_browser::{Error, Result};
use image::RgbImage;

use crate::scene::{Scene, calls};

calls! {
    freeze = "freeze"() -> ();
    thaw = "thaw"() -> ();
}

/// Runs `work` on screenshots, off the threads that serve other pages.
pub async fn compare<T: Send + 'static, const N: usize>(
    shots: [Vec<u8>; N],
    work: impl FnOnce(&[RgbImage; N]) -> T + Send + 'static,
) -> Result<T> {
    let decoded = move || {
        let mut images = std::array::from_fn(|_| RgbImage::default());
        for (image, png) in images.iter_mut().zip(shots) {
            *image = image::load_from_memory(&png)?.into_rgb8();
        }
        Ok(work(&images))
    };
    let unreadable = |error: String| Error::Refused(format!("a screenshot is unreadable: {error}"));
    let outcome: image::ImageResult<T> =
        tokio::task::spawn_blocking(decoded).await.map_err(|error| unreadable(error.to_string()))?;
    outcome.map_err(|error| unreadable(error.to_string()))
}

/// The viewport, once the frame at `at` has drawn: one in another process does so in its own time.
pub async fn take(scene: &Scene<'_>, at: usize) -> Result<Vec<u8>> {
    if at > 0 {
        for _ in 0..2 {
            scene.frames[at].rest(crate::act::Patience::Glance).await?;
        }
    }
    scene.page.pixels().await
}
