//! Takes pages as they end, in any order, and judges them once all are there.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
};

use a11yfarm_proto::Versions;
use a11yfarm_site::is_same_place;
use chrono::{DateTime, SecondsFormat, Utc};
use url::Url;

use crate::{
    Baseline, Change, Changes, Counts, Earlier, Finding, Options, Page, Report, Skipped, Status, Summary, Unchecked,
    Waiver, WaiverUse,
    compare::Comparison,
    grouping::{component_key, fault_key},
    identity::{Address, Identity, Setting},
    report::{Fault, Group, GroupKey, NotChecked, PageLine, PageName, Picture, Standing},
    sharing::{Repeat, Sharing},
    spool::{Slot, Spool},
    states::InStates,
    titles::Titles,
    words::{gap_lines, notes},
};

/// What is known of the scan as a whole.
#[derive(Default)]
pub struct Scan<'a> {
    /// Also decides which waivers have expired.
    pub started_at: DateTime<Utc>,
    pub options: Options,
    pub versions: Option<Versions>,
    /// Pages that were meant to be scanned, skipped ones aside. Matters only if some were never added.
    pub pages: usize,
    pub partial: bool,
    pub private: bool,
    pub messages: Vec<String>,
    pub baseline: Option<&'a Baseline>,
    pub waivers: &'a [Waiver],
}

/// `K` orders the pages; address, name, viewport and conditions break its ties.
pub struct Builder<K> {
    spool: Spool,
    pictures: Spool,
    pages: Vec<Added<K>>,
    skipped: BTreeSet<Skipped>,
    in_states: InStates,
    titles: Titles,
}

struct Added<K> {
    order: (K, String, Option<String>, Setting),
    slot: Slot,
    /// What the page's JSON leaves out: its texts and its heading.
    rest: Slot,
    picture: Option<Picture>,
}

impl<K: Ord> Builder<K> {
    pub fn new() -> io::Result<Self> {
        let (pages, skipped, in_states, titles) = Default::default();
        Ok(Self { spool: Spool::new()?, pictures: Spool::new()?, pages, skipped, in_states, titles })
    }

    /// A page with an `error` has failed, and whatever was found on it is dropped.
    pub fn add(&mut self, key: K, mut page: Page) -> io::Result<()> {
        if page.error.is_some() {
            page.status = Status::Failed;
            (page.data, page.gaps) = Default::default();
        }
        let named: BTreeSet<_> = page.gaps.iter().flat_map(|gap| &gap.rules).collect();
        page.incomplete = named.into_iter().cloned().collect();
        if page.page_url.is_empty() {
            page.page_url.clone_from(&page.url);
        }
        for finding in &mut page.data {
            finding.issue.rect.take_if(|rect| !(rect.x + rect.y + rect.width + rect.height).is_finite());
        }
        let picture = match page.screenshot.take().filter(|_| page.data.iter().any(|issue| issue.rect.is_some())) {
            Some(shot) => {
                Some(Picture { slot: self.pictures.put_bytes(&shot.data)?, width: shot.width, height: shot.height })
            }
            None => None,
        };
        let (slot, rest) = (self.spool.put(&page)?, self.spool.put(&(&page.texts, &page.heading))?);
        self.in_states.add_page(&page);
        self.titles.add(&page);
        let setting = Setting::new(page.viewport, &page.conditions);
        self.pages.push(Added { order: (key, page.url, page.name, setting), slot, rest, picture });
        Ok(())
    }

    pub fn skip(&mut self, url: impl Into<String>, reason: impl Into<String>) {
        self.skipped.insert(Skipped { url: url.into(), reason: reason.into() });
    }

