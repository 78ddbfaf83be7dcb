//! What a baseline takes for the same finding. tests/clients/baseline.test.mjs tries it on real pages.

use a11yfarm_proto::Context;
use serde_json::json;

use super::*;

/// The selectors of the new findings.
fn new_ones(before: impl IntoIterator<Item = Page>, now: impl IntoIterator<Item = Page>) -> Vec<String> {
    let pages = parsed(&since(&report(before), now), Format::Json)["pages"].take();
    let findings = pages.as_array().unwrap().iter().flat_map(|page| page["data"].as_array().unwrap());
    findings.filter(|it| it["baseline"] == "new").map(|it| it["selector"][0].as_str().unwrap().into()).collect()
}

fn is_known(before: Issue, now: Issue) -> bool {
    new_ones([page("/", [before])], [page("/", [now])]).is_empty()
}

fn between(before: u32, after: u32, mut issue: Issue) -> Issue {
    let position = issue.position.get_or_insert_default();
    (position.texts_before, position.texts_after) = (vec![before], vec![after]);
    issue
}

fn in_landmark(landmark: &str, issue: Issue) -> Issue {
    Issue { context: Some(Context { landmark: Some(landmark.into()), ..Context::default() }), ..issue }
}

const HARMLESS: [(&str, &str); 6] = [
    (r#"<img src="/assets/logo-BxKq_aZp.png">"#, r#"<img src="/assets/logo-D9fE-2aa.png">"#),
    (r#"<img src="/loaf.3f9a1c.svg?v=1">"#, r#"<img src="https://cdn.example/loaf.b27e04.svg?v=2">"#),
    (r#"<a href="/invite/8f3a07bc"></a>"#, r#"<a href="/invite/77c1d2e0"></a>"#),
    (r#"<input id=":r1:" name=":r2:" class="css-1ab2">"#, r#"<input id=":ra:" name=":rb:" class="css-9zz1">"#),
    ("<p>Last updated 4:59:00 AM</p>", "<p>Last updated 11:02:13 AM</p>"),
    (r#"<button data-v-1f3a="" _ngcontent-c12=""></button>"#, r#"<button data-v-9e0b="" _ngcontent-c40=""></button>"#),
];

#[test]
fn what_a_build_or_the_data_changes_makes_nothing_new_even_beside_a_new_sibling() {
    for (before, now) in HARMLESS.into_iter().chain([("<p>Open today</p>", "<p>Closed until noon</p>")]) {
        assert!(is_known(placed(before, "x div main"), placed(now, "x:2 div div:3 main")), "{now}");
    }
}

#[test]
fn a_baseline_without_places_knows_those_too() {
    for (before, now) in HARMLESS {
        assert!(is_known(Issue { position: None, ..placed(before, "x main") }, placed(now, "x:2 main")), "{now}");
    }
    let logo = Issue { position: None, ..placed(r#"<img src="logo.png">"#, "img") };
    assert!(!is_known(logo, placed(r#"<img src="photo.png">"#, "img")));
}

#[test]
fn a_twin_in_another_part_of_the_page_or_another_field_is_new() {
    let at = |lineage| placed(ICON_BUTTON, lineage);
    assert!(!is_known(at("button nav header"), at("button div main")));
    assert!(!is_known(at("button div main"), at("button div aside main")));
    assert!(!is_known(row_button(1), toolbar_button()));
    assert!(!is_known(
        placed(r#"<input name="email">"#, "input form"),
        placed(r#"<input name="phone">"#, "input form")
    ));
    assert!(!is_known(placed(r#"<img src="loaf.png">"#, "img p"), placed(r#"<img src="bun.png">"#, "img:2 p")));
}

#[test]
fn the_texts_around_an_element_tell_a_twin_from_a_rewording() {
    let before = || [page("/", [between(1, 2, placed(ICON_BUTTON, "button p main"))])];
    let now = |texts: &[u32]| {
        [Page { texts: texts.into(), ..page("/", [between(3, 4, placed(ICON_BUTTON, "button p:3 main"))]) }]
    };
    assert_eq!(new_ones(before(), now(&[1, 2, 3, 4])).len(), 1, "its old neighbours are still there");
    assert_eq!(new_ones(before(), now(&[3, 4])).len(), 0, "they were reworded");
    assert_eq!(new_ones(before(), now(&[1, 3, 4, 2])).len(), 0, "text was added on both sides");
}

#[test]
fn a_fix_to_another_fault_may_change_the_tag_and_the_landmarks() {
    assert!(is_known(placed("<h4>Prices</h4>", "h4 div"), placed("<h2>Prices</h2>", "h2 div main")));
    assert!(is_known(placed("<a>Shop</a>", "a div"), placed(r#"<a href="/shop">Shop</a>"#, "a div nav")));
}

#[test]
fn more_rows_are_known_and_the_button_that_was_added_is_the_one_named() {
    let table = |rows| (1..=rows).map(row_button);
    let before = || [page("/", table(25))];
    assert_eq!(new_ones(before(), [page("/", table(40))]), [""; 0]);
    assert_eq!(
        new_ones(before(), [page("/", [toolbar_button()].into_iter().chain(table(24)))]),
        toolbar_button().selector
    );
    let second = placed(ICON_BUTTON, "button.icon:2 td:3 tr*:7 tbody table main");
    assert_eq!(new_ones(before(), [page("/", table(25).chain([second.clone()]))]), second.selector);
}

#[test]
fn rows_that_left_do_not_excuse_a_second_button_in_those_that_stay() {
    let second = |row| placed(ICON_BUTTON, &format!("button.icon:2 td:3 tr*:{row} tbody table main"));
    let now = (1..=3).flat_map(|row| [row_button(row), second(row)]);
    let expected = Vec::from_iter((1..=3).flat_map(|row| second(row).selector));
    assert_eq!(new_ones([page("/", (1..=6).map(row_button))], [page("/", now)]), expected);
}

#[test]
fn a_field_is_followed_by_its_name_and_in_a_table_by_its_row() {
    assert!(is_known(
        placed(r#"<input name="p" type="text">"#, "input form"),
        placed(r#"<input name="p" type="tel">"#, "input:2 form")
    ));
    let tick = |(name, row)| {
        placed(&format!(r#"<input name="{name}">"#), &format!("input div[cell] div[row]*:{row} div[table]"))
    };
    let table = |names: &'static [&str]| [page("/", names.iter().zip(1..).map(tick))];
    assert_eq!(new_ones(table(&["qty-lamp", "qty-desk"]), table(&["qty-ink", "qty-pad", "qty-pen"])), [""; 0]);
    assert_eq!(new_ones(table(&["city"]), table(&["city", "phone"])).len(), 1, "a form that is laid out as a table");
}

#[test]
fn three_cards_show_a_loop_and_two_do_not() {
    let cards = |count| {
        [page("/", (1..=count).map(|at| placed(ICON_BUTTON, &format!("button.icon div.card*:{at} div.grid main"))))]
    };
    assert_eq!([2, 3].map(|count| new_ones(cards(1), cards(count)).len()), [1, 0]);
}

#[test]
fn one_more_field_or_footer_icon_is_no_row_of_data() {
    let field = |(name, rank)| placed(&format!(r#"<input name="{name}">"#), &format!("input div.group*:{rank} form"));
    let form = |names: &'static [&str]| [page("/", names.iter().zip(1..).map(field))];
    assert_eq!(new_ones(form(&["city", "street"]), form(&["city", "street", "phone"])).len(), 1);
    let icons = |count| {
        [page(
            "/",
            (1..=count).map(|at| in_landmark("contentinfo", placed("<a></a>", &format!("a li*:{at} ul footer")))),
        )]
    };
    assert_eq!(new_ones(icons(3), icons(4)).len(), 1);
}

#[test]
fn a_row_that_has_left_is_not_fixed_and_one_that_was_mended_is() {
    let table = |rows| (1..=rows).map(|row| between(row, row + 1, row_button(row)));
    let now = |texts: &[u32]| {
        changes(&since(&report([page("/", table(3))]), [Page { texts: texts.into(), ..page("/", table(2)) }]))
    };
    assert_eq!([now(&[1, 2, 4]), now(&[1, 2, 3, 4])], [[0, 2, 0, 0], [0, 2, 1, 0]]);
}

#[test]
fn a_new_page_has_the_known_faults_of_its_route_and_of_the_header_but_not_its_own() {
    let bell = || in_landmark("banner", placed("<button></button>", "button header"));
    let own = || placed(r#"<input name="note">"#, "input form main");
    let before = || [page("/orders/1001", [bell(), toolbar_button()])];
    assert_eq!(new_ones(before(), [page("/orders/2417", [bell(), toolbar_button(), own()])]), own().selector);
    assert_eq!(new_ones(before(), [page("/help", [bell(), toolbar_button()])]), toolbar_button().selector);
    let replaced = parsed(&since(&report(before()), [page("/orders/2417", [bell()])]), Format::Json);
    assert_eq!(replaced["unreached"], json!(null), "the pages of old data are not handed on for ever");
}

#[test]
fn pages_named_by_words_share_a_fault_only_where_a_template_shows() {
    let shop = |issue: fn() -> Issue, names: &[&str]| {
        Vec::from_iter(names.iter().map(|it| page(&format!("/shop/{it}"), [issue()])))
    };
    assert_eq!(new_ones(shop(toolbar_button, &["lamp", "desk"]), shop(toolbar_button, &["chair"])).len(), 0);
    assert_eq!(new_ones(shop(toolbar_button, &["lamp"]), shop(toolbar_button, &["chair"])).len(), 1);
    let bare = || placed("<img>", "img p main");
    assert_eq!(new_ones(shop(bare, &["lamp", "desk"]), shop(bare, &["chair"])).len(), 1);
}
