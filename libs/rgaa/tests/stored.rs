//! Pre-audits that were stored in format version 1.

use a11yfarm_proto::{AnalyzeResponse, GapKind, Outcome};
use a11yfarm_rgaa::judge::v1;
use prost::Message;
use serde_json::{Value, json};

use crate::page::{Page, suspected};

/// A page as release 0.1.0 stored it.
fn released() -> AnalyzeResponse {
    let stored = include_bytes!(
        "../../../tests/fixtures/stored/v1/embedded/state/artifacts/default/fafc217300224fa79f35d2b1b0f69496/1/0-result.pb"
    );
    Outcome::decode(&stored[..]).unwrap().result.unwrap().analysis.unwrap()
}

/// With these fields of the observation replaced.
fn upgraded(mut analysis: AnalyzeResponse, changes: Value) -> Page {
    let mut observation: Value = serde_json::from_str(&analysis.observation).unwrap();
    observation.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    analysis.observation = observation.to_string();
    v1::upgrade(&mut analysis).unwrap();
    Page(analysis)
}

fn faults(page: &Page) -> Vec<String> {
    let faults = page.audit().criteria.into_iter().flat_map(|verdict| verdict.faults);
    faults.map(|fault| format!("{} {} {}", fault.test, fault.check, fault.elements.len() + fault.omitted)).collect()
}

#[test]
fn a_released_page_keeps_its_verdicts() {
    let page = upgraded(released(), json!({}));
    assert_eq!(page.audit().gaps, []);
    assert_eq!(faults(&page), ["11.1.1 field-unlabelled 1"]);
    let answers = include_str!("../../../tests/fixtures/stored/v1/embedded/answers.json");
    let answers: Value = serde_json::from_str(answers).unwrap();
    for (place, verdict) in page.audit().criteria.iter().enumerate() {
        let then = &answers["preAudit"]["report"]["pages"][0]["criteria"][place]["status"];
        assert_eq!(then, verdict.status.as_str(), "{}", verdict.id);
    }
}

#[test]
fn a_page_stored_with_a_typed_observation_needs_no_upgrade() {
    let stored = include_bytes!("../../../tests/fixtures/stored/v2/pre-audit-page.pb");
    let page = Page(Outcome::decode(&stored[..]).unwrap().result.unwrap().analysis.unwrap());
    let found = [
        "3.2.1 contrast-small 1",
        "10.5.1 colour-without-background 1",
        "10.7.1 focus-unseen 1",
        "11.1.1 field-unlabelled 1",
    ];
    assert_eq!(faults(&page), found);
    // Its frame did not load, which holds back all that does not rest on the top document alone.
    assert_eq!(page.favourable(), ["8.1", "8.3", "8.5"]);
}

#[test]
fn sets_become_the_findings_of_todays_rules() {
    let observation = include_str!("fixtures/v1-sets.json").into();
    let analysis = AnalyzeResponse { observation, settled: true, ..AnalyzeResponse::default() };
    let page = upgraded(analysis.clone(), json!({}));
    let found =
        ["1.1.1 img-unnamed 3", "8.1.3 doctype-late 1", "8.2.1 attribute-repeated 1", "10.11.1 narrow-scrolls 1"];
    assert_eq!(faults(&page), found);
    assert_eq!(page.verdict("1.1").faults[0].elements[0].selector, ["iframe", "img"]);
    assert_eq!(suspected(&page.verdict("6.1")), ["a"]);
    assert!(page.audit().logged_in);
    // The sets that it lacks were not measured.
    assert_eq!(page.favourable(), [""; 0]);

    let served = upgraded(analysis, json!({ "source": null, "served": { "hasDoctype": false } }));
    assert_eq!(served.verdict("8.1").faults[0].check, "doctype-absent");
}

#[test]
fn flags_become_gaps() {
    let kinds = |changes| Vec::from_iter(upgraded(released(), changes).0.gaps.iter().map(|gap| gap.kind()));
    assert_eq!(kinds(json!({ "redirected": true, "narrowed": true })), [GapKind::OtherPage, GapKind::FindingsOmitted]);
    let cut_short = upgraded(released(), json!({ "keyboard": { "completed": false, "stops": [] }, "stages": {} }));
    assert_eq!(cut_short.statuses("12.9 13.9 8.5"), "NT NT C");
}