    pub fn finish(mut self, scan: Scan) -> io::Result<Report> {
        self.pages.sort_by(|a, b| a.order.cmp(&b.order));
        let identify = |Added { order: (_, url, name, setting), .. }: &Added<K>| {
            (Address::of(url).host, Identity::new(url, name, setting.clone()))
        };
        let identities: Vec<_> = self.pages.iter().map(identify).collect();
        let mut comparison =
            scan.baseline.map(|baseline| Comparison::new(baseline, &scan.options, &identities, &self.in_states));
        let settings = || self.pages.iter().map(|added| &added.order.3);
        let viewports: BTreeSet<_> = settings().map(|setting| setting.viewport).collect();
        let conditions: BTreeSet<_> = settings().map(|setting| &setting.conditions).collect();
        let mut sharing = (conditions.len() > 1).then(Sharing::default);
        let mut report = Report {
            summary: Summary {
                pages: scan.pages.max(self.pages.len()),
                skipped: self.skipped.len(),
                baseline: scan.baseline.map(|_| Changes::default()),
                partial: scan.partial,
                private: scan.private,
                started_at: scan.started_at.to_rfc3339_opts(SecondsFormat::Secs, true),
                options: scan.options.clone(),
                versions: scan.versions,
                ..Summary::default()
            },
            messages: scan.messages,
            skipped: self.skipped.into_iter().collect(),
            waivers: scan.waivers.iter().map(|waiver| WaiverUse::new(waiver, scan.started_at.date_naive())).collect(),
            hosts: identities.into_iter().map(|(host, _)| host).collect(),
            several_viewports: viewports.len() > 1,
            baseline_language: scan.baseline.map(|baseline| baseline.options.locale.clone().unwrap_or("en".into())),
            pages: Vec::new(),
            unreached: Vec::new(),
            unchecked: Vec::new(),
            groups: BTreeMap::new(),
            notes: BTreeMap::new(),
            spool: Spool::new()?,
            pictures: self.pictures,
        };
        let mut is_troubled = scan.partial;
        for added in self.pages {
            let mut page: Page = self.spool.get(added.slot)?;
            (page.texts, page.heading) = self.spool.get(added.rest)?;
            page.data.extend(self.titles.finding(&page, &scan.options, &report.summary.started_at).map(Finding::from));
            // Such a page may not have shown all its links.
            is_troubled |= page.error.is_some() || !page.settled || page.http_status >= Some(400);
            let pairing = comparison.as_mut().map(|comparison| comparison.pair(&mut page)).transpose()?;
            for waiver in &mut report.waivers {
                waiver.apply(&mut page);
            }
            if let Some((comparison, pairing)) = comparison.as_mut().zip(pairing) {
                let unchecked = comparison.judge(&mut page, &pairing)?;
                let Page { url, name, viewport, conditions, .. } = &page;
                let name = PageName {
                    url: url.clone(),
                    name: name.clone(),
                    viewport: *viewport,
                    conditions: conditions.clone(),
                };
                report.take_unchecked(&name, unchecked, true)?;
            }
            let number = report.pages.len() as u32;
            let repeats = sharing.as_mut().map(|sharing| sharing.take_repeats(number, &mut page)).unwrap_or_default();
            report.take(page, &repeats, added.picture)?;
        }
        if let Some(comparison) = comparison {
            // A page of maintenance answers like any other, and links to nothing.
            is_troubled |= comparison.lacks_most_pages();
            report.messages.extend(comparison.messages(&report.summary));
            for page in comparison.left_out() {
                let mut page = page?;
                let name = PageName {
                    url: page.url.clone(),
                    name: page.name.clone(),
                    viewport: page.viewport,
                    conditions: page.conditions.clone(),
                };
                report.take_unchecked(&name, page.data.clone(), is_troubled)?;
                if is_troubled {
                    page.data.retain(|old| comparison.would_look_for(old));
                    report.unreached.push(report.spool.put(&page)?);
                }
            }
        }
        report.messages.extend(self.titles.notes());
        let closed = report.summary.closed_widgets;
        report.messages.extend((closed > 0).then(|| a11yfarm_proto::closed_widgets_notice(closed)));
        Ok(report)
    }
}

impl Report {
    fn take_unchecked(&mut self, page: &PageName, mut all: Vec<Earlier>, is_handed_on: bool) -> io::Result<()> {
        self.summary.baseline.iter_mut().for_each(|changes| changes.unchecked += all.len());
        all.sort_by_key(|old| old.reason);
        for alike in all.chunk_by(|one, other| one.reason == other.reason) {
            let (reason, findings) = (alike[0].reason.unwrap_or(Unchecked::Unknown), self.spool.put(&alike)?);
            let is_handed_on = is_handed_on && reason.is_handed_on();
            self.unchecked.push(NotChecked { page: page.clone(), reason, count: alike.len(), findings, is_handed_on });
        }
        Ok(())
    }

