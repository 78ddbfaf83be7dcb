//! Each limit of `analyze`, from both sides, and errors that name their field.

use serde_json::{Value, json};

use crate::harness::*;

fn repeated(item: Value, count: usize) -> Value {
    vec![item; count].into()
}

fn with_url(url: &str, mut arguments: Value) -> Value {
    arguments.as_object_mut().unwrap().entry("url").or_insert(url.into());
    arguments
}

#[tokio::test]
async fn each_limit_is_allowed_and_one_more_is_refused() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let nested = (0..9)
        .fold(FAULT.to_owned(), |inner, _| format!("<div><template shadowrootmode=open>{inner}</template></div>"));
    let url = site.page("/", &nested);
    let wait = |ms| json!({ "action": "wait", "ms": ms });
    let cookie = |length| json!({ "name": "n", "value": "v".repeat(length), "domain": "127.0.0.1" });
    let path = |length: usize| json!([vec!["div"; length - 1], vec!["#fault"]].concat());
    let headers = |count| (0..count).map(|number| (format!("x-{number}"), "1")).collect::<Value>();
    let long = |length: usize| format!("{url}?{}", "a".repeat(length - url.len() - 1));
    let limits = [
        ("viewportWidth", json!({ "viewportWidth": 7680 }), json!({ "viewportWidth": 7681 })),
        ("viewportWidth", json!({ "viewportWidth": 1 }), json!({ "viewportWidth": 0 })),
        ("viewportWidth", json!({ "viewportWidth": 400.0 }), json!({ "viewportWidth": 400.5 })),
        (
            "viewportHeight",
            json!({ "viewportWidth": 99, "viewportHeight": 7680 }),
            json!({ "viewportWidth": 99, "viewportHeight": 7681 }),
        ),
        (
            "viewportHeight",
            json!({ "viewportWidth": 99, "viewportHeight": 1 }),
            json!({ "viewportWidth": 99, "viewportHeight": 0 }),
        ),
        ("selector", json!({ "selector": path(10) }), json!({ "selector": path(11) })),
        ("before", json!({ "before": repeated(wait(0), 20) }), json!({ "before": repeated(wait(0), 21) })),
        ("before[0].ms", json!({ "before": [wait(5000)] }), json!({ "before": [wait(5001)] })),
        (
            "before",
            json!({ "before": [wait(5000), wait(5000)] }),
            json!({ "before": [wait(5000), wait(5000), wait(1)] }),
        ),
        ("cookies", json!({ "cookies": repeated(cookie(1), 20) }), json!({ "cookies": repeated(cookie(1), 21) })),
        ("cookies[0].value", json!({ "cookies": [cookie(4095)] }), json!({ "cookies": [cookie(4096)] })),
        ("exclude", json!({ "exclude": repeated(json!("p"), 100) }), json!({ "exclude": repeated(json!("p"), 101) })),
        ("headers", json!({ "headers": headers(50) }), json!({ "headers": headers(51) })),
        ("url", json!({ "url": long(8192) }), json!({ "url": long(8193) })),
    ];
    let try_both = async |(field, within, past)| {
        assert_eq!(gateway.analyze(with_url(&url, within)).await.rules(), ["button-name"], "{field}");
        let refused = gateway.analyze(with_url(&url, past)).await;
        assert!(refused.is_error && refused.json["error"]["field"] == field, "{field}: {}", refused.json);
    };
    futures::future::join_all(limits.map(try_both)).await;
}

#[tokio::test]
async fn an_invalid_argument_gets_an_error_that_names_it_and_quotes_no_secret() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let url = site.page("/", "");
    let cookie = |name: &str, value: Value| {
        let mut cookie = json!({ "name": "n", "value": "987654321", "domain": "127.0.0.1" });
        cookie[name] = value;
        json!({ "cookies": [cookie] })
    };
    let cases = [
        ("url", json!({ "url": "file:///index.html" })),
        ("url", json!({ "url": 3 })),
        ("viewport", json!({ "viewport": 375 })),
        ("viewportWidth", json!({ "viewportWidth": "wide" })),
        ("viewportHeight", json!({ "viewportHeight": 812 })),
        ("selector", json!({ "selector": [] })),
        ("selector", json!({ "selector": " " })),
        ("selector", json!({ "selector": "a[" })),
        ("exclude[0]", json!({ "exclude": ["a["] })),
        ("before[0].action", json!({ "before": [{ "action": "drag" }] })),
        ("before[0].action", json!({ "before": [{ "selector": "a" }] })),
        ("before[0].selector", json!({ "before": [{ "action": "click" }] })),
        ("before[0].value", json!({ "before": [{ "action": "fill", "selector": "a", "value": 987654321 }] })),
        ("before[0].timeout", json!({ "before": [{ "action": "click", "selector": "a", "timeout": 1 }] })),
        ("before[0].state", json!({ "before": [{ "action": "waitFor", "selector": "a", "state": "gone" }] })),
        ("before[0].key", json!({ "before": [{ "action": "press", "key": "Any key" }] })),
        ("cookies[0].domain", cookie("domain", json!("http://127.0.0.1:80"))),
        ("cookies[0].sameSite", cookie("sameSite", json!("none"))),
        ("cookies[0].value", cookie("value", json!("987654321;"))),
        ("cookies[0]", cookie("name", json!("__Host-session"))),
        ("headers.X-Key", json!({ "headers": { "X-Key": "987654321\r\nX-Other: 1" } })),
        ("screenshot", json!({ "screenshot": true })),
        ("screenshot.format", json!({ "screenshot": { "format": "gif" } })),
        ("screenshot.saveTo", json!({ "screenshot": { "saveTo": "shot.png" } })),
        ("advancedRules", json!({ "advancedRules": "80%" })),
        ("igtTools", json!({ "igtTools": ["keyboard", "keyboard"] })),
        ("igtTools[0]", json!({ "igtTools": ["forms"] })),
        ("modalSelector", json!({ "modalSelector": "dialog" })),
        ("includeSelectors", json!({ "includeSelectors": ["a"] })),
        ("chromePath", json!({ "chromePath": "/bin/true" })),
        ("standard", json!({ "standard": "wcag3" })),
        ("locale", json!({ "locale": "tlh" })),
    ];
    for (field, arguments) in cases {
        let reply = gateway.analyze(with_url(&url, arguments)).await;
        assert_contains(reply.failure("invalid_argument"), &format!("{field}: "));
        assert!(
            reply.json["error"]["field"] == field && !reply.json.to_string().contains("987654321"),
            "{}",
            reply.json
        );
    }
    assert_eq!(gateway.analyze(json!({})).await.failure("invalid_argument"), "url: is required");
}

#[tokio::test]
async fn a_request_past_the_size_limit_is_refused_on_both_faces() {
    let gateway = Gateway::embedded_in(App::new().with_settings("[limits]\nmaxRequestBytes = 2000")).await;
    let site = Site::new().await;
    let url = |length| format!("{}?{}", site.page("/", ""), "a".repeat(length));
    assert!(!gateway.scan(&url(1800)).await.is_error);
    let arguments = json!({ "name": "analyze", "arguments": { "url": url(2000) } });
    assert_eq!(gateway.post("tools/call", arguments).send().await.unwrap().status(), 413);
    assert_contains(gateway.grpc().submit_job(analyze_job(&url(2000))).await.unwrap_err().message(), "2000 bytes");
}
