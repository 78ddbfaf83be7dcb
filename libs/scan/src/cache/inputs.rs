//! Digests of all that decides a page's result. The caller's secrets are taken out first, so that none can be guessed
//! from a digest.

use std::{collections::BTreeSet, fs, mem::take, sync::LazyLock};

use a11yfarm_browser::{Answer, Error, Page, Request, Result};
use a11yfarm_proto::{AnalyzeRequest, LoginState, Policy};
use a11yfarm_site::secret::{is_token_like, masked};
use a11yfarm_source::Sources;
use prost::Message;
use regex::{Captures, Regex};

use super::{Digest, digest_of, store::Entry};
use crate::{
    redact::Redactor,
    scanner::{Scanner, Within},
    scene::Bundle,
};

/// A request of the page, and its answer.
#[derive(Clone, PartialEq, Message)]
pub struct Received {
    #[prost(bytes, tag = 1)]
    pub request: Digest,
    #[prost(bytes, tag = 2)]
    pub answer: Digest,
    /// Set if it may be asked for again without the page.
    #[prost(string, optional, tag = 3)]
    pub url: Option<String>,
    #[prost(bool, tag = 4)]
    pub is_data: bool,
    #[prost(bool, tag = 5)]
    pub is_image: bool,
    /// The answer that asking again gave at the time.
    #[prost(bytes, optional, tag = 6)]
    pub repeated: Option<Digest>,
}

impl Received {
    pub fn is_among(&self, all: &[Self]) -> bool {
        all.iter().any(|other| self.request == other.request && self.answer == other.answer)
    }
}

pub fn is_public(url: &str, redactor: &Redactor) -> bool {
    let mut clean = masked(url);
    redactor.address(&mut clean);
    clean == url
}

pub fn of_options(scanner: &Scanner, request: &AnalyzeRequest, policy: &Policy, within: &Within) -> Digest {
    // What is compared with the findings has no part in finding them.
    let mut asked = AnalyzeRequest { since: None, baseline: None, storage_state: None, ..request.clone() };
    // Without the login, whose tokens are new each time.
    let redactor = Redactor::new(request, None);
    let values = asked.cookies.iter_mut().filter_map(|cookie| cookie.value.as_mut());
    let values = values.chain(asked.before.iter_mut().filter_map(|step| step.value.as_mut()));
    values.chain(asked.headers.values_mut()).for_each(|value| redactor.text(value));
    let addresses = asked.before.iter_mut().filter_map(|step| step.url.as_mut());
    addresses.chain([&mut asked.url]).for_each(|url| redactor.address(url));
    asked.http_auth.iter_mut().for_each(|auth| auth.password.clear());

    digest_of([
        &asked.encode_to_vec()[..],
        &policy.encode_to_vec(),
        &[within.login.is_some().into(), within.wants_links.into()],
        scanner.rules_url.as_deref().unwrap_or_default().as_bytes(),
    ])
}

/// Takes out of cookies and storage what is new on each visit, and passwords. A flag or a role stays, though the
/// caller gave it and a report would redact it.
pub struct StorageCleaner(Redactor);

impl StorageCleaner {
    pub fn new(request: &AnalyzeRequest, login: Option<&LoginState>) -> Self {
        let request = AnalyzeRequest { cookies: Vec::new(), ..request.clone() };
        let login = login.map(|login| LoginState { storage_state: String::new(), ..login.clone() });
        Self(Redactor::new(&request, login.as_ref()))
    }

    fn clean(&self, mut text: String) -> String {
        static LONG_WORD: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[\w-]{16,}|\d{9,}").expect("a valid pattern"));
        self.0.text(&mut text);
        let is_random =
            |word: &str| is_token_like(word, 16) || word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        LONG_WORD
            .replace_all(&text, |word: &Captures| if is_random(&word[0]) { "*" } else { &word[0] }.to_owned())
            .into()
    }
}

pub async fn of_dom(page: &Page, redactor: &Redactor, storage: &StorageCleaner) -> Result<Digest> {
    let (script, mut frames) = (Bundle::Settled.script(), Vec::new());
    for world in page.worlds().await? {
        let document = world.handle(script, "ownDocument", vec![]).await?.ok_or(Error::Gone)?;
        let mut texts = [world.markup_of(&document).await?, world.call(script, "unwrittenState", vec![]).await?];
        texts.iter_mut().for_each(|text| redactor.text(text));
        let stored = storage.clean(world.call(script, "storedState", vec![]).await?);
        frames.push(digest_of(texts.iter().chain([&stored]).map(String::as_bytes)));
    }
    frames.sort();
    Ok(digest_of(frames.iter().map(Vec::as_slice)))
}

pub fn of_answer(mut answer: Answer, is_data: bool, redactor: &Redactor) -> Digest {
    if is_data && str::from_utf8(&answer.body).is_ok() {
        let mut text = String::from_utf8(take(&mut answer.body)).unwrap_or_default();
        redactor.text(&mut text);
        answer.body = text.into_bytes();
    }
    answer.headers.values_mut().for_each(|value| redactor.text(value));
    let (status, headers) = (answer.status.to_le_bytes(), answer.headers.iter().flat_map(|(name, text)| [name, text]));
    digest_of([&status[..], &answer.body].into_iter().chain(headers.map(String::as_bytes)))
}

/// What the page has received since the last call.
pub async fn of_traffic(page: &Page, redactor: &Redactor) -> Result<Vec<Received>> {
    let digest = |(Request { method, mut url, mut final_url, is_data }, answer): (_, Answer)| {
        // A script can tell where its request was led, which asking again does not say.
        let is_led_away = is_data && !final_url.is_empty() && final_url != url;
        let may_be_repeated = method == "GET" && !is_led_away && is_public(&url, redactor);
        redactor.address(&mut url);
        redactor.address(&mut final_url);
        Received {
            request: digest_of([&method, &url, &final_url].map(String::as_bytes)),
            is_image: answer.is_image(),
            repeated: None,
            answer: of_answer(answer, is_data, redactor),
            url: may_be_repeated.then_some(url),
            is_data,
        }
    };
    Ok(page.take_traffic().await?.into_iter().map(digest).collect())
}

/// A line may move in a source file and leave the page as it was.
pub fn of_sources(Entry { analysis, names_sources, .. }: &Entry, sources: Option<&Sources>) -> Digest {
    let root = sources.filter(|_| *names_sources).map(|sources| sources.root().as_os_str().as_encoded_bytes());
    let of_rules = analysis.issues.iter().filter_map(|issue| issue.color_rule.as_ref()?.location.as_ref());
    let locations = analysis.issues.iter().filter_map(|issue| issue.location.as_ref()).chain(of_rules);
    let names: BTreeSet<_> = locations.map(|location| &location.file).collect();
    let read = |name: &String| {
        let path = sources.map(|sources| sources.root().join(name)).filter(|path| path.is_file());
        path.and_then(|path| fs::read(path).ok()).unwrap_or_default()
    };
    let files: Vec<_> = names.into_iter().map(read).collect();
    digest_of(root.into_iter().chain(files.iter().map(Vec::as_slice)))
}
