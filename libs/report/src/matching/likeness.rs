//! Whether a finding and an earlier one can be the same fault of the same element, and how alike they are.

use std::collections::{BTreeSet, HashMap};

use a11yfarm_proto::Position;

use super::traits::Traits;
use crate::states::component_of;

/// The texts that the page has only once, each with its place in the reading order.
#[derive(Default)]
pub struct Texts(HashMap<u32, usize>);

/// What the texts that were around an element say of a finding now.
#[derive(PartialEq)]
enum Neighbours {
    Same,
    /// They are still on the page, and the finding is not among them.
    Elsewhere,
    Unknown,
}

impl Texts {
    pub fn new(digests: &[u32]) -> Self {
        Self(digests.iter().copied().zip(0..).collect())
    }

    fn place(&self, text: Option<u32>) -> Option<usize> {
        self.0.get(&text?).copied()
    }

    /// Whether any of the texts in or around an element has left the page.
    pub fn lacks_any(&self, old: &Position) -> bool {
        [old.text_before, old.text_inside, old.text_after].iter().flatten().any(|text| !self.0.contains_key(text))
    }

    fn neighbours(&self, old: &Position, new: &Position) -> Neighbours {
        let start = if new.text_before.is_some() { self.place(new.text_before).map(|at| at + 1) } else { Some(0) };
        let end = if new.text_after.is_some() { self.place(new.text_after) } else { Some(usize::MAX) };
        let span = start.zip(end);
        if let Some(((start, end), inside)) = span.zip(self.place(old.text_inside)) {
            return if (start..end).contains(&inside) { Neighbours::Same } else { Neighbours::Elsewhere };
        }
        if is_shared(old.text_before, new.text_before) || is_shared(old.text_after, new.text_after) {
            return Neighbours::Same;
        }
        let (before, after) = (self.place(old.text_before), self.place(old.text_after));
        let have_swapped = before.zip(after).is_some_and(|(before, after)| before > after);
        let is_outside =
            span.is_some_and(|(start, end)| before.is_some_and(|it| it >= end) || after.is_some_and(|it| it < start));
        // Texts may also have moved around an element that has not.
        let has_stayed = (&old.lineage, &old.ranks) == (&new.lineage, &new.ranks);
        if is_outside && !have_swapped && !has_stayed { Neighbours::Elsewhere } else { Neighbours::Unknown }
    }
}

fn is_shared<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.is_some() && one == other
}

/// From 0 to 1.
fn overlap(one: &BTreeSet<u64>, other: &BTreeSet<u64>) -> f64 {
    let shared = one.intersection(other).count();
    (shared + 1) as f64 / (one.len() + other.len() - shared + 1) as f64
}

/// How many steps one has beyond the other. None unless it has all of the other's, in order.
fn surplus(one: &[&str], other: &[&str]) -> Option<usize> {
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    let mut rest = long.iter();
    short.iter().all(|step| rest.any(|it| it == step)).then_some(long.len() - short.len())
}

