//! One result: what measurement wants, weighed against what Ara holds and what the record says is ours.

use std::collections::{BTreeMap, BTreeSet};

use a11yfarm_ara::{CriterionResult, Item, batch::Entry};
use a11yfarm_rgaa::Status;

use super::{
    Conflict, Screenshot,
    reading::Reading,
    record::{Filed, Sight, Written},
    screenshots::Uploads,
    wording::{self, Draft},
};

/// Of the item with which 0.1.0 pointed to the transverse page.
const POINTER_KEY: &str = "renvoi";

/// What a result would be if no person had touched it.
pub enum Wanted<'a> {
    Faults(Vec<Draft<'a>>),
    /// Not compliant for faults that are all filed on the transverse page. An item here would count as one more.
    Shared,
    /// Compliant or not applicable. It gets no comment, which Ara would publish as a point to improve.
    Settled(Status),
    Nothing,
}

/// How this run saw the page.
pub struct View {
    pub sight: Sight,
    /// The caller listed the page, and so says how it is reached.
    pub is_listed: bool,
    pub is_unsettled: bool,
}

impl View {
    /// Whether a fault that was seen that way would have been seen again.
    fn covers(&self, earlier: &Sight) -> bool {
        let is_same_way =
            if earlier.routes.is_empty() { self.is_listed } else { earlier.routes.is_subset(&self.sight.routes) };
        is_same_way && !self.is_unsettled && self.sight.gaps.is_subset(&earlier.gaps)
    }
}

#[derive(Default)]
pub struct Decision<'a> {
    /// `None` if there is nothing to change.
    pub entry: Option<Entry>,
    /// For the record. `None` leaves that as it is.
    pub written: Option<Written>,
    /// Those that the entry's items should show.
    pub pictures: Vec<&'a Screenshot>,
    /// Whether the entry only takes back what we had said.
    pub withdraws: bool,
    /// Whether a person's work is in the result.
    pub keeps: bool,
    /// Whether one of our items stays because this run could not have seen its fault.
    pub holds: bool,
    pub conflict: Option<Conflict>,
}

/// One of our items, untouched.
struct Ours<'a> {
    item: &'a Item,
    filed: &'a Filed,
}

/// A stored result, sorted by author.
struct Holding<'a> {
    ours: BTreeMap<&'a str, Ours<'a>>,
    theirs: Vec<&'a Item>,
    /// The kinds of fault whose item a person has changed or deleted.
    taken: BTreeSet<String>,
    /// How the page was seen when we failed it for a transverse fault alone.
    shared: Option<&'a Sight>,
    /// Whether we may write to it at all.
    is_open: bool,
}

impl<'a> Holding<'a> {
    fn of(stored: &'a CriterionResult, written: Option<&'a Written>) -> Self {
        let (mut ours, mut theirs) = (BTreeMap::new(), Vec::new());
        let filed = || written.into_iter().flat_map(|written| &written.items);
        for item in &stored.not_compliant_items {
            let digest = Reading::of(item).digest();
            match filed().find(|(key, filed)| filed.digest == digest && !ours.contains_key(key.as_str())) {
                Some((key, filed)) => _ = ours.insert(key.as_str(), Ours { item, filed }),
                None => theirs.push(item),
            }
        }
        let gone = filed().map(|(key, _)| key).filter(|key| !ours.contains_key(key.as_str()));
        let taken = gone.chain(written.into_iter().flat_map(|written| &written.taken)).cloned().collect();

        let comments = [&stored.compliant_comment, &stored.not_applicable_comment];
        let has_comment = comments.iter().any(|comment| !Reading::of_comment(comment.as_deref()).is_blank());
        let shared = written.and_then(|written| written.shared.as_ref());
        let has_ours = !ours.is_empty() || shared.is_some();
        let is_left_to_us = if stored.status == Status::NotCompliant { has_ours } else { theirs.is_empty() };
        let is_ours = written.is_some() && is_left_to_us && !has_comment && stored.example_images.is_empty();
        // Ara stores a result only once someone sets it, so one that is not ours is a person's, even if untested.
        let is_blank = stored.id.is_none() && !stored.has_content();
        Self { is_open: is_blank || is_ours, ours, theirs, taken, shared }
    }

    /// The kinds of fault that the result tells of. An item that a person changed is no longer known from their own.
    fn keys(&self) -> impl Iterator<Item = &str> {
        let changed = self.taken.iter().filter(|_| !self.theirs.is_empty());
        self.ours.keys().copied().chain(changed.map(String::as_str))
    }
}

