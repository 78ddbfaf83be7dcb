//! An element in words: what it is, where on the page, and what was measured of it.

use std::{collections::HashMap, sync::LazyLock};

use a11yfarm_rgaa::{Locale, Text, judge::Item};
use serde::Deserialize;

use crate::words::{one_line, quoted};

const MAX_NAME_CHARACTERS: usize = 60;
/// By which an element's own text is told from its neighbour's.
const OPENING_CHARACTERS: usize = 12;
/// The others quote the page, whose "true" or "lost" is not ours to translate.
const OWN_VALUES: &str = "hidden ignored controls autoplay required tagged documentTitle documentLanguage trouble side \
    gesture focusAfter announced newWindow";

#[derive(Deserialize)]
struct Vocabulary {
    names: HashMap<String, Text>,
    values: HashMap<String, Text>,
}

static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| toml::from_str(include_str!("../data/facts.toml")).expect("the tests read the same file"));

/// A fact's name and value as a reader is told them. None if it is for the program alone.
pub fn told<'a>(key: &str, value: &'a str, locale: Locale) -> Option<(&'static str, &'a str)> {
    let name = VOCABULARY.names.get(key).filter(|_| !value.trim().is_empty())?.get(locale);
    let own = VOCABULARY.values.get(value).filter(|_| OWN_VALUES.split(' ').any(|own| own == key));
    Some((name, own.map_or(value, |word| word.get(locale))))
}

/// Those that [`place`] does not tell already.
pub fn measured(item: &Item, locale: Locale) -> impl Iterator<Item = (&'static str, &str)> {
    let facts = item.facts.iter().filter(|(key, _)| !["zone", "heading", "near"].contains(&key.as_str()));
    let english = item.facts.get(Item::FINDING_IN_ENGLISH).filter(|_| locale == Locale::En);
    facts.filter_map(move |(key, value)| told(key, english.filter(|_| key == "finding").unwrap_or(value), locale))
}

pub fn tag(item: &Item) -> &str {
    item.html.trim_start_matches('<').split([' ', '>', '/', '\n']).next().unwrap_or_default()
}

pub fn noun(item: &Item, locale: Locale) -> String {
    let (fr, en) = match tag(item) {
        "a" | "area" => ("le lien", "the link"),
        "button" | "summary" => ("le bouton", "the button"),
        "input"
            if ["submit", "button", "reset", "image"]
                .iter()
                .any(|kind| item.html.contains(&format!("type=\"{kind}"))) =>
        {
            ("le bouton", "the button")
        }
        "input" | "textarea" => ("le champ", "the field"),
        "select" => ("la liste de choix", "the list of options"),
        "fieldset" => ("le regroupement", "the group"),
        "img" | "svg" | "canvas" => ("l’image", "the image"),
        "iframe" | "frame" => ("le cadre", "the frame"),
        "video" | "audio" | "object" | "embed" => ("le média", "the media"),
        "table" => ("le tableau", "the table"),
        "td" | "th" => ("la cellule", "the cell"),
        "ul" | "ol" | "dl" => ("la liste", "the list"),
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => ("le titre", "the heading"),
        "p" | "span" | "small" | "strong" | "b" | "em" | "li" | "label" => ("le texte", "the text"),
        "html" | "body" | "title" | "" => ("la page", "the page"),
        other => return locale.pick(format!("l’élément <{other}>"), format!("the <{other}> element")),
    };
    locale.pick(fr, en).to_owned()
}

pub fn is_around_content(item: &Item) -> bool {
    ["banner", "navigation", "contentinfo", "search"].iter().any(|role| item.fact("zone").starts_with(role))
}

/// Such as « dans le pied de page ». A landmark's own name quotes the page.
pub fn zone(item: &Item, may_quote: bool, locale: Locale) -> Option<String> {
    let (role, name) = item.fact("zone").split_once(' ').unwrap_or((item.fact("zone"), ""));
    let zone = match role {
        "banner" => locale.pick("dans l’en-tête", "in the header"),
        "navigation" => locale.pick("dans le menu", "in the menu"),
        "main" => locale.pick("dans le contenu principal", "in the main content"),
        "contentinfo" => locale.pick("dans le pied de page", "in the footer"),
        "complementary" => locale.pick("dans l’encart", "in the aside"),
        "search" => locale.pick("dans la recherche", "in the search"),
        "form" => locale.pick("dans le formulaire", "in the form"),
        "region" => locale.pick("dans la section", "in the section"),
        "dialog" | "alertdialog" => locale.pick("dans la fenêtre", "in the dialog"),
        _ => return None,
    };
    let name = name.trim_matches('"');
    Some(if may_quote && !name.is_empty() { format!("{zone} {}", quoted(name, locale)) } else { zone.to_owned() })
}

/// What a field shows while it is empty. The text near a field is often that of the next.
fn hint_of(item: &Item) -> Option<&str> {
    let (_, rest) = item.html.split_once(" placeholder=\"").filter(|_| ["input", "textarea"].contains(&tag(item)))?;
    rest.split_once('"').map(|(hint, _)| hint).filter(|hint| !hint.is_empty())
}

/// Such as « dans le pied de page, le lien « Facebook » ».
pub fn place(item: &Item, may_quote: bool, locale: Locale) -> String {
    let quote = |key: &str| {
        let words = one_line(item.fact(key), MAX_NAME_CHARACTERS);
        (may_quote && !words.is_empty()).then(|| quoted(&words, locale))
    };
    let mut what = noun(item, locale);
    let own_text = item.html.contains(&String::from_iter(item.fact("near").chars().take(OPENING_CHARACTERS)));
    if let Some(name) = ["name", "alternative", "label", "title", "legend", "text"].into_iter().find_map(quote) {
        what = format!("{what} {name}");
    } else if let Some(hint) = hint_of(item).filter(|_| may_quote) {
        what = format!("{what} {}", quoted(&one_line(hint, MAX_NAME_CHARACTERS), locale));
    } else if let Some(near) = quote("near") {
        what = format!("{what} {}{near}", if own_text { "" } else { locale.pick("près de ", "near ") });
    } else if let Some(target) = quote("href") {
        what = format!("{what} {} {target}", locale.pick("vers", "to"));
    } else if let Some(file) = quote("file") {
        what = format!("{what} {file}");
    }
    // The heading before a footer or a menu is that of something else.
    let heading = quote("heading").filter(|heading| !is_around_content(item) && !what.contains(heading));
    let heading = heading.map(|heading| format!("{} {heading}", locale.pick("sous le titre", "under the heading")));
    Vec::from_iter(zone(item, may_quote, locale).into_iter().chain(heading).chain([what])).join(", ")
}