pub fn may_be_same(old: &Traits, new: &Traits, texts: &Texts) -> bool {
    let (Some(was), Some(is)) = (old.position(), new.position()) else { return is_alike_without_place(old, new) };
    let has_same_text = !old.markup.text.is_empty() && old.markup.text == new.markup.text;
    // The data decides which rows of a list have a fault, and what they show.
    let follows_data =
        old.kind.is_some() && new.kind.is_some() && (old.is_in_table() || old.likes > 1 || has_same_text);
    let neighbours = match texts.neighbours(was, is) {
        Neighbours::Elsewhere if !follows_data => return false,
        neighbours => neighbours,
    };
    // A fix to another fault may turn a div into a button, or an h4 into an h3.
    let is_same_kind = old.markup.tag == new.markup.tag
        || has_same_text
        || is_shared(was.text_inside, is.text_inside)
        || (old.names.agree(&new.names) && neighbours == Neighbours::Same);
    let is_other_field = old.names.field.is_some() && new.names.field.is_some() && old.names.field != new.names.field;
    // An image that has taken another's place has its fault too. One beside it has its own.
    let has_same_rank = was.ranks.iter().take(2).eq(is.ranks.iter().take(2));
    let is_a_neighbour = old.names.conflict(&new.names)
        && !has_same_rank
        && !follows_data
        && !is_shared(was.text_inside, is.text_inside);
    let is_other_code = files(old, new).is_some_and(|(old, new)| old != new) && neighbours != Neighbours::Same;
    if !is_same_kind || (is_other_field && !old.is_in_table()) || is_a_neighbour || is_other_code {
        return false;
    }
    match surplus(&old.skeleton, &new.skeleton) {
        Some(0) => {
            let is_in_like_list =
                was.item.is_some() == is.item.is_some() || overlap(&old.outer_words, &new.outer_words) > 0.7;
            neighbours == Neighbours::Same || is_in_like_list
        }
        // A fix may also put a landmark or a list around it, but a twin may lie just beside it.
        Some(1..=2) => {
            let is_recognised =
                has_same_text || old.names.agree(&new.names) || is_shared(old.text_near(), new.text_near());
            is_recognised && neighbours != Neighbours::Elsewhere
        }
        _ => false,
    }
}

/// Where their components are written, if that is known of both.
fn files<'a>(old: &Traits<'a>, new: &Traits<'a>) -> Option<(&'a String, &'a String)> {
    let file = |traits: &Traits<'a>| Some(&traits.finding.location.as_ref().filter(|it| it.component.is_some())?.file);
    file(old).zip(file(new))
}

/// For a finding whose place was not recorded.
fn is_alike_without_place(old: &Traits, new: &Traits) -> bool {
    if old.finding.fingerprint == new.finding.fingerprint {
        return true;
    }
    let has_same_selector = old.finding.selector == new.finding.selector;
    let is_listed = new.kind.is_some() && old.markup.shape() == new.markup.shape();
    let has_same_content = old.markup.text == new.markup.text && old.markup.shape() == new.markup.shape();
    let is_named_alike =
        !old.names.conflict(&new.names) || (is_listed && new.likes > 1 && old.names.field == new.names.field);
    old.markup.tag == new.markup.tag && is_named_alike && (has_same_selector || has_same_content || is_listed)
}

/// Only the order of these matters.
pub fn score(old: &Traits, new: &Traits) -> f64 {
    let (was, is) = (old.finding, new.finding);
    let heading = |traits: &Traits| traits.finding.context.as_ref().and_then(|context| context.heading.clone());
    let mut signs = vec![
        (4.0, component_of(&was.state) == component_of(&is.state)),
        (3.0, was.source == is.source),
        (3.0, old.names.agree(&new.names)),
        (3.0, is_shared(old.text_near(), new.text_near())),
        (3.0, files(old, new).is_some() && was.location == is.location),
        (2.0, old.landmark() == new.landmark()),
        (2.0, was.selector == is.selector),
        (1.0, heading(old) == heading(new)),
        (0.5, was.fingerprint == is.fingerprint),
    ];
    let mut score = 4.0 * overlap(&old.words, &new.words) + 4.0 * overlap(&old.outer_words, &new.outer_words);
    if let Some((was, is)) = old.position().zip(new.position()) {
        signs.extend([
            (6.0, is_shared(was.text_inside, is.text_inside)),
            (3.0, was.text_before == is.text_before),
            (3.0, was.text_after == is.text_after),
        ]);
        let same_ranks = was.ranks.iter().zip(&is.ranks).filter(|(was, is)| was == is).count();
        score += 3.0 * same_ranks as f64 / was.ranks.len().max(1) as f64;
    }
    score + signs.iter().filter(|(_, holds)| *holds).map(|(weight, _)| weight).sum::<f64>()
}
