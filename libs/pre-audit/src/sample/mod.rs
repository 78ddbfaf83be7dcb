//! Proposes the sample of an audit from a crawl: the mandatory pages, a page for each template, form, kind of content
//! and kind of document, and a tenth more at random.

mod purpose;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use a11yfarm_proto::Sketch;
use a11yfarm_rgaa::{Locale, revision};
use a11yfarm_site::{is_same_site, not_a_page, page_key};
use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use crate::words::{self, one_line};
use purpose::Purpose;

/// Of their structures, from which two pages are of one template.
const ALIKE: f64 = 0.6;
/// So that an audit takes the sample, with its random tenth.
const MAX_CHOSEN: usize = 40;
const MAX_DOCUMENTS: usize = 50;

/// A page that the crawl reached. The first is its start.
pub struct Crawled {
    pub url: Url,
    pub title: String,
    pub heading: String,
    pub sketch: Sketch,
}

/// `audit --urls` takes it as it is.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sample {
    pub rgaa: String,
    pub pages: Vec<Chosen>,
    /// The mandatory pages that the crawl did not find. The RGAA asks for them where they exist.
    pub absent: Vec<String>,
    pub documents: Vec<Document>,
    pub crawled: usize,
    pub messages: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Chosen {
    pub name: String,
    pub url: String,
    pub reason: String,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    pub name: String,
    pub url: String,
    pub offered_on: String,
    /// Whether that page is in the sample, whose audit then examines the document.
    pub is_in_sample: bool,
}

struct Chooser<'a> {
    pages: &'a [Crawled],
    locale: Locale,
    /// Each page by its place in the crawl, with the name of its purpose if it has one, and its reasons.
    chosen: Vec<(usize, Option<&'static str>, Vec<String>)>,
    /// The reasons for which no room was left.
    left_out: usize,
}

fn likeness(one: &Sketch, other: &Sketch) -> f64 {
    let (one, other): (HashSet<_>, HashSet<_>) = (one.structure.iter().collect(), other.structure.iter().collect());
    match one.union(&other).count() {
        0 => 1.0,
        all => one.intersection(&other).count() as f64 / all as f64,
    }
}

impl Crawled {
    /// Each of the site's documents that it links to, with the link's name.
    fn documents(&self) -> impl Iterator<Item = (Url, &str)> {
        let links = self.sketch.links.iter().filter_map(|link| Some((Url::parse(&link.url).ok()?, link.name.as_str())));
        links.filter(|(url, _)| not_a_page(url).is_some_and(|kind| kind.ends_with("document")))
    }

    fn last_segment(&self) -> &str {
        let segment =
            self.url.path().trim_end_matches("index.html").trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        segment.split('.').next().unwrap_or_default()
    }
}

