use a11yfarm_proto::options::{Bearing, ScanOption};
use a11yfarm_report::Viewport;
use a11yfarm_rules::{Kind, catalogue};
use proptest::prelude::*;
use serde_json::json;

use super::*;

#[test]
fn only_new_findings_fail() {
    let before = report([page("/", [image("kept"), image("mended")])]);
    assert!(before.fails(Impact::Serious) && !before.fails(Impact::Critical));

    let same = since(&before, [page("/", [image("kept"), doubt("unsure")])]);
    assert_eq!(changes(&same), [0, 1, 1, 0]);
    assert!(!same.fails(Impact::Minor));
    assert_eq!(parsed(&same, Format::Json)["pages"][0]["fixed"][0]["selector"], json!(["#mended"]));

    let worse = since(&before, [page("/", [image("mended"), image("kept")]), page("/new", [image("kept")])]);
    assert_eq!(changes(&worse), [1, 2, 0, 0]);
    assert!(worse.fails(Impact::Serious));
}

#[test]
fn a_doubt_that_became_a_fault_is_new_and_the_reverse_is_not_fixed() {
    let before = report([page("/", [doubt("a"), image("b")])]);
    assert_eq!(changes(&since(&before, [page("/", [image("a"), doubt("b")])])), [1, 0, 0, 0]);
}

#[test]
fn a_page_that_was_not_seen_whole_fixes_nothing() {
    let before = report([page("/", [image("a")])]);
    let clean = || page("/", []);
    assert_eq!(changes(&since(&before, [clean()])), [0, 0, 1, 0]);
    for (case, now) in [
        ("failed", failed("/")),
        ("absent", page("/other", [])),
        ("unsettled", with_gap(GapKind::Unsettled.because(""), clean())),
        ("cut short", with_gap(GapKind::FindingsOmitted.because("").in_rules(["image-alt"]), clean())),
        ("sent to a login", Page { page_url: "https://site.example/login".into(), ..clean() }),
        ("an allowed error", Page { http_status: Some(404), ..clean() }),
        ("one part", Page { selector: vec!["main".into()], ..clean() }),
        ("another viewport", Page { viewport: Some(Viewport { width: 375, height: 812 }), ..clean() }),
        ("another state", Page { name: Some("menu open".into()), ..clean() }),
    ] {
        assert_eq!(changes(&since(&before, [now])), [0, 0, 0, 1], "{case}");
    }
}

#[test]
fn a_gap_holds_back_only_the_findings_of_its_rules_and_its_place() {
    let framed = Issue { selector: vec!["iframe".into(), "#framed".into()], ..image("framed") };
    let before = report([page("/", [framed, image("top"), issue("label", "city")])]);
    let at = |kind: GapKind, selector: &str| kind.because("").within(&[selector.into()]);
    for (gap, held) in [
        (GapKind::BudgetReached.because("").in_rules(["label"]), vec!["#city"]),
        (GapKind::BudgetReached.because("").in_rules(["link-name"]), vec![]),
        (at(GapKind::UnreadFrame, "#renamed-since"), vec!["#framed"]),
        (at(GapKind::UnreadFrame, "#top"), vec!["#framed"]),
        (at(GapKind::Failed, "iframe").in_rules(["image-alt"]), vec!["#framed"]),
        (at(GapKind::Failed, "iframe").in_rules(["label"]), vec![]),
        (at(GapKind::NotOperated, "#top"), vec!["#top"]),
        (at(GapKind::NotOperated, "#other"), vec![]),
    ] {
        let now = since(&before, [with_gap(gap.clone(), page("/", []))]).pages().next().unwrap().unwrap();
        let unchecked: Vec<_> = now.unchecked.iter().filter_map(|old| old.selector.last()).collect();
        assert_eq!(unchecked, held, "{gap:?}");
        assert_eq!(now.fixed.len(), 3 - held.len());
    }
}

