//! Which browser is used when a machine has several, and not all of them work.

use std::fs;

use crate::harness::*;

const SAYS_IT_IS_OLD: &str = r#"head -c 1 <&3 >/dev/null
printf '{"id":1,"result":{"protocolVersion":"1.3","product":"Chrome/110.0.1","revision":"","userAgent":"","jsVersion":""}}\0' >&4
cat <&3 >/dev/null"#;

/// A script in `bin` that notes its start in the file `started`.
fn install(app: &App, name: &str, body: &str) -> String {
    app.write_program(&format!("bin/{name}"), &format!("echo {name} >>'{}'\n{body}", app.path("started").display()))
}

async fn browser_of(app: &App) -> String {
    let doctor = app.run(&["doctor"]).await;
    let line = doctor.stdout.lines().find_map(|line| line.strip_prefix("ok    browser"));
    line.unwrap_or_else(|| panic!("{}", doctor.stdout)).trim().split(" (").next().unwrap().to_owned()
}

#[tokio::test]
async fn a_browser_that_fails_or_is_old_gives_way_to_the_next_and_a_snap_is_never_started() {
    let app = App::new();
    let real = browser_of(&app).await;
    install(&app, "chromium-headless-shell", "echo 'No usable sandbox!' >&2; exit 1");
    install(&app, "chrome-headless-shell", SAYS_IT_IS_OLD);
    install(&app, "chromium", "exit 1 # Ubuntu's calls /snap/bin/chromium");
    let working = install(&app, "chromium-browser", &format!("exec '{real}' \"$@\""));
    let path = format!("{}:/usr/bin:/bin", app.path("bin").display());

    assert_eq!(browser_of(&app.with("PATH", path).with("AXE_CHROME_PATH", "")).await, working);
    let started = fs::read_to_string(app.path("started")).unwrap();
    assert_eq!(started, "chromium-headless-shell\nchrome-headless-shell\nchromium-browser\n");
    assert_eq!(app.path("tmp").read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn no_other_browser_stands_in_for_the_one_that_was_named() {
    let app = App::new();
    let broken = install(&app, "chrome", "echo 'libnss3.so: no such file' >&2; exit 127");
    let output = app.with("AXE_CHROME_PATH", &broken).run(&["analyze", "--example"]).await;
    assert_eq!(output.code, 3);
    assert_contains(output.stderr, &format!("{broken} did not start: libnss3.so: no such file."));
}

#[tokio::test]
async fn an_audit_that_goes_to_a_file_still_says_why_it_has_no_browser() {
    let (app, site) = (App::new().with("AXE_CHROME_PATH", "/nowhere/chrome"), Site::new().await);
    let output = app.run(&["audit", &site.page("/", ""), "--format", "html", "--output", "audit.html"]).await;
    assert_eq!(output.code, 3);
    assert_contains(output.stderr, "AXE_CHROME_PATH vaut /nowhere/chrome");
}
