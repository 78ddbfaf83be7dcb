//! Checks a request and puts it in its one normal form. Errors name the field and never quote a value
//! that may be secret.

use std::path::Path;

use a11yfarm_proto::{
    Action, AnalyzeRequest, Cookie, ElementState, Failure, FailureCode, GuidedTest, HttpAuth, Page, Result,
    SelectorPath, Step, contract::*, keys::Chord, one_of, options::OPTIONS,
};
use a11yfarm_report::Waiver;
use a11yfarm_site::state::StorageState;
use http::{HeaderName, HeaderValue};
use url::Url;

use crate::{Limits, rule_ids};

/// What browsers keep of a cookie's name and value together.
const MAX_COOKIE_BYTES: usize = 4096;
/// The browser sets these itself and fails a request that brings its own.
const RESERVED_HEADERS: &[&str] =
    &["host", "connection", "content-length", "transfer-encoding", "keep-alive", "upgrade", "te", "trailer", "cookie"];

const USE_HTTP_AUTH: &str = "give the user and password in httpAuth";

pub fn ensure(holds: bool, field: &str, problem: impl std::fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Failure::invalid(field, problem)) }
}

pub fn at_most(field: &str, count: usize, limit: usize, noun: &str) -> Result<()> {
    ensure(count <= limit, field, format!("takes at most {limit} {noun}, not {count}"))
}

/// For a list that has no type: the known word, whatever the case and the spaces around `given`.
pub fn listed_word(field: &str, given: &str, known: &[&str]) -> Result<String> {
    let found = known.iter().find(|word| word.eq_ignore_ascii_case(given.trim()));
    found
        .map(|word| (*word).to_owned())
        .ok_or_else(|| Failure::invalid(field, format!("must be one of {}", known.join(", "))))
}

fn optional_word(field: &str, given: &mut Option<String>, known: &[&str]) -> Result<()> {
    given.iter_mut().try_for_each(|word| listed_word(field, word, known).map(|known| *word = known))
}

/// Reads an address as people type it: `localhost:3000` means `http://localhost:3000/`.
pub fn page_url(field: &str, given: &str) -> Result<Url> {
    let given = given.trim();
    ensure(!given.is_empty(), field, "is required")?;
    let is_port = given.parse::<u16>().is_ok();
    ensure(!is_port, field, format!("is only a port: write localhost:{given}"))?;
    let has_scheme = given.split_once(':').is_some_and(|(scheme, rest)| {
        let is_port = rest.starts_with(|first: char| first.is_ascii_digit());
        scheme.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-') && !is_port
    });
    let only_web =
        "must be an http or https address; files and folders are scanned by their path, and never on a gateway";
    ensure(!given.starts_with(['/', '.', '~', '\\']), field, only_web)?;
    let url = Url::parse(&if has_scheme { given.to_owned() } else { format!("http://{given}") });
    let url = url.map_err(|error| Failure::invalid(field, format!("is not a valid address ({error})")))?;
    ensure(matches!(url.scheme(), "http" | "https"), field, only_web)?;
    Ok(url)
}

/// Moves `user:password@` out of an address, which logs and results show.
pub fn take_credentials(request: &mut AnalyzeRequest) -> Result<()> {
    let mut url = page_url("url", &request.url)?;
    if !url.username().is_empty() || url.password().is_some() {
        let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
        let auth =
            HttpAuth { username: decoded(url.username()), password: decoded(url.password().unwrap_or_default()) };
        request.http_auth.get_or_insert(auth);
        let _ = (url.set_username(""), url.set_password(None));
        request.url = url.into();
    }
    Ok(())
}

pub fn address(field: &str, given: &mut String, limits: &Limits) -> Result<()> {
    let limit = limits.max_url_bytes.get() as usize;
    if given.len() > limit {
        let message = format!("{field}: an address takes at most {limit} bytes (limits.maxUrlBytes)");
        return Err(FailureCode::LimitExceeded.because(message).in_field(field));
    }
    let url = page_url(field, given)?;
    ensure(url.username().is_empty() && url.password().is_none(), field, USE_HTTP_AUTH)?;
    *given = url.into();
    Ok(())
}

