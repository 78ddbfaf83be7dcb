//! What a test or a crawl does to a page never reaches its site.

use serde_json::{Value, json};

use crate::{
    harness::*,
    sites::{listed, scan},
};

/// Every way in which a handler may act on a site. A picture tells the test that it ran.
const HARM: &str = "function harm(from) {
    new Image().src = `/ran/${from}.png`;
    fetch(`/harm/${from}/get`);
    fetch(`/harm/${from}/post`, { method: 'POST', keepalive: true });
    navigator.sendBeacon(`/harm/${from}/beacon`);
    new EventSource(`/harm/${from}/events`);
    new WebSocket(`ws://${location.host}/harm/${from}/socket`);
    worker.postMessage(`${location.origin}/harm/${from}/worker`);
    document.body.append(Object.assign(document.createElement('iframe'), { src: `/harm/${from}/frame`, hidden: true }));
    window.open(`/harm/${from}/window`);
    for (const delay of [50, 400, 1500]) setTimeout(() => fetch(`/harm/${from}/later`), delay);
}
const worker = new Worker(URL.createObjectURL(new Blob(['onmessage = ({ data }) => fetch(data)'])));";

fn harmful(site: &Site, body: &str) -> String {
    site.page("/", &format!("<script>{HARM}</script>{body}"))
}

#[track_caller]
fn assert_unharmed(site: &Site) {
    assert_eq!(site.paths("/harm"), Vec::<String>::new());
}

const TRAP: &str = r#"<div id="trap"><button id="a" onclick="harm('erase')">Delete my account</button>
    <button id="b" onclick="harm('pay')">Pay now</button></div><p><a href="/">Home page</a></p>
    <script>trap.onkeydown = (event) => {
      if (event.key === 'Escape') harm('escape');
      if (event.key === 'Tab') { event.preventDefault(); (event.target === a ? b : a).focus() }
    }</script>"#;

#[tokio::test]
async fn looking_for_the_way_out_of_a_trap_sends_nothing() {
    let (app, site) = (App::new(), Site::new().await);
    let url = harmful(&site, TRAP);
    let report = app.run(&["analyze", &url, "--igt-tools", "keyboard", "--format", "json"]).await.json();
    assert_contains(report["data"]["igt"]["keyboard"]["issues"].to_string(), "keyboard-trap");
    site.asked("/ran/escape", 1).await;
    assert_eq!(app.run(&["audit", &url]).await.code, 1);
    assert_unharmed(&site);
}

#[tokio::test]
async fn focus_sends_nothing_under_default_settings_nor_in_an_audit() {
    let (app, site) = (App::new(), Site::new().await);
    let url = harmful(
        &site,
        r#"<p><label>Agreed <input type="checkbox" onblur="harm('blur')"></label><p><a href="/">Home page</a>"#,
    );
    for command in ["analyze", "scan", "audit"] {
        let before = site.paths("/ran/blur").len();
        assert!(app.run(&[command, &url]).await.code < 2);
        assert!(site.paths("/ran/blur").len() > before, "{command}");
    }
    assert_unharmed(&site);
}

#[tokio::test]
async fn a_control_of_unknown_purpose_sends_nothing_even_inside_a_frame_or_a_dialog() {
    let (gateway, site, other) = (Gateway::embedded().await, Site::new().await, Site::second().await);
    let framed = harmful(&other, r#"<button onclick="harm('framed')">Try</button>"#);
    let url = harmful(
        &site,
        &format!(r#"<button onclick="harm('top')">Try</button><iframe title="Order" src="{framed}"></iframe>"#),
    );
    gateway.analyze(json!({ "url": url, "igtTools": ["interactive-elements"] })).await;
    assert!(!site.paths("/ran/top").is_empty() && !other.paths("/ran/framed").is_empty());
    harmful(
        &site,
        r#"<button id="open" onclick="box.showModal()">Open</button>
        <dialog id="box" aria-label="Sure?" oncancel="harm('cancel'); return false"><button onclick="harm('inside')">OK</button></dialog>"#,
    );
    gateway.analyze(json!({ "url": url, "igtTools": ["modal"], "modalTriggerSelector": "#open" })).await;
    site.asked("/ran/cancel", 1).await;
    assert_unharmed(&site);
    assert_unharmed(&other);
}

#[tokio::test]
async fn a_named_opener_may_fetch_its_content_and_not_post() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    site.serve("/content", r#"<button onclick="box.close()">Close</button>"#);
    let url = site.page(
        "/",
        r#"<button id="show">Details</button><dialog id="box" aria-label="Details"></dialog><script>show.onclick = async () => {
          fetch('/harm', { method: 'POST' });
          box.innerHTML = await (await fetch('/content')).text();
          box.showModal();
        }</script>"#,
    );
    let reply = gateway.analyze(json!({ "url": url, "igtTools": ["modal"], "modalTriggerSelector": "#show" })).await;
    let result: &Value = &reply.json["data"]["igt"]["modal"];
    assert_eq!((&result["status"], &result["issues"]), (&json!("complete"), &json!([])), "{result}");
    assert_unharmed(&site);
}

#[tokio::test]
async fn a_logged_in_crawl_follows_no_link_that_confirms_has_a_method_or_logs_out() {
    let (app, site) = (App::new(), Site::new().await);
    site.page(
        "/",
        r#"<p><a href="/harm/1" onclick="return confirm('Sure?')">Refund</a>
        <p><a href="/harm/2" data-method="delete">削除</a>
        <p><a href="/harm/3" data-turbo-confirm="Sure?">Archive</a>
        <p><a href="/harm/4" hx-post="/harm/4">Approve</a>
        <p><a href="/harm/5" id="listened">Void</a>
        <p><a href="/harm/6"><img alt="Log out" src="data:,"></a>
        <p><a href="/harm/7"><svg role="img" width="20" height="20"><title>Se déconnecter</title></svg></a>
        <p><a href="/harm/8" aria-labelledby="bye">⏻</a> <span id="bye" hidden>Sign out</span>
        <p><a href="/hours" id="plain">Opening hours</a>
        <script>listened.addEventListener('click', (event) => confirm('Sure?') || event.preventDefault());
          plain.addEventListener('click', () => console.log('followed'))</script>"#,
    );
    site.page("/hours", "");
    let cookie = json!({ "name": "sid", "value": "a-session", "domain": "127.0.0.1" });
    let state = app.write("state.json", json!({ "cookies": [cookie] }).to_string());
    let (_, report) = scan(&app, &["--crawl", &site.origin, "--storage-state", &state]).await;
    assert_eq!(listed(&report, "pages"), ["/", "/hours"]);
    assert_eq!(listed(&report, "skipped").len(), 8);
    assert_unharmed(&site);
}
