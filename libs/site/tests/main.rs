mod crawl;
mod list;
mod login;
mod scope;
mod secret;
mod sitemap;

use proptest::test_runner::{Config, RngSeed};
use url::Url;

/// A path is taken on `https://example.org`.
fn url(text: &str) -> Url {
    Url::parse("https://example.org").unwrap().join(text).unwrap()
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(6), cases: 128, failure_persistence: None, ..Config::default() }
}

/// The same text as different systems and editors save it.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        text.into(),
        text.trim_end().into(),
        text.replace('\n', "\r").into(),
        format!("\n{text}\n  \n\n").into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ]
}

#[track_caller]
fn assert_says(message: impl ToString, expected: &str) {
    let message = message.to_string();
    assert!(message.contains(expected), "{message:?} should say {expected:?}");
}
