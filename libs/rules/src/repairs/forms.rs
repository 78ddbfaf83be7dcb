//! Labels, groups and the purpose of fields.

use super::names::{self, FIELD};
use crate::{
    draft::{Draft, Words},
    markup::{Element, Node},
    vocabulary::{VOCABULARY, key_of, listed, nearest},
};

pub fn label(draft: &mut Draft) {
    let text = draft.root.whole("title").unwrap_or_else(|| draft.todo(FIELD));
    label_with(draft, &text);
}

/// A placeholder with figures or an address in it is an example, not a name.
pub fn label_from_placeholder(draft: &mut Draft) {
    let is_name = |text: &String| !text.contains(|it: char| it.is_ascii_digit() || "@/:.".contains(it));
    let text = draft.root.whole("placeholder").filter(is_name).unwrap_or_else(|| draft.todo(FIELD));
    label_with(draft, &text);
}

pub fn better_label(draft: &mut Draft) {
    if draft.root.has("aria-label") {
        return draft.ask("aria-label", FIELD);
    }
    draft.root.remove("aria-labelledby");
    draft.note(("This label replaces the present one.", "Cette étiquette remplace l’actuelle."));
    label_with(draft, &draft.todo(FIELD));
}

fn label_with(draft: &mut Draft, text: &str) {
    if draft.mentions(&["that is hidden", "qui est masqué"]) {
        draft.note(("This label replaces the hidden one.", "Cette étiquette remplace celle qui est masquée."));
    }
    let follows = matches!(draft.root.get("type"), Some("checkbox" | "radio"));
    // Wrapping needs no new id, which could clash with one that the snippet does not show.
    match draft.root.whole("id") {
        Some(id) => {
            let side = if follows { &mut draft.after } else { &mut draft.before };
            side.push(Element::new("label").with("for", &id).saying(text).into());
        }
        None if follows => {
            draft.wrap(Element::new("label"));
            draft.root.children.push(Node::text(&format!(" {text}")));
        }
        None => draft.wrap(Element::new("label").saying(&format!("{text} "))),
    }
}

pub fn single_label(draft: &mut Draft) {
    draft.note(("Merge the field's labels into this one.", "Réunissez les étiquettes du champ dans celle-ci."));
    label(draft);
}

/// The finding is on the group if there is one, and else on its first button.
pub fn group(draft: &mut Draft) {
    const QUESTION: Words = ("the question or subject", "la question ou le sujet");
    let legend = Element::new("legend").saying(&draft.todo(QUESTION));
    if draft.root.is("fieldset") {
        draft.close();
        draft.root.children.retain(|node| !node.element().is_some_and(|child| child.is("legend")));
        draft.root.children.insert(0, legend.into());
    } else if draft.root.is("input") {
        draft.wrap(Element::new("fieldset").holding(legend));
        draft.note((
            "Put all the buttons of this question in the fieldset, each with its label.",
            "Placez dans le fieldset tous les boutons de cette question, chacun avec son étiquette.",
        ));
    } else {
        names::relabel(draft, QUESTION);
    }
}

/// The finding is on the message if there is one, and else on the field.
pub fn error_message(draft: &mut Draft) {
    const ERROR: Words = ("what is wrong, and how to correct it", "ce qui ne va pas, et comment le corriger");
    if draft.root.is("input select textarea") {
        let name = draft.root.whole("id").or_else(|| draft.root.whole("name")).unwrap_or_else(|| "field".into());
        let id = format!("{}-error", name.replace(char::is_whitespace, "-"));
        draft.root.describe_by(&id);
        draft.after.push(Element::new("p").with("id", &id).saying(&draft.todo(ERROR)).into());
    } else if draft.root.has("aria-hidden") {
        draft.root.remove("aria-hidden");
    } else {
        names::reword(draft, ERROR);
    }
}

/// The handler's code moves to the button, and its `this` is still the field.
pub fn wait_for_button(draft: &mut Draft) {
    let Some(code) = draft.root.whole("onchange").or_else(|| draft.root.whole("onclick")) else { return };
    draft.root.remove("onchange onclick");
    let button = Element::new("button").saying(draft.say(("Apply", "Valider")));
    draft.after.push(match code.contains("submit") {
        true => button.with("type", "submit").into(),
        false => {
            let call = format!("(function () {{ {code} }}).call(this.previousElementSibling)");
            button.with("type", "button").with("onclick", &call).into()
        }
    });
}

/// The finding quotes the label, then the token.
pub fn purpose(draft: &mut Draft) {
    let stated = draft.details.rsplit_once("autocomplete=\"").and_then(|(_, rest)| rest.split('"').next());
    match stated.filter(|token| listed(&VOCABULARY.autocomplete, token)) {
        Some(token) => draft.root.set("autocomplete", token),
        // One element does not tell a login from a sign-up.
        None if draft.root.get("type").is_some_and(|kind| kind.eq_ignore_ascii_case("password")) => {
            draft.ask("autocomplete", ("current-password or new-password", "current-password ou new-password"));
        }
        None => {
            draft.root.remove("autocomplete");
            autocomplete(draft);
        }
    }
}

pub fn autocomplete(draft: &mut Draft) {
    let typed = draft.root.get("autocomplete").unwrap_or_default().to_lowercase();
    let words: Vec<_> = typed.split([' ', '\t', '\n', ',']).filter(|word| !word.is_empty()).collect();
    let named = || ["name", "id", "type"].into_iter().find_map(|name| field_name(draft.root.get(name)?, false));
    let field = field_name(&typed, true).or_else(|| words.iter().rev().find_map(|word| field_name(word, true)));
    let Some(field) = field.or_else(named) else {
        return draft.ask("autocomplete", ("autocomplete token, such as email", "valeur autocomplete, comme email"));
    };
    let among = |list: &'static str| words.iter().find_map(|word| nearest(word, list.split(' ')));
    let is_contact = field.starts_with("tel") || listed("email impp", field);
    let tokens = [
        words.iter().copied().find(|word| word.starts_with("section-")),
        among("shipping billing"),
        among("home work mobile fax pager").filter(|_| is_contact),
        Some(field),
        among("webauthn"),
    ];
    let value = if field == "off" { field.into() } else { tokens.into_iter().flatten().collect::<Vec<_>>().join(" ") };
    draft.root.set("autocomplete", &value);
}

fn field_name(word: &str, may_be_misspelt: bool) -> Option<&'static str> {
    let letters = word.to_lowercase().replace(['-', '_', ' '], "");
    let mut fields = VOCABULARY.autocomplete.split_whitespace();
    key_of(&VOCABULARY.autocomplete_synonyms, &letters).or_else(|| match may_be_misspelt {
        true => nearest(word, fields),
        false => fields.find(|field| field.replace('-', "") == letters),
    })
}