#[test]
fn a_fault_that_another_rule_now_reports_is_neither_fixed_nor_new() {
    let before = report([page("/", [issue("advanced/placeholder-label", "city")])]);
    assert_eq!(changes(&since(&before, [page("/", [issue("label", "city")])])), [0, 1, 0, 0]);
}

#[test]
fn an_option_that_is_turned_off_fixes_nothing_that_it_bears_on() {
    for option in ScanOption::recorded() {
        let (tag, expected) = match option.bearing {
            Bearing::AnyFinding => ("", [0, 0, 0, 2]),
            Bearing::RulesTagged(tag) => (tag, [0, 0, 1, 1]),
            _ => continue,
        };
        let options = serde_json::from_value(json!({ "standard": "wcag22aa", option.name: true })).unwrap();
        let tagged = Issue { tags: vec![tag.into()], ..image("tagged") };
        let now = since(&report_with(Scan { options, ..scan() }, [page("/", [tagged, image("a")])]), [page("/", [])]);
        assert_eq!(changes(&now), expected, "{}", option.name);
        assert!(now.warnings()[0].contains(&format!("other options ({})", option.name)));
    }
}

#[test]
fn a_rule_that_did_not_run_fixes_nothing() {
    let contrast = Issue { tags: vec!["wcag2aa".into()], ..issue("color-contrast", "b") };
    let baseline = saved(&report([page("/", [image("a"), contrast])]));
    let options = Options { standard: "wcag2a".into(), ..Options::default() };
    let now = report_with(Scan { baseline: Some(&baseline), options, ..scan() }, [page("/", [])]);
    assert_eq!(changes(&now), [0, 0, 1, 1]);
    assert!(now.warnings()[0].contains("other options (standard)"));
}

#[test]
fn findings_stay_known_across_a_scan_in_which_their_page_failed() {
    let outage = since(&report([page("/", [image("a")])]), [failed("/")]);
    assert_eq!(changes(&since(&outage, [page("/", [image("a")])])), [0, 1, 0, 0]);
}

#[test]
fn staging_compares_with_production() {
    let before = report([page("/a?b=1", [image("a")]), page("/#/cart", [image("b")])]);
    let now = [page("http://localhost:3000/a?b=1#top", [image("a")]), page("http://localhost:3000/#/cart", [])];
    assert_eq!(changes(&since(&before, now)), [0, 1, 1, 0]);
}

#[test]
fn hosts_of_one_scan_are_kept_apart() {
    let site = |suffix: &str| ["shop", "blog"].map(|name| page(&format!("https://{name}.{suffix}/"), [image(name)]));
    let before = report(site("example"));
    assert_eq!(changes(&since(&before, site("staging.test"))), [0, 2, 0, 0]);
    assert_eq!(changes(&since(&before, [page("https://blog.example/", [image("shop")])])), [1, 0, 1, 1]);
}

#[test]
fn the_output_of_analyze_is_a_baseline() {
    let data = [image("a"), image("b"), Issue { tags: vec!["experimental".into()], ..issue("p-as-heading", "c") }];
    let text = json!({ "pageUrl": "https://site.example/", "standard": "wcag22aa", "data": data });
    let baseline = Baseline::read(text.to_string().as_bytes()).unwrap();
    let now = report_with(Scan { baseline: Some(&baseline), ..scan() }, [page("/", [image("a")])]);
    assert_eq!(changes(&now), [0, 1, 1, 1]);
}

fn accented() -> [Page; 1] {
    [Page { name: Some("étape 2 🛒".into()), ..page("/café", [image("a")]) }]
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn a_baseline_is_read_as_windows_and_people_save_it() {
    let before = report(accented());
    let (text, mut value) = (written(&before, Format::Json), parsed(&before, Format::Json));
    assert!(text.is_ascii(), "no code page can alter it");
    let pretty = serde_json::to_string_pretty(&value).unwrap();
    value.sort_all_objects();
    value["comment"] = "checked in by the team".into();
    for (case, bytes) in [
        ("indented", pretty.clone().into_bytes()),
        ("CRLF and a byte-order mark", format!("\u{feff}{}\r\n\r\n", pretty.replace('\n', "\r\n")).into_bytes()),
        ("PowerShell's >", utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)),
        ("UTF-16 BE", utf16(&format!("\u{feff}{pretty}"), u16::to_be_bytes)),
        ("sorted and annotated", value.to_string().into_bytes()),
    ] {
        let baseline = Baseline::read(&bytes[..]).unwrap_or_else(|error| panic!("{case}: {error}"));
        let now = report_with(Scan { baseline: Some(&baseline), ..scan() }, accented());
        assert_eq!(changes(&now), [0, 1, 0, 0], "{case}");
    }
}

