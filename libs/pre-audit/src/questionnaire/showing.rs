//! A question as an agent, a person and a report are shown it.

use std::collections::BTreeSet;

use a11yfarm_proto::{Subject, ViewKind};
use a11yfarm_rgaa::judge::{Author, Item, Rect};
use a11yfarm_rgaa::{CriterionId, Locale, Status};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    Progress, Question,
    piece::Piece,
    settling::status_of,
    theme::{Per, Theme},
};
use crate::{
    facts::{self, tag},
    pre_audit::page_name,
    words::{self, one_line},
};

/// Of a page's material. The question says how many lines were left out.
const MAX_MATERIAL_CHARACTERS: usize = 8000;
/// Of a fact that is only context.
const MAX_CONTEXT_CHARACTERS: usize = 140;
/// In CSS pixels.
const LABEL_ROOM: (f64, f64) = (160.0, 60.0);
const REACTION_FACTS: [&str; 6] = ["gesture", "appeared", "statesAfter", "focusAfter", "announced", "recoloured"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    pub id: String,
    pub theme: &'static str,
    pub about: String,
    /// By number.
    pub pages: Vec<usize>,
    pub is_open: bool,
    /// With no fault, these are compliant, and the `seldom` ones not applicable.
    pub criteria: Vec<CriterionId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub seldom: Vec<CriterionId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub views: Vec<ShownView>,
    pub proposal: Proposal,
    pub elements: Vec<ShownElement>,
}

#[derive(Clone, Copy, Serialize)]
pub struct ShownView {
    pub page: usize,
    pub view: ViewKind,
}

#[derive(Serialize)]
pub struct Proposal {
    pub verdict: Status,
    pub basis: Basis,
    pub grounds: &'static str,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Measured,
    Suspected,
    /// No rule saw anything, which says little.
    Unflagged,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ShownElement {
    pub n: usize,
    pub what: String,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub facts: Map<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suspected: Vec<String>,
    #[serde(rename = "hasPicture", skip_serializing_if = "Option::is_none", serialize_with = "as_true")]
    pub picture: Option<(usize, Rect)>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub selector: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub html: String,
    pub is_open: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<ShownAnswer>,
}

#[derive(Serialize)]
pub struct ShownAnswer {
    pub criteria: Vec<CriterionId>,
    pub verdict: Status,
    pub by: Author,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Serialize)]
pub struct ThemeWords {
    pub title: &'static str,
    pub ask: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<&'static str>,
}

fn as_true<T, S: serde::Serializer>(_: &T, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(true)
}

impl Theme {
    pub fn words(&'static self, locale: Locale) -> ThemeWords {
        let evidence = self.evidence.as_ref().map(|text| text.get(locale));
        ThemeWords { title: self.title.get(locale), ask: self.ask.get(locale), evidence }
    }

    /// What it shows of an element, by name.
    fn facts_of(&self, item: &Item, locale: Locale) -> Vec<(&'static str, String)> {
        if self.per == Per::Special {
            return facts::measured(item, locale).map(|(name, value)| (name, value.to_owned())).collect();
        }
        let told = self.facts.iter().filter_map(|key| {
            let is_context = ["context", "heading", "before", "href"].contains(&key.as_str());
            let repeats_name = is_context && item.fact(key) == item.fact("name");
            let is_of_other_content = key == "heading" && facts::is_around_content(item);
            let (name, value) =
                facts::told(key, item.fact(key), locale).filter(|_| !repeats_name && !is_of_other_content)?;
            let limit = self.characters.or(is_context.then_some(MAX_CONTEXT_CHARACTERS));
            Some((name, limit.map_or_else(|| value.to_owned(), |limit| one_line(value, limit))))
        });
        told.collect()
    }

    /// One line for each element that a page is judged by.
    fn material_of(&self, piece: &Piece, locale: Locale) -> String {
        let line = |item: &Item| {
            let told = self.facts.iter().filter_map(|key| {
                let (name, value) = facts::told(key, item.fact(key), locale)?;
                let value = one_line(value, self.characters.unwrap_or(MAX_CONTEXT_CHARACTERS));
                Some(match key.as_str() {
                    "name" | "text" | "title" | "role" | "href" => value,
                    "at" => format!("({value})"),
                    _ => format!("[{name} {value}]"),
                })
            });
            let start = if self.by_markup { one_line(&item.html, 80) } else { tag(item).to_owned() };
            Vec::from_iter([start].into_iter().chain(told)).join(" ").trim().to_owned()
        };
        let mut lines: Vec<_> = piece.material.iter().map(line).collect();
        if self.per == Per::Site {
            let mut met = BTreeSet::new();
            lines.retain(|line| met.insert(line.clone()));
        }
        let mut room = if self.per == Per::Site { MAX_MATERIAL_CHARACTERS / 10 } else { MAX_MATERIAL_CHARACTERS };
        let fits = |line: &&String| room.checked_sub(line.chars().count() + 2).map(|left| room = left).is_some();
        let kept = lines.iter().take_while(fits).count();
        let rest = (kept < lines.len()).then(|| words::and_more(lines.len() - kept, locale));
        Vec::from_iter(lines.into_iter().take(kept).chain(rest)).join("\n")
    }
}

