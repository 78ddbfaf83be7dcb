//! Where a running browser takes the DevTools protocol.

use std::{str::FromStr, time::Duration};

use a11yfarm_proto::FailureCode;
use futures::{SinkExt, StreamExt};
use serde::Deserialize;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    time::timeout,
};
use tokio_tungstenite::tungstenite::{Message, protocol::WebSocketConfig};
use url::Url;

use crate::{Result, connection::Connection};

/// Long enough for a person to allow the connection, which a browser may ask for.
const CONNECT_LIMIT: Duration = Duration::from_secs(30);
const BUFFER_BYTES: usize = 1 << 16;

type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Debug, PartialEq)]
pub enum Endpoint {
    /// Our standard input and output, framed as the browser's pipe is.
    Stdio,
    /// A debugging port, which tells its socket.
    Port(Url),
    Socket(Url),
}

impl FromStr for Endpoint {
    type Err = &'static str;

    fn from_str(given: &str) -> Result<Self, Self::Err> {
        let address = match given.trim() {
            "-" => return Ok(Self::Stdio),
            port if port.parse::<u16>().is_ok() => format!("http://127.0.0.1:{port}"),
            address if address.contains("://") => address.to_owned(),
            host => format!("http://{host}"),
        };
        match Url::parse(&address) {
            Ok(url) if url.scheme() == "http" => Ok(Self::Port(url)),
            Ok(url) if url.scheme() == "ws" => Ok(Self::Socket(url)),
            _ => Err("give the browser's debugging port, such as 9222, or its http:// or ws:// address"),
        }
    }
}

impl Endpoint {
    pub(super) async fn connect(&self) -> Result<Connection> {
        let (Self::Port(url) | Self::Socket(url)) = self else {
            return Ok(Connection::new(tokio::io::stdin(), tokio::io::stdout()));
        };
        let connect = async {
            let socket = if url.scheme() == "ws" { url.to_string() } else { socket_of(url).await? };
            over_socket(&socket).await
        };
        let outcome = timeout(CONNECT_LIMIT, connect).await.unwrap_or_else(|_| Err("it did not answer".into()));
        outcome.map_err(|error| {
            let cause = std::iter::successors(Some(&*error as &dyn std::error::Error), |error| error.source()).last();
            let message = format!(
                "No browser can be attached at {}: {}. Start Chromium with --remote-debugging-port=PORT and a \
                 --user-data-dir of its own.",
                url.origin().ascii_serialization(),
                cause.map(ToString::to_string).unwrap_or_default()
            );
            FailureCode::BrowserUnavailable.because(message).into()
        })
    }
}

async fn socket_of(port: &Url) -> Result<String, Cause> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: String,
    }
    let client = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).build()?;
    let answer = client.get(port.join("/json/version")?).send().await?;
    let version: Version = answer.json().await.map_err(|_| "what answers there is no debugging port")?;
    Ok(version.web_socket_debugger_url)
}

/// Gives the socket's messages the framing of the pipe.
async fn over_socket(address: &str) -> Result<Connection, Cause> {
    let unlimited = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
    let (socket, _) = tokio_tungstenite::connect_async_with_config(address, Some(unlimited), true).await?;
    let (mut to_browser, mut from_browser) = socket.split();
    let (reader, mut replies) = tokio::io::duplex(BUFFER_BYTES);
    let (writer, commands) = tokio::io::duplex(BUFFER_BYTES);
    tokio::spawn(async move {
        let mut commands = BufReader::new(commands).split(0);
        while let Ok(Some(command)) = commands.next_segment().await
            && to_browser.send(Message::text(String::from_utf8_lossy(&command).into_owned())).await.is_ok()
        {}
    });
    tokio::spawn(async move {
        while let Some(Ok(message)) = from_browser.next().await {
            if message.is_text() && replies.write_all(&[&message.into_data()[..], &[0]].concat()).await.is_err() {
                break;
            }
        }
    });
    Ok(Connection::new(reader, writer))
}
