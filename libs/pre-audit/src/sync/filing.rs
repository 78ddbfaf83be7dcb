//! Which page each fault is filed on. An element at fault on every page goes once to the transverse page.

use a11yfarm_rgaa::CriterionId;
use a11yfarm_rgaa::judge::{Fault, Item, PageAudit};

use crate::words;

/// In one item, which keeps a result far below Ara's limit on a request.
const MAX_ELEMENTS: usize = 50;

/// A scanned page, and its index in the pre-audit.
pub type Source<'a> = (usize, &'a PageAudit);

/// A fault as one item will tell it.
pub struct Filing<'a> {
    /// The page that it quotes.
    pub source: Source<'a>,
    pub fault: &'a Fault,
    pub elements: Vec<&'a Item>,
    /// How many elements are not listed.
    pub omitted: usize,
}

pub fn faults(page: &PageAudit, criterion: CriterionId) -> impl Iterator<Item = &Fault> {
    page.criteria.iter().filter(move |verdict| verdict.id == criterion).flat_map(|verdict| &verdict.faults)
}

/// The same for one kind of fault on every page and in every run.
pub fn key(fault: &Fault) -> String {
    words::short_hash(format!("{} {}", fault.test, fault.check), 6)
}

fn same_kind(a: &Fault, b: &Fault) -> bool {
    (&a.test, &a.check) == (&b.test, &b.check)
}

/// The root's markup varies with the page, while what it lacks comes from the template.
pub fn is_root(item: &Item) -> bool {
    matches!(&item.selector[..], [root] if ["html", ":root", "body"].contains(&root.as_str()))
}

fn same_element(a: &Item, b: &Item) -> bool {
    a.selector == b.selector && (a.html == b.html || is_root(a))
}

/// The faults on this criterion that all these pages have, if they are at least two.
pub fn common<'a>(pages: &[Source<'a>], criterion: CriterionId) -> Vec<Filing<'a>> {
    // What a public page also shows needs no stripping.
    let source = pages.iter().min_by_key(|(_, page)| page.logged_in).filter(|_| pages.len() > 1);
    let Some(&source) = source else { return Vec::new() };
    let filing = |fault: &'a Fault| {
        let everywhere = |has: &dyn Fn(&Fault) -> bool| {
            pages.iter().all(|(_, page)| faults(page, criterion).any(|other| same_kind(fault, other) && has(other)))
        };
        let is_common = |item: &&Item| everywhere(&|other| other.elements.iter().any(|it| same_element(item, it)));
        let elements: Vec<_> = fault.elements.iter().filter(is_common).take(MAX_ELEMENTS).collect();
        let applies = !elements.is_empty() || everywhere(&|other| other.elements.is_empty());
        applies.then_some(Filing { source, fault, elements, omitted: 0 })
    };
    faults(source.1, criterion).filter_map(filing).collect()
}

/// Whether these filings hold that element or, with none, that fault of a whole page.
pub fn holds(filings: &[Filing], fault: &Fault, item: Option<&Item>) -> bool {
    filings.iter().filter(|filing| same_kind(filing.fault, fault)).any(|filing| match item {
        Some(item) => filing.elements.iter().any(|it| same_element(item, it)),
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
        let mut elements: Vec<_> = fault.elements.iter().filter(|item| !is_transverse(fault, Some(item))).collect();
        let omitted = fault.omitted + elements.len().saturating_sub(MAX_ELEMENTS);
        elements.truncate(MAX_ELEMENTS);
        let is_left =
            if fault.elements.is_empty() { !is_transverse(fault, None) } else { elements.len() + omitted > 0 };
        is_left.then_some(Filing { source, fault, elements, omitted })
    };
    faults(source.1, criterion).filter_map(filing).collect()
}
