//! One title on many pages, which no page shows by itself.

use std::collections::{BTreeMap, BTreeSet};

use a11yfarm_proto::{Issue, Locale, NoPicture};
use a11yfarm_rules::rule;
use ring::digest::{SHA256, digest};

use crate::{
    Options, Page,
    identity::route_of,
    matching::{markup::without_digits, shared::Family},
    words::one_line,
};

pub const RULE: &str = "advanced/title-repeated";
/// Two may be the steps of one task.
const MANY: usize = 3;

#[derive(Default)]
pub struct Titles(BTreeMap<String, Uses>);

#[derive(Default)]
struct Uses {
    /// Paths, of which a route's count as one.
    places: BTreeSet<String>,
    /// Main headings, without their numbers.
    subjects: BTreeSet<String>,
}

/// None unless the whole page was scanned as it opens.
fn title_of(page: &Page) -> Option<&String> {
    let is_whole = page.error.is_none() && page.selector.is_empty() && page.http_status < Some(400);
    page.title.as_ref().filter(|title| is_whole && !title.trim().is_empty())
}

fn subject_of(page: &Page) -> Option<String> {
    Some(without_digits(page.heading.as_ref()?).trim().to_lowercase()).filter(|subject| !subject.is_empty())
}

impl Titles {
    pub fn add(&mut self, page: &Page) {
        let Some(title) = title_of(page) else { return };
        let uses = self.0.entry(title.clone()).or_default();
        uses.places.insert(match Family::of(&page.page_url) {
            Some(Family::Route(route)) => route,
            _ => route_of(&page.page_url).split('?').next().unwrap_or_default().trim_end_matches('/').to_owned(),
        });
        uses.subjects.extend(subject_of(page));
    }

    /// Only headings show that the pages are on different subjects. Without them, it is for a person to judge.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter(|(_, uses)| uses.places.len() >= MANY).map(|(title, uses)| {
            let (count, title) = (uses.places.len(), one_line(title, 100));
            format!("{count} pages have the same title, \"{title}\". Each page's title should name its own subject (WCAG 2.4.2).")
        })
    }

    pub fn finding(&self, page: &Page, options: &Options, created_at: &str) -> Option<Issue> {
        let (title, rule) = (title_of(page)?, rule(RULE)?);
        let uses = self.0.get(title)?;
        let is_shared = uses.places.len() >= MANY && uses.subjects.len() >= MANY;
        let names_subject = title.to_lowercase().contains(&page.heading.as_ref()?.to_lowercase());
        let locale = Locale::or_english(options.locale.as_deref());
        (is_shared && !names_subject && options.runs(rule)).then(|| Issue {
            rule: RULE.into(),
            description: rule.description().get(locale).into(),
            help_text: rule.help.get(locale).into(),
            help_url: rule.help_url(None),
            tags: rule.tags(),
            source: maud::html! { title { (title) } }.into_string(),
            summary: rule.messages["shared"].text.get(locale).replace("{title}", title),
            selector: vec!["head > title".into()],
            impact: Some(rule.impact.to_string()),
            is_advanced: true,
            confidence: Some(0.9),
            created_at: created_at.into(),
            fingerprint: hex::encode(&digest(&SHA256, RULE.as_bytes()).as_ref()[..8]),
            no_picture: Some(NoPicture::WholePage.into()),
            ..Issue::default()
        })
    }
}
