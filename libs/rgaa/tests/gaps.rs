//! A favourable verdict needs no gap on what it rests on, and a gap elsewhere does not hold it back.

use a11yfarm_proto::{Gap, GapKind, Subject};
use a11yfarm_rgaa::judge::Check;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use crate::page::Page;

fn budget(rule: &str) -> Gap {
    GapKind::BudgetReached.because("It stopped at #secret.").in_rules([rule])
}

#[test]
fn a_doubt_on_the_whole_page_holds_back_every_favourable_verdict() {
    let (mut unsettled, mut narrowed) = (Page::blank(), Page::blank());
    unsettled.0.settled = false;
    narrowed.0.applied.get_or_insert_default().selector = vec!["main".into()];
    let kinds = [GapKind::OtherPage, GapKind::Unsettled, GapKind::Failed, GapKind::FindingsOmitted];
    for page in kinds.map(|kind| Page::blank().gap(kind.because(""))).into_iter().chain([unsettled, narrowed]) {
        assert_eq!((page.favourable(), page.audit().gaps.len()), (vec![], 1), "{:?}", page.0.gaps);
    }
}

#[test]
fn an_unread_part_leaves_what_rests_on_the_top_document() {
    let kinds = [GapKind::UnreadFrame, GapKind::EmbeddedPage, GapKind::ClosedShadowRoot];
    let declared = kinds.map(|kind| Page::blank().gap(kind.because("").within(&["#part".into()])));
    let implied = [Subject::LiveFrames, Subject::Plugins].map(|subject| Page::blank().with(subject, "#part"));
    for page in declared.into_iter().chain(implied) {
        let page = page.with(Subject::TopLanguage, "html").with(Subject::TopHtml5Possible, "html");
        assert_eq!(page.favourable(), ["8.1", "8.3", "8.5", "9.2"]);
    }
}

#[test]
fn a_gap_in_a_rule_holds_back_the_criteria_on_which_it_has_a_role() {
    let held_back = |rule| {
        let left = Page::blank().gap(budget(rule)).favourable();
        Page::blank().favourable().into_iter().filter(|id| !left.contains(id)).collect::<Vec<_>>()
    };
    assert_eq!(held_back("rgaa/frame-title"), ["2.1", "2.2"]);
    assert_eq!(held_back("keyboard-trap"), ["12.9"]);
    assert_eq!(held_back("td-headers-attr"), ["5.7"]);
    assert_eq!(held_back("focus-indicator-missing"), [""; 0]);
    assert_eq!(held_back(Gap::INVENTORY), [""; 0]);
}

#[test]
fn a_reason_names_only_the_gaps_that_touch_it_and_never_quotes_the_page() {
    let failed = GapKind::Failed.because("").in_rules([Gap::INVENTORY]);
    let page = Page::blank().gap(budget("rgaa/doctype")).gap(failed).unmeasured(Subject::Tables);
    let told = |id| {
        let reason = page.verdict(id).reason;
        assert!(!reason.en.contains("#secret"));
        (reason.fr.contains("a atteint sa limite"), reason.en.contains("did not complete"))
    };
    assert_eq!(["8.1", "5.5", "8.2"].map(told), [(true, false), (false, true), (false, false)]);
}

#[test]
fn a_fault_stands_unless_what_was_not_seen_could_undo_it() {
    let page = Page::blank()
        .finding("advanced/bypass-link", "missing", "html", 0.9)
        .finding("advanced/reflow", "scrolls", "p", 0.9)
        .finding("rgaa/control-name", "link-nameless", "a", 1.0);
    let under = |gap| page.clone().gap(gap).statuses("12.7 10.11 6.2");
    assert_eq!(under(budget("advanced/reflow")), "NC NC NC");
    assert_eq!(under(GapKind::UnreadFrame.because("")), "NT NC NC");
    assert_eq!(under(GapKind::Unsettled.because("")), "NT NT NC");
    assert_eq!(under(GapKind::ClosedShadowRoot.because("")), "NT NC NT");
}

fn gap() -> impl Strategy<Value = Gap> {
    let rules = select(Check::all().map(|check| check.rule).chain([Gap::INVENTORY]).collect::<Vec<_>>());
    (0..=GapKind::FindingsOmitted as i32, vec(rules, 0..3), vec(Just("#part".to_owned()), 0..2))
        .prop_map(|(kind, rules, selector)| Gap { kind, selector, ..Gap::default() }.in_rules(rules))
}

fn page() -> impl Strategy<Value = Page> {
    let findings = Check::all().map(|check| (check.rule, check.key.unwrap_or_default())).collect::<Vec<_>>();
    let subjects = vec(select(Subject::all().collect::<Vec<_>>()), 0..15);
    (subjects, vec((select(findings), 0.3..1.0), 0..15), vec(gap(), 0..2)).prop_map(|(subjects, findings, gaps)| {
        let page = subjects.into_iter().fold(Page::blank(), |page, subject| page.with(subject, "p"));
        let page = findings.into_iter().fold(page, |page, ((rule, key), sure)| page.finding(rule, key, "p", sure));
        gaps.into_iter().fold(page, Page::gap)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(12), cases: 128, ..ProptestConfig::default() })]

    #[test]
    fn knowing_less_never_creates_a_favourable_verdict(
        page in page(),
        gap in gap(),
        subject in select(Subject::all().collect::<Vec<_>>()),
    ) {
        let before = page.favourable();
        for lesser in [page.clone().gap(gap), page.unmeasured(subject)] {
            prop_assert!(lesser.favourable().iter().all(|id| before.contains(id)));
        }
    }
}
