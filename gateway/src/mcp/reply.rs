//! Tool results: JSON as the first text block, then any image. Without one, the JSON is also the structured content.

use a11yfarm_proto::{Failure, PageResult};
use a11yfarm_report::analysis::json::{Analysis, failed, within};
use base64::{Engine, prelude::BASE64_STANDARD};
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::json;

use super::fit::Detail;

pub fn json(value: &impl Serialize, detail: Detail) -> CallToolResult {
    CallToolResult::structured(detail.shorten(json!(value)))
}

/// It has no structured content, which clients would check against the schema of a success.
pub fn failure(error: &Failure, messages: &[String]) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(Detail::Auto.shorten(failed(error, messages)).to_string())])
}

/// Some clients show a model the structured content alone, if there is any.
pub fn with_pictures(mut reply: CallToolResult, blocks: Vec<ContentBlock>) -> CallToolResult {
    reply.structured_content.take_if(|_| !blocks.is_empty());
    reply.content.extend(blocks);
    reply
}

pub fn page(result: PageResult, detail: Detail) -> CallToolResult {
    let mut analysis = result.analysis.unwrap_or_default();
    let screenshot = analysis.screenshot.take().filter(|image| !image.data.is_empty());
    let reply = match (&result.error, detail.room()) {
        (Some(error), _) => failure(error, &analysis.messages),
        (None, Some(room)) => json(&within(analysis, room), detail),
        (None, None) => json(&Analysis::from(&analysis), detail),
    };
    with_pictures(reply, screenshot.iter().map(|picture| image(&picture.data, &picture.mime_type)).collect())
}

pub fn image(bytes: &[u8], mime_type: &str) -> ContentBlock {
    ContentBlock::image(BASE64_STANDARD.encode(bytes), mime_type)
}