/// About how many characters it takes to show.
pub(super) fn weight(piece: &Piece) -> usize {
    let facts = piece.theme.facts_of(&piece.shown().1, Locale::Fr);
    let own: usize = facts.iter().map(|(name, value)| name.len() + value.chars().count() + 6).sum();
    let markup = if piece.theme.per == Per::Special { piece.shown().1.html.len() + 100 } else { 0 };
    own + markup + piece.theme.material_of(piece, Locale::Fr).chars().count() + 30
}

impl Question {
    pub(super) fn proposed(&self) -> Status {
        let is_met = self.pieces.iter().flat_map(|piece| &piece.bearings).any(|it| it.favourable == Status::Compliant);
        match self.theme.key.as_str() {
            "suspicions" => Status::NotCompliant,
            "unseen" => Status::NotTested,
            _ if is_met => Status::Compliant,
            _ => Status::NotApplicable,
        }
    }

    fn proposal(&self, locale: Locale) -> Proposal {
        let verdict = self.proposed();
        let (basis, grounds) = match (verdict, &self.theme.measured) {
            (Status::NotCompliant, _) => {
                (Basis::Suspected, locale.pick("Une règle les a signalés.", "A rule flagged them."))
            }
            (Status::NotTested, _) => {
                (Basis::Unflagged, locale.pick("Rien n’y a été mesuré.", "Nothing was measured there."))
            }
            (_, Some(measured)) => (Basis::Measured, measured.get(locale)),
            (_, None) => {
                (Basis::Unflagged, locale.pick("Aucune règle n’y a rien signalé.", "No rule flagged anything."))
            }
        };
        Proposal { verdict, basis, grounds }
    }
}

impl<'a> Progress<'a> {
    pub fn show(&self, question: &'a Question, locale: Locale) -> Shown {
        let Question { id, theme, pieces } = question;
        let bearings = || pieces.iter().flat_map(|piece| &piece.bearings);
        let is_main = |id: &CriterionId| {
            theme.per == Per::Special || bearings().any(|it| it.criterion == *id && it.favourable == Status::Compliant)
        };
        let (criteria, seldom) = question.criteria().into_iter().partition(is_main);
        let pages: BTreeSet<_> = pieces.iter().flat_map(Piece::pages).map(|page| page + 1).collect();
        let views = pages.iter().flat_map(|page| theme.views.iter().map(|view| ShownView { page: *page, view: *view }));
        let views = views.filter(|it| self.questionnaire.measured.pictures.has(it.page - 1, it.view));
        let elements: Vec<_> = (1..).zip(pieces).map(|(n, piece)| self.element(n, piece, locale)).collect();
        Shown {
            id: id.clone(),
            theme: &theme.key,
            about: self.about(question, locale),
            views: views.collect(),
            pages: pages.into_iter().collect(),
            is_open: elements.iter().any(|element| element.is_open),
            criteria,
            seldom,
            proposal: question.proposal(locale),
            elements,
        }
    }

    /// Without the elements that have their answer, and the pages that have only those.
    pub(super) fn show_open(&self, question: &'a Question, locale: Locale) -> Shown {
        let open = question.pieces.iter().filter(|piece| self.is_piece_open(piece));
        let pages: BTreeSet<_> = open.flat_map(Piece::pages).map(|page| page + 1).collect();
        let mut shown = self.show(question, locale);
        shown.elements.retain(|element| element.is_open);
        shown.views.retain(|view| pages.contains(&view.page));
        Shown { pages: pages.into_iter().collect(), ..shown }
    }

    fn about(&self, Question { theme, pieces, .. }: &Question, locale: Locale) -> String {
        let (first, title) = (&pieces[0], theme.title.get(locale));
        match (theme.per, &first.sign) {
            (_, Some(sign)) => sign.get(locale).to_owned(),
            (Per::Element, _) => words::capitalised(&facts::place(&first.shown().1, true, locale)),
            (Per::Component, _) => {
                facts::zone(&first.shown().1, true, locale).map_or(title.to_owned(), |zone| format!("{title} {zone}"))
            }
            (Per::Page, _) => self.page_label(first.shown().0),
            _ => title.to_owned(),
        }
    }

