use a11yfarm_proto::{Rect, Screenshot};
use serde_json::json;

use super::*;

fn pictured(path: &str, bytes: usize, faults: &[(&str, f64)]) -> Page {
    let place =
        |&(id, y): &(&str, f64)| Issue { rect: Some(Rect { x: 10.0, y, width: 30.0, height: 40.0 }), ..image(id) };
    let screenshot = Some(Screenshot { data: vec![0; bytes], width: 1000, height: 800, ..Screenshot::default() });
    Page { screenshot, ..page(path, faults.iter().map(place)) }
}

#[test]
fn a_fault_has_advice_and_a_fix_but_a_doubt_has_no_fix() {
    let html = written(&report([page("/", [image("a"), doubt("b")])]), Format::Html);
    assert!(html.contains("How to fix it") && html.contains("Needs review") && html.contains("WCAG 1.1.1"));
    let groups = &html_data(&html)["groups"];
    assert!(groups[0][0]["fix"].as_str().unwrap().contains("alt="));
    assert_eq!(groups[1][0]["fix"], Value::Null);
}

#[test]
fn a_french_scan_has_a_french_report() {
    let options = Options { locale: Some("fr-FR".into()), ..scan().options };
    let html = written(&report_with(Scan { options, ..scan() }, [page("/", [image("a")])]), Format::Html);
    assert!(html.contains(r#"<html lang="fr">"#) && html.contains("Comment corriger"));
    assert!(html.contains("1 règle, 1 élément sur 1 page"));
}

#[test]
fn an_element_is_outlined_where_each_screenshot_shows_it() {
    let pages = [pictured("/a", 9, &[("logo", 20.0), ("below", 900.0)]), pictured("/b", 9, &[("logo", 50.0)])];
    let faults = &html_data(&written(&report(pages), Format::Html))["groups"][0];
    assert_eq!(faults[0]["spots"], json!([[0, 10, 20, 30, 40], [1, 10, 50, 30, 40]]));
    assert_eq!(faults[1]["spots"], json!([]));
}

#[test]
fn when_room_runs_out_screenshots_go_to_faults_that_have_none() {
    let size = 5 << 20;
    let logo = |path| pictured(path, size, &[("logo", 0.0)]);
    let html = written(&report([logo("/a"), logo("/b"), pictured("/c", size, &[("rare", 0.0)])]), Format::Html);
    assert_eq!([0, 1, 2].map(|page| html.contains(&format!("id=\"shot-{page}\""))), [true, false, true]);
}
