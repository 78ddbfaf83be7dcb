//! Runs and a person's edits on one result, in any order.

use a11yfarm_rgaa::CriterionId;
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const TYPED: &str = "Typed by a person";

#[derive(Clone, Debug)]
enum Event {
    Run { measured: Status, route: u8 },
    AddItem,
    EditFirstItem,
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    let run = (prop::sample::select(Status::ALL.to_vec()), 0..2_u8)
        .prop_map(|(measured, route)| Event::Run { measured, route });
    prop::collection::vec(prop_oneof![6 => run, 1 => Just(Event::AddItem), 1 => Just(Event::EditFirstItem)], 1..12)
}

struct World {
    stored: CriterionResult,
    written: Option<Written>,
    last_id: u64,
}

impl World {
    fn new() -> Self {
        let stored = CriterionResult {
            id: None,
            page_id: 1,
            criterion: CriterionId::new(1, 1).unwrap(),
            status: Status::NotTested,
            compliant_comment: None,
            not_applicable_comment: None,
            not_compliant_items: Vec::new(),
            example_images: Vec::new(),
        };
        Self { stored, written: None, last_id: 0 }
    }

    fn add(&mut self, item: Item) {
        self.last_id += 1;
        self.stored.id = Some(1);
        self.stored.not_compliant_items.push(Item { id: Some(self.last_id), ..item });
    }

    /// Whether it wrote anything.
    fn run(&mut self, measured: Status, route: u8, is_shared: bool) -> bool {
        let wanted = match measured {
            Status::NotCompliant if is_shared => Wanted::Shared,
            Status::NotCompliant => Wanted::Faults(vec![Draft::titled("Image sans alternative")]),
            Status::NotTested => Wanted::Nothing,
            status => Wanted::Settled(status),
        };
        let sight = Sight { routes: [route.to_string()].into(), ..Sight::default() };
        let view = View { sight, is_listed: true, is_unsettled: false };
        let decision = decide(&self.stored, self.written.as_ref(), &wanted, &view, &Uploads::new());
        self.written = decision.written.or(self.written.take());
        let Some(entry) = decision.entry else { return false };
        let before = std::mem::take(&mut self.stored.not_compliant_items);
        (self.stored.id, self.stored.status) = (Some(1), entry.status);
        for item in entry.items.unwrap() {
            match before.iter().find(|old| old.id == item.id && item.title.is_none()) {
                Some(kept) => self.stored.not_compliant_items.push(kept.clone()),
                None => self.add(item),
            }
        }
        true
    }

    fn typed(&self) -> usize {
        self.stored.not_compliant_items.iter().filter(|item| item.title.as_deref() == Some(TYPED)).count()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_run_loses_no_persons_item_lifts_only_what_it_looked_for_and_settles(events in events(), is_shared: bool) {
        let (mut world, mut failed_by) = (World::new(), None);
        for event in events {
            match event {
                Event::AddItem => world.add(Item { title: Some(TYPED.into()), ..Item::default() }),
                Event::EditFirstItem => {
                    world.stored.not_compliant_items.iter_mut().take(1).for_each(|item| item.title = Some(TYPED.into()));
                }
                Event::Run { measured, route } => {
                    let (typed, was_failed) = (world.typed(), world.stored.status == Status::NotCompliant);
                    world.run(measured, route, is_shared);
                    prop_assert_eq!(world.typed(), typed);
                    if was_failed && world.stored.status != Status::NotCompliant {
                        prop_assert_eq!((failed_by, typed), (Some(route), 0));
                    }
                    if measured == Status::NotCompliant {
                        failed_by = Some(route);
                    }
                    prop_assert!(!world.run(measured, route, is_shared));
                }
            }
        }
    }
}
