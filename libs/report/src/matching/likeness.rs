//! Whether a finding and an earlier one can be the same fault of the same element, and how alike they are.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use a11yfarm_proto::Position;

use super::traits::{Traits, stems};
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

    fn place(&self, text: &u32) -> Option<usize> {
        self.0.get(text).copied()
    }

    /// Whether any of the texts in or next to an element has left the page.
    pub fn lacks_any(&self, old: &Position) -> bool {
        let nearest = [old.texts_before.first(), old.text_inside.as_ref(), old.texts_after.first()];
        nearest.into_iter().flatten().any(|text| !self.0.contains_key(text))
    }

    /// The places of the texts that an element holds. None if its neighbours are not among the page's.
    fn span(&self, position: &Position) -> Option<Range<usize>> {
        let start = position.texts_before.first().map_or(Some(0), |text| Some(self.place(text)? + 1))?;
        Some(start..position.texts_after.first().map_or(Some(usize::MAX), |text| self.place(text))?)
    }

    fn neighbours(&self, old: &Position, new: &Position) -> Neighbours {
        // Texts may also have moved around an element that has not.
        let moved = || {
            if old.ranks == new.ranks && stems(old) == stems(new) { Neighbours::Unknown } else { Neighbours::Elsewhere }
        };
        let span = self.span(new);
        if let Some((span, inside)) = span.as_ref().zip(old.text_inside.and_then(|text| self.place(&text))) {
            return if span.contains(&inside) { Neighbours::Same } else { moved() };
        }
        if is_shared(old.texts_before.first(), new.texts_before.first())
            || is_shared(old.texts_after.first(), new.texts_after.first())
        {
            return Neighbours::Same;
        }
        let [before, after] =
            [&old.texts_before, &old.texts_after].map(|texts| texts.iter().find_map(|it| self.place(it)));
        let have_swapped = before.zip(after).is_some_and(|(before, after)| before > after);
        let is_outside =
            span.is_some_and(|span| before.is_some_and(|it| it >= span.end) || after.is_some_and(|it| it < span.start));
        if is_outside && !have_swapped { moved() } else { Neighbours::Unknown }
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
    let neighbours = texts.neighbours(was, is);
    let has_same_text = (!old.markup.text.is_empty() && old.markup.text == new.markup.text)
        || is_shared(was.text_inside, is.text_inside);
    // The data decides which rows of a list have a fault, and what they show.
    let is_listed = old.kind.is_some() && new.kind.is_some() && old.colours == new.colours;
    let follows_data = is_listed && (old.is_in_table() || old.likes > 1 || has_same_text);
    if neighbours == Neighbours::Elsewhere && !(follows_data && is_in_same_list(old, new)) {
        return false;
    }

    // A fix to another fault may turn a div into a button, or an h4 into an h3.
    let is_named_there = old.names.agree(&new.names) && neighbours == Neighbours::Same;
    let is_styled_there = old.markup.shares_a_class_with(&new.markup)
        && neighbours != Neighbours::Elsewhere
        && old.colours == new.colours
        && !old.colours.is_empty();
    let is_other_tag = old.markup.tag != new.markup.tag && !has_same_text && !is_named_there && !is_styled_there;
    let is_other_field = old.names.field.is_some() && new.names.field.is_some() && old.names.field != new.names.field;
    let is_other_code = files(old, new).is_some_and(|(old, new)| old != new) && neighbours != Neighbours::Same;
    // An image that has taken another's place has its fault too. One beside it has its own.
    let has_taken_its_place = was.ranks.iter().take(2).eq(is.ranks.iter().take(2));
    let is_renamed = old.names.conflict(&new.names)
        && (!follows_data || old.markup.is_other_button_than(&new.markup))
        && !is_shared(was.text_inside, is.text_inside);
    let is_restyled = old.markup.shares_no_class_with(&new.markup) && !has_same_text && !is_named_there;
    let is_a_neighbour = (is_renamed && !has_taken_its_place) || (is_restyled && was.ranks != is.ranks);
    if is_other_tag
        || (is_other_field && !(follows_data && old.purpose() == new.purpose()))
        || is_other_code
        || is_a_neighbour
    {
        return false;
    }

    match surplus(&old.skeleton, &new.skeleton) {
        Some(0) => {
            let is_in_like_list =
                was.item.is_some() == is.item.is_some() || overlap(&old.outer_words, &new.outer_words) > 0.7;
            neighbours == Neighbours::Same
                || was.ranks == is.ranks
                || (is_in_like_list && (has_same_text || new.has_parent_of(old)))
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

fn is_in_same_list(old: &Traits, new: &Traits) -> bool {
    let ranks =
        |traits: &Traits| traits.position().and_then(|it| Some(it.ranks.get(it.item? as usize + 1..)?.to_vec()));
    ranks(old) == ranks(new) || (old.heading() == new.heading() && old.stems() == new.stems())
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
    let has_same_content = old.markup.text == new.markup.text && !old.markup.shares_no_class_with(&new.markup);
    let is_named_alike =
        !old.names.conflict(&new.names) || (is_listed && new.likes > 1 && old.names.field == new.names.field);
    old.markup.tag == new.markup.tag && is_named_alike && (has_same_selector || has_same_content || is_listed)
}

/// Only the order of these matters.
pub fn score(old: &Traits, new: &Traits) -> f64 {
    let (was, is) = (old.finding, new.finding);
    let mut signs = vec![
        (4.0, component_of(&was.state) == component_of(&is.state)),
        (1.5, was.source == is.source),
        (6.0, old.colours == new.colours),
        (3.0, old.names.agree(&new.names)),
        (3.0, is_shared(old.text_near(), new.text_near())),
        (3.0, files(old, new).is_some() && was.location == is.location),
        (2.0, old.landmark() == new.landmark()),
        (2.0, was.selector == is.selector),
        (1.0, old.heading() == new.heading()),
        (0.5, was.fingerprint == is.fingerprint),
    ];
    let mut score = 4.0 * overlap(&old.words, &new.words) + 4.0 * overlap(&old.outer_words, &new.outer_words);
    if let Some((was, is)) = old.position().zip(new.position()) {
        signs.extend([
            (6.0, is_shared(was.text_inside, is.text_inside)),
            (3.0, was.texts_before.first() == is.texts_before.first()),
            (3.0, was.texts_after.first() == is.texts_after.first()),
            (3.0, was.ranks == is.ranks),
        ]);
        let same_ranks = was.ranks.iter().zip(&is.ranks).filter(|(was, is)| was == is).count();
        score += 3.0 * same_ranks as f64 / was.ranks.len().max(1) as f64;
    }
    score + signs.iter().filter(|(_, holds)| *holds).map(|(weight, _)| weight).sum::<f64>()
}