/// `at` is the page's place in the request, such as `pages[3].`, or empty.
pub fn page(at: &str, page: &mut Page, limits: &Limits) -> Result<()> {
    address(&format!("{at}url"), &mut page.url, limits)?;
    at_most(&format!("{at}name"), page.name.len(), 256, "bytes")?;
    viewport(at, page.viewport_width, page.viewport_height)?;
    path(&format!("{at}selector"), &page.selector)?;
    excluded(&format!("{at}exclude"), &page.exclude)?;
    page.conditions.iter_mut().try_for_each(|conditions| conditions.check(at))?;
    steps(&format!("{at}before"), &mut page.before)
}

pub fn steps(field: &str, steps: &mut [Step]) -> Result<()> {
    at_most(field, steps.len(), MAX_STEPS, "steps")?;
    for (index, given) in steps.iter_mut().enumerate() {
        step(&format!("{field}[{index}]"), given)?;
    }
    let paused: i32 = steps.iter().map(Step::ms).sum();
    let problem =
        format!("wait steps may add up to {MAX_TOTAL_WAIT_MS} ms, not {paused}; use waitFor to await content");
    ensure(paused <= MAX_TOTAL_WAIT_MS, field, problem)
}

/// Everything but what [`page`] covers.
pub fn options(request: &mut AnalyzeRequest) -> Result<()> {
    ensure(
        request.chrome_path.is_none(),
        "chromePath",
        "callers cannot choose the browser; set AXE_CHROME_PATH on the server",
    )?;
    steps("before", &mut request.before)?;
    viewport("", request.viewport_width, request.viewport_height)?;
    path("selector", &request.selector)?;
    excluded("exclude", &request.exclude)?;
    ensure(request.since.is_none() || request.baseline.is_none(), "baseline", "cannot be given with since; keep one")?;
    at_most("waivers", request.waivers.len(), MAX_WAIVERS, "waivers")?;
    for (index, given) in request.waivers.iter_mut().enumerate() {
        let checked = Waiver::try_from(given.clone());
        *given = checked.map_err(|problem| Failure::invalid(&format!("waivers[{index}]"), problem))?.into();
    }
    at_most("cookies", request.cookies.len(), MAX_COOKIES, "cookies")?;
    for (index, given) in request.cookies.iter_mut().enumerate() {
        cookie(&format!("cookies[{index}]"), given)?;
    }
    headers(request)?;
    if let Some(screenshot) = &mut request.screenshot {
        optional_word("screenshot.format", &mut screenshot.format, IMAGE_FORMATS)?;
        let is_absolute = screenshot.save_to.as_ref().is_none_or(|path| Path::new(path).is_absolute());
        ensure(is_absolute, "screenshot.saveTo", "must be an absolute path")?;
    }
    OPTIONS.iter().try_for_each(|option| option.check(request))?;
    let mut conditions = request.conditions();
    conditions.check("")?;
    request.set_conditions(conditions);
    rule_ids::check(request)?;
    saved_login(&mut request.storage_state)?;
    request.locale = request.locale.as_deref().map(|tag| tag.trim().to_owned());
    guided_tests(request)
}

pub fn saved_login(given: &mut Option<String>) -> Result<()> {
    let Some(state) = given else { return Ok(()) };
    let is_content = state.trim_start_matches('\u{feff}').trim_start().starts_with('{');
    ensure(is_content, "storageState", "a gateway has no saved logins: give the content of the file")?;
    *state = StorageState::parse(state.as_bytes()).map_err(|error| Failure::invalid("storageState", error))?.to_json();
    Ok(())
}

/// An attached tab keeps its size, its conditions and its session, and cannot be loaded again to undo a press.
pub fn for_attached_tab(request: &AnalyzeRequest) -> Result<()> {
    for (field, is_given) in [
        ("viewportWidth", request.viewport_width.is_some()),
        ("colorScheme", request.color_scheme.is_some()),
        ("reducedMotion", request.reduced_motion()),
        ("forcedColors", request.forced_colors()),
        ("device", request.device.is_some()),
        ("language", request.language.is_some()),
        ("explore", request.explore()),
        ("cookies", !request.cookies.is_empty()),
        ("headers", !request.headers.is_empty()),
        ("httpAuth", request.http_auth.is_some()),
        ("storageState", request.storage_state.is_some()),
    ] {
        ensure(!is_given, field, "does not apply to an attached tab, which is scanned as it stands")?;
    }
    Ok(())
}

