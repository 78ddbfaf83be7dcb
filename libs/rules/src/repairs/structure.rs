//! Headings, lists and landmarks.

use super::names;
use crate::{
    draft::{Draft, Words},
    markup::{Element, Node},
};

pub const SHARED_PARENT: Words =
    ("Put its sibling items in the same container.", "Placez les éléments voisins dans le même conteneur.");
const LEVEL: Words = (
    "Check the level: at most one below the previous heading.",
    "Vérifiez le niveau : au plus un cran sous le titre précédent.",
);
const TERM: Words = ("the term", "le terme");
const DEFINITION: Words = ("its description", "sa description");

pub fn raise_heading(draft: &mut Draft) {
    let stated = draft.root.get("aria-level").and_then(|level| level.trim().parse::<u8>().ok());
    let tagged = draft.root.name.strip_prefix(['h', 'H']).and_then(|level| level.parse().ok());
    let level = stated.or(tagged).unwrap_or(2).clamp(2, 7) - 1;
    if stated.is_some() || tagged.is_none() {
        draft.root.set("aria-level", &level.to_string());
    } else {
        draft.rename(&format!("h{level}"));
    }
    draft.note(LEVEL);
}

pub fn real_heading(draft: &mut Draft) {
    if draft.root.is("p div span b strong font big") {
        draft.rename("h2");
    } else if draft.root.is("li td th dt dd") {
        draft.close();
        draft.root.wrap_children(Element::new("h2"));
    } else {
        draft.wrap(Element::new("h2"));
    }
    draft.note(LEVEL);
}

fn is_inert(node: &Node) -> bool {
    node.is_blank() || node.element().is_some_and(|child| child.is("script template style"))
}

pub fn only_items(draft: &mut Draft) {
    let mut children = Vec::<Node>::new();
    // Text and inline elements that follow each other make one item.
    let mut in_run = false;
    for mut node in std::mem::take(&mut draft.root.children) {
        let last_item = children.iter_mut().rev().find_map(|node| match node {
            Node::Element(item) if item.is("li") => Some(item),
            _ => None,
        });
        let is_sublist = node.element().is_some_and(|child| child.is("ul ol"));
        match (&mut node, last_item) {
            (Node::Element(child), _) if child.is("li") || child.is("div p") && !child.has("role") => {
                in_run = false;
                child.remove("role");
                if child.elements().any(|inner| inner.is("li")) && !child.is("li") {
                    children.append(&mut child.children);
                    continue;
                }
                if !child.is("li") {
                    child.rename("li");
                }
                children.push(node);
            }
            (Node::Element(child), _) if child.is("br") => in_run = false,
            (inert, _) if is_inert(inert) => {
                in_run = false;
                children.push(node);
            }
            (_, Some(item)) if in_run || is_sublist => item.children.push(node),
            _ => {
                in_run = true;
                children.push(Element::new("li").holding(node).into());
            }
        }
    }
    draft.root.children = children;
}

pub fn list_around(draft: &mut Draft) {
    draft.wrap(Element::new("ul"));
    draft.note(SHARED_PARENT);
    if draft.mentions(&["has a role", "sans un role"]) {
        draft.note((
            "If the parent is already a list, remove its role instead.",
            "Si le parent est déjà une liste, retirez plutôt son rôle.",
        ));
    }
}

pub fn description_list_around(draft: &mut Draft) {
    draft.wrap(Element::new("dl"));
    pair_terms(draft);
    draft.note(SHARED_PARENT);
}

pub fn pair_terms(draft: &mut Draft) {
    let (term, definition) = (draft.todo(TERM), draft.todo(DEFINITION));
    pair(&mut draft.root, &term, &definition);
}

fn pair(list: &mut Element, term: &str, definition: &str) {
    let (mut has_term, mut awaits_definition) = (false, false);
    for mut node in std::mem::take(&mut list.children) {
        match &mut node {
            inert if is_inert(inert) => {}
            Node::Element(group) if group.is("div") && group.contains(&|it| it.is("dt dd")) => {
                pair(group, term, definition);
            }
            Node::Element(child) if child.is("br hr") => continue,
            Node::Element(child) if child.is("dt") || !has_term && child.is("h2 h3 h4 h5 h6 b strong") => {
                child.remove("role");
                if !child.is("dt") {
                    child.rename("dt");
                }
                (has_term, awaits_definition) = (true, true);
            }
            _ => {
                if !has_term {
                    list.children.push(Element::new("dt").saying(term).into());
                }
                (has_term, awaits_definition) = (true, false);
                match &mut node {
                    Node::Element(child) if child.is("dd") => child.remove("role"),
                    Node::Element(child) if child.is("p div span li") => child.rename("dd"),
                    _ => node = Element::new("dd").holding(node).into(),
                }
            }
        }
        list.children.push(node);
    }
    if awaits_definition {
        list.children.push(Element::new("dd").saying(definition).into());
    }
}

pub fn demote_landmark(draft: &mut Draft) {
    draft.root.remove("role aria-label aria-labelledby");
    if draft.root.is("header footer main aside") {
        draft.rename("div");
    }
    draft.note((
        "If this is the page's real landmark, keep it, at the top level, and change the other one.",
        "S’il s’agit de la vraie zone de la page, gardez-la, au premier niveau, et modifiez l’autre.",
    ));
}

/// At the top level, what is no landmark at all would be a fault of its own.
pub fn landmark_to_region(draft: &mut Draft) {
    demote_landmark(draft);
    draft.rename("section");
    draft.ask("aria-label", names::REGION);
}

pub fn into_landmark(draft: &mut Draft) {
    let section = Element::new("section").with("aria-label", &draft.todo(names::REGION));
    draft.wrap(section);
    draft.note((
        "Better still, move it into the page's header, main, nav or footer.",
        "Mieux encore, déplacez-le dans le header, le main, le nav ou le footer de la page.",
    ));
}

pub fn unique_id(draft: &mut Draft) {
    match draft.root.whole("id") {
        Some(id) => draft.root.set("id", &format!("{id}-2")),
        None => draft.ask("id", ("an id used nowhere else", "un id utilisé nulle part ailleurs")),
    }
    draft.note((
        "Update the labels, ARIA attributes, links, styles and scripts that mean this element.",
        "Mettez à jour les étiquettes, attributs ARIA, liens, styles et scripts qui visent cet élément.",
    ));
}
