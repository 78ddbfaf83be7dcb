//! Removes the caller's secrets from what a page gave back, and leaves our own words and the page's structure whole.

mod place;
mod search;
mod secrets;
mod unseen;

use a11yfarm_proto::{
    AnalyzeRequest, AnalyzeResponse, Context, Failure, Gap, Issue, LoginState, Observation, Reading, State,
};
use std::collections::BTreeMap;

use a11yfarm_site::secret::REDACTED;
use serde_json::Value;

use place::Place;
use search::Search;
pub use secrets::MIN_OTHER;

/// Keys under which axe-core and our scripts give words of their own, which verdicts and repairs rest on.
const OWN_WORDS: &[&str] =
    &["messageKey", "fontWeight", "role", "type", "lang", "side", "purpose", "level", "position", "focus", "styles"];

fn place_of(key: &str) -> Place {
    match key {
        "html" => Place::Markup,
        "selector" => Place::Selector,
        "tree" => Place::Prose,
        key if OWN_WORDS.contains(&key) => Place::Own,
        _ => Place::Text,
    }
}

pub struct Redactor {
    /// None if there is no secret.
    search: Option<Search>,
    /// What a pre-audit quotes is stored in bulk and may be published, so it goes without what no user sees.
    is_for_audit: bool,
}

impl Redactor {
    /// Takes every filled value for a password.
    pub fn new(request: &AnalyzeRequest, login: Option<&LoginState>) -> Self {
        Self::knowing(request, login, &[])
    }

    /// `plain_fills` are the steps that are known to have filled another kind of field.
    pub(crate) fn knowing(request: &AnalyzeRequest, login: Option<&LoginState>, plain_fills: &[usize]) -> Self {
        Self { search: Search::new(secrets::of(request, login, plain_fills)), is_for_audit: false }
    }

    pub(crate) fn for_audit(self, is_for_audit: bool) -> Self {
        Self { is_for_audit, ..self }
    }

    pub fn response(&self, response: &mut AnalyzeResponse) {
        self.address(&mut response.page_url);
        self.all(Place::Text, response.messages.iter_mut().chain([&mut response.title, &mut response.heading]));
        self.all(Place::Text, &mut response.script_errors);
        response.skipped.iter_mut().for_each(|skipped| self.address(&mut skipped.url));
        for frame in &mut response.unscanned_frames {
            self.all(Place::Selector, &mut frame.selector);
            self.address(&mut frame.url);
            self.one(Place::Prose, &mut frame.reason);
        }
        self.gaps(&mut response.gaps);
        response.observed.iter_mut().for_each(|observation| self.observation(observation));
        response.issues.iter_mut().for_each(|issue| self.issue(issue));
        response.states.iter_mut().for_each(|state| self.state(state));
        response.reading.iter_mut().for_each(|reading| self.reading(reading));
        for test in response.guided_tests.values_mut() {
            self.text(&mut test.error);
            self.gaps(&mut test.gaps);
            test.issues.iter_mut().for_each(|issue| self.issue(issue));
            for element in &mut test.elements {
                self.all(Place::Selector, &mut element.selector);
                self.all(Place::Own, element.states.values_mut());
                self.text(&mut element.accessible_name);
            }
        }
    }

    fn state(&self, state: &mut State) {
        self.text(&mut state.name);
        for step in &mut state.before {
            self.all(Place::Selector, &mut step.selector);
            self.all(Place::Address, &mut step.url);
        }
    }

    fn reading(&self, reading: &mut Reading) {
        for node in reading.nodes.iter_mut().chain(&mut reading.tab_order) {
            self.all(Place::Text, [&mut node.name, &mut node.value, &mut node.description]);
            self.all(Place::Text, node.states.get_mut("valuetext"));
        }
        self.all(Place::Text, reading.announcements.iter_mut().map(|said| &mut said.text));
    }

