//! Finds in a single-file component the one tag that can have rendered an element.

use std::{collections::BTreeMap, sync::LazyLock};

use a11yfarm_proto::Location;
use regex::Regex;
use serde::Deserialize;

use crate::{
    SourceFile,
    tags::{self, Tag},
};

/// Tags that render nothing of their own.
const TRANSPARENT: [&str; 2] = ["template", "slot"];
const BUILT_IN: [&str; 5] = ["component", "transition", "teleport", "suspense", "keepalive"];

/// An element or a component, as its template made it.
#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
pub struct Rendered {
    name: String,
    is_component: bool,
    /// None for a value that is no text.
    attributes: BTreeMap<String, Option<String>>,
    /// It also takes the attributes that are given to its component.
    is_root: bool,
    text: String,
    /// Within the same template, the nearest first. A component has no name here.
    ancestors: Vec<String>,
    /// Among those of its template that look the same.
    twins: Rank,
    /// Among those with the same name and ancestors.
    peers: Rank,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, Hash)]
struct Rank {
    place: usize,
    count: usize,
}

/// `aria-label` and `ariaLabel` are one attribute, and `my-list` and `MyList` one component.
fn plain_name(name: &str) -> String {
    name.to_lowercase().replace('-', "")
}

fn is_component(tag: &Tag) -> bool {
    tag.is_capitalised || tag.name.contains('-') || BUILT_IN.contains(&tag.name.as_str())
}

struct Template(Vec<Tag>);

impl Template {
    fn lineage<'a>(&'a self, tag: &'a Tag) -> impl Iterator<Item = &'a Tag> {
        std::iter::successors(Some(tag), |tag| tag.parent.map(|place| &self.0[place]))
    }

    fn has_ancestors_of(&self, tag: &Tag, element: &Rendered) -> bool {
        let written: Vec<_> = self.lineage(tag).skip(1).filter(|tag| !TRANSPARENT.contains(&&*tag.name)).collect();
        written.len() == element.ancestors.len()
            && written.iter().zip(&element.ancestors).all(|(tag, name)| is_component(tag) || tag.name == *name)
    }

    /// They were rendered once each, and so in the order in which they are written.
    fn in_order<'a>(&self, tags: &[&'a Tag], rank: Rank) -> Option<&'a Tag> {
        let is_repeated = |tag: &&Tag| self.lineage(tag).any(|tag| tag.attributes.contains_key("v-for"));
        tags.get(rank.place).copied().filter(|_| tags.len() == rank.count && !tags.iter().any(is_repeated))
    }
}

fn has_text_of(tag: &Tag, element: &Rendered) -> bool {
    let is_computed = tag.text.contains("{{") || ["v-text", "v-html"].iter().any(|it| tag.attributes.contains_key(*it));
    let rendered: String = element.text.split_whitespace().collect();
    // The rendered text also has that of `<template>` children.
    element.is_component || is_computed || tag.text.split_whitespace().all(|word| rendered.contains(word))
}

fn has_attributes_of(tag: &Tag, element: &Rendered) -> bool {
    let mut unexplained: BTreeMap<_, _> =
        element.attributes.iter().map(|(name, value)| (plain_name(name), value)).collect();
    let mut gives_others = element.is_root;
    for (name, written) in &tag.attributes {
        let bound = name.strip_prefix(':').or(name.strip_prefix("v-bind:"));
        let plain = plain_name(bound.unwrap_or(name).split('.').next().unwrap_or_default());
        gives_others |=
            name == "v-bind" || plain.starts_with('[') || (element.is_component && plain.starts_with("vmodel"));
        let is_directive = bound.is_none() && (name.starts_with("v-") || name.starts_with(['@', '#']));
        if is_directive || matches!(plain.as_str(), "key" | "ref" | "is" | "style") {
            continue;
        }
        let rendered = element.attributes.iter().find(|(name, _)| plain_name(name) == plain).map(|(_, value)| value);
        let agrees = match rendered {
            _ if bound.is_some() => true,
            None => false,
            Some(Some(classes)) if plain == "class" => {
                written.split_whitespace().all(|class| classes.split_whitespace().any(|other| other == class))
            }
            Some(value) => element.is_root || value.as_ref().is_none_or(|value| value == written),
        };
        if !agrees {
            return false;
        }
        unexplained.remove(&plain);
    }
    gives_others || unexplained.is_empty()
}

/// With a line if exactly one tag fits. None if the file has no such tag at all.
pub fn place_of(file: &SourceFile, element: &Rendered) -> Option<Location> {
    static START: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^<template[\s>]").expect("a valid pattern"));
    let template = Template(tags::of_template(&file.text, START.find(&file.text)?.start()));
    let name = plain_name(&element.name);
    let of_kind = || template.0.iter().filter(|tag| is_component(tag) == element.is_component);
    let mut peers: Vec<_> = of_kind().filter(|tag| plain_name(&tag.name) == name).collect();
    if peers.is_empty() && element.is_component && !name.is_empty() {
        // A library's components are often registered with a prefix.
        peers.extend(of_kind().filter(|tag| plain_name(&tag.name).ends_with(&name)));
    }
    if peers.is_empty() {
        return element.is_component.then(|| file.whole());
    }
    // A component may render its slot somewhere else than inside itself, as a table does for its columns.
    if peers.iter().any(|tag| template.has_ancestors_of(tag, element)) {
        peers.retain(|tag| template.has_ancestors_of(tag, element));
    }
    let mut twins = peers.clone();
    twins.retain(|tag| has_attributes_of(tag, element) && has_text_of(tag, element));
    let tag = match twins[..] {
        [only] => Some(only),
        _ => template.in_order(&peers, element.peers).or(template.in_order(&twins, element.twins)),
    };
    let tag = tag.filter(|tag| twins.iter().any(|twin| twin.offset == tag.offset));
    Some(tag.map_or_else(|| file.whole(), |tag| file.at(tag.offset)))
}