pub fn decide<'a>(
    stored: &CriterionResult,
    written: Option<&Written>,
    wanted: &Wanted<'a>,
    view: &View,
    uploads: &Uploads,
) -> Decision<'a> {
    let holding = Holding::of(stored, written);
    let drafts: &[Draft] = if let Wanted::Faults(drafts) = wanted { drafts } else { &[] };
    let is_ours = |draft: &&Draft| holding.is_open && !holding.taken.contains(&draft.key);
    let to_file: Vec<_> = drafts.iter().filter(is_ours).collect();
    let mut sights = holding.ours.values().map(|ours| &ours.filed.sight).chain(holding.shared);
    let (is_unchecked, is_shared) = (sights.any(|sight| !view.covers(sight)), matches!(wanted, Wanted::Shared));
    let mut decision = match wanted {
        _ if !holding.is_open => Decision::default(),
        _ if !to_file.is_empty() || !holding.theirs.is_empty() || is_unchecked || is_shared => {
            file(stored, &holding, (&to_file, is_shared), view, uploads)
        }
        Wanted::Settled(status) => settle(stored, &holding, *status),
        _ if written.is_none() => Decision::default(),
        _ => Decision { withdraws: true, ..settle(stored, &holding, Status::NotTested) },
    };
    decision.keeps = !holding.is_open || !holding.theirs.is_empty() || !holding.taken.is_empty();

    let status = decision.entry.as_ref().map_or(stored.status, |entry| entry.status);
    let is_missing = |draft: &Draft| !is_ours(&draft) && !holding.keys().any(|key| key == draft.key);
    let is_gone = |key: &str| {
        let stays = !holding.is_open || holding.taken.contains(key);
        stays && key != POINTER_KEY && !drafts.iter().any(|draft| draft.key == key)
    };
    decision.conflict = match wanted {
        Wanted::Faults(_) | Wanted::Shared if status != Status::NotCompliant => Some(Conflict::Status),
        Wanted::Settled(measured) if status != *measured && !decision.holds => Some(Conflict::Status),
        _ if drafts.iter().any(is_missing) => Some(Conflict::FaultNotFiled),
        _ if status == Status::NotCompliant && holding.keys().any(is_gone) => Some(Conflict::FaultGone),
        _ => None,
    };
    decision
}

/// Our items, beside the person's.
fn file<'a>(
    stored: &CriterionResult,
    holding: &Holding,
    (drafts, is_shared): (&[&Draft<'a>], bool),
    view: &View,
    uploads: &Uploads,
) -> Decision<'a> {
    // Ara merges into an item named by id, so what the person is typing there is not overwritten.
    let untouched = |item: &Item| Item { id: item.id, quick_win: item.quick_win, ..Item::default() };
    let mut items: Vec<_> = holding.theirs.iter().copied().map(untouched).collect();
    let mut written = Written { taken: holding.taken.clone(), ..Written::new(Status::NotCompliant) };
    let mut decision = Decision { withdraws: drafts.is_empty() && !is_shared, ..Decision::default() };
    written.shared = match holding.shared {
        _ if is_shared => Some(view.sight.clone()),
        Some(earlier) if !view.covers(earlier) => {
            decision.holds = drafts.is_empty();
            Some(earlier.clone())
        }
        _ => None,
    };
    let mut differs = stored.status != Status::NotCompliant;

    for (key, Ours { item, filed }) in &holding.ours {
        let draft = drafts.iter().find(|draft| draft.key == *key);
        let is_seen_again = draft.is_some_and(|draft| wording::quotes_all(&draft.item(uploads), item));
        if is_seen_again || (is_shared && *key == POINTER_KEY) || view.covers(&filed.sight) {
            differs |= draft.is_none();
        } else {
            decision.holds = true;
            items.push(untouched(item));
            written.items.insert((*key).to_owned(), (*filed).clone());
        }
    }
    for draft in drafts {
        if written.items.contains_key(&draft.key) {
            continue;
        }
        let earlier = holding.ours.get(draft.key.as_str()).map(|ours| ours.item);
        let item = Item { id: earlier.and_then(|item| item.id), ..draft.item(uploads) };
        // Pixels vary from run to run, so a picture is renewed only with its text.
        let same = earlier.filter(|earlier| {
            let Reading { words, images } = Reading::of(earlier);
            words == Reading::of(&item).words && (!images.is_empty() || draft.pictures().count() == 0)
        });
        if same.is_none() {
            differs = true;
            decision.pictures.extend(draft.pictures());
        }
        let item = same.cloned().unwrap_or(item);
        written
            .items
            .insert(draft.key.clone(), Filed { digest: Reading::of(&item).digest(), sight: view.sight.clone() });
        items.push(item);
    }
    let entry = differs.then(|| entry(stored, Status::NotCompliant, items));
    Decision { entry, written: Some(written), ..decision }
}

fn settle<'a>(stored: &CriterionResult, holding: &Holding, status: Status) -> Decision<'a> {
    Decision {
        entry: (stored.status != status).then(|| entry(stored, status, Vec::new())),
        written: Some(Written { taken: holding.taken.clone(), ..Written::new(status) }),
        ..Decision::default()
    }
}

fn entry(stored: &CriterionResult, status: Status, items: Vec<Item>) -> Entry {
    Entry { items: Some(items), ..Entry::new(stored.page_id, stored.criterion, status) }
}

#[cfg(test)]
mod tests;
