//! Pages that keep a scanner out, or that a scanner could disturb.

use axum::response::Html;
use serde_json::{Value, json};

use crate::harness::*;

fn in_shadow(id: &str, content: &str) -> String {
    format!("<div id={id}><template shadowrootmode=open>{content}</template></div>")
}

#[tokio::test]
async fn a_strict_policy_changes_no_finding_and_still_blocks_the_pages_scripts() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let page = document(&format!("{FAULT}<script>fault.textContent = 'Mended by a script'</script>"));
    for policy in [
        "default-src 'none'; style-src 'unsafe-inline'; require-trusted-types-for 'script'; trusted-types 'none'",
        "sandbox",
    ] {
        let url = site.serve("/", ([("content-security-policy", policy)], Html(page.clone())));
        assert_eq!(gateway.scan(&url).await.rules(), ["button-name"], "{policy}");
    }
}

#[tokio::test]
async fn faults_in_every_kind_of_frame_and_root_come_with_a_path_that_works_as_a_selector() {
    let (gateway, site, other) = (Gateway::embedded().await, Site::new().await, Site::second().await);
    let frame = |id: &str, attributes: &str| format!("<iframe id={id} title={id} {attributes}></iframe>");
    let (near, far) = (site.page("/near", FAULT), other.page("/far", FAULT));
    let around = other.page("/around", &frame("inner", &format!("src={near}")));
    let set = site.serve(
        "/set",
        Html(format!("<html lang=en><title>Set</title><frameset><frame id=part title=Part src={near}></frameset>")),
    );
    let body = [
        frame("srcdoc", &format!("srcdoc='{FAULT}'")),
        frame("sandboxed", &format!("sandbox src={near}")),
        frame("cross", &format!("src={far}")),
        frame("outer", &format!("src={around}")),
        frame("set", &format!("src={set}")),
        in_shadow("host", &in_shadow("deep", FAULT)),
        in_shadow("holder", &frame("held", &format!("src={far}"))),
    ];
    let url = site.page("/", &body.concat());
    let reply = gateway.scan(&url).await;
    let paths: Vec<&Value> = reply.issues().iter().map(|issue| &issue["selector"]).collect();
    let expected = [
        &["#srcdoc"][..],
        &["#sandboxed"],
        &["#cross"],
        &["#outer", "#inner"],
        &["#set", "#part"],
        &["#host", "#deep"],
        &["#holder", "#held"],
    ];
    assert_eq!((paths.len(), reply.messages()), (expected.len(), String::new()), "{paths:?}");
    for path in expected.map(|path| json!([path, &["#fault"]].concat())) {
        assert!(paths.contains(&&path), "{path} is not in {paths:?}");
        let narrowed = gateway.analyze(json!({ "url": url, "selector": path })).await;
        assert_eq!(narrowed.issues().iter().map(|issue| &issue["selector"]).collect::<Vec<_>>(), [&path]);
    }
    let rest = gateway
        .analyze(json!({ "url": url, "exclude": ["#srcdoc, #set, #host", ["#outer", "#inner", "#fault"], "#absent"] }))
        .await;
    assert_eq!(rest.issues().len(), 3);
    let framed = gateway.scan(&set).await;
    assert_eq!(framed.issues()[0]["selector"], json!(["#part", "#fault"]));
}

#[tokio::test]
async fn a_page_that_replaces_built_ins_gets_the_same_findings_and_is_not_disturbed() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let script = "const tell = (what) => fetch(`/disturbed?${what}`);
        Set = Map = Promise = JSON = function () { tell('built-in') };
        Array.prototype.map = Element.prototype.getAttribute = () => tell('prototype');
        define = Object.assign(() => tell('define'), { amd: {} });
        Object.defineProperty(window, 'axe', { get: () => tell('read'), set: () => tell('written') });";
    let reply = gateway.scan(&site.page("/", &format!("{FAULT}<script>{script}</script>"))).await;
    assert_eq!((reply.rules(), site.requests("/disturbed").len()), (vec!["button-name"], 0));
}

#[tokio::test]
async fn roles_given_through_element_internals_are_seen_in_every_frame() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let widgets = "<ul id=good><x-item data-role=listitem>One</x-item></ul><ul id=bad><x-item>One</x-item></ul>
        <script>customElements.define('x-item', class extends HTMLElement {
          _internals = Object.assign(this.attachInternals(), { role: this.dataset.role ?? null });
        })</script>";
    let inner = site.page("/inner", widgets);
    let reply = gateway.scan(&site.page("/", &format!("{widgets}<iframe title=Inner src={inner}></iframe>"))).await;
    let found: Vec<_> = reply.issues().iter().map(|issue| &issue["selector"]).collect();
    assert_eq!(found, [&json!(["#bad"]), &json!(["iframe", "#bad"])]);
}

#[tokio::test]
async fn half_an_emoji_in_the_markup_loses_no_finding() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let reply = gateway.scan(&site.page("/", &format!(r"{FAULT}<script>fault.dataset.cut = '\ud83d'</script>"))).await;
    assert_contains(reply.issues()[0]["source"].as_str().unwrap(), "\u{fffd}");
}
