//! Jobs that outlive a call, scans, and clients of a farm.

use a11yfarm_proto::{Failure, JobRequest, JobState, SubmitJobRequest, submit_job_request::Work};
use serde_json::json;
use tonic::Code;

use crate::{
    harness::*,
    steps::{log_in, login_page},
};

#[tokio::test]
async fn through_a_farm_a_login_gives_findings_and_a_screenshot_from_s3() {
    let (cluster, site) = (Cluster::start().await, Site::new().await);
    let (gateway, _worker) = (cluster.gateway().await, cluster.worker(1).await);
    let reply =
        gateway.analyze(json!({ "url": login_page(&site), "before": log_in("hunter2"), "screenshot": {} })).await;
    assert_eq!(reply.rules(), ["button-name"]);

    let stored = cluster.files("s3", &format!("default/{}/1/0-screenshot.png", reply.json["jobId"].as_str().unwrap()));
    let (object, image) = (std::fs::read(&stored[0]).unwrap(), reply.image.unwrap().1);
    assert!(image.starts_with(b"\x89PNG") && object.windows(image.len()).any(|part| part == image));
}

#[tokio::test]
async fn a_job_is_submitted_once_and_its_findings_are_paged_and_filtered() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let url = site.page("/", &format!("{}<p style='color: #ccc'>Pale</p>", FAULT.repeat(2)));
    let keyed = |request| SubmitJobRequest { idempotency_key: "build-7".into(), ..request };
    let id = gateway.submit(keyed(scan_job(&url, 3))).await;
    assert_eq!(gateway.submit(keyed(scan_job(&url, 3))).await, id);
    assert_eq!(gateway.grpc().submit_job(keyed(scan_job(&url, 4))).await.unwrap_err().code(), Code::AlreadyExists);

    let (job, pages) = gateway.finish(&id, 0).await;
    assert_eq!((job.state(), job.findings, pages.len()), (JobState::Succeeded, 9, 3));
    assert_eq!(gateway.finish(&id, 2).await.1, pages[2..]);

    let list = async |mut arguments: serde_json::Value| {
        let mut sizes = Vec::new();
        arguments["jobId"] = json!(id);
        loop {
            let answer = gateway.tool("list_findings", arguments.clone()).await.json;
            sizes.push(answer["findings"].as_array().unwrap().len());
            let Some(token) = answer.get("nextPageToken") else { return sizes };
            arguments["pageToken"] = token.clone();
        }
    };
    assert_eq!(list(json!({ "pageSize": 4 })).await, [4, 4, 1]);
    assert_eq!(list(json!({ "impact": "critical" })).await, [6]);
    assert_eq!(list(json!({ "rule": "color-contrast", "url": format!("{url}?1") })).await, [1]);
    gateway.tool("get_job", json!({ "jobId": "../keys" })).await.failure("job_not_found");
}

#[tokio::test]
async fn cancelling_or_hanging_up_frees_the_worker() {
    let (gateway, site) = (
        Gateway::embedded_in(App::new().with("A11YFARM_CONCURRENCY", 1).with("BROWSER_TIMEOUT_MS", 600_000)).await,
        Site::new().await,
    );
    let (never, _release) = site.held("/never");
    let id = gateway.submit(scan_job(&never, 50)).await;
    site.asked("/never", 1).await;
    assert_eq!(gateway.tool("cancel_job", json!({ "jobId": id })).await.json["state"], "cancelled");

    let (mut client, Some(Work::Analyze(request))) = (gateway.grpc(), analyze_job(&never).work) else { unreachable!() };
    tokio::select! { _ = client.analyze(*request) => unreachable!(), () = site.asked("/never", 2) => {} }
    assert_eq!(gateway.scan(&site.page("/", FAULT)).await.rules(), ["button-name"]);
    assert_eq!(site.requests("/never").len(), 2);
}

