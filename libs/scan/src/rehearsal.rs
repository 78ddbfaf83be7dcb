//! A scan of a few elements in a blank page. Its renderer keeps the compiled scripts for the real page.

use std::time::Duration;

use a11yfarm_browser::{Page, Result, Script};
use a11yfarm_proto::AnalyzeRequest;
use futures::future::BoxFuture;
use serde_json::json;
use tokio::time::Instant;

use crate::{axe::Axe, engine::Engine, suspect::Choice};

const SCRIPT: Script = Script(include_str!("rehearsal.js"));

pub fn rehearse(page: &Page) -> BoxFuture<'_, ()> {
    // A page that fails here is only slower, or is found dead when it is taken.
    Box::pin(async move { drop(scan_sample(page).await) })
}

async fn scan_sample(page: &Page) -> Result<()> {
    let engine = Engine::load(None, None)?;
    let request = AnalyzeRequest {
        standard: Some("wcag22aa".into()),
        best_practices: Some(true),
        advanced_rules: Some("balanced".into()),
        ..AnalyzeRequest::default()
    };
    let axe = Axe::new(&engine, &request, &Choice::new(&request, false), u32::MAX)?;
    page.world().await?.call::<()>(SCRIPT, "fill", vec![]).await?;
    axe.run(page, json!({ "exclude": [] }), Instant::now() + Duration::from_secs(5)).await.map(drop)
}
