//! Screenshots, to compare.

use std::io::Cursor;

use a11yfarm_browser::{Area, Error, Result};
use image::{
    ImageFormat, ImageReader, RgbImage,
    imageops::{FilterType, resize},
};

use crate::scene::{Scene, calls};

/// Of the viewport. The browser resizes its surface for a clip, which only a small one pays for.
const MAX_CLIPPED_SHARE: f64 = 0.7;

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

/// A part of the viewport. Encoding is most of a screenshot's cost, so a small one takes a third of the time.
pub struct Part<'a> {
    scene: &'a Scene<'a>,
    /// In the viewport, and in the document. None for the whole viewport.
    clip: Option<(Area, Area)>,
}

impl<'a> Part<'a> {
    /// One that holds what is in view of `wanted`, for as long as the page is not scrolled.
    pub async fn around(scene: &'a Scene<'a>, wanted: Area) -> Result<Self> {
        let viewport = scene.top().viewport().await?;
        let part = wanted.in_whole_pixels().shared(Area { x: 0.0, y: 0.0, ..viewport });
        let share = part.width * part.height / (viewport.width * viewport.height);
        // A clip of any other page would be moved, scaled or blended, or wait for a frame in another process.
        let is_plain =
            !scene.page.may_be_dense() && scene.frames.len() == 1 && viewport.x == 0.0 && viewport.y.fract() == 0.0;
        let is_worth_it = share > 0.0 && share < MAX_CLIPPED_SHARE;
        Ok(Self { scene, clip: (is_plain && is_worth_it).then(|| (part, part.moved(viewport.x, viewport.y))) })
    }

    /// Where an area of the viewport is on its screenshots.
    pub fn within(&self, area: Area) -> Area {
        self.clip.map_or(area, |(part, _)| area.moved(-part.x, -part.y))
    }

    /// Once the frame at `at` has drawn: one in another process does so in its own time.
    pub async fn take(&self, at: usize) -> Result<Vec<u8>> {
        let Self { scene, clip } = self;
        if at > 0 {
            for _ in 0..2 {
                scene.frames[at].rest(crate::act::Patience::Glance).await?;
            }
        }
        let png = scene.page.pixels(clip.map(|(_, in_document)| in_document)).await?;
        if scene.page.may_be_dense() { in_css_pixels(png, scene.top().viewport().await?).await } else { Ok(png) }
    }
}

/// The whole viewport.
pub async fn take(scene: &Scene<'_>, at: usize) -> Result<Vec<u8>> {
    Part { scene, clip: None }.take(at).await
}

/// Blending pixels would make up colours.
async fn in_css_pixels(png: Vec<u8>, viewport: Area) -> Result<Vec<u8>> {
    let (width, height) = (viewport.width as u32, viewport.height as u32);
    let size = ImageReader::with_format(Cursor::new(&png), ImageFormat::Png).into_dimensions();
    if size.is_ok_and(|size| size == (width, height)) {
        return Ok(png);
    }
    let resized = compare([png], move |[image]| {
        let mut png = Cursor::new(Vec::new());
        resize(image, width, height, FilterType::Nearest)
            .write_to(&mut png, ImageFormat::Png)
            .map(|()| png.into_inner())
    });
    resized.await?.map_err(|error| Error::Refused(error.to_string()))
}
