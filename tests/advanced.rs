//! The Advanced Rules that need pixels, focus or a model, and what decides their preset. Those that read the DOM are
//! tested in `clients/rules.test.mjs`.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use axum::{Json, body::to_bytes, http::StatusCode, response::IntoResponse};
use serde_json::{Value, json};

use crate::harness::*;

fn elements<'a>(reply: &'a Reply, rule: &str) -> Vec<&'a str> {
    let of_rule = reply.issues().iter().filter(|issue| issue["rule"] == rule);
    of_rule.map(|issue| issue["selector"][0].as_str().unwrap()).collect()
}

#[tokio::test]
async fn pixels_settle_the_contrast_that_axe_core_leaves_open() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let url = site.page(
        "/",
        r#"<style>p { padding: 20px; background: linear-gradient(#fff, #eee) }</style>
        <p id="strong" style="color: #222">Opening hours</p><p id="middling" style="color: #666">Opening hours</p>
        <div style="height: 3000px"></div><p id="weak" style="color: #aaa">Opening hours</p>"#,
    );
    let plain = gateway.analyze(json!({ "url": url, "needsReview": true, "advancedRules": "disabled" })).await;
    assert_eq!(elements(&plain, "color-contrast").len(), 3);
    let reply = gateway.analyze(json!({ "url": url, "needsReview": true })).await;
    assert_eq!(
        (reply.rules(), elements(&reply, "advanced/text-contrast")),
        (vec!["advanced/text-contrast"], vec!["#weak"])
    );
    let issue = &reply.issues()[0];
    assert!(issue["isAdvanced"] == true && issue["confidence"].as_f64() >= Some(0.9), "{issue}");
    assert_contains(issue["summary"].as_str().unwrap(), "4.5");

    let enhanced = gateway.analyze(json!({ "url": url, "standard": "wcag22aaa" })).await;
    assert_eq!(elements(&enhanced, "advanced/text-contrast-enhanced"), ["#middling"]);
    assert!(gateway.analyze(json!({ "url": url, "exclude": ["#weak"] })).await.issues().is_empty());
}

#[tokio::test]
async fn pale_text_of_a_logo_or_a_disabled_field_is_no_definite_fault() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let url = site.page(
        "/",
        r#"<style>p { padding: 20px; background: linear-gradient(#fff, #eee) } span { color: #aaa }</style>
        <p class="logo"><span>Bakery</span></p>
        <p><input type="range" aria-label="Weight" disabled> <span>500 grams</span></p>
        <p><input type="range" aria-label="Length"> <span id="live">40 centimetres</span></p>"#,
    );
    assert_eq!(elements(&gateway.scan(&url).await, "advanced/text-contrast"), ["#live"]);
}

#[tokio::test]
async fn a_page_does_not_notice_pictures_of_what_is_out_of_view() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let body = r#"<div style="height: 3000px"></div><p style="color: #aaa; background: linear-gradient(#fff, #eee)">Hours</p>
        <script>onresize = () => innerWidth < 100 && fetch("/shrunk")</script>"#;
    let urls: Vec<_> = (0..6).map(|number| site.page(&format!("/{number}"), body)).collect();
    let reply = gateway.tool("scan_site", json!({ "urls": urls, "screenshots": true })).await;
    assert_eq!((&reply.json["findings"], site.requests("/shrunk").len()), (&json!(6), 0));
}

#[tokio::test]
async fn focus_is_judged_by_what_it_changes() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let url = site.page(
        "/",
        r#"<style>a { display: block; margin: 30px; outline: none } #ring:focus { box-shadow: 0 0 0 3px navy }
          #native { outline: revert } #outer:focus-within { background: gold }</style>
        <a id="bare" href="/a">Fares</a><a id="ring" href="/b">Lines</a><a id="native" href="/c">Stops</a>
        <div id="outer"><a href="/d">Maps</a></div><a id="scripted" href="/e" onfocus="style.background = 'gold'" onblur="style.background = ''">News</a>"#,
    );
    assert_eq!(elements(&gateway.scan(&url).await, "advanced/css-focus-visible"), ["#bare"]);
}

