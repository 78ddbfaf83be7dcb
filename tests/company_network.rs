//! An upstream proxy with credentials, and a private certificate authority.

use std::sync::{Arc, Mutex};

use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

use crate::harness::*;

/// Like a company's: it wants `ada:p@ss`, and takes plain HTTP only in absolute form.
struct Proxy {
    address: String,
    request_lines: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = Self { address: listener.local_addr().unwrap().to_string(), request_lines: Arc::default() };
        let lines = proxy.request_lines.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(Self::serve(BufReader::new(client), lines.clone()));
            }
        });
        proxy
    }

    async fn serve(mut client: BufReader<TcpStream>, lines: Arc<Mutex<Vec<String>>>) -> std::io::Result<()> {
        let mut head = String::new();
        while client.read_line(&mut head).await? > 2 {}
        let words: Vec<_> = head.split_whitespace().take(2).collect();
        lines.lock().unwrap().push(words.join(" "));
        if !head.contains("Basic YWRhOnBAc3M=") {
            return client.write_all(b"HTTP/1.1 407 Who\r\ncontent-length: 0\r\n\r\n").await;
        }
        let port: u16 = words[1].split_once("127.0.0.1:").unwrap().1.split('/').next().unwrap().parse().unwrap();
        let mut site = TcpStream::connect(("127.0.0.1", port)).await?;
        match words[0] {
            "CONNECT" => client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?,
            _ => site.write_all(head.replacen(&format!("http://127.0.0.1:{port}"), "", 1).as_bytes()).await?,
        }
        tokio::io::copy_bidirectional(&mut client, &mut site).await.map(drop)
    }

    fn for_app(&self, app: &App, password: &str) -> App {
        let url = format!("http://ada:{password}@{}", self.address);
        app.with("HTTP_PROXY", &url).with("HTTPS_PROXY", &url)
    }

    fn saw(&self) -> String {
        std::mem::take(&mut *self.request_lines.lock().unwrap()).join("\n")
    }
}

#[tokio::test]
async fn pages_load_through_a_proxy_with_its_credentials() {
    let (proxy, site, authority) = (Proxy::start().await, Site::new().await, Authority::new("Company"));
    let app = App::new();
    let app = app.with("A11YFARM_CA_FILE", app.write("ca.pem", authority.pem()));
    let (plain, secure) = (site.page("/", FAULT), authority.front(&site, "127.0.0.1").await);
    for (url, request) in [(&plain, format!("GET {plain}")), (&secure, secure.replace("https://", "CONNECT "))] {
        assert_eq!(proxy.for_app(&app, "p%40ss").run(&["analyze", url]).await.code, 1);
        assert_contains(proxy.saw(), &request);

        let refused = proxy.for_app(&app, "hunter2").run(&["analyze", url]).await;
        assert!(refused.code == 3 && !refused.stderr.contains("hunter2"));
        assert_contains(refused.stderr, "proxy authorization required");
    }
    proxy.saw();
    assert_eq!(proxy.for_app(&app, "p%40ss").with("NO_PROXY", "127.0.0.0/8").run(&["analyze", &plain]).await.code, 1);
    assert_eq!(proxy.saw(), "");
}

#[tokio::test]
async fn a_private_authority_vouches_for_its_own_sites_and_no_other() {
    let (app, site, company, stranger) =
        (App::new(), Site::new().await, Authority::new("Company"), Authority::new("Stranger"));
    site.page("/", FAULT);
    let ours = company.front(&site, "127.0.0.1").await;
    let untrusted = app.run(&["analyze", &ours]).await.stderr;
    assert!(
        untrusted.contains("net::ERR_CERT_AUTHORITY_INVALID") && untrusted.contains("A11YFARM_CA_FILE"),
        "{untrusted}"
    );

    let saved = format!("\u{feff}Company root\n{}", company.pem()).replace('\n', "\r\n");
    let trusting = app.with("A11YFARM_CA_FILE", app.write("ca.pem", saved));
    assert_eq!(trusting.run(&["analyze", &ours]).await.code, 1);
    for wrong in [company.front(&site, "other.test").await, stranger.front(&site, "127.0.0.1").await] {
        assert_contains(trusting.run(&["analyze", &wrong]).await.stderr, "net::ERR_CERT_");
    }
    let not_pem = app.with("A11YFARM_CA_FILE", app.write("ca.der", [0x30, 0x82, 1])).run(&["analyze", &ours]).await;
    assert!(not_pem.code == 2 && not_pem.stderr.contains("PEM"));
}

#[tokio::test]
async fn a_farm_runs_on_tls_throughout_and_its_client_goes_through_the_proxy() {
    let (cluster, site, proxy, authority) =
        (Cluster::start_with(&["--tls"]).await, Site::new().await, Proxy::start().await, Authority::new("Company"));
    let (certificate, key) = authority.issue("127.0.0.1");
    let app = &cluster.app;
    let app = app
        .with("A11YFARM_TLS_CERT_FILE", app.write("cert.pem", certificate))
        .with("A11YFARM_TLS_KEY_FILE", app.write("key.pem", key));
    let (gateway, _worker) = (Gateway::start(&app).await, cluster.worker(1).await);
    assert_eq!(cluster.app.run(&["doctor"]).await.code, 0);

    let client = App::new().with("AXE_SERVER_URL", gateway.url.replace("http:", "https:"));
    let arguments = ["analyze", &site.page("/", FAULT), "--no-local", "--screenshot", "shot.png"];
    assert_contains(client.run(&arguments).await.stderr, "certificate");
    let client = proxy.for_app(&client.with("A11YFARM_CA_FILE", client.write("ca.pem", authority.pem())), "p%40ss");
    assert!(client.run(&arguments).await.code == 1 && client.path("shot.png").exists());
    assert_eq!(proxy.saw(), gateway.url.replace("http://", "CONNECT "));
}

#[tokio::test]
async fn a_certificate_made_by_openssl_req_vouches_for_itself() {
    let (app, site) = (App::new(), Site::new().await);
    site.page("/", FAULT);
    let (certificate, key) = (app.path("cert.pem"), app.path("key.pem"));
    let trusting = app.with("A11YFARM_CA_FILE", certificate.display());
    for (name, code) in [("subjectAltName=IP:127.0.0.1", 1), ("subjectAltName=DNS:other.test", 3)] {
        let mut openssl = std::process::Command::new("openssl");
        openssl.args(["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=staging", "-addext", name]);
        assert!(openssl.arg("-out").arg(&certificate).arg("-keyout").arg(&key).output().unwrap().status.success());
        let read = |path| std::fs::read_to_string(path).unwrap();
        let origin = Authority::front_with(&site, &read(&certificate), &read(&key)).await;
        assert_eq!(trusting.run(&["scan", "--crawl", &origin]).await.code, code, "{name}");
    }
}