pub fn viewport(at: &str, width: Option<i32>, height: Option<i32>) -> Result<()> {
    for (name, size) in [("viewportWidth", width), ("viewportHeight", height)] {
        let fits = size.is_none_or(|size| (1..=MAX_VIEWPORT).contains(&size));
        ensure(fits, &format!("{at}{name}"), format!("must be from 1 to {MAX_VIEWPORT}"))?;
    }
    ensure(width.is_some() || height.is_none(), &format!("{at}viewportHeight"), "needs viewportWidth too")
}

fn excluded(field: &str, parts: &[SelectorPath]) -> Result<()> {
    at_most(field, parts.len(), MAX_EXCLUDES, "selectors")?;
    for (index, part) in parts.iter().enumerate() {
        ensure(!part.segments.is_empty(), &format!("{field}[{index}]"), "must have at least one segment")?;
        path(&format!("{field}[{index}]"), &part.segments)?;
    }
    Ok(())
}

fn path(field: &str, segments: &[String]) -> Result<()> {
    at_most(field, segments.len(), MAX_SEGMENTS, "segments")?;
    ensure(segments.iter().all(|css| !css.trim().is_empty()), field, "must not be empty")
}

fn step(at: &str, step: &mut Step) -> Result<()> {
    let field = |name| format!("{at}.{name}");
    let action: Action = one_of(&field("action"), &step.action)?;
    step.action = action.to_string();
    let (required, optional): (&[_], &[_]) = match action {
        Action::Wait => (&["ms"], &[]),
        Action::Navigate | Action::WaitForUrl | Action::WaitToLeave => (&["url"], &[]),
        Action::Press => (&["key"], &["selector"]),
        Action::Fill | Action::Select => (&["selector", "value"], &[]),
        Action::WaitFor => (&["selector"], &["state"]),
        Action::Check => (&["selector"], &["checked"]),
        Action::Click | Action::Hover | Action::Focus => (&["selector"], &[]),
    };
    for (name, is_given) in [
        ("selector", !step.selector.is_empty()),
        ("value", step.value.is_some()),
        ("state", step.state.is_some()),
        ("ms", step.ms.is_some()),
        ("key", step.key.is_some()),
        ("checked", step.checked.is_some()),
        ("url", step.url.is_some()),
    ] {
        let is_required = required.contains(&name);
        ensure(is_given || !is_required, &field(name), format!("is required for {action}"))?;
        ensure(
            !is_given || is_required || optional.contains(&name),
            &field(name),
            format!("does not apply to {action}"),
        )?;
    }
    path(&field("selector"), &step.selector)?;
    if let Some(url) = &mut step.url {
        // Anything else is relative to the page that the step finds open.
        let is_whole = Url::parse(url.trim()).is_ok() || url.trim().starts_with(|first: char| first.is_ascii_digit());
        if is_whole && url.contains(':') {
            let whole = page_url(&field("url"), url)?;
            ensure(whole.username().is_empty() && whole.password().is_none(), &field("url"), USE_HTTP_AUTH)?;
            *url = whole.into();
        }
    }
    if let Some(state) = &mut step.state {
        *state = one_of::<ElementState>(&field("state"), state)?.to_string();
    }
    ensure((0..=MAX_WAIT_MS).contains(&step.ms()), &field("ms"), format!("must be from 0 to {MAX_WAIT_MS}"))?;
    let is_key = step.key.as_deref().is_none_or(|key| Chord::parse(key).is_some());
    ensure(is_key, &field("key"), "must be one character or a key name such as Enter, Escape, ArrowDown or Shift+Tab")
}

fn cookie(at: &str, cookie: &mut Cookie) -> Result<()> {
    let field = |name| format!("{at}.{name}");
    let breaks_header = |character: char| character.is_control() || character == ';';
    let is_name = !cookie.name.trim().is_empty() && !cookie.name.contains(breaks_header) && !cookie.name.contains('=');
    ensure(is_name, &field("name"), "is required, and takes no = or ;")?;
    ensure(cookie.value.is_some(), &field("value"), "is required")?;
    ensure(!cookie.value().contains(breaks_header), &field("value"), "takes no ; or line break")?;
    at_most(&field("value"), cookie.name.len() + cookie.value().len(), MAX_COOKIE_BYTES, "bytes with the name")?;
    let host = cookie.domain.strip_prefix('.').unwrap_or(&cookie.domain);
    ensure(url::Host::parse(host).is_ok(), &field("domain"), "must be a host name, without scheme or port")?;
    ensure(cookie.path.as_ref().is_none_or(|path| path.starts_with('/')), &field("path"), "must start with /")?;
    optional_word(&field("sameSite"), &mut cookie.same_site, &["Strict", "Lax", "None"])?;
    ensure(cookie.same_site() != "None" || cookie.secure(), &field("sameSite"), "None needs secure: true")?;
    let is_time = cookie.expires.is_none_or(|seconds| seconds == -1.0 || (seconds >= 0.0 && seconds.is_finite()));
    ensure(is_time, &field("expires"), "must be Unix seconds, or -1 for a session cookie")
}

