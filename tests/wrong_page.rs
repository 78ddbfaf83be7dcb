//! A page that was not seen never passes: login forms, redirects, blank shells, crawls that go nowhere, baselines.

use axum::{body::to_bytes, extract::Request, http::StatusCode, response::Html};
use serde_json::{Value, json};

use crate::{
    harness::*,
    sites::{links, listed, scan},
};

const SIGN_IN: &str = r#"<form method="post"><p><label>Name <input autocomplete="username"></label>
    <p><label>Password <input type="password" autocomplete="current-password"></label><p><button>Sign in</button></form>"#;

fn shell(script: &str) -> Html<String> {
    Html(format!(r#"<!doctype html><html lang="en"><title>Shop</title><div id="root"></div><script>{script}</script>"#))
}

/// The exit code and the JSON report.
async fn audit(app: &App, arguments: &[&str]) -> (i32, Value) {
    let output = app.run(&[&["audit", "--format", "json"], arguments].concat()).await;
    (output.code, output.json())
}

fn favourable(page: &Value) -> usize {
    let verdicts = page["criteria"].as_array().unwrap().iter();
    verdicts.filter(|verdict| verdict["status"] == "COMPLIANT" || verdict["status"] == "NOT_APPLICABLE").count()
}

#[tokio::test]
async fn a_login_form_that_was_not_asked_for_fails_however_the_page_got_there() {
    let (app, site) = (App::new(), Site::new().await);
    let form = site.page("/signin", SIGN_IN);
    let draw = format!("root.innerHTML = `<main><h1>Sign in</h1>{SIGN_IN}</main>`");
    let walled = [
        site.redirect("/orders", "/signin?next=/orders"),
        site.serve("/left", shell("location.replace('/signin')")),
        site.serve("/routed", shell(&format!("history.replaceState(null, '', '/signin'); {draw}"))),
        site.serve("/drawn", shell(&draw)),
    ];
    let header = format!("<header>{SIGN_IN}</header><main><h1>News</h1><p>The pool opens at nine.</main>");
    let open =
        [form, site.serve("/news", Html(format!(r#"<!doctype html><html lang="en"><title>News</title>{header}"#)))];
    let all: Vec<_> = walled.iter().chain(&open).map(String::as_str).collect();
    let (code, report) = scan(&app, &all).await;
    let refused = ["/orders", "/left", "/routed", "/drawn"].map(|path| format!("{path}: login_required"));
    assert_eq!((code, listed(&report, "pages")), (3, [&refused[..], &["/signin".into(), "/news".into()]].concat()));

    let (code, report) = audit(&app, &[&walled[1]]).await;
    assert_eq!(
        (code, listed(&report, "pages"), favourable(&report["pages"][0])),
        (3, vec!["/left: login_required".into()], 0)
    );
}

#[tokio::test]
async fn analyze_returns_the_form_says_so_first_and_lets_steps_start_on_it() {
    let (app, site) = (App::new(), Site::new().await);
    let enter =
        "<script>document.forms[0].onsubmit = () => (localStorage.token = 1, location = '/orders', false)</script>";
    site.page("/signin", &format!("{SIGN_IN}{FAULT}{enter}"));
    let url = site
        .page("/orders", "<p id=orders>None yet</p><script>localStorage.token || location.replace('/signin')</script>");
    let walled = app.run(&["analyze", &url, "--format", "json"]).await;
    assert_eq!((walled.code, &walled.json()["data"][0]["rule"]), (3, &json!("button-name")));
    assert_eq!(walled.json().as_object().unwrap().keys().next().unwrap(), "loginRequired");
    assert_contains(walled.json()["messages"][0].to_string(), "login form");

    let steps =
        json!([{ "action": "click", "selector": "form button" }, { "action": "waitFor", "selector": "#orders" }]);
    let arguments = app.write("args.json", json!({ "before": steps }).to_string());
    for command in ["analyze", "scan"] {
        let output = app.run(&[command, &url, "--args", &arguments]).await;
        assert_eq!(output.code, 0, "{}{}", output.stdout, output.stderr);
    }
}

#[tokio::test]
async fn a_redirect_to_another_path_gets_no_favourable_verdict() {
    let (app, site) = (App::new(), Site::new().await);
    site.page("/", FAULT);
    site.page("/about/", FAULT);
    let (_, report) = audit(&app, &[&site.redirect("/contact", "/"), &site.redirect("/about", "/about/")]).await;
    assert_eq!(favourable(&report["pages"][0]), 0);
    assert_contains(report["pages"][0]["gaps"].to_string(), "une autre page");
    assert!(favourable(&report["pages"][1]) > 0);
}

#[tokio::test]
async fn a_shell_is_waited_for_and_one_that_stays_blank_fails_with_its_own_error() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let late = site.serve("/late", shell(&format!("setTimeout(() => root.innerHTML = `<main>{FAULT}</main>`, 2500)")));
    let crashed = site.serve("/crashed", shell("throw new Error('no settings')"));
    let unbundled = site.serve(
        "/unbundled",
        Html(
            shell("").0
                + r#"<img alt="Loading" src="/a.gif" width="40" height="40"><script src="/bundle.js"></script>"#,
        ),
    );
    let (late, crashed, unbundled) =
        tokio::join!(gateway.scan(&late), gateway.scan(&crashed), gateway.scan(&unbundled));
    assert!(late.rules().contains(&"button-name"));
    assert_contains(crashed.failure("blank_page"), "no settings");
    assert_contains(unbundled.failure("blank_page"), "bundle.js");
    let picture =
        site.serve("/picture", Html(shell("").0 + r#"<img role="presentation" src="/a.gif" width="90" height="90">"#));
    assert!(!gateway.scan(&picture).await.is_error);
}

#[tokio::test]
async fn a_second_long_query_to_one_address_is_waited_for() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    site.route("/graphql", async |request: Request| {
        // The delay is the case: an answer that comes after the page would otherwise count as quiet.
        if to_bytes(request.into_body(), 10_000).await.unwrap().starts_with(b"loans") {
            tokio::time::sleep(std::time::Duration::from_millis(1500)).await;
        }
    });
    let script = format!(
        "const ask = (name) => fetch('/graphql', {{ method: 'POST', body: name + 'x'.repeat(3000) }});
         ask('user').then(() => ask('loans')).then(() => list.innerHTML = `{FAULT}`)"
    );
    let url = site.page("/", &format!("<div id=list>Loans</div><script>{script}</script>"));
    assert_eq!(gateway.scan(&url).await.rules(), ["button-name"]);
}

#[tokio::test]
async fn a_crawl_that_is_stopped_at_its_first_page_exits_3_and_names_the_way_out() {
    let (app, site) = (App::new(), Site::new().await);
    let start = site.page("/club/", &links(&["/club/a", "/club/b"]));
    site.page("/club/a", "");
    site.page("/club/b", "");
    let stopped = async |flags: &[&str], way_out: &str| {
        let (code, report) = scan(&app, &[&["--crawl", &start], flags].concat()).await;
        assert_eq!(code, 3, "{report}");
        assert_contains(report.to_string(), way_out);
    };
    stopped(&["--include", "/club/.*"], "--include").await;
    site.serve("/robots.txt", "User-agent: *\nDisallow: /");
    stopped(&[], "--ignore-robots").await;
    site.serve("/robots.txt", StatusCode::SERVICE_UNAVAILABLE);
    stopped(&[], "--ignore-robots").await;
    assert!(site.requests("/club/a").is_empty());

    assert_eq!(scan(&app, &["--crawl", &start, "--ignore-robots"]).await.0, 0);
    site.serve("/robots.txt", StatusCode::NOT_FOUND);
    assert_eq!(scan(&app, &["--crawl", &site.page("/alone", "")]).await.0, 0);
}

#[tokio::test]
async fn a_sitemap_that_only_lists_another_host_exits_3_and_scans_nothing() {
    let (app, site, production) = (App::new(), Site::new().await, Site::second().await);
    let sitemap = site.serve("/sitemap.txt", production.page("/a", ""));
    let (code, report) = scan(&app, &["--sitemap", &sitemap]).await;
    assert_eq!((code, production.requests("/").len()), (3, 0));
    assert_contains(report.to_string(), "--rewrite");
}

#[tokio::test]
async fn a_baseline_keeps_the_pages_behind_an_outage_and_the_findings_of_a_test_that_did_not_run() {
    let (app, site) = (App::new(), Site::new().await);
    let start = site.page("/", &links(&["/hub"]));
    site.page("/hub", &links(&["/deep"]));
    site.page("/deep", r#"<p><span style="cursor: pointer" onclick="1">Open</span>"#);
    let baseline = app.path("baseline.json").display().to_string();
    let run = async |flags: &[&str]| {
        let (_, report) = scan(&app, &[&["--crawl", &start], flags].concat()).await;
        app.write("baseline.json", report.to_string());
        report["summary"]["baseline"].clone()
    };
    run(&["--igt-tools", "keyboard"]).await;
    let unchecked = json!({ "new": 0, "known": 0, "fixed": 0, "unchecked": 1 });
    assert_eq!(run(&["--baseline", &baseline]).await, unchecked);
    site.serve("/hub", StatusCode::INTERNAL_SERVER_ERROR);
    assert_eq!(run(&["--baseline", &baseline, "--igt-tools", "keyboard"]).await, unchecked);
    site.page("/", "Back soon");
    assert_eq!(run(&["--baseline", &baseline, "--igt-tools", "keyboard"]).await, unchecked);
    site.page("/", &links(&["/hub"]));
    site.page("/hub", &links(&["/deep"]));
    let known = json!({ "new": 0, "known": 1, "fixed": 0, "unchecked": 0 });
    assert_eq!(run(&["--baseline", &baseline, "--igt-tools", "keyboard"]).await, known);
}

#[tokio::test]
async fn the_browser_names_a_language_and_french_in_an_audit() {
    let site = Site::new().await;
    let url = site.page("/", r#"<script>fetch('/script?' + navigator.language)</script>"#);
    for (index, (command, language)) in [("analyze", "en-US"), ("audit", "fr-FR")].into_iter().enumerate() {
        App::new().run(&[command, &url]).await;
        let headers = &site.requests("/script")[index];
        assert!(headers["accept-language"].to_str().unwrap().starts_with(language), "{headers:?}");
        assert_contains(headers["user-agent"].to_str().unwrap(), "Chrome");
        assert_eq!(site.paths("/script")[index], format!("/script?{language}"));
    }
}

#[tokio::test]
async fn a_form_at_the_pages_own_address_is_a_wall_for_an_expired_cookie_and_its_neighbours_are_pages() {
    let (app, site) = (App::new(), Site::new().await);
    let served = site.page("/desk", SIGN_IN);
    let cookies =
        app.write("args.json", r#"{"cookies": [{"name": "sid", "value": "expired", "domain": "127.0.0.1"}]}"#);
    assert_eq!(listed(&scan(&app, &[&served, "--args", &cookies]).await.1, "pages"), ["/desk: login_required"]);

    site.page("/create", &SIGN_IN.replace("Sign in", "Create account"));
    site.page("/news", &format!("<div>{SIGN_IN}</div><p>{}", "The pool opens at nine every day. ".repeat(20)));
    site.page(
        "/start",
        r#"<form><label>Email <input autocomplete="username"></label><button>Continue</button></form>"#,
    );
    let checkout = format!("root.innerHTML = `<h1>Checkout</h1>{SIGN_IN}<form><label>Guest <input></label></form>`");
    let urls = [
        served,
        site.redirect("/join", "/create"),
        site.redirect("/home", "/news"),
        site.serve("/checkout", shell(&checkout)),
        site.redirect("/orders", "/start"),
    ];
    let (_, report) = scan(&app, &urls.each_ref().map(String::as_str)).await;
    assert_eq!(listed(&report, "pages"), ["/desk", "/join", "/home", "/checkout", "/orders: login_required"]);
}
