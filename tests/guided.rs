//! The guided tests: each fault beside a neighbour that passes, and each way of ending.

use serde_json::{Value, json};

use crate::harness::*;

const ROOMY: &str =
    "<style>a, button, [role], [onclick], input { display: inline-block; margin: 12px; padding: 12px }</style>";

async fn guided(gateway: &Gateway, site: &Site, test: &str, body: &str, more: Value) -> Value {
    let mut arguments = json!({ "url": site.page("/", &format!("{ROOMY}{body}")), "igtTools": [test] });
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let reply = gateway.analyze(arguments).await;
    assert!(reply.json["data"]["axe"].is_array(), "{}", reply.json);
    reply.json["data"]["igt"][test].clone()
}

/// The definite findings, as `rule element`.
fn faults(result: &Value) -> Vec<String> {
    let issues = result["issues"].as_array().unwrap_or_else(|| panic!("{result}")).iter();
    let line = |issue: &Value| {
        let element = issue["selector"].as_array().unwrap().last().unwrap();
        format!("{} {}", issue["rule"].as_str().unwrap(), element.as_str().unwrap())
    };
    let mut lines: Vec<_> = issues.filter(|issue| issue["isNeedsReview"] == false).map(line).collect();
    lines.sort();
    lines
}

#[tokio::test]
async fn the_keyboard_test_tells_each_fault_from_its_neighbour() {
    let (gateway, site, other) = (Gateway::embedded().await, Site::new().await, Site::second().await);
    let frame = other.page("/", r#"<a id="framed" href="/x" style="outline: none">Framed</a>"#);
    let body = format!(
        r##"<style>#pale:focus {{ color: #bbb }} #dark:focus {{ color: #000 }} #ring:focus {{ box-shadow: 0 0 0 3px navy }}
          #skip:not(:focus), #lost {{ position: absolute; left: -999px }} span {{ cursor: pointer }}</style>
        <a id="skip" href="#end">Skip to the end</a><a id="lost" href="/lost">Lost</a>
        <span id="mouse" onclick="1">Open</span><span id="both" role="button" tabindex="0" onclick="1" onkeydown="1">Open</span>
        <span id="roleless" tabindex="0" onclick="1">Shut</span>
        <a id="bare" href="/a" style="outline: none">Bare</a><a id="ring" href="/b" style="outline: none">Ring</a>
        <a id="pale" href="/c">Pale</a><a id="dark" href="/d">Dark</a>
        <form action="/sent"><input id="eager" aria-label="Town" onfocus="form.submit()"><input aria-label="Code" onfocus="select()"></form>
        <div role="tablist" onkeydown="event.key === 'ArrowRight' && lastChild.focus()"><button role="tab" aria-selected="true">One</button><button role="tab" tabindex="-1">Two</button></div>
        <label><input type="radio" name="r" checked>Yes</label><label><input type="radio" name="r">No</label>
        <iframe title="Partner" src="{frame}"></iframe>
        <div><template shadowrootmode="open"><a id="shadowed" href="/e" style="outline: none">Shadowed</a></template></div>
        <a id="end" href="/end">End</a>"##
    );
    let result = guided(&gateway, &site, "keyboard", &body, json!({})).await;
    assert_eq!(
        faults(&result),
        [
            "aria-role-missing #roleless",
            "contrast-link-infocus-4.5-1 #pale",
            "focus-changes-context #eager",
            "focus-indicator-missing #bare",
            "focus-indicator-missing #framed",
            "focus-indicator-missing #shadowed",
            "focus-on-hidden-item #lost",
            "keyboard-inaccessible #mouse",
        ]
    );
    assert_eq!((&result["status"], &result["terminatedReason"]), (&json!("complete"), &Value::Null));
    assert!(site.requests("/sent").is_empty());

    let scoped = guided(&gateway, &site, "keyboard", &body, json!({ "selector": "#bare" })).await;
    assert_eq!(faults(&scoped), ["focus-indicator-missing #bare"]);
}

#[tokio::test]
async fn focus_that_wraps_is_a_trap_only_with_no_way_out() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let wrapping = |on_escape: &str| {
        format!(
            r#"<a href="/a">Before</a><div id="box" role="dialog" aria-label="Offer"><button id="one">One</button><button id="two">Two</button></div>
            <a href="/b">After</a><script>box.onkeydown = (event) => {{
              if (event.key === "Escape") {{ {on_escape} }}
              if (event.key === "Tab") {{ event.preventDefault(); (event.target === one ? two : one).focus() }} }}</script>"#
        )
    };
    let open = guided(&gateway, &site, "keyboard", &wrapping("box.remove()"), json!({})).await;
    assert_eq!((faults(&open), &open["terminatedReason"]), (vec![], &json!("ended-early")));
    let shut = guided(&gateway, &site, "keyboard", &wrapping(""), json!({})).await;
    assert_eq!(shut["terminatedReason"], "keyboard-trap");
    assert!(matches!(&faults(&shut)[..], [only] if only.starts_with("keyboard-trap")), "{shut}");
}

