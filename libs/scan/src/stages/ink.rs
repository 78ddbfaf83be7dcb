//! The contrast of a text, from three screenshots: as it is, without it, and with blocks of its ink in its place.

use a11yfarm_browser::Area;
use a11yfarm_rules::colour::{Rgb, contrast};
use image::RgbImage;
use serde::Deserialize;

/// A character has at least this many pixels.
const MIN_PIXELS: usize = 6;
/// In any channel, between the ink that styles give and the ink that is drawn.
const MAX_TINT: f64 = 12.0;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Text {
    /// Its place among its frame's suspects.
    pub number: usize,
    pub lines: Vec<Area>,
    size: f64,
    /// Its colour and alpha, unless a filter, a fade or a gradient changes them.
    ink: Option<(Rgb, f64)>,
    has_shadow: bool,
    /// It may need no contrast, or be drawn otherwise for a visitor.
    is_doubtful: bool,
}

/// About one character.
#[derive(Clone)]
struct Slice {
    /// Leaving aside the extreme pixels.
    best: f64,
    worst: f64,
    foreground: Rgb,
    background: Rgb,
}

#[derive(Clone)]
pub struct Reading {
    slices: Vec<Slice>,
    has_shadow: bool,
    is_doubtful: bool,
}

pub struct Weakness {
    pub ratio: f64,
    /// Of its characters.
    pub share: f64,
    pub foreground: Rgb,
    pub background: Rgb,
    /// None if only a person can tell.
    pub confidence: Option<f64>,
}

impl Text {
    /// None if no letter of it shows.
    pub fn read(&self, shots: &[RgbImage; 3]) -> Option<Reading> {
        let step = (self.size * 0.6).max(4.0);
        let characters = self.lines.iter().flat_map(|line| {
            let lefts = (0..(line.width / step).ceil() as u32).map(move |at| line.x + f64::from(at) * step);
            lefts.map(move |x| Area { x, width: step.min(line.right() - x), ..*line })
        });
        let slices: Vec<_> = characters.filter_map(|area| slice(area, shots)).collect();
        // Something lies over it, such as the fade at the end of a teaser.
        let is_veiled = slices.iter().filter(|slice| self.is_tinted(slice)).count() * 2 > slices.len();
        let is_doubtful = self.is_doubtful || is_veiled;
        (!slices.is_empty()).then_some(Reading { slices, has_shadow: self.has_shadow, is_doubtful })
    }

    fn is_tinted(&self, Slice { foreground, background, .. }: &Slice) -> bool {
        let Some((colour, alpha)) = self.ink else { return false };
        (0..3).any(|at| (background[at] + (colour[at] - background[at]) * alpha - foreground[at]).abs() > MAX_TINT)
    }
}

fn slice(area: Area, [shown, bare, solid]: &[RgbImage; 3]) -> Option<Slice> {
    let span = |start: f64, end: f64, size: u32| start.max(0.0).round() as u32..(end.round() as u32).min(size);
    let mut inked = Vec::new();
    let mut last = (None, 0.0);
    for y in span(area.y, area.bottom(), shown.height()) {
        for x in span(area.x, area.right(), shown.width()) {
            let (behind, ink) = (bare.get_pixel_checked(x, y)?.0, solid.get_pixel_checked(x, y)?.0);
            if shown[(x, y)].0 == behind || ink == behind {
                continue;
            }
            if last.0 != Some((ink, behind)) {
                last = (Some((ink, behind)), contrast(ink.map(f64::from), behind.map(f64::from)));
            }
            inked.push((last.1, ink, behind));
        }
    }
    if inked.len() < MIN_PIXELS {
        return None;
    }
    inked.sort_by(|one, other| one.0.total_cmp(&other.0));
    let ((best, foreground, background), worst) = (inked[inked.len() * 9 / 10], inked[inked.len() / 10].0);
    Some(Slice { best, worst, foreground: foreground.map(f64::from), background: background.map(f64::from) })
}

impl Reading {
    pub fn is_sure(&self) -> bool {
        !self.is_doubtful
    }

    pub fn passes(&self, expected: f64) -> bool {
        self.slices.iter().all(|slice| slice.worst >= expected)
    }

    /// That of its weakest character.
    pub fn ratio(&self) -> f64 {
        self.slices.iter().map(|slice| slice.best).fold(f64::MAX, f64::min)
    }

    /// A character fails only if even its best pixels do.
    pub fn weakness(&self, expected: f64) -> Option<Weakness> {
        let mut weak: Vec<_> = self.slices.iter().filter(|slice| slice.best < expected).collect();
        weak.sort_by(|one, other| one.best.total_cmp(&other.best));
        let (typical, share) = (weak.get(weak.len() / 2)?, weak.len() as f64 / self.slices.len() as f64);
        let by_share = match share {
            0.5.. => 0.95,
            0.2.. if weak.len() > 1 => 0.8,
            _ if weak.len() > 2 => 0.6,
            _ => 0.4,
        };
        // Rounding may decide a near miss, and a shadow may outline the letters.
        let doubts = [typical.best > expected * 0.97, self.has_shadow].into_iter().filter(|doubt| *doubt).count();
        // So faint a text is a watermark, or not meant to be seen.
        let is_sure = !self.is_doubtful && typical.best >= 1.1;
        Some(Weakness {
            ratio: typical.best,
            share,
            foreground: typical.foreground,
            background: typical.background,
            confidence: is_sure.then_some(by_share - 0.15 * doubts as f64),
        })
    }
}
