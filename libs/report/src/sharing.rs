//! A fault that a page has under several conditions is shown under the first.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use a11yfarm_proto::Conditions;

use crate::{
    Earlier, Finding, Page,
    report::{Fault, Standing},
    states::component_of,
};

#[derive(Default)]
pub struct Sharing {
    /// The page on which each fault was first met, and its conditions.
    first: HashMap<u64, (u32, Option<Conditions>)>,
}

pub struct Repeat {
    pub finding: Finding,
    /// The number of the page that shows it.
    pub counted_on: u32,
}

impl Sharing {
    /// Moves to the page's `shared` the findings that were shown under other conditions, and gives them.
    pub fn take_repeats(&mut self, number: u32, page: &mut Page) -> Vec<Repeat> {
        let mut repeats = Vec::new();
        for finding in std::mem::take(&mut page.data) {
            // A component may have been explored on another page each time.
            let place = component_of(&finding.state).is_none().then_some((&page.url, &page.name));
            let mut hasher = DefaultHasher::new();
            // With other colours, weak contrast is another fault.
            (place, Fault::key(&finding), &finding.summary, Standing::of(&finding) as u8).hash(&mut hasher);
            let (first, conditions) =
                self.first.entry(hasher.finish()).or_insert_with(|| (number, page.conditions.clone()));
            if *conditions == page.conditions {
                page.data.push(finding);
            } else {
                repeats.push(Repeat { finding, counted_on: *first });
            }
        }
        page.shared = repeats.iter().map(|repeat| Earlier::from(&repeat.finding.issue)).collect();
        repeats
    }
}
