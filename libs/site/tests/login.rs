use a11yfarm_site::{
    login::{Landing, Lost, looks_lost},
    state::StorageState,
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{as_saved, assert_says, seeded, url};

#[test]
fn a_lost_login_is_told_from_a_page_with_a_password_field() {
    for (requested, landed, login, status, password_fields, expected) in [
        ("/a", "/a", Some("/login"), 200, 0, Lost::No),
        ("/a", "/b", Some("/login"), 200, 0, Lost::No),
        ("/a", "/a", None, 401, 0, Lost::Yes),
        ("/a", "/a", None, 403, 0, Lost::No),
        ("/a", "/a", None, 403, 1, Lost::Yes),
        ("/a", "/portail/?next=/a", Some("/portail"), 200, 0, Lost::Yes),
        ("/a", "/users/sign_in", None, 200, 1, Lost::Yes),
        ("/#/a", "/#/login", None, 200, 1, Lost::Yes),
        ("/?page=a", "/?page=login", None, 200, 1, Lost::Yes),
        ("/a", "/a?from=login", None, 200, 0, Lost::No),
        ("/a", "https://sso.fr/oauth/authorize", None, 200, 0, Lost::Yes),
        ("/a", "https://sso.fr/x", None, 200, 1, Lost::Yes),
        ("/a", "/", Some("/"), 200, 1, Lost::Yes),
        ("/a", "/", Some("/"), 200, 0, Lost::No),
        ("/login", "/login", Some("/login"), 200, 1, Lost::No),
        ("/login", "/home", Some("/login"), 200, 0, Lost::No),
        ("/account", "/account", Some("/login"), 200, 3, Lost::No),
        ("/account/password", "/account/password", Some("/login"), 200, 1, Lost::No),
        ("/a", "/a", Some("/login"), 200, 1, Lost::Maybe),
        ("/", "/", Some("/"), 200, 1, Lost::Maybe),
    ] {
        let (requested, landed, login) = (&url(requested), &url(landed), login.map(url));
        let landing = Landing { requested, landed, login: login.as_ref(), status, password_fields };
        assert_eq!(looks_lost(&landing), expected, "{requested} to {landed}");
    }
}

fn file() -> Value {
    json!({
        "formatVersion": 1,
        "cookies": [{"name": "id", "value": "hunter2", "domain": ".example.org", "path": "/", "expires": 1.5,
            "httpOnly": true, "secure": true, "sameSite": "None", "partitionKey": "https://example.org"}],
        "origins": [{"origin": "https://example.org", "localStorage": [{"name": "é", "value": "hunter2"}],
            "sessionStorage": [{"name": "b", "value": "c"}], "indexedDB": [{"name": "db", "version": 1, "stores": []}]}],
    })
}

#[test]
fn a_saved_login_is_written_back_whole() {
    for bytes in as_saved(&format!("{:#}", file())) {
        let state = StorageState::parse(&bytes).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&state.to_json()).unwrap(), file());
        assert!(!format!("{state:?}").contains("hunter2"));
    }
    let state = StorageState::parse(br#"{"cookies": [{"name": "a", "value": "b", "domain": "c"}]}"#).unwrap();
    assert_eq!((state.cookies[0].path.as_str(), state.cookies[0].expires), ("/", -1.0));
}

#[test]
fn a_wrong_file_is_refused_with_the_place() {
    for (text, cause) in [
        ("[]", "\"cookies\""),
        ("{\"cookies\": [", "line 1"),
        (r#"{"cookies": [{"name": "a", "value": "b"}]}"#, "cookies[0]: missing field `domain`"),
        (r#"{"origins": [{"origin": "example"}]}"#, "origins[0].origin"),
        (r#"{"formatVersion": 2, "cookies": []}"#, "update a11yfarm"),
    ] {
        assert_says(StorageState::parse(text.as_bytes()).unwrap_err(), cause);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_error_quotes_a_value(
        place in "/(formatVersion|cookies(/0(/(expires|secure|sameSite))?)?|origins(/0(/(origin|localStorage(/0)?))?)?)",
        secret in "(, expected |missing field|[`\"]){0,3}hunter2",
    ) {
        let mut file = file();
        *file.pointer_mut(&place).unwrap() = secret.into();
        let error = StorageState::parse(file.to_string().as_bytes()).unwrap_err();
        prop_assert!(!error.to_string().contains("hunter2"), "{error}");
    }
}

#[test]
fn a_name_asks_for_the_login_form_only_if_it_says_no_more() {
    for name in ["Connexion", "Page de connexion", "Se connecter", "Authentification", "Sign-in form", "LOGIN"] {
        assert!(a11yfarm_site::login::is_login_name(name), "{name}");
    }
    for name in ["", "Accueil", "Historique de connexion", "Login history", "Identifier un usager"] {
        assert!(!a11yfarm_site::login::is_login_name(name), "{name}");
    }
}
