//! Each way to a verdict. The workspace's `tests/verdicts.rs` does the same from real pages.

use a11yfarm_proto::{Item, Listing, Rect, Subject::*, Unlisted};
use a11yfarm_rgaa::judge::{Outcome, judge};
use a11yfarm_rgaa::{AuditType, Impact, Status};

use crate::page::{Page, element, suspected, verdict_in};

const IMAGES: &str = "rgaa/image-alternative";

#[test]
fn what_was_not_measured_supports_no_verdict() {
    for page in [Page(Default::default()), Page::blank().listing(Listing::counted(TopHtml, 0))] {
        let audit = page.audit();
        assert_eq!((audit.criteria.len(), audit.gaps.len()), (106, 1));
        assert!(
            audit.criteria.iter().all(|verdict| verdict.status == Status::NotTested && !verdict.questions.is_empty())
        );
    }
}

#[test]
fn a_subject_is_absent_only_if_every_frame_was_searched() {
    assert_eq!(Page::blank().frame("iframe").statuses("5.5"), "NA");
    assert_eq!(Page::blank().frame("iframe").unmeasured(Tables).statuses("5.5"), "NT");
    let verdict = Page::blank().frame("iframe").with(Tables, "table").verdict("5.5");
    assert_eq!(verdict.questions[0].material[0].selector, ["iframe", "table"]);
}

#[test]
fn a_pass_needs_its_subject_its_proof_and_no_suspicion() {
    let page = Page::blank().with(Images, "img").with(Img, "img");
    let outcomes: Vec<_> = page.verdict("1.1").tests.iter().map(|test| test.outcome).collect();
    assert_eq!(outcomes[..2], [Outcome::Passed, Outcome::Inapplicable]);
    assert_eq!(page.statuses("1.1 1.6"), "C NT");
    assert_eq!(page.clone().with(ImagesNotShownNamed, "img").statuses("1.1"), "NT");
    assert_eq!(page.clone().unmeasured(ImagesNotShownNamed).statuses("1.1"), "NT");
    assert_eq!(page.finding(IMAGES, "svg-undeclared", "svg", 0.45).statuses("1.1"), "NT");
}

#[test]
fn a_verdict_on_the_keyboard_needs_a_walk() {
    let page = Page::blank().with(Focusable, "a").with(TabOrder, "a");
    assert_eq!(page.statuses("10.7 12.9"), "C C");
    let page = page.finding("advanced/css-focus-visible", "pixels", "a", 0.95);
    assert_eq!(page.verdict("10.7").faults[0].check, "focus-unseen");
    assert_eq!(page.unmeasured(TabOrder).statuses("10.7 12.9"), "NT NT");
}

#[test]
fn a_sure_finding_is_a_fault_with_the_words_of_its_rule() {
    let mut page = Page::blank().finding(IMAGES, "area-unnamed", "area", 1.0);
    page.observed().unlisted.push(Unlisted { rule: IMAGES.into(), key: "area-unnamed".into(), count: 70 });
    let verdict = page.verdict("1.1");
    assert_eq!(verdict.reason.en, "Clickable area with no text alternative (test 1.1.2, 71 elements).");
    let [fault] = &verdict.faults[..] else { panic!("{:?}", verdict.faults) };
    assert_eq!(
        (&*fault.check, fault.impact, fault.rule.as_deref()),
        ("area-unnamed", Impact::Blocking, Some("area-alt"))
    );
}

#[test]
fn a_finding_under_the_links_confidence_is_a_suspicion() {
    let list = |confidence| Page::blank().finding("advanced/list-markup", "typed", "p", confidence).verdict("9.3");
    assert_eq!((list(0.9).status, suspected(&list(0.9))), (Status::NotTested, vec!["p".into()]));
    assert_eq!(list(0.95).status, Status::NotCompliant);
}

#[test]
fn a_link_with_no_title_speaks_through_its_rule() {
    let verdict = Page::blank().finding("advanced/language-change", "passage", "p", 1.0).verdict("8.7");
    assert_eq!(verdict.status, Status::NotTested);
    let help = &a11yfarm_rules::rule("advanced/language-change").unwrap().help;
    assert!(verdict.questions[0].suspected && verdict.questions[0].question.fr.contains(&help.fr));
}

