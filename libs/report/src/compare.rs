//! Sorts findings into new, known and fixed. Only what was looked for and not found is fixed.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    io,
};

use crate::{
    Baseline, Change, Earlier, EarlierPage, Options, Page, Status, Versions,
    baseline::Entry,
    identity::{Address, Identity},
};

pub struct Comparison<'a> {
    baseline: &'a Baseline,
    options: &'a Options,
    /// For a host of this scan that the baseline lacks, the host that it stands for.
    stand_ins: HashMap<String, &'a str>,
    compared: HashSet<usize>,
    unchecked: usize,
}

impl<'a> Comparison<'a> {
    /// `pages` are the host and identity of each page of this scan, in order.
    pub fn new(baseline: &'a Baseline, options: &'a Options, pages: &[(String, Identity)]) -> Self {
        Self { baseline, options, stand_ins: stand_ins(baseline, pages), compared: HashSet::new(), unchecked: 0 }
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
        for issue in &mut page.data {
            // A doubt that became a fault is new. So is a finding whose waiver is gone, or `until` would do nothing.
            let excused = issue.is_needs_review || issue.waiver.is_some();
            let known = before.get(&(&issue.rule, &issue.fingerprint)).is_some_and(|old| excused || old.counts());
            issue.baseline = Some(if known { Change::Known } else { Change::New });
        }

        let now: HashSet<_> = page.data.iter().map(|issue| (&issue.rule, &issue.fingerprint)).collect();
        // A page that was never opened does not say which part of it was meant.
        let same_part = same_viewport && (earlier.selector == page.selector || page.status == Status::Failed);
        let whole = is_whole(page) && is_same_document(page, &earlier);
        let is_still_there = |old: &Earlier| {
            let twins = a11yfarm_proto::Issue::twins_of(&old.rule);
            now.contains(&(&old.rule, &old.fingerprint))
                || page.data.iter().any(|issue| twins.contains(&issue.rule.as_str()) && issue.selector == old.selector)
        };
        let gone: Vec<_> = earlier.data.iter().filter(|old| old.counts() && !is_still_there(old)).collect();
        for old in gone {
            // A frame's selector may have changed too, so any frame that went unscanned may be this finding's.
            let in_lost_frame = old.selector.len() > 1 && !page.unscanned_frames.is_empty();
            let is_incomplete = |name: &str| page.incomplete.iter().any(|incomplete| incomplete == name);
            let in_lost_stage = is_incomplete(&old.rule) || tests_of(&old.rule).any(is_incomplete);
            if !same_part || !was_looked_for(old, &self.baseline.options, self.options) {
                self.unchecked += 1;
            } else if whole && !in_lost_frame && !in_lost_stage && was_tested(old, &self.baseline.options, self.options)
            {
                page.fixed.push(old.clone());
            } else {
                self.unchecked += 1;
                page.unchecked.push(old.clone());
            }
        }
        Ok(())
    }

