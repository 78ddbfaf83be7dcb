//! Removes the caller's secrets from what a page gave back, however the page encoded them.

use a11yfarm_proto::{AnalyzeRequest, AnalyzeResponse, Failure, LoginState};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

const MARK: &str = "[REDACTED]";
const MIN_TYPED: usize = 4;
/// Higher, so that cookies and headers such as `lang=fr-FR` spoil nothing.
const MIN_SENT: usize = 8;
/// axe-core shortens long attribute values, which would leave the start of a secret.
const ELLIPSIS: &str = "...";

pub struct Redactor {
    /// Longest first, as one secret may hold another.
    secrets: Vec<Vec<char>>,
}

impl Redactor {
    pub fn new(request: &AnalyzeRequest, login: Option<&LoginState>) -> Self {
        let state: Value = login.and_then(|login| serde_json::from_str(&login.storage_state).ok()).unwrap_or_default();
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let stored = list(&state["origins"])
            .into_iter()
            .flat_map(|origin| [list(&origin["localStorage"]), list(&origin["sessionStorage"])].concat());
        let saved = list(&state["cookies"])
            .into_iter()
            .chain(stored)
            .filter_map(|item| Some(item["value"].as_str()?.to_owned()));
        // A site also stores its own words and addresses, which a token is not.
        let saved = saved.filter(|value| {
            value.len() <= 4096
                && !value.contains([' ', '{'])
                && !value.starts_with(['/', '['])
                && !value.starts_with("http")
        });
        let fills = request.before.iter().filter(|step| step.action == "fill").map(|step| step.value().to_owned());
        let password = request.http_auth.iter().map(|auth| auth.password.clone());
        let basic =
            request.http_auth.iter().map(|auth| BASE64_STANDARD.encode(format!("{}:{}", auth.username, auth.password)));
        let cookies =
            request.cookies.iter().flat_map(|cookie| [cookie.value().to_owned(), percent_decoded(cookie.value())]);
        // In `Bearer abc`, the token alone is as secret as the whole.
        let headers = request.headers.values().flat_map(|value| [value, value.rsplit(' ').next().unwrap_or(value)]);
        let at_least = |length| move |secret: &String| secret.chars().count() >= length;
        let typed = fills
            .chain(password)
            .chain(login.into_iter().flat_map(|login| login.secrets.clone()))
            .filter(at_least(MIN_TYPED));
        let sent = cookies.chain(headers.map(str::to_owned)).chain(basic).chain(saved).filter(at_least(MIN_SENT));
        let mut secrets: Vec<Vec<char>> = typed.chain(sent).map(|secret| secret.chars().collect()).collect();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets.dedup();
        Self { secrets }
    }

    /// Rule ids, tags and help are axe-core's own words: a password such as `image` leaves them whole.
    pub fn response(&self, response: &mut AnalyzeResponse) {
        self.all(response.messages.iter_mut().chain([&mut response.page_url, &mut response.title]));
        if !response.observation.is_empty() {
            self.json(&mut response.observation);
        }
        for element in response.guided_tests.values_mut().flat_map(|test| &mut test.elements) {
            self.all(
                element.selector.iter_mut().chain(element.states.values_mut()).chain([&mut element.accessible_name]),
            );
        }
        self.all(response.guided_tests.values_mut().map(|test| &mut test.error));
        for frame in &mut response.unscanned_frames {
            self.all(frame.selector.iter_mut().chain([&mut frame.url, &mut frame.reason]));
        }
        for issue in
            response.issues.iter_mut().chain(response.guided_tests.values_mut().flat_map(|test| &mut test.issues))
        {
            self.all(issue.selector.iter_mut().chain([&mut issue.source, &mut issue.summary]));
            for check in
                issue.remediation.iter_mut().flat_map(|fix| [&mut fix.any, &mut fix.all, &mut fix.none]).flatten()
            {
                self.text(&mut check.message);
                self.json(&mut check.data);
                check
                    .related_nodes
                    .iter_mut()
                    .for_each(|node| self.all(node.target.iter_mut().chain([&mut node.html])));
            }
        }
    }

    pub fn failure(&self, failure: &mut Failure) {
        self.all(failure.url.iter_mut().chain([&mut failure.message]));
    }

    fn all<'a>(&self, texts: impl Iterator<Item = &'a mut String>) {
        texts.for_each(|text| self.text(text));
    }

    fn json(&self, json: &mut String) {
        fn strings(value: &mut Value) -> Vec<&mut String> {
            match value {
                Value::String(text) => vec![text],
                Value::Array(items) => items.iter_mut().flat_map(strings).collect(),
                Value::Object(fields) => fields.values_mut().flat_map(strings).collect(),
                _ => Vec::new(),
            }
        }
        if !self.secrets.is_empty() {
            let mut value = serde_json::from_str(json).unwrap_or_default();
            self.all(strings(&mut value).into_iter());
            *json = value.to_string();
        }
    }

    pub fn text(&self, text: &mut String) {
        if self.secrets.is_empty() {
            return;
        }
        let (mut clean, mut rest) = (String::new(), text.as_str());
        while let Some(character) = rest.chars().next() {
            match self.secrets.iter().find_map(|secret| after_secret(rest, secret)) {
                Some(after) => {
                    clean.push_str(MARK);
                    rest = after;
                }
                None => {
                    clean.push(character);
                    rest = &rest[character.len_utf8()..];
                }
            }
        }
        *text = clean;
    }
}

