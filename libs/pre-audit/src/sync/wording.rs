//! The French that goes to Ara. It holds no date, so that the same findings always give the same text.

use a11yfarm_ara::rich_text::{Document, to_plain};
use a11yfarm_rgaa::Locale;
use a11yfarm_rgaa::judge::{Fault, Item};
use a11yfarm_rgaa::{Impact, catalogue};
use a11yfarm_rules::{advice, remediate};
use a11yfarm_site::secret::masked;

use super::{
    Options, Screenshot,
    filing::{self, Filing, Quoted, Source},
    privacy,
    reading::squash,
    screenshots::Uploads,
};
use crate::{
    facts, page_name,
    words::{self, one_line},
};

const MAX_MARKUP_CHARACTERS: usize = 400;
const MAX_SELECTOR_CHARACTERS: usize = 400;
const MAX_FACT_CHARACTERS: usize = 200;
/// In one item, which keeps a result far below Ara's limit on a request.
const MAX_ELEMENTS: usize = 50;
const PLACE_LABEL: &str = "Élément\u{a0}: ";

/// An item before its pictures are uploaded.
pub struct Draft<'a> {
    pub key: String,
    title: String,
    impact: Impact,
    is_quick_win: bool,
    blocks: Vec<Block<'a>>,
}

enum Block<'a> {
    Text(String),
    Markup(String),
    Picture(&'a Screenshot),
}

impl<'a> Draft<'a> {
    /// `sample` is how many pages the audit has.
    pub fn of(filing: &Filing, sample: usize, options: &'a Options) -> Self {
        let Filing { fault, pages, elements, omitted } = filing;
        let is_stripped = |quoted: &Quoted| quoted.source.1.logged_in && !options.keep_text;
        let mut blocks = Vec::from_iter(problem(fault, Locale::Fr).map(|text| Block::Text(text.to_owned())));
        blocks.push(Block::Text(match catalogue().test(&fault.test) {
            Some((_, test)) => {
                format!("Le test {} du RGAA n’est pas satisfait. Attendu\u{a0}: {}", test.id, test.text.fr)
            }
            None => format!("Le critère {} du RGAA n’est pas satisfait.", fault.test),
        }));
        if pages.len() > 1 {
            blocks.push(Block::Text(format!("Ce défaut se retrouve sur {}.", on_pages(pages, sample))));
        }
        for quoted @ Quoted { item, source, .. } in elements.iter().take(MAX_ELEMENTS) {
            let mut told = words::capitalised(&masked(&facts::place(item, !is_stripped(quoted), Locale::Fr)));
            if quoted.pages.len() < pages.len() {
                told = format!("{told}, sur {}", on_pages(&quoted.pages, sample));
            }
            let (selector, markup) = quote(item, is_stripped(quoted));
            blocks.extend([Block::Text(told + "."), Block::Text(selector), Block::Markup(markup)]);
            if !is_stripped(quoted) {
                blocks.push(Block::Text(measurements(item)));
                let picture = options.crops.iter().find(|crop| crop.shows(source.0, item) && crop.size().is_some());
                blocks.extend(picture.map(Block::Picture));
            }
        }
        match omitted + elements.len().saturating_sub(MAX_ELEMENTS) {
            0 => {}
            1 => blocks.push(Block::Text("Un autre élément présente ce défaut.".into())),
            more => blocks.push(Block::Text(format!("{more} autres éléments présentent ce défaut."))),
        }
        if elements.iter().any(is_stripped) {
            let notice = "Dans le code cité, «\u{a0}…\u{a0}» remplace les textes et les valeurs de la page.";
            blocks.push(Block::Text(notice.into()));
        }
        blocks.extend((!fault.fix.fr.is_empty()).then(|| Block::Text(format!("Correction\u{a0}: {}", fault.fix.fr))));
        if let Some(example) =
            elements.first().filter(|first| !is_stripped(first)).and_then(|first| example(fault, first.item))
        {
            blocks.extend([Block::Text("Exemple à adapter\u{a0}:".into()), Block::Markup(example)]);
        }
        let (impact, is_quick_win) = (fault.impact, fault.is_quick_win);
        Self { key: filing::key(fault), title: title(fault).to_owned(), impact, is_quick_win, blocks }
    }

    #[cfg(test)]
    pub fn titled(title: &str) -> Self {
        Self { key: title.into(), title: title.into(), impact: Impact::Major, is_quick_win: false, blocks: Vec::new() }
    }

    /// As plain text.
    pub fn text(&self) -> String {
        let lines = self.blocks.iter().filter_map(|block| match block {
            Block::Text(text) | Block::Markup(text) => Some(text.as_str()),
            Block::Picture(_) => None,
        });
        Vec::from_iter(lines.filter(|line| !line.is_empty())).join("\n")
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
        a11yfarm_ara::Item {
            id: None,
            title,
            comment,
            user_impact: Some(self.impact),
            quick_win: Some(self.is_quick_win),
        }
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

/// What it does to users.
pub fn problem(fault: &Fault, locale: Locale) -> Option<&str> {
    let own = fault.problem.as_ref().map(|text| text.get(locale));
    own.or_else(|| advice(fault.rule.as_deref()?, locale).map(|advice| advice.problem))
}

fn on_pages(pages: &[Source], sample: usize) -> String {
    if pages.len() == sample {
        return "toutes les pages de l’échantillon".to_owned();
    }
    let names = pages.iter().map(|(_, page)| words::quoted(&one_line(&masked(page_name(page)), 60), Locale::Fr));
    format!("les pages {}", words::list(names))
}

fn measurements(item: &Item) -> String {
    let facts = facts::measured(item, Locale::Fr).map(|(name, value)| {
        format!("{name} {}", words::quoted(&one_line(&masked(value), MAX_FACT_CHARACTERS), Locale::Fr))
    });
    let facts = words::list(facts);
    if facts.is_empty() { facts } else { format!("Relevé\u{a0}: {facts}.") }
}

fn example(fault: &Fault, item: &Item) -> Option<String> {
    let (markup, rule) = (masked(&item.html), fault.rule.as_deref()?);
    if markup.chars().count() > MAX_MARKUP_CHARACTERS {
        return None;
    }
    // The RGAA asks for words between a link's tags, so the usual aria-label would satisfy neither 6.2 nor 10.2.
    if rule == "link-name" {
        let opening = markup.strip_suffix("</a>").unwrap_or(&markup);
        return Some(format!("{opening}<span class=\"sr-only\">[destination du lien]</span></a>"));
    }
    // That of a field would leave it with no label in sight.
    if fault.check == "field-unlabelled" {
        let (tag, rest) = markup.split_at_checked(1 + facts::tag(item).len())?;
        let id = rest.split_once(" id=\"").and_then(|(_, rest)| rest.split('"').next());
        let field = if id.is_some() { markup.clone() } else { format!("{tag} id=\"champ\"{rest}") };
        return Some(format!("<label for=\"{}\">[étiquette]</label>\n{field}", id.unwrap_or("champ")));
    }
    let fixed = remediate(rule, &markup, "", Locale::Fr).ok()?.code_fix;
    // With no repair to offer, the markup comes back whole beside a comment.
    (!fixed.contains(markup.trim())).then_some(fixed)
}
