//! Text alternatives and accessible names.

use crate::{
    draft::{Draft, Words},
    markup::{Element, Node},
};

pub const IMAGE: Words = ("describe the image", "décrire l’image");
pub const ACTION: Words = ("name the action", "nommer l’action");
pub const DESTINATION: Words = ("name the destination", "nommer la destination");
pub const FIELD: Words = ("name the field", "nommer le champ");
pub const ITEM: Words = ("name this item", "nommer cet élément");
pub const CONTENT: Words = ("describe the content", "décrire le contenu");
pub const REGION: Words = ("name this region", "nommer cette zone");
pub const HEADING: Words = ("heading text", "texte du titre");
pub const HEADER: Words = ("name the row or column", "nommer la ligne ou la colonne");

/// Replaces whatever names the element now.
pub fn relabel(draft: &mut Draft, words: Words) {
    draft.root.remove("aria-labelledby");
    draft.ask("aria-label", words);
}

pub fn informative_image(draft: &mut Draft) {
    let root = &mut draft.root;
    root.remove("aria-hidden");
    if matches!(&*root.role(), "none" | "presentation") {
        root.remove("role");
    }
    if root.is("img area input") {
        root.remove("aria-label aria-labelledby");
        return draft.ask("alt", IMAGE);
    }
    if !root.has("role") {
        root.set("role", "img");
    }
    relabel(draft, IMAGE);
}

pub fn decorative_image(draft: &mut Draft) {
    let root = &mut draft.root;
    root.remove("title aria-label aria-labelledby aria-describedby role");
    if root.is("img") {
        root.set("alt", "");
    } else {
        root.set("aria-hidden", "true");
        root.extract(&|child| child.is("title desc"));
    }
}

pub fn image_map(draft: &mut Draft) {
    draft.root.replace("ismap", "usemap", "#destinations");
    let area = Element::new("area")
        .with("shape", "rect")
        .with("coords", &draft.todo(("coordinates", "coordonnées")))
        .with("href", &draft.todo(("address", "adresse")))
        .with("alt", &draft.todo(DESTINATION));
    draft.after.push(Element::new("map").with("name", "destinations").holding(area).into());
    draft.note((
        "Write one area for each destination, and remove the link around the image.",
        "Écrivez une zone par destination, et retirez le lien qui entoure l’image.",
    ));
}

/// Names a control that has no name: through its image, by the text that it hides, or with new words.
pub fn control(draft: &mut Draft, words: Words) {
    let (placeholder, text) = (draft.todo(words), draft.root.text());
    let root = &mut draft.root;
    // An empty element with a class or a style usually draws an icon, which visible text would spoil.
    let is_bare = root.is_empty() && !draft.is_cut && !root.is_void() && !root.has("class") && !root.has("style");
    let is_image = |child: &Element| child.is("img") && !child.has("role");
    let hides = root.contains(&|child| child.has("aria-hidden") || child.has("hidden") || child.has("style"));
    if is_bare {
        root.children.push(Node::text(&placeholder));
    } else if let Some(image) = root.find(&is_image).filter(|_| !hides) {
        image.set("alt", &placeholder);
    } else {
        // Ligatures of icon fonts, such as "arrow_back", and lone signs are no names.
        let is_words = text.chars().filter(|it| it.is_alphabetic()).count() > 2 && !text.contains('_');
        root.set("aria-label", if is_words { &text } else { &placeholder });
    }
}

/// Headings and header cells need words that everybody sees.
pub fn visible_text(draft: &mut Draft, words: Words) {
    let placeholder = draft.todo(words);
    if let Some(image) = draft.root.find(&|child| child.is("img")) {
        image.remove("role aria-hidden");
        return image.set("alt", &placeholder);
    }
    draft.close();
    draft.root.children.push(Node::text(&placeholder));
}

/// Replaces a name that says nothing, in the place that it comes from.
pub fn unhelpful(draft: &mut Draft) {
    let root = &draft.root;
    let words = if root.is("a area") || root.role() == "link" { DESTINATION } else { ACTION };
    let text = root.text();
    let is_button = root.get("type").is_some_and(|kind| ["button", "submit", "reset"].contains(&kind));
    let is_sign = text.chars().filter(|it| it.is_alphanumeric()).count() < 2;
    if root.is("dialog") || root.role().ends_with("dialog") {
        dialog(draft);
    } else if root.is("iframe frame") {
        draft.root.remove("aria-label aria-labelledby");
        draft.ask("title", CONTENT);
    } else if root.has("aria-label") || root.has("aria-labelledby") || is_sign && !text.is_empty() {
        // Voice control needs the visible words to stay in the name.
        let name = format!("{} {}", if is_sign { "" } else { &text }, draft.todo(words));
        draft.root.remove("aria-labelledby");
        draft.root.set("aria-label", name.trim());
    } else if root.is("area") || root.is("input") && root.get("type") == Some("image") {
        draft.ask("alt", words);
    } else if root.is("input") && is_button {
        draft.ask("value", words);
    } else if root.is("input select textarea") {
        super::forms::label(draft);
    } else if text.is_empty() {
        control(draft, words);
    } else {
        reword(draft, words);
    }
}

/// Replaces the element's words, and keeps its icons and the link that holds them.
pub fn reword(draft: &mut Draft, words: Words) {
    let mut placeholder = Some(Node::text(&draft.todo(words)).to_string());
    draft.root.remove("aria-label aria-labelledby");
    draft.root.edit_text(&mut |html| match html.trim() {
        "" => html.into(),
        _ => placeholder.take().unwrap_or_default(),
    });
    if placeholder.is_some() {
        visible_text(draft, words);
    }
}

pub fn namesake(draft: &mut Draft) {
    extend(draft, &draft.todo(("what sets this destination apart", "ce qui distingue cette destination")));
}

/// Adds words to a name that is right as far as it goes.
pub fn extend(draft: &mut Draft, words: &str) {
    if draft.root.has("aria-labelledby") {
        unhelpful(draft);
    }
    let root = &mut draft.root;
    match ["aria-label", "alt"].into_iter().find_map(|attribute| Some((attribute, root.whole(attribute)?))) {
        Some((attribute, name)) => root.set(attribute, &format!("{name} {words}")),
        None => draft.append(words),
    }
}

pub fn include_visible_text(draft: &mut Draft) {
    let text = Some(draft.root.text()).filter(|text| !text.is_empty());
    let text = text.unwrap_or_else(|| draft.todo(("the visible text", "le texte visible")));
    draft.root.remove("aria-labelledby");
    if let Some(label) = draft.root.get("aria-label").map(str::to_owned) {
        draft.root.set("aria-label", &format!("{text}, {label}"));
    }
}

pub fn dialog(draft: &mut Draft) {
    let id = format!("{}-title", draft.root.whole("id").unwrap_or_else(|| "dialog".into()));
    match draft.root.find(&|child| child.is("h1 h2 h3 h4 h5 h6") && !child.text().is_empty()) {
        Some(heading) => {
            let id = heading.whole("id").unwrap_or(id);
            heading.set("id", &id);
            draft.root.set("aria-labelledby", &id);
        }
        None => relabel(draft, ("name the dialog", "nommer la boîte de dialogue")),
    }
}
