//! The verdict of one criterion on one page, by its plan.

use std::slice;

use crate::{CriterionId, Evidence, Locale, Status, Test, Text, evidence};

use crate::judge::{
    Fault, Item, Outcome, Question, TestOutcome, Verdict,
    plan::{FaultCheck, Plan},
    sets::{Set, Sets},
};

const MAX_FAULTY_ELEMENTS: usize = 50;
const MAX_MATERIAL: usize = 300;

pub struct Page<'a> {
    pub sets: &'a Sets,
    pub gaps: &'a [Text],
    pub gathered: &'a [Evidence],
}

pub fn verdict(id: CriterionId, page: &Page) -> Verdict {
    let (plan, sets, tests) = (Plan::of(id), page.sets, &id.criterion().tests);
    let has_evidence = evidence::missing(id, Status::Compliant, page.gathered).is_empty();
    let (faults, mut questions) = run_checks(plan, tests, sets, has_evidence);

    let is_whole = page.gaps.is_empty();
    let is_clear = is_whole && faults.is_empty() && questions.is_empty();
    let absent = plan.subject().filter(|subject| is_clear && sets.all_empty(&subject.sets));
    let proof = plan.pass.as_ref().filter(|pass| {
        let has_subject = plan.subject().is_none_or(|subject| subject.sets.iter().any(|set| sets.is_filled(set)));
        is_clear && has_evidence && has_subject && sets.all_empty(&pass.empty) && sets.all_filled(&pass.present)
    });
    let outcome = |test: &Test| {
        let lacks_subject = is_whole && plan.about.get(test.number()).is_some_and(|set| sets.is_empty(set));
        if faults.iter().any(|fault| fault.test == test.id) {
            Outcome::Failed
        } else if questions.iter().any(|question| question.test == test.id) {
            Outcome::CannotTell
        } else if absent.is_some() || lacks_subject {
            Outcome::Inapplicable
        } else if proof.is_some() {
            Outcome::Passed
        } else {
            Outcome::CannotTell
        }
    };
    let outcomes: Vec<_> =
        tests.iter().map(|test| TestOutcome { id: test.id.clone(), outcome: outcome(test) }).collect();

    let (status, reason) = if !faults.is_empty() {
        (Status::NotCompliant, bilingual(|locale| failure(&faults, locale)))
    } else if let Some(subject) = absent {
        (Status::NotApplicable, absence(&subject.absence))
    } else if let Some(pass) = proof {
        (Status::Compliant, pass.why.clone())
    } else {
        let is_suspected = !questions.is_empty();
        let open = tests.iter().zip(&outcomes).filter(|(_, test)| test.outcome == Outcome::CannotTell);
        questions.extend(open_questions(plan, open.map(|(test, _)| test), sets));
        (Status::NotTested, bilingual(|locale| doubt(id, is_suspected, page.gaps, locale)))
    };
    let was_used = |kind: &Evidence| match status {
        Status::NotTested => false,
        _ => *kind == Evidence::Rendering || (status.is_verdict() && id.criterion().evidence.contains(kind)),
    };
    let evidence = page.gathered.iter().copied().filter(was_used).collect();
    Verdict { id, status, reason, evidence, tests: outcomes, faults, questions }
}

/// What definitely fails, and what is suspected.
fn run_checks(plan: &Plan, tests: &[Test], sets: &Sets, has_evidence: bool) -> (Vec<Fault>, Vec<Question>) {
    let (mut faults, mut suspicions) = (Vec::new(), Vec::new());
    let mut reported = Set::default();
    for check in &plan.faults {
        let Some(found) = sets.get(&check.set) else { continue };
        let test = &tests[usize::from(check.test) - 1];
        let (certain, doubtful) =
            if has_evidence { sort_out(check, found, sets) } else { (Set::default(), found.clone()) };
        if certain.count > 0 {
            faults.push(fault(check, test, certain));
        }
        suspicions.extend(suspicion(test, &check.title, doubtful));
        reported.merge(found);
    }
    for suspect in &plan.suspects {
        let found = sets.union(&suspect.sets);
        let mut new: Set = found.items.iter().filter(|item| !reported.lists(item)).cloned().collect();
        new.count = new.count.saturating_add(found.omitted());
        suspicions.extend(suspicion(&tests[usize::from(suspect.test) - 1], &suspect.sign, new));
    }
    (faults, suspicions)
}

