use a11yfarm_proto::{AnalyzeResponse, GuidedElement, GuidedTestResult, PageResult, UnscannedFrame};
use a11yfarm_report::analysis::{json::Analysis, text::analysis};
use serde_json::json;

use super::*;

const MESSAGE: &str = "The focus stage stopped after 40 controls.";

fn budget() -> Gap {
    GapKind::BudgetReached.because(MESSAGE).in_rules(["advanced/css-focus-visible"])
}

fn site() -> [Page; 2] {
    [with_gap(budget(), page("/long", [])), page("/whole", [])]
}

#[test]
fn json_has_the_gaps_of_every_page_and_counts_the_pages() {
    let json = parsed(&report(site()), Format::Json);
    let rules = json!(["advanced/css-focus-visible"]);
    assert_eq!(json["pages"][0]["gaps"], json!([{ "kind": "budget_reached", "message": MESSAGE, "rules": rules }]));
    assert_eq!([&json["pages"][0]["incomplete"], &json["pages"][1]["gaps"]], [&rules, &json!([])]);
    assert_eq!(json["summary"]["withGaps"], 1);
    let digest = json!(report(site()).digest());
    let gaps = [format!("budget_reached: {MESSAGE}")];
    assert_eq!(digest["pagesWithGaps"], json!([{ "url": "https://site.example/long", "gaps": gaps }]));
}

#[test]
fn every_format_tells_a_gap_once_beside_its_page() {
    let report = report(site());
    for format in [Format::Text, Format::Markdown, Format::Junit, Format::Sarif, Format::Html] {
        let text = written(&report, format);
        // Some CI servers show a case's attribute, and others its text.
        assert_eq!(text.matches(MESSAGE).count(), if format == Format::Junit { 2 } else { 1 }, "{format:?}");
        let before = text.split(MESSAGE).next().unwrap();
        assert!(before.rfind("/long") > before.rfind("/whole"), "{format:?}");
    }
    assert!(written(&report, Format::Text).contains("No findings in what was measured"));
    assert!(written(&report, Format::Junit).contains(&format!("<skipped message=\"{MESSAGE}\">")));
    let notification = &parsed(&report, Format::Sarif)["runs"][0]["invocations"][0]["toolExecutionNotifications"][0];
    assert_eq!(notification["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "long");
}

#[test]
fn html_names_gaps_in_its_language() {
    for (locale, count, kind) in [
        ("en", "Partly scanned: 1 page", "Limit reached"),
        ("fr", "Analyse partielle\u{a0}: 1 page", "Limite atteinte"),
    ] {
        let options = Options { locale: Some(locale.into()), ..scan().options };
        let html = written(&report_with(Scan { options, ..scan() }, site()), Format::Html);
        assert!(html.contains(count), "{locale}");
        assert_eq!(html_data(&html)["pages"][0]["gaps"], json!([[kind, { "text": MESSAGE, "lang": "en" }]]));
    }
}

#[test]
fn a_guided_test_with_gaps_reads_as_partial() {
    let elements = [true, false, true].map(|analysis_failed| GuidedElement { analysis_failed, ..Default::default() });
    let test = GuidedTestResult {
        status: "complete".into(),
        elements: elements.into(),
        gaps: vec![budget()],
        ..Default::default()
    };
    let response = AnalyzeResponse {
        guided_tests: [("keyboard".into(), test)].into(),
        messages: vec![MESSAGE.into()],
        gaps: vec![budget()],
        ..Default::default()
    };
    let mut text = Vec::new();
    analysis(&mut text, &response).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert!(text.contains("keyboard: partial, 3 elements examined, of which 2 could not be tested"), "{text}");
    assert!(text.matches(MESSAGE).count() == 1 && text.contains("No findings in what was measured"), "{text}");

    let json = json!(Analysis::from(&response));
    let test = &json["data"]["igt"]["keyboard"];
    assert_eq!([&test["status"], &test["gaps"]], [&json!("complete"), &json["gaps"]]);
    assert_eq!(json!(Analysis::from(&AnalyzeResponse::default()))["gaps"], json!([]));
}

#[test]
fn a_result_from_before_gaps_gets_those_that_it_implies() {
    let frame = UnscannedFrame { selector: vec!["iframe".into()], reason: "it is hidden".into(), url: String::new() };
    let messages = [
        "The page was scanned before it settled: it kept changing.",
        "3 more findings were left out: a page keeps 2 (limits.maxFindings).",
        "The frame iframe was not scanned: it is hidden.",
    ];
    let analysis = AnalyzeResponse {
        messages: messages.map(String::from).into(),
        unscanned_frames: vec![frame],
        omitted_issues: 3,
        ..Default::default()
    };
    let result = PageResult { analysis: Some(analysis), ..Default::default() };
    let gaps = result.with_implied_gaps().with_implied_gaps().analysis.unwrap().gaps;
    let kinds = [GapKind::Unsettled, GapKind::FindingsOmitted, GapKind::UnreadFrame];
    assert_eq!(
        Vec::from_iter(gaps.iter().map(|gap| (gap.kind(), &*gap.message))),
        Vec::from_iter(kinds.into_iter().zip(messages))
    );
}
