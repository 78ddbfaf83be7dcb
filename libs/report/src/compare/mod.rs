//! Sorts findings into new, known and fixed. Only what was looked for and not found is fixed.

mod gone;
mod hosts;
mod known;

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
    io,
};

use crate::{
    Baseline, Earlier, EarlierPage, Options, Page, Summary, Unchecked,
    baseline::Entry,
    coverage::Coverage,
    identity::{Address, Identity, Setting},
    matching::{Texts, Traits, pair, shared::Family},
    states::InStates,
};
use hosts::stand_ins;

pub struct Comparison<'a> {
    baseline: &'a Baseline,
    coverage: Coverage<'a>,
    /// Of this scan.
    in_states: &'a InStates,
    /// For a host of this scan that the baseline lacks, the host that it stands for.
    stand_ins: HashMap<String, &'a str>,
    compared: HashSet<usize>,
    /// Those of this scan's pages.
    families: HashSet<Family>,
    /// Why findings that have gone from a page are not counted as fixed.
    doubts: BTreeSet<String>,
}

/// A page beside what the baseline has of it.
pub struct Pairing {
    /// Empty if the baseline lacks the page.
    earlier: EarlierPage,
    place: Option<usize>,
    /// The viewport and the conditions are known to be the same.
    is_same_setting: bool,
    setting: Setting,
    texts: Texts,
    /// The page's findings, in the form of the earlier ones.
    now: Vec<Earlier>,
    /// For each of those, its place among the earlier ones.
    pairs: Vec<Option<usize>>,
}

impl<'a> Comparison<'a> {
    /// `pages` are the host and identity of each page of this scan, in order.
    pub fn new(
        baseline: &'a Baseline,
        options: &'a Options,
        pages: &[(String, Identity)],
        in_states: &'a InStates,
    ) -> Self {
        let coverage = Coverage::new(&baseline.options, options);
        let stand_ins = stand_ins(baseline, pages);
        Self {
            baseline,
            coverage,
            in_states,
            stand_ins,
            compared: HashSet::new(),
            families: HashSet::new(),
            doubts: BTreeSet::new(),
        }
    }

    /// Call it before waivers are applied: they follow the fingerprint that a finding had.
    pub fn pair(&mut self, page: &mut Page) -> io::Result<Pairing> {
        let (place, is_same_setting) = self.find(page).map_or((None, true), |(place, is_same)| (Some(place), is_same));
        let earlier = place.map(|place| self.page_at(place)).transpose()?.unwrap_or_default();
        self.compared.extend(place);
        self.families.extend(Family::of(&page.url));
        let (now, texts) = (Vec::from_iter(page.data.iter().map(Earlier::from)), Texts::new(&page.texts));
        let pairs = pair(&Traits::of_all(&earlier.data), &Traits::of_all(&now), &texts);
        for (finding, old) in
            page.data.iter_mut().zip(&pairs).filter_map(|(it, old)| Some((it, &earlier.data[(*old)?])))
        {
            let first = old.known_as.as_ref().unwrap_or(&old.fingerprint);
            finding.known_as = (*first != finding.fingerprint).then(|| first.clone());
        }
        let setting = Setting::new(page.viewport, &page.conditions);
        Ok(Pairing { earlier, place, is_same_setting, setting, texts, now, pairs })
    }

    /// Gives the findings of the baseline that could not be looked for on this page.
    pub fn judge(&mut self, page: &mut Page, pairing: &Pairing) -> io::Result<Vec<Earlier>> {
        self.mark_known(page, pairing)?;
        Ok(self.sort_gone(page, pairing))
    }

    fn page_at(&self, place: usize) -> io::Result<EarlierPage> {
        let pages = &self.baseline.pages;
        pages.spool.get(pages.entries[place].slot)
    }

    /// The page's place in the baseline, and whether the viewport and the conditions are known to be the same.
    fn find(&self, page: &Page) -> Option<(usize, bool)> {
        let pages = &self.baseline.pages;
        let setting = Setting::new(page.viewport, &page.conditions);
        let at = |url: &str, setting| {
            let host = Address::of(url).host;
            let host = self.stand_ins.get(&host).copied().unwrap_or(&host);
            let places = pages.places.get(&Identity::new(url, &page.name, setting))?;
            let on_host = places.iter().copied().filter(|place| pages.entries[*place].host == host);
            // Of a page that was listed twice, not the attempt that failed.
            on_host.min_by_key(|place| Reverse(pages.entries[*place].findings))
        };
        // `analyze` records neither the address that was asked for, nor the viewport, nor the conditions.
        if self.baseline.from_analyze {
            let place = at(&page.page_url, Setting::default()).or_else(|| at(&page.url, Setting::default()));
            return place.map(|place| (place, setting == Setting::default()));
        }
        at(&page.url, setting).map(|place| (place, true))
    }

    pub fn lacks_most_pages(&self) -> bool {
        self.absent().filter(|entry| !self.is_replaced(entry)).count() > self.compared.len()
    }

    /// By another page of its route, as when the data has changed.
    fn is_replaced(&self, entry: &Entry) -> bool {
        entry.family.as_ref().is_some_and(|it| matches!(it, Family::Route(_)) && self.families.contains(it))
    }

    fn absent(&self) -> impl Iterator<Item = &Entry> {
        let entries = self.baseline.pages.entries.iter().enumerate();
        entries.filter(|(place, _)| !self.compared.contains(place)).map(|(_, entry)| entry)
    }

    /// The pages of the baseline that this scan lacks, on this scan's hosts, with the findings that count.
    pub fn left_out(&self) -> impl Iterator<Item = io::Result<EarlierPage>> {
        self.absent().filter(|entry| entry.findings > 0).map(|entry| {
            let mut page: EarlierPage = self.baseline.pages.spool.get(entry.slot)?;
            page.data.retain(Earlier::counts);
            let reason = if self.is_replaced(entry) { Unchecked::OtherSample } else { Unchecked::PageLeftOut };
            page.data.iter_mut().for_each(|old| old.reason = Some(reason));
            if let Some((host, _)) = self.stand_ins.iter().find(|(_, earlier)| **earlier == entry.host) {
                page.url = page.url.replacen(&entry.host, host, 1);
            }
            Ok(page)
        })
    }

    /// Whether this scan's options cover it.
    pub fn would_look_for(&self, old: &Earlier) -> bool {
        self.coverage.looked_for(old)
    }

    pub fn messages(&self, summary: &Summary) -> Vec<String> {
        let mut messages = Vec::new();
        if self.compared.is_empty() && summary.baseline.is_none_or(|changes| changes.known == 0) {
            messages.push("No page of this scan is in the baseline, so every finding is new. Pages are matched by address, viewport and conditions.".into());
        }
        messages
            .extend(self.doubts.iter().map(|why| format!("What is no longer found is not counted as fixed: {why}")));
        let mut names: Vec<_> = self.coverage.changed.iter().map(|option| option.name).collect();
        // `analyze` records no other.
        names.retain(|name| !self.baseline.from_analyze || ["standard", "advancedRules"].contains(name));
        if !names.is_empty() && !self.baseline.options.standard.is_empty() {
            messages.push(format!(
                "The baseline was made with other options ({}): what was not looked for this time is not counted as \
                 fixed.",
                names.join(", ")
            ));
        }
        if let Some((before, now)) = self.baseline.versions.as_ref().zip(summary.versions.as_ref())
            && before.axe_core != now.axe_core
        {
            messages.push(format!(
                "The baseline was made with axe-core {} and this scan with {}: some changes may come from the rules.",
                before.axe_core, now.axe_core
            ));
        }
        messages
    }
}
