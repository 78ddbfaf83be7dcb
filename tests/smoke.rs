//! One call through each face, for `scripts/test --quick`.

use a11yfarm_proto::AnalyzeRequest;

use crate::{harness::*, sites::scan};

#[tokio::test]
async fn the_command_line_analyzes_scans_and_audits() {
    let (app, site) = (App::new(), Site::new().await);
    let url = site.page("/", FAULT);
    assert_eq!(app.run(&["analyze", &url, "--format", "json"]).await.json()["data"][0]["rule"], "button-name");
    assert_eq!(scan(&app, &[&url]).await.1["summary"]["findings"], 1);
    let audit = app.run(&["audit", &url, "--format", "json"]).await;
    assert_eq!(audit.json()["pages"][0]["criteria"].as_array().unwrap().len(), 106);
}

#[tokio::test]
async fn a_gateway_answers_over_mcp_and_grpc() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let url = site.page("/", FAULT);
    assert_eq!(gateway.scan(&url).await.rules(), ["button-name"]);
    let answer = gateway.grpc().analyze(AnalyzeRequest { url, ..Default::default() }).await.unwrap().into_inner();
    assert_eq!(answer.issues[0].rule, "button-name");
}