fn percent_decoded(value: &str) -> String {
    let escaped = value.replace('&', "%26").replace('=', "%3D").replace('+', "%2B");
    url::form_urlencoded::parse(escaped.as_bytes()).next().map(|(text, _)| text.into_owned()).unwrap_or_default()
}

/// What follows `secret`, if `text` starts with it in any mix of encodings.
fn after_secret<'a>(text: &'a str, secret: &[char]) -> Option<&'a str> {
    if !text.starts_with([secret[0], '%', '&', '\\', '+']) {
        return None;
    }
    // `&` and `%` can stand for themselves or open an escape, so several readings may be alive.
    let (mut readings, mut cut) = (vec![text], None);
    for (matched, character) in secret.iter().enumerate() {
        if matched >= MIN_TYPED {
            cut = readings.iter().copied().find(|rest| rest.starts_with(ELLIPSIS)).or(cut);
        }
        readings = readings.iter().flat_map(|rest| after_character(rest, *character)).collect();
        readings.sort_by_key(|rest| rest.len());
        readings.dedup_by_key(|rest| rest.len());
        if readings.is_empty() {
            return cut;
        }
    }
    readings.first().copied()
}

fn after_character(text: &str, character: char) -> Vec<&str> {
    let mut spellings = vec![];
    if text.starts_with(['%', '&', '\\', '+']) {
        let code = u32::from(character);
        let escaped = |sign| character.to_string().bytes().map(|byte| format!("{sign}{byte:02x}")).collect::<String>();
        spellings = vec![
            escaped("%"),
            escaped("%25"),
            format!("\\{character}"),
            format!("\\{code:x} "),
            format!("\\u{code:04x}"),
        ];
        let name = match character {
            '&' => "amp",
            '<' => "lt",
            '>' => "gt",
            '"' => "quot",
            '\'' => "apos",
            '\u{a0}' => "nbsp",
            _ => "",
        };
        // A page that escapes twice shows the entity itself, whose `&` is then escaped in the markup.
        for entity in [name.to_owned(), format!("#{code}"), format!("#{code:03}"), format!("#x{code:x}")] {
            spellings.extend([format!("&{entity};"), format!("&amp;{entity};")]);
        }
        spellings.extend((character == ' ').then(|| "+".to_owned()));
    }
    let encoded = spellings.iter().filter_map(|spelling| {
        let (start, rest) = text.split_at_checked(spelling.len())?;
        start.eq_ignore_ascii_case(spelling).then_some(rest)
    });
    encoded.chain(text.strip_prefix(character)).collect()
}

#[cfg(test)]
mod tests {
    use a11yfarm_proto::{Cookie, Step};
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn redacted(typed: &str, cookie: &str, text: &str) -> String {
        let request = AnalyzeRequest {
            before: vec![Step { action: "fill".into(), value: Some(typed.into()), ..Step::default() }],
            cookies: vec![Cookie { value: Some(cookie.into()), ..Cookie::default() }],
            ..AnalyzeRequest::default()
        };
        let mut text = text.to_owned();
        Redactor::new(&request, None).text(&mut text);
        text
    }

    #[test]
    fn short_values_are_left_alone() {
        assert_eq!(redacted("abc", "1234567", "abc 1234567"), "abc 1234567");
        assert_eq!(redacted("abcd", "12345678", "abcd 12345678"), "[REDACTED] [REDACTED]");
    }

    #[test]
    fn the_start_of_a_shortened_secret_goes_too() {
        assert_eq!(
            redacted("correct-horse-battery", "", r#"<a title="correct-ho...">"#),
            r#"<a title="[REDACTED]...">"#
        );
    }

    #[test]
    fn a_cookie_is_known_in_its_decoded_form() {
        assert_eq!(redacted("", "a%40example+1", "a@example+1"), MARK);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

        #[test]
        fn a_secret_is_found_in_each_encoding(secret in "[a-zA-Z0-9 &<>\"'%+/=\\\\é日]{4,20}") {
            let html = secret.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\'', "&#39;");
            let form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            for echo in [secret.clone(), html, form.replace('+', "%20"), form] {
                prop_assert_eq!(redacted(&secret, "", &format!("({echo})")), "([REDACTED])");
            }
        }
    }
}
