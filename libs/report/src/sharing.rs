//! A fault that a page has under several conditions is shown under the first.

use std::collections::HashMap;

use a11yfarm_proto::Conditions;

use crate::{
    Earlier, Finding, Page, grouping::fault_key, matching::traits::hash, report::Standing, states::component_of,
};

#[derive(Default)]
pub struct Sharing {
    /// The page on which each fault was first met, its conditions, and the fault's key there.
    first: HashMap<u64, (u32, Option<Conditions>, u64)>,
}

pub struct Repeat {
    pub finding: Finding,
    /// The number of the page that shows it.
    pub counted_on: u32,
    pub fault: u64,
}

impl Sharing {
    /// Moves to the page's `shared` the findings that were shown under other conditions, and gives them.
    pub fn take_repeats(&mut self, number: u32, page: &mut Page) -> Vec<Repeat> {
        let mut repeats = Vec::new();
        for finding in std::mem::take(&mut page.data) {
            // A component may have been explored on another page each time.
            let place = component_of(&finding.state).is_none().then_some((&page.url, &page.name));
            // With other colours, weak contrast is another fault.
            let fault = (&finding.fingerprint, &finding.waiver, &finding.summary, Standing::of(&finding) as u8);
            // A fingerprint ignores ids and classes. Those that hold a digit may be generated anew at each load.
            let words = finding.source.split(|character: char| character == '"' || character.is_whitespace());
            let words: Vec<_> = words.filter(|word| !word.bytes().any(|byte| byte.is_ascii_digit())).collect();
            let (first, conditions, fault) = self
                .first
                .entry(hash((place, fault, words, finding.level() as u8)))
                .or_insert_with(|| (number, page.conditions.clone(), fault_key(&finding)));
            if *conditions == page.conditions {
                page.data.push(finding);
            } else {
                repeats.push(Repeat { finding, counted_on: *first, fault: *fault });
            }
        }
        page.shared = repeats.iter().map(|repeat| Earlier::from(&repeat.finding)).collect();
        repeats
    }
}
