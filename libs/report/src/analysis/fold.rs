//! Shows many findings by a few: one for each rule and component, with how many it stands for.

use std::{cmp::Reverse, collections::HashMap, sync::LazyLock};

use a11yfarm_proto::{ColorRule, Context, Issue, Location, State};
use regex::Regex;
use serde::Serialize;

use crate::words::{clip, place};

const MAX_CHARACTERS: usize = 300;
const MAX_BARE_SELECTOR: usize = 100;

/// How much is said of an example.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Whole,
    /// What it takes to mend it.
    Short,
    /// What it takes to name it.
    Bare,
}

#[derive(Clone, Copy)]
pub struct Folding {
    pub depth: Depth,
    pub examples_per_rule: usize,
}

/// `W` is an issue with all its fields.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Entry<'a, W> {
    Whole {
        #[serde(flatten)]
        issue: W,
        #[serde(skip_serializing_if = "Option::is_none")]
        count: Option<usize>,
    },
    Brief(Box<Brief<'a>>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Brief<'a> {
    rule: &'a str,
    impact: Option<&'a str>,
    count: usize,
    fingerprint: &'a str,
    /// Absent if it is too long: a part of one would name another element.
    #[serde(skip_serializing_if = "Option::is_none")]
    selector: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<&'a Location>,
    #[serde(flatten)]
    more: Option<More<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct More<'a> {
    help_text: &'a str,
    source: String,
    summary: String,
    is_needs_review: bool,
    context: Option<&'a Context>,
    #[serde(skip_serializing_if = "Option::is_none")]
    color_rule: Option<&'a ColorRule>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<&'a State>,
}

/// Findings that one edit is likely to mend: those of one line of code or, short of that, of one shape of markup.
fn component_of(issue: &Issue) -> String {
    static VARYING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(\s(?:class|role|type)="[^"]*")|="[^"]*"|>[^<]*"#).expect("a valid pattern"));
    match issue.location.as_ref().filter(|location| location.line.is_some() && location.component.is_some()) {
        Some(location) => place(location),
        None => {
            let shape = VARYING.replace_all(&issue.source, "$1").replace(|it: char| it.is_ascii_digit(), "");
            let colour = issue.color_rule.as_ref().map(|rule| &rule.selector);
            format!("{shape}\n{}\n{colour:?}", issue.summary)
        }
    }
}

/// The first of each component with its count. Every rule has one at least: its commonest.
fn examples(issues: &[Issue], per_rule: usize) -> Vec<(&Issue, usize)> {
    let (mut examples, mut places) = (Vec::new(), HashMap::new());
    for issue in issues {
        let key =
            (&issue.rule, issue.is_needs_review, component_of(issue), issue.state.as_ref().map(|state| &state.name));
        let place = *places.entry(key).or_insert(examples.len());
        match examples.get_mut(place) {
            Some((_, count)) => *count += 1,
            None => examples.push((issue, 1)),
        }
    }
    examples.sort_by_key(|(issue, count)| (Reverse(issue.known_impact()), &issue.rule, Reverse(*count)));
    let mut shown = HashMap::<_, usize>::new();
    examples.retain(|(issue, _)| *shown.entry(&issue.rule).and_modify(|count| *count += 1).or_insert(1) <= per_rule);
    examples
}

/// Without `folding`, each issue whole.
pub fn entries<'a, W>(
    issues: &'a [Issue],
    folding: Option<Folding>,
    whole: impl Fn(&'a Issue) -> W,
) -> Vec<Entry<'a, W>> {
    let Some(Folding { depth, examples_per_rule }) = folding else {
        return issues.iter().map(|issue| Entry::Whole { issue: whole(issue), count: None }).collect();
    };
    let entry = |(issue, count)| match depth {
        Depth::Whole => Entry::Whole { issue: whole(issue), count: Some(count) },
        _ => Entry::Brief(Box::new(brief(issue, count, depth))),
    };
    examples(issues, examples_per_rule).into_iter().map(entry).collect()
}

fn brief(issue: &Issue, count: usize, depth: Depth) -> Brief<'_> {
    let more = (depth == Depth::Short).then(|| More {
        help_text: &issue.help_text,
        source: clip(&issue.source, MAX_CHARACTERS),
        summary: clip(&issue.summary, MAX_CHARACTERS),
        is_needs_review: issue.is_needs_review,
        context: issue.context.as_ref(),
        color_rule: issue.color_rule.as_ref(),
        state: issue.state.as_ref(),
    });
    let Issue { rule, impact, fingerprint, selector, location, .. } = issue;
    let selector = Some(&selector[..]).filter(|path| depth == Depth::Short || path.concat().len() <= MAX_BARE_SELECTOR);
    Brief { rule, impact: impact.as_deref(), count, fingerprint, selector, location: location.as_ref(), more }
}
