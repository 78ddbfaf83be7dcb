//! What markup holds for programs alone: comments, the code of scripts, and the values of hidden fields. That is where
//! a page keeps its tokens, and no verdict rests on it.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::place::pattern;

/// `markup` may have been cut short.
pub fn without_unseen(markup: &str) -> String {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?(-->|$)"));
    static CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?is)(<script\b[^>]*>)[^<].*?(</script>|$)"));
    static CARRIER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?i)<(input\b[^>]*\btype="hidden"|meta\b[^>]*\bname="[^"]*(token|csrf|nonce))[^>]*>?"#)
    });
    static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\b(value|content)="[^"]+"?"#));
    let markup = COMMENT.replace_all(markup, "");
    let markup = CODE.replace_all(&markup, "$1…$2");
    CARRIER.replace_all(&markup, |tag: &Captures| VALUE.replace_all(&tag[0], r#"$1="…""#).into_owned()).into_owned()
}
