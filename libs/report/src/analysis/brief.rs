//! The JSON of `analyze` within a number of characters, for a model to read.

use std::collections::{BTreeMap, HashSet};

use a11yfarm_proto::{AnalyzeResponse, Gap, GuidedStatus};
use a11yfarm_rules::all_issues;
use serde_json::{Value, json};

use super::{
    fold::{Depth, Folding},
    json::Analysis,
};
use crate::words::counted;

/// Of gaps, frames and examined elements, once the answer is too long.
const MAX_LISTED: usize = 10;
/// From the most that can be said to the least. More components count for more than more fields.
const FOLDINGS: [(Depth, usize); 8] = [
    (Depth::Whole, usize::MAX),
    (Depth::Short, usize::MAX),
    (Depth::Short, 20),
    (Depth::Short, 10),
    (Depth::Short, 5),
    (Depth::Short, 2),
    (Depth::Short, 1),
    (Depth::Bare, 1),
];

/// It may still be longer, if one example of each rule is.
pub fn within(mut response: AnalyzeResponse, characters: usize) -> Value {
    let fits = |answer: &Value| answer.to_string().chars().count() <= characters;
    drop_waived(&mut response);
    let guided = response.guided_tests.values_mut().flat_map(|test| &mut test.issues);
    // Only a baseline has a use for it.
    guided.chain(&mut response.issues).for_each(|issue| issue.position = None);
    let named = |examples_per_rule| Some(Folding { depth: Depth::Bare, examples_per_rule });
    let whole = json!(Analysis::folded(&response, None, named(MAX_LISTED)));
    if fits(&whole) {
        return whole;
    }
    let mut counts = BTreeMap::<String, usize>::new();
    all_issues(&response).into_iter().for_each(|issue| *counts.entry(issue.rule.clone()).or_default() += 1);
    response.messages.push(format!(
        "Shortened: `counts` has all {}, and `data` an example of each rule and repeated component with its `count`. \
         For the rest, call list_findings with this jobId and a rule, or analyze with detail: \"full\".",
        counted(counts.values().sum(), "finding")
    ));
    shorten_lists(&mut response);
    let mut answer = Value::Null;
    for (depth, examples_per_rule) in FOLDINGS {
        let folding = Some(Folding { depth, examples_per_rule });
        let analysis = Analysis::folded(&response, folding, named(examples_per_rule.min(MAX_LISTED)));
        answer = json!(analysis.with_counts(&counts));
        if fits(&answer) {
            break;
        }
    }
    answer
}

fn drop_waived(response: &mut AnalyzeResponse) {
    let waived = all_issues(response).iter().filter(|issue| issue.waiver.is_some()).count();
    if waived > 0 {
        let guided = response.guided_tests.values_mut().map(|test| &mut test.issues);
        guided.chain([&mut response.issues]).for_each(|issues| issues.retain(|issue| issue.waiver.is_none()));
        response.messages.push(format!("Waived, and left out: {}.", counted(waived, "finding")));
    }
}

/// Picks the gaps after the first few, but for the first of each kind.
fn surplus_gaps() -> impl FnMut(&mut Gap) -> bool {
    let (mut kinds, mut met) = (HashSet::new(), 0);
    move |gap| {
        met += 1;
        !kinds.insert(gap.kind) && met > MAX_LISTED
    }
}

fn shorten_lists(response: &mut AnalyzeResponse) {
    if let left_out @ 1.. = response.drop_gaps(surplus_gaps()) {
        response.messages.push(format!("list_findings also gives {left_out} more gaps."));
    }
    response.unscanned_frames.truncate(MAX_LISTED);
    for (name, test) in &mut response.guided_tests {
        test.gaps.extract_if(.., surplus_gaps()).for_each(drop);
        // Each candidate of a selection may be the one that is wanted.
        if test.status() == GuidedStatus::Complete && test.elements.len() > MAX_LISTED {
            let examined = test.elements.len();
            response.messages.push(format!("The {name} test examined {examined} elements: the first are listed."));
            test.elements.truncate(MAX_LISTED);
        }
    }
}
