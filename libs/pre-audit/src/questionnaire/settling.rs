//! Spreads the answers to the results of each page.

use std::collections::HashMap;

use a11yfarm_rgaa::judge::{Fault, Remedy, Verdict};
use a11yfarm_rgaa::{CriterionId, Status, Text};

use super::{
    Progress,
    book::{Entry, Failing, Said},
    piece::{Bearing, Piece},
    theme::Per,
};
use crate::{PreAudit, words};

/// A piece that a result waits for, and its answer.
type Awaited<'a> = (&'a Piece, &'a Bearing, Option<&'a Entry>);

pub(super) fn status_of(piece: &Piece, bearing: &Bearing, said: &Said) -> Status {
    match said {
        Said::Fails(_) => Status::NotCompliant,
        Said::Withdrawn => Status::NotTested,
        // That a doubt was unfounded does not take the criterion's subject away.
        Said::DoesNotApply if piece.theme.per == Per::Special => bearing.favourable,
        Said::DoesNotApply => Status::NotApplicable,
        Said::NoFault => bearing.favourable,
        Said::Met => Status::Compliant,
    }
}

impl Progress<'_> {
    /// The pre-audit with the answers in it.
    pub fn audit(&self) -> PreAudit {
        let mut awaited = HashMap::<(usize, CriterionId), Vec<Awaited>>::new();
        for piece in self.questions().iter().flat_map(|question| &question.pieces) {
            for bearing in &piece.bearings {
                let answer = self.standing.on(&piece.digest, bearing.criterion);
                awaited.entry((bearing.page, bearing.criterion)).or_default().push((piece, bearing, answer));
            }
        }
        let mut audit = self.questionnaire.measured.clone();
        for ((page, criterion), pieces) in awaited {
            let verdicts = audit.pages[page].criteria.iter_mut();
            verdicts.filter(|verdict| verdict.id == criterion).for_each(|verdict| settle(verdict, &pieces));
        }
        audit
    }
}

fn settle(verdict: &mut Verdict, pieces: &[Awaited]) {
    let measured = verdict.faults.len();
    for (piece, bearing, answer) in pieces {
        if let Some(entry @ Entry { said: Said::Fails(failing), .. }) = answer {
            add_fault(&mut verdict.faults, piece, bearing, failing, entry.note.as_deref());
        }
    }
    let status =
        |(piece, bearing, answer): &Awaited| answer.map_or(Status::NotTested, |it| status_of(piece, bearing, &it.said));
    let overall = Status::overall(pieces.iter().map(status)).unwrap_or(Status::NotTested);
    if pieces.iter().all(|(_, _, answer)| answer.is_some()) {
        verdict.questions.clear();
    }
    let has_changed =
        verdict.faults.len() > measured || (verdict.status == Status::NotTested && overall != Status::NotTested);
    let deciding = pieces.iter().filter(|awaited| overall != Status::NotCompliant || status(awaited) == overall);
    let Some(author) = deciding.filter_map(|(_, _, answer)| Some((*answer)?.by)).min().filter(|_| has_changed) else {
        return;
    };
    verdict.judged_by = Some(author);
    if verdict.status == Status::NotTested {
        verdict.status = overall;
        verdict.reason = Text::in_both(|locale| {
            let (status, author) = (words::status(overall, locale), words::author(author, locale));
            locale.pick(format!("Jugé {status} par {author}."), format!("Judged {status} by {author}."))
        });
    }
}

/// The elements that one answer fails are one fault.
fn add_fault(faults: &mut Vec<Fault>, piece: &Piece, bearing: &Bearing, failing: &Failing, note: Option<&str>) {
    let check = format!("answer-{}", words::short_hash(format!("{} {note:?}", failing.title), 8));
    let test = bearing.test.clone().unwrap_or_else(|| bearing.criterion.to_string());
    let as_written = |text: &str| Text::new(text, text);
    let place = faults.iter().position(|fault| fault.check == check).unwrap_or_else(|| {
        let Remedy { fix, problem, rule } = piece.remedy.clone().unwrap_or_default();
        faults.push(Fault {
            test,
            check,
            title: as_written(&failing.title),
            fix: failing.fix.as_deref().map_or(fix, as_written),
            impact: failing.impact,
            // The rule's example would not follow another fix.
            rule: rule.filter(|_| failing.fix.is_none()),
            problem: note.map(as_written).or(problem),
            is_quick_win: failing.quick_win,
            elements: Vec::new(),
            omitted: 0,
        });
        faults.len() - 1
    });
    let on_page = piece.places.iter().filter(|(page, _)| *page == bearing.page).map(|(_, item)| item);
    // A page that is judged by one element, such as its title, fails by that one.
    let mut material = piece.material.iter().filter(|item| !item.selector.is_empty());
    let sole = material.next().filter(|_| material.next().is_none());
    for item in on_page.chain(sole).filter(|item| !item.selector.is_empty()) {
        if !faults[place].elements.contains(item) {
            faults[place].elements.push(item.clone());
        }
    }
}