fn headers(request: &AnalyzeRequest) -> Result<()> {
    at_most("headers", request.headers.len(), MAX_HEADERS, "headers")?;
    for (name, value) in &request.headers {
        // A whole header pasted as a name would hold its secret, so a wrong name is not quoted.
        let lower =
            HeaderName::try_from(name).map_err(|_| Failure::invalid("headers", "a name is not a valid header name"))?;
        let field = format!("headers.{name}");
        let is_reserved = RESERVED_HEADERS.contains(&lower.as_str()) || lower.as_str().starts_with("proxy-");
        ensure(!is_reserved, &field, "is set by the browser; cookies go in the cookies argument")?;
        ensure(HeaderValue::try_from(value).is_ok(), &field, "takes no line break or control character")?;
    }
    Ok(())
}

fn guided_tests(request: &mut AnalyzeRequest) -> Result<()> {
    for index in 0..request.igt_tools.len() {
        let test = one_of::<GuidedTest>(&format!("igtTools[{index}]"), &request.igt_tools[index])?.to_string();
        ensure(!request.igt_tools[..index].contains(&test), "igtTools", format!("lists {test} twice"))?;
        request.igt_tools[index] = test;
    }
    for (field, segments) in
        [("modalTriggerSelector", &request.modal_trigger_selector), ("modalSelector", &request.modal_selector)]
    {
        path(field, segments)?;
        ensure(segments.is_empty() || request.has_test(GuidedTest::Modal), field, "needs modal in igtTools")?;
    }
    let narrows_a_test = request.include_selectors.is_empty() || request.has_test(GuidedTest::InteractiveElements);
    ensure(
        narrows_a_test,
        "includeSelectors",
        "needs interactive-elements in igtTools; to narrow the scan, use selector",
    )?;
    for (field, is_given) in [("interactive", request.interactive()), ("sessionID", request.session_id.is_some())] {
        if is_given {
            selection(field, request)?;
        }
    }
    ensure(!(request.explore() && request.interactive()), "explore", "cannot be given with interactive; keep one")?;
    ensure(request.selected_ids.is_empty() || request.session_id.is_some(), "selectedIDs", "needs sessionID")
}

/// Both calls of a selection run that one test.
pub fn selection(field: &str, request: &AnalyzeRequest) -> Result<()> {
    let is_alone = request.igt_tools.len() == 1 && request.has_test(GuidedTest::InteractiveElements);
    ensure(is_alone, field, r#"needs igtTools: ["interactive-elements"]"#)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn reads_addresses_as_people_type_them() {
        for (typed, meant) in [
            ("localhost:3000", "http://localhost:3000/"),
            (" HTTPS://Example.test/a b\r\n", "https://example.test/a%20b"),
            ("example.test/?next=http://b.test", "http://example.test/?next=http://b.test"),
            ("[::1]:8080", "http://[::1]:8080/"),
        ] {
            assert_eq!(page_url("url", typed).unwrap().as_str(), meant);
        }
        for wrong in [
            "",
            "file:///a.html",
            "javascript:alert(1)",
            "data:text/html,a",
            "about:blank",
            "./a.html",
            "http://",
            "a b",
        ] {
            assert_eq!(page_url("url", wrong).unwrap_err().field(), "url", "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..ProptestConfig::default() })]

        #[test]
        fn an_accepted_address_is_on_the_web_and_reads_the_same_twice(typed in "(https?:|ftp:|view-source:)?/{0,2}[a-z0-9:/.@#? -]{0,12}") {
            if let Ok(url) = page_url("url", &typed) {
                prop_assert!(url.scheme().starts_with("http") && url.host().is_some());
                prop_assert_eq!(page_url("url", url.as_str()).unwrap(), url);
            }
        }
    }
}
