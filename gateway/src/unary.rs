//! Keeps a gRPC answer within the size that its client takes, and says how to get the rest.

use a11yfarm_proto::{AnalyzeResponse, GapKind, Screenshot};
use prost::Message;
use tonic::metadata::MetadataMap;

/// A client that takes larger messages than most says so in this metadata.
pub const MAX_BYTES_KEY: &str = "a11yfarm-max-bytes";
pub const USUAL_MAX_BYTES: usize = 4 << 20;
/// For the message around the result, and for what is said here.
const MARGIN_BYTES: usize = 64 << 10;

pub fn max_bytes(metadata: &MetadataMap) -> usize {
    metadata.get(MAX_BYTES_KEY).and_then(|given| given.to_str().ok()?.parse().ok()).unwrap_or(USUAL_MAX_BYTES)
}

/// The screenshot goes before any finding does.
pub fn fit(response: &mut AnalyzeResponse, max_bytes: usize) {
    let (whole, room) = (response.encoded_len(), max_bytes.saturating_sub(MARGIN_BYTES));
    if whole <= room {
        return;
    }
    response.is_cut = true;
    let way_out = format!(
        "the result has {whole} bytes. ReadResult gives it whole, as does this call with the metadata {MAX_BYTES_KEY} \
         and a client whose limit is as high."
    );
    if let Some(screenshot) = response.screenshot.take_if(|screenshot| !screenshot.data.is_empty()) {
        response.messages.push(format!("The screenshot was left out: {way_out}"));
        // A client that finds no file named would take the empty data for an image.
        response.screenshot = screenshot.saved_to.is_some().then(|| Screenshot { data: Vec::new(), ..screenshot });
    }
    let (mut excess, mut left_out) = (response.encoded_len().saturating_sub(room), 0);
    let guided = response.guided_tests.values_mut().map(|test| &mut test.issues);
    for issues in [&mut response.known, &mut response.fixed, &mut response.issues].into_iter().chain(guided) {
        while excess > 0
            && let Some(issue) = issues.pop()
        {
            (excess, left_out) = (excess.saturating_sub(issue.encoded_len()), left_out + 1);
        }
    }
    if left_out > 0 {
        let gap = GapKind::FindingsOmitted.because(format!("{left_out} findings were left out: {way_out}"));
        response.omitted_issues += left_out;
        response.messages.push(gap.message.clone());
        response.gaps.push(gap);
    }
}
