//! The plans and the links of rules, and the files made from them. `UPDATE_DOCS=1` writes those again.

use std::collections::BTreeSet;

use a11yfarm_proto::Subject;
use a11yfarm_rgaa::judge::{Check, Plan};
use a11yfarm_rgaa::{CriterionId, Locale, Status};
use a11yfarm_rules::{advice, catalogue, rgaa::Role};

fn assert_is_current(path: &str, text: &str) {
    let file = format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&file, text).unwrap();
    }
    assert!(std::fs::read_to_string(file).unwrap() == text, "{path} is out of date: run with UPDATE_DOCS=1");
}

fn row(id: CriterionId) -> String {
    let plan = Plan::of(id);
    let titles = |role| {
        let checks = Check::of(id).iter().filter(move |check| check.link.role == role);
        checks.map(|check| match check.link.title.is_some() || check.key.is_some() {
            true => check.title.en.clone(),
            false => format!("`{}`", check.rule),
        })
    };
    let mut flagged: Vec<_> = titles(Role::Suspects).chain(plan.compare.iter().map(|it| it.sign.en.clone())).collect();
    flagged.dedup();
    let sentences = |wanted, first: Option<String>| {
        let proofs = plan.proofs().filter(|(status, _)| *status == wanted).map(|(_, proof)| proof.why.en.clone());
        Vec::from_iter(first.into_iter().chain(proofs)).join(" Or: ")
    };
    let cells = [
        id.criterion().title.get(Locale::En).to_owned(),
        sentences(Status::NotApplicable, plan.scope().map(|scope| format!("The page has {}.", scope.absence.en))),
        Vec::from_iter(titles(Role::Fails)).join("; "),
        sentences(Status::Compliant, None),
        flagged.join("; "),
    ];
    format!("| {id} | {} |\n", cells.join(" | ").replace('<', "&lt;"))
}

#[test]
fn the_manual_says_what_each_criterion_can_become() {
    let count = |holds: &dyn Fn(CriterionId) -> bool| CriterionId::all().filter(|id| holds(*id)).count();
    let can_be = |status| count(&|id| Plan::statuses(id).contains(&status));
    let is_checked = |id| {
        Plan::of(id).pass.is_some()
            || Plan::of(id).compare.is_some()
            || Check::of(id).iter().any(Check::bears_on_verdict)
    };
    let on_top: Vec<_> = CriterionId::all().filter(|id| Plan::of(*id).top_document).map(String::from).collect();
    let page = format!(
        "# What a pre-audit settles\n\nThis page is generated from [the judge's plans](../libs/rgaa/plans) and \
         [the rules](../rules). Measurement can settle {} of the 106 criteria:\n{} as not applicable, {} as not \
         compliant and {} as compliant. A check of the content, beyond its presence, bears\non {}. Whatever a row does \
         not say is left to a person, as `NOT_TESTED`. The titles are our own summaries.\n\n\
         A fault that is not certain is flagged instead. These criteria rest on the top document alone, so an unread \
         frame\ndoes not [hold them back](pre-audit.md#gaps): {}.\n\n\
         | Criterion | Title | Not applicable if | Not compliant for | Compliant if | Flagged for a person |\n\
         |---|---|---|---|---|---|\n{}",
        count(&|id| !Plan::statuses(id).is_empty()),
        can_be(Status::NotApplicable),
        can_be(Status::NotCompliant),
        can_be(Status::Compliant),
        count(&is_checked),
        on_top.join(", "),
        CriterionId::all().map(row).collect::<String>(),
    );
    assert_is_current("docs/rgaa-criteria.md", &page);
}

#[test]
fn the_pages_scripts_know_the_same_subjects() {
    let names: Vec<_> = Subject::all().map(|subject| format!("| \"{}\"", subject.name())).collect();
    let lines: Vec<_> = names.chunks(4).map(|some| some.join(" ")).collect();
    let note = "// Generated from subject.proto by `UPDATE_DOCS=1 cargo test --workspace --test rgaa`.";
    let text = format!("{note}\nexport type Subject =\n  {};\n", lines.join("\n  "));
    assert_is_current("libs/scan/page/inventory/subjects.d.ts", &text);
}

/// Ara's marks and the records of audits hold their digests: under another name, a fault would be filed twice.
#[test]
fn every_released_fault_keeps_its_test_and_its_name() {
    let faults = Check::all().filter(|check| check.link.role == Role::Fails);
    let mut names = BTreeSet::new();
    for name in faults.map(|check| format!("{} {}", check.test.id, check.name())) {
        assert!(names.insert(name.clone()), "two faults are named {name}");
    }
    let lost: Vec<_> =
        include_str!("fixtures/released-checks.txt").lines().filter(|name| !names.contains(*name)).collect();
    assert_eq!(lost, [""; 0]);
}

#[test]
fn each_link_of_a_rule_names_a_test_and_messages_that_exist() {
    for rule in catalogue() {
        for (test, link) in rule.links() {
            let is_read = Check::all().any(|check| std::ptr::eq(check.link, link));
            assert!(is_read, "{}: {test} is no test of the RGAA, or its link has no message", rule.id);
            for key in &link.messages {
                assert!(rule.messages.contains_key(key), "{}: {test} names the unknown message {key}", rule.id);
            }
        }
    }
}

#[test]
fn each_check_has_its_words_and_names_known_rules() {
    // Every rule of axe-core has advice.
    let is_known = |id: &str| a11yfarm_rules::rule(id).is_some() || advice(id, Locale::En).is_some();
    for check @ Check { rule, test, link, title, .. } in Check::all() {
        assert!(is_known(rule) && check.advice().is_none_or(is_known), "{rule} {}: unknown rule", test.id);
        assert!(!title.en.contains('{'), "{rule} {}: a title has no placeholder", test.id);
        let is_worded = link.fix.is_some() && (link.title.is_some() || check.key.is_some());
        assert!(link.role != Role::Fails || is_worded, "{rule} {}: a fault needs `title` and `fix`", test.id);
    }
}

#[test]
fn each_plan_names_tests_of_its_criterion() {
    for id in CriterionId::all() {
        let (plan, tests) = (Plan::of(id), &id.criterion().tests);
        assert!(plan.about.keys().all(|number| tests.iter().any(|test| test.number() == number)), "{id}");
        assert!(plan.compare.iter().all(|compare| tests.iter().any(|test| test.id == compare.test)), "{id}");
    }
}