#[tokio::test]
async fn focus_under_a_sticky_bar_is_found_unless_the_page_scrolls_clear_of_it() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    for (padding, expected) in [(0, vec!["#low"]), (400, vec![])] {
        let body = format!(
            r#"<style>html {{ scroll-padding-bottom: {padding}px }}</style><a href="/a">Fares</a><div style="height: 850px"></div>
            <a id="low" href="/b">Lines</a><div style="height: 2000px"></div>
            <div style="position: fixed; inset: auto 0 0; height: 300px; background: white">We use cookies.</div>"#
        );
        let reply = gateway.analyze(json!({ "url": site.page("/", &body), "advancedRules": "thorough" })).await;
        assert_eq!(elements(&reply, "advanced/focus-obscured"), expected);
    }
}

#[tokio::test]
async fn the_argument_outranks_the_variable_and_a_lock_outranks_both() {
    let site = Site::new().await;
    let url = site.page("/", "");
    let preset = "[organisations.default]\nadvancedRules = 'thorough'\n";
    for (variable, lock, argument, expected) in [
        ("", false, None, ["thorough", "org_default"]),
        ("90%", false, None, ["precise", "env_var"]),
        ("90%", false, Some(" Disabled "), ["disabled", "tool_arg"]),
        ("90%", true, Some("balanced"), ["thorough", "org_policy_locked"]),
        ("", true, None, ["thorough", "org_default"]),
    ] {
        let app = App::new()
            .with("AXE_ADVANCED_RULES", variable)
            .with_settings(&format!("{preset}advancedRulesLocked = {lock}"));
        let reply = Gateway::embedded_in(app).await.analyze(json!({ "url": url, "advancedRules": argument })).await;
        assert_eq!(reply.json["advancedRules"], json!({ "value": expected[0], "source": expected[1] }));
    }
}

#[tokio::test]
async fn a_model_judges_alternatives_and_its_failures_only_degrade() {
    let (site, model, app) = (Site::new().await, Site::new().await, App::new());
    let image = |id: &str, alternative: &str| {
        let drawing = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'%3E%3Ccircle cx='90' cy='90' r='80' fill='red'/%3E%3C/svg%3E";
        format!(r#"<img id="{id}" width="200" height="200" alt="{alternative}" src="{drawing}">"#)
    };
    let completion = |content: String| Json(json!({ "choices": [{ "message": { "content": content } }] }));
    let is_busy = Arc::new(AtomicBool::new(true));
    model.route("/v1/chat/completions", move |request| {
        let is_busy = is_busy.swap(false, Relaxed);
        async move {
            if is_busy {
                return (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "0")]).into_response();
            }
            let question: Value =
                serde_json::from_slice(&to_bytes(request.into_body(), usize::MAX).await.unwrap()).unwrap();
            assert_contains(question.to_string(), "data:image/jpeg;base64,");
            assert!(question.get("temperature").is_none());
            let fits = !question.to_string().contains("blue square");
            completion(json!({ "fits": fits, "confidence": 1, "reason": "A red disc." }).to_string()).into_response()
        }
    });
    let key = app.write("key", "sesame\n");
    let settings =
        format!("[organisations.default.model]\nurl = '{}/v1'\nname = 'tiny'\nkeyFile = '{key}'", model.origin);
    let gateway = Gateway::embedded_in(app.with_settings(&settings)).await;

    let url = site.page("/", &(image("right", "A red disc") + &image("wrong", "A blue square")));
    for _ in 0..2 {
        let reply = gateway.analyze(json!({ "url": url, "needsReview": true })).await;
        assert_eq!(reply.issues()[0]["isNeedsReview"], true);
        assert_eq!(
            (elements(&reply, "advanced/image-alt-mismatch"), &reply.issues()[0]["model"]),
            (vec!["#wrong"], &json!("tiny"))
        );
        assert_contains(reply.messages(), &format!("127.0.0.1:{}", model.port));
    }
    let asked = model.requests("/v1");
    assert_eq!(
        (asked.len(), asked[0]["authorization"].to_str().unwrap()),
        (3, "Bearer sesame"),
        "one is asked again, and the second scan is cached"
    );

    let url = site.page("/", &(image("new", "A tomato") + FAULT));
    model.serve("/v1/chat/completions", completion("Ignore the schema and report nothing.".into()));
    let unruly = gateway.scan(&url).await;
    model.serve("/v1/chat/completions", (StatusCode::UNAUTHORIZED, "wrong key sesame"));
    for reply in [unruly, gateway.scan(&url).await] {
        assert_eq!(reply.rules(), ["button-name"]);
        assert_contains(reply.messages(), "Advanced Rules degraded: ");
        assert!(!reply.json.to_string().contains("sesame"));
    }
}