    /// `repeats` are the page's findings that were counted under other conditions.
    fn take(&mut self, page: Page, repeats: &[Repeat], picture: Option<Picture>) -> io::Result<()> {
        let (mut counts, mut open) = (Counts::default(), Counts::default());
        let (number, own) = (self.pages.len() as u32, page.data.iter().map(|issue| (issue, None)));
        for (issue, repeat) in own.chain(repeats.iter().map(|repeat| (&repeat.finding, Some(repeat)))) {
            let standing = Standing::of(issue);
            let group = self.group(standing, issue, repeat.map_or_else(|| fault_key(issue), |repeat| repeat.fault))?;
            if let Some(repeat) = repeat {
                group.faults[group.places[&repeat.fault]].counted_on.insert(number, repeat.counted_on);
            } else {
                group.findings += 1;
                self.count(standing, issue);
            }
            if standing <= Standing::Known {
                counts.add(issue.level());
            }
            if standing == Standing::Open {
                open.add(issue.level());
            }
        }
        for fixed in page.fixed.iter().map(Finding::from) {
            self.group(Standing::Fixed, &fixed, fault_key(&fixed))?.findings += 1;
        }
        if let Some(changes) = &mut self.summary.baseline {
            changes.fixed += page.fixed.len();
        }
        *(if page.error.is_some() { &mut self.summary.failed } else { &mut self.summary.scanned }) += 1;
        self.summary.states += page.states.len();
        self.summary.closed_widgets += page.closed_widgets as usize;
        if let Some(is_reused) = page.reused {
            *self.summary.reused.get_or_insert(0) += usize::from(is_reused);
        }
        self.summary.omitted += page.omitted_issues as usize;
        self.summary.with_gaps += usize::from(!page.gaps.is_empty());
        for message in notes(&page.messages, &page.gaps).collect::<BTreeSet<_>>() {
            self.notes.entry(message.clone()).or_default().push(number);
        }
        let slot = self.spool.put(&page)?;
        let redirect = has_moved(&page).then_some(page.page_url);
        let Page { url, name, title, viewport, conditions, error, gaps, .. } = page;
        let (page, gaps) = (PageName { url, name, viewport, conditions }, gap_lines(&gaps));
        self.pages.push(PageLine { page, title, error, redirect, gaps, counts, open, slot, picture });
        Ok(())
    }

    fn count(&mut self, standing: Standing, issue: &Finding) {
        let summary = &mut self.summary;
        summary.findings += usize::from(!issue.is_needs_review);
        match standing {
            Standing::Review => summary.needs_review += 1,
            Standing::Waived => summary.waived += usize::from(!issue.is_needs_review),
            _ => {
                summary.by_impact.add(issue.level());
                if let Some(changes) = &mut summary.baseline {
                    *(if issue.baseline == Some(Change::Known) { &mut changes.known } else { &mut changes.new }) += 1;
                }
            }
        }
    }

    /// Enters an issue of the page that is being taken.
    fn group(&mut self, standing: Standing, issue: &Finding, key: u64) -> io::Result<&mut Group> {
        let page = self.pages.len() as u32;
        let group = self.groups.entry(GroupKey::new(standing, issue)).or_insert_with(|| Group {
            rule: issue.issue.clone(),
            findings: 0,
            pages: 0,
            last_page: None,
            faults: Vec::new(),
            places: Default::default(),
        });
        group.pages += usize::from(group.last_page.replace(page) != Some(page));
        let place = *group.places.entry(key).or_insert(group.faults.len());
        if place == group.faults.len() {
            group.faults.push(Fault {
                sample: self.spool.put(issue)?,
                component: component_key(issue),
                is_pictured: false,
                pages: Vec::new(),
                counted_on: Default::default(),
                written_in: Vec::new(),
            });
        }
        group.faults[place].add(page, issue);
        Ok(group)
    }
}

/// Steps may lead wherever they like.
fn has_moved(page: &Page) -> bool {
    let has_steps = page.reached_by.iter().any(|step| step != "credential");
    let addresses = Url::parse(&page.url).ok().zip(Url::parse(&page.page_url).ok());
    !has_steps && addresses.is_some_and(|(asked, shown)| !is_same_place(&asked, &shown))
}
