//! Text that works only for the eye.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::names;
use crate::draft::{Draft, QUOTATION_MARKS};
use crate::markup::Node;

static SPACED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(^|\s)(\p{L}(?:(?:\s|&nbsp;)\p{L}){3,})\b").expect("valid"));

pub fn out_of_css(draft: &mut Draft) {
    // The words may hold quotation marks of their own.
    let quoted = draft.details.split_once(QUOTATION_MARKS).and_then(|(_, rest)| rest.rsplit_once(QUOTATION_MARKS));
    let words = quoted.map(|(words, _)| words.trim()).filter(|words| !words.is_empty() && !words.ends_with('…'));
    let words = words.map_or_else(|| draft.todo(("the words that CSS adds", "le texte ajouté par CSS")), str::to_owned);
    draft.append(&words);
    draft.note((
        "Put the words first if they came from ::before. Delete their content rule, or cancel it as here.",
        "Placez le texte en tête s’il venait de ::before. Supprimez sa règle content, ou annulez-la comme ici.",
    ));
    draft.css("&::before, &::after { content: none !important; }");
}

pub fn whole_words(draft: &mut Draft) {
    let before = draft.root.text();
    let join =
        |found: &Captures| format!("{}{}", &found[1], found[2].replace("&nbsp;", "").replace(char::is_whitespace, ""));
    draft.root.edit_text(&mut |html| SPACED.replace_all(html, join).into_owned());
    if draft.root.text() != before {
        draft.root.set_style("letter-spacing", "0.3em");
        draft.note(("Put back any space between words.", "Rétablissez au besoin les espaces entre les mots."));
    }
}

pub fn name_the_thing(draft: &mut Draft) {
    let name = draft.todo(("the name that it shows", "le nom qu’il affiche"));
    // The name only helps inside the sentence.
    if let Some(Node::Raw(end)) = draft.root.children.last_mut() {
        end.truncate(end.trim_end().trim_end_matches(['.', '!']).len());
    }
    draft.append(&format!("({name})."));
    draft.note(("Work the name into the sentence.", "Intégrez le nom à la phrase."));
}

/// The finding quotes a word that is written in look-alike letters, and nothing for a drawing.
pub fn plain_letters(draft: &mut Draft) {
    let placeholder = draft.todo(("the same word in ordinary letters", "le même mot en lettres ordinaires"));
    match draft.quotations().next().filter(|word| !word.is_ascii()) {
        Some(word) => draft.root.edit_text(&mut |html| html.replacen(word, &placeholder, 1)),
        None => names::informative_image(draft),
    }
}