#[tokio::test]
async fn limits_refuse_at_once_and_a_full_backlog_says_when_to_retry() {
    let settings = "[limits]\nmaxScanPages = 10\nperHost = 2\n[organisations.default]\nmaxWaitingPages = 12";
    let (gateway, site) = (Gateway::embedded_in(App::new().with_settings(settings)).await, Site::new().await);
    let (never, _release) = site.held("/never");
    assert_contains(
        gateway.grpc().submit_job(scan_job(&never, 11)).await.unwrap_err().message(),
        "limits.maxScanPages",
    );
    let id = gateway.submit(scan_job(&never, 10)).await;
    let metrics = gateway.process.admin("/metrics").await.1;
    assert!(
        metrics.contains("a11yfarm_backlog_pages 10") && metrics.contains("a11yfarm_released_pages 2"),
        "{metrics}"
    );

    let full = gateway.grpc().submit_job(scan_job(&never, 3)).await.unwrap_err();
    assert!(full.code() == Code::ResourceExhausted && full.metadata().contains_key("retry-after"));
    assert_eq!(Failure::from(full).code().name(), "backlog_full");
    gateway.grpc().cancel_job(JobRequest { job_id: id }).await.unwrap();
    gateway.submit(scan_job(&never, 3)).await;
}

#[tokio::test]
async fn behind_5000_pages_another_organisations_page_waits_for_one_and_its_scan_for_a_window() {
    let (cluster, site) = (Cluster::start().await, Site::new().await);
    let (big, small) = (cluster.key("big").await, cluster.key("small").await);
    let (mut gateway, _worker) = (cluster.gateway().await, cluster.worker(1).await);
    let (bulk, release) = site.held("/bulk");
    gateway.credential = Some(big);
    gateway.submit(scan_job(&bulk, 5000)).await;
    site.asked("/bulk", 1).await;

    gateway.credential = Some(small);
    let (urgent, answer) = site.held("/urgent");
    gateway.submit(analyze_job(&urgent)).await;
    release.cancel();
    site.asked("/urgent", 1).await;
    assert_eq!(site.requests("/bulk").len(), 1);

    let (modest, _never) = site.held("/modest");
    gateway.submit(scan_job(&modest, 1)).await;
    answer.cancel();
    site.asked("/modest", 1).await;
    assert!(site.requests("/bulk").len() <= 9, "one page, then the eight of the per-host window");
}

#[tokio::test]
async fn a_client_sends_the_farm_what_it_can_see_and_scans_the_rest_under_its_settings() {
    let (cluster, site) = (Cluster::start().await, Site::new().await);
    cluster.app.with_settings(
        "[limits]\nqueueTimeoutSeconds = 1\n[organisations.acme]\nstandard = 'rgaa4'\nlocked = ['standard']",
    );
    let (key, gateway) = (cluster.key("acme").await, cluster.gateway().await);
    let stranger = App::new().with("AXE_SERVER_URL", &gateway.url);
    let client = stranger.with("AXE_API_KEY_FILE", stranger.write("key", format!("{key}\r\n")));
    let url = site.page("/", FAULT);
    assert_eq!(stranger.run(&["analyze", &url]).await.code, 2);

    // With no worker, only this machine can have scanned it.
    let local = client.run(&["analyze", &url, "--standard", "wcag2a", "--format", "json"]).await;
    assert_eq!((local.code, &local.json()["standard"]), (1, &json!("rgaa4")));
    let gateway = Gateway { credential: Some(key), ..gateway };
    gateway.scan(&url).await.failure("queue_timeout");

    let worker = cluster.worker(1).await;
    let browserless = client.with("AXE_CHROME_PATH", "/nowhere");
    assert_eq!(browserless.run(&["analyze", &url, "--no-local", "--screenshot", "here.png"]).await.code, 1);
    assert!(client.path("here.png").exists());
    let scan = browserless.run(&["scan", &url, &format!("{url}?2"), "--no-local", "--format", "json"]).await;
    assert_eq!((scan.code, &scan.json()["summary"]["findings"]), (1, &json!(2)));
    worker.logged(r#""page":1"#).await;
}
