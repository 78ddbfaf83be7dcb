//! A scan of a few elements in a blank page. Its renderer keeps the compiled scripts for the real page.

use std::time::Duration;

use a11yfarm_browser::{Page, Result};
use a11yfarm_proto::{AnalyzeRequest, Policy, Preset};
use futures::future::BoxFuture;
use serde_json::json;
use tokio::time::Instant;

use crate::{
    axe::{Axe, Engine},
    choice::Choice,
    stages,
};

/// The commonest kinds of element, some of them faulty.
const SAMPLE: &str = r##"<nav aria-label="Site"><ul><li><a href="#top">Home</a></li></ul></nav>
    <main><h1>Title</h1><p style="color: silver">Text <a href="#more"><b>link</b></a></p><img width="20" height="20">
    <form><label>Name <input></label><select></select><button aria-expanded="false">Send</button></form>
    <table><tr><th>Head</th></tr><tr><td>Cell</td></tr></table></main>"##;

pub fn rehearse(page: &Page) -> BoxFuture<'_, ()> {
    // A page that fails here is only slower, or is found dead when it is taken.
    Box::pin(async move { drop(scan_sample(page).await) })
}

async fn scan_sample(page: &Page) -> Result<()> {
    let engine = Engine::load(None, None)?;
    let request = AnalyzeRequest {
        best_practices: Some(true),
        advanced_rules: Some(Preset::Balanced.to_string()),
        ..AnalyzeRequest::default()
    };
    page.world().await?.load(&format!("document.body.innerHTML = {}", json!(SAMPLE))).await?;
    let choice = Choice::new(&request, &Policy::default(), None);
    let (axe, deadline) = (Axe::new(&engine, &request, &choice, u32::MAX)?, Instant::now() + Duration::from_secs(5));
    let (_, frames) = axe.run(page, axe.enter(page, deadline).await?, json!({ "exclude": [] }), deadline).await?;
    stages::rehearse(&frames.scanned[0], &choice).await
}
