//! What speed may not cost: a page's findings depend on no other page, and scans share nothing.

use serde_json::json;

use crate::{harness::*, sites::scan};

/// Has a fault named for each thing that an earlier page left behind, and then leaves all of them itself.
const TRACKER: &str = r#"<p aria-busy="true" id="busy"></p><script type="module">
    const left = {
      cookie: document.cookie, local: localStorage.length, session: sessionStorage.length, name: window.name,
      database: (await indexedDB.databases()).length, cache: (await caches.keys()).length,
      worker: (await navigator.serviceWorker.getRegistrations()).length, global: window.seen,
    };
    for (const [id, found] of Object.entries(left)) if (found) busy.after(Object.assign(document.createElement("button"), { id }));
    document.cookie = "seen=1";
    localStorage.seen = sessionStorage.seen = window.name = window.seen = 1;
    onpagehide = () => (localStorage.late = document.cookie = "late=1");
    await Promise.all([new Promise((done) => (indexedDB.open("seen").onsuccess = done)), caches.open("seen"), navigator.serviceWorker.register("/worker.js")]);
    busy.remove();
</script>"#;

#[tokio::test]
async fn a_page_finds_nothing_of_those_before_it_at_any_concurrency() {
    let (app, site, other) = (App::new(), Site::new().await, Site::second().await);
    for site in [&site, &other] {
        site.serve("/worker.js", ([("content-type", "text/javascript")], ""));
        site.page("/tracker", TRACKER);
    }
    site.page("/framing", &format!(r#"<iframe title="Partner" src="{}/tracker"></iframe>"#, other.origin));
    let pages = ["tracker?1", "tracker?2", "framing?1", "framing?2", "tracker?3", "tracker?4"]
        .map(|path| format!("{}/{path}", site.origin));
    let list = app.write("pages.txt", pages.join("\n"));
    for concurrency in ["1", "3"] {
        let (_, report) = scan(&app, &["--urls", &list, "--concurrency", concurrency]).await;
        assert_eq!((&report["summary"]["scanned"], &report["summary"]["findings"]), (&json!(6), &json!(0)), "{report}");
    }
}

#[tokio::test]
async fn pages_of_a_scan_share_a_cache_and_scans_share_nothing() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    site.serve("/worker.js", ([("content-type", "text/javascript")], ""));
    site.serve("/lasting.css", ([("content-type", "text/css"), ("cache-control", "max-age=3600")], ""));
    let url = site.page("/", &format!(r#"<link rel="stylesheet" href="/lasting.css">{TRACKER}"#));
    for scans in 1..=2 {
        let reply = gateway
            .tool("scan_site", json!({ "urls": [format!("{url}?1"), format!("{url}?2")], "concurrency": 1 }))
            .await;
        assert_eq!(
            (&reply.json["findings"], site.requests("/lasting.css").len()),
            (&json!(0), scans),
            "{}",
            reply.json
        );
    }
}
