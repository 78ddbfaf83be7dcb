//! The names and the small constructors of a pre-audit's inventory.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use strum::{Display, EnumString};

use crate::{FrameInventory, Item, Listing, Subject};

impl Subject {
    pub fn all() -> impl Iterator<Item = Self> {
        (1..).map_while(|number| Self::try_from(number).ok())
    }

    /// As the page's scripts and the plans write it, such as `tab-order`.
    pub fn name(self) -> String {
        self.as_str_name().trim_start_matches("SUBJECT_").replace('_', "-").to_ascii_lowercase()
    }

    /// Whether the top frame's inventory alone has it. The others add up over all frames.
    pub fn is_of_top_frame(self) -> bool {
        matches!(self, Self::AccessibilityTree | Self::TreeButtonNameless | Self::TabOrder | Self::PlayersCreated)
            || self.as_str_name().starts_with("SUBJECT_TOP_")
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::from_str_name(&format!("SUBJECT_{}", name.replace('-', "_").to_ascii_uppercase()))
    }
}

impl<'de> Deserialize<'de> for Subject {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::from_name(&name).ok_or_else(|| D::Error::custom(format!("{name} is not a subject of subject.proto")))
    }
}

/// The pictures of a page's dossier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ViewKind {
    Desktop,
    Narrow,
    Zoomed,
    Spaced,
    Unstyled,
    Focus,
}

impl Listing {
    pub fn of(subject: Subject, items: Vec<Item>) -> Self {
        Self { subject: subject.into(), count: items.len() as u32, items }
    }

    pub fn counted(subject: Subject, count: u32) -> Self {
        Self { subject: subject.into(), count, items: Vec::new() }
    }
}

impl FrameInventory {
    pub fn listing_mut(&mut self, subject: Subject) -> Option<&mut Listing> {
        self.listings.iter_mut().find(|listing| listing.subject() == subject)
    }

    /// Adds an item to a subject, which is known from then on.
    pub fn add(&mut self, subject: Subject, item: Item) {
        match self.listing_mut(subject) {
            Some(listing) => {
                listing.count += 1;
                listing.items.push(item);
            }
            None => self.listings.push(Listing::of(subject, vec![item])),
        }
    }
}

impl Item {
    /// The fact that stands for `finding`, which is French, in an English report.
    pub const FINDING_IN_ENGLISH: &str = "findingInEnglish";

    /// Material that is no element.
    pub fn note<const N: usize>(facts: [(&str, &str); N]) -> Self {
        let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
        let facts: BTreeMap<_, _> = known.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Self { facts, ..Self::default() }
    }

    pub fn set_fact(&mut self, name: &str, value: impl ToString) {
        self.facts.insert(name.to_owned(), value.to_string());
    }

    /// Empty if it has none of that name.
    pub fn fact(&self, name: &str) -> &str {
        self.facts.get(name).map_or("", String::as_str)
    }
}
