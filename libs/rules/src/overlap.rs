//! One fault that several rules report.

use a11yfarm_proto::{AnalyzeResponse, Issue};

use crate::catalogue::rule;

/// Whether a finding of `other` is the same fault as one of `id` on the same element.
pub fn overlaps(id: &str, other: &str) -> bool {
    rule(id).is_some_and(|rule| rule.overlaps.iter().any(|overlapped| overlapped == other))
}

/// The findings of the rules and of the guided tests, each fault once.
pub fn all_issues(response: &AnalyzeResponse) -> Vec<&Issue> {
    let mut all: Vec<_> = response.issues.iter().collect();
    for guided in response.guided_tests.values().flat_map(|test| &test.issues) {
        let is_same_fault = |issue: &&Issue| {
            issue.selector == guided.selector
                && issue.is_needs_review <= guided.is_needs_review
                && (issue.rule == guided.rule || overlaps(&guided.rule, &issue.rule))
        };
        if !all.iter().any(is_same_fault) {
            all.push(guided);
        }
    }
    all
}
