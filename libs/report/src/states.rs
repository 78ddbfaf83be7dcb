//! The findings of explored components. A scan tries each component on whichever page comes to it first, so these are
//! compared between whole scans, and not page by page.

use std::collections::{HashMap, HashSet};

use a11yfarm_proto::{GapKind, State};

use crate::{
    Earlier, Page,
    identity::Setting,
    matching::{Texts, Traits, pair},
};

pub fn component_of(state: &Option<State>) -> Option<&String> {
    state.as_ref()?.id.as_ref()
}

fn is_site_wide(id: &str) -> bool {
    id.starts_with(State::SITE_WIDE)
}

/// Whether its component is among those that a page explored.
pub fn is_among(state: &Option<State>, explored: &[State]) -> bool {
    component_of(state).is_some_and(|id| explored.iter().any(|other| other.id.as_ref() == Some(id)))
}

#[derive(Debug, Default)]
pub struct InStates {
    /// By component, from the first page that had any there.
    findings: HashMap<(Setting, String), Vec<Earlier>>,
    explored: HashSet<(Setting, String)>,
    /// A page failed or left a state out, and may have been the one to try any component.
    has_hole: bool,
}

impl InStates {
    pub fn add_findings<'a>(&mut self, setting: &Setting, of_one_page: impl IntoIterator<Item = &'a Earlier>) {
        let mut found = HashMap::<_, Vec<_>>::new();
        for finding in of_one_page {
            let id = component_of(&finding.state).cloned();
            id.into_iter().for_each(|id| found.entry((setting.clone(), id)).or_default().push(finding.clone()));
        }
        for (component, findings) in found {
            self.findings.entry(component).or_insert(findings);
        }
    }

    pub fn add_page(&mut self, page: &Page) {
        let setting = Setting::new(page.viewport, &page.conditions);
        let in_states = page.data.iter().filter(|finding| finding.state.is_some()).map(Earlier::from);
        self.add_findings(&setting, &in_states.collect::<Vec<_>>());
        self.explored.extend(page.states.iter().filter_map(|state| Some((setting.clone(), state.id.clone()?))));
        self.has_hole |= page.error.is_some() || page.gaps.iter().any(|gap| gap.kind() == GapKind::Unexplored);
    }

    /// For each finding of a page, its like on the page that explored its component. Within a page's content, a
    /// component shows that page's own data, so only the rule can be compared.
    pub fn likes(&self, setting: &Setting, findings: &[Earlier]) -> Vec<Option<&Earlier>> {
        let mut likes = vec![None; findings.len()];
        for id in findings.iter().filter_map(|it| component_of(&it.state)).collect::<HashSet<_>>() {
            let Some(known) = self.findings.get(&(setting.clone(), id.clone())) else { continue };
            let (places, own): (Vec<_>, Vec<_>) =
                findings.iter().enumerate().filter(|(_, it)| component_of(&it.state) == Some(id)).unzip();
            let pairs = pair(&Traits::of_all(known), &Traits::of_all(own), &Texts::default());
            for (place, paired) in places.into_iter().zip(pairs) {
                let of_rule = known.iter().filter(|it| !is_site_wide(id) && it.rule == findings[place].rule);
                likes[place] = paired.map(|at| &known[at]).or(of_rule.max_by_key(|it| it.counts()));
            }
        }
        likes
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
