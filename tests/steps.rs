//! The `before` steps.

use serde_json::json;

use crate::harness::*;

/// A login whose fields track their own setter, as React's do: setting `value` from a script changes nothing.
pub fn login_page(site: &Site) -> String {
    site.page(
        "/account",
        &format!("{FAULT}<script>fault.dataset.echo = location.search + sessionStorage.password</script>"),
    );
    site.page(
        "/login",
        "<form><label>Name <input id=user value=old></label><label>Password <input id=password type=password></label>
         <button id=send style='height: 40px'>Log in</button></form>
         <script>
           const state = {}, native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value');
           for (const field of [user, password]) {
             let tracked = field.value;
             Object.defineProperty(field, 'value', { get: native.get, set(value) { native.set.call(this, tracked = value) } });
             field.oninput = () => { if (field.value !== tracked) state[field.id] = tracked = field.value };
           }
           document.forms[0].onsubmit = (event) => {
             event.preventDefault();
             sessionStorage.password = state.password;
             if (state.user === 'ada') location = `/account?${new URLSearchParams(state)}`;
           };
         </script>",
    )
}

pub fn log_in(password: &str) -> serde_json::Value {
    json!([
        { "action": "fill", "selector": "#user", "value": "ada" },
        { "action": "fill", "selector": "#password", "value": password },
        { "action": "click", "selector": "#send" },
    ])
}

#[tokio::test]
async fn a_login_works_like_typing_and_its_password_is_never_returned() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    for password in ["hunter2 <&>\"", "hunter2é日本"] {
        let reply = gateway.analyze(json!({ "url": login_page(&site), "before": log_in(password) })).await;
        assert_eq!(reply.rules(), ["button-name"]);
        assert_eq!(reply.json["pageUrl"], format!("{}/account?user=ada&password=[REDACTED]", site.origin));
        assert!(!reply.json.to_string().contains("hunter2"), "{}", reply.json);
    }
}

#[tokio::test]
async fn each_action_reaches_the_page_as_a_persons_would() {
    let (gateway, site) = (Gateway::embedded().await, Site::new().await);
    let url = site.page(
        "/",
        "<p id=menu onmouseenter='did(event, `hover`)'>Menu</p>
         <input id=note value=old onfocus='did(event, `focus`)' onkeydown='event.key == `Escape` && did(event, event.key + event.shiftKey)'>
         <input id=day type=date>
         <select id=size><option>Small<option value=l>Large</select>
         <input id=agree type=checkbox hidden><label for=agree>Agree</label><input id=news type=checkbox checked>
         <x-card id=card><template shadowrootmode=open><button onclick='did(event, `shadow`)'>Inside</button></template></x-card>
         <div style='height: 3000px'></div><header style='position: fixed; bottom: 0; height: 200px; width: 100%'></header>
         <button id=late disabled onclick='report()'>Late</button><div style='height: 3000px'></div>
         <script>
           const done = new Set(), did = (event, what) => event.isTrusted && done.add(what);
           const report = () => location.hash = [...done, note.value, day.value, size.value, agree.checked, news.checked];
           news.onchange = () => setTimeout(() => late.disabled = false, 300);
         </script>",
    );
    let before = json!([
        { "action": "hover", "selector": "#menu" },
        { "action": "focus", "selector": "#note" },
        { "action": "press", "key": "Shift+Escape" },
        { "action": "fill", "selector": "#note", "value": "" },
        { "action": "press", "selector": "#note", "key": "x" },
        { "action": "fill", "selector": "#day", "value": "2026-12-25" },
        { "action": "select", "selector": "#size", "value": "Large" },
        { "action": "check", "selector": "#agree" },
        { "action": "check", "selector": "#agree" },
        { "action": "click", "selector": "x-card button" },
        { "action": "check", "selector": "#news", "checked": false },
        { "action": "wait", "ms": 1 },
        { "action": "click", "selector": "#late" },
    ]);
    let reply = gateway.analyze(json!({ "url": url, "before": before })).await;
    assert_eq!(
        reply.json["pageUrl"],
        format!("{url}#hover,focus,Escapetrue,shadow,x,[REDACTED],l,true,false"),
        "{}",
        reply.json
    );
}

#[tokio::test]
async fn steps_reach_into_another_sites_frame_and_a_wait_survives_navigation() {
    let (gateway, site, other) = (Gateway::embedded().await, Site::new().await, Site::second().await);
    let form = other.page("/", "<div style='height: 900px'></div><input id=code><button onclick='top.postMessage(code.value, `*`)'>Pay</button>");
    site.page("/paid", &format!("<p id=spinner>Wait</p><i id=mark hidden></i><script>setTimeout(() => spinner.outerHTML = `{FAULT}`, 700)</script>"));
    let leave = "onmessage = ({ data }) => setTimeout(() => location = `/paid?${data}`, 300)";
    let url = site.page("/", &format!("<div style='height: 2000px'></div><iframe title=Pay style='padding: 30px' src={form}></iframe><script>{leave}</script>"));
    let before = json!([
        { "action": "fill", "selector": ["iframe", "#code"], "value": "42" },
        { "action": "click", "selector": ["iframe", "button"] },
        { "action": "waitFor", "selector": "#mark", "state": "attached" },
        { "action": "waitFor", "selector": "#mark", "state": "hidden" },
        { "action": "waitFor", "selector": "#spinner", "state": "detached" },
        { "action": "waitFor", "selector": "#fault" },
    ]);
    let reply = gateway.analyze(json!({ "url": url, "before": before })).await;
    assert_eq!(
        (reply.rules(), &reply.json["pageUrl"]),
        (vec!["button-name"], &json!(format!("{}/paid?42", site.origin)))
    );
}

#[tokio::test]
async fn a_failed_step_names_itself_its_page_and_what_stood_in_the_way() {
    let (gateway, site) = (Gateway::embedded_in(App::new().with("BROWSER_TIMEOUT_MS", 5000)).await, Site::new().await);
    let url = site.page("/", "<button id=buy>Buy</button><div id=banner style='position: fixed; inset: 0'></div>");
    let cases = [
        (
            json!({ "action": "click", "selector": "#buy" }),
            r#"(click #buy) failed: the element is covered by <div id="banner">"#,
        ),
        (
            json!({ "action": "fill", "selector": "#absent", "value": "hunter2" }),
            "(fill #absent) failed: no element matches",
        ),
        (json!({ "action": "fill", "selector": "#buy", "value": "hunter2" }), "not a text field"),
        (json!({ "action": "hover", "selector": "a[" }), "not a valid selector"),
    ];
    let fail = async |(step, reason)| {
        let reply = gateway.analyze(json!({ "url": url, "before": [{ "action": "wait", "ms": 0 }, step] })).await;
        assert_contains(reply.failure("step_failed"), reason);
        assert_eq!((&reply.json["error"]["step"], &reply.json["error"]["url"]), (&json!("before[1]"), &json!(url)));
        assert!(!reply.json.to_string().contains("hunter2"));
    };
    futures::future::join_all(cases.map(fail)).await;
}
