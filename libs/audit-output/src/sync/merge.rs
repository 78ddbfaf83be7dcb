//! One result: what measurement wants, weighed against what Ara holds.

use a11yfarm_ara::{CriterionResult, Item, batch::Entry, rich_text::Document};
use a11yfarm_rgaa::Status;

use super::{
    Conflict, Screenshot,
    mark::{self, Keys, Reading},
    screenshots::Uploads,
    wording::{self, Draft},
};

/// What a result would be if no person had touched it.
pub enum Wanted<'a> {
    Faults(Vec<Draft<'a>>),
    /// Compliant or not applicable, and why.
    Settled(Status, Document),
    Nothing,
}

#[derive(Default)]
pub struct Decision<'a> {
    /// `None` if there is nothing to change.
    pub entry: Option<Entry>,
    /// Those that the entry's items should show.
    pub pictures: Vec<&'a Screenshot>,
    /// Whether the entry only takes back what we had said.
    pub withdraws: bool,
    /// Whether a person's work is in the result.
    pub keeps: bool,
    pub conflict: Option<Conflict>,
}

/// A stored result, sorted by author.
struct Holding<'a> {
    /// Our untouched items or, for another status than not compliant, our untouched comment.
    ours: Vec<(Item, Reading)>,
    theirs: Vec<(&'a Item, Reading)>,
    /// The keys of our items that a person has changed or deleted.
    taken: Keys,
    /// Whether we may write to it at all.
    is_open: bool,
}

impl<'a> Holding<'a> {
    fn of(stored: &'a CriterionResult) -> Self {
        let place = (stored.criterion, stored.status);
        let (mut ours, mut theirs) = (Vec::<(Item, Reading)>::new(), Vec::new());
        let mut items: Vec<_> = stored.not_compliant_items.iter().collect();
        items.sort_by_key(|item| item.id);
        for item in items {
            let reading = Reading::of(item);
            let is_copy = ours.iter().any(|(_, earlier)| earlier.key == reading.key);
            if reading.is_intact(place) && !is_copy {
                ours.push((item.clone(), reading));
            } else {
                theirs.push((item, reading));
            }
        }
        let mut has_other_work = !stored.example_images.is_empty();
        for comment in [&stored.compliant_comment, &stored.not_applicable_comment] {
            let comment = Item { comment: comment.clone(), ..Item::default() };
            let reading = Reading::of(&comment);
            if reading.is_intact(place) {
                ours.push((comment, reading));
            } else {
                // The editor saves an empty document where nothing was typed.
                has_other_work |= reading.words != Reading::of(&Item::default()).words || !reading.images.is_empty();
            }
        }
        has_other_work |= stored.status != Status::NotCompliant && !theirs.is_empty();

        let listed = ours.iter().flat_map(|(_, reading)| &reading.siblings);
        let keys = listed.chain(theirs.iter().filter_map(|(_, reading)| reading.key.as_ref()));
        let taken = keys.filter(|key| !ours.iter().any(|(_, it)| it.key.as_ref() == Some(key))).cloned().collect();
        // Ara stores a result only once someone sets it, so one with no mark of ours is a person's, even if untested.
        let is_blank = stored.id.is_none() && !stored.has_content();
        Self { is_open: is_blank || (!ours.is_empty() && !has_other_work), ours, theirs, taken }
    }

    fn find(&self, key: &str) -> Option<&(Item, Reading)> {
        self.ours.iter().find(|(_, reading)| reading.key.as_deref() == Some(key))
    }

    fn keys(&self) -> impl Iterator<Item = &str> {
        let readings = self.ours.iter().map(|(_, reading)| reading).chain(self.theirs.iter().map(|(_, it)| it));
        readings.filter_map(|reading| reading.key.as_deref())
    }
}

