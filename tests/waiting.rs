//! Pages that make a scanner wait too long, or not long enough.

use std::time::Duration;

use axum::body::Body;
use futures::{StreamExt, stream};
use serde_json::json;

use crate::harness::*;

const SPIN: &str = "<script>for (;;);</script>";

async fn impatient() -> Gateway {
    Gateway::embedded_in(App::new().with("BROWSER_TIMEOUT_MS", 8000).with("A11YFARM_CONCURRENCY", 1)).await
}

#[tokio::test]
async fn an_open_event_stream_and_endless_polling_hold_nothing_up() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    site.route("/events", |_| async {
        let endless = stream::iter([Ok::<_, std::io::Error>("data: hello\n\n")]).chain(stream::pending());
        ([("content-type", "text/event-stream")], Body::from_stream(endless))
    });
    site.serve("/poll", "{}");
    let script = "new EventSource('/events'); fetch('/events'); setInterval(() => fetch(`/poll?_=${Date.now()}`), 20)";
    let reply = gateway.scan(&site.page("/", &format!("{FAULT}<script>{script}</script>"))).await;
    assert_eq!((reply.rules(), &reply.json["settled"]), (vec!["button-name"], &json!(true)));
}

#[tokio::test]
async fn ids_that_name_what_our_scripts_keep_stop_nothing() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let named = ["changes", "lastChange", "startedFrames", "byRole"].map(|id| format!(r#"<p id="{id}">Text</p>"#));
    let reply = gateway.scan(&site.page("/", &(named.concat() + FAULT))).await;
    assert_eq!((reply.rules(), &reply.json["settled"]), (vec!["button-name"], &json!(true)));
}

#[tokio::test]
async fn a_page_whose_load_never_comes_is_scanned_and_marked() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let (never, _release) = site.held("/never");
    let reply = gateway.scan(&site.page("/", &format!(r#"{FAULT}<img alt="Late" src="{never}">"#))).await;
    assert_eq!((reply.rules(), &reply.json["settled"]), (vec!["button-name"], &json!(false)));
    assert_contains(reply.messages(), "load event never came");
}

#[tokio::test]
async fn a_skeleton_gives_way_to_what_its_api_answers() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    site.serve("/who", "ada");
    site.route("/api", |_| async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        FAULT
    });
    let fetches = "onload = async () => { await fetch('/who'); app.innerHTML = await (await fetch('/api')).text() }";
    let busy =
        format!("app.ariaBusy = true; setTimeout(() => {{ app.ariaBusy = false; app.innerHTML = `{FAULT}` }}, 1000)");
    for script in [fetches, &busy] {
        let url = site.page("/", &format!("<div id=app>Loading</div><script>{script}</script>"));
        assert_eq!(gateway.scan(&url).await.rules(), ["button-name"]);
    }
}

#[tokio::test]
async fn a_lazy_frame_far_below_is_loaded_and_a_dead_one_is_listed() {
    let (gateway, site, other) = (Gateway::embedded().await, Site::new().await, Site::second().await);
    let (lazy, (never, _release)) = (other.page("/", FAULT), other.held("/never"));
    let frames = format!(
        r#"<iframe id=lazy title=Lazy loading=lazy src="{lazy}"></iframe><iframe id=dead title=Dead src="{never}"></iframe>"#
    );
    let reply = gateway.scan(&site.page("/", &format!(r#"<div style="height: 30000px"></div>{frames}"#))).await;
    assert_eq!(reply.issues()[0]["selector"], json!(["#lazy", "#fault"]));
    assert_eq!(
        reply.json["unscannedFrames"],
        json!([{ "selector": ["#dead"], "url": never, "reason": "its page did not load" }])
    );
}

#[tokio::test]
async fn dialogs_and_popups_are_answered_and_noted() {
    let (gateway, site, other) = (Gateway::embedded().await, Site::new().await, Site::second().await);
    let (frame, popup) =
        (other.page("/", "<script>alert(1)</script>"), site.page("/popup", "<script>alert(2)</script>"));
    site.page("/next", FAULT);
    let script =
        format!("alert(1); confirm(1); prompt(1); open('{popup}'); onbeforeunload = (event) => event.preventDefault()");
    let url = site.page(
        "/",
        &format!(r#"<a href=/next>Next</a><iframe title=Ad src="{frame}"></iframe><script>{script}</script>"#),
    );
    let reply = gateway.analyze(json!({ "url": url, "before": [{ "action": "click", "selector": "a" }] })).await;
    assert_eq!(reply.rules(), ["button-name"]);
    for noted in ["(alert)", "(confirm)", "(prompt)", "(beforeunload)", "popup"] {
        assert_contains(reply.messages(), noted);
    }
}

#[tokio::test]
async fn a_spinning_page_fails_by_name_and_the_one_behind_it_is_scanned() {
    let (gateway, site) = (impatient().await, Site::new().await);
    let (spinning, healthy) = (site.page("/spin", SPIN), site.page("/healthy", FAULT));
    let behind = async {
        site.asked("/spin", 1).await;
        gateway.scan(&healthy).await
    };
    let (stuck, next) = tokio::join!(gateway.scan(&spinning), behind);
    stuck.failure("page_unresponsive");
    assert_eq!((&stuck.json["error"]["step"], &stuck.json["error"]["url"]), (&json!("navigation"), &json!(spinning)));
    assert_eq!((next.rules(), site.requests("/spin").len()), (vec!["button-name"], 1), "a time-out is never retried");
}

#[tokio::test]
async fn a_page_that_reloads_for_ever_or_never_answers_fails_by_name() {
    let (gateway, site) = (impatient().await, Site::new().await);
    gateway.scan(&site.page("/", "<script>onload = () => location.reload()</script>")).await.failure("navigation_loop");
    gateway.scan(&site.redirect("/loop", "/loop")).await.failure("navigation_loop");
    let (never, _release) = site.held("/never");
    assert_contains(gateway.scan(&never).await.failure("navigation_timeout"), &never);
}

#[tokio::test]
async fn the_limit_on_a_whole_page_holds_whatever_its_stages_allow() {
    let gateway = Gateway::embedded_in(App::new().with_settings("[limits]\npageTimeoutSeconds = 1")).await;
    let site = Site::new().await;
    let (never, _release) = site.held("/never");
    assert_contains(gateway.scan(&never).await.failure("page_timeout"), "limits.pageTimeoutSeconds");
}

#[tokio::test]
async fn a_frame_that_never_yields_is_listed_beside_its_parents_findings() {
    let (gateway, site, other) = (Gateway::embedded().await, Site::new().await, Site::second().await);
    let stuck = other.page("/", SPIN);
    let reply = gateway.scan(&site.page("/", &format!(r#"{FAULT}<iframe title=Ad src="{stuck}"></iframe>"#))).await;
    assert_eq!(reply.rules(), ["button-name"]);
    assert_eq!(reply.json["unscannedFrames"][0]["url"], stuck);
    assert_contains(reply.messages(), "was not scanned");
}

#[tokio::test]
async fn text_that_fades_in_beside_a_spinner_has_no_contrast_fault_in_twenty_runs() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let url = site.page(
        "/",
        "<style>@keyframes in { from { opacity: 0 } } @keyframes turn { to { rotate: 1turn } }
         p { animation: in 2s } div { width: 9px; height: 9px; border: 2px solid; animation: turn 1s infinite }</style>
         <p>Black text</p><div></div>",
    );
    for reply in futures::future::join_all((0..20).map(|_| gateway.scan(&url))).await {
        assert_eq!((reply.rules(), &reply.json["settled"]), (vec![], &json!(true)));
    }
}

#[tokio::test]
async fn a_huge_table_gives_its_findings_while_other_jobs_move() {
    let gateway =
        Gateway::embedded_in(App::new().with("BROWSER_TIMEOUT_MS", 100_000).with("A11YFARM_CONCURRENCY", 2)).await;
    let site = Site::new().await;
    let rows = format!("<tr>{}</tr>", "<td>Cell</td>".repeat(10)).repeat(3000);
    let huge = gateway.submit(analyze_job(&site.page("/huge", &format!("{FAULT}<table>{rows}</table>")))).await;
    site.asked("/huge", 1).await;
    assert_eq!(gateway.scan(&site.page("/small", FAULT)).await.rules(), ["button-name"]);
    let (job, _) = gateway.finish(&huge, 0).await;
    assert_eq!((job.findings, job.error), (1, None));
}
