//! Spacing, size, motion and sound.

use super::keyboard;
use crate::{draft::Draft, markup::Element};

pub fn overridable_spacing(draft: &mut Draft) {
    for property in ["line-height", "letter-spacing", "word-spacing"] {
        if let Some((value, _)) = draft.root.style(property).as_deref().and_then(|value| value.split_once('!')) {
            draft.root.set_style(property, value.trim());
        }
    }
}

pub fn larger_target(draft: &mut Draft) {
    if draft.root.is("a span") && draft.root.style("display").is_none() {
        draft.root.set_style("display", "inline-block");
    }
    draft.root.set_style("min-width", "24px");
    draft.root.set_style("min-height", "24px");
}

pub fn growing_box(draft: &mut Draft) {
    if let Some(height) = draft.root.style("height").filter(|height| height != "auto") {
        draft.root.set_style("min-height", &height);
    }
    draft.root.set_style("height", "auto");
    draft.root.set_style("max-height", "none");
    draft.root.set_style("overflow", "visible");
    wrap_lines(&mut draft.root);
}

pub fn narrower(draft: &mut Draft) {
    if draft.root.is("table") {
        draft.wrap(Element::new("div").with("style", "overflow-x: auto"));
        return keyboard::scrollable(draft);
    }
    draft.root.set_style("min-width", "0");
    draft.root.set_style("max-width", "100%");
    draft.root.set_style("box-sizing", "border-box");
    if !draft.root.is_void() {
        draft.root.set_style("flex-wrap", "wrap");
        wrap_lines(&mut draft.root);
    }
}

/// Half of the part that follows the window is kept.
pub fn zoomable_text(draft: &mut Draft) {
    let mut words = draft.details.split([' ', ',']);
    let share = words.find_map(|word| word.strip_suffix("vw")?.parse::<f32>().ok().filter(|share| share.is_normal()));
    let size = share.map_or_else(
        || draft.todo(("size in rem", "taille en rem")),
        |share| format!("calc(1rem + {}vw)", share / 2.0),
    );
    draft.root.set_style("font-size", &size);
}

fn wrap_lines(element: &mut Element) {
    element.set_style("white-space", if element.is("pre textarea") { "pre-wrap" } else { "normal" });
    element.set_style("overflow-wrap", "anywhere");
}

pub fn stop_motion(draft: &mut Draft) {
    if draft.root.is("video") {
        return draft.root.set("controls", "");
    }
    draft.root.set_style("animation", "none");
    draft.note((
        "To keep the motion, add a pause button instead.",
        "Pour garder le mouvement, ajoutez plutôt un bouton de pause.",
    ));
}

pub fn still(draft: &mut Draft, name: &str) {
    draft.root.remove("behavior direction loop scrollamount scrolldelay truespeed bgcolor hspace vspace width height");
    draft.rename(name);
}

pub fn no_autoplay(draft: &mut Draft) {
    if draft.root.is("audio video") {
        draft.root.remove("autoplay");
        draft.root.set("controls", "");
    }
}

pub fn captions(draft: &mut Draft) {
    let track = Element::new("track")
        .with("kind", "captions")
        .with("src", &draft.todo(("address of the WebVTT file", "adresse du fichier WebVTT")))
        .with("srclang", &draft.todo(("language code, such as en", "code de langue, comme fr")))
        .with("label", draft.say(("Captions", "Sous-titres")));
    draft.close();
    let children = &mut draft.root.children;
    let last_source = children.iter().rposition(|node| node.element().is_some_and(|child| child.is("source")));
    children.insert(last_source.map_or(0, |index| index + 1), track.into());
}
