//! Tells a WebSocket's connection from the others, by the first bytes that the browser sends.

use rustls::server::Acceptor;

pub fn opens_one(mut start: &[u8]) -> bool {
    if String::from_utf8_lossy(start).contains("\r\nUpgrade: websocket\r\n") {
        return true;
    }
    // Over TLS, Chromium offers HTTP/2 on every connection but a WebSocket's.
    let mut acceptor = Acceptor::default();
    while acceptor.read_tls(&mut start).is_ok_and(|bytes| bytes > 0) {}
    let Ok(Some(accepted)) = acceptor.accept() else { return false };
    !accepted.client_hello().alpn().into_iter().flatten().any(|protocol| protocol == b"h2")
}
