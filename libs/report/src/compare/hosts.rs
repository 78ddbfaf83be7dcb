//! Which host of a baseline each host of a scan stands for.

use std::{cmp::Reverse, collections::HashMap};

use crate::{Baseline, identity::Identity};

/// Pairs each host that only this scan has with one that only the baseline has: the one with the most pages in
/// common, then with the most alike name, then the first.
pub fn stand_ins<'a>(baseline: &'a Baseline, pages: &[(String, Identity)]) -> HashMap<String, &'a str> {
    let entries = &baseline.pages.entries;
    let mut free: HashMap<&str, usize> = HashMap::new();
    for (place, entry) in entries.iter().enumerate() {
        free.entry(&entry.host).or_insert(place);
    }
    let mut moved: Vec<(&str, Vec<&Identity>)> = Vec::new();
    let mut places = HashMap::new();
    for (host, identity) in pages.iter().filter(|(host, _)| !free.contains_key(host.as_str())) {
        let place = *places.entry(host).or_insert(moved.len());
        if place == moved.len() {
            moved.push((host, Vec::new()));
        }
        moved[place].1.push(identity);
    }
    for (host, _) in pages {
        free.remove(host.as_str());
    }

    let mut pairs = HashMap::new();
    for (host, identities) in moved {
        let mut shared: HashMap<&str, usize> = HashMap::new();
        for place in identities.into_iter().filter_map(|identity| baseline.pages.places.get(identity)).flatten() {
            *shared.entry(&entries[*place].host).or_default() += 1;
        }
        let alike =
            |other: &str| host.split(['.', '-']).filter(|label| other.split(['.', '-']).any(|it| it == *label)).count();
        let best = free.iter().max_by_key(|(other, place)| (shared.get(*other), alike(other), Reverse(**place)));
        if let Some((&other, _)) = best {
            free.remove(other);
            pairs.insert(host.to_owned(), other);
        }
    }
    pairs
}
