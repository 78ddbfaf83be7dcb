//! The egress guard, between two loopback servers of which one is allowed.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use serde_json::json;
use tokio::net::{TcpListener, UdpSocket};

use crate::harness::*;

/// Counts connections and datagrams on one port.
async fn witness() -> (u16, Arc<AtomicUsize>) {
    let (tcp, udp) = loop {
        let tcp = TcpListener::bind("127.0.0.1:0").await.unwrap();
        if let Ok(udp) = UdpSocket::bind(tcp.local_addr().unwrap()).await {
            break (tcp, udp);
        }
    };
    let (port, contacts) = (tcp.local_addr().unwrap().port(), Arc::<AtomicUsize>::default());
    let counted = contacts.clone();
    tokio::spawn(async move {
        let mut datagram = [0; 64];
        loop {
            tokio::select! { _ = tcp.accept() => {}, _ = udp.recv(&mut datagram) => {} }
            counted.fetch_add(1, SeqCst);
        }
    });
    (port, contacts)
}

/// Each script resolves once it has tried to reach `target`.
const WAYS: &[(&str, &str)] = &[
    ("fetch", "await fetch(`http://${target}/`).catch(() => {})"),
    ("redirect", "await fetch('/away').catch(() => {})"),
    ("frame", "await new Promise((onload) => document.body.append(Object.assign(document.createElement('iframe'), { src: `http://${target}/`, onload })))"),
    ("WebSocket", "await new Promise((onclose) => Object.assign(new WebSocket(`ws://${target}/`), { onclose }))"),
    ("service worker", "navigator.serviceWorker.register('/worker.js'); await navigator.serviceWorker.ready"),
    (
        "WebRTC",
        "const urls = [`stun:${target}`, `turn:${target}?transport=udp`, `turn:${target}?transport=tcp`];
         const peer = new RTCPeerConnection({ iceServers: [{ urls, username: 'a', credential: 'b' }] });
         peer.createDataChannel(''); await peer.setLocalDescription();
         await new Promise((done) => { peer.onicecandidate = ({ candidate }) => candidate || done(); setTimeout(done, 3000) })",
    ),
];

/// How often each way reached a second server, which is allowed or not.
async fn contacts(is_allowed: bool) -> Vec<(&'static str, usize)> {
    let (site, (port, contacts)) = (Site::new().await, witness().await);
    let target = format!("127.0.0.1:{port}");
    let allowed = format!("127.0.0.1:{} {}", site.port, if is_allowed { &target } else { "" });
    let gateway = Gateway::start(&App::new().with("A11YFARM_EGRESS_ALLOW", allowed)).await;
    let away = site.redirect("/away", &format!("http://{target}/"));
    let worker = format!("oninstall = (event) => event.waitUntil(fetch('http://{target}/').catch(() => {{}}))");
    site.serve("/worker.js", ([("content-type", "text/javascript")], worker));

    let mut counts = Vec::new();
    for (way, script) in WAYS {
        let url = site.page(
            "/",
            &format!("<script type=module>const target = '{target}'; {script}; document.body.id = 'tried'</script>"),
        );
        let reply =
            gateway.analyze(json!({ "url": url, "before": [{ "action": "waitFor", "selector": "#tried" }] })).await;
        assert!(!reply.is_error, "{way}: {}", reply.json);
        assert!(
            is_allowed || *way == "WebRTC" || reply.messages().contains(&format!("refused requests to {target}")),
            "{way}: {}",
            reply.json
        );
        counts.push((*way, contacts.swap(0, SeqCst)));
    }
    gateway.scan(&away).await.failure(if is_allowed { "navigation_failed" } else { "egress_denied" });
    counts.push(("navigation", contacts.load(SeqCst)));
    counts
}

#[tokio::test]
async fn no_way_out_of_a_page_reaches_a_server_that_is_not_allowed() {
    let counts = contacts(false).await;
    assert!(counts.iter().all(|(_, count)| *count == 0), "{counts:?}");
}

/// Without this, the test above would also pass if its scripts did nothing.
#[tokio::test]
async fn the_same_ways_do_reach_it_once_it_is_allowed() {
    let counts = contacts(true).await;
    assert!(counts.iter().all(|(_, count)| *count > 0), "{counts:?}");
}

#[tokio::test]
async fn a_gateway_refuses_loopback_unless_it_is_allowed_for_that_organisation() {
    let site = Site::new().await;
    let app = App::new().with_settings(&format!("[organisations.inside]\nallowedHosts = ['localhost:{}']", site.port));
    let key =
        async |organisation| Some(app.run(&["keys", "create", "--org", organisation]).await.stdout.trim().to_owned());
    let mut gateway = Gateway { credential: key("outside").await, ..Gateway::start(&app).await };
    site.page("/", FAULT);
    for host in ["localhost", "127.0.0.1", "0x7f.1", "[::ffff:127.0.0.1]"] {
        assert_contains(
            gateway.scan(&format!("http://{host}:{}", site.port)).await.failure("egress_denied"),
            "A11YFARM_EGRESS_ALLOW",
        );
    }
    assert!(site.requests("/").is_empty());
    gateway.credential = key("inside").await;
    assert_eq!(gateway.scan(&format!("localhost:{}", site.port)).await.rules(), ["button-name"]);
}
