//! A scan explores each component on whichever page comes to it first.

use a11yfarm_proto::State;
use proptest::prelude::*;

use super::*;

const MENU: &str = "site-menu";
const DETAILS: &str = "details";

fn state(id: &str) -> State {
    State { name: format!("{id} open"), id: Some(id.into()), ..State::default() }
}

/// A page that explored these components, and found an image with no alternative where one is named.
fn explored(address: &str, components: &[(&str, Option<&str>)]) -> Page {
    let fault = |(id, name): &(&str, Option<&str>)| Some(Issue { state: Some(state(id)), ..image((*name)?) });
    let states = components.iter().map(|(id, _)| state(id)).collect();
    Page { states, ..page(address, components.iter().filter_map(fault)) }
}

fn exploring<'a>() -> Scan<'a> {
    let mut scan = scan();
    scan.options.others.insert("explore".into(), true.into());
    scan
}

fn compared(before: impl IntoIterator<Item = Page>, now: impl IntoIterator<Item = Page>) -> [usize; 4] {
    let baseline = saved(&report_with(exploring(), before));
    changes(&report_with(Scan { baseline: Some(&baseline), ..exploring() }, now))
}

#[test]
fn a_menu_of_the_whole_site_is_judged_on_whichever_page_opened_it() {
    let before = || [explored("/a", &[(MENU, Some("logo"))]), page("/b", [])];
    let on_the_other_page = |fault| [page("/a", []), explored("/b", &[(MENU, fault)])];
    assert_eq!(compared(before(), on_the_other_page(Some("logo"))), [0, 1, 0, 0]);
    assert_eq!(compared(before(), on_the_other_page(None)), [0, 0, 1, 0]);
    assert_eq!(compared(before(), on_the_other_page(Some("flag"))), [1, 0, 1, 0]);
}

#[test]
fn a_component_of_one_pages_content_does_not_vouch_for_that_of_another() {
    let before = || [explored("/a", &[(DETAILS, Some("shoe"))]), page("/b", [])];
    let on_the_other_page = |fault| [page("/a", []), explored("/b", &[(DETAILS, fault)])];
    assert_eq!(compared(before(), on_the_other_page(Some("hat"))), [0, 1, 0, 0]);
    assert_eq!(compared(before(), on_the_other_page(None)), [0, 0, 0, 1]);
    assert_eq!(compared(before(), [explored("/a", &[(DETAILS, None)]), page("/b", [])]), [0, 0, 1, 0]);
    assert_eq!(compared(before(), [explored("/a", &[(DETAILS, Some("hat"))]), page("/b", [])]), [1, 0, 1, 0]);
}

#[test]
fn a_state_that_was_not_reached_fixes_nothing() {
    let before = || [explored("/a", &[(MENU, Some("logo"))]), page("/b", [])];
    let left_out = with_gap(GapKind::Unexplored.because("the time ran out"), page("/b", []));
    assert_eq!(compared(before(), [page("/a", []), left_out]), [0, 0, 0, 1]);
    assert_eq!(compared(before(), [page("/a", []), failed("/b")]), [0, 0, 0, 1]);

    let without_exploring = since(&report_with(exploring(), before()), [page("/a", []), page("/b", [])]);
    assert_eq!(changes(&without_exploring), [0, 0, 0, 1]);

    // Everything was explored, so the menu itself has gone.
    assert_eq!(compared(before(), [page("/a", []), page("/b", [])]), [0, 0, 1, 0]);
}

/// Three pages, on which the component at each index is explored by the page that `claims` names there.
fn site(claims: &[usize]) -> Vec<Page> {
    let ids: Vec<_> = (0..claims.len()).map(|index| format!("{}{index}", [MENU, DETAILS][index % 2])).collect();
    let page_at = |place: usize| {
        let own = ids.iter().zip(claims).filter(|(_, claim)| **claim == place);
        let components: Vec<_> = own.map(|(id, _)| (id.as_str(), Some(id.as_str()))).collect();
        explored(&format!("/{place}"), &components)
    };
    (0..3).map(page_at).collect()
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn an_unchanged_site_has_no_change_whichever_pages_come_first(claims in prop::collection::vec((0..3usize, 0..3usize), 1..7)) {
        let (before, now): (Vec<_>, Vec<_>) = claims.into_iter().unzip();
        prop_assert_eq!(compared(site(&before), site(&now)), [0, now.len(), 0, 0]);
    }
}
