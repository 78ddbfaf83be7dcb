use a11yfarm_proto::{Cookie, Step};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::*;

fn request(typed: &str, cookie: &str) -> AnalyzeRequest {
    AnalyzeRequest {
        before: vec![Step { action: "fill".into(), value: Some(typed.into()), ..Step::default() }],
        cookies: vec![Cookie { value: Some(cookie.into()), ..Cookie::default() }],
        ..AnalyzeRequest::default()
    }
}

fn through(redactor: &Redactor, place: Place, text: &str) -> String {
    let mut text = text.to_owned();
    redactor.one(place, &mut text);
    text
}

fn redacted(password: &str, cookie: &str, text: &str) -> String {
    through(&Redactor::new(&request(password, cookie), None), Place::Text, text)
}

#[test]
fn short_values_are_left_alone() {
    assert_eq!(redacted("abc", "1234567", "abc 1234567"), "abc 1234567");
    assert_eq!(redacted("abcd", "12345678", "abcd 12345678"), "[REDACTED] [REDACTED]");
    let searched = Redactor::knowing(&request("admin", ""), None, &[0]);
    assert_eq!(through(&searched, Place::Text, "admin"), "admin");
}

#[test]
fn the_start_of_a_shortened_secret_goes_too() {
    let shortened = redacted("correct-horse-battery", "", r#"<a title="correct-ho...">"#);
    assert_eq!(shortened, r#"<a title="[REDACTED]...">"#);
}

#[test]
fn a_cookie_is_known_in_its_decoded_form() {
    assert_eq!(redacted("", "a%40example+1", "a@example+1"), REDACTED);
}

#[test]
fn a_password_that_is_a_word_goes_only_where_a_page_would_echo_it() {
    let redactor = Redactor::new(&request("label", ""), None);
    for (place, text, expected) in [
        (
            Place::Markup,
            r#"<label class="label-x" aria-label="label"><a href="/label/?q=label">labels, label</a></label>"#,
            r#"<label class="label-x" aria-label="[REDACTED]"><a href="/label/?q=[REDACTED]">labels, [REDACTED]</a></label>"#,
        ),
        (Place::Selector, r#"label > #label[value="label"]"#, r#"label > #label[value="[REDACTED]"]"#),
        (Place::Prose, r#"Add a label to "label""#, r#"Add a label to "[REDACTED]""#),
        (Place::Address, "https://a.test/label#label", "https://a.test/label#[REDACTED]"),
        (Place::Own, "label", "label"),
    ] {
        assert_eq!(through(&redactor, place, text), expected);
    }
}

#[test]
fn a_token_goes_wherever_it_is_kept_and_shown() {
    let (in_json, in_address) = ("k3J9xQ2mV8pL5nR7tW1z", "9f8e7d6c5b4a39281706");
    let auth = json!({ "accessToken": in_json, "userId": "0a1b2c3d4e5f6a7b8c9d" }).to_string();
    let state = json!({ "origins": [{ "localStorage": [{ "name": "auth", "value": auth }] }] });
    let login = LoginState { storage_state: state.to_string(), ..LoginState::default() };
    let request = AnalyzeRequest { url: format!("https://a.test/?token={in_address}"), ..AnalyzeRequest::default() };
    let markup = format!(r#"<p id="x{in_json}" class="{in_address} 0a1b2c3d4e5f6a7b8c9d">"#);
    assert_eq!(
        through(&Redactor::new(&request, Some(&login)), Place::Markup, &markup),
        r#"<p id="x[REDACTED]" class="[REDACTED] 0a1b2c3d4e5f6a7b8c9d">"#
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn a_secret_is_found_in_each_encoding(secret in "[a-zA-Z0-9 &<>\"'%+/=\\\\é日]{4,20}") {
        let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\'', "&#39;");
        let encode = |text: &str| url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        let (form, quoted) = (encode(&secret), json!(secret).to_string());
        let in_json = &quoted[1..quoted.len() - 1];
        for echo in [&secret, &escape(&secret), &escape(&escape(&secret)), &form, &form.replace('+', "%20"), &encode(&form), &escape(in_json)] {
            prop_assert_eq!(redacted(&secret, "", &format!("({echo})")), "([REDACTED])");
        }
    }

    #[test]
    fn any_text_is_cut_between_its_characters(secret in "[aé日%&;\\\\.]{4,8}", text in "([aé日%&;\\\\.…+]|%C3|%A9|&eacute;){0,40}") {
        redacted(&secret, "", &text);
    }
}
