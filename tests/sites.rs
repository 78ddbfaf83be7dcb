//! Finding a site's pages: lists, sitemaps and crawls.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use axum::{
    http::StatusCode,
    response::{Html, IntoResponse},
};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::*;

/// The exit code and the JSON report.
pub async fn scan(app: &App, arguments: &[&str]) -> (i32, Value) {
    let output = app.run(&[&["scan", "--format", "json", "--advanced-rules", "disabled"], arguments].concat()).await;
    (output.code, output.json())
}

/// Each entry of one of the report's lists, as its path and query, with its error or reason.
pub fn listed(report: &Value, list: &str) -> Vec<String> {
    let line = |entry: &Value| {
        let path = entry["url"].as_str().unwrap().splitn(4, '/').nth(3).unwrap();
        let note = entry["error"]["code"].as_str().or(entry["reason"].as_str());
        format!("/{path}{}", note.map(|note| format!(": {note}")).unwrap_or_default())
    };
    report[list].as_array().into_iter().flatten().map(line).collect()
}

pub fn links(paths: &[&str]) -> String {
    paths.iter().map(|path| format!(r#"<p><a href="{path}">Go to {path}</a></p>"#)).collect()
}

fn urlset(origin: &str, paths: &[&str]) -> String {
    let urls: String = paths.iter().map(|path| format!("<url><loc>{origin}{path}</loc></url>")).collect();
    format!(r#"<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>"#)
}

#[tokio::test]
async fn a_crawl_takes_each_page_once_and_says_what_it_left() {
    let (app, site, old) = (App::new(), Site::new().await, Site::second().await);
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private");
    let all = [
        "/a",
        "/a#top",
        "/a?utm_source=x",
        "/moved",
        "/private",
        "/guide.pdf",
        "/feed",
        "/app#/one",
        "/app#/two",
        "/skip",
    ];
    site.page("/", &(links(&all) + &links(&[&old.page("/elsewhere", "")])));
    site.page("/a", r#"<script>document.currentScript.outerHTML = '<a href="/rendered">More</a>'</script>"#);
    site.redirect("/moved", "/a");
    site.serve("/feed", ([("content-type", "application/octet-stream")], "data"));
    site.page("/app", "");
    site.page("/rendered", FAULT);

    let (code, report) = scan(&app, &["--crawl", &old.redirect("/", &site.origin), "--exclude-url", "/skip"]).await;
    assert_eq!(
        (code, listed(&report, "pages")),
        (1, ["/", "/a", "/app#/one", "/app#/two", "/rendered"].map(String::from).into())
    );
    let skipped = listed(&report, "skipped").join("\n");
    for part in ["/private: forbidden by robots.txt", "/guide.pdf: a PDF", "/feed: a file", "/moved: redirects to"] {
        assert_contains(&skipped, part);
    }
    assert!(
        site.requests("/private").is_empty()
            && site.requests("/skip").is_empty()
            && old.requests("/elsewhere").is_empty()
    );

    for (cap, pages) in [(["--max-depth", "1"], 4), (["--max-pages", "2"], 2)] {
        let (_, report) = scan(&app, &[&["--crawl", &site.origin, "--exclude-url", "/skip"][..], &cap].concat()).await;
        assert_eq!(listed(&report, "pages").len(), pages);
        assert_contains(report["messages"].to_string(), cap[0]);
    }
}

#[tokio::test]
async fn a_sitemap_index_gives_every_page_once_on_the_staging_host() {
    let (app, site) = (App::new(), Site::new().await);
    let children: String = ["index", "one", "two"]
        .map(|name| format!("<sitemap><loc>https://www.example.test/{name}.xml</loc></sitemap>"))
        .concat();
    site.serve("/robots.txt", "Sitemap: https://www.example.test/index.xml");
    site.serve("/index.xml", format!("<sitemapindex>{children}</sitemapindex>"));
    site.serve("/one.xml", urlset("https://www.example.test", &["/a", "/b", "/guide.pdf"]));
    site.serve("/two.xml", urlset("https://www.example.test", &["/b", "/download"]));
    site.serve("/download", ([("content-disposition", "attachment")], "data"));
    site.page("/a", "");
    site.page("/b", "");

    let (code, report) =
        scan(&app, &["--sitemap", &site.origin, "--rewrite", &site.origin, "--viewport", "375x812,1280"]).await;
    assert_eq!((code, listed(&report, "pages")), (0, ["/a", "/a", "/b", "/b"].map(String::from).into()));
    assert_eq!((&report["pages"][0]["viewport"]["width"], listed(&report, "skipped").len()), (&json!(375), 2));

    for sitemap in [site.serve("/empty.xml", urlset("", &[])), format!("{}/none.xml", site.origin)] {
        let (code, report) = scan(&app, &["--sitemap", &sitemap]).await;
        assert_eq!((code, &report["pages"][0]["error"]["code"]), (3, &json!("sitemap_failed")));
    }
}

#[tokio::test]
async fn headers_go_to_no_host_that_only_a_sitemap_names() {
    let (app, site, other) = (App::new().with("TOKEN", "sesame"), Site::new().await, Site::second().await);
    let sitemap = site.serve("/sitemap.txt", format!("{}\n{}", site.page("/a", ""), other.page("/b", "")));
    let arguments = app.write("args.json", r#"{"headers": {"x-token": "${TOKEN}"}}"#);
    assert_eq!(scan(&app, &["--sitemap", &sitemap, "--args", &arguments]).await.0, 0);
    assert_eq!(site.requests("/sitemap.txt")[0]["x-token"], "sesame");
    assert_eq!(
        (site.requests("/a")[0].contains_key("x-token"), other.requests("/b")[0].contains_key("x-token")),
        (true, false)
    );
}

#[tokio::test]
async fn a_page_that_asks_to_wait_is_tried_again_and_an_allowed_error_is_scanned() {
    static ASKED: AtomicU32 = AtomicU32::new(0);
    let (app, site) = (App::new(), Site::new().await);
    let busy = site.route("/busy", async |_| match ASKED.fetch_add(1, Relaxed) {
        0 => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")], Html(document(""))).into_response(),
        _ => Html(document("")).into_response(),
    });
    let gone = site.serve("/gone", (StatusCode::GONE, Html(document(FAULT))));
    let (code, report) = scan(&app, &[&busy, &gone]).await;
    assert_eq!((code, listed(&report, "pages")), (3, vec!["/busy".into(), "/gone: http_error".into()]));
    assert_eq!(scan(&app, &[&gone, "--allow-status", "410"]).await.0, 1);
}

#[tokio::test]
async fn a_list_takes_entries_with_their_own_steps_and_names_a_wrong_field() {
    let (app, site) = (App::new(), Site::new().await);
    let url = site.page(
        "/form",
        &format!(r#"<button id="next" onclick="two.hidden = false">Next</button><p id="two" hidden>{FAULT}"#),
    );
    let step = json!({ "name": "Step 2", "url": url, "viewport": "400x700", "before": [{ "action": "click", "selector": "#next" }] });
    let (_, report) = scan(&app, &["--urls", &app.write("pages.json", json!([url, step]).to_string())]).await;
    let seen = |page: &Value| (page["name"].clone(), page["data"].as_array().unwrap().len());
    assert_eq!([seen(&report["pages"][0]), seen(&report["pages"][1])], [(Value::Null, 0), (json!("Step 2"), 1)]);

    let wrong = app
        .run(&["scan", "--urls", &app.write("pages.json", json!([{ "url": url, "actions": [] }]).to_string())])
        .await;
    assert_eq!(wrong.code, 2);
    assert_contains(wrong.stderr, "[0].actions: is not a known field");
}

#[tokio::test]
async fn only_what_is_new_and_not_waived_fails_a_run() {
    let (app, site) = (App::new(), Site::new().await);
    let button = |id: &str| FAULT.replace("fault", id);
    let url = site.page("/", &button("b-8f3a91c2"));
    let baseline = app.write("baseline.json", scan(&app, &[&url]).await.1.to_string());
    site.page("/", &button("b-17d04e55"));
    let (code, report) = scan(&app, &[&url, "--baseline", &baseline]).await;
    assert_eq!(
        (code, &report["summary"]["baseline"]),
        (0, &json!({ "new": 0, "known": 1, "fixed": 0, "unchecked": 0 }))
    );

    site.page("/", &(button("b-a0c9e771") + &button("b-5b2d6f08")));
    let (code, report) = scan(&app, &[&url, "--baseline", &baseline]).await;
    assert_eq!((code, &report["summary"]["baseline"]["new"]), (1, &json!(1)));
    let waived = app.with_settings("[[waivers]]\nrule = 'button-name'\nreason = 'Mended in the next release'");
    assert_eq!(scan(&waived, &[&url]).await.0, 0);
}

#[tokio::test]
async fn an_interrupted_crawl_still_writes_what_it_found() {
    let (app, site) = (App::new(), Site::new().await);
    let (_, _never) = site.held("/held");
    let start = site.page("/", &(links(&["/held"]) + FAULT));
    let mut run = app.spawn(&["scan", "--crawl", &start, "--format", "json", "--output", "out/report.json"]);
    run.logged("1 finding").await;
    run.signal(Signal::INT);
    assert_eq!(run.exit_code().await, Some(3));
    let report: Value = serde_json::from_slice(&std::fs::read(app.path("out/report.json")).unwrap()).unwrap();
    assert_eq!((&report["summary"]["partial"], &report["summary"]["findings"]), (&json!(true), &json!(1)));
}

#[tokio::test]
async fn an_agent_gets_a_short_summary_and_a_link_that_needs_no_key() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    site.page("/", &links(&["/a", "/gone"]));
    site.page("/a", &FAULT.repeat(200).replace(r#"id="fault""#, ""));
    let reply = gateway.tool("scan_site", json!({ "crawl": site.origin, "screenshots": true })).await.json;
    assert_eq!((&reply["topRules"][0]["findings"], &reply["summary"]["failed"]), (&json!(200), &json!(1)), "{reply}");
    assert!(reply.to_string().len() < 4000);

    let link =
        gateway.tool("export_scan", json!({ "jobId": reply["jobId"] })).await.json["url"].as_str().unwrap().to_owned();
    let get = async |url: &str| reqwest::Client::builder().no_proxy().build().unwrap().get(url).send().await.unwrap();
    assert_contains(get(&link).await.text().await.unwrap(), "button-name");
    assert_eq!(get(&format!("{link}00")).await.status(), 404);
    gateway
        .tool("export_scan", json!({ "jobId": reply["jobId"], "saveTo": "/tmp/a.html" }))
        .await
        .failure("invalid_argument");

    let request =
        a11yfarm_proto::ExportScanRequest { job_id: reply["jobId"].as_str().unwrap().into(), format: "junit".into() };
    let first = gateway.grpc().export_scan(request).await.unwrap().into_inner().message().await.unwrap().unwrap();
    assert!(first.data.starts_with(b"<?xml"));
}