/// The elements that definitely fail, then those that a reservation covers.
fn sort_out(check: &FaultCheck, found: &Set, sets: &Sets) -> (Set, Set) {
    let exempt = check.except.as_ref().map(|name| sets.get(name).filter(|set| set.omitted() == 0));
    if !sets.all_empty(&check.unless) || !sets.all_filled(&check.needs) || matches!(exempt, Some(None)) {
        return (Set::default(), found.clone());
    }
    let is_certain = |item: &Item| {
        let is_inside =
            |frame: &Item| item.selector.len() > frame.selector.len() && item.selector.starts_with(&frame.selector);
        let is_exempt = exempt.flatten().is_some_and(|exempt| exempt.lists(item));
        !is_exempt && !sets.items("frames-concealed").iter().any(is_inside)
    };
    let (certain, doubtful): (Vec<_>, Vec<_>) = found.items.iter().cloned().partition(is_certain);
    let (mut certain, mut doubtful) = (Set::from_iter(certain), Set::from_iter(doubtful));
    let unlisted = if doubtful.count == 0 { &mut certain } else { &mut doubtful };
    unlisted.count += found.omitted();
    (certain, doubtful)
}

/// The first items, and how many more there are.
fn cut(mut set: Set, limit: usize) -> (Vec<Item>, usize) {
    set.items.truncate(limit);
    let omitted = set.omitted();
    (set.items, omitted)
}

fn fault(check: &FaultCheck, test: &Test, found: Set) -> Fault {
    let (elements, omitted) = cut(found, MAX_FAULTY_ELEMENTS);
    Fault {
        test: test.id.clone(),
        check: check.set.rsplit(['/', ':']).next().unwrap_or_default().to_owned(),
        title: check.title.clone(),
        fix: check.fix.clone(),
        impact: check.impact,
        rule: check.rule.clone(),
        elements,
        omitted,
    }
}

fn question(test: &Test, wording: impl Fn(Locale) -> String, material: Set) -> Question {
    let (material, omitted) = cut(material, MAX_MATERIAL);
    let question = bilingual(|locale| format!("{} {}", wording(locale), test.text.get(locale)));
    Question { test: test.id.clone(), question, suspected: false, material, omitted, same_material_as: None }
}

fn suspicion(test: &Test, sign: &Text, found: Set) -> Option<Question> {
    let wording = |locale: Locale| {
        let ask =
            locale.pick("L’exigence suivante est-elle tout de même respectée ?", "Is the following met all the same?");
        format!("{}. {ask}", sign.get(locale))
    };
    (found.count > 0).then(|| Question { suspected: true, ..question(test, wording, found) })
}

fn open_questions<'a>(plan: &Plan, tests: impl Iterator<Item = &'a Test>, sets: &Sets) -> Vec<Question> {
    let wording =
        |locale: Locale| locale.pick("L’exigence suivante est-elle respectée ?", "Is the following met?").into();
    let mut given: Vec<(&[String], &str)> = Vec::new();
    let ask = |test: &'a Test| {
        let own = plan.about.get(test.number()).filter(|set| !sets.items(set).is_empty());
        let names = own.map_or(plan.material(), slice::from_ref);
        if let Some((_, earlier)) = given.iter().find(|(others, _)| *others == names) {
            return Question {
                same_material_as: Some((*earlier).to_owned()),
                ..question(test, wording, Set::default())
            };
        }
        // A set that is only counted, such as the scripts, has nothing to show.
        let shown: Vec<_> = names.iter().filter(|name| !sets.items(name).is_empty()).cloned().collect();
        if !shown.is_empty() {
            given.push((names, &test.id));
        }
        question(test, wording, sets.union(&shown))
    };
    tests.map(ask).collect()
}

fn bilingual(write: impl Fn(Locale) -> String) -> Text {
    Text::new(write(Locale::Fr), write(Locale::En))
}

fn failure(faults: &[Fault], locale: Locale) -> String {
    let sentence = |fault: &Fault| {
        let count = fault.elements.len() + fault.omitted;
        let elements = format!("{count} {}{}", locale.pick("élément", "element"), if count > 1 { "s" } else { "" });
        format!("{} (test {}, {elements}).", fault.title.get(locale), fault.test)
    };
    faults.iter().map(sentence).collect::<Vec<_>>().join(" ")
}

fn absence(of: &Text) -> Text {
    Text::new(
        format!("Dans l’état analysé, cadres et contenus cachés compris, la page ne contient {}.", of.fr),
        format!("In the state scanned, frames and hidden content included, the page has {}.", of.en),
    )
}

fn doubt(id: CriterionId, is_suspected: bool, gaps: &[Text], locale: Locale) -> String {
    let opening = if is_suspected {
        locale.pick("Des éléments signalés sont à examiner.", "Some flagged elements need a look.")
    } else {
        locale.pick("Les mesures ne tranchent pas ce critère.", "The measurements do not settle this criterion.")
    };
    let causes = gaps.iter().chain(&id.criterion().evidence_reason).map(|cause| cause.get(locale));
    [opening].into_iter().chain(causes).collect::<Vec<_>>().join(" ")
}
