use proptest::prelude::*;

use crate::{fix, markup, seeded};

fn finding(text: &str, ground: &str, expected: f64) -> String {
    format!(
        "Element has insufficient color contrast of 1.5 (foreground color: {text}, background color: {ground}, \
         font size: 12.0pt (16px), font weight: normal). Expected contrast ratio of {expected}:1"
    )
}

/// WCAG's formula, written apart from the one under test.
fn ratio(one: u32, other: u32) -> f64 {
    let luminance = |colour: u32| {
        let channels = colour.to_be_bytes().map(|channel| f64::from(channel) / 255.0);
        let linear = channels.map(|it| if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) });
        0.05 + 0.2126 * linear[1] + 0.7152 * linear[2] + 0.0722 * linear[3]
    };
    (luminance(one) / luminance(other)).max(luminance(other) / luminance(one))
}

fn colour_after(label: &str, snippet: &str) -> Option<u32> {
    u32::from_str_radix(&snippet.split_once(label)?.1[..6], 16).ok()
}

#[test]
fn grey_on_white_becomes_the_lightest_grey_that_passes() {
    for (expected, grey) in [(3.0, "#949494"), (4.5, "#767676"), (7.0, "#595959")] {
        let mended = markup("color-contrast", "<p>Pale</p>", &finding("#aaaaaa", "#ffffff", expected));
        assert_eq!(mended, format!("<p style=\"color: {grey} !important\">Pale</p>"));
    }
}

#[test]
fn a_french_finding_is_read_too() {
    let details = "Le contraste est de 2,3 sur 100 % du texte (couleur d’avant plan : #aaaaaa, couleur d’arrière plan : \
                   #ffffff, mesurées sur la page affichée). Contraste attendu : 3:1";
    assert_eq!(
        markup("advanced/text-contrast", "<h1>Pale</h1>", details),
        "<h1 style=\"color: #949494 !important\"><span style=\"background-color: #ffffff\">Pale</span></h1>"
    );
}

#[test]
fn a_colour_that_fails_on_focus_changes_only_there() {
    let mended = fix("contrast-link-infocus-4.5-1", "<a id=\"go\">Go</a>", &finding("#aaaaaa", "#ffffff", 4.5));
    assert_eq!(mended, "<a id=\"go\">Go</a>\n<style>\n  #go:hover, #go:focus { color: #767676 !important; }\n</style>");
}

#[test]
fn without_colours_none_is_made_up() {
    assert!(markup("color-contrast", "<p>Pale</p>", "Low contrast").starts_with("<p style=\"color: [TODO: "));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_new_colour_passes_and_goes_no_further(
        text in 0..0x100_0000_u32,
        ground in 0..0x100_0000_u32,
        expected in prop::sample::select(&[3.0, 4.5, 7.0][..]),
    ) {
        prop_assume!(ratio(text, ground) < expected);
        let mended = markup("color-contrast", "<p>Pale</p>", &finding(&format!("#{text:06x}"), &format!("#{ground:06x}"), expected));
        let ground = colour_after("background-color: #", &mended).unwrap_or(ground);
        let reached = ratio(colour_after("\"color: #", &mended).unwrap(), ground);
        prop_assert!((expected..expected * 1.05).contains(&reached), "{reached} in {mended}");
    }
}