#[test]
fn what_is_not_a_baseline_is_refused_with_the_cause() {
    let before = report(accented());
    let text = written(&before, Format::Json);
    let pretty = serde_json::to_string_pretty(&parsed(&before, Format::Json)).unwrap();
    for (bytes, cause) in [
        (Vec::new(), "empty or cut short"),
        (text.as_bytes()[..text.len() / 2].to_vec(), "empty or cut short"),
        (written(&before, Format::Html).into_bytes(), "not JSON"),
        (written(&before, Format::Sarif).into_bytes(), "no `pages`"),
        (format!("<<<<<<< HEAD\n{text}").into_bytes(), "line 1"),
        (utf16(&text, u16::to_le_bytes), "byte-order mark"),
        (encoding_rs::WINDOWS_1252.encode(&pretty).0.into_owned(), "save the file as UTF-8"),
        (br#"{"formatVersion":2,"pages":{}}"#.to_vec(), "upgrade a11yfarm"),
        (br#"{"pages":[{"url":"/","data":"System.Object[]"}]}"#.to_vec(), "-Depth 100"),
        (br#"{"pages":[{"url":"/","data":[{"rule":"label"}]}]}"#.to_vec(), "fingerprint"),
    ] {
        let message = Baseline::read(&bytes[..]).unwrap_err().to_string();
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_damaged_baseline_is_refused_or_still_compares(place: prop::sample::Index, byte: u8) {
        let mut bytes = written(&report(accented()), Format::Json).into_bytes();
        *place.get_mut(&mut bytes) = byte;
        if let Ok(baseline) = Baseline::read(&bytes[..]) {
            let [new, known, ..] = changes(&report_with(Scan { baseline: Some(&baseline), ..scan() }, accented()));
            prop_assert_eq!(new + known, 1);
        }
    }

    #[test]
    fn changes_are_the_differences_of_two_sets(
        before in prop::collection::btree_set("[a-f]", 0..6),
        now in prop::collection::btree_set("[a-f]", 0..6),
    ) {
        let earlier = report([page("/", before.iter().map(|id| image(id)))]);
        let found = changes(&since(&earlier, [page("/", now.iter().rev().map(|id| image(id)))]));
        let expected = [now.difference(&before).count(), now.intersection(&before).count(), before.difference(&now).count(), 0];
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn a_guided_finding_is_fixed_only_by_a_run_of_its_test() {
    let rules: Vec<_> = catalogue().iter().filter(|rule| rule.kind() == Kind::Guided).map(|rule| &*rule.id).collect();
    let tested = || {
        let igt_tools = ["keyboard", "interactive-elements", "modal"].map(String::from).into();
        Scan { options: Options { igt_tools, ..scan().options }, ..scan() }
    };
    let before = report_with(tested(), [page("/", rules.iter().map(|rule| issue(rule, "a")))]);
    assert_eq!(changes(&since(&before, [page("/", [])])), [0, 0, 0, rules.len()]);
    let baseline = saved(&before);
    let again = |now| changes(&report_with(Scan { baseline: Some(&baseline), ..tested() }, [now]));
    assert_eq!(again(page("/", [])), [0, 0, rules.len(), 0]);
    let ended = GapKind::EndedEarly.because("").in_rules(rules.iter().copied());
    assert_eq!(again(with_gap(ended, page("/", []))), [0, 0, 0, rules.len()]);
}
