//! `docs/rgaa-criteria.md` is made from the plans. `UPDATE_DOCS=1 cargo test -p a11yfarm-rgaa` writes it again.
//! The verdicts themselves are tested on real pages, in the workspace's `tests/verdicts.rs`.

use a11yfarm_rgaa::judge::{Observation, judge, plan::Plan};
use a11yfarm_rgaa::{AuditType, CriterionId, Locale, Status};

fn sentences<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    texts.collect::<Vec<_>>().join("; ").replace('<', "&lt;")
}

fn row(id: CriterionId) -> String {
    let plan = Plan::of(id);
    let cells = [
        sentences([id.criterion().title.get(Locale::En)].into_iter()),
        sentences(plan.subject().map(|subject| subject.absence.get(Locale::En)).into_iter()),
        sentences(plan.faults.iter().map(|fault| fault.title.get(Locale::En))),
        sentences(plan.pass.iter().map(|pass| pass.why.get(Locale::En))),
        sentences(plan.suspects.iter().map(|suspect| suspect.sign.get(Locale::En))),
    ];
    format!("| {id} | {} |\n", cells.join(" | "))
}

#[test]
fn the_manual_says_what_each_criterion_can_become() {
    let count = |holds: &dyn Fn(&Plan) -> bool| CriterionId::all().filter(|id| holds(Plan::of(*id))).count();
    let can_be = |status| count(&|plan| plan.statuses().contains(&status));
    let page = format!(
        "# What a pre-audit settles\n\nThis page is generated from [the judge's plans](../libs/rgaa/plans). Measurement \
         can settle {} of the 106 criteria:\n{} as not applicable, {} as not compliant and {} as compliant. A check of \
         the content, beyond its presence, bears\non {}. Whatever a row does not say is left to a person, as \
         `NOT_TESTED`. The titles are our own summaries.\n\n\
         | Criterion | Title | Not applicable if the page has | Not compliant for | Compliant if | Flagged for a person |\n\
         |---|---|---|---|---|---|\n{}",
        count(&|plan| !plan.statuses().is_empty()),
        can_be(Status::NotApplicable),
        can_be(Status::NotCompliant),
        can_be(Status::Compliant),
        count(&|plan| plan.pass.is_some() || !plan.faults.is_empty() || !plan.suspects.is_empty()),
        CriterionId::all().map(row).collect::<String>(),
    );
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rgaa-criteria.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "docs/rgaa-criteria.md is out of date");
}

#[test]
fn what_was_not_measured_supports_no_verdict() {
    let page = &judge(&[Observation { settled: true, ..Observation::default() }], AuditType::Full)[0];
    assert_eq!(page.criteria.len(), 106);
    assert!(page.criteria.iter().all(|verdict| verdict.status == Status::NotTested && !verdict.questions.is_empty()));
}
