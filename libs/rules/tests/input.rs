use a11yfarm_proto::Locale;
use a11yfarm_rules::{MAX_INPUT_BYTES, remediate, rules};
use lol_html::{RewriteStrSettings, element, rewrite_str};
use proptest::{prelude::*, sample::select};

use crate::{LANGUAGES, fix, seeded};

#[test]
fn bad_input_is_named() {
    let code = |rule, html: &str, details: &str| remediate(rule, html, details, Locale::En).unwrap_err().code();
    let long = "x".repeat(MAX_INPUT_BYTES + 1);
    assert_eq!(code("image_alt", "<img>", ""), "unknown_rule");
    assert_eq!(code("image-alt", " \r\n", ""), "empty_element_html");
    assert_eq!(code("image-alt", "#logo > img", ""), "invalid_element_html");
    assert_eq!(code("image-alt", "<img src=\"a", ""), "invalid_element_html");
    assert_eq!(code("image-alt", &long, ""), "input_too_large");
    assert_eq!(code("image-alt", "<img>", &long), "input_too_large");
    assert_eq!(code("image-alt", &"<b>".repeat(5000), ""), "input_too_large");
}

#[test]
fn a_byte_order_mark_line_ends_and_letter_case_change_nothing() {
    assert_eq!(fix(" Image-Alt\r\n", "\u{feff}<img src=\"a\">\r\n", ""), fix("image-alt", "<img src=\"a\">", ""));
    assert_eq!(fix("tabindex", "<BUTTON TABINDEX=3>Go</BUTTON>", ""), "<BUTTON>Go</BUTTON>");
}

/// Text that would make an element or an attribute named `leak` if it were written out unescaped.
const TEXT: &str = "\" leak='1' --></style></script></textarea><leak leak>";

fn leaks(html: &str) -> bool {
    let mut found = false;
    let settings = RewriteStrSettings::new().with_strict(false).append_element_content_handler(element!("*", |tag| {
        found |= tag.tag_name() == "leak" || tag.has_attribute("leak");
        Ok(())
    }));
    rewrite_str(html, settings).unwrap();
    found
}

#[test]
fn text_that_looks_like_markup_stays_text_under_every_rule() {
    assert!(leaks(TEXT));
    let text = html_escape::encode_quoted_attribute(TEXT);
    let names = "id class style title alt href placeholder content lang aria-label aria-controls onfocus onclick";
    let attributes: String = names.split(' ').map(|name| format!(" {name}=\"{text}\"")).collect();
    let details = format!("aria-controls «{TEXT}» «{TEXT}» #aaa #fff");
    let mut snippets =
        ["div", "a", "input", "pre", "html"].map(|tag| format!("<{tag}{attributes}>- {text}  b</{tag}>")).to_vec();
    snippets.extend(["<textarea><leak></textarea>", "<ul><<br>leak></ul>", "<p>- <<br>- leak></p>"].map(String::from));
    for rule in rules() {
        for html in &snippets {
            let mended = fix(rule, html, &details);
            assert!(!leaks(&mended), "{rule}: {mended}");
        }
    }
}

fn soup() -> impl Strategy<Value = String> {
    let tag = "(div|p|a|ul|li|dl|dt|table|tr|td|input|img|br|html|body|main|svg|h2|pre|textarea|button|fieldset)";
    let name = "(id|role|style|lang|content|headers|scope|autocomplete|aria-level|aria-labeled|aria-checked|\\.\\.\\.)";
    let value = "(row|list|tablist|option|-9|1e999|height:|;|\\(|'|é|\\.\\.\\.| ){0,3}";
    let piece = format!(
        "<{tag}( {name}=\"{value}\"){{0,3}}/?>|</{tag}>|<!--|-->|&nbsp;|- |1\\. |a b c d e|\n|[<>\"&]|\\PC{{1,3}}"
    );
    prop::collection::vec(prop::string::string_regex(&piece).unwrap(), 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn any_input_gets_a_snippet_or_a_named_error(
        html in soup(),
        details in "(aria-level=|aria-checked|#fff |#12a456 |rgb\\(999,0\\)|3 columns|7:1|[\"«»]|<leak>|\\PC){0,8}",
        language in select(&LANGUAGES[..]),
    ) {
        for rule in rules() {
            match remediate(rule, &html, &details, language) {
                Ok(fix) => prop_assert!(fix.code_fix.contains('<') && !leaks(&fix.code_fix), "{rule}: {}", fix.code_fix),
                Err(error) => prop_assert!(error.code().ends_with("_element_html"), "{error}"),
            }
        }
    }
}
