//! The response's shape, and what the arguments and the organisation's settings put in it.

use serde_json::json;

use crate::harness::*;

/// A best practice, a contrast that fails only AAA, one to review, and an experimental rule's fault.
const VARIED: &str = "<h4>Skipped levels</h4><p style='color: #767676'>Grey</p>
    <p style='background: linear-gradient(red, blue)'>On a gradient</p>
    <table><tr><td colspan=2>Caption<tr><th>A<th>B<tr><td>a<td>b</table>";

#[tokio::test]
async fn an_issue_has_every_field_of_the_contract_and_ours() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let reply = gateway.scan(&site.page("/", FAULT)).await;
    let issue = &reply.issues()[0];
    for (field, value) in json!({
        "rule": "button-name", "helpText": "Buttons must have discernible text", "source": FAULT, "selector": ["#fault"],
        "impact": "critical", "potentialImpact": null, "isAdvanced": false, "isNeedsReview": false,
        "isBestPractice": false, "isManual": false, "actIds": ["97a4e1", "m6b1q3"], "rgaaTests": ["11.9.1"],
    })
    .as_object()
    .unwrap()
    {
        assert_eq!(issue.get(field), Some(value), "{field}");
    }
    for field in ["description", "helpUrl", "summary", "fingerprint"] {
        assert!(!issue[field].as_str().unwrap().is_empty(), "{field}");
    }
    chrono::DateTime::parse_from_rfc3339(issue["createdAt"].as_str().unwrap()).unwrap();
    assert_eq!(
        (&issue["remediation"]["any"][0]["id"], &issue["remediation"]["all"]),
        (&json!("button-has-visible-text"), &json!([]))
    );
    assert_eq!(reply.json["advancedRules"], json!({ "value": "balanced", "source": "org_default" }));
    assert_eq!(
        (&reply.json["messages"], &reply.json["versions"]["axeCore"]),
        (&json!([]), &json!(a11yfarm_scan::AXE_CORE_VERSION))
    );
    assert!(reply.json["timings"]["totalMs"].as_u64() > Some(0));
}

#[tokio::test]
async fn a_fingerprint_outlives_generated_ids_and_tells_twins_apart() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let first = gateway.scan(&site.page("/", FAULT)).await;
    let second =
        gateway.scan(&site.page("/", &[FAULT.replace("fault", "x1"), FAULT.replace("fault", "x2")].concat())).await;
    assert_eq!(first.issues()[0]["fingerprint"], second.issues()[0]["fingerprint"]);
    assert_ne!(first.issues()[0]["fingerprint"], second.issues()[1]["fingerprint"]);
}

#[tokio::test]
async fn each_switch_adds_its_own_rules() {
    let (gateway, site) =
        (Gateway::embedded_in(App::new().with("AXE_ADVANCED_RULES", "disabled")).await, Site::new().await);
    let url = site.page("/", VARIED);
    assert!(gateway.scan(&url).await.rules().is_empty());
    let with = async |name: &str, value: serde_json::Value| gateway.analyze(json!({ "url": url, name: value })).await;
    assert_eq!(with("bestPractices", json!(true)).await.rules(), ["heading-order"]);
    assert_eq!(with("experimentalRules", json!(true)).await.rules(), ["table-fake-caption"]);
    assert_eq!(with("standard", json!(" WCAG21AAA ")).await.rules(), ["color-contrast-enhanced"]);
    let review = with("needsReview", json!(true)).await;
    let issue = &review.issues()[0];
    assert_eq!(
        (&issue["isNeedsReview"], &issue["impact"], &issue["potentialImpact"]),
        (&json!(true), &json!(null), &json!("serious"))
    );
    assert_eq!(issue["remediation"]["any"][0]["data"]["messageKey"], "bgGradient");

    let faulty = site.page("/faulty", FAULT);
    for standard in <a11yfarm_proto::Standard as a11yfarm_proto::VariantNames>::VARIANTS {
        assert_eq!(
            gateway.analyze(json!({ "url": faulty, "standard": standard })).await.rules(),
            ["button-name"],
            "{standard}"
        );
    }
}

