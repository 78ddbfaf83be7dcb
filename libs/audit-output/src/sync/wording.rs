//! The French that goes to Ara. It holds no date, so that the same findings always give the same text.

use a11yfarm_ara::rich_text::Document;
use a11yfarm_audit::{Item, Outcome, Verdict};
use a11yfarm_fixes::{Language, advice, remediate};
use a11yfarm_rgaa::{Impact, Locale, Status, catalogue};

use super::{
    Options, Screenshot,
    filing::{self, Filing},
    mark::squash,
    privacy,
    screenshots::Uploads,
};
use crate::words::{self, one_line};

const MAX_MARKUP_CHARACTERS: usize = 400;
const MAX_SELECTOR_CHARACTERS: usize = 400;
const MAX_FACT_CHARACTERS: usize = 200;
const POINTER_KEY: &str = "renvoi";

/// An item before it is signed.
pub struct Draft<'a> {
    pub key: String,
    pub title: String,
    pub impact: Option<Impact>,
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
        blocks.extend(advice(rule, Language::French).map(|advice| Block::Text(advice.problem.into())));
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
            let notice =
                "Cette page demande une connexion\u{a0}: ses textes et ses valeurs sont masqués par «\u{a0}…\u{a0}».";
            blocks.push(Block::Text(notice.into()));
        }
        blocks.push(Block::Text(format!("Correction\u{a0}: {}", fault.fix.fr)));
        if let Some(example) = elements.first().filter(|_| !is_stripped).and_then(|item| example(rule, item)) {
            blocks.extend([Block::Text("Exemple à adapter\u{a0}:".into()), Block::Markup(example)]);
        }
        let title = fault.title.fr.trim_end_matches('.').to_owned();
        Self { key: filing::key(fault), title, impact: Some(fault.impact), blocks }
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
    pub fn body(&self, uploads: &Uploads) -> Document {
        self.blocks.iter().fold(Document::new(), |body, block| match block {
            Block::Text(text) => body.text(text),
            Block::Markup(markup) => body.code(markup, "html"),
            Block::Picture(picture) => match (uploads.get(&picture.file_name()), picture.size()) {
                (Some(src), Some((width, height))) => body.image(src, "Capture de l’élément cité", width, height),
                _ => body,
            },
        })
    }
}

/// The line that locates an element, and its markup.
fn quote(item: &Item, is_stripped: bool) -> (String, String) {
    let (mut selector, mut markup) = (words::selector(&item.selector), item.html.clone());
    if is_stripped {
        (selector, markup) = (privacy::strip_selector(&selector), privacy::strip_markup(&markup));
    }
    let selector = one_line(&selector, MAX_SELECTOR_CHARACTERS);
    let place = if selector.is_empty() { selector } else { format!("Élément\u{a0}: {selector}") };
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
        Some(format!("{} «\u{a0}{}\u{a0}»", words::fact_in_french(key)?, one_line(value, MAX_FACT_CHARACTERS)))
    });
    let facts = words::list(facts);
    if facts.is_empty() { facts } else { format!("Relevé\u{a0}: {facts}.") }
}

fn example(rule: &str, item: &Item) -> Option<String> {
    let is_short = item.html.chars().count() <= MAX_MARKUP_CHARACTERS;
    let fixed = remediate(rule, &item.html, "", Language::French).ok().filter(|_| is_short)?.code_fix;
    // With no repair to offer, the markup comes back whole beside a comment.
    (!fixed.contains(item.html.trim())).then_some(fixed)
}

/// The comment on a result that is compliant or not applicable.
pub fn justification(verdict: &Verdict) -> Document {
    let tests = [(Outcome::Passed, "Tests satisfaits"), (Outcome::Inapplicable, "Tests sans objet")];
    let tests = tests.into_iter().filter(|_| verdict.status == Status::Compliant).filter_map(|(outcome, label)| {
        let ids = words::list(verdict.tests.iter().filter(|test| test.outcome == outcome).map(|test| &test.id));
        (!ids.is_empty()).then(|| format!("{label}\u{a0}: {ids}."))
    });
    let reason = verdict.reason.get(Locale::Fr);
    let scope = if reason.contains("état") {
        ""
    } else {
        "Ce constat vaut pour la page dans l’état où elle a été analysée."
    };
    Document::new().text(reason).text(&tests.collect::<Vec<_>>().join(" ")).text(scope)
}

/// Left in a result that we set back to untested, which would otherwise pass for a person's doing.
pub fn withdrawal() -> Document {
    Document::new().text("Un précédent verdict automatique a été retiré\u{a0}: ce critère relève d’un examen manuel.")
}
