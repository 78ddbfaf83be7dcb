//! Secrets in addresses: the tokens of magic links, signatures, session ids.

use std::borrow::Cow;

use regex::Captures;
use url::Url;

use crate::text::{decoded, words};

/// What stands for a secret in results.
pub const REDACTED: &str = "[REDACTED]";
/// What stands for one in a public report.
const MASK: &str = "…";

/// How sure it is that a part of an address is secret.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Secrecy {
    None,
    /// It may as well name a public page, such as `?id=` with a long number.
    Possible,
    Certain,
}

/// Long, and a mix of letters and digits or of cases, with no run of words in it.
pub fn is_token_like(value: &str, length: usize) -> bool {
    let is_mixed = |part: &str| {
        let has = |class: fn(&u8) -> bool| part.as_bytes().iter().any(class);
        (has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)) || regex!("[a-z][A-Z].*[a-z][A-Z]").is_match(part)
    };
    let mixed: usize = value.split(['-', '_', '.']).filter(|part| is_mixed(part)).map(str::len).sum();
    value.len() >= length && mixed * 2 > value.len() && regex!(r"^[\w.~+/=:-]+$").is_match(value)
}

fn is_jwt(value: &str) -> bool {
    regex!(r"^eyJ[\w-]+\.[\w-]+\.").is_match(value)
}

fn of_parameter(name: &str, value: &str) -> Secrecy {
    let (name, value) = (words(&decoded(name)), decoded(value));
    let is_cursor = regex!(r"\b((page|next|continuation) (token|key)|cursor)$").is_match(&name);
    let always = regex!(concat!(
        r"(token|secret|passw(or)?d|passe|pwd|jwt|otp|signature|credential|sessid|session ?id|bypass",
        r"|(api|access|auth|private|secret|preview) ?key)$|\b(sig|hmac|pass|mdp|jeton)$"
    ));
    let often = regex!(r"\b(key|cle|code|auth|authorization|session|sid|ticket|hash|nonce|state|invite|invitation)$");
    if value.is_empty() || is_cursor {
        Secrecy::None
    } else if always.is_match(&name) || value.contains(REDACTED) || is_jwt(&value) {
        Secrecy::Certain
    } else if value.contains(['?', '/']) && masked(&value) != *value {
        // An address to go on to, which has a secret of its own.
        Secrecy::Possible
    } else if often.is_match(&name) && is_token_like(&value, 8) {
        if is_token_like(&value, 16) { Secrecy::Certain } else { Secrecy::Possible }
    } else if is_token_like(&value, 20) && !regex!(r"\b(id|uuid|guid)$").is_match(&name) || value.contains('@') {
        Secrecy::Possible
    } else {
        Secrecy::None
    }
}

/// Each `name=value` of a query, a fragment or a path, in an address or in markup that holds one.
fn parameters() -> &'static regex::Regex {
    regex!(r#"([?&;#](?:amp;)?)([\w.%\[\]-]+)=([^&;#?\s"'<>]*)"#)
}

/// A path's segment that follows one such as `reset` or `invite`, or that is a JWT.
fn segments() -> &'static regex::Regex {
    regex!(concat!(
        r"(?i)(/(?:[\w-]*[-_])?(?:reset|password|invit(?:e|ation)s?|tokens?|verify|confirm|magic|activat(?:e|ion)",
        r"|share|preview|unsubscribe|login|auth)(?:[-_][\w-]*)?/)([\w.~%=-]+)|(/)(eyJ[\w-]+\.[\w-]+\.[\w-]*)"
    ))
}

/// The segment's lead and the segment itself, if it is secret.
fn secret_segment<'a>(found: &Captures<'a>) -> Option<(&'a str, &'a str)> {
    let (lead, segment) = found.get(1).zip(found.get(2)).or(found.get(3).zip(found.get(4)))?;
    (is_token_like(segment.as_str(), 16) || is_jwt(segment.as_str())).then_some((lead.as_str(), segment.as_str()))
}

/// The values in an address that surely are secret, decoded.
pub fn secrets_in(address: &str) -> Vec<String> {
    let certain = parameters().captures_iter(address).filter(|it| of_parameter(&it[2], &it[3]) == Secrecy::Certain);
    let in_path = segments().captures_iter(address).filter_map(|found| Some(secret_segment(&found)?.1.to_owned()));
    certain.map(|found| decoded(&found[3]).into_owned()).chain(in_path).collect()
}

fn replaced(text: &str, from: Secrecy, mask: &str) -> String {
    let text = parameters().replace_all(text, |found: &Captures| {
        let value = if of_parameter(&found[2], &found[3]) >= from { mask } else { &found[3] };
        format!("{}{}={value}", &found[1], &found[2])
    });
    let hide = |found: &Captures| secret_segment(found).map_or(found[0].to_owned(), |(lead, _)| [lead, mask].concat());
    segments().replace_all(&text, hide).into_owned()
}

/// The same address whatever its token, and whether or not that was redacted.
pub fn redacted(address: &str) -> String {
    replaced(address, Secrecy::Certain, REDACTED)
}

/// For a public report: any text, without what may be a secret in the addresses that it quotes.
pub fn masked(text: &str) -> String {
    regex!(r"//[^/@\s]*:[^/@\s]*@").replace_all(&replaced(text, Secrecy::Possible, MASK), "//").into_owned()
}

/// For a public report: the address without its user, its password and the parameters that may be secret.
pub fn public_address(url: &Url) -> String {
    let without_secrets = |pairs: &str| {
        let is_public =
            |pair: &&str| pair.split_once('=').is_none_or(|(name, value)| of_parameter(name, value) == Secrecy::None);
        Some(pairs.split('&').filter(is_public).collect::<Vec<_>>().join("&")).filter(|kept| !kept.is_empty())
    };
    let mut public = url.clone();
    _ = (public.set_username(""), public.set_password(None));
    public.set_query(url.query().and_then(without_secrets).as_deref());
    let fragment = url.fragment().and_then(|fragment| match fragment.split_once('?') {
        Some((route, query)) => Some(without_secrets(query).map_or(route.into(), |kept| format!("{route}?{kept}"))),
        None => without_secrets(fragment),
    });
    public.set_fragment(fragment.as_deref());
    let path: Cow<str> = regex!(r"(?i);jsessionid=[^/;]*|/\(S\([a-z0-9]{24}\)\)").replace_all(url.path(), "");
    public.set_path(&masked(&path).replace(REDACTED, MASK));
    public.into()
}
