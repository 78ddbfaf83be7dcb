//! The verdicts of a sample of pages.

use a11yfarm_rgaa::{AuditType, CriterionId, Status, Text};

use crate::{Observation, Outcome, PageAudit, Question, TestOutcome, Verdict};

/// Takes the whole sample at once, as navigation must be consistent across it.
pub fn judge(pages: &[Observation], audit_type: AuditType) -> Vec<PageAudit> {
    let audit = |page: &Observation| PageAudit {
        url: page.url.clone(),
        name: page.name.clone(),
        title: page.title.clone(),
        logged_in: page.logged_in,
        gaps: Vec::new(),
        criteria: CriterionId::all().filter(|id| audit_type.includes(*id)).map(open).collect(),
    };
    pages.iter().map(audit).collect()
}

fn open(id: CriterionId) -> Verdict {
    let tests = &id.criterion().tests;
    let question = |test: &a11yfarm_rgaa::Test| Question {
        test: test.id.clone(),
        question: test.text.clone(),
        suspected: false,
        material: Vec::new(),
        omitted: 0,
        same_material_as: None,
    };
    Verdict {
        id,
        status: Status::NotTested,
        reason: Text::new("Aucune mesure ne tranche ce critère.", "No measurement settles this criterion."),
        evidence: Vec::new(),
        tests: tests.iter().map(|test| TestOutcome { id: test.id.clone(), outcome: Outcome::CannotTell }).collect(),
        faults: Vec::new(),
        questions: tests.iter().map(question).collect(),
    }
}
