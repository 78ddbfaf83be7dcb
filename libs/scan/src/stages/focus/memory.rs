//! The controls whose focus has changed no pixel, for the other pages of their scan: a site's header is on them all.

use std::{
    collections::HashSet,
    hash::{BuildHasher, Hash, RandomState},
    sync::{Mutex, MutexGuard, PoisonError},
};

/// Over all of a worker's scans. What is forgotten is only measured again.
const MAX_CONTROLS: usize = 50_000;

#[derive(Default)]
pub struct FocusMemory {
    hasher: RandomState,
    unchanged: Mutex<HashSet<u64>>,
}

/// The part of the memory that holds for some pages.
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

    fn unchanged(&self) -> MutexGuard<'_, HashSet<u64>> {
        self.unchanged.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Recall<'_> {
    pub fn within(self, narrower: impl Hash) -> Self {
        self.memory.of(self.scope.map(|scope| (scope, narrower)))
    }

    pub fn knows(self, control: impl Hash) -> bool {
        self.within(control).scope.is_some_and(|key| self.memory.unchanged().contains(&key))
    }

    pub fn note(self, control: impl Hash) {
        let (key, mut unchanged) = (self.within(control).scope, self.memory.unchanged());
        if unchanged.len() >= MAX_CONTROLS {
            unchanged.clear();
        }
        unchanged.extend(key);
    }
}
