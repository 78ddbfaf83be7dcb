//! What a baseline knows of a page beyond that page's own entry: the faults of the site's shared parts, and the other
//! pages that the same code makes.

use std::collections::{HashMap, HashSet};

use a11yfarm_site::crawl::route;
use url::Url;

use super::{Traits, traits::hash};
use crate::{
    identity::{Address, Setting},
    titles,
};

/// Of one route or folder, the pages that a finding is looked for in.
const MAX_KIN: usize = 8;

/// The pages that one piece of code makes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// Such as `/orders/ID`.
    Route(String),
    /// Such as `/products/`, whose pages may as well be written by hand.
    Folder(String),
}

impl Family {
    pub fn of(url: &str) -> Option<Self> {
        let folder = || {
            let Address { route, .. } = Address::of(url);
            let (folder, _) = route.split('?').next()?.trim_end_matches('/').rsplit_once('/')?;
            (!folder.trim_matches(['/', '#', '!']).is_empty()).then(|| Self::Folder(folder.to_owned()))
        };
        route(&Url::parse(url).ok()?).map(Self::Route).or_else(folder)
    }
}

#[derive(Debug, Default)]
pub struct Shared {
    /// On how many pages each fault counts. One in a header or a footer counts for two.
    faults: HashMap<u64, usize>,
    /// Places in the baseline.
    families: HashMap<(Family, Setting), Vec<usize>>,
}

/// The same on every page that has the same element in the same surroundings.
fn keys(traits: &Traits, setting: &Setting) -> Vec<u64> {
    let finding = traits.finding;
    let Some(position) = traits.position() else { return vec![key_without_place(traits, setting)] };
    let element =
        hash((setting, &finding.rule, &traits.markup.tag, &traits.markup.text, &traits.names, &traits.skeleton));
    let is_of_whole_page = ["html", "body", "meta"].contains(&traits.markup.tag.as_str());
    if traits.is_around_content() || is_of_whole_page {
        return vec![hash((element, traits.landmark_role()))];
    }
    let sides = [
        position.texts_before.first().map(|text| (text, "before")),
        position.texts_after.first().map(|text| (text, "after")),
    ];
    sides.iter().flatten().map(|side| hash((element, side))).collect()
}

/// For a baseline that did not record places.
fn key_without_place(Traits { finding, .. }: &Traits, setting: &Setting) -> u64 {
    hash((setting, &finding.rule, &finding.fingerprint, &finding.selector))
}

impl Shared {
    pub fn add_page(&mut self, place: usize, url: &str, setting: &Setting, findings: &[Traits]) {
        let counted = findings.iter().filter(|traits| traits.finding.counts());
        let keys = counted
            .flat_map(|it| keys(it, setting).into_iter().map(|key| (key, 1 + usize::from(it.is_around_content()))));
        for (key, weight) in keys.collect::<HashSet<_>>() {
            *self.faults.entry(key).or_default() += weight;
        }
        if let Some(family) = Family::of(url).filter(|_| !findings.is_empty()) {
            let kin = self.families.entry((family, setting.clone())).or_default();
            kin.extend((kin.len() < MAX_KIN).then_some(place));
        }
    }

    pub fn has(&self, traits: &Traits, setting: &Setting) -> bool {
        let mut keys = keys(traits, setting).into_iter().chain([key_without_place(traits, setting)]);
        // Each page sets its own title.
        traits.finding.rule != titles::RULE && keys.any(|key| self.faults.get(&key) > Some(&1))
    }

    pub fn kin(&self, family: &Family, setting: &Setting) -> &[usize] {
        self.families.get(&(family.clone(), setting.clone())).map_or(&[], Vec::as_slice)
    }
}
