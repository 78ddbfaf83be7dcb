use a11yfarm_proto::{AnalyzeResponse, FrameInventory, GapKind, Item, Listing, Observation, Subject};
use a11yfarm_rgaa::judge::{Author, Scanned, judge};
use a11yfarm_rgaa::{AuditType, Locale, Status};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::Value;

use super::*;

/// A page on which everything was measured: a footer link, these links of its own, and one of each of `subjects`.
fn page(path: &str, links: &[&str], subjects: &[Subject]) -> Scanned {
    let mut top =
        FrameInventory { selector: Vec::new(), listings: Subject::all().map(|it| Listing::counted(it, 0)).collect() };
    let element = |tag: &str, name: &str, zone: &str| Item {
        selector: vec![format!("#{name}")],
        html: format!("<{tag}>{name}</{tag}>"),
        ..Item::note([("name", name), ("zone", zone)])
    };
    for subject in [Subject::TopHtml, Subject::TopTitle, Subject::AccessibilityTree].iter().chain(subjects) {
        top.add(*subject, element("div", "thing", "main"));
    }
    top.add(Subject::Links, element("a", "Contact", "contentinfo"));
    links.iter().for_each(|name| top.add(Subject::Links, element("a", name, "main")));
    let observed = Some(Observation { frames: vec![top], ..Observation::default() });
    let analysis = AnalyzeResponse { title: path.into(), settled: true, observed, ..AnalyzeResponse::default() };
    Scanned { name: String::new(), url: format!("http://pool.test{path}"), analysis }
}

fn asked(pages: &[Scanned]) -> Questionnaire {
    Questionnaire::new(PreAudit::new(AuditType::Full, judge(pages, AuditType::Full), Vec::new()))
}

fn pool(links: &[&str]) -> Questionnaire {
    asked(&[page("/", links, &[]), page("/tarifs", &["Adultes"], &[])])
}

fn give(questionnaire: &Questionnaire, book: &mut Book, by: Author, answers: Value) -> Result<Taken, String> {
    questionnaire.take(book, &serde_json::from_value::<Vec<Answer>>(answers).unwrap(), by)
}

fn answer_all(questionnaire: &Questionnaire, book: &mut Book) {
    let progress = questionnaire.under(book);
    let open = progress.questions().iter().filter(|question| progress.is_open(question));
    let answers = open.map(|question| json!({ "id": question.id, "verdict": "COMPLIANT" })).collect();
    give(questionnaire, book, Author::Agent, answers).unwrap();
}

/// The id of the question on the link of that name.
fn about(questionnaire: &Questionnaire, name: &str) -> String {
    let is_on_it =
        |it: &&Question| it.theme.key == "links" && it.pieces.iter().any(|piece| piece.shown().1.fact("name") == name);
    questionnaire.questions.iter().find(is_on_it).unwrap().id.clone()
}

fn statuses(questionnaire: &Questionnaire, book: &Book, id: &str) -> String {
    let audit = questionnaire.under(book).audit();
    let verdicts = audit.pages.iter().flat_map(|page| &page.criteria).filter(|verdict| verdict.id.to_string() == id);
    Vec::from_iter(verdicts.map(|verdict| verdict.status.short())).join(" ")
}

#[test]
fn every_criterion_has_a_theme_and_every_fact_of_a_theme_a_name() {
    let lacking =
        CriterionId::all().filter(|id| Theme::all().iter().all(|theme| theme.decides().all(|own| own != *id)));
    assert_eq!(Vec::from_iter(lacking), []);
    for fact in Theme::all().iter().flat_map(|theme| &theme.facts) {
        assert!(crate::facts::told(fact, "x", Locale::Fr).is_some(), "{fact}");
    }
}

#[test]
fn a_shared_element_is_asked_about_once_and_its_answer_goes_to_each_page() {
    let (questionnaire, mut book) = (pool(&["ici"]), Book::default());
    let footer = about(&questionnaire, "Contact");
    give(
        &questionnaire,
        &mut book,
        Author::Agent,
        json!([{ "id": about(&questionnaire, "Adultes"), "verdict": "COMPLIANT" }]),
    )
    .unwrap();
    assert_eq!(statuses(&questionnaire, &book, "6.1"), "NT NT");
    give(&questionnaire, &mut book, Author::Agent, json!([{ "id": footer, "verdict": "COMPLIANT" }])).unwrap();
    assert_eq!(statuses(&questionnaire, &book, "6.1"), "NT C");
    let fault = json!([{ "id": footer, "verdict": "NOT_COMPLIANT", "criteria": ["6.1"], "note": "Lien trompeur. Il mène ailleurs." }]);
    give(&questionnaire, &mut book, Author::Agent, fault).unwrap();
    assert_eq!(statuses(&questionnaire, &book, "6.1"), "NC NC");
    let audit = questionnaire.under(&book).audit();
    let [group] = &audit.fault_groups()[..] else { panic!() };
    assert_eq!((group.first().title.fr.as_str(), group.elements()), ("Lien trompeur.", 2));
}