    fn page_label(&self, page: usize) -> String {
        format!("P{} {}", page + 1, one_line(page_name(&self.questionnaire.measured.pages[page]), 60))
    }

    fn element(&self, n: usize, piece: &'a Piece, locale: Locale) -> ShownElement {
        let (theme, (page, item)) = (piece.theme, piece.shown());
        let mut told = theme.facts_of(item, locale);
        told.extend(
            facts::told("material", &theme.material_of(piece, locale), locale)
                .map(|(name, value)| (name, value.to_owned())),
        );
        let reactions = self.reactions(piece);
        let mut lines: BTreeSet<_> = reactions.iter().map(|(_, reaction)| reaction_line(reaction, locale)).collect();
        if lines.is_empty() && (theme.reactions || theme.submissions) {
            lines.insert(locale.pick("non essayé", "not tried").to_owned());
        }
        told.extend(
            facts::told("reaction", &Vec::from_iter(lines).join("\n"), locale)
                .map(|(name, value)| (name, value.to_owned())),
        );
        let in_state = reactions.iter().find_map(|(page, reaction)| Some((*page, reaction.rect?)));
        let what = match (piece.is_page(), theme.per) {
            (true, _) => self.page_label(*page),
            (_, Per::Special) if ["html", "body", "title"].contains(&tag(item)) => self.page_label(*page),
            (_, Per::Special) => facts::place(item, true, locale),
            _ => facts::noun(item, locale),
        };
        ShownElement {
            n,
            what,
            facts: told.into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect(),
            suspected: piece
                .sign
                .iter()
                .filter(|_| theme.key == "suspicions")
                .map(|it| it.get(locale).to_owned())
                .collect(),
            picture: in_state.or(item.rect.filter(|_| theme.pictures).map(|rect| (*page, with_label(item, rect)))),
            selector: words::selector(&item.selector),
            html: item.html.clone(),
            is_open: self.is_piece_open(piece),
            answers: self.answers_on(piece),
        }
    }

    /// What operating it did, on whichever page it was tried.
    fn reactions(&self, piece: &Piece) -> Vec<(usize, &'a Item)> {
        let (theme, name) = (piece.theme, piece.shown().1.fact("name").trim_end_matches('…'));
        let is_its = |reaction: &Item| match reaction.fact("submits") {
            "" => theme.reactions && !name.is_empty() && reaction.fact("name").starts_with(name),
            _ => theme.submissions,
        };
        let pages = &self.questionnaire.measured.pages;
        let on_page = |page: usize| pages[page].inventory.items(Subject::TopReactions).iter().map(move |it| (page, it));
        piece.pages().into_iter().flat_map(on_page).filter(|(_, reaction)| is_its(reaction)).collect()
    }

    fn answers_on(&self, piece: &'a Piece) -> Vec<ShownAnswer> {
        let mut answers = Vec::<ShownAnswer>::new();
        for bearing in &piece.bearings {
            let Some(entry) = self.standing.on(&piece.digest, bearing.criterion) else { continue };
            if answers.iter().any(|known| known.criteria.contains(&bearing.criterion)) {
                continue;
            }
            let verdict = status_of(piece, bearing, &entry.said);
            match answers
                .iter_mut()
                .find(|known| (known.verdict, known.by, &known.note) == (verdict, entry.by, &entry.note))
            {
                Some(same) => same.criteria.push(bearing.criterion),
                None => answers.push(ShownAnswer {
                    criteria: vec![bearing.criterion],
                    verdict,
                    by: entry.by,
                    note: entry.note.clone(),
                }),
            }
        }
        answers
    }
}

/// A field is judged by what stands above it and beside it.
fn with_label(item: &Item, rect: Rect) -> Rect {
    let (beside, above) = if ["input", "select", "textarea"].contains(&tag(item)) { LABEL_ROOM } else { (0.0, 0.0) };
    Rect { x: rect.x - beside, y: rect.y - above, width: rect.width + 2.0 * beside, height: rect.height + above }
}

fn reaction_line(reaction: &Item, locale: Locale) -> String {
    let state = Some("state").filter(|_| !reaction.fact("submits").is_empty());
    let told = state.into_iter().chain(REACTION_FACTS).filter_map(|key| facts::told(key, reaction.fact(key), locale));
    Vec::from_iter(told.map(|(name, value)| format!("{name}{} {value}", words::colon(locale)))).join(" ; ")
}
