//! A finished scan, from which every format is written.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
    io,
    ops::Deref,
};

use a11yfarm_proto::{Conditions, Failure, GapKind, Impact, Issue, Locale};
use percent_encoding::percent_decode_str;

use crate::{
    Change, Counts, Finding, Page, Skipped, Summary, Unchecked, Viewport, WaiverUse,
    identity::Address,
    spool::{Slot, Spool},
    words::{counted, place},
};

pub struct Report {
    pub(crate) summary: Summary,
    pub(crate) messages: Vec<String>,
    pub(crate) skipped: Vec<Skipped>,
    pub(crate) waivers: Vec<WaiverUse>,
    pub(crate) hosts: BTreeSet<String>,
    pub(crate) several_viewports: bool,
    /// What is fixed keeps the words that the baseline had for it.
    pub(crate) baseline_language: Option<String>,
    pub(crate) pages: Vec<PageLine>,
    /// Each an [`crate::EarlierPage`].
    pub(crate) unreached: Vec<Slot>,
    /// Findings of the baseline that could not be looked for.
    pub(crate) unchecked: Vec<NotChecked>,
    pub(crate) groups: BTreeMap<GroupKey, Group>,
    /// Each message of a page that is not a gap's, with the pages that have it.
    pub(crate) notes: BTreeMap<String, Vec<u32>>,
    pub(crate) spool: Spool,
    pub(crate) pictures: Spool,
}

pub(crate) struct PageLine {
    pub page: PageName,
    pub title: Option<String>,
    pub error: Option<Failure>,
    /// Where the address led, if that is another page.
    pub redirect: Option<String>,
    /// The kind and the message of each.
    pub gaps: Vec<(GapKind, String)>,
    /// Open and known findings.
    pub counts: Counts,
    pub open: Counts,
    pub slot: Slot,
    pub picture: Option<Picture>,
}

/// Those of one page that have one reason.
pub(crate) struct NotChecked {
    pub page: PageName,
    pub reason: Unchecked,
    pub count: usize,
    /// A list of [`crate::Earlier`].
    pub findings: Slot,
    /// The next comparison still knows them.
    pub is_handed_on: bool,
}

/// What tells a page from all others.
#[derive(Clone)]
pub(crate) struct PageName {
    pub url: String,
    pub name: Option<String>,
    pub viewport: Option<Viewport>,
    pub conditions: Option<Conditions>,
}

impl Deref for PageLine {
    type Target = PageName;

    fn deref(&self) -> &PageName {
        &self.page
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Picture {
    pub slot: Slot,
    pub width: u32,
    pub height: u32,
}

/// Only what is open can fail a run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Open,
    Known,
    Review,
    Waived,
    Fixed,
}

impl Standing {
    /// Of its section in the text and Markdown reports.
    pub fn title(self) -> &'static str {
        ["New since the baseline", "Known from the baseline", "To review", "Waived", "Fixed since the baseline"]
            [self as usize]
    }

    pub fn of(finding: &Finding) -> Self {
        match finding {
            _ if finding.waiver.is_some() => Self::Waived,
            _ if finding.is_needs_review => Self::Review,
            Finding { baseline: Some(Change::Known), .. } => Self::Known,
            _ => Self::Open,
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct GroupKey(pub Standing, Reverse<Impact>, String);

impl GroupKey {
    pub fn new(standing: Standing, issue: &Issue) -> Self {
        Self(standing, Reverse(issue.level()), issue.rule.clone())
    }
}

/// The findings of one rule that have one impact and one standing.
pub(crate) struct Group {
    /// The first of them, for what it says of the rule.
    pub rule: Issue,
    pub findings: usize,
    pub pages: usize,
    pub last_page: Option<u32>,
    /// In the order of the pages.
    pub faults: Vec<Fault>,
    /// Places in `faults`, by `fault_key`.
    pub places: HashMap<u64, usize>,
}

impl Group {
    /// Such as "2 elements on 5 pages".
    pub fn extent(&self) -> String {
        format!("{} on {}", counted(self.faults.len(), "element"), counted(self.pages, "page"))
    }

    /// Beginning with the one whose fix removes the most findings.
    pub fn components(&self) -> Vec<Component<'_>> {
        let (mut components, mut places) = (Vec::<Component>::new(), HashMap::new());
        let mut faults = Vec::from_iter(self.faults.iter().enumerate());
        faults.sort_by_key(|(_, fault)| Reverse((fault.is_pictured, fault.pages.len())));
        for (place, fault) in faults {
            let at = *places.entry(fault.component).or_insert(components.len());
            if at == components.len() {
                components.push(Component::default());
            }
            components[at].faults.push((place, fault));
            components[at].findings += fault.pages.len() - fault.counted_on.len();
        }
        components.sort_by_key(|component| Reverse(component.findings));
        components
    }
}

/// Faults that one change is likely to mend.
#[derive(Default)]
pub(crate) struct Component<'a> {
    /// Each with its place in its group, those with a picture and on most pages first. It is never empty.
    pub faults: Vec<(usize, &'a Fault)>,
    pub findings: usize,
}

impl Component<'_> {
    pub fn first(&self) -> &Fault {
        self.faults[0].1
    }

    pub fn pages(&self) -> Vec<u32> {
        let pages: BTreeSet<_> = self.faults.iter().flat_map(|(_, fault)| &fault.pages).copied().collect();
        pages.into_iter().collect()
    }
}

/// One element's fault, which a shared header puts on many pages.
pub(crate) struct Fault {
    /// The issue as the first of these pages has it.
    pub sample: Slot,
    pub component: u64,
    pub is_pictured: bool,
    pub pages: Vec<u32>,
    /// For those of them that repeat it under other conditions, the page where it counts.
    pub counted_on: BTreeMap<u32, u32>,
    /// The first few places where it is written: each page of a folder is a file of its own.
    pub written_in: Vec<String>,
}

impl Fault {
    const MAX_PLACES: usize = 20;

