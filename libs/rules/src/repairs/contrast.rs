//! The nearest colour that has enough contrast.

use std::sync::LazyLock;

use csscolorparser::Color;
use regex::Regex;

use crate::colour::{self, Rgb, luminance};
use crate::{draft::Draft, markup::Element};

static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"#(?:[0-9a-fA-F]{6}|[0-9a-fA-F]{3})(?-u:\b)|rgb\([0-9, ]+\)").expect("valid"));
static EXPECTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[^0-9.,](3|4[.,]5|7)\s?:\s?1(?-u:\b)").expect("valid"));
static POINTS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([0-9]+(?:\.[0-9]+)?)pt").expect("valid"));

/// Steps of lightness, fine enough to reach every 8-bit shade.
const STEPS: u16 = 1020;

/// For normal text, then for large text.
type Ratios = (f64, f64);
pub const MINIMUM: Ratios = (4.5, 3.0);
pub const ENHANCED: Ratios = (7.0, 4.5);

pub fn on_plain_ground(draft: &mut Draft, ratios: Ratios) {
    recolour(draft, ratios);
}

/// One colour stands for the whole image or gradient, so only a backing in that colour makes the result certain.
pub fn on_uneven_ground(draft: &mut Draft, ratios: Ratios) {
    let Some(ground) = recolour(draft, ratios) else { return };
    if draft.root.is("text tspan") {
        return draft.note((
            "Check the colour against every part of the background.",
            "Vérifiez la couleur sur chaque partie du fond.",
        ));
    }
    if draft.root.is_void() || draft.root.is("select option textarea") || draft.root.contains(&Element::is_block) {
        draft.root.set_style("background", &forced(&hex(&ground)));
    } else {
        draft.close();
        draft.root.wrap_children(Element::new("span").with("style", &format!("background-color: {}", hex(&ground))));
    }
    draft.note((
        "The solid backing can go if the new colour stands out from every part of the background.",
        "Le fond uni peut être retiré si la nouvelle couleur se détache de chaque partie de l’arrière-plan.",
    ));
}

/// The colour changes in the state where it fails, not at rest.
pub fn on_focus(draft: &mut Draft) {
    let declarations = match Measure::read(draft.details, MINIMUM).map(|measure| measure.passing()) {
        Some((text, None)) => format!("color: {};", forced(&hex(&text))),
        Some((text, Some(ground))) => {
            format!("color: {}; background-color: {};", forced(&hex(&text)), forced(&hex(&ground)))
        }
        None => format!("color: {};", forced(&unknown_colour(draft))),
    };
    draft.css(&format!("&:hover, &:focus {{ {declarations} }}"));
}

/// The finding gives only the background, so the border is the nearest shade of it that stands out.
pub fn border(draft: &mut Draft) {
    let ground = COLOUR.find(draft.details).and_then(|found| found.as_str().parse().ok());
    let colour = ground.and_then(|ground| nearest(&ground, &ground, 3.0));
    let colour = colour.map_or_else(|| unknown_colour(draft), |colour| hex(&colour));
    draft.root.set_style("border", &forced(&format!("1px solid {colour}")));
}

/// Gives the background that the new colour passes on, if the finding has colours.
fn recolour(draft: &mut Draft, ratios: Ratios) -> Option<Color> {
    let Some(measure) = Measure::read(draft.details, ratios) else {
        let colour = unknown_colour(draft);
        draft.root.set_style("color", &forced(&colour));
        return None;
    };
    let (text, ground) = measure.passing();
    let root = &mut draft.root;
    let property = if root.is("text tspan") { "fill" } else { "color" };
    root.set_style(property, &forced(&hex(&text)));
    // The measured colour already has the element's opacity mixed in.
    root.remove_style("opacity");
    if root.get("class").is_some_and(|classes| classes.contains("opacity")) {
        root.set_style("opacity", &forced("1"));
    }
    if measure.is_shadow {
        root.set_style("text-shadow", &forced("none"));
    }
    if let Some(ground) = &ground {
        root.set_style("background-color", &forced(&hex(ground)));
    }
    let ground = ground.unwrap_or(measure.ground);
    let reached = (ratio(&text, &ground) * 100.0).floor() / 100.0;
    let (on, gives) = (draft.say(("on", "sur")), draft.say(("has a contrast of", "offre un contraste de")));
    draft.note_text(format!("{} {on} {} {gives} {reached}:1.", hex(&text), hex(&ground)));
    Some(ground)
}

/// The markup does not show whether the rule to beat is `!important`, as the utility classes of Bootstrap are.
fn forced(value: &str) -> String {
    format!("{value} !important")
}

fn unknown_colour(draft: &Draft) -> String {
    draft.todo(("colour with enough contrast against the background", "couleur assez contrastée avec le fond"))
}

struct Measure {
    text: Color,
    ground: Color,
    expected: f64,
    /// What stood out from the background was the text's shadow.
    is_shadow: bool,
}

impl Measure {
    /// Every locale gives the text's colour, then what is behind it. The Dutch one gives no expected ratio.
    fn read(details: &str, (normal, large): Ratios) -> Option<Self> {
        let mut colours = COLOUR.find_iter(details);
        let (text, ground) = (colours.next()?, colours.next()?);
        let (lead, rest) = (&details[..text.start()], &details[ground.end()..]);
        let stated = EXPECTED.captures(rest).and_then(|found| found[1].replace(',', ".").parse().ok());
        let points = POINTS.captures(rest).and_then(|found| found[1].parse().ok()).unwrap_or(0.0);
        let is_large = points >= 18.0 || points >= 14.0 && rest.contains("bold");
        let label = lead.rsplit('(').next().unwrap_or_default();
        Some(Self {
            text: text.as_str().parse().ok()?,
            ground: ground.as_str().parse().ok()?,
            expected: stated.unwrap_or(if is_large { large } else { normal }),
            is_shadow: label.contains("shadow") || label.contains("ombre"),
        })
    }

    /// The text's colour, and a new background if not even black or white would do on this one.
    fn passing(&self) -> (Color, Option<Color>) {
        if let Some(text) = nearest(&self.text, &self.ground, self.expected) {
            return (text, None);
        }
        let (black, white) = (Color::from_rgba8(0, 0, 0, 255), Color::from_rgba8(255, 255, 255, 255));
        let text = if luminance(channels(&self.text)) < luminance(channels(&self.ground)) { black } else { white };
        let ground = nearest(&self.ground, &text, self.expected);
        (text, ground)
    }
}

/// Only lightness changes. Each shade is rounded to 8 bits before it is judged.
fn nearest(colour: &Color, against: &Color, expected: f64) -> Option<Color> {
    let [hue, saturation, ..] = colour.to_hsla();
    let shades = (0..=STEPS).map(|step| {
        let [red, green, blue, _] =
            Color::from_hsla(hue, saturation, f32::from(step) / f32::from(STEPS), 1.0).to_rgba8();
        Color::from_rgba8(red, green, blue, 255)
    });
    let seen = colour.to_oklaba();
    let distance = |shade: &Color| shade.to_oklaba().iter().zip(seen).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
    shades.filter(|shade| ratio(shade, against) > expected).min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

fn ratio(one: &Color, other: &Color) -> f64 {
    colour::contrast(channels(one), channels(other))
}

fn channels(colour: &Color) -> Rgb {
    let [red, green, blue, _] = colour.to_rgba8().map(f64::from);
    [red, green, blue]
}

fn hex(colour: &Color) -> String {
    colour::hex(channels(colour))
}
