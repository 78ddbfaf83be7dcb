//! The subjects of a page, over all its frames. Each is present, absent or unknown, and the last supports no verdict.

use std::collections::{BTreeMap, HashSet};

use a11yfarm_proto::{FrameInventory, Item, Subject};

/// Some items, and how many more were only counted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Set {
    pub items: Vec<Item>,
    pub omitted: usize,
}

impl Set {
    pub fn count(&self) -> usize {
        self.items.len() + self.omitted
    }

    pub fn lists(&self, item: &Item) -> bool {
        !item.selector.is_empty() && self.items.iter().any(|listed| listed.selector == item.selector)
    }

    pub fn without(mut self, other: &Self) -> Self {
        let listed: HashSet<_> = other.items.iter().map(|item| &item.selector).collect();
        self.items.retain(|item| item.selector.is_empty() || !listed.contains(&item.selector));
        self
    }

    /// Adds the elements that it does not list yet.
    pub fn merge(&mut self, other: Self) {
        let new = other.without(self);
        self.items.extend(new.items);
        self.omitted += new.omitted;
    }
}

impl FromIterator<Item> for Set {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Self {
        Self { items: items.into_iter().collect(), omitted: 0 }
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Inventory {
    known: BTreeMap<Subject, Set>,
    /// How many frames were read, the top one included.
    pub frames: usize,
}

impl Inventory {
    pub fn of(frames: &[FrameInventory]) -> Self {
        let Some(top) = frames.get(..1).filter(|first| first[0].selector.is_empty()) else { return Self::default() };
        let measured =
            |subject: Subject| Some((subject, add_up(subject, if subject.is_of_top_frame() { top } else { frames })?));
        let mut inventory = Self { known: Subject::all().filter_map(measured).collect(), frames: frames.len() };
        // Only a script makes a player.
        if inventory.lacks(Subject::Scripts) {
            inventory.known.entry(Subject::PlayersCreated).or_default();
        }
        inventory
    }

    pub fn get(&self, subject: Subject) -> Option<&Set> {
        self.known.get(&subject)
    }

    pub fn items(&self, subject: Subject) -> &[Item] {
        self.get(subject).map_or(&[], |set| &set.items)
    }

    pub fn has(&self, subject: Subject) -> bool {
        self.get(subject).is_some_and(|set| set.count() > 0)
    }

    /// Measured, and found absent.
    pub fn lacks(&self, subject: Subject) -> bool {
        self.get(subject).is_some_and(|set| set.count() == 0)
    }

    pub fn has_all(&self, subjects: &[Subject]) -> bool {
        subjects.iter().all(|subject| self.has(*subject))
    }

    pub fn lacks_all(&self, subjects: &[Subject]) -> bool {
        subjects.iter().all(|subject| self.lacks(*subject))
    }

    /// A subject that is only counted, such as the scripts, has nothing to show.
    pub fn material(&self, subjects: &[Subject]) -> Set {
        let mut material = Set::default();
        let listed = subjects.iter().filter_map(|subject| self.get(*subject)).filter(|set| !set.items.is_empty());
        listed.for_each(|set| material.merge(set.clone()));
        material
    }
}

/// What one frame could not measure is unknown for the page.
fn add_up(subject: Subject, frames: &[FrameInventory]) -> Option<Set> {
    let mut set = Set::default();
    // A page that was stored without this subject gives the places in a frame by that frame's own corner.
    let places_frames = frames[0].listings.iter().any(|listing| listing.subject() == Subject::ShownTexts);
    for FrameInventory { selector: path, listings } in frames {
        let listing = listings.iter().find(|listing| listing.subject() == subject)?;
        set.omitted += (listing.count as usize).saturating_sub(listing.items.len());
        let placed = |item: &Item| Item {
            selector: [&path[..], &item.selector].concat(),
            rect: item.rect.filter(|_| path.is_empty() || places_frames),
            ..item.clone()
        };
        set.items.extend(listing.items.iter().map(placed));
    }
    Some(set)
}
