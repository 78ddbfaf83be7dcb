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
    /// The conditions under which each fault was first met.
    first: HashMap<u64, Option<Conditions>>,
}

impl Sharing {
    /// Moves to the page's `shared` the findings that were shown under other conditions, and gives them.
    pub fn take_repeats(&mut self, page: &mut Page) -> Vec<Finding> {
        let is_repeat = |finding: &mut Finding| {
            // A component may have been explored on another page each time.
            let place = component_of(&finding.state).is_none().then_some((&page.url, &page.name));
            let mut hasher = DefaultHasher::new();
            // With other colours, weak contrast is another fault.
            (place, Fault::key(finding), &finding.summary, Standing::of(finding) as u8).hash(&mut hasher);
            *self.first.entry(hasher.finish()).or_insert_with(|| page.conditions.clone()) != page.conditions
        };
        let repeats: Vec<_> = page.data.extract_if(.., is_repeat).collect();
        page.shared = repeats.iter().map(|finding| Earlier::from(&finding.issue)).collect();
        repeats
    }
}
