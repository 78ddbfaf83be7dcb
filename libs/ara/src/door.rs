//! The guard of a page that is served to this machine's user alone: the sign-in page, and the review page.

use std::{io, net::Ipv4Addr};

use axum::{
    extract::Request,
    http::{Method, header},
};
use tokio::net::TcpListener;

pub struct Door {
    host: String,
    /// The secret.
    path: String,
}

impl Door {
    /// On a free port of 127.0.0.1.
    pub async fn open() -> io::Result<(Self, TcpListener)> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (host, path) = (listener.local_addr()?.to_string(), format!("/{}", uuid::Uuid::new_v4().simple()));
        Ok((Self { host, path }, listener))
    }

    pub fn url(&self) -> String {
        format!("http://{}{}", self.host, self.path)
    }

    /// What follows the secret in the path of a request that may come in. `Host` stops DNS rebinding, and `Origin` a form
    /// or a script on another site.
    pub fn admits<'a>(&self, request: &'a Request) -> Option<&'a str> {
        let ((secret, rest), headers) = (request.uri().path().split_at_checked(self.path.len())?, request.headers());
        let difference = secret.bytes().zip(self.path.bytes()).fold(0, |bits, (a, b)| bits | (a ^ b));
        let is_admitted = difference == 0
            && headers.get(header::HOST).is_some_and(|host| *host == self.host)
            && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{}", self.host))
            && matches!(*request.method(), Method::GET | Method::POST);
        is_admitted.then_some(rest)
    }
}
