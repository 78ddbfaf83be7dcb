//! Fetches a file through the page, so that it meets the same guard, cookies, credentials and certificates.

use a11yfarm_proto::FailureCode;
use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide_cdp::cdp::browser_protocol::{
    fetch::{FailRequestParams, TakeResponseBodyAsStreamParams},
    io::{CloseParams, ReadParams, StreamHandle},
    network::ErrorReason,
    page::NavigateParams,
};
use tokio::sync::oneshot;

use crate::{Error, Page, Result, connection::Session, intercept::Mode};

const CHUNK_BYTES: i64 = 1 << 20;

pub struct Download {
    pub status: u32,
    /// After redirects.
    pub url: String,
    /// Its `Content-Type`, in lower case and without parameters.
    pub media_type: String,
    pub body: Vec<u8>,
}

impl Page {
    /// Stops reading, and fails, as soon as the body passes `max_bytes`. The page's document stays.
    pub async fn download(&self, url: &str, max_bytes: usize) -> Result<Download> {
        self.download_if(url, max_bytes, |_| true).await
    }

    /// Reads the body only if its media type `is_wanted`.
    pub async fn download_if(&self, url: &str, max_bytes: usize, is_wanted: fn(&str) -> bool) -> Result<Download> {
        let (taker, paused) = oneshot::channel();
        self.intercept(Mode::Take(Some(taker))).await?;
        let navigation = self.session.call(NavigateParams::new(url));
        tokio::pin!(navigation);
        let paused = tokio::select! {
            Ok(paused) = paused => paused,
            ended = &mut navigation => {
                let failure = self.load_failure(ended?.error_text.as_deref().unwrap_or("net::ERR_FAILED"));
                self.intercept(Mode::Open).await?;
                return Err(failure.into());
            }
        };
        let id = paused["requestId"].as_str().unwrap_or_default().to_owned();
        let mut headers = paused["responseHeaders"].as_array().into_iter().flatten();
        let content_type =
            headers.find(|it| it["name"].as_str().is_some_and(|name| name.eq_ignore_ascii_case("content-type")));
        let content_type = content_type.and_then(|header| header["value"].as_str()).unwrap_or_default();
        let media_type = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        let body = if is_wanted(&media_type) { self.read_body(&id, max_bytes).await } else { Ok(Vec::new()) };
        self.session.send(FailRequestParams::new(id, ErrorReason::Aborted));
        navigation.await?;
        self.intercept(Mode::Open).await?;
        Ok(Download {
            status: paused["responseStatusCode"].as_u64().and_then(|status| status.try_into().ok()).unwrap_or_default(),
            url: paused["request"]["url"].as_str().unwrap_or(url).to_owned(),
            media_type,
            body: body?,
        })
    }

    async fn read_body(&self, request: &str, max_bytes: usize) -> Result<Vec<u8>> {
        let stream = self.session.call(TakeResponseBodyAsStreamParams::new(request.to_owned())).await?.stream;
        self.session.read_stream(stream, max_bytes).await
    }
}

impl Session {
    pub(crate) async fn read_stream(&self, stream: StreamHandle, max_bytes: usize) -> Result<Vec<u8>> {
        let (mut body, mut has_ended) = (Vec::new(), false);
        while !has_ended && body.len() <= max_bytes {
            let read = ReadParams { size: Some(CHUNK_BYTES), ..ReadParams::new(stream.clone()) };
            let chunk = self.call(read).await?;
            match chunk.base64_encoded {
                Some(true) => BASE64_STANDARD
                    .decode_vec(&chunk.data, &mut body)
                    .map_err(|error| Error::Refused(error.to_string()))?,
                _ => body.extend(chunk.data.bytes()),
            }
            has_ended = chunk.eof;
        }
        self.send(CloseParams::new(stream));
        if body.len() > max_bytes {
            return Err(FailureCode::LimitExceeded.because(format!("It is larger than {max_bytes} bytes.")).into());
        }
        Ok(body)
    }
}
