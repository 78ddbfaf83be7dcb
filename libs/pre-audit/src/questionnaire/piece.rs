//! The distinct things of a sample that an answer is about, each with the results that wait for it.

use std::collections::{BTreeMap, HashMap, HashSet};

use a11yfarm_proto::Subject;
use a11yfarm_rgaa::judge::{Item, PageAudit, Remedy, Verdict};
use a11yfarm_rgaa::{CriterionId, Status, Text};
use serde_json::json;
use url::{Position, Url};

use super::theme::{Per, Theme};
use crate::{facts::tag, words};

const DIGEST_DIGITS: usize = 16;
/// What varies with the layout or the host, and changes no answer.
const PASSING_FACTS: [&str; 7] = ["at", "url", "byte", "state", "otherPage", "heading", "near"];

/// A result that waits for a piece.
#[derive(Clone, Debug, PartialEq)]
pub struct Bearing {
    /// An index into the audit's pages.
    pub page: usize,
    pub criterion: CriterionId,
    /// What the piece makes of it if it has no fault.
    pub favourable: Status,
    /// False where measurement has failed the result already. An answer covers it all the same, for the retest.
    pub is_awaited: bool,
    /// The test that is suspected.
    pub test: Option<String>,
}

#[derive(Debug)]
pub struct Piece {
    pub theme: &'static Theme,
    /// Of its material. An answer holds for as long as this does.
    pub digest: String,
    /// The element on each page that has it. Empty items stand for the pages themselves.
    pub places: Vec<(usize, Item)>,
    /// Of a page: the elements that it is judged by.
    pub material: Vec<Item>,
    /// What a rule suspects, or what was not seen.
    pub sign: Option<Text>,
    pub remedy: Option<Remedy>,
    pub bearings: Vec<Bearing>,
}

impl Piece {
    /// Where it can be shown best.
    pub fn shown(&self) -> &(usize, Item) {
        self.places.iter().find(|(_, item)| item.rect.is_some()).unwrap_or(&self.places[0])
    }

    pub fn pages(&self) -> Vec<usize> {
        let mut pages: Vec<_> = self.places.iter().map(|(page, _)| *page).collect();
        pages.dedup();
        pages
    }

    pub fn is_page(&self) -> bool {
        self.places[0].1.html.is_empty()
    }
}

#[derive(Default)]
struct Gathering {
    pieces: Vec<Piece>,
    by_digest: HashMap<String, usize>,
}

impl Gathering {
    /// `identity` is all that an answer on it rests on.
    fn add(&mut self, identity: serde_json::Value, piece: Piece) {
        if piece.bearings.is_empty() {
            return;
        }
        let digest = words::short_hash(json!([piece.theme.key, identity]).to_string(), DIGEST_DIGITS);
        let Some(known) = self.by_digest.get(&digest).map(|place| &mut self.pieces[*place]) else {
            self.by_digest.insert(digest.clone(), self.pieces.len());
            return self.pieces.push(Piece { digest, ..piece });
        };
        let is_new = |bearing: &Bearing| !known.bearings.contains(bearing);
        let bearings: Vec<_> = piece.bearings.into_iter().filter(is_new).collect();
        let places: Vec<_> = piece.places.into_iter().filter(|place| !known.places.contains(place)).collect();
        known.bearings.extend(bearings);
        known.places.extend(places);
    }
}

