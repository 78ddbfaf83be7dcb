//! What an operator sees and relies on.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn a_job_shows_in_logs_and_metrics_and_then_expires_with_its_artifacts() {
    let (cluster, site) = (Cluster::start().await, Site::new().await);
    cluster.app.with_settings("[limits]\nretentionSeconds = 5");
    let (gateway, worker) = (cluster.gateway().await, cluster.worker(1).await);
    let id = gateway.submit(scan_job(&site.page("/", FAULT), 2)).await;
    gateway.finish(&id, 0).await;
    assert_eq!(cluster.files("s3", &id).len(), 2);
    assert_eq!(gateway.process.logged("accepted").await["job_id"], id);
    assert_eq!(worker.logged("committed").await["span"]["job_id"], id);
    eventually("the count", async || {
        worker.admin("/metrics").await.1.contains(r#"a11yfarm_page_duration_seconds_count{kind="scan"} 2"#)
    })
    .await;
    assert_contains(gateway.process.admin("/metrics").await.1, "a11yfarm_oldest_job_age_seconds 0");

    let keys = || redis::cmd("KEYS").arg(format!("*{id}*")).query::<Vec<String>>(&mut cluster.redis()).unwrap();
    eventually("the expiry", async || cluster.files("s3", &format!("default/{id}")).is_empty() && keys().is_empty())
        .await;
    gateway.tool("get_job", json!({ "jobId": id })).await.failure("job_not_found");
}

#[tokio::test]
async fn the_embedded_mode_deletes_what_has_expired_when_it_next_runs() {
    let (app, site) = (App::new().with_settings("[limits]\nretentionSeconds = 2"), Site::new().await);
    let id = app.run(&["analyze", &site.page("/", FAULT), "--format", "json"]).await.json()["jobId"]
        .as_str()
        .unwrap()
        .to_owned();
    let files = [app.path(&format!("state/jobs/{id}")), app.path(&format!("state/artifacts/default/{id}"))];
    assert!(files.iter().all(|path| path.exists()));
    let earlier = Gateway::start(&app).await;
    eventually("the expiry", async || earlier.tool("get_job", json!({ "jobId": id })).await.is_error).await;
    let _later = Gateway::start(&app).await;
    eventually("the deletion", async || !files.iter().any(|path| path.exists())).await;
}

#[tokio::test]
async fn doctor_names_what_would_lose_jobs_and_a_nearly_full_redis_refuses_submits() {
    let cluster = Cluster::start().await;
    assert_eq!(cluster.app.run(&["doctor"]).await.code, 0);
    let configure =
        |name: &str, value: &str| redis::cmd("CONFIG").arg(&["SET", name, value]).exec(&mut cluster.redis()).unwrap();
    configure("maxmemory", "10mb");
    let gateway = cluster.gateway().await;
    gateway.submit(scan_job("http://127.0.0.1:9/", 10)).await;
    assert_contains(
        gateway.grpc().submit_job(scan_job("http://127.0.0.1:9/", 9000)).await.unwrap_err().message(),
        "nearly full",
    );

    configure("appendonly", "no");
    configure("maxmemory-policy", "allkeys-lru");
    cluster.kill("rabbitmq").await;
    let doctor = cluster.app.with("A11YFARM_S3_BUCKET", "absent").run(&["doctor"]).await;
    assert_eq!(doctor.code, 2);
    for advice in [
        "appendonly yes",
        "maxmemory-policy noeviction",
        "RabbitMQ is unavailable",
        "the bucket or the object is missing",
    ] {
        assert_contains(&doctor.stdout, advice);
    }
}
