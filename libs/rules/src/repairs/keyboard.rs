//! Controls, the tab order and focus.

use super::names;
use crate::{
    draft::Draft,
    markup::{Element, Node},
    vocabulary::listed,
};

/// Puts a real button or link in place of something that only acts like one.
pub fn native_control(draft: &mut Draft) {
    let role = draft.root.role();
    let root = &mut draft.root;
    if root.is_native_control() {
        if listed("none presentation", &role) {
            root.remove("role");
        }
        return root.remove("tabindex");
    }
    if root.is("tr") {
        return draft.note((
            "Put the button or link in one of the row's cells.",
            "Placez le bouton ou le lien dans une cellule de la ligne.",
        ));
    }
    if !role.is_empty() && !listed("button link none presentation", &role) || root.contains(&Element::is_focusable) {
        root.set("tabindex", "0");
        return draft.note((
            "Give it the role that fits, and handle that role's keys, such as Enter and Space.",
            "Donnez-lui le rôle qui convient, et gérez les touches de ce rôle, comme Entrée et Espace.",
        ));
    }
    root.remove("role tabindex");
    let is_link = role == "link" || root.get("onclick").is_some_and(|code| code.contains("location"));
    let mut control = match is_link {
        true => Element::new("a").with("href", &draft.todo(("address", "adresse"))),
        false => Element::new("button").with("type", "button"),
    };
    let root = &mut draft.root;
    if root.is("div span a i b p") {
        root.attributes.extend(control.attributes);
        draft.rename(&control.name);
    } else {
        control.attributes.extend(root.attributes.iter().filter(|it| it.name == "onclick").cloned());
        root.remove("onclick");
        if root.is_void() || root.is("svg") {
            draft.wrap(control);
        } else {
            draft.close();
            draft.root.wrap_children(control);
        }
    }
    let is_named =
        |it: &Element| ["alt", "aria-label", "aria-labelledby", "title"].iter().any(|name| it.whole(name).is_some());
    if !draft.is_cut && draft.root.text().is_empty() && !is_named(&draft.root) && !draft.root.contains(&is_named) {
        names::control(draft, names::ACTION);
    }
}

/// Only what reacts to a click needs to be a control; the rest leaves the tab order.
pub fn focusable_without_role(draft: &mut Draft) {
    if draft.root.attributes.iter().any(|attribute| attribute.name.starts_with("on")) {
        return native_control(draft);
    }
    draft.root.remove("tabindex");
    draft.note((
        "If a script makes it a control, use a button.",
        "Si un script en fait une commande, utilisez un bouton.",
    ));
}

pub fn natural_order(draft: &mut Draft) {
    if draft.root.is_native_control() {
        draft.root.remove("tabindex");
    } else {
        draft.root.set("tabindex", "0");
    }
}

pub fn hidden_but_focusable(draft: &mut Draft) {
    if draft.is_cut && !draft.root.is_focusable() {
        draft.root.set("inert", "");
    }
    draft.root.walk(&mut |element| {
        if element.is_focusable() {
            element.set("tabindex", "-1");
        }
    });
    draft.note((
        "Undo this whenever the content is shown. If it is meant to be used now, expose it instead.",
        "Annulez ceci dès que le contenu s’affiche. S’il doit servir dès maintenant, cessez plutôt de le masquer.",
    ));
}

pub fn nested(draft: &mut Draft) {
    let mut outer = draft.root.clone();
    let inner = outer.extract(&Element::is_native_control);
    outer.elements_mut().for_each(|child| child.walk(&mut |it| it.remove("tabindex")));
    let is_only_a_shell = !inner.is_empty() && outer.text().is_empty() && !outer.has("aria-label");
    if is_only_a_shell {
        let root = &mut draft.root;
        root.remove("role tabindex type href aria-checked aria-selected aria-pressed aria-expanded");
        if root.is("a button") {
            draft.rename("span");
        }
    } else {
        draft.root = outer;
        draft.after.extend(inner.into_iter().map(Node::from));
    }
}

pub fn scrollable(draft: &mut Draft) {
    draft.root.set("tabindex", "0");
    if draft.root.is("div pre section") && !draft.root.has("role") {
        draft.root.set("role", "region");
        if !draft.root.has("aria-label") && !draft.root.has("aria-labelledby") {
            draft.ask("aria-label", names::REGION);
        }
    }
}