pub fn decide<'a>(stored: &CriterionResult, wanted: &Wanted<'a>, uploads: &Uploads) -> Decision<'a> {
    let holding = Holding::of(stored);
    let drafts: &[Draft] = if let Wanted::Faults(drafts) = wanted { drafts } else { &[] };
    let is_ours = |draft: &&Draft| holding.is_open && !holding.taken.contains(&draft.key);
    let to_file: Vec<_> = drafts.iter().filter(is_ours).collect();
    let mut decision = match wanted {
        _ if !holding.is_open => Decision::default(),
        _ if !to_file.is_empty() || !holding.theirs.is_empty() => file(stored, &holding, &to_file, uploads),
        Wanted::Settled(status, reason) => comment(stored, &holding, *status, reason.clone()),
        _ if holding.ours.is_empty() => Decision::default(),
        _ => Decision { withdraws: true, ..comment(stored, &holding, Status::NotTested, wording::withdrawal()) },
    };
    decision.keeps = !holding.is_open || !holding.theirs.is_empty() || !holding.taken.is_empty();

    let status = decision.entry.as_ref().map_or(stored.status, |entry| entry.status);
    let is_missing =
        |draft: &Draft| Draft::is_fault(&draft.key) && !is_ours(&draft) && !holding.keys().any(|key| key == draft.key);
    let is_gone = |key: &str| {
        let stays = !holding.is_open || holding.taken.contains(key);
        stays && Draft::is_fault(key) && !drafts.iter().any(|draft| draft.key == key)
    };
    decision.conflict = match wanted {
        Wanted::Faults(_) if status != Status::NotCompliant => Some(Conflict::Status),
        Wanted::Settled(measured, _) if status != *measured => Some(Conflict::Status),
        _ if drafts.iter().any(is_missing) => Some(Conflict::FaultNotFiled),
        _ if status == Status::NotCompliant && holding.keys().any(is_gone) => Some(Conflict::FaultGone),
        _ => None,
    };
    decision
}

/// Our items, beside the person's.
fn file<'a>(stored: &CriterionResult, holding: &Holding, drafts: &[&Draft<'a>], uploads: &Uploads) -> Decision<'a> {
    let place = (stored.criterion, Status::NotCompliant);
    let keys: Keys = drafts.iter().map(|draft| draft.key.clone()).chain(holding.taken.clone()).collect();
    // Ara merges into an item named by id, so what the person is typing there is not overwritten.
    let untouched = |item: &Item| Item { id: item.id, quick_win: item.quick_win, ..Item::default() };
    let mut items: Vec<_> = holding.theirs.iter().map(|(item, _)| untouched(item)).collect();
    let mut pictures = Vec::new();
    let mut differs = stored.status != Status::NotCompliant || holding.ours.len() != drafts.len();
    for draft in drafts {
        let earlier = holding.find(&draft.key);
        let id = earlier.and_then(|(item, _)| item.id);
        let title = Some(draft.title.clone());
        let item = Item { id, title, comment: None, user_impact: draft.impact, quick_win: Some(false) };
        let item = mark::sign(item, draft.body(uploads), place, &draft.key, &keys);
        // Pixels vary from run to run, so a picture is renewed only with its text.
        let is_same = earlier.is_some_and(|(_, reading)| {
            reading.words == Reading::of(&item).words && (!reading.images.is_empty() || draft.pictures().count() == 0)
        });
        match earlier.filter(|_| is_same) {
            Some((earlier, _)) => items.push(earlier.clone()),
            None => {
                differs = true;
                pictures.extend(draft.pictures());
                items.push(item);
            }
        }
    }
    let entry = differs.then(|| Entry { items: Some(items), ..cleared(stored, Status::NotCompliant) });
    Decision { entry, pictures, withdraws: drafts.is_empty(), ..Decision::default() }
}

fn comment<'a>(stored: &CriterionResult, holding: &Holding, status: Status, body: Document) -> Decision<'a> {
    let signed = mark::sign(Item::default(), body, (stored.criterion, status), "", &holding.taken);
    let words = Reading::of(&signed).words;
    let is_same = stored.status == status && holding.find("").is_some_and(|(_, reading)| reading.words == words);
    let mut entry = cleared(stored, status);
    // An untested result has no comment of its own. Ara shows this one only if the status becomes not applicable.
    *(if status == Status::Compliant { &mut entry.compliant_comment } else { &mut entry.not_applicable_comment }) =
        signed.comment;
    Decision { entry: (!is_same).then_some(entry), ..Decision::default() }
}

/// Ara keeps a comment that is not mentioned, even when the status changes.
fn cleared(stored: &CriterionResult, status: Status) -> Entry {
    Entry {
        compliant_comment: Some(String::new()),
        not_applicable_comment: Some(String::new()),
        items: Some(Vec::new()),
        ..Entry::new(stored.page_id, stored.criterion, status)
    }
}
