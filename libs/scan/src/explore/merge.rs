//! Adds what was found in a state to the page's response, each fault once.

use std::collections::HashSet;

use a11yfarm_browser::Result;
use a11yfarm_proto::{AnalyzeResponse, FrameInventory, Gap, GapKind, Issue, Item, Observation, State, Subject};

use crate::{
    album::{Album, Placed, Shot},
    issues::{self, add_gap},
    scene::{Scene, calls},
    stages::picture,
};

calls! {
    numbers_at_start = "numbersAtStart"(paths: Vec<&[String]>) -> Vec<Option<usize>>;
}

/// What one state gave.
pub struct Found {
    pub response: AnalyzeResponse,
    pub shot: Option<Shot>,
    /// In an audit: the control that led to it, and what that did.
    pub reaction: Option<Item>,
}

/// A rule of a pre-audit may find several things wrong with one element.
fn fault_of(issue: &Issue) -> (&str, &str) {
    (&issue.rule, if issue.rule.starts_with("rgaa/") { issue.message_key() } else { "" })
}

fn judged(response: &AnalyzeResponse) -> &[Issue] {
    response.observed.as_ref().map_or(&[], |observed| &observed.findings)
}

/// Drops the findings of elements that were there from the start, and have been reported for the same fault.
async fn drop_repeats(scene: &Scene<'_>, known: &[Issue], found: &mut Vec<Issue>) -> Result<()> {
    let faults: HashSet<_> = found.iter().map(fault_of).collect();
    let known: Vec<_> = known.iter().filter(|issue| faults.contains(&fault_of(issue))).collect();
    if known.is_empty() {
        return Ok(());
    }
    let paths = known.iter().copied().chain(found.iter()).map(|issue| scene.frame_of(&issue.selector));
    let numbers =
        scene.top().numbers_at_start(paths.map(|(at, path)| if at == 0 { path } else { &[] }).collect()).await?;
    let (of_known, of_found) = numbers.split_at(known.len());
    let mut of_found = of_found.iter();
    found.retain(|issue| {
        let number = of_found.next().copied().flatten();
        let is_same = |(old, old_number): (&&Issue, &Option<usize>)| {
            let is_same_element = match scene.frame_of(&issue.selector).0 {
                0 => number.is_some() && number == *old_number,
                _ => (&old.selector, &old.source) == (&issue.selector, &issue.source),
            };
            is_same_element && fault_of(old) == fault_of(issue) && old.is_needs_review <= issue.is_needs_review
        };
        !known.iter().zip(of_known).any(is_same)
    });
    Ok(())
}

impl Found {
    /// Takes in more of the same state, while its elements are still there to be compared and located.
    pub async fn add(&mut self, scene: &Scene<'_>, known: &AnalyzeResponse, mut more: AnalyzeResponse) -> Result<()> {
        drop_repeats(scene, &known.issues, &mut more.issues).await?;
        if self.shot.is_some() && (!more.issues.is_empty() || more.observed.is_some()) {
            picture::locate(scene, &mut more, scene.top().viewport().await?).await?;
        }
        if let Some((own, mut more)) = self.response.observed.as_mut().zip(more.observed) {
            drop_repeats(scene, judged(known), &mut more.findings).await?;
            own.findings.append(&mut more.findings);
            own.frames.append(&mut more.frames);
        }
        self.response.issues.append(&mut more.issues);
        self.response.gaps.append(&mut more.gaps);
        self.response.texts.append(&mut more.texts);
        self.response.omitted_issues += more.omitted_issues;
        Ok(())
    }

    /// For another load of the page, whose elements are only known by their markup.
    pub fn drop_same_markup(&mut self, known: &AnalyzeResponse) {
        let is_among = |known: &[Issue], issue: &Issue| {
            known.iter().any(|old| fault_of(old) == fault_of(issue) && old.source == issue.source)
        };
        self.drop_known(known, is_among);
    }

    /// Sorting or paging draws the same elements again, with other words.
    pub fn drop_redrawn(&mut self, known: &AnalyzeResponse) {
        self.drop_known(known, |known, issue| {
            let is_like = |old: &Issue| match issue.rule.contains("contrast") {
                true => old.summary == issue.summary,
                false => old.source == issue.source,
            };
            known.iter().any(|old| fault_of(old) == fault_of(issue) && is_like(old))
        });
    }

