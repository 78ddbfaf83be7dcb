//! Artifacts in an S3 bucket. rust-s3 signs each request and our own client sends it, because the
//! crate's client cannot be given a private certificate authority.

use std::time::Duration;

use a11yfarm_proto::{Failure, FailureCode, Result};
use async_trait::async_trait;
use reqwest::{Client, RequestBuilder, StatusCode};
use s3::{Bucket, Region, creds::Credentials};

use super::Artifacts;
use crate::{Services, services::root_cause};

const SIGNATURE_SECONDS: u32 = 300;
const REQUEST_LIMIT: Duration = Duration::from_secs(15);

pub struct S3 {
    bucket: Box<Bucket>,
    http: Client,
}

fn unavailable(problem: impl std::fmt::Display) -> Failure {
    FailureCode::StorageUnavailable
        .because(format!("S3 is unavailable: {problem}. The operator can run `a11yfarm doctor`."))
}

impl S3 {
    pub async fn new(services: &Services) -> Result<Self> {
        let keys = services.s3_keys.clone();
        // Without keys, the search may ask a web identity or metadata service, and it blocks.
        let find = move || match keys {
            Some((access, secret, token)) => {
                Credentials::new(Some(&access), Some(&secret), None, token.as_deref(), None)
            }
            None => Credentials::default(),
        };
        let credentials = tokio::task::spawn_blocking(find).await.ok().and_then(Result::ok);
        let credentials = credentials.ok_or_else(|| {
            Failure::invalid("AWS_ACCESS_KEY_ID", "no S3 credentials were found; set it and AWS_SECRET_ACCESS_KEY")
        })?;
        let endpoint = services.s3_endpoint.as_str().trim_end_matches('/').to_owned();
        let bucket = Bucket::new(
            &services.s3_bucket,
            Region::Custom { region: services.s3_region.clone(), endpoint },
            credentials,
        );
        let bucket = bucket.map_err(|error| Failure::invalid("A11YFARM_S3_BUCKET", error))?.with_path_style();
        Ok(Self { bucket, http: services.http.clone() })
    }

    async fn signer(&self) -> Result<&Bucket> {
        self.bucket.credentials_refresh().await.map_err(unavailable).map(|()| &*self.bucket)
    }
}

/// A signed URL is a credential, so errors leave it out.
async fn send(request: RequestBuilder) -> Result<Vec<u8>> {
    let broken = |error: reqwest::Error| unavailable(root_cause(&error.without_url()));
    let request = request.timeout(REQUEST_LIMIT);
    // One more try covers a connection that the server had closed, and a passing 5xx.
    let spare = request.try_clone();
    let response = match (request.send().await, spare) {
        (Ok(response), Some(spare)) if response.status().is_server_error() => spare.send().await,
        (Err(error), Some(spare)) if !error.is_timeout() => spare.send().await,
        (response, _) => response,
    }
    .map_err(broken)?;
    match response.status() {
        status if status.is_success() => Ok(response.bytes().await.map_err(broken)?.into()),
        StatusCode::NOT_FOUND => Err(unavailable("HTTP 404, so the bucket or the object is missing")),
        StatusCode::FORBIDDEN => Err(unavailable("HTTP 403, so the credentials or the region are wrong")),
        status => Err(unavailable(format!("HTTP {status}"))),
    }
}

#[async_trait]
impl Artifacts for S3 {
    async fn put(&self, key: &str, bytes: Vec<u8>) -> Result<()> {
        let url = self.signer().await?.presign_put(key, SIGNATURE_SECONDS, None, None).await.map_err(unavailable)?;
        send(self.http.put(url).header("content-length", bytes.len()).body(bytes)).await.map(drop)
    }

    async fn get(&self, key: &str) -> Result<Vec<u8>> {
        let url = self.signer().await?.presign_get(key, SIGNATURE_SECONDS, None).await.map_err(unavailable)?;
        send(self.http.get(url)).await
    }

    async fn delete(&self, key: &str) -> Result<()> {
        let url = self.signer().await?.presign_delete(key, SIGNATURE_SECONDS).await.map_err(unavailable)?;
        send(self.http.delete(url)).await.map(drop)
    }
}
