//! Being where the user meant, and saying so when not.

use axum::{
    extract::Request,
    http::StatusCode,
    response::{Html, IntoResponse},
};
use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn a_redirect_by_header_tag_or_script_is_followed_and_named() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let login = site.page("/login", "");
    for url in [
        site.redirect("/header", "/login"),
        site.page("/tag", &format!(r#"{FAULT}<meta http-equiv=refresh content="0; url=/login">"#)),
        site.page("/script", &format!("{FAULT}<script>fetch('/who').then(() => location.replace('/login'))</script>")),
    ] {
        let reply = gateway.scan(&url).await;
        assert_eq!(
            (reply.rules(), &reply.json["pageUrl"], &reply.json["httpStatus"]),
            (vec![], &json!(login), &json!(200))
        );
        assert_contains(reply.messages(), "redirected");
    }
}

#[tokio::test]
async fn an_error_page_is_scanned_and_never_passes_for_clean() {
    let (app, site) = (App::new(), Site::new().await);
    let url = site.serve("/", (StatusCode::INTERNAL_SERVER_ERROR, Html(document(""))));
    let output = app.run(&["analyze", &url, "--format", "json"]).await;
    assert_eq!((output.code, &output.json()["httpStatus"], &output.json()["data"]), (3, &json!(500), &json!([])));
    assert_contains(output.json()["messages"].to_string(), "HTTP 500");
}

#[tokio::test]
async fn what_is_no_page_fails_by_name() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    gateway.scan(&site.serve("/zip", ([("content-disposition", "attachment")], "PK"))).await.failure("not_a_page");
    gateway.scan(&site.serve("/pdf", ([("content-type", "application/pdf")], "%PDF-1.4"))).await.failure("not_a_page");
    gateway.scan(&site.serve("/empty", StatusCode::NO_CONTENT)).await.failure("not_a_page");
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    assert_contains(
        gateway.scan(&closed.to_string()).await.failure("navigation_failed"),
        "net::ERR_CONNECTION_REFUSED",
    );
    let leaves = site.page("/leaves", &format!("<script>location = 'http://{closed}'</script>"));
    assert_contains(gateway.scan(&leaves).await.failure("navigation_failed"), "net::ERR_CONNECTION_REFUSED");
}

#[tokio::test]
async fn credentials_and_headers_reach_the_pages_origin_and_no_other() {
    let (gateway, site, other) = (Gateway::embedded().await, Site::new().await, Site::new().await);
    let challenge = || (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=test")], Html(document("Who?")));
    let protect = |path, kind: &'static str, body: String| {
        site.route(path, move |request: Request| {
            let is_ada = request.headers().get("authorization").is_some_and(|value| value == "Basic YWRhOnMzY3JAdA==");
            std::future::ready(if is_ada {
                ([("content-type", kind)], body.clone()).into_response()
            } else {
                challenge().into_response()
            })
        })
    };
    let outside = other.route("/image", move |_| std::future::ready(challenge()));
    site.redirect("/bounce", &format!("{outside}?bounced"));
    protect("/app.js", "text/javascript", format!("document.querySelector('main').innerHTML += `{FAULT}`"));
    let url = protect(
        "/",
        "text/html",
        document(&format!("<img alt=A src={outside}><img alt=B src=/bounce><script src=/app.js></script>")),
    );

    let auth = json!({ "username": "ada", "password": "s3cr@t" });
    let reply = gateway.analyze(json!({ "url": url, "httpAuth": auth, "headers": { "X-Stage": "blue" } })).await;
    assert_eq!(reply.rules(), ["button-name"]);
    assert!(site.requests("/app.js").iter().all(|headers| headers["x-stage"] == "blue"));
    assert!(!other.requests("/image?bounced").is_empty());
    assert!(
        other
            .requests("/")
            .iter()
            .all(|headers| !headers.contains_key("authorization") && !headers.contains_key("x-stage"))
    );

    let in_address = gateway.scan(&url.replace("://", "://ada:s3cr%40t@")).await;
    assert_eq!((in_address.rules(), &in_address.json["pageUrl"]), (vec!["button-name"], &json!(url)));
    let wrong = gateway.analyze(json!({ "url": url, "httpAuth": { "username": "ada", "password": "wrong" } })).await;
    assert_contains(wrong.json.to_string(), "HTTP 401");
    assert_contains(gateway.scan(&url).await.json.to_string(), "HTTP 401");
}

#[tokio::test]
async fn a_cookie_goes_with_the_first_request_and_later_ones_but_not_with_the_next_job() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    site.route("/api", |request: Request| {
        std::future::ready(if request.headers().contains_key("cookie") { FAULT } else { "" })
    });
    let script = "onload = async () => { app.innerHTML = localStorage.seen ?? await (await fetch('/api')).text(); localStorage.seen = app.innerHTML }";
    let url = site.page("/page", &format!("<div id=app></div><script>{script}</script>"));
    let cookies = json!([
        { "name": "session", "value": "abc", "domain": "127.0.0.1", "httpOnly": true, "sameSite": "lax", "expires": -1 },
        { "name": "elsewhere", "value": "1", "domain": "127.0.0.1", "path": "/admin" },
        { "name": "stale", "value": "1", "domain": "127.0.0.1", "expires": 1000 },
    ]);
    assert_eq!(gateway.analyze(json!({ "url": url, "cookies": cookies })).await.rules(), ["button-name"]);
    assert_eq!(site.requests("/page")[0]["cookie"], "session=abc");
    assert!(gateway.scan(&url).await.rules().is_empty());
}
