//! The names and values of ARIA attributes.

use std::sync::LazyLock;

use regex::Regex;

use super::names;
use crate::{
    draft::Draft,
    markup::{ELLIPSIS, Element},
    vocabulary::{VOCABULARY, listed, nearest},
};

static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"aria-[a-z0-9_-]+(=?)").expect("valid"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"-?[0-9]+(?:[.,][0-9]+)?").expect("valid"));

const NAMING: &str = "aria-label aria-labelledby aria-braillelabel aria-roledescription aria-brailleroledescription";

/// The element's attributes that `text` names. Those quoted with a value are at fault; others may only be advice.
fn named_in(text: &str, element: &Element) -> Vec<String> {
    let found: Vec<_> = NAME.find_iter(text).map(|found| found.as_str()).collect();
    let any_quoted = found.iter().any(|name| name.ends_with('='));
    let at_fault = found.iter().filter_map(|name| if any_quoted { name.strip_suffix('=') } else { Some(name) });
    let mut names: Vec<_> = at_fault.map(str::to_owned).collect();
    names.sort();
    names.dedup();
    names.retain(|name| element.has(name));
    names
}

fn kind_of(name: &str) -> Option<&'static str> {
    VOCABULARY.attributes.get(name.strip_prefix("aria-")?).map(String::as_str)
}

pub fn not_allowed(draft: &mut Draft) {
    let about_case = draft.details.lines().filter(|line| line.contains("lowercase")).collect::<String>();
    let root = &mut draft.root;
    for name in named_in(draft.details, root) {
        let value = root.get(&name).unwrap_or_default().to_owned();
        let role = root.role();
        let is_button = role == "button" || role.is_empty() && root.is("button");
        let is_link = role == "link" || role.is_empty() && root.is("a");
        let is_choice = listed("aria-checked aria-selected aria-pressed", &name) && listed("true false", &value);
        if about_case.contains(&name) && value != value.to_lowercase() {
            root.set(&name, &value.to_lowercase());
        } else if is_choice && is_button && name != "aria-pressed" && !root.has("aria-pressed") {
            root.replace(&name, "aria-pressed", &value);
        } else if is_choice && is_link && value == "true" && !root.has("aria-current") {
            root.replace(&name, "aria-current", &value);
        } else {
            root.remove(&name);
        }
    }
}

/// A name is worth keeping where a role can carry it: on an icon, or on a container.
pub fn prohibited(draft: &mut Draft) {
    let root = &mut draft.root;
    let named = named_in(draft.details, root);
    let is_named = root.whole("aria-label").is_some() || root.has("aria-labelledby");
    let can_take_role = is_named && !root.has("role") && (root.is("div span i") || root.name.contains('-'));
    if can_take_role && (draft.is_cut || root.contains(&Element::is_focusable)) {
        root.set("role", "group");
    } else if can_take_role && !root.text().contains(char::is_alphanumeric) {
        root.set("role", "img");
    } else if named.is_empty() {
        root.remove(NAMING);
    } else {
        root.remove(&named.join(" "));
    }
}

pub fn conditional(draft: &mut Draft) {
    if draft.root.is("input") {
        draft.root.remove("aria-checked");
    } else {
        draft.root.remove("aria-expanded aria-level aria-posinset aria-setsize");
    }
}

pub fn braille(draft: &mut Draft) {
    let root = &draft.root;
    if root.has("aria-brailleroledescription") && root.whole("aria-roledescription").is_none() {
        draft.root.remove("aria-brailleroledescription");
    }
    let root = &draft.root;
    if root.has("aria-braillelabel") && root.text().is_empty() && root.whole("aria-label").is_none() {
        draft.ask(if root.is("img") { "alt" } else { "aria-label" }, names::ITEM);
    }
}

pub fn misspelt(draft: &mut Draft) {
    let names = draft.root.attributes.iter().map(|attribute| attribute.name.clone());
    let unknown = |name: &String| {
        kind_of(name).is_none() && !name.ends_with(ELLIPSIS) && !listed("aria-dropeffect aria-grabbed", name)
    };
    for name in names.filter(unknown).collect::<Vec<_>>() {
        let Some(typed) = name.strip_prefix("aria-") else { continue };
        let value = draft.root.get(&name).unwrap_or_default().to_owned();
        let meant = nearest(typed, VOCABULARY.attributes.keys().map(String::as_str)).map(|it| format!("aria-{it}"));
        let is_role = typed == "role" && listed(&VOCABULARY.roles, &value);
        match meant.or(is_role.then(|| "role".into())).filter(|meant| !draft.root.has(meant)) {
            Some(meant) => {
                draft.root.replace(&name, &meant, &value);
                correct_value(draft, &meant);
            }
            None => draft.root.remove(&name),
        }
    }
}

pub fn invalid_value(draft: &mut Draft) {
    // This message lists the attributes that would help, not those at fault.
    if draft.details.contains("role=alert")
        && let Some(message) = draft.root.whole("aria-errormessage")
    {
        draft.root.describe_by(&message);
    }
    let lines = draft.details.lines().filter(|line| !line.contains("role=alert"));
    for name in named_in(&lines.collect::<Vec<_>>().join("\n"), &draft.root) {
        if kind_of(&name) == Some("<ids>") {
            repoint(draft, &name);
        }
    }
    for name in VOCABULARY.attributes.keys() {
        correct_value(draft, &format!("aria-{name}"));
    }
}

