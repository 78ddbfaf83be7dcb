//! Contrast, as WCAG defines it.

/// Red, green and blue, each from 0 to 255.
pub type Rgb = [f64; 3];

pub fn luminance(colour: Rgb) -> f64 {
    let [red, green, blue] = colour
        .map(|channel| channel / 255.0)
        .map(|channel| if channel <= 0.04045 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) });
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

/// From 1 to 21.
pub fn contrast(one: Rgb, other: Rgb) -> f64 {
    let (one, other) = (luminance(one) + 0.05, luminance(other) + 0.05);
    one.max(other) / one.min(other)
}

pub fn hex(colour: Rgb) -> String {
    let [red, green, blue] = colour.map(|channel| channel.round() as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
