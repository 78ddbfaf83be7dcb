//! Pairs the findings of a page with those that it had before, following each element through a change of text, data
//! or build. A fault that moves to another place cannot be told from a twin there, and so is new.

mod likeness;
pub mod markup;
pub mod shared;
pub mod traits;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use a11yfarm_rules::are_twins;
pub use likeness::Texts;
use likeness::{may_be_same, score};
pub use traits::Traits;
use traits::hash;

/// Each finding is compared with at most this many on either side of its own rank.
const REACH: usize = 150;

/// For each of `new`, its place in `old`.
pub fn pair(old: &[Traits], new: &[Traits], texts: &Texts) -> Vec<Option<usize>> {
    let mut pairs = pair_unchanged(old, new);
    let mut is_taken = vec![false; old.len()];
    pairs.iter().flatten().for_each(|place| is_taken[*place] = true);

    let olds = by_rule(old, |place| !is_taken[place]);
    let mut candidates = Vec::new();
    for (rule, news) in by_rule(new, |place| pairs[place].is_none()) {
        for (old_rule, olds) in olds.iter().filter(|(other, _)| **other == rule || are_twins(other, rule)) {
            for (rank, &is) in news.iter().enumerate() {
                let middle = rank * olds.len() / news.len();
                let near = &olds[middle.saturating_sub(REACH)..olds.len().min(middle + REACH)];
                let possible = near.iter().filter(|was| may_be_same(&old[**was], &new[is], texts));
                candidates.extend(possible.map(|&was| (*old_rule == rule, score(&old[was], &new[is]), was, is)));
            }
        }
    }
    candidates.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    // The findings of rows that have left must not excuse a second one in those that stay.
    let (row_of, mut in_rows) = (|place: usize| (new[place].kind, new[place].item()), HashMap::<_, usize>::new());
    (0..new.len())
        .filter(|place| pairs[*place].is_some())
        .for_each(|place| *in_rows.entry(row_of(place)).or_default() += 1);
    for (_, _, was, is) in candidates {
        let in_its_row = in_rows.entry(row_of(is)).or_default();
        let is_full = old[was].likes > 1 && new[is].kind.is_some() && *in_its_row >= old[was].most_in_a_row;
        if pairs[is].is_none() && !is_taken[was] && !is_full {
            (pairs[is], is_taken[was], *in_its_row) = (Some(was), true, *in_its_row + 1);
        }
    }
    pairs
}

/// Most findings are exactly as they were.
fn pair_unchanged(old: &[Traits], new: &[Traits]) -> Vec<Option<usize>> {
    let key = |traits: &Traits| {
        let it = traits.finding;
        let name = it.position.is_none().then_some(&it.fingerprint);
        hash((&it.rule, &it.source, &it.position, name, it.state.as_ref().map(|state| &state.id)))
    };
    let mut waiting = HashMap::<_, VecDeque<_>>::new();
    old.iter().enumerate().for_each(|(place, traits)| waiting.entry(key(traits)).or_default().push_back(place));
    new.iter().map(|traits| waiting.get_mut(&key(traits))?.pop_front()).collect()
}

fn by_rule<'a>(findings: &[Traits<'a>], is_free: impl Fn(usize) -> bool) -> BTreeMap<&'a str, Vec<usize>> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for (place, traits) in findings.iter().enumerate().filter(|(place, _)| is_free(*place)) {
        places.entry(traits.finding.rule.as_str()).or_default().push(place);
    }
    places
}

/// Places in `new` of the findings that only repeat a known one in further rows of its list.
pub fn further_rows(new: &[Traits], is_known: &[bool]) -> Vec<usize> {
    let kind_of = |place: usize| new[place].kind;
    // By kind, and by row: how many are known there.
    let mut known = HashMap::<_, HashMap<_, usize>>::new();
    for (place, kind) in (0..new.len()).filter(|place| is_known[*place]).filter_map(|it| Some((it, kind_of(it)?))) {
        *known.entry(kind).or_default().entry(new[place].item()).or_default() += 1;
    }
    let limits: HashMap<_, _> = known.iter().map(|(kind, rows)| (*kind, rows.values().copied().max())).collect();
    let mut is_further = |place: &usize| {
        let (traits, Some(kind)) = (&new[*place], kind_of(*place)) else { return false };
        let Some((&most_in_a_row, rows)) = limits.get(&kind).zip(known.get_mut(&kind)) else {
            return false;
        };
        // Two images or icons among others do not show that a loop made them.
        let is_repeated = traits.likes > 2 * traits.most_in_a_row || traits.is_in_table() || traits.has_text();
        let in_its_row = rows.entry(traits.item()).or_default();
        *in_its_row += 1;
        is_repeated && Some(*in_its_row) <= most_in_a_row
    };
    (0..new.len()).filter(|place| !is_known[*place]).filter(&mut is_further).collect()
}

/// Whether an earlier finding has only left with its row, while other rows still have that fault.
pub fn left_with_its_row(old: &Traits, kinds_left: &HashSet<u64>, texts: &Texts) -> bool {
    old.kind.is_some_and(|kind| kinds_left.contains(&kind)) && old.position().is_some_and(|it| texts.lacks_any(it))
}