impl Chooser<'_> {
    fn has(&self, page: usize) -> bool {
        self.chosen.iter().any(|(chosen, ..)| *chosen == page)
    }

    /// A page that is in the sample already serves first.
    fn take_one(&mut self, among: &[usize], name: Option<&'static str>, reason: String) {
        let has_room = self.chosen.len() < MAX_CHOSEN;
        match (self.chosen.iter_mut().find(|(chosen, ..)| among.contains(chosen)), among.first()) {
            (Some((_, _, reasons)), _) => reasons.extend((!reasons.contains(&reason)).then_some(reason)),
            (None, Some(page)) if has_room => self.chosen.push((*page, name, vec![reason])),
            (None, Some(_)) => self.left_out += 1,
            (None, None) => {}
        }
    }

    fn having(&self, holds: impl Fn(&Crawled) -> bool) -> Vec<usize> {
        (0..self.pages.len()).filter(|page| holds(&self.pages[*page])).collect()
    }

    /// By the page's own heading, title or address, else by the links that lead to it.
    fn find(&self, purpose: Purpose) -> Option<usize> {
        let links =
            || self.pages.iter().flat_map(|page| &page.sketch.links).filter(|link| purpose.is_named_by(&link.name));
        let targets: HashSet<_> =
            links().filter_map(|link| Url::parse(&link.url).ok()).map(|url| page_key(&url)).collect();
        let score = |page: &Crawled| {
            let title = page.title.split(['|', '–', '—', '·', ':']).flat_map(|part| part.split(" - "));
            let own = title
                .chain([page.heading.as_str(), page.last_segment()])
                .filter(|name| purpose.is_named_by(name))
                .count();
            let asks_password = purpose == Purpose::Login && page.sketch.has_password;
            own + 2 * usize::from(targets.contains(&page_key(&page.url))) + usize::from(asks_password)
        };
        // A link to an anchor of the home page does not make that page the contact page.
        let scores = self.pages.iter().enumerate().skip(usize::from(purpose != Purpose::Login));
        scores
            .map(|(place, page)| (place, score(page)))
            .filter(|(_, score)| *score > 0)
            .rev()
            .max_by_key(|(_, score)| *score)
            .map(|(place, _)| place)
    }

    /// The names of those that are absent.
    fn mandatory(&mut self) -> Vec<String> {
        let (locale, mut absent) = (self.locale, Vec::new());
        let reason = |name: &str| {
            format!(
                "{}{} {}",
                locale.pick("Page obligatoire", "Mandatory page"),
                words::colon(locale),
                name.to_lowercase()
            )
        };
        let home = locale.pick("Accueil", "Home");
        self.take_one(&[0], Some(home), reason(home));
        for purpose in Purpose::ALL {
            let name = purpose.name(locale);
            let mut links =
                self.pages.iter().flat_map(|page| &page.sketch.links).filter(|link| link.url.starts_with("http"));
            match (self.find(purpose), links.find(|link| purpose.is_named_by(&link.name))) {
                (Some(page), _) => self.take_one(&[page], Some(name), reason(name)),
                (None, Some(link)) => absent.push(format!(
                    "{name} ({} {})",
                    locale.pick("un lien non suivi mène à", "a link that was not followed leads to"),
                    link.url
                )),
                (None, None) => absent.push(name.to_owned()),
            }
        }
        absent
    }

    /// The most used first.
    fn templates(&mut self) {
        let mut templates: Vec<Vec<usize>> = Vec::new();
        for (place, page) in self.pages.iter().enumerate() {
            match templates.iter_mut().find(|pages| likeness(&self.pages[pages[0]].sketch, &page.sketch) >= ALIKE) {
                Some(pages) => pages.push(place),
                None => templates.push(vec![place]),
            }
        }
        templates.sort_by_key(|pages| std::cmp::Reverse(pages.len()));
        for pages in templates {
            let count = words::counted(pages.len(), "page", "page", self.locale);
            self.take_one(
                &pages,
                None,
                self.locale.pick(format!("Gabarit de {count}"), format!("Template of {count}")),
            );
        }
    }

    fn processes(&mut self) {
        let forms: BTreeSet<_> = self.pages.iter().flat_map(|page| &page.sketch.forms).collect();
        let reason = self.locale.pick(
            "Formulaire\u{a0}: s’il ouvre un processus, ajoutez ses étapes suivantes",
            "Form: if it starts a process, add its later steps",
        );
        for form in forms {
            self.take_one(&self.having(|page| page.sketch.forms.contains(form)), None, reason.to_owned());
        }
    }

    fn contents(&mut self) {
        for (kind, fr, en) in [("table", "Tableau", "Table"), ("media", "Média", "Media"), ("frame", "Cadre", "Frame")]
        {
            let having = self.having(|page| page.sketch.contents.iter().any(|own| own == kind));
            self.take_one(&having, None, self.locale.pick(fr, en).to_owned());
        }
        let extension = |url: &Url| url.path().rsplit('.').next().unwrap_or_default().to_uppercase();
        let kinds: BTreeSet<_> =
            self.pages.iter().flat_map(Crawled::documents).map(|(url, _)| extension(&url)).collect();
        for kind in kinds {
            let having = self.having(|page| page.documents().any(|(url, _)| extension(&url) == kind));
            self.take_one(&having, None, self.locale.pick(format!("Document {kind}"), format!("{kind} document")));
        }
    }

    /// Drawn by a digest of each path, so that the same site gives the same sample.
    fn random_tenth(&mut self) {
        let mut rest: Vec<_> = (0..self.pages.len()).filter(|page| !self.has(*page)).collect();
        rest.sort_by_cached_key(|page| words::short_hash(&self.pages[*page].url[url::Position::BeforePath..], 8));
        rest.truncate(self.chosen.len().div_ceil(10));
        let reason = self.locale.pick("Tirée au hasard", "Drawn at random");
        self.chosen.extend(rest.into_iter().map(|page| (page, None, vec![reason.to_owned()])));
    }

    fn documents(&self) -> Vec<Document> {
        let mut documents = BTreeMap::new();
        let (sampled, others): (Vec<_>, Vec<_>) = (0..self.pages.len()).partition(|page| self.has(*page));
        for place in sampled.into_iter().chain(others) {
            let page = &self.pages[place];
            for (url, name) in page.documents().filter(|(url, _)| self.has(place) || is_same_site(url, &page.url)) {
                let (name, offered_on) = (one_line(name, 80), page.url.to_string());
                documents.entry(url.clone()).or_insert(Document {
                    name,
                    url: url.into(),
                    offered_on,
                    is_in_sample: self.has(place),
                });
            }
        }
        let mut documents: Vec<_> = documents.into_values().collect();
        documents.sort_by_key(|document| !document.is_in_sample);
        documents
    }
}

/// `pages` must not be empty.
pub fn propose(pages: &[Crawled], locale: Locale) -> Sample {
    let mut chooser = Chooser { pages, locale, chosen: Vec::new(), left_out: 0 };
    let absent = chooser.mandatory();
    chooser.processes();
    chooser.contents();
    chooser.templates();
    chooser.random_tenth();
    let mut names = HashSet::new();
    let chosen = chooser.chosen.iter().map(|(place, name, reasons)| {
        let page = &pages[*place];
        let candidates = [name.unwrap_or_default(), page.heading.trim(), page.title.trim(), page.url.path()];
        let name = candidates
            .into_iter()
            .map(|name| one_line(name, 80))
            .find(|name| !name.is_empty() && names.insert(name.clone()));
        Chosen {
            name: name.unwrap_or_else(|| page.url.to_string()),
            url: page.url.to_string(),
            reason: reasons.join(". ") + ".",
        }
    });
    let (mut documents, mut messages) = (chooser.documents(), Vec::new());
    if let more @ 1.. = documents.len().saturating_sub(MAX_DOCUMENTS) {
        documents.truncate(MAX_DOCUMENTS);
        messages.push(locale.pick(
            format!("{more} autres documents ne sont pas listés."),
            format!("{more} more documents are not listed."),
        ));
    }
    if let more @ 1.. = chooser.left_out {
        messages.push(locale.pick(
            format!("L’échantillon est plein\u{a0}: {more} gabarits ou formulaires, les plus rares, n’y sont pas."),
            format!("The sample is full: {more} templates or forms, the rarest, are not in it."),
        ));
    }
    Sample { rgaa: revision().to_owned(), pages: chosen.collect(), absent, documents, crawled: pages.len(), messages }
}