    /// The page's place in the baseline, and whether the viewport is known to be the same.
    fn find(&self, page: &Page) -> Option<(usize, bool)> {
        let pages = &self.baseline.pages;
        let at = |url: &str, viewport| {
            let host = Address::of(url).host;
            let host = self.stand_ins.get(&host).copied().unwrap_or(&host);
            let places = pages.places.get(&Identity::new(url, &page.name, viewport))?;
            let on_host = places.iter().copied().filter(|place| pages.entries[*place].host == host);
            // Of a page that was listed twice, not the attempt that failed.
            on_host.min_by_key(|place| Reverse(pages.entries[*place].findings))
        };
        // `analyze` records neither the address that was asked for nor the viewport.
        if self.baseline.from_analyze {
            let is_default = Identity::new(&page.url, &None, page.viewport).viewport.is_none();
            return at(&page.page_url, None).or_else(|| at(&page.url, None)).map(|place| (place, is_default));
        }
        at(&page.url, page.viewport).map(|place| (place, true))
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
            page.data.retain(|old| old.counts() && was_looked_for(old, &self.baseline.options, self.options));
            if let Some((host, _)) = self.stand_ins.iter().find(|(_, earlier)| **earlier == entry.host) {
                page.url = page.url.replacen(&entry.host, host, 1);
            }
            Ok(page)
        })
    }

    pub fn messages(&self, versions: Option<&Versions>) -> Vec<String> {
        let mut messages = Vec::new();
        if self.compared.is_empty() {
            messages.push("No page of this scan is in the baseline, so every finding is new.".into());
        }
        let (before, now) = (&self.baseline.options, self.options);
        let differences = [
            ("standard", before.standard != now.standard),
            ("advancedRules", before.advanced_rules != now.advanced_rules),
            ("bestPractices", before.best_practices != now.best_practices),
            ("experimentalRules", before.experimental_rules != now.experimental_rules),
            ("selector", before.selector != now.selector),
            ("exclude", before.exclude != now.exclude),
            ("igtTools", before.igt_tools.iter().any(|test| !now.igt_tools.contains(test))),
        ];
        let recorded = if self.baseline.from_analyze { &differences[..2] } else { &differences };
        let names: Vec<_> = recorded.iter().filter(|(_, differs)| *differs).map(|(name, _)| *name).collect();
        if !names.is_empty() && !before.standard.is_empty() {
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

impl Earlier {
    pub(crate) fn counts(&self) -> bool {
        !self.is_needs_review && self.waiver.is_none()
    }
}

fn is_whole(page: &Page) -> bool {
    page.status == Status::Scanned && page.settled && page.omitted_issues == 0
}

/// A redirect to a login form, or an error page whose status is allowed, mends nothing.
fn is_same_document(page: &Page, earlier: &EarlierPage) -> bool {
    let path = |url: &str| Address::of(url).path.trim_end_matches('/').to_owned();
    let is_error = |status: Option<u32>| status.is_some_and(|status| status >= 400);
    earlier.page_url.as_ref().is_none_or(|url| path(url) == path(&page.page_url))
        && is_error(earlier.http_status) == is_error(page.http_status)
}

fn was_looked_for(old: &Earlier, before: &Options, now: &Options) -> bool {
    let has_tag = |name: &str| old.tags.iter().any(|tag| tag == name);
    let reach = |options: &Options| {
        ["precise", "balanced", "thorough"].iter().position(|name| Some(*name) == options.advanced_rules.as_deref())
    };
    let is_guided = tests_of(&old.rule).next().is_some();
    let in_scope = (now.selector.is_empty() || now.selector == before.selector)
        && now.exclude.iter().all(|part| before.exclude.contains(part));
    let in_standard = match now.standard.as_str() {
        _ if old.is_best_practice => now.best_practices,
        standard if standard == before.standard => true,
        "en301549" => has_tag("EN-301-549"),
        "section508" => has_tag("section508"),
        "ttv5" => has_tag("TTv5"),
        "rgaa4" => has_tag("RGAAv4"),
        standard => wcag(standard).is_some_and(|(version, level)| {
            old.tags.iter().filter_map(|tag| wcag(tag)).any(|tag| tag.0 <= version && tag.1 <= level)
        }),
    };
    in_scope
        && in_standard
        && (!has_tag("experimental") || now.experimental_rules)
        && (!old.is_advanced || is_guided || reach(now).is_some() && reach(now) >= reach(before))
}

/// The guided tests, which have no preset, and the rules that each can report.
const GUIDED: &[(&str, &[&str])] = &[
    (
        "keyboard",
        &[
            "keyboard-inaccessible",
            "keyboard-trap",
            "focus-indicator-missing",
            "focus-on-hidden-item",
            "focus-changes-context",
            "contrast-link-infocus-4.5-1",
            "aria-role-missing",
        ],
    ),
    ("interactive-elements", &["aria-role-missing", "aria-name-missing-incorrect", "aria-state-missing-incorrect"]),
    (
        "modal",
        &[
            "custom-dialog",
            "aria-name-missing-incorrect",
            "focus-modal-none",
            "focus-modal-moves-outside",
            "modal-not-dismissible",
            "focus-modal-not-restored",
        ],
    ),
];
const MODEL_RULE: &str = "advanced/image-alt-mismatch";

fn tests_of(rule: &str) -> impl Iterator<Item = &'static str> {
    GUIDED.iter().filter(move |(_, rules)| rules.contains(&rule)).map(|(test, _)| *test)
}

/// Whether each guided test that may have found it ran again, aimed in the same way, and so did a model.
fn was_tested(old: &Earlier, before: &Options, now: &Options) -> bool {
    let has = |options: &Options, test: &str| options.igt_tools.iter().any(|listed| listed == test);
    // The baseline may only have handed the finding on, or be too old to name its tests.
    let is_known = tests_of(&old.rule).any(|test| has(before, test));
    let ran_again = |test: &str| {
        let is_aimed_alike = match test {
            "modal" => {
                (&now.modal_trigger_selector, &now.modal_selector)
                    == (&before.modal_trigger_selector, &before.modal_selector)
            }
            "interactive-elements" => {
                now.include_selectors.is_empty() || now.include_selectors == before.include_selectors
            }
            _ => true,
        };
        has(now, test) && is_aimed_alike
    };
    tests_of(&old.rule).filter(|test| !is_known || has(before, test)).all(ran_again)
        && (old.rule != MODEL_RULE || now.model.is_some())
}

/// The version and level in a name such as wcag21aa.
pub fn wcag(name: &str) -> Option<(usize, usize)> {
    let version = name.trim_end_matches('a');
    let level = name.len() - version.len();
    Some((["wcag2", "wcag21", "wcag22"].iter().position(|known| *known == version)?, level)).filter(|_| level > 0)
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