    fn issue(&self, issue: &mut Issue) {
        issue.state.iter_mut().for_each(|state| self.state(state));
        self.all(Place::Selector, &mut issue.selector);
        self.one(Place::Markup, &mut issue.source);
        self.one(Place::Prose, &mut issue.summary);
        self.facts(&mut issue.facts);
        self.all(Place::Own, issue.position.iter_mut().flat_map(|position| &mut position.lineage));
        if let Some(Context { landmark, heading, text }) = &mut issue.context {
            self.all(Place::Text, [landmark, heading, text].into_iter().flatten());
        }
        if let Some(rule) = &mut issue.color_rule {
            self.all(Place::Selector, &mut rule.selector);
            self.one(Place::Prose, &mut rule.declaration);
        }
        for check in issue.remediation.iter_mut().flat_map(|fix| [&mut fix.any, &mut fix.all, &mut fix.none]).flatten()
        {
            self.one(Place::Prose, &mut check.message);
            if let (Some(_), Ok(mut data)) = (&self.search, serde_json::from_str(&check.data)) {
                self.json(Place::Text, &mut data);
                check.data = data.to_string();
            }
            for node in &mut check.related_nodes {
                self.all(Place::Selector, &mut node.target);
                self.one(Place::Markup, &mut node.html);
            }
        }
    }

    fn gaps(&self, gaps: &mut [Gap]) {
        for gap in gaps {
            self.text(&mut gap.message);
            self.all(Place::Selector, &mut gap.selector);
        }
    }

    fn observation(&self, observation: &mut Observation) {
        observation.findings.iter_mut().for_each(|finding| self.issue(finding));
        for frame in &mut observation.frames {
            self.all(Place::Selector, &mut frame.selector);
            for item in frame.listings.iter_mut().flat_map(|listing| &mut listing.items) {
                self.all(Place::Selector, &mut item.selector);
                self.one(Place::Markup, &mut item.html);
                self.facts(&mut item.facts);
            }
        }
    }

    fn facts(&self, facts: &mut BTreeMap<String, String>) {
        facts.iter_mut().for_each(|(name, text)| self.field(place_of(name), text));
    }

    fn field(&self, place: Place, text: &mut String) {
        self.one(if place == Place::Text && place::is_address(text) { Place::Address } else { place }, text);
    }

    pub fn failure(&self, failure: &mut Failure) {
        self.all(Place::Address, &mut failure.url);
        self.text(&mut failure.message);
    }

    pub fn text(&self, text: &mut String) {
        self.one(Place::Text, text);
    }

    pub fn address(&self, address: &mut String) {
        self.one(Place::Address, address);
    }

    fn json(&self, place: Place, value: &mut Value) {
        match value {
            _ if self.search.is_none() && !self.is_for_audit => {}
            Value::String(text) => self.field(place, text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(place, item)),
            Value::Object(fields) => fields.iter_mut().for_each(|(key, value)| self.json(place_of(key), value)),
            _ => {}
        }
    }

    fn all<'a>(&self, place: Place, texts: impl IntoIterator<Item = &'a mut String>) {
        texts.into_iter().for_each(|text| self.one(place, text));
    }

    fn one(&self, place: Place, text: &mut String) {
        if self.is_for_audit && place == Place::Markup {
            *text = unseen::without_unseen(text);
        }
        let mut found = self.search.as_ref().map(|search| search.find(text)).unwrap_or_default();
        if found.is_empty() {
            return;
        }
        let content = place.content(text);
        let is_in_content = |start: usize| {
            let next = content.partition_point(|part| part.end <= start);
            content.get(next).is_some_and(|part| part.contains(&start))
        };
        found.retain(|echo| !echo.may_be_coincidence || is_in_content(echo.span.start));
        found.sort_by_key(|echo| echo.span.start);
        let (mut clean, mut copied) = (String::new(), 0);
        for echo in found {
            if echo.span.start >= copied {
                clean += &text[copied..echo.span.start];
                clean += REDACTED;
            }
            copied = copied.max(echo.span.end);
        }
        *text = clean + &text[copied..];
    }
}

#[cfg(test)]
mod tests;
