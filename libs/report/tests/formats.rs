use std::{env, fs};

use a11yfarm_report::schema;
use serde_json::json;

use super::*;

fn site() -> Vec<Page> {
    let critical = Issue { impact: Some(Impact::Critical.to_string()), ..issue("label", "city") };
    vec![
        page("/", [image("logo"), doubt("chart")]),
        page("/about", [image("photo"), image("logo")]),
        page("/contact", [image("logo"), critical]),
        page("/clean", []),
        failed("/slow"),
    ]
}

#[test]
fn the_order_in_which_pages_end_changes_no_byte() {
    let (forwards, backwards) = (report(site()), report(site().into_iter().rev()));
    for format in Format::ALL {
        assert!(written(&forwards, format) == written(&backwards, format), "{format:?}");
    }
}

#[test]
fn the_summary_counts_findings_apart_from_doubts_and_failures() {
    let json = parsed(&report(site()), Format::Json);
    let counts = ["pages", "scanned", "failed", "findings", "needsReview"].map(|name| &json["summary"][name]);
    assert_eq!(counts, [5, 4, 1, 5, 1]);
    assert_eq!(json["summary"]["byImpact"], json!({ "critical": 1, "serious": 4, "moderate": 0, "minor": 0 }));
    assert_eq!([&json["pages"][4]["status"], &json["pages"][4]["error"]["code"]], ["failed", "page_timeout"]);
}

#[test]
fn a_shared_fault_is_shown_once_and_the_worst_rule_first() {
    let report = report(site());
    for format in [Format::Text, Format::Markdown] {
        let text = written(&report, format);
        assert_eq!(text.matches("#logo").count(), 1, "{text}");
        assert!(text.contains("n 3 pages"), "{text}");
        assert!(text.find("#city") < text.find("#logo") && text.find("#logo") < text.find("#photo"), "{text}");
    }
    let shared = &html_data(&written(&report, Format::Html))["groups"][1][0];
    assert_eq!([&shared["selector"], &shared["pages"]], [&json!("#logo"), &json!([0, 1, 3])]);
}

#[test]
fn elements_of_two_pages_are_one_fault_only_if_all_that_is_shown_is_the_same() {
    let elements =
        |one: Issue, other: Issue| report([page("/1", [one]), page("/2", [other])]).digest().top_rules[0].elements;
    let field = |id: &str| Issue { fingerprint: "same".into(), ..issue("label", id) };
    assert_eq!(elements(field("address1"), field("address1")), 1);
    assert_eq!(elements(field("address1"), field("address2")), 2);

    let paragraph = |colour: &str, text: u32| Issue {
        source: "<p>".into(),
        summary: format!("foreground color: {colour}"),
        position: Some(Position { text_inside: Some(text), ..Position::default() }),
        ..issue("color-contrast", "intro")
    };
    assert_eq!(elements(paragraph("#999999", 1), paragraph("#aaaaaa", 1)), 2);
    assert_eq!(elements(paragraph("#999999", 1), paragraph("#999999", 2)), 2);
}

#[test]
fn text_and_markdown_show_the_repeats_of_a_component_once() {
    let report = report([page("/orders", (1..=25).map(row_button).chain([toolbar_button()]))]);
    for format in [Format::Text, Format::Markdown] {
        let text = written(&report, format);
        assert_eq!(text.matches("<button").count(), 2, "{text}");
        assert!(text.contains("and 24 more like it") && text.contains(".toolbar > button"), "{text}");
    }
}

#[test]
fn junit_fails_only_what_is_new_and_errs_on_a_page_not_scanned() {
    let now =
        since(&report([page("/", [image("a")])]), [page("/", [image("a"), issue("label", "b")]), failed("/slow")]);
    let xml = written(&now, Format::Junit);
    assert!(xml.contains(r#"<testsuites name="a11yfarm" tests="4" failures="1" errors="1">"#), "{xml}");
    assert!(xml.contains(r#"name="image-alt (known)""#));
}

#[test]
fn sarif_names_a_finding_alike_on_another_host() {
    let result = |url| parsed(&report([page(url, [image("a")])]), Format::Sarif)["runs"][0]["results"][0].take();
    let [here, there, other] = ["/a", "http://localhost:3000/a", "/b"].map(result);
    assert_eq!(here["partialFingerprints"], there["partialFingerprints"]);
    assert_ne!(here["partialFingerprints"], other["partialFingerprints"]);
}

#[test]
fn every_format_says_that_a_scan_is_partial() {
    let report = report_with(Scan { partial: true, pages: 9, ..scan() }, site());
    assert_eq!(parsed(&report, Format::Json)["summary"]["partial"], true);
    for format in [Format::Text, Format::Sarif, Format::Junit, Format::Markdown, Format::Html] {
        assert!(written(&report, format).contains("is partial"), "{format:?}");
    }
}

#[test]
fn a_comment_and_a_digest_stay_small_however_large_the_scan() {
    let faults = |number| (0..8).map(move |rule| issue(&format!("rule-{}", number * 8 + rule), "a"));
    let report = report((0..100).map(|number| page(&format!("/{number}/{}", "long".repeat(80)), faults(number))));
    let comment = written(&report, Format::Markdown);
    assert!(comment.len() < 65_536 && comment.contains("was cut"));
    assert!(serde_json::to_string(&report.digest()).unwrap().len() < 5000);
    assert_eq!(report.digest().more_rules, 790);
}

#[test]
fn the_published_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/report.schema.json");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, format!("{:#}\n", schema())).unwrap();
    }
    let published: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert!(published == schema(), "docs/report.schema.json is stale: run this test with UPDATE_DOCS=1");
}

#[test]
fn each_format_is_known_for_a_report_of_ours_and_other_files_are_not() {
    // A file gets no colours.
    let is_report = |text: &str| {
        let saved = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap().replace_all(text, "");
        a11yfarm_report::is_report(saved.as_bytes(), saved.as_bytes())
    };
    let faulty = report([page("/", [image("a"), doubt("b")]), failed("/down")]);
    let (clean, mended) = (report([page("/", [])]), since(&faulty, [page("/", [])]));
    let partly = report([with_gap(GapKind::Unsettled.because("It moved."), page("/", []))]);
    for report in [&faulty, &clean, &mended, &partly, &report([failed("/")]), &report([page("/", [doubt("b")])])] {
        for format in [Format::Text, Format::Json, Format::Sarif, Format::Junit, Format::Markdown, Format::Html] {
            assert!(is_report(&written(report, format)), "{}", written(report, format));
        }
    }
    let quoting = format!("My notes\n\n{}", written(&faulty, Format::Text));
    for other in
        [&quoting, "## Accessibility report\n\nBy hand.", r#"{"formatVersion":1}"#, "<!DOCTYPE html><html lang=\"en\">"]
    {
        assert!(!is_report(other), "{other}");
    }
}
