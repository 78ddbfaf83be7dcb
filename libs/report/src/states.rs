//! The findings of explored components. A scan tries each component on whichever page comes to it first, so these are
//! compared between whole scans, and not page by page.

use std::collections::{HashMap, HashSet};

use a11yfarm_proto::{GapKind, State};

use crate::{Earlier, Page, identity::Setting};

pub fn component_of(state: &Option<State>) -> Option<&String> {
    state.as_ref()?.id.as_ref()
}

#[derive(Debug, Default)]
pub struct InStates {
    /// By fingerprint, which holds the rule and the state: whether it counted.
    findings: HashMap<(Setting, String), bool>,
    explored: HashSet<(Setting, String)>,
    /// A page failed or left a state out, and may have been the one to try any component.
    has_hole: bool,
}

impl InStates {
    pub fn add_finding(&mut self, setting: &Setting, finding: &Earlier) {
        if component_of(&finding.state).is_some() {
            *self.findings.entry((setting.clone(), finding.fingerprint.clone())).or_default() |= finding.counts();
        }
    }

    pub fn add_page(&mut self, page: &Page) {
        let setting = Setting::new(page.viewport, &page.conditions);
        for finding in page.data.iter().filter(|finding| finding.state.is_some()) {
            self.add_finding(&setting, &Earlier::from(&finding.issue));
        }
        self.explored.extend(page.states.iter().filter_map(|state| Some((setting.clone(), state.id.clone()?))));
        self.has_hole |= page.error.is_some() || page.gaps.iter().any(|gap| gap.kind() == GapKind::Unexplored);
    }

    /// None if no page has that finding.
    pub fn counted(&self, setting: &Setting, fingerprint: &str) -> Option<bool> {
        self.findings.get(&(setting.clone(), fingerprint.to_owned())).copied()
    }

    /// Whether its state was scanned again, or is known to be there no more.
    pub fn looked_for(&self, setting: &Setting, old: &Earlier) -> bool {
        component_of(&old.state)
            .is_none_or(|id| !self.has_hole || self.explored.contains(&(setting.clone(), id.clone())))
    }
}