    /// A form shows its errors in the same places, whatever was wrong. `button` is the one that submits it.
    pub fn drop_same_place(&mut self, known: &AnalyzeResponse, button: &[String]) {
        let is_among = |known: &[Issue], issue: &Issue| {
            let is_of_form = |old: &Issue| {
                old.state.iter().flat_map(|state| state.before.last()).any(|step| step.selector == button)
            };
            known
                .iter()
                .any(|old| fault_of(old) == fault_of(issue) && old.selector == issue.selector && is_of_form(old))
        };
        self.drop_known(known, is_among);
    }

    fn drop_known(&mut self, known: &AnalyzeResponse, is_among: impl Fn(&[Issue], &Issue) -> bool) {
        self.response.issues.retain(|issue| !is_among(&known.issues, issue));
        if let Some(observed) = &mut self.response.observed {
            observed.findings.retain(|issue| !is_among(judged(known), issue));
        }
    }

    pub fn has_findings(&self) -> bool {
        !self.response.issues.is_empty() || !judged(&self.response).is_empty()
    }

    /// Without a state, it is of the page as it loaded.
    pub fn merge_into(self, page: &mut AnalyzeResponse, state: Option<&State>, album: &mut Album, limit: u32) {
        let has_material = self.response.observed.as_ref().is_some_and(|observed| !observed.frames.is_empty());
        let is_worth_showing = self.has_findings() || has_material;
        let shot = self.shot.filter(|_| is_worth_showing);
        let placed = shot.and_then(|shot| album.add(shot, page.screenshot.as_ref()));
        let in_state = |issue: Issue| {
            // What has no place there, such as a dialog that has been closed since, still has the state's picture.
            let rect = placed.as_ref().map(|placed| placed.moved(issue.rect).unwrap_or_else(|| placed.whole()));
            let no_picture = issue.no_picture.filter(|_| rect.is_none());
            Issue { rect, no_picture, state: state.cloned(), ..issue }
        };
        if page.texts.is_empty() {
            page.texts = self.response.texts;
        }
        for issue in self.response.issues {
            issues::add(page, in_state(issue), limit);
        }
        for gap in self.response.gaps {
            if gap.kind() == GapKind::FindingsOmitted {
                let mut count = self.response.omitted_issues;
                gap.rules.iter().for_each(|rule| issues::omit(page, rule, std::mem::take(&mut count)));
                continue;
            }
            let message = state.map_or(gap.message.clone(), |state| format!("With {}: {}", state.name, gap.message));
            add_gap(page, Gap { message, ..gap });
        }
        if let Some((own, more)) = page.observed.as_mut().zip(self.response.observed) {
            own.findings.extend(more.findings.into_iter().map(in_state));
            more.frames.into_iter().for_each(|frame| merge_inventory(own, frame, state, placed.as_ref()));
            if let Some((top, mut reaction)) = own.frames.first_mut().zip(self.reaction) {
                reaction.rect = placed.as_ref().map(Placed::whole);
                reaction.facts.extend(state.map(|state| ("state".to_owned(), state.name.clone())));
                top.add(Subject::TopReactions, reaction);
            }
        }
    }
}

/// A subject is present if any state has it. What is told of the top document stays as it was.
fn merge_inventory(own: &mut Observation, mut more: FrameInventory, state: Option<&State>, placed: Option<&Placed>) {
    for item in more.listings.iter_mut().flat_map(|listing| &mut listing.items) {
        item.rect = placed.and_then(|placed| placed.moved(item.rect));
        item.facts.extend(state.map(|state| ("state".to_owned(), state.name.clone())));
    }
    let Some(frame) = own.frames.iter_mut().find(|frame| frame.selector == more.selector) else {
        return own.frames.push(more);
    };
    for mut found in more.listings.into_iter().filter(|listing| !listing.subject().is_of_top_frame()) {
        let Some(listing) = frame.listings.iter_mut().find(|listing| listing.subject == found.subject) else {
            continue;
        };
        let is_listed = |item: &mut Item| listing.items.iter().any(|old| old.html == item.html);
        let listed: Vec<_> = found.items.extract_if(.., is_listed).collect();
        for item in listed {
            // What was hidden at first is pictured in the state that shows it.
            let unseen = listing.items.iter_mut().filter(|old| old.html == item.html && old.rect.is_none());
            unseen.for_each(|old| old.rect = item.rect);
        }
        // The rest of a long list may hold them, and has been counted.
        let is_whole = listing.items.len() == listing.count as usize;
        listing.count = found.count.max(listing.count + if is_whole { found.items.len() as u32 } else { 0 });
        listing.items.append(&mut found.items);
        listing.count = listing.count.max(listing.items.len() as u32);
    }
}
