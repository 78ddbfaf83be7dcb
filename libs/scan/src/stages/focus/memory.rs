//! What pixels have said of a control's focus, for the other pages of their scan: a site's header is on them all.

use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash, RandomState},
    sync::{Mutex, MutexGuard, PoisonError},
};

use super::sight::Sight;

/// Over all of a worker's scans. What is forgotten is only measured again.
const MAX_CONTROLS: usize = 50_000;

#[derive(Default)]
pub struct FocusMemory {
    hasher: RandomState,
    sights: Mutex<HashMap<u64, Sight>>,
}

/// The part of the memory that holds for some pages, or for one control on them.
#[derive(Clone, Copy)]
pub struct Recall<'a> {
    memory: &'a FocusMemory,
    /// None for a page that is scanned alone.
    scope: Option<u64>,
}

impl FocusMemory {
    pub fn of(&self, scope: Option<impl Hash>) -> Recall<'_> {
        Recall { memory: self, scope: scope.map(|scope| self.hasher.hash_one(scope)) }
    }

    fn sights(&self) -> MutexGuard<'_, HashMap<u64, Sight>> {
        self.sights.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Recall<'_> {
    pub fn within(self, narrower: impl Hash) -> Self {
        self.memory.of(self.scope.map(|scope| (scope, narrower)))
    }

    pub(super) fn sight(self) -> Option<Sight> {
        self.memory.sights().get(&self.scope?).copied()
    }

    pub(super) fn note(self, sight: Sight) {
        let Some(key) = self.scope else { return };
        let mut sights = self.memory.sights();
        if sights.len() >= MAX_CONTROLS {
            sights.clear();
        }
        sights.insert(key, sight);
    }
}