#[test]
fn a_fault_leaves_the_rest_open_and_a_plain_answer_does_not_erase_it() {
    let (questionnaire, mut book) = (pool(&["ici", "Horaires"]), Book::default());
    let id = about(&questionnaire, "ici");
    let vague = json!([{ "id": id, "verdict": "NOT_COMPLIANT", "criteria": ["6.1"], "note": "Vague." }]);
    assert!(give(&questionnaire, &mut book, Author::Agent, vague).unwrap_err().contains("elements"));
    assert_eq!(book, Book::default());
    let fault =
        json!([{ "id": id, "verdict": "NOT_COMPLIANT", "criteria": ["6.1"], "elements": [1], "note": "Vague." }]);
    assert_eq!(give(&questionnaire, &mut book, Author::Agent, fault).unwrap().still_open, [id.as_str()]);
    let rest = give(&questionnaire, &mut book, Author::Agent, json!([{ "id": id, "verdict": "COMPLIANT" }])).unwrap();
    assert_eq!((rest.still_open.len(), statuses(&questionnaire, &book, "6.1").as_str()), (0, "NC NT"));
}

#[test]
fn a_retest_asks_about_the_new_link_alone() {
    let mut book = Book::default();
    answer_all(&pool(&["Horaires"]), &mut book);
    let retest = pool(&["Horaires", "ici"]);
    let listed = retest.under(&book).list(&Query::default()).unwrap().answer;
    assert_eq!(listed["openQuestions"], 1);
    assert_eq!(listed["questions"][0]["elements"], json!([{ "n": 2, "what": "le lien", "nom accessible": "ici" }]));
    assert_eq!(statuses(&retest, &book, "6.1"), "NT C");
}

#[test]
fn what_seldom_applies_is_not_made_compliant_by_the_way() {
    let (questionnaire, mut book) =
        (asked(&[page("/", &[], &[Subject::Images, Subject::ImagesNotShownCaptioned])]), Book::default());
    answer_all(&questionnaire, &mut book);
    assert_eq!(["1.5", "1.6", "1.8", "13.1"].map(|id| statuses(&questionnaire, &book, id)), ["NA"; 4]);
}

#[test]
fn a_gap_is_a_question_of_its_own_with_no_proposal() {
    let mut scanned = page("/", &[], &[]);
    scanned.analysis.gaps.push(GapKind::UnreadFrame.because(""));
    let (questionnaire, mut book) = (asked(&[scanned]), Book::default());
    let unseen = &questionnaire.questions.iter().find(|question| question.theme.key == "unseen").unwrap().id;
    assert!(
        give(&questionnaire, &mut book, Author::Agent, json!([{ "id": unseen, "verdict": "AS_PROPOSED" }])).is_err()
    );
    give(&questionnaire, &mut book, Author::Agent, json!([{ "id": unseen, "verdict": "NOT_APPLICABLE" }])).unwrap();
    assert_eq!(["5.6", "10.1", "6.1"].map(|id| statuses(&questionnaire, &book, id)), ["NA", "C", "NT"]);
}

#[test]
fn answers_stored_in_format_1_hold() {
    let book: Book = serde_json::from_str(include_str!("../../../../tests/fixtures/stored/v2/answers.json")).unwrap();
    book.check().unwrap();
    assert_eq!(statuses(&pool(&["ici"]), &book, "6.1"), "NC C");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(18), failure_persistence: None, ..Default::default() })]

    #[test]
    fn answering_every_question_leaves_no_result_untested(
        subjects in prop::collection::vec(prop::sample::subsequence(Subject::all().collect::<Vec<_>>(), 0..40), 1..3),
        has_gap: bool,
    ) {
        let mut pages: Vec<_> = (0..).zip(&subjects).map(|(number, own)| page(&format!("/{number}"), &[], own)).collect();
        pages[0].analysis.settled = !has_gap;
        let (questionnaire, mut book) = (asked(&pages), Book::default());
        answer_all(&questionnaire, &mut book);
        let progress = questionnaire.under(&book);
        prop_assert_eq!((progress.open_questions(), progress.audit().counts().not_tested), (0, 0));
    }

    #[test]
    fn an_agent_never_changes_what_a_person_said(events in prop::collection::vec((any::<bool>(), 0..4usize), 1..8)) {
        let (questionnaire, mut book, mut expected) = (asked(&[page("/", &[], &[])]), Book::default(), (Author::Agent, Status::NotTested));
        for (is_person, said) in events {
            let (by, status) = (if is_person { Author::Person } else { Author::Agent }, Status::ALL[said]);
            let answer = json!([{ "id": about(&questionnaire, "Contact"), "verdict": status, "criteria": ["6.1"], "note": "Vu." }]);
            give(&questionnaire, &mut book, by, answer).unwrap();
            if by >= expected.0 {
                expected = (if status == Status::NotTested { Author::Agent } else { by }, status);
            }
            prop_assert_eq!(statuses(&questionnaire, &book, "6.1"), expected.1.short());
        }
    }
}
