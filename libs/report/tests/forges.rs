//! SARIF and JUnit as GitHub and GitLab read them, and EARL as the W3C's table does.

use serde_json::json;

use super::*;

fn run(report: &Report) -> Value {
    parsed(report, Format::Sarif)["runs"][0].take()
}

fn alerts(run: &Value) -> Vec<&str> {
    let results = run["results"].as_array().unwrap().iter();
    results.map(|result| result["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap()).collect()
}

#[test]
fn a_failed_page_voids_no_upload_and_closes_none_of_its_alerts() {
    let before = report([page("/", [image("a")]), page("/slow", [issue("label", "city")])]);
    let now = run(&since(&before, [page("/", [image("a")]), failed("/slow")]));
    assert_eq!(now["invocations"][0]["executionSuccessful"], true);
    assert_eq!(alerts(&now), alerts(&run(&before)));
    assert_eq!(now["tool"]["driver"]["rules"][1]["fullDescription"]["text"], "Help for label");
    for void in [report([failed("/")]), report_with(Scan { partial: true, ..scan() }, [page("/", [])])] {
        assert_eq!(run(&void)["invocations"][0]["executionSuccessful"], false);
    }
}

#[test]
fn an_alert_stays_with_its_element_when_the_fingerprint_passes_to_a_twin() {
    let named = |fingerprint: &str, issue: Issue| Issue { fingerprint: fingerprint.into(), ..issue };
    let before = report([page("/", [named("first", row_button(1))])]);
    let now = run(&since(&before, [page("/", [named("first", toolbar_button()), named("second", row_button(1))])]));
    assert_eq!(Vec::from_iter(alerts(&now).iter().map(|alert| [*alert] == alerts(&run(&before))[..])), [false, true]);
}

#[test]
fn past_what_github_keeps_new_findings_come_first() {
    let known = || (0..5100).map(|number| Issue { impact: Some("critical".into()), ..image(&number.to_string()) });
    let added = Issue { impact: Some("minor".into()), ..issue("label", "city") };
    let now = run(&since(&report([page("/", known())]), [page("/", known().chain([added]))]));
    let results = now["results"].as_array().unwrap();
    assert_eq!((results.len(), results.iter().filter(|it| it["baselineState"] == "new").count()), (5000, 1));
    assert!(now["invocations"][0].to_string().contains("The 101 least important results are left out"));
}

#[test]
fn junit_has_notes_and_messages_where_gitlab_shows_them() {
    let moved = Page { messages: vec!["The page redirected.".into()], ..page("/old", [image("a")]) };
    let xml =
        written(&report_with(Scan { messages: vec!["A cap was reached.".into()], ..scan() }, [moved]), Format::Junit);
    let xml: String = xml.lines().map(str::trim).collect();
    for note in ["The page redirected.", "A cap was reached."] {
        assert!(xml.contains(&format!("<system-out>{note}</system-out></testcase>")), "{xml}");
        assert!(xml.contains(&format!(">{note}</skipped>")), "{xml}");
    }
    assert!(xml.contains(r#"type="serious">Help for image-alt (1 element)"#), "{xml}");
}

#[test]
fn junit_stays_under_what_gitlab_takes_and_keeps_every_failure() {
    let long = |number: usize| Issue { summary: "x".repeat(8000), ..image(&number.to_string()) };
    let xml = written(&report((0..20).map(|at| page(&format!("/{at}"), (0..200).map(long)))), Format::Junit);
    assert!(xml.len() < 30_000_000 && xml.contains("This file was cut"));
    assert_eq!(xml.matches("<failure ").count(), 20);
}

#[test]
fn earl_says_of_each_page_and_rule_whether_it_failed_passed_or_was_not_measured() {
    let unsettled = with_gap(GapKind::Unsettled.because(""), page("/d", []));
    let pages = [page("/a", [image("a")]), page("/b", [doubt("b")]), page("/c", []), unsettled, failed("/e")];
    let graph = parsed(&report(pages), Format::Earl)["@graph"].take();
    let outcomes: Vec<_> = (1..=5).map(|at| &graph[at]["assertions"][0]["result"]["outcome"]).collect();
    assert_eq!(outcomes, ["earl:failed", "earl:cantTell", "earl:passed", "earl:cantTell", "earl:untested"]);
    assert_eq!([&graph[0]["name"], &graph[1]["source"]], ["a11yfarm", "https://site.example/a"]);
    assert_eq!(graph[1]["assertions"][0]["test"]["isPartOf"], json!(["WCAG2:non-text-content"]));
}
