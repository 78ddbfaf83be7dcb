//! Tells a report of ours from any other file, which must not be replaced in its stead.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// As [`crate::Summary::sentence`] writes it.
const SUMMARY: &str = r"\d+ of \d+ pages? scanned, \d+ failed, \d+ findings?[^\n]*\.";

/// `start` and `end` are the first and the last few kilobytes of a file.
pub fn is_report(start: &[u8], end: &[u8]) -> bool {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        let openings = [
            r#"\{"formatVersion":\d+,"summary":\{"pages":"#,
            r#"\{"\$schema":"[^"]*","version":"2\.1\.0","runs":\[\{"tool":\{"driver":\{"name":"a11yfarm""#,
            r#"\{"@context":"[^"]*","@graph":\[\{"@type":"Assertor","name":"a11yfarm""#,
            r#"<\?xml[^>]*>\s*<testsuites name="a11yfarm""#,
            &format!(r"## Accessibility report\n\n{SUMMARY}\n"),
            r#"<!DOCTYPE html><html lang="\w+"><head><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src [^"]*; script-src [^"]*; img-src data:; base-uri 'none'; form-action 'none'">"#,
        ];
        Regex::new(&format!(r"\A(?:{})", openings.join("|"))).expect("a valid pattern")
    });
    // A text report has no heading, and ends with its summary.
    static CLOSING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r"(?m)^{SUMMARY}\n\z")).expect("a valid pattern"));
    static TEXT_OPENING: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"(critical|serious|moderate|minor|note) |Not scanned:|Not checked:|Partly scanned:|Skipped:|No findings|To review\n|Waived\n";
        Regex::new(&format!(r"\A(?:{words}|[\w ]+ the baseline|\d+ of \d+)")).expect("a valid pattern")
    });
    OPENING.is_match(start) || (TEXT_OPENING.is_match(start) && CLOSING.is_match(end))
}