const CONTROLS: &str = r#"<span id="roleless" onclick="1" style="cursor: pointer">Open</span>
    <button id="nameless"></button><button id="named" aria-label="Search"></button>
    <button id="stale" aria-expanded="false" onclick="a.hidden = !a.hidden">Hours</button><p id="a" hidden>From 9 to 5</p>
    <button id="true" aria-expanded="false" onclick="ariaExpanded = b.hidden; b.hidden = !b.hidden">Prices</button><p id="b" hidden>Free</p>
    <span id="stateless" role="checkbox" tabindex="0">Agree</span>"#;

#[tokio::test]
async fn controls_are_judged_by_role_name_and_state() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let result = guided(&gateway, &site, "interactive-elements", CONTROLS, json!({})).await;
    assert_eq!(
        faults(&result),
        [
            "aria-name-missing-incorrect #nameless",
            "aria-role-missing #roleless",
            "aria-state-missing-incorrect #stale",
            "aria-state-missing-incorrect #stateless"
        ]
    );
    assert_eq!(result["igtElements"].as_array().unwrap().len(), 6);
    let narrowed =
        guided(&gateway, &site, "interactive-elements", CONTROLS, json!({ "includeSelectors": ["#stale"] })).await;
    assert_eq!(faults(&narrowed), ["aria-state-missing-incorrect #stale"]);
}

#[tokio::test]
async fn pressing_controls_changes_nothing_on_the_site() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let actions = [
        "fetch('/harm/post', { method: 'POST' })",
        "fetch('/harm/get')",
        "setTimeout(() => fetch('/harm/later'), 200)",
        "navigator.sendBeacon('/harm/beacon')",
        "location = '/harm/away'",
        "window.open('/harm/window')",
        "document.forms[0].submit()",
        // Gives the one before it time to do harm.
        "",
    ];
    let button = |(number, action)| {
        // Pictures are all that may still leave the page.
        let report = format!("new Image().src = '/pressed/{number}.png'");
        format!(r#"<button class="k{number}" onclick="{report}; {action}">Try {number}</button>"#)
    };
    let body = actions.into_iter().enumerate().map(button).collect::<String>() + r#"<form action="/harm/form"></form>"#;
    let result = guided(&gateway, &site, "interactive-elements", &body, json!({})).await;
    assert_eq!(result["status"], "complete", "{result}");
    for number in 0..actions.len() {
        site.asked(&format!("/pressed/{number}"), 1).await;
    }
    assert!(site.requests("/harm").is_empty());
}

#[tokio::test]
async fn a_selection_is_resumed_once_on_another_worker() {
    let (cluster, site) = (Cluster::start().await, Site::new().await);
    let (gateway, first) = (cluster.gateway().await, cluster.worker(1).await);
    let offer = guided(&gateway, &site, "interactive-elements", CONTROLS, json!({ "interactive": true })).await;
    assert_eq!(
        (&offer["status"], &offer["componentGroups"]["role"][1]["role"]),
        (&json!("needs_selection"), &json!("button"))
    );
    drop(first);
    let (_second, gateway) = (cluster.worker(1).await, cluster.gateway().await);

    let hours = &offer["candidates"].as_array().unwrap().iter().find(|one| one["name"] == "Hours").unwrap()["vnodeId"];
    let choose = |ids: Value| {
        let (url, tests) = (&site.origin, ["interactive-elements"]);
        gateway.analyze(json!({ "url": url, "igtTools": tests, "sessionID": offer["sessionID"], "selectedIDs": ids }))
    };
    let wrong = choose(json!([hours, 999])).await;
    wrong.failure("invalid_selection");
    assert_eq!(wrong.json["error"]["unknownIDs"], json!([999]));
    let data = &choose(json!([hours])).await.json["data"];
    assert_eq!(faults(&data["igt"]["interactive-elements"]), ["aria-state-missing-incorrect #stale"]);
    assert!(data.get("axe").is_none());
    choose(json!([hours])).await.failure("session_expired");
}

