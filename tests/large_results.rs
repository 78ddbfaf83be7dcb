//! A gRPC client with the usual limit of 4 MiB on a message.

use a11yfarm_proto::{AnalyzeRequest, GapKind, JobRequest, ListFindingsRequest, PageResult, ScreenshotOptions};
use prost::Message;

use crate::harness::*;

/// Noise, which no format compresses.
const NOISE: &str = r#"<canvas width="980" height="2000" role="img" aria-label="Noise"></canvas><script>
    const pen = document.querySelector("canvas").getContext("2d"), image = pen.createImageData(980, 2000);
    image.data.forEach((_, at) => (image.data[at] = at % 4 == 3 ? 255 : Math.random() * 256));
    pen.putImageData(image, 0, 0)</script>"#;

fn request(url: String) -> AnalyzeRequest {
    AnalyzeRequest { url, advanced_rules: Some("disabled".into()), ..AnalyzeRequest::default() }
}

async fn read_whole(gateway: &Gateway, job_id: &str) -> PageResult {
    let mut chunks = gateway.grpc().read_result(JobRequest { job_id: job_id.into() }).await.unwrap().into_inner();
    let mut bytes = Vec::new();
    while let Some(chunk) = chunks.message().await.unwrap() {
        bytes.extend(chunk.data);
    }
    PageResult::decode(&bytes[..]).unwrap()
}

#[tokio::test]
async fn a_large_screenshot_comes_in_pieces_or_to_a_client_that_says_it_takes_more() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let request = AnalyzeRequest {
        viewport_width: Some(1000),
        viewport_height: Some(2200),
        screenshot: Some(ScreenshotOptions::default()),
        ..request(site.page("/", &format!("{FAULT}{NOISE}")))
    };
    let cut = gateway.grpc().analyze(request).await.unwrap().into_inner();
    assert_eq!((cut.is_cut, cut.issues.len(), &cut.screenshot, cut.gaps.len()), (true, 1, &None, 0));
    assert_contains(cut.messages.join("\n"), "ReadResult");

    let whole = read_whole(&gateway, &cut.job_id).await;
    let png = &whole.analysis.as_ref().unwrap().screenshot.as_ref().unwrap().data;
    assert!(png.starts_with(b"\x89PNG") && png.len() > 4 << 20, "{}", png.len());

    let mut roomy = tonic::Request::new(JobRequest { job_id: cut.job_id });
    roomy.metadata_mut().insert("a11yfarm-max-bytes", (64 << 20).into());
    assert!(gateway.grpc().max_decoding_message_size(64 << 20).get_result(roomy).await.unwrap().into_inner() == whole);
}

#[tokio::test]
async fn findings_that_do_not_fit_are_a_gap_and_are_all_there_in_pieces_and_in_lists() {
    const IMAGES: usize = 300;
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    // A selector quotes an id whole.
    let images = (0..IMAGES).map(|number| format!(r#"<img src="data:," id="i{number}{}">"#, "x".repeat(16_000)));
    let cut = gateway.grpc().analyze(request(site.page("/", &String::from_iter(images)))).await.unwrap().into_inner();
    assert!(cut.is_cut && cut.omitted_issues > 0);
    assert_eq!(cut.issues.len() + cut.omitted_issues as usize, IMAGES);
    assert_eq!(Vec::from_iter(cut.gaps.iter().map(|gap| gap.kind())), [GapKind::FindingsOmitted]);
    assert_eq!(read_whole(&gateway, &cut.job_id).await.analysis.unwrap().issues.len(), IMAGES);

    let mut list = ListFindingsRequest { job_id: cut.job_id, page_size: Some(500), ..Default::default() };
    let mut listed = 0;
    loop {
        let part = gateway.grpc().list_findings(list.clone()).await.unwrap().into_inner();
        listed += part.findings.len();
        list.page_token = part.next_page_token;
        if list.page_token.is_none() {
            break;
        }
    }
    assert_eq!(listed, IMAGES);
}