pub fn frame_in_tab_order(draft: &mut Draft) {
    if draft.root.is("iframe frame") {
        return draft.root.remove("tabindex");
    }
    draft.note((
        "In the page that embeds this document, remove tabindex=\"-1\" from the frame, as here.",
        "Dans la page qui intègre ce document, retirez tabindex=\"-1\" du cadre, comme ici.",
    ));
    let frame = Element::new("iframe").with("src", &draft.todo(("address", "adresse")));
    draft.before.push(frame.with("title", &draft.todo(names::CONTENT)).into());
}

pub fn skip_link_target(draft: &mut Draft) {
    let href = draft.root.whole("href").unwrap_or_default();
    let id = href.rsplit_once('#').map(|(_, id)| id).filter(|id| !id.is_empty()).unwrap_or("content");
    if !href.ends_with(id) {
        draft.root.set("href", "#content");
    }
    draft.note(("Give the link's target this id.", "Donnez cet id à la cible du lien."));
    let target = Element::new("div").with("id", id).with("tabindex", "-1");
    draft.after.push(target.holding(draft.existing_content()).into());
}

/// Two tones, so that one of them stands out on any background.
pub fn focus_ring(draft: &mut Draft) {
    for property in ["outline", "outline-style", "outline-width", "outline-color"] {
        draft.root.remove_style(property);
    }
    draft.css(
        "&:focus-visible {\n  outline: 2px solid #000 !important;\n  outline-offset: 2px;\n  \
         box-shadow: 0 0 0 6px #fff;\n}",
    );
}

pub fn hidden_tab_stop(draft: &mut Draft) {
    draft.root.set("tabindex", "-1");
    draft.note((
        "Restore the tab stop whenever the element is shown. A skip link must appear on focus instead.",
        "Rétablissez la tabulation dès que l’élément s’affiche. Un lien d’évitement doit plutôt apparaître au focus.",
    ));
}

pub fn focus_obscured(draft: &mut Draft) {
    let top = draft.todo(("height of the sticky header", "hauteur de l’en-tête fixe"));
    let bottom = draft.todo(("height of the sticky footer", "hauteur du pied de page fixe"));
    draft.css(&format!("html {{\n  scroll-padding-top: {top};\n  scroll-padding-bottom: {bottom};\n}}"));
}

pub fn acts_on_focus(draft: &mut Draft) {
    if let Some(code) = draft.root.whole("onfocus").filter(|_| !draft.root.has("onclick")) {
        if draft.root.is("input select textarea") || code.contains("blur") {
            draft.root.remove("onfocus");
        } else {
            draft.root.replace("onfocus", "onclick", &code);
        }
    }
}

/// The browser's modal dialog takes focus, keeps it, closes on Escape and gives it back.
pub fn native_dialog(draft: &mut Draft) {
    if draft.root.is_focusable() && !draft.root.has("tabindex") {
        draft.note(("Run this when the dialog closes.", "Exécutez ce code à la fermeture de la boîte de dialogue."));
        return draft.script("$element.focus();");
    }
    draft.root.remove("aria-modal open hidden aria-hidden tabindex");
    if draft.root.role() != "alertdialog" {
        draft.root.remove("role");
    }
    draft.rename("dialog");
    super::roles::dialog(draft);
    if !draft.root.contains(&|child| child.is("form") && child.get("method") == Some("dialog")) {
        let close = Element::new("button").saying(draft.say(("Close", "Fermer")));
        draft.root.children.push(Element::new("form").with("method", "dialog").holding(close).into());
    }
    draft.note((
        "Open it with showModal(): the browser then moves focus in, keeps it there, closes on Escape and returns focus.",
        "Ouvrez-la avec showModal() : le navigateur y place le focus, l’y retient, la ferme avec Échap et rend le focus.",
    ));
    let open = draft.todo(("the control that opens it", "la commande qui l’ouvre"));
    draft.script(&format!("{open}.addEventListener(\"click\", () => $element.showModal());"));
}

pub fn trap(draft: &mut Draft) {
    if draft.root.get("onblur").is_some_and(|code| code.contains("focus")) {
        return draft.root.remove("onblur");
    }
    draft.note((
        "Let Tab through in the key handler, as here, and do not take focus back when it leaves.",
        "Laissez passer Tab dans le gestionnaire de touches, comme ici, et ne reprenez pas le focus quand il part.",
    ));
    let keys = draft.todo(("the other keys", "les autres touches"));
    draft.script(&format!(
        "$element.addEventListener(\"keydown\", (event) => {{\n  if (event.key === \"Tab\") return;\n  {keys}\n}});"
    ));
}
