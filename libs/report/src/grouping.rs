//! What a report shows once: the same fault of the same element on several pages, and the repeats of one component.

use a11yfarm_proto::Issue;

use crate::{
    matching::{
        markup::{Markup, colours},
        traits::{hash, stem},
    },
    words::place,
};

/// How many of its ancestors tell a component from one that only looks like it.
const NEAREST: usize = 3;

/// Its line, where a component's code is there. Each page of a folder is a file of its own, and tells nothing.
fn line_of(issue: &Issue) -> Option<String> {
    issue.location.as_ref().filter(|location| location.component.is_some()).map(place)
}

/// All that a report says of a fault is in it, so that what is shown of one page holds for the others.
pub fn fault_key(issue: &Issue) -> u64 {
    let colour_rule = issue.color_rule.as_ref().map(|rule| (&rule.selector, &rule.declaration));
    // Of a long element, the source is only its opening tag.
    let text = issue.position.as_ref().and_then(|position| position.text_inside);
    let around = issue.context.as_ref().map(|context| (&context.landmark, &context.text));
    let state = issue.state.as_ref().map(|state| &state.name);
    hash((
        &issue.selector,
        &issue.source,
        &issue.summary,
        &issue.waiver,
        colour_rule,
        text,
        around,
        state,
        line_of(issue),
    ))
}

/// The same for the faults of one rule that one change is likely to mend.
pub fn component_key(issue: &Issue) -> u64 {
    let (markup, colours) = (Markup::of(&issue.source), colours(&issue.summary));
    let state = issue.state.as_ref().map(|state| &state.id);
    if !colours.is_empty() {
        let colour_rule = issue.color_rule.as_ref().map(|rule| &rule.selector);
        return hash((colours, colour_rule, &issue.waiver));
    }
    if let Some(line) = line_of(issue) {
        return hash((line, &issue.waiver));
    }
    let position = issue.position.clone().unwrap_or_default();
    let stems: Vec<_> = position.lineage.iter().skip(1).take(NEAREST).map(|name| stem(name)).collect();
    let is_made_by_code = position.item.is_some() || markup.has_class();
    let own = (!is_made_by_code).then(|| (markup.names(), &markup.text, position.text_inside));
    hash((markup.shape(), stems, own, state, &issue.waiver))
}
