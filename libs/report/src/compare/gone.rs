//! What became of the earlier findings that a page no longer has.

use std::collections::HashSet;

use a11yfarm_rules::overlaps;

use super::{Comparison, Pairing};
use crate::{
    Earlier, EarlierPage, Finding, Page, Status, Unchecked,
    coverage::may_hide,
    identity::{Address, route_of},
    matching::{Traits, left_with_its_row},
    states::is_among,
    titles,
};

impl Comparison<'_> {
    /// Fills the page's `fixed` and `unchecked`, and gives all that were not checked.
    pub(super) fn sort_gone(&mut self, page: &mut Page, pairing: &Pairing) -> Vec<Earlier> {
        let gone = self.gone(page, pairing);
        let doubt = self.baseline.compares_states.then(|| other_state(page, &pairing.earlier)).flatten();
        let is_other_state = doubt.is_some();
        self.doubts.extend(doubt.filter(|_| page.status == Status::Scanned && !gone.is_empty()));
        let mut unchecked = Vec::new();
        for old in gone {
            let old = Earlier { reason: self.why_unchecked(old, page, pairing, is_other_state), ..old.clone() };
            match old.reason {
                None => page.fixed.push(old),
                Some(reason) => {
                    if reason.is_handed_on() {
                        page.unchecked.push(old.clone());
                    }
                    unchecked.push(old);
                }
            }
        }
        unchecked
    }

    fn gone<'p>(&self, page: &Page, Pairing { earlier, setting, texts, pairs, .. }: &'p Pairing) -> Vec<&'p Earlier> {
        let paired: HashSet<_> = pairs.iter().flatten().copied().collect();
        if paired.len() == earlier.data.len() {
            return Vec::new();
        }
        let (olds, in_states) = (Traits::of_all(&earlier.data), self.in_states.likes(setting, &earlier.data));
        let kinds_left = paired.iter().filter_map(|place| olds[*place].kind).collect();
        let is_still_there = |place: usize| {
            let old = &earlier.data[place];
            let is_same_fault = |issue: &Finding| issue.selector == old.selector && overlaps(&old.rule, &issue.rule);
            let is_on_other_page = in_states[place].is_some() && !is_among(&old.state, &page.states);
            paired.contains(&place)
                || is_on_other_page
                || left_with_its_row(&olds[place], &kinds_left, texts)
                || page.data.iter().any(is_same_fault)
        };
        let gone = earlier.data.iter().enumerate().filter(|(place, old)| old.counts() && !is_still_there(*place));
        gone.map(|(_, old)| old).collect()
    }

    /// None if it was looked for.
    fn why_unchecked(&self, old: &Earlier, page: &Page, pairing: &Pairing, is_other_state: bool) -> Option<Unchecked> {
        let (earlier, has_failed) = (&pairing.earlier, page.status == Status::Failed);
        // A page that was never opened does not say which part of it was meant.
        let is_same_part = pairing.is_same_setting && (earlier.selector == page.selector || has_failed);
        let was_explored = is_among(&old.state, &page.states) || self.in_states.looked_for(&pairing.setting, old);
        let lacks_other_pages = old.rule == titles::RULE && earlier.title == page.title;
        let reasons = [
            (!is_same_part, Unchecked::OtherPart),
            (!self.coverage.looked_for(old), Unchecked::OtherOptions),
            (has_failed, Unchecked::PageFailed),
            (is_other_state || !is_same_document(page, earlier), Unchecked::OtherPage),
            (!self.coverage.tested(old) || !was_explored || lacks_other_pages, Unchecked::NotTested),
            (page.gaps.iter().any(|gap| may_hide(gap, old)), Unchecked::Gap),
        ];
        reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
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