#[tokio::test]
async fn the_viewport_the_selector_and_the_locale_apply() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let url = site.page(
        "/",
        &format!(
            "<p>{FAULT}</p><p>{FAULT}</p><div>{FAULT}</div><script>location.hash = [innerWidth, innerHeight]</script>"
        ),
    );
    let size = async |arguments| {
        gateway.analyze(arguments).await.json["pageUrl"].as_str().unwrap().split_once('#').unwrap().1.to_owned()
    };
    assert_eq!(size(json!({ "url": url })).await, "1000,1080");
    assert_eq!(size(json!({ "url": url, "viewportWidth": 375 })).await, "375,1080");
    assert_eq!(size(json!({ "url": url, "viewportWidth": 375, "viewportHeight": 812 })).await, "375,812");

    assert_eq!(gateway.analyze(json!({ "url": url, "selector": "p" })).await.issues().len(), 2);
    let unmatched = gateway.analyze(json!({ "url": url, "selector": ["div", "button"] })).await;
    assert_contains(unmatched.failure("selector_not_found"), "Selector did not match any element on the page");

    for (locale, help, summary) in [("fr-CA", "boutons", "Corriger"), ("ja", "ボタン", "修正")] {
        let reply = gateway.analyze(json!({ "url": url, "locale": locale })).await;
        assert_contains(reply.issues()[0]["helpText"].as_str().unwrap(), help);
        assert_contains(reply.issues()[0]["summary"].as_str().unwrap(), summary);
    }
}

#[tokio::test]
async fn an_organisation_sets_the_defaults_and_its_locks_overrule_arguments() {
    let settings = "[organisations.default]\nstandard = 'wcag22aaa'\nbestPractices = true\nadvancedRules = 'disabled'\nlocked = ['standard']";
    let (gateway, site) = (Gateway::embedded_in(App::new().with_settings(settings)).await, Site::new().await);
    let url = site.page("/", VARIED);
    assert_eq!(gateway.scan(&url).await.rules(), ["color-contrast-enhanced", "heading-order"]);
    let overruled = gateway.analyze(json!({ "url": url, "standard": "wcag2a", "bestPractices": false })).await;
    assert_eq!(overruled.rules(), ["color-contrast-enhanced"]);
    assert_contains(overruled.messages(), "locks it to wcag22aaa");
}

#[tokio::test]
async fn findings_past_the_limit_are_counted_and_announced() {
    let (gateway, site) =
        (Gateway::embedded_in(App::new().with_settings("[limits]\nmaxFindings = 3")).await, Site::new().await);
    assert_eq!(gateway.scan(&site.page("/", &FAULT.repeat(3))).await.messages(), "");
    let cut = gateway.scan(&site.page("/", &FAULT.repeat(5))).await;
    assert_eq!((cut.issues().len(), &cut.json["omittedIssues"]), (3, &json!(2)));
    assert_contains(cut.messages(), "2 more findings");
}

#[tokio::test]
async fn another_version_of_axe_core_loads_from_a_folder() {
    let app =
        App::new().with_settings("axeVersionsDir = 'versions'\n[organisations.default]\naxeCoreVersion = '9.9.9'");
    let (gateway, site) = (Gateway::embedded_in(app.clone()).await, Site::new().await);
    let url = site.page("/", FAULT);
    assert_contains(gateway.scan(&url).await.failure("engine_unavailable"), "A11YFARM_AXE_VERSIONS_DIR");

    let source =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules/axe-core/axe.min.js")).unwrap();
    app.write("versions/9.9.9/axe.min.js", source.replace("Buttons must have discernible text", "From the folder"));
    let reply = gateway.scan(&url).await;
    assert_eq!(
        (&reply.issues()[0]["helpText"], &reply.json["versions"]["axeCore"]),
        (&json!("From the folder"), &json!("9.9.9"))
    );
}
