//! The French that goes to Ara. It holds no date, so that the same findings always give the same text.

use a11yfarm_ara::rich_text::{Document, to_plain};
use a11yfarm_rgaa::Locale;
use a11yfarm_rgaa::judge::{Fault, Item};
use a11yfarm_rgaa::{Impact, catalogue};
use a11yfarm_rules::{advice, remediate};
use a11yfarm_site::secret::masked;

use super::{
    Options, Screenshot,
    filing::{self, Filing},
    privacy,
    reading::squash,
    screenshots::Uploads,
};
use crate::words::{self, one_line};

const MAX_MARKUP_CHARACTERS: usize = 400;
const MAX_SELECTOR_CHARACTERS: usize = 400;
const MAX_FACT_CHARACTERS: usize = 200;
const POINTER_KEY: &str = "renvoi";
const PLACE_LABEL: &str = "Élément\u{a0}: ";

/// An item before its pictures are uploaded.
pub struct Draft<'a> {
    pub key: String,
    title: String,
    impact: Option<Impact>,
    blocks: Vec<Block<'a>>,
}

enum Block<'a> {
    Text(String),
    Markup(String),
    Picture(&'a Screenshot),
}

impl<'a> Draft<'a> {
    pub fn of(filing: &Filing, is_transverse: bool, options: &'a Options) -> Self {
        let Filing { source: (page, audit), fault, elements, omitted } = filing;
        let is_stripped = audit.logged_in && !options.keep_text;
        let rule = fault.rule.as_deref().unwrap_or_default();
        let mut blocks = Vec::new();
        blocks.extend(advice(rule, Locale::Fr).map(|advice| Block::Text(advice.problem.into())));
        blocks.extend(catalogue().test(&fault.test).map(|(_, test)| {
            Block::Text(format!("Le test {} du RGAA n’est pas satisfait. Attendu\u{a0}: {}", test.id, test.text.fr))
        }));
        if is_transverse {
            blocks.push(Block::Text("Ce défaut se retrouve sur toutes les pages de l’échantillon.".into()));
        }
        for item in elements {
            let (place, markup) = quote(item, is_stripped);
            blocks.extend([Block::Text(place), Block::Markup(markup)]);
            if !is_stripped {
                blocks.push(Block::Text(facts(item)));
                let picture = options.crops.iter().find(|crop| crop.shows(*page, item) && crop.size().is_some());
                blocks.extend(picture.map(Block::Picture));
            }
        }
        match omitted {
            0 => {}
            1 => blocks.push(Block::Text("Un autre élément de la page présente ce défaut.".into())),
            _ => blocks.push(Block::Text(format!("{omitted} autres éléments de la page présentent ce défaut."))),
        }
        if is_stripped && !elements.is_empty() {
            let notice = "Dans le code cité, «\u{a0}…\u{a0}» remplace les textes et les valeurs de la page.";
            blocks.push(Block::Text(notice.into()));
        }
        blocks.push(Block::Text(format!("Correction\u{a0}: {}", fault.fix.fr)));
        if let Some(example) = elements.first().filter(|_| !is_stripped).and_then(|item| example(rule, item)) {
            blocks.extend([Block::Text("Exemple à adapter\u{a0}:".into()), Block::Markup(example)]);
        }
        Self { key: filing::key(fault), title: title(fault).to_owned(), impact: Some(fault.impact), blocks }
    }

    /// For a page whose only faults are filed on the transverse page: it still fails, and says where to read why.
    pub fn pointer() -> Self {
        let text = "Cette page ne respecte pas le critère en raison d’un défaut commun à toutes les pages, décrit une \
                    seule fois dans les éléments transverses.";
        let title = "Voir les éléments transverses".into();
        Self { key: POINTER_KEY.into(), title, impact: None, blocks: vec![Block::Text(text.into())] }
    }

    pub fn is_fault(key: &str) -> bool {
        key != POINTER_KEY
    }

    pub fn pictures(&self) -> impl Iterator<Item = &'a Screenshot> {
        self.blocks.iter().filter_map(|block| if let Block::Picture(picture) = block { Some(*picture) } else { None })
    }

    /// Without the pictures that Ara does not have.
    pub fn item(&self, uploads: &Uploads) -> a11yfarm_ara::Item {
        let body = self.blocks.iter().fold(Document::default(), |body, block| match block {
            Block::Text(text) => body.text(text),
            Block::Markup(markup) => body.code(markup, "html"),
            Block::Picture(picture) => match (uploads.get(&picture.file_name()), picture.size()) {
                (Some(src), Some((width, height))) => body.image(src, "Capture de l’élément cité", width, height),
                _ => body,
            },
        });
        let (title, comment) = (Some(self.title.clone()), Some(body.build()));
        a11yfarm_ara::Item { id: None, title, comment, user_impact: self.impact, quick_win: Some(false) }
    }
}

pub fn title(fault: &Fault) -> &str {
    fault.title.fr.trim_end_matches('.')
}

/// Whether the new item names every element that the earlier one did.
pub fn quotes_all(new: &a11yfarm_ara::Item, earlier: &a11yfarm_ara::Item) -> bool {
    let places = |item: &a11yfarm_ara::Item| {
        let text = to_plain(item.comment.as_deref().unwrap_or_default());
        text.lines().filter_map(|line| line.strip_prefix(PLACE_LABEL)).map(privacy::strip_selector).collect::<Vec<_>>()
    };
    let named = places(new);
    places(earlier).iter().all(|place| named.contains(place))
}

/// The line that locates an element, and its markup.
fn quote(item: &Item, is_stripped: bool) -> (String, String) {
    let (mut selector, mut markup) = (masked(&words::selector(&item.selector)), masked(&item.html));
    if is_stripped {
        (selector, markup) = (privacy::strip_selector(&selector), privacy::strip_markup(&markup));
    }
    let selector = one_line(&selector, MAX_SELECTOR_CHARACTERS);
    let place = if selector.is_empty() { selector } else { format!("{PLACE_LABEL}{selector}") };
    (place, one_line(&markup, MAX_MARKUP_CHARACTERS))
}

/// Whether these words of an item quote that element.
pub fn is_quoted(words: &str, item: &Item) -> bool {
    [false, true]
        .into_iter()
        .map(|is_stripped| quote(item, is_stripped))
        .any(|(place, markup)| words.contains(&squash(&if filing::is_root(item) { place } else { place + &markup })))
}

fn facts(item: &Item) -> String {
    let facts = item.facts.iter().filter(|(_, value)| !value.trim().is_empty()).filter_map(|(key, value)| {
        Some(format!("{} «\u{a0}{}\u{a0}»", words::fact_in_french(key)?, one_line(&masked(value), MAX_FACT_CHARACTERS)))
    });
    let facts = words::list(facts);
    if facts.is_empty() { facts } else { format!("Relevé\u{a0}: {facts}.") }
}

fn example(rule: &str, item: &Item) -> Option<String> {
    let markup = masked(&item.html);
    let is_short = markup.chars().count() <= MAX_MARKUP_CHARACTERS;
    let fixed = remediate(rule, &markup, "", Locale::Fr).ok().filter(|_| is_short)?.code_fix;
    // With no repair to offer, the markup comes back whole beside a comment.
    (!fixed.contains(markup.trim())).then_some(fixed)
}
