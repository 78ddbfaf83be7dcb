//! Two screenshots, to compare.

use a11yfarm_browser::{Error, Result};
use image::RgbImage;

/// Runs `work` on two screenshots, off the threads that serve other pages.
pub async fn compare<T: Send + 'static>(
    shots: [Vec<u8>; 2],
    work: impl FnOnce(&RgbImage, &RgbImage) -> T + Send + 'static,
) -> Result<T> {
    let decoded = move || {
        let [one, other] = shots.map(|png| image::load_from_memory(&png).map(|image| image.into_rgb8()));
        Ok(work(&one?, &other?))
    };
    let unreadable = |error: String| Error::Refused(format!("a screenshot is unreadable: {error}"));
    let outcome: image::ImageResult<T> =
        tokio::task::spawn_blocking(decoded).await.map_err(|error| unreadable(error.to_string()))?;
    outcome.map_err(|error| unreadable(error.to_string()))
}
