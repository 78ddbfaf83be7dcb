//! The JSON of the guided tests.

use std::collections::BTreeMap;

use a11yfarm_proto::{Context, Gap, GuidedElement, GuidedStatus, GuidedTestResult, Issue, Location};
use serde::Serialize;

use super::fold::{Entry, Folding, entries};

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum GuidedTest<'a> {
    Complete {
        issues: Vec<Entry<'a, GuidedIssue<'a>>>,
        /// What was examined.
        igt_elements: &'a [GuidedElement],
        /// Why the results are partial.
        #[serde(skip_serializing_if = "Option::is_none")]
        terminated_reason: Option<&'a str>,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        gaps: &'a [Gap],
    },
    Error {
        error: &'a str,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        gaps: &'a [Gap],
    },
    /// Call again within 5 minutes with url, igtTools, sessionID and the chosen vnodeIds as selectedIDs.
    NeedsSelection {
        #[serde(rename = "sessionID")]
        session_id: &'a str,
        candidates: Vec<Candidate<'a>>,
        component_groups: Groups<'a>,
    },
}

// An `Issue`, under the names that Deque's guided tests give its fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GuidedIssue<'a> {
    rule: &'a str,
    help: &'a str,
    summary: &'a str,
    /// An estimate if the issue needs review.
    impact: Option<&'a str>,
    selector: &'a [String],
    source: &'a str,
    manifest_guide: &'a str,
    /// Always null: these findings are measured.
    ai_reasoning: Option<&'a str>,
    fingerprint: &'a str,
    act_ids: &'a [String],
    rgaa_tests: &'a [String],
    is_needs_review: bool,
    confidence: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<&'a Location>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<&'a Context>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waiver: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Candidate<'a> {
    vnode_id: i32,
    role: Option<&'a str>,
    name: &'a str,
    state: &'a BTreeMap<String, String>,
    selector: &'a [String],
}

#[derive(Serialize)]
pub struct Groups<'a> {
    /// Controls that look alike. Testing one of each is nearly always enough.
    intelligent: Vec<Group<'a>>,
    role: Vec<Group<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Group<'a> {
    id: String,
    role: Option<&'a str>,
    vnode_ids: Vec<i32>,
}

impl<'a> GuidedTest<'a> {
    pub fn new(name: &'a str, test: &'a GuidedTestResult, folding: Option<Folding>) -> Self {
        let (elements, gaps) = (&test.elements, &test.gaps);
        match test.status() {
            GuidedStatus::Error => Self::Error { error: &test.error, gaps },
            GuidedStatus::NeedsSelection => Self::NeedsSelection {
                session_id: test.session_id(),
                candidates: elements.iter().map(candidate).collect(),
                component_groups: Groups {
                    intelligent: groups(elements, |element| format!("component-{}", element.component)),
                    role: groups(elements, |element| format!("role-{}", element.role.as_deref().unwrap_or("none"))),
                },
            },
            GuidedStatus::Complete => Self::Complete {
                issues: entries(&test.issues, folding, |found| issue(name, found)),
                igt_elements: elements,
                terminated_reason: test.terminated_reason.as_deref(),
                gaps,
            },
        }
    }
}

fn issue<'a>(test: &'a str, issue: &'a Issue) -> GuidedIssue<'a> {
    GuidedIssue {
        rule: &issue.rule,
        help: &issue.help_text,
        summary: &issue.summary,
        impact: issue.impact.as_deref().or(issue.potential_impact.as_deref()),
        selector: &issue.selector,
        source: &issue.source,
        manifest_guide: if test == "modal" { "aria-modal" } else { test },
        ai_reasoning: None,
        fingerprint: &issue.fingerprint,
        act_ids: &issue.act_ids,
        rgaa_tests: &issue.rgaa_tests,
        is_needs_review: issue.is_needs_review,
        confidence: issue.confidence,
        location: issue.location.as_ref(),
        context: issue.context.as_ref(),
        waiver: issue.waiver.as_deref(),
    }
}

fn candidate(element: &GuidedElement) -> Candidate<'_> {
    let GuidedElement { vnode_id, selector, role, accessible_name, states, .. } = element;
    Candidate { vnode_id: *vnode_id, role: role.as_deref(), name: accessible_name, state: states, selector }
}

fn groups(elements: &[GuidedElement], id_of: fn(&GuidedElement) -> String) -> Vec<Group<'_>> {
    let mut groups = BTreeMap::new();
    for element in elements {
        let new = |id: &String| Group { id: id.clone(), role: element.role.as_deref(), vnode_ids: Vec::new() };
        groups.entry(id_of(element)).or_insert_with_key(new).vnode_ids.push(element.vnode_id);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| group.vnode_ids[0]);
    groups
}