/// One page's share of the work.
struct Reader<'a> {
    index: usize,
    page: &'a PageAudit,
    /// The elements that a rule suspects, which are asked about on that criterion under their suspicion alone.
    suspected: HashSet<(CriterionId, &'a [String])>,
    /// What each of these would have made of the criterion in its theme.
    displaced: HashMap<(CriterionId, &'a [String]), Status>,
    covered: HashSet<CriterionId>,
}

pub fn gather(pages: &[PageAudit]) -> Vec<Piece> {
    let mut gathering = Gathering::default();
    for (index, page) in pages.iter().enumerate() {
        let suspected = suspicions(page).map(|(verdict, _, item)| (verdict.id, &item.selector[..]));
        let suspected = suspected.filter(|(_, selector)| !selector.is_empty()).collect();
        let mut reader = Reader { index, page, suspected, displaced: HashMap::new(), covered: HashSet::new() };
        for theme in Theme::all() {
            match theme.per {
                Per::Element | Per::Component => reader.elements(theme, &mut gathering),
                Per::Page | Per::Site => reader.whole(theme, &mut gathering),
                Per::Special => {}
            }
        }
        reader.suspects(&mut gathering);
        reader.unseen(&mut gathering);
        reader.unlisted(&mut gathering);
    }
    gathering.pieces
}

fn suspicions(page: &PageAudit) -> impl Iterator<Item = (&Verdict, &a11yfarm_rgaa::judge::Question, &Item)> {
    let questions = page.criteria.iter().flat_map(|verdict| verdict.questions.iter().map(move |it| (verdict, it)));
    let suspected = questions.filter(|(_, question)| question.suspected);
    suspected.flat_map(|(verdict, question)| question.material.iter().map(move |item| (verdict, question, item)))
}

/// What a theme shows of an element, as far as it lasts.
fn lasting<'a>(theme: &'a Theme, item: &'a Item) -> serde_json::Value {
    let facts = theme.facts.iter().filter(|key| !PASSING_FACTS.contains(&key.as_str())).map(|key| item.fact(key));
    json!([tag(item), Vec::from_iter(facts), theme.by_markup.then_some(&item.html)])
}

impl<'a> Reader<'a> {
    fn piece(&self, theme: &'static Theme, item: &Item, bearings: Vec<Bearing>) -> Piece {
        let places = vec![(self.index, item.clone())];
        Piece { theme, digest: String::new(), places, material: Vec::new(), sign: None, remedy: None, bearings }
    }

    fn bearing(&self, verdict: &Verdict, favourable: Status) -> Bearing {
        let is_awaited = verdict.status == Status::NotTested;
        Bearing { page: self.index, criterion: verdict.id, favourable, is_awaited, test: None }
    }

    /// The same on another host.
    fn page_identity(&self) -> serde_json::Value {
        let address = Url::parse(&self.page.url).map(|url| url[Position::BeforePath..].to_owned());
        json!([self.page.name, address.unwrap_or_default()])
    }

    fn look(&self) -> &str {
        self.page.inventory.items(Subject::TopLook).first().map_or("", |look| look.fact("styles"))
    }

