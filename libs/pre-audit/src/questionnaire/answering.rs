//! Takes answers into the book.

use std::collections::BTreeMap;

use a11yfarm_rgaa::{CriterionId, Impact, Status, judge::Author};
use chrono::{SecondsFormat, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Progress, Question, Questionnaire,
    book::{Book, Entry, Failing, Said},
    piece::Piece,
};
use crate::words;

const MAX_ANSWERS: usize = 2000;
/// In a book, which is read whole for each call.
const MAX_ENTRIES: usize = 50_000;
const MAX_TEXT_CHARACTERS: usize = 4000;
const MAX_TITLE_CHARACTERS: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Reply {
    Compliant,
    NotCompliant,
    NotApplicable,
    NotTested,
    AsProposed,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Answer {
    /// The question's.
    pub id: String,
    /// COMPLIANT: no fault. NOT_TESTED withdraws an answer.
    pub verdict: Reply,
    /// Only these of its criteria, such as 1.3. A fault must name them if there are several.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub criteria: Vec<CriterionId>,
    /// Only these of its elements, by their n. A fault must name them if there are several.
    #[serde(default)]
    pub elements: Vec<usize>,
    /// What is wrong, in French. A fault needs it, and Ara publishes it.
    pub note: Option<String>,
    /// Of the fault. By default, the start of the note.
    pub title: Option<String>,
    /// What to change, in French.
    pub fix: Option<String>,
    /// MAJOR by default.
    pub impact: Option<Impact>,
    pub quick_win: Option<bool>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Taken {
    /// What undoes them.
    #[serde(skip)]
    pub at: String,
    pub saved: usize,
    /// The questions in which a person's answer was kept instead.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kept_from_a_person: Vec<String>,
    /// Those of the questions that have elements or criteria left. COMPLIANT alone answers for the rest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub still_open: Vec<String>,
}

impl Answer {
    fn is_for_the_rest(&self) -> bool {
        self.criteria.is_empty() && self.elements.is_empty()
    }

    fn text(text: &Option<String>) -> Option<String> {
        text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    fn check(&self, question: &Question) -> Result<(), String> {
        let criteria = question.criteria();
        if let Some(stranger) = self.criteria.iter().find(|id| !criteria.contains(id)) {
            return Err(format!("criterion {stranger} is not among its criteria: {}", words::list(&criteria)));
        }
        let count = question.pieces.len();
        if let Some(stranger) = self.elements.iter().find(|number| !(1..=count).contains(number)) {
            return Err(format!("it has no element {stranger}: they go from 1 to {count}"));
        }
        if [&self.note, &self.title, &self.fix]
            .into_iter()
            .flatten()
            .any(|text| text.chars().count() > MAX_TEXT_CHARACTERS)
        {
            return Err(format!("a text takes at most {MAX_TEXT_CHARACTERS} characters"));
        }
        let is_suspicion = question.theme.key == "suspicions";
        match self.verdict {
            Reply::AsProposed if question.proposed() == Status::NotTested => {
                Err("it has no proposal: examine the page".into())
            }
            Reply::NotCompliant if Self::text(&self.note).is_none() && !is_suspicion => {
                Err("a fault needs a note that says what is wrong".into())
            }
            Reply::NotCompliant if self.criteria.is_empty() && criteria.len() > 1 && !is_suspicion => {
                Err(format!("name in `criteria` those that fail, among {}", words::list(&criteria)))
            }
            Reply::NotCompliant if self.elements.is_empty() && count > 1 && !is_suspicion => {
                Err("name in `elements` the n of those that fail".into())
            }
            _ => Ok(()),
        }
    }

    fn said(&self, question: &Question) -> Said {
        let fails = || {
            let sign = question.pieces[0].sign.as_ref().filter(|_| question.theme.key == "suspicions");
            let first_sentence = |note: String| note.split_inclusive(". ").next().unwrap_or_default().to_owned();
            let title = Self::text(&self.title).or(Self::text(&self.note).map(first_sentence));
            let title =
                title.or(sign.map(|sign| sign.fr.replace("peut-être enfreinte", "enfreinte"))).unwrap_or_default();
            Said::Fails(Failing {
                title: words::one_line(&title, MAX_TITLE_CHARACTERS),
                fix: Self::text(&self.fix),
                impact: self.impact.unwrap_or_default(),
                quick_win: self.quick_win.unwrap_or_default(),
            })
        };
        match self.verdict {
            Reply::NotCompliant => fails(),
            Reply::AsProposed if question.proposed() == Status::NotCompliant => fails(),
            Reply::Compliant if !self.criteria.is_empty() => Said::Met,
            Reply::Compliant | Reply::AsProposed => Said::NoFault,
            Reply::NotApplicable => Said::DoesNotApply,
            Reply::NotTested => Said::Withdrawn,
        }
    }
}

impl<'a> Progress<'a> {
    /// The criteria that an answer covers on a piece.
    fn covered(&self, answer: &Answer, piece: &'a Piece, keeps_answered: bool) -> Vec<CriterionId> {
        let mut criteria: Vec<_> = piece.bearings.iter().map(|bearing| bearing.criterion).collect();
        criteria.retain(|id| answer.criteria.is_empty() || answer.criteria.contains(id));
        criteria.retain(|id| !keeps_answered || self.standing.on(&piece.digest, *id).is_none());
        criteria.sort();
        criteria.dedup();
        criteria
    }
}

impl Questionnaire {
    /// All of them, or none if one is wrong. An answer that names neither criteria nor elements is for what is still
    /// open, or for the whole of a question that was closed; the others of the call then override it.
    pub fn take(&self, book: &mut Book, answers: &[Answer], by: Author) -> Result<Taken, String> {
        if answers.is_empty() || answers.len() > MAX_ANSWERS {
            return Err(format!("Give from 1 to {MAX_ANSWERS} answers."));
        }
        if book.entries().len() > MAX_ENTRIES {
            return Err(format!("This audit has more than {MAX_ENTRIES} answers, and takes no more. Start another."));
        }
        let mut taken = Taken { at: Utc::now().to_rfc3339_opts(SecondsFormat::Nanos, true), ..Taken::default() };
        let (before, mut entries) = (self.under(book), Vec::new());
        let mut ordered: Vec<_> = answers.iter().enumerate().collect();
        ordered.sort_by_key(|(_, answer)| !answer.is_for_the_rest());
        for (place, answer) in ordered {
            let refused = |why| format!("Nothing was saved. answers[{place}]: {why}");
            let question = before.question(&answer.id).map_err(refused)?;
            answer.check(question).map_err(|why| refused(format!("in question {}, {why}.", question.id)))?;
            let keeps_answered =
                answer.is_for_the_rest() && answer.verdict != Reply::NotTested && before.is_open(question);
            let mut by_criteria = BTreeMap::<_, Vec<_>>::new();
            for (_, piece) in
                (1..).zip(&question.pieces).filter(|(n, _)| answer.elements.is_empty() || answer.elements.contains(n))
            {
                let mut criteria = before.covered(answer, piece, keeps_answered);
                let is_kept = |id: &mut CriterionId| {
                    before.standing.on(&piece.digest, *id).is_some_and(|earlier| earlier.by > by)
                };
                if criteria.extract_if(.., is_kept).count() > 0 && !taken.kept_from_a_person.contains(&question.id) {
                    taken.kept_from_a_person.push(question.id.clone());
                }
                by_criteria.entry(criteria).or_default().push(piece.digest.clone());
            }
            by_criteria.remove(&Vec::new());
            if by_criteria.is_empty()
                && answer.verdict == Reply::NotCompliant
                && !taken.kept_from_a_person.contains(&question.id)
            {
                let why =
                    "these elements are not asked about on these criteria here: answer their suspicion".to_owned();
                return Err(refused(format!("in question {}, {why}.", question.id)));
            }
            taken.saved += usize::from(!by_criteria.is_empty());
            let (said, note) = (answer.said(question), Answer::text(&answer.note));
            let entry = |(criteria, material)| Entry {
                at: taken.at.clone(),
                by,
                said: said.clone(),
                criteria,
                material,
                note: note.clone(),
            };
            entries.extend(by_criteria.into_iter().map(entry));
        }
        entries.into_iter().for_each(|entry| book.push(entry));
        let after = self.under(book);
        let answered =
            self.questions.iter().filter(|question| answers.iter().any(|answer| answer.id.trim() == question.id));
        taken.still_open =
            answered.filter(|question| after.is_open(question)).map(|question| question.id.clone()).collect();
        Ok(taken)
    }
}
