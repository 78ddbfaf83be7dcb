//! Roles, and the parents and children that they need.

use super::{attributes, names};
use crate::{
    draft::Draft,
    markup::{Element, Node},
    vocabulary::{VOCABULARY, key_of, listed, nearest},
};

const LANDMARKS: &str = "banner complementary contentinfo main navigation region search";

/// Keeps a valid role, else takes the one that was meant, else lets the element be what it is.
pub fn invalid(draft: &mut Draft) {
    let typed = draft.root.get("role").unwrap_or_default().to_lowercase();
    let meant =
        |word| key_of(&VOCABULARY.role_synonyms, word).or_else(|| nearest(word, VOCABULARY.roles.split_whitespace()));
    let valid = typed.split_whitespace().find(|word| listed(&VOCABULARY.roles, word));
    let role = valid.or_else(|| meant(&typed)).or_else(|| typed.split_whitespace().take(8).find_map(meant));
    let root = &mut draft.root;
    // An element with a meaning of its own accepts few roles, and seldom needs one.
    let is_neutral =
        root.is("div span i svg section") || root.is("a") && role == Some("button") || root.name.contains('-');
    match role.filter(|role| is_neutral || listed("none presentation", role) || listed(WIDGET_PARTS, role)) {
        Some(role) => {
            root.set("role", role);
            attributes::required(draft);
        }
        None => root.remove("role"),
    }
}

const WIDGET_PARTS: &str = "combobox listbox menu menubar menuitem option switch tab tablist tree treeitem";

/// Moves the role to an element that may have it, or drops it.
pub fn not_allowed(draft: &mut Draft) {
    let role = draft.root.role();
    draft.root.remove("role");
    let (mut carrier, moved) = match role.as_str() {
        "button" if draft.root.is("h1 h2 h3 h4 h5 h6 li dt dd td th") => {
            (Element::new("button").with("type", "button"), "aria-expanded aria-controls aria-pressed onclick")
        }
        role if listed(LANDMARKS, role) => (Element::new("div").with("role", role), "aria-label aria-labelledby"),
        _ => return draft.root.remove("aria-checked aria-selected aria-modal"),
    };
    carrier.attributes.extend(draft.root.attributes.iter().filter(|it| listed(moved, &it.name)).cloned());
    draft.root.remove(moved);
    if carrier.is("button") {
        draft.close();
        draft.root.remove("tabindex");
        draft.root.wrap_children(carrier);
    } else {
        draft.wrap(carrier);
    }
}

pub fn presentation_conflict(draft: &mut Draft) {
    let root = &mut draft.root;
    if !root.is("img") || root.get("alt").is_some_and(|alt| !alt.is_empty()) {
        return root.remove("role");
    }
    if let Some(label) = root.whole("aria-label") {
        root.remove("role aria-label");
        return root.set("alt", &label);
    }
    let names = root.attributes.iter().map(|attribute| attribute.name.as_str());
    let aria: Vec<_> = names.filter(|name| name.starts_with("aria-") && *name != "aria-hidden").collect();
    root.remove(&format!("tabindex {}", aria.join(" ")));
}

pub fn required_children(draft: &mut Draft) {
    let role = draft.root.role();
    let Some(item) = key_of(&VOCABULARY.child_roles, &role) else { return };
    let root = &mut draft.root;
    // A list of links is navigation, which a menu role would only make harder to use.
    let is_navigation = item == "menuitem" && root.contains(&|it| it.is("a")) && !root.contains(&|it| it.has("role"));
    if is_navigation {
        return root.remove("role aria-orientation");
    }
    if root.elements().next().is_some() {
        return give_role(root, item);
    }
    let mut child = Element::new(if root.is("ul ol") { "li" } else { "div" });
    if root.is_empty() {
        child = child.saying(&draft.todo(names::ITEM));
    } else {
        child.children = std::mem::take(&mut root.children);
    }
    draft.note((
        "Give every item this role, and keep other content outside.",
        "Donnez ce rôle à chaque élément, et laissez tout autre contenu à l’extérieur.",
    ));
    draft.close();
    draft.root.children.push(child.into());
    give_role(&mut draft.root, item);
}

fn give_role(parent: &mut Element, role: &str) {
    let is_control = listed("menuitem option tab treeitem", role);
    for child in parent.elements_mut().filter(|child| !child.is("script style template")) {
        let own = child.role();
        if own.starts_with(role) || listed("group separator rowgroup gridcell columnheader rowheader", &own) {
            continue;
        }
        let holds_item = child.contains(&|it| it.role() == role || is_control && it.is_focusable());
        if holds_item && !child.is_native_control() {
            child.set("role", "none");
            child.remove("tabindex aria-label aria-labelledby");
            give_role(child, role);
        } else if is_control || !child.is_native_control() {
            child.set("role", role);
            if role == "row" {
                if child.elements().next().is_none() {
                    child.wrap_children(Element::new("span"));
                }
                give_role(child, "cell");
            }
        } else {
            let inner = std::mem::replace(child, Element::new("div").with("role", role));
            child.children.push(Node::Element(inner));
        }
    }
}

pub fn required_parent(draft: &mut Draft) {
    let mut role = draft.root.role();
    while let Some(parent) = key_of(&VOCABULARY.parent_roles, &role) {
        let mut wrapper = Element::new(if draft.root.is("li") { "ul" } else { "div" }).with("role", parent);
        if parent == "listbox" {
            wrapper.set("aria-label", &draft.todo(names::FIELD));
        }
        draft.wrap(wrapper);
        draft.note(super::structure::SHARED_PARENT);
        role = parent.into();
    }
}

pub fn dialog(draft: &mut Draft) {
    if !draft.root.is("dialog") {
        if draft.root.role() != "alertdialog" {
            draft.root.set("role", "dialog");
        }
        draft.root.set("aria-modal", "true");
    }
    if !draft.root.has("aria-label") && !draft.root.has("aria-labelledby") {
        names::dialog(draft);
    }
}
