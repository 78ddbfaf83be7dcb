//! The pictures of a page's states and scrolled panes. They go below the page's own, so that one picture shows every
//! finding.

use std::io::Cursor;

use a11yfarm_browser::{Area, Error, Result};
use a11yfarm_proto::{Rect, Screenshot};
use image::{ImageResult, Rgb, RgbImage, codecs::jpeg::JpegEncoder, imageops::replace};

use crate::{
    scene::Scene,
    stages::{picture::QUALITY, shots},
};

/// Browsers draw no taller canvas. States past it have no picture.
const MAX_HEIGHT: u32 = 30_000;
const GUTTER: u32 = 24;
const GUTTER_COLOUR: Rgb<u8> = Rgb([64, 64, 64]);

/// The window, as a state left it.
pub struct Shot {
    png: Vec<u8>,
    /// In the document.
    pub window: Area,
}

impl Shot {
    pub async fn take(scene: &Scene<'_>) -> Result<Self> {
        Ok(Self { png: shots::take(scene, 0).await?, window: scene.top().viewport().await? })
    }
}

/// Where a shot lies in the whole picture.
pub struct Placed {
    window: Area,
    top: f64,
}

impl Placed {
    /// From the document to the picture. None for what the shot does not show.
    pub fn moved(&self, rect: Option<Rect>) -> Option<Rect> {
        let Rect { x, y, width, height } = rect?;
        let shown = Area { x, y, width, height }.shared(self.window).moved(-self.window.x, self.top - self.window.y);
        let Area { x, y, width, height } = shown.in_whole_pixels();
        (shown.width * shown.height > 0.0).then_some(Rect { x, y, width, height })
    }

    pub fn whole(&self) -> Rect {
        Rect { x: 0.0, y: self.top, width: self.window.width, height: self.window.height }
    }
}

#[derive(Default)]
pub struct Album {
    /// Each with its top.
    pictures: Vec<(Vec<u8>, u32)>,
    size: (u32, u32),
}

impl Album {
    /// `page` is the page's own picture, if it has one.
    pub fn add(&mut self, Shot { png, window }: Shot, page: Option<&Screenshot>) -> Option<Placed> {
        if let Some(page) = page.filter(|_| self.pictures.is_empty()) {
            self.size = (page.width, page.height);
        }
        let top = if self.size.1 == 0 { 0 } else { self.size.1 + GUTTER };
        if top + window.height as u32 > MAX_HEIGHT {
            return None;
        }
        self.size = (self.size.0.max(window.width as u32), top + window.height as u32);
        self.pictures.push((png, top));
        Some(Placed { window, top: top.into() })
    }

    pub async fn join(self, page: &mut Option<Screenshot>) -> Result<()> {
        let (Self { mut pictures, size: (width, height) }, own) = (self, page.as_ref().map(|page| page.data.clone()));
        if pictures.is_empty() {
            return Ok(());
        }
        pictures.extend(own.map(|jpeg| (jpeg, 0)));
        let draw = move || -> ImageResult<Vec<u8>> {
            let (mut whole, mut jpeg) = (RgbImage::from_pixel(width, height, GUTTER_COLOUR), Cursor::new(Vec::new()));
            for (picture, top) in pictures {
                replace(&mut whole, &image::load_from_memory(&picture)?.into_rgb8(), 0, top.into());
            }
            JpegEncoder::new_with_quality(&mut jpeg, QUALITY as u8).encode_image(&whole)?;
            Ok(jpeg.into_inner())
        };
        let drawn = tokio::task::spawn_blocking(draw).await.map_err(|error| Error::Refused(error.to_string()))?;
        let data = drawn.map_err(|error| Error::Refused(error.to_string()))?;
        *page = Some(Screenshot { mime_type: "image/jpeg".into(), data, saved_to: None, width, height });
        Ok(())
    }
}
