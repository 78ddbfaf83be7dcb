//! The questions of a whole sample, each asked once, and their answers.
//!
//! A [`Piece`] is one distinct element or page, known by a digest of its material, with the results that wait for it. A
//! question groups pieces. Answers are kept by piece in the [`Book`], so a retest asks only about the pieces that are
//! new. A result is settled once all its pieces are answered, or one of them fails.

mod answering;
mod book;
mod listing;
mod piece;
mod settling;
mod showing;
#[cfg(test)]
mod tests;
mod theme;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use a11yfarm_rgaa::{CriterionId, Text};
use serde_json::json;

pub use self::{
    answering::{Answer, Taken},
    book::Book,
    listing::{Listed, Picture, Query, reading},
    showing::{Shown, ShownElement, ThemeWords},
    theme::Theme,
};
use crate::{PreAudit, words};
use book::Standing;
use piece::{Bearing, Piece};
use theme::Per;

/// In one question, so that it fits one answer of a tool and one look of a person.
const MAX_PIECES: usize = 60;
const MAX_CHARACTERS: usize = 9000;

pub struct Question {
    /// It changes with the material, so that an answer never lands on something else.
    pub id: String,
    theme: &'static Theme,
    pieces: Vec<Piece>,
}

pub struct Questionnaire {
    /// As measurement left it.
    measured: PreAudit,
    questions: Vec<Question>,
    /// The results that a person has set in Ara, by page and criterion.
    closed: HashSet<(usize, CriterionId)>,
}

/// The questionnaire under the answers that stand.
pub struct Progress<'a> {
    pub questionnaire: &'a Questionnaire,
    standing: Standing<'a>,
}

/// What puts pieces in one question.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Grouping {
    Alone(usize),
    Together { sign: Option<Text>, pages: Vec<usize>, zone: String },
}

impl Grouping {
    fn of(place: usize, piece: &Piece) -> Self {
        let (mut pages, mut zone) = (Vec::new(), String::new());
        match piece.theme.per {
            Per::Element | Per::Page => return Self::Alone(place),
            Per::Component => (pages, zone) = (piece.pages(), piece.places[0].1.fact("zone").to_owned()),
            Per::Site | Per::Special => {}
        }
        Self::Together { sign: piece.sign.clone(), pages, zone }
    }
}

impl Question {
    fn new(pieces: Vec<Piece>) -> Self {
        let theme = pieces[0].theme;
        let digests: Vec<_> = pieces.iter().map(|piece| &piece.digest).collect();
        Self { id: format!("{}-{}", theme.key, words::short_hash(json!(digests).to_string(), 6)), theme, pieces }
    }

    fn criteria(&self) -> BTreeSet<CriterionId> {
        self.pieces.iter().flat_map(|piece| &piece.bearings).map(|bearing| bearing.criterion).collect()
    }
}

impl Questionnaire {
    pub fn new(measured: PreAudit) -> Self {
        let rank = |theme: &Theme| Theme::all().iter().position(|other| other.key == theme.key);
        let mut groups = BTreeMap::<_, Vec<Piece>>::new();
        for (place, piece) in piece::gather(&measured.pages).into_iter().enumerate() {
            if piece.bearings.iter().any(|bearing| bearing.is_awaited) {
                groups.entry((rank(piece.theme), Grouping::of(place, &piece))).or_default().push(piece);
            }
        }
        let questions = groups.into_values().flat_map(in_parts).map(Question::new).collect();
        Self { measured, questions, closed: HashSet::new() }
    }

    pub fn measured(&self) -> &PreAudit {
        &self.measured
    }

    /// Nothing is asked for these results any more.
    pub fn close(&mut self, results: impl IntoIterator<Item = (usize, CriterionId)>) {
        self.closed = results.into_iter().collect();
    }

    pub fn under<'a>(&'a self, book: &'a Book) -> Progress<'a> {
        Progress { questionnaire: self, standing: book.standing() }
    }
}

fn in_parts(pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    let (mut parts, mut characters) = (vec![Vec::new()], 0);
    for piece in pieces {
        let weight = showing::weight(&piece);
        if parts
            .last()
            .is_some_and(|part| part.len() == MAX_PIECES || (!part.is_empty() && characters + weight > MAX_CHARACTERS))
        {
            parts.push(Vec::new());
            characters = 0;
        }
        characters += weight;
        parts.last_mut().expect("there is always a part").push(piece);
    }
    parts
}

impl<'a> Progress<'a> {
    fn is_waiting(&self, piece: &'a Piece, bearing: &Bearing) -> bool {
        bearing.is_awaited
            && !self.questionnaire.closed.contains(&(bearing.page, bearing.criterion))
            && self.standing.on(&piece.digest, bearing.criterion).is_none()
    }

    fn is_piece_open(&self, piece: &'a Piece) -> bool {
        piece.bearings.iter().any(|bearing| self.is_waiting(piece, bearing))
    }

    pub fn is_open(&self, question: &'a Question) -> bool {
        question.pieces.iter().any(|piece| self.is_piece_open(piece))
    }

    pub fn questions(&self) -> &'a [Question] {
        &self.questionnaire.questions
    }

    pub fn open_questions(&self) -> usize {
        self.questions().iter().filter(|question| self.is_open(question)).count()
    }

    pub fn question(&self, id: &str) -> Result<&'a Question, String> {
        self.questions().iter().find(|question| question.id == id.trim()).ok_or_else(|| {
            format!("There is no question {id:?} in this pre-audit. An id changes with its material: list the questions again.")
        })
    }
}