    pub fn add(&mut self, page: u32, issue: &Finding) {
        self.pages.push(page);
        self.is_pictured |= issue.rect.is_some();
        let written = issue.location.as_ref().map(place).filter(|place| !self.written_in.contains(place));
        self.written_in.extend(written.filter(|_| self.written_in.len() < Self::MAX_PLACES));
    }
}

impl Report {
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Whether a finding of this impact or worse is neither known, nor waived, nor in need of review.
    pub fn fails(&self, threshold: Impact) -> bool {
        self.groups(Standing::Open).any(|group| group.rule.level() >= threshold)
    }

    /// What is said of the scan as a whole: its messages, and waivers that are unused or have expired.
    pub fn warnings(&self) -> Vec<String> {
        self.messages.iter().cloned().chain(self.waivers.iter().filter_map(WaiverUse::warning)).collect()
    }

    /// The pages in order, as the JSON report has them.
    pub fn pages(&self) -> impl Iterator<Item = io::Result<Page>> {
        self.pages.iter().map(|line| self.spool.get(line.slot))
    }

    /// Worst impact first, then the rule with the most findings.
    pub(crate) fn groups(&self, standing: Standing) -> impl Iterator<Item = &Group> {
        let mut groups: Vec<_> = self.groups.iter().filter(|(key, _)| key.0 == standing).map(|(_, it)| it).collect();
        groups.sort_by_key(|group| Reverse((group.rule.level(), group.findings)));
        groups.into_iter()
    }

    /// Places of the scanned pages, beginning with the one that has the most of the worst findings.
    pub(crate) fn worst_pages(&self) -> Vec<usize> {
        let mut places: Vec<_> = (0..self.pages.len()).filter(|place| self.pages[*place].error.is_none()).collect();
        places.sort_by_key(|place| Reverse((self.pages[*place].open, self.pages[*place].counts)));
        places
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = (&PageLine, &Failure)> {
        self.pages.iter().filter_map(|line| Some((line, line.error.as_ref()?)))
    }

    pub(crate) fn counts(&self, standing: Standing) -> Counts {
        let mut counts = Counts::default();
        self.groups(standing).for_each(|group| counts.add_many(group.rule.level(), group.findings));
        counts
    }

    pub(crate) fn unchecked_by_reason(&self) -> BTreeMap<Unchecked, usize> {
        let mut counts = BTreeMap::new();
        self.unchecked.iter().for_each(|it| *counts.entry(it.reason).or_default() += it.count);
        counts
    }

    pub(crate) fn partly_scanned(&self) -> impl Iterator<Item = &PageLine> {
        self.pages.iter().filter(|line| !line.gaps.is_empty())
    }

    /// The address, and what tells the page from others at that address.
    pub(crate) fn label(&self, line: &PageName) -> String {
        format!("{}{}", line.url, self.variant(line))
    }

    /// As `label`, without the host if there is only one.
    pub(crate) fn short_label(&self, line: &PageName) -> String {
        self.route(&line.url) + &self.variant(line)
    }

    /// Decoded, and after its host if there are several.
    pub(crate) fn route(&self, url: &str) -> String {
        let Address { host, route, .. } = Address::of(url);
        let host = if self.hosts.len() > 1 { &host } else { "" };
        format!("{host}{}", percent_decode_str(&route).decode_utf8_lossy())
    }

    fn variant(&self, line: &PageName) -> String {
        let viewport = line.viewport.filter(|_| self.several_viewports);
        let size = viewport.map(|Viewport { width, height }| format!("{width}x{height}"));
        let mut parts: Vec<_> = line.name.iter().chain(&size).map(String::as_str).collect();
        let locale = Locale::or_english(self.summary.options.locale.as_deref());
        parts.extend(line.conditions.iter().flat_map(|conditions| conditions.words(locale)));
        if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
    }
}