    /// The results of this page that a theme decides. One that only a gap holds back waits for nothing else.
    fn open_to(&self, theme: &Theme) -> Vec<&'a Verdict> {
        let is_open = |verdict: &&Verdict| {
            matches!(verdict.status, Status::NotTested | Status::NotCompliant)
                && verdict.held_back.as_ref().is_none_or(|held| held.otherwise.is_none())
        };
        self.page.criteria.iter().filter(|verdict| theme.decides().any(|id| id == verdict.id)).filter(is_open).collect()
    }

    fn elements(&mut self, theme: &'static Theme, gathering: &mut Gathering) {
        let (inventory, verdicts) = (&*self.page.inventory, self.open_to(theme));
        for item in theme.items(inventory) {
            let mut bearings = Vec::new();
            for verdict in &verdicts {
                let favourable = theme.favourable(verdict.id, inventory, item);
                self.covered.insert(verdict.id);
                if self.suspected.contains(&(verdict.id, &item.selector[..])) {
                    self.displaced.insert((verdict.id, &item.selector), favourable);
                } else {
                    bearings.push(self.bearing(verdict, favourable));
                }
            }
            gathering.add(json!([lasting(theme, item), item.fact("zone")]), self.piece(theme, item, bearings));
        }
    }

    fn whole(&mut self, theme: &'static Theme, gathering: &mut Gathering) {
        let (inventory, verdicts, page) = (&*self.page.inventory, self.open_to(theme), Item::default());
        self.covered.extend(verdicts.iter().map(|verdict| verdict.id));
        let bearings =
            verdicts.iter().map(|verdict| self.bearing(verdict, theme.favourable(verdict.id, inventory, &page)));
        let first_heading =
            inventory.items(Subject::Headings).iter().filter(|it| theme.first_heading && it.fact("level") == "1");
        let first_heading =
            first_heading.take(1).map(|it| Item { html: it.html.clone(), ..Item::note([("title", it.fact("text"))]) });
        // Which page explores a shared component varies from run to run, so what a state showed is no part of a page.
        let at_rest = theme.items(inventory).filter(|item| item.fact("state").is_empty());
        let material: Vec<_> = at_rest.cloned().chain(first_heading).collect();
        let shown: Vec<_> = material.iter().map(|item| lasting(theme, item)).collect();
        let identity = json!([self.page_identity(), shown, theme.by_look.then(|| self.look())]);
        gathering.add(identity, Piece { material, ..self.piece(theme, &page, bearings.collect()) });
    }

    fn suspects(&self, gathering: &mut Gathering) {
        for (verdict, question, item) in suspicions(self.page) {
            let favourable = self.displaced.get(&(verdict.id, &item.selector[..])).copied();
            let favourable = favourable.unwrap_or(Status::NotApplicable);
            let bearing =
                Bearing { is_awaited: true, test: Some(question.test.clone()), ..self.bearing(verdict, favourable) };
            let facts: BTreeMap<_, _> =
                item.facts.iter().filter(|(key, _)| !PASSING_FACTS.contains(&key.as_str())).collect();
            let is_root = ["html", "body", "title"].contains(&tag(item));
            let identity = json!([question.sign, item.html, facts, is_root.then(|| self.page_identity())]);
            let piece = self.piece(Theme::named("suspicions"), item, vec![bearing]);
            gathering.add(identity, Piece { sign: question.sign.clone(), remedy: question.remedy.clone(), ..piece });
        }
    }

    /// The results that a gap holds back, and those of which some elements were only counted.
    fn unseen(&mut self, gathering: &mut Gathering) {
        let is_cut = |subject: &Subject| {
            self.page.inventory.get(*subject).is_some_and(|set| set.omitted > 0 && !set.items.is_empty())
        };
        let cut: Vec<_> =
            Theme::all().iter().filter(|theme| theme.subjects.iter().any(is_cut)).flat_map(Theme::decides).collect();
        let too_many = Text::new(
            "La page a trop d’éléments pour que tous soient relevés.",
            "The page has too many elements for all to be listed.",
        );
        let mut by_cause = BTreeMap::<Vec<Text>, Vec<Bearing>>::new();
        for verdict in
            self.page.criteria.iter().filter(|it| matches!(it.status, Status::NotTested | Status::NotCompliant))
        {
            let mut causes = verdict.held_back.as_ref().map(|held| held.gaps.clone()).unwrap_or_default();
            let has_unlisted_suspects =
                verdict.questions.iter().any(|question| question.suspected && question.omitted > 0);
            causes.extend((cut.contains(&verdict.id) || has_unlisted_suspects).then(|| too_many.clone()));
            let otherwise = verdict.held_back.as_ref().and_then(|held| held.otherwise);
            if !causes.is_empty() {
                by_cause
                    .entry(causes)
                    .or_default()
                    .push(self.bearing(verdict, otherwise.unwrap_or(Status::NotApplicable)));
            }
            self.covered.extend(otherwise.map(|_| verdict.id));
        }
        for (causes, bearings) in by_cause {
            let sign = Text::in_both(|locale| Vec::from_iter(causes.iter().map(|cause| cause.get(locale))).join(" "));
            let identity = json!([self.page_identity(), sign.en, self.look()]);
            gathering.add(
                identity,
                Piece { sign: Some(sign), ..self.piece(Theme::named("unseen"), &Item::default(), bearings) },
            );
        }
    }

    /// So that every open result waits for something.
    fn unlisted(&self, gathering: &mut Gathering) {
        let left =
            self.page.criteria.iter().filter(|it| it.status == Status::NotTested && !self.covered.contains(&it.id));
        let bearings = left.map(|verdict| self.bearing(verdict, Status::NotApplicable)).collect();
        gathering.add(
            json!([self.page_identity(), self.look()]),
            self.piece(Theme::named("unlisted"), &Item::default(), bearings),
        );
    }
}
