//! One fault that several rules report.

use a11yfarm_proto::{AnalyzeResponse, Issue};

use crate::catalogue::rule;

/// Whether a finding of `other` is the same fault as one of `id` on the same element.
pub fn overlaps(id: &str, other: &str) -> bool {
    rule(id).is_some_and(|rule| rule.overlaps.iter().any(|overlapped| overlapped == other))
}

/// Whether the two rules share out one kind of fault, so that each element is reported by only one.
pub fn are_twins(one: &str, other: &str) -> bool {
    let is_pair = |own: &str, of_axe: &str| overlaps(own, of_axe) || own.replace("advanced/text-", "color-") == of_axe;
    is_pair(one, other) || is_pair(other, one)
}

/// Whether a finding of a guided test tells of the same fault as `issue`, and no more surely.
pub fn repeats(guided: &Issue, issue: &Issue) -> bool {
    issue.selector == guided.selector
        && issue.is_needs_review <= guided.is_needs_review
        && (issue.rule == guided.rule || overlaps(&guided.rule, &issue.rule))
}

/// The findings of the rules and of the guided tests, each fault once.
pub fn all_issues(response: &AnalyzeResponse) -> Vec<&Issue> {
    let mut all: Vec<_> = response.issues.iter().collect();
    for guided in response.guided_tests.values().flat_map(|test| &test.issues) {
        if !all.iter().any(|issue| repeats(guided, issue)) {
            all.push(guided);
        }
    }
    all
}
