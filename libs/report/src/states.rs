//! The findings of explored components. A scan tries each component on whichever page comes to it first, so these are
//! compared between whole scans, and not page by page.

use std::collections::{HashMap, HashSet};

use a11yfarm_proto::{GapKind, State};

use crate::{Earlier, Page, identity::Setting};

pub fn component_of(state: &Option<State>) -> Option<&String> {
    state.as_ref()?.id.as_ref()
}

fn is_site_wide(id: &str) -> bool {
    id.starts_with(State::SITE_WIDE)
}

/// What stands for a finding on another page. Within a page's content, a component shows that page's own data, so
/// only its rule can be compared.
fn likeness_of(state: &Option<State>, rule: &str, fingerprint: &str) -> Option<String> {
    component_of(state).map(|id| if is_site_wide(id) { fingerprint.to_owned() } else { format!("{id} {rule}") })
}

/// Whether its component is among those that a page explored.
pub fn is_among(state: &Option<State>, explored: &[State]) -> bool {
    component_of(state).is_some_and(|id| explored.iter().any(|other| other.id.as_ref() == Some(id)))
}

#[derive(Debug, Default)]
pub struct InStates {
    /// By likeness: whether it counted.
    findings: HashMap<(Setting, String), bool>,
    explored: HashSet<(Setting, String)>,
    /// A page failed or left a state out, and may have been the one to try any component.
    has_hole: bool,
}

impl InStates {
    pub fn add_finding(&mut self, setting: &Setting, finding: &Earlier) {
        if let Some(likeness) = likeness_of(&finding.state, &finding.rule, &finding.fingerprint) {
            *self.findings.entry((setting.clone(), likeness)).or_default() |= finding.counts();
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

    /// None if no page has its like.
    pub fn counted(&self, setting: &Setting, state: &Option<State>, rule: &str, fingerprint: &str) -> Option<bool> {
        self.findings.get(&(setting.clone(), likeness_of(state, rule, fingerprint)?)).copied()
    }

    /// For a finding whose own page did not explore its state: whether another page can vouch for it, or its
    /// component is known to be there no more.
    pub fn looked_for(&self, setting: &Setting, old: &Earlier) -> bool {
        component_of(&old.state).is_none_or(|id| match self.explored.contains(&(setting.clone(), id.clone())) {
            true => is_site_wide(id),
            false => !self.has_hole,
        })
    }
}
