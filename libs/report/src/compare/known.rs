//! Which findings of a page the baseline knows: by their element, their list, their state or their page's route.

use std::io;

use super::{Comparison, Pairing};
use crate::{
    Change, Page,
    matching::{Traits, further_rows, pair, shared::Family},
    states::is_among,
    titles,
};

impl Comparison<'_> {
    pub(super) fn mark_known(&self, page: &mut Page, pairing: &Pairing) -> io::Result<()> {
        let Pairing { earlier, setting, now, pairs, .. } = pairing;
        let in_states = self.baseline.pages.in_states.likes(setting, now);
        let mut olds: Vec<_> = pairs.iter().map(|place| place.map(|place| &earlier.data[place])).collect();
        for ((old, like), finding) in olds.iter_mut().zip(in_states).zip(now) {
            *old = old.or(like.filter(|_| !is_among(&finding.state, &earlier.states)));
        }

        // A doubt that became a fault is new. So is a finding whose waiver is gone, or `until` would do nothing.
        let is_excused = |place: usize| page.data[place].is_needs_review || page.data[place].waiver.is_some();
        let mut is_known: Vec<_> =
            (0..now.len()).map(|place| olds[place].is_some_and(|old| is_excused(place) || old.counts())).collect();
        if olds.iter().any(Option::is_none) {
            let traits = Traits::of_all(now);
            for place in self.of_other_pages(page, pairing, &traits)? {
                is_known[place] |= olds[place].is_none();
            }
            // A waiver for one row says nothing of the next.
            let counts: Vec<_> = (0..now.len()).map(|place| is_known[place] && !is_excused(place)).collect();
            for place in further_rows(&traits, &counts) {
                is_known[place] |= olds[place].is_none();
            }
        }
        let has_same_title = earlier.title.is_some() && earlier.title == page.title;
        for ((finding, is_known), old) in page.data.iter_mut().zip(is_known).zip(olds) {
            // It is other pages that have come to share its title.
            let was_only_unseen = finding.rule == titles::RULE && old.is_none() && has_same_title;
            finding.baseline = Some(if is_known || was_only_unseen { Change::Known } else { Change::New });
        }
        Ok(())
    }

    /// Places of the findings that the code of other pages is known to have.
    fn of_other_pages(&self, page: &Page, pairing: &Pairing, traits: &[Traits]) -> io::Result<Vec<usize>> {
        let (shared, is_new_page) = (&self.baseline.pages.shared, pairing.place.is_none());
        let family = Family::of(&page.url).filter(|family| is_new_page || matches!(family, Family::Route(_)));
        let kin = family.iter().flat_map(|family| shared.kin(family, &pairing.setting));
        let mut witnesses = vec![0; traits.len()];
        for &other in kin.filter(|other| Some(**other) != pairing.place) {
            let other = self.page_at(other)?;
            let olds = Traits::of_all(other.data.iter().filter(|old| old.counts()));
            for (place, old) in pair(&olds, traits, &pairing.texts).into_iter().enumerate() {
                let is_sure = |old: usize| match (&family, is_new_page) {
                    (Some(Family::Route(_)), true) => true,
                    // Such as a badge that the data shows on some orders only.
                    (Some(Family::Route(_)), false) => {
                        traits[place].has_text() && is_same_code(&olds[old], &traits[place])
                    }
                    _ => is_same_code(&olds[old], &traits[place]),
                };
                witnesses[place] += usize::from(old.is_some_and(is_sure));
            }
        }
        let needed = if matches!(family, Some(Family::Folder(_))) { 2 } else { 1 };
        let is_known = |place: &usize| {
            witnesses[*place] >= needed || (is_new_page && shared.has(&traits[*place], &pairing.setting))
        };
        Ok((0..traits.len()).filter(is_known).collect())
    }
}

/// Whether one template is likely to have made both, where they may as well have been written by hand.
fn is_same_code(old: &Traits, new: &Traits) -> bool {
    new.markup.has_class() && old.position().is_some() && old.stems() == new.stems()
}
