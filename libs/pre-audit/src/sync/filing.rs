//! Which page each fault is filed on. An element at fault on several pages goes once to the transverse page.

use std::collections::{BTreeMap, HashSet};

use a11yfarm_rgaa::CriterionId;
use a11yfarm_rgaa::judge::{Fault, Item, PageAudit};

use crate::{facts, words};

/// A scanned page, and its index in the pre-audit.
pub type Source<'a> = (usize, &'a PageAudit);

/// A fault as one item will tell it.
pub struct Filing<'a> {
    pub fault: &'a Fault,
    /// Those that have it.
    pub pages: Vec<Source<'a>>,
    pub elements: Vec<Quoted<'a>>,
    /// How many elements were only counted.
    pub omitted: usize,
}

pub struct Quoted<'a> {
    pub item: &'a Item,
    /// The page that it is quoted from.
    pub source: Source<'a>,
    /// Those that have it.
    pub pages: Vec<Source<'a>>,
}

pub fn faults(page: &PageAudit, criterion: CriterionId) -> impl Iterator<Item = &Fault> {
    page.criteria.iter().filter(move |verdict| verdict.id == criterion).flat_map(|verdict| &verdict.faults)
}

/// The same for one kind of fault on every page and in every run.
pub fn key(fault: &Fault) -> String {
    words::short_hash(format!("{} {}", fault.test, fault.check), 6)
}

/// The root's markup varies with the page, while what it lacks comes from the template.
pub fn is_root(item: &Item) -> bool {
    matches!(&item.selector[..], [root] if ["html", ":root", "body"].contains(&root.as_str()))
}

/// The same for one element on every page. Around the content, its selector may count what the page has before it.
fn identity(item: &Item) -> (String, &str) {
    match item.fact("zone") {
        _ if is_root(item) => (words::selector(&item.selector), ""),
        zone if facts::is_around_content(item) => (zone.to_owned(), &item.html),
        _ => (words::selector(&item.selector), &item.html),
    }
}

/// The faults on this criterion that two of these pages at least have in common.
pub fn common<'a>(pages: &[Source<'a>], criterion: CriterionId) -> Vec<Filing<'a>> {
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for &source in pages {
        faults(source.1, criterion)
            .for_each(|fault| by_kind.entry((&fault.test, &fault.check)).or_default().push((source, fault)));
    }
    by_kind.into_values().filter_map(|found| shared(&found)).collect()
}

fn shared<'a>(found: &[(Source<'a>, &'a Fault)]) -> Option<Filing<'a>> {
    let sets: Vec<HashSet<_>> = found.iter().map(|(_, fault)| fault.elements.iter().map(identity).collect()).collect();
    let having = |item: &Item| {
        let identity = identity(item);
        Vec::from_iter(
            found.iter().zip(&sets).filter(|(_, set)| set.contains(&identity)).map(|((source, _), _)| *source),
        )
    };
    let mut elements = Vec::new();
    for (source, fault) in found {
        for item in &fault.elements {
            let pages = having(item);
            // What a public page also shows needs no stripping.
            let is_quoted_here =
                pages.iter().min_by_key(|(_, page)| page.logged_in).is_some_and(|best| best.0 == source.0);
            elements.extend((pages.len() > 1 && is_quoted_here).then_some(Quoted { item, source: *source, pages }));
        }
    }
    let has_it = |(source, fault): &&(Source, &Fault)| match &elements[..] {
        [] => fault.elements.is_empty(),
        elements => elements.iter().any(|quoted| quoted.pages.iter().any(|(page, _)| *page == source.0)),
    };
    let pages: Vec<_> = found.iter().filter(has_it).map(|(source, _)| *source).collect();
    (pages.len() > 1).then(|| Filing { fault: found[0].1, pages, elements, omitted: 0 })
}

/// Whether these filings hold that element or, with none, that fault of a whole page.
pub fn holds(filings: &[Filing], fault: &Fault, item: Option<&Item>) -> bool {
    let mut of_kind = filings.iter().filter(|it| (&it.fault.test, &it.fault.check) == (&fault.test, &fault.check));
    of_kind.any(|filing| match item {
        Some(item) => filing
            .elements
            .iter()
            .any(|it| (it.item.html == item.html || is_root(item)) && identity(it.item) == identity(item)),
        None => filing.elements.is_empty(),
    })
}

/// What is left to file on the page itself.
pub fn own<'a>(
    source: Source<'a>,
    criterion: CriterionId,
    is_transverse: impl Fn(&Fault, Option<&Item>) -> bool,
) -> Vec<Filing<'a>> {
    let filing = |fault: &'a Fault| {
        let left = fault.elements.iter().filter(|item| !is_transverse(fault, Some(item)));
        let elements: Vec<_> = left.map(|item| Quoted { item, source, pages: vec![source] }).collect();
        let is_left =
            if fault.elements.is_empty() { !is_transverse(fault, None) } else { elements.len() + fault.omitted > 0 };
        is_left.then_some(Filing { fault, pages: vec![source], elements, omitted: fault.omitted })
    };
    faults(source.1, criterion).filter_map(filing).collect()
}

/// Every fault of a sample, each where it is filed.
pub fn all<'a>(pages: &[Source<'a>], criterion: CriterionId, is_whole: bool) -> Vec<Filing<'a>> {
    let common = if is_whole { common(pages, criterion) } else { Vec::new() };
    let own: Vec<_> =
        pages.iter().flat_map(|page| own(*page, criterion, |fault, item| holds(&common, fault, item))).collect();
    common.into_iter().chain(own).collect()
}