/// The finding is on the element that has the reference, or on the field that a label was meant for.
pub fn broken_reference(draft: &mut Draft) {
    if let Some(name) = named_in(draft.details, &draft.root).first() {
        return repoint(draft, name);
    }
    if draft.root.is("label") {
        return draft.ask("for", ("id of the field", "id du champ"));
    }
    match draft.quotations().next().filter(|id| !draft.root.has("id") && !id.ends_with('…')) {
        Some(id) => draft.root.set("id", id),
        None => super::forms::better_label(draft),
    }
}

/// Mends a reference that leads nowhere.
fn repoint(draft: &mut Draft, name: &str) {
    let typed = draft.root.get(name).unwrap_or_default();
    if typed.contains(['#', ',']) {
        let ids = typed.replace(['#', ','], " ").split_whitespace().collect::<Vec<_>>().join(" ");
        draft.root.set(name, &ids);
    } else {
        draft.ask(name, ("id of an element in the page", "id d’un élément de la page"));
    }
}

/// Leaves a valid value as it is.
fn correct_value(draft: &mut Draft, name: &str) {
    let (Some(kind), Some(typed)) = (kind_of(name), draft.root.get(name)) else { return };
    let typed = typed.trim().to_lowercase();
    let number = NUMBER.find(&typed).map(|found| found.as_str().replace(',', "."));
    let value = match kind {
        "<text>" | "<ids>" => return,
        _ if typed.is_empty() || typed == "undefined" && listed(kind, "true") => return,
        "<number>" if typed.parse::<f64>().is_ok_and(f64::is_finite) => return,
        "<number>" => number,
        "<integer>" => number.and_then(|number| whole_number(name, &number)),
        _ if typed.split_whitespace().all(|word| listed(kind, word)) && name == "aria-relevant" => return,
        _ if listed(kind, &typed) => return,
        _ => keyword(name, &typed, kind).map(str::to_owned),
    };
    let choices =
        if kind.starts_with('<') { draft.say(("a number", "un nombre")).into() } else { kind.replace(' ', ", ") };
    let value = value.unwrap_or_else(|| draft.placeholder(&choices));
    draft.root.set(name, &value);
}

fn whole_number(name: &str, number: &str) -> Option<String> {
    let number: i64 = number.split('.').next()?.parse().ok()?;
    let least = match name {
        "aria-colcount" | "aria-rowcount" | "aria-setsize" => -1,
        "aria-rowspan" => 0,
        _ => 1,
    };
    Some(number.max(least).to_string())
}

fn keyword(name: &str, typed: &str, keywords: &'static str) -> Option<&'static str> {
    let among = |choices: &str| keywords.split(' ').find(|keyword| listed(choices, keyword));
    if listed("yes 1 on oui vrai true open active", typed) || name.strip_prefix("aria-") == Some(typed) {
        return among("true polite list");
    }
    if listed("no 0 off non faux false closed none null", typed) {
        return among("false off none");
    }
    let completed = || keywords.split(' ').find(|keyword| typed.len() > 2 && keyword.starts_with(typed));
    nearest(typed, keywords.split(' ')).or_else(completed)
}

pub fn required(draft: &mut Draft) {
    let role = draft.root.role();
    let of_role = VOCABULARY.required_attributes.iter().filter(|(_, roles)| listed(roles, &role));
    let mut names: Vec<_> = of_role.map(|(name, _)| name.as_str()).collect();
    names.extend(NAME.find_iter(draft.details).map(|found| found.as_str()));
    for name in names {
        match kind_of(name) {
            _ if draft.root.get(name).is_some_and(|value| !value.trim().is_empty()) => {}
            Some("<ids>") => draft.ask(name, ("id of the element it controls", "id de l’élément contrôlé")),
            Some("<integer>" | "<number>") => draft.ask(name, ("a number", "un nombre")),
            Some(keywords) if listed(keywords, "false") => {
                draft.root.set(name, "false");
                draft.note(("Update the state whenever it changes.", "Mettez l’état à jour à chaque changement."));
            }
            _ => {}
        }
    }
}

/// The state that the finding names, or else the one that the role calls for.
pub fn state(draft: &mut Draft) {
    const STATES: &str = "aria-expanded aria-pressed aria-checked aria-selected";
    let mut named = NAME.find_iter(draft.details).map(|found| found.as_str().trim_end_matches('='));
    let role = draft.root.role();
    let name = named.find(|name| listed(STATES, name));
    let name = name.or_else(|| STATES.split(' ').find(|name| draft.root.has(name))).unwrap_or(match role.as_str() {
        "checkbox" | "switch" | "radio" | "menuitemcheckbox" | "menuitemradio" => "aria-checked",
        "tab" | "option" => "aria-selected",
        _ => "aria-expanded",
    });
    if !draft.root.has(name) {
        draft.root.set(name, "false");
    }
    let condition = draft.todo(("the real state, true or false", "l’état réel, true ou false"));
    draft.note(("Run this whenever the state changes.", "Exécutez ce code à chaque changement d’état."));
    draft.script(&format!("$element.setAttribute(\"{name}\", {condition});"));
}