#[test]
fn a_related_finding_is_only_material() {
    let verdict = Page::blank().finding("rgaa/text-structure", "cryptic", "p", 0.45).verdict("13.6");
    assert_eq!((suspected(&verdict).len(), &verdict.questions[0].material[..]), (0, &[element("p")][..]));
    assert_eq!(Page::blank().finding("advanced/bypass-landmark", "missing", "html", 0.8).statuses("9.2"), "NA");
}

#[test]
fn a_reservation_turns_a_fault_into_a_suspicion() {
    let marquee = Page::blank().finding("rgaa/motion", "marquee", "marquee", 1.0);
    assert_eq!(marquee.statuses("13.8"), "NC");
    assert_eq!(suspected(&marquee.clone().with(MotionControls, "button").verdict("13.8")), ["marquee"]);
    assert_eq!(marquee.unmeasured(MotionControls).statuses("13.8"), "NT");

    let button = Page::blank().with(Scripts, "script").finding("rgaa/control-name", "button-nameless", "button", 1.0);
    assert_eq!(button.statuses("7.1"), "NT");
    assert_eq!(button.with(TreeButtonNameless, "button").statuses("7.1"), "NC");

    let framed = Page::blank().with(FramesConcealed, "iframe").finding(IMAGES, "img-unnamed", "iframe >> img", 1.0);
    assert_eq!(framed.statuses("1.1"), "NT");
}

#[test]
fn a_suspicion_that_needs_a_subject_is_none_without_it() {
    let page = Page::blank().finding("advanced/button-purpose", "symbol", "button", 0.8);
    assert_eq!(page.statuses("11.9"), "NA");
    assert_eq!(suspected(&page.with(FormButtons, "button").verdict("11.9")), ["button"]);
}

#[test]
fn an_element_is_told_of_once() {
    let page = Page::blank()
        .finding("rgaa/field", "field-unlabelled", "#mail", 1.0)
        .finding("advanced/placeholder-label", "only", "#mail", 0.9)
        .finding("advanced/placeholder-label", "only", "#town", 0.9)
        .finding("rgaa/field", "field-label-doubtful", "#town", 0.45);
    assert_eq!(suspected(&page.verdict("11.1")), ["#town"]);
}

#[test]
fn weak_contrast_fails_the_test_of_its_size_and_weight() {
    let page = |size: &str, weight: &str| {
        let data = format!(r#"{{"fontSize": "0.0pt ({size}px)", "fontWeight": "{weight}"}}"#);
        Page::blank().axe_finding("color-contrast", "p", &data)
    };
    let failed =
        |size, weight| page(size, weight).verdict("3.2").faults.pop().map(|fault| fault.test).unwrap_or_default();
    let cases = [("16", "normal"), ("16", "bold"), ("24", "normal"), ("19", "bold"), ("18.6", "bold")];
    assert_eq!(cases.map(|(size, weight)| failed(size, weight)), ["3.2.1", "3.2.2", "3.2.3", "3.2.4", ""]);
    assert_eq!(suspected(&page("16", "normal").with(ContrastExempt, "p").verdict("3.2")), ["p"]);
    let mut unsure = page("16", "normal");
    unsure.0.issues[0].is_needs_review = true;
    assert_eq!(suspected(&unsure.verdict("3.2")), ["p"]);
}

#[test]
fn pages_are_compared_but_a_private_one_is_not_quoted_on_a_public_one() {
    let with_search = |x| {
        let rect = Some(Rect { x, y: 10.0, width: 100.0, height: 20.0 });
        Page::blank().listing(Listing::of(TopSearch, vec![Item { rect, ..element("search") }]))
    };
    let (home, mut account) = (with_search(0.0), with_search(900.0));
    account.0.applied.get_or_insert_default().is_private = true;
    let audits = judge(&[home.at("/"), account.at("/account")], AuditType::Full);
    let flagged = |page: usize| ["8.6", "12.5"].map(|id| suspected(&verdict_in(&audits[page], id)).concat());
    assert_eq!([flagged(0), flagged(1)], [["", ""], ["title", "search"]]);
    assert_eq!(verdict_in(&audits[1], "12.5").questions[1].material[1].fact("otherPage"), "http://pool.test/");
}
