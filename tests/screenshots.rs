//! Every row of the screenshot table, and where a gateway may write.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::harness::*;

struct Scene {
    gateway: Gateway,
    site: Site,
    /// The default organisation's.
    folder: PathBuf,
}

impl Scene {
    async fn new(app: App) -> Self {
        let gateway = Gateway::embedded_in(app.with("AXE_SCREENSHOT_DIR", app.path("shots").display())).await;
        Self { gateway, site: Site::new().await, folder: app.path("shots/default") }
    }

    async fn shoot(&self, screenshot: Value) -> Reply {
        self.gateway.analyze(json!({ "url": self.site.page("/", FAULT), "screenshot": screenshot })).await
    }
}

fn saved(reply: &Reply) -> PathBuf {
    reply.messages().strip_prefix("Screenshot saved to ").unwrap_or_else(|| panic!("{}", reply.json)).into()
}

fn is_png(path: &Path) -> bool {
    std::fs::read(path).unwrap().starts_with(b"\x89PNG")
}

#[tokio::test]
async fn without_a_save_the_image_of_the_viewport_comes_inline() {
    let scene = Scene::new(App::new()).await;
    let url = scene.site.page("/tall", "<div style='height: 5000px'></div>");
    let reply = scene
        .gateway
        .analyze(json!({ "url": url, "viewportWidth": 375, "viewportHeight": 812, "screenshot": {} }))
        .await;
    let (kind, png) = reply.image.as_ref().unwrap();
    assert_eq!(
        (kind.as_str(), &png[16..24]),
        ("image/png", &[375u32.to_be_bytes(), 812u32.to_be_bytes()].concat()[..])
    );
    assert!(reply.messages().is_empty() && !scene.folder.exists());
    assert!(scene.gateway.scan(&url).await.image.is_none());

    let ignored = scene.shoot(json!({ "inline": false })).await;
    assert!(ignored.image.is_some());
    assert_contains(ignored.messages(), "ignored");
}

#[tokio::test]
async fn a_saved_image_is_named_and_inline_unless_declined() {
    let scene = Scene::new(App::new()).await;
    let reply = scene.shoot(json!({ "save": true })).await;
    assert_eq!(
        (saved(&reply).parent().unwrap(), std::fs::read(saved(&reply)).unwrap()),
        (&*scene.folder, reply.image.unwrap().1)
    );

    let reply = scene.shoot(json!({ "saveTo": scene.folder, "inline": false })).await;
    assert!(reply.image.is_none() && is_png(&saved(&reply)));

    let named = scene.folder.join("new/photo.png");
    let reply = scene.shoot(json!({ "saveTo": named, "save": false, "format": "jpeg" })).await;
    assert_eq!((saved(&reply), reply.image.unwrap().0.as_str()), (named.clone(), "image/jpeg"));
    assert!(std::fs::read(named).unwrap().starts_with(b"\xff\xd8"), "format decides, not the extension");
}

#[tokio::test]
async fn a_failed_write_keeps_the_image_inline() {
    let app = App::new();
    let file = app.write("shots/default/file", "");
    let reply = Scene::new(app).await.shoot(json!({ "saveTo": format!("{file}/shot.png"), "inline": false })).await;
    assert!(reply.image.is_some() && reply.rules() == ["button-name"]);
    assert!(reply.messages().starts_with("Screenshot save failed: "), "{}", reply.json);
}

#[tokio::test]
async fn a_failed_capture_leaves_the_scan_standing() {
    let scene = Scene::new(App::new().with("BROWSER_TIMEOUT_MS", 8000)).await;
    // Nothing is drawn until the style sheet arrives, which it never does.
    let (never, _release) = scene.site.held("/never");
    let page = document(FAULT).replace("<main>", &format!("<link rel=stylesheet href={never}><main>"));
    let url = scene.site.serve("/", axum::response::Html(page));
    let reply = scene.gateway.analyze(json!({ "url": url, "screenshot": { "save": true } })).await;
    assert!(reply.image.is_none() && reply.rules() == ["button-name"] && !scene.folder.exists());
    assert_contains(reply.messages(), "Screenshot capture failed: ");
}

#[tokio::test]
async fn a_scan_that_fails_after_the_capture_gives_the_image_and_writes_nothing() {
    let scene = Scene::new(App::new()).await;
    let arguments = json!({ "url": scene.site.page("/", ""), "selector": "#absent", "screenshot": { "save": true, "inline": false } });
    let reply = scene.gateway.analyze(arguments).await;
    reply.failure("selector_not_found");
    assert!(reply.image.is_some() && !scene.folder.exists());
}

#[tokio::test]
async fn a_gateway_writes_only_in_the_organisations_folder() {
    let app = App::new();
    let scene = Scene::new(app.clone()).await;
    for outside in [app.path("outside.png"), scene.folder.join("../../outside.png")] {
        assert_contains(
            scene.shoot(json!({ "saveTo": outside })).await.failure("invalid_argument"),
            "AXE_SCREENSHOT_DIR",
        );
    }
    let reply = scene.shoot(json!({ "saveTo": app.path("shots/acme/theirs.png") })).await;
    assert_eq!(saved(&reply), scene.folder.join("acme/theirs.png"));

    std::os::unix::fs::symlink(app.path(""), scene.folder.join("link")).unwrap();
    assert_contains(
        scene.shoot(json!({ "saveTo": scene.folder.join("link/outside.png") })).await.messages(),
        "save failed",
    );
    assert!(!app.path("outside.png").exists());
}

#[tokio::test]
async fn the_command_line_writes_anywhere() {
    let (app, site) = (App::new(), Site::new().await);
    let output = app.run(&["analyze", &site.page("/", ""), "--screenshot", "out/home.png"]).await;
    assert!(output.code == 0 && is_png(&app.path("out/home.png")), "{}", output.stderr);
}