/// A dialog that is right, but for the one thing that `flaw` names.
fn dialog(flaw: &str) -> String {
    let role = if flaw == "role" { "" } else { r#"role="dialog" aria-modal="true" aria-label="Offer""# };
    format!(
        r#"<button id="trigger">Open</button><button id="idle">Idle</button><a href="/a">Elsewhere</a>
        <div id="veil" hidden style="position: fixed; inset: 0; background: #0008">
          <div id="box" {role} style="margin: 20% auto; width: 300px; background: white"><p>Ten for one.</p><button id="one">More</button><button id="two">Less</button></div>
        </div><script>const flaw = "{flaw}";
        trigger.onclick = () => {{ veil.hidden = false; if (flaw !== "focus") one.focus(); if (flaw === "gone") trigger.remove() }};
        if (flaw === "open") trigger.onclick();
        onkeydown = (event) => {{
          if (veil.hidden) return;
          if (event.key === "Tab" && flaw !== "leak") {{ event.preventDefault(); (event.target === one ? two : one).focus() }}
          if (event.key === "Escape" && flaw !== "stuck") {{ veil.hidden = true; if (flaw !== "return") window.trigger?.focus() }}
        }}</script>"#
    )
}

#[tokio::test]
async fn each_flaw_of_a_dialog_is_found_alone() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let native = r#"<button id="trigger" onclick="box.showModal()">Open</button><dialog id="box" aria-label="Offer"><button>More</button></dialog>"#;
    for (page, rule, reason) in [
        (native.to_owned(), None, None),
        (dialog(""), None, None),
        (dialog("role"), Some("custom-dialog"), None),
        (dialog("focus"), Some("focus-modal-none"), None),
        (dialog("leak"), Some("focus-modal-moves-outside"), None),
        (dialog("stuck"), Some("modal-not-dismissible"), Some("modal-dismiss-failed")),
        (dialog("return"), Some("focus-modal-not-restored"), None),
        (dialog("gone"), None, Some("focus-restoration-unavailable")),
    ] {
        let result = guided(&gateway, &site, "modal", &page, json!({ "modalTriggerSelector": "#trigger" })).await;
        let rules: Vec<_> = faults(&result).iter().map(|line| line.split(' ').next().unwrap().to_owned()).collect();
        assert_eq!(
            (rules, result["terminatedReason"].as_str()),
            (Vec::from_iter(rule.map(str::to_owned)), reason),
            "{page}"
        );
        assert!(
            result["issues"]
                .as_array()
                .unwrap()
                .iter()
                .all(|issue| issue["manifestGuide"] == "aria-modal" && issue["source"] != "")
        );
    }
}

#[tokio::test]
async fn the_modal_test_says_why_it_ended_early() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    for (flaw, trigger, modal, reason) in [
        ("", None, None, "modal-not-detected"),
        ("", Some("#idle"), None, "modal-not-detected"),
        ("", Some("#none"), None, "trigger-not-resolved"),
        ("", None, Some("#none"), "modal-selector-not-resolved"),
        ("", None, Some("#box"), "modal-selector-not-visible"),
        ("", Some("#idle"), Some("#none"), "modal-fallback-not-resolved"),
        ("", Some("#idle"), Some("#box"), "modal-fallback-not-visible"),
        ("open", None, Some("#box"), "dismissibility-unavailable"),
    ] {
        let arguments = json!({ "modalTriggerSelector": trigger, "modalSelector": modal });
        let result = guided(&gateway, &site, "modal", &dialog(flaw), arguments).await;
        assert_eq!((result["terminatedReason"].as_str(), faults(&result)), (Some(reason), vec![]));
    }
}
