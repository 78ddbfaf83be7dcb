//! Sorts findings into new, known and fixed. Only what was looked for and not found is fixed.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
    io,
};

use a11yfarm_proto::Versions;
use a11yfarm_rules::overlaps;

use crate::{
    Baseline, Change, Earlier, EarlierPage, Finding, Options, Page, Status,
    baseline::Entry,
    coverage::{Coverage, may_hide},
    identity::{Address, Identity, Setting, route_of},
    states::{InStates, is_among},
};

pub struct Comparison<'a> {
    baseline: &'a Baseline,
    coverage: Coverage<'a>,
    /// Of this scan.
    in_states: &'a InStates,
    /// For a host of this scan that the baseline lacks, the host that it stands for.
    stand_ins: HashMap<String, &'a str>,
    compared: HashSet<usize>,
    unchecked: usize,
    /// Why findings that have gone from a page are not counted as fixed.
    doubts: BTreeSet<String>,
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
            unchecked: 0,
            doubts: BTreeSet::new(),
        }
    }

    /// Call it once waivers are applied.
    pub fn judge(&mut self, page: &mut Page) -> io::Result<()> {
        let (earlier, same_viewport) = match self.find(page) {
            Some((place, same_viewport)) => {
                self.compared.insert(place);
                let pages = &self.baseline.pages;
                (pages.spool.get(pages.entries[place].slot)?, same_viewport)
            }
            None => (EarlierPage::default(), true),
        };
        let before: HashMap<_, _> = earlier.data.iter().map(|old| ((&old.rule, &old.fingerprint), old)).collect();
        let setting = Setting::new(page.viewport, &page.conditions);
        for issue in &mut page.data {
            // A doubt that became a fault is new. So is a finding whose waiver is gone, or `until` would do nothing.
            let excused = issue.is_needs_review || issue.waiver.is_some();
            let counted = before.get(&(&issue.rule, &issue.fingerprint)).map(|old| old.counts());
            let elsewhere =
                self.baseline.pages.in_states.counted(&setting, &issue.state, &issue.rule, &issue.fingerprint);
            let counted = counted.or(elsewhere.filter(|_| !is_among(&issue.state, &earlier.states)));
            let known = counted.is_some_and(|counted| excused || counted);
            issue.baseline = Some(if known { Change::Known } else { Change::New });
        }

        let now: HashSet<_> = page.data.iter().map(|issue| (&issue.rule, &issue.fingerprint)).collect();
        // A page that was never opened does not say which part of it was meant.
        let same_part = same_viewport && (earlier.selector == page.selector || page.status == Status::Failed);
        let doubt = self.baseline.compares_states.then(|| other_state(page, &earlier)).flatten();
        let was_seen = page.status == Status::Scanned && doubt.is_none() && is_same_document(page, &earlier);
        let is_still_there = |old: &Earlier| {
            let is_same_fault = |issue: &Finding| issue.selector == old.selector && overlaps(&old.rule, &issue.rule);
            let is_elsewhere = !is_among(&old.state, &page.states)
                && self.in_states.counted(&setting, &old.state, &old.rule, &old.fingerprint).is_some();
            now.contains(&(&old.rule, &old.fingerprint)) || is_elsewhere || page.data.iter().any(is_same_fault)
        };
        let gone: Vec<_> = earlier.data.iter().filter(|old| old.counts() && !is_still_there(old)).collect();
        self.doubts.extend(doubt.filter(|_| page.status == Status::Scanned && !gone.is_empty()));
        for old in gone {
            let was_explored = is_among(&old.state, &page.states) || self.in_states.looked_for(&setting, old);
            let was_tested = self.coverage.tested(old) && was_explored;
            if !same_part || !self.coverage.looked_for(old) {
                self.unchecked += 1;
            } else if was_seen && was_tested && !page.gaps.iter().any(|gap| may_hide(gap, old)) {
                page.fixed.push(old.clone());
            } else {
                self.unchecked += 1;
                page.unchecked.push(old.clone());
            }
        }
        Ok(())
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

    /// Findings of the baseline that were not looked for, on pages of this scan or not.
    pub fn unchecked(&self) -> usize {
        self.unchecked + self.absent().map(|entry| entry.findings).sum::<usize>()
    }

    pub fn lacks_most_pages(&self) -> bool {
        self.absent().count() > self.compared.len()
    }

    fn absent(&self) -> impl Iterator<Item = &Entry> {
        let entries = self.baseline.pages.entries.iter().enumerate();
        entries.filter(|(place, _)| !self.compared.contains(place)).map(|(_, entry)| entry)
    }

    /// The pages of the baseline that this scan lacks, on this scan's hosts, with the findings that it would have
    /// looked for.
    pub fn unreached(&self) -> impl Iterator<Item = io::Result<EarlierPage>> {
        self.absent().filter(|entry| entry.findings > 0).map(|entry| {
            let mut page: EarlierPage = self.baseline.pages.spool.get(entry.slot)?;
            page.data.retain(|old| old.counts() && self.coverage.looked_for(old));
            if let Some((host, _)) = self.stand_ins.iter().find(|(_, earlier)| **earlier == entry.host) {
                page.url = page.url.replacen(&entry.host, host, 1);
            }
            Ok(page)
        })
    }

    pub fn messages(&self, versions: Option<&Versions>) -> Vec<String> {
        let mut messages = Vec::new();
        if self.compared.is_empty() {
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
        if let Some((before, now)) = self.baseline.versions.as_ref().zip(versions)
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

/// Why the page may show less than it did, though nothing was mended.
fn other_state(page: &Page, earlier: &EarlierPage) -> Option<String> {
    let has_moved = earlier.page_url.as_ref().is_some_and(|url| route_of(url) != route_of(&page.page_url));
    if has_moved || earlier.reached_by != page.reached_by {
        return Some("the earlier job reached the page by other steps, address or login.".to_owned());
    }
    // Ports and times differ from one run to the next.
    let gist = |error: &String| error.replace(|character: char| character.is_ascii_digit(), "");
    let is_new = |error: &&String| earlier.script_errors.iter().all(|old| gist(old) != gist(error));
    page.script_errors.iter().find(is_new).map(|error| format!("the page has a new error, {error}"))
}

/// A redirect to a login form, or an error page whose status is allowed, mends nothing.
fn is_same_document(page: &Page, earlier: &EarlierPage) -> bool {
    let path = |url: &str| Address::of(url).path.trim_end_matches('/').to_owned();
    let is_error = |status: Option<u32>| status.is_some_and(|status| status >= 400);
    earlier.page_url.as_ref().is_none_or(|url| path(url) == path(&page.page_url))
        && is_error(earlier.http_status) == is_error(page.http_status)
}

/// Pairs each host that only this scan has with one that only the baseline has: the one with the most pages in
/// common, then with the most alike name, then the first.
fn stand_ins<'a>(baseline: &'a Baseline, pages: &[(String, Identity)]) -> HashMap<String, &'a str> {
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
