//! Tool results: JSON as the first text block, repeated as structured content, then any image.

use a11yfarm_proto::{Failure, PageResult};
use a11yfarm_report::analysis::json::{Analysis, failed};
use base64::{Engine, prelude::BASE64_STANDARD};
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::json;

pub fn json(value: &impl Serialize) -> CallToolResult {
    CallToolResult::structured(json!(value))
}

/// It has no structured content, which clients would check against the schema of a success.
pub fn failure(error: &Failure, messages: &[String]) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(failed(error, messages).to_string())])
}

pub fn page(result: PageResult) -> CallToolResult {
    let analysis = result.analysis.unwrap_or_default();
    let mut reply = match &result.error {
        Some(error) => failure(error, &analysis.messages),
        None => json(&Analysis::from(&analysis)),
    };
    if let Some(image) = analysis.screenshot.filter(|image| !image.data.is_empty()) {
        reply.content.push(self::image(&image.data, &image.mime_type));
    }
    reply
}

pub fn image(bytes: &[u8], mime_type: &str) -> ContentBlock {
    ContentBlock::image(BASE64_STANDARD.encode(bytes), mime_type)
}
