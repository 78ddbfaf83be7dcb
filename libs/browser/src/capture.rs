//! Pictures of a page.

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide_cdp::cdp::browser_protocol::page::{CaptureScreenshotFormat, CaptureScreenshotParams, Viewport};
use serde::{Deserialize, Serialize};

use crate::{Error, Page, Result};

const JPEG_QUALITY: i64 = 80;

/// A rectangle in CSS pixels.
#[derive(Debug, Clone, Copy, PartialEq, Default, Deserialize, Serialize)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub fn right(&self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(&self) -> f64 {
        self.y + self.height
    }

    pub fn moved(self, x: f64, y: f64) -> Self {
        Self { x: self.x + x, y: self.y + y, ..self }
    }

    /// By `margin` on each side.
    pub fn grown(self, margin: f64) -> Self {
        Self { width: self.width + 2.0 * margin, height: self.height + 2.0 * margin, ..self.moved(-margin, -margin) }
    }

    /// The smallest that holds both.
    pub fn joined(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self { x, y, width: self.right().max(other.right()) - x, height: self.bottom().max(other.bottom()) - y }
    }

    /// Empty if they do not meet.
    pub fn shared(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        Self { x, y, width: (right - x).max(0.0), height: (bottom - y).max(0.0) }
    }

    /// The smallest area of whole pixels that holds it.
    pub fn in_whole_pixels(self) -> Self {
        let (x, y) = (self.x.floor(), self.y.floor());
        Self { x, y, width: self.right().ceil() - x, height: self.bottom().ceil() - y }
    }
}

impl Page {
    /// The viewport as PNG or JPEG.
    pub async fn screenshot(&self, jpeg: bool) -> Result<Vec<u8>> {
        self.capture(in_format(jpeg.then_some(JPEG_QUALITY))).await
    }

    /// The viewport, or that part of the document, as a PNG that is quick to make, for measuring.
    pub async fn pixels(&self, part: Option<Area>) -> Result<Vec<u8>> {
        let clip = part.map(|Area { x, y, width, height }| Viewport { x, y, width, height, scale: 1.0 });
        self.capture(CaptureScreenshotParams { clip, optimize_for_speed: Some(true), ..in_format(None) }).await
    }

    /// A part of the document, in view or not, as a JPEG of that quality, in CSS pixels.
    pub async fn picture(&self, Area { x, y, width, height }: Area, jpeg_quality: i64) -> Result<Vec<u8>> {
        self.capture(CaptureScreenshotParams {
            clip: Some(Viewport { x, y, width, height, scale: 1.0 / self.pixel_ratio() }),
            optimize_for_speed: Some(true),
            ..in_format(Some(jpeg_quality))
        })
        .await
    }

    async fn capture(&self, command: CaptureScreenshotParams) -> Result<Vec<u8>> {
        let image = self.session.call(command).await?.data;
        BASE64_STANDARD.decode(&image).map_err(|error| Error::Refused(error.to_string()))
    }
}

fn in_format(jpeg_quality: Option<i64>) -> CaptureScreenshotParams {
    let format = if jpeg_quality.is_some() { CaptureScreenshotFormat::Jpeg } else { CaptureScreenshotFormat::Png };
    CaptureScreenshotParams { format: Some(format), quality: jpeg_quality, ..CaptureScreenshotParams::default() }
}
