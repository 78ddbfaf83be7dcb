use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use a11yfarm_ara::{Account, AccountSettings, Credentials, ErrorKind, Login, Source, Token};
use serde_json::json;

use crate::stand_in::{Ara, http};

const EMAIL: &str = "a@example.com";

fn start() -> (Ara, tempfile::TempDir) {
    let ara = Ara::start();
    ara.js(&format!("void ara.addAccount('{EMAIL}', 'sésame')"));
    (ara, tempfile::tempdir().unwrap())
}

fn settings(dir: &Path) -> AccountSettings {
    AccountSettings {
        file: dir.join("ours/ara.json"),
        legacy_file: Some(dir.join("theirs.json")),
        ..Default::default()
    }
}

fn token(ara: &Ara, seconds: i32) -> String {
    ara.js(&format!("ara.issueToken('{EMAIL}', {{ expiresInSeconds: {seconds} }})")).as_str().unwrap().to_owned()
}

#[tokio::test]
async fn the_other_programs_token_is_adopted_for_its_instance_until_logout() {
    let (ara, dir) = start();
    let account = Account::new(&ara.client, settings(dir.path())).unwrap();
    let theirs = dir.path().join("theirs.json");
    let save = |base_url: &str| {
        fs::write(&theirs, format!("\u{feff}{}", json!({ "token": token(&ara, 600), "baseUrl": base_url }))).unwrap();
    };
    save("https://ara.example/api");
    assert_eq!(account.token().await.unwrap(), None);
    save(&format!("{}/", ara.client.base_url()));
    assert_eq!(account.refresh().await.unwrap(), Source::AraRgaaMcp);
    assert_eq!(account.status().await.source, Some(Source::Login));

    assert!(account.logout().unwrap().had_token);
    assert_eq!(account.token().await.unwrap(), None);
    assert!(theirs.exists());
}

#[tokio::test]
async fn a_bad_token_is_named_and_a_password_recovers_from_it() {
    let (ara, dir) = start();
    let fixed = |seconds| ara.client.with_credentials(Credentials::Fixed(Token::new(&token(&ara, seconds)).unwrap()));
    assert!(fixed(-5).list_audits().await.unwrap_err().to_string().starts_with("The Ara token expired at"));
    assert_eq!(ara.js("ara.requests.length"), 0);

    let settings = AccountSettings {
        token: Some(token(&ara, 600)),
        username: Some(EMAIL.into()),
        password: Some("sésame".into()),
        ..settings(dir.path())
    };
    let client = Account::new(&ara.client, settings).unwrap().client();
    ara.js("ara.revokeTokens()");
    let error = client.list_audits().await.unwrap_err();
    assert!(error.kind() == ErrorKind::Unauthenticated && !error.to_string().contains("404"), "{error}");
    client.list_audits().await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_is_renewed_before_it_expires() {
    let (ara, dir) = start();
    let first = token(&ara, 4);
    let account =
        Account::new(&ara.client, AccountSettings { token: Some(first.clone()), ..settings(dir.path()) }).unwrap();
    ara.js("void (ara.renewal = ara.switches.hold('POST /auth/refresh', { when: 'after' }))");
    tokio::spawn(account.keep_fresh());
    ara.js("ara.renewal.arrived.then(() => void ara.renewal.release())");
    assert_ne!(account.token().await.unwrap().unwrap().expose(), first);
}

#[tokio::test]
async fn the_login_page_serves_one_sign_in_which_a_running_server_sees() {
    let (ara, dir) = start();
    let [running, account] = [(); 2].map(|()| Account::new(&ara.client, settings(dir.path())).unwrap());
    assert_eq!(running.client().list_audits().await.unwrap_err().kind(), ErrorKind::Unauthenticated);
    let login = Login::start(&account).await.unwrap();
    let (http, url) = (http(), login.url());
    let post = |password| http.post(url).form(&[("username", EMAIL), ("password", password)]);
    let status = async |request: reqwest::RequestBuilder| request.send().await.unwrap().status().as_u16();

    let page = http.get(url).header("accept-language", "de, en-GB;q=0.8, fr;q=0.5").send().await.unwrap();
    assert!(page.text().await.unwrap().contains("not affiliated with DINUM"));
    assert_eq!(status(http.get(&url[..url.len() - 1])).await, 404);
    assert_eq!(status(http.get(url).header("host", "rebound.example")).await, 404);
    assert_eq!(status(post("sésame").header("origin", "https://other.example")).await, 404);
    assert_eq!(
        [status(post("wrong")).await, status(post("sésame")).await, status(post("sésame")).await],
        [401, 200, 404]
    );
    assert_eq!(login.outcome().await.unwrap().email(), Some(EMAIL));

    let file = settings(dir.path()).file;
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!fs::read_to_string(&file).unwrap().contains("sésame"));
    running.client().list_audits().await.unwrap();
    account.logout().unwrap();
    assert!(!file.exists() && running.status().await.source.is_none());
}
