//! What is compared of a finding: its markup, and its place in the page.

use std::{
    collections::{BTreeSet, HashMap},
    hash::{DefaultHasher, Hash, Hasher},
};

use a11yfarm_proto::Position;

use super::markup::{Markup, Names, colours, is_written, is_written_class};
use crate::{Earlier, states::component_of};

/// What lies around a page's own content, and so shows on every page.
const SURROUNDINGS: [&str; 4] = ["banner", "navigation", "contentinfo", "complementary"];

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub struct Traits<'a> {
    pub finding: &'a Earlier,
    pub markup: Markup,
    pub names: Names,
    pub words: BTreeSet<u64>,
    /// Of a finding about contrast.
    pub colours: Vec<&'a str>,
    /// The ancestors that give it a purpose, from the nearest. Wrappers come and go.
    pub skeleton: Vec<&'a str>,
    /// The tags, ids and classes of its ancestors.
    pub outer_words: BTreeSet<u64>,
    /// What it shares with the same element of the other rows, items or cards of its list. None outside a list.
    pub kind: Option<u64>,
    /// How many findings of its page are of that kind.
    pub likes: usize,
    pub most_in_a_row: usize,
}

/// Of `tag[role]#id.class`, the role, or else the tag.
fn role_or_tag(name: &str) -> &str {
    let role = name.split_once('[').and_then(|(_, rest)| rest.split(']').next());
    role.or_else(|| name.split(['#', '.']).next()).unwrap_or_default()
}

fn purpose_of(name: &str) -> Option<&'static str> {
    Some(match role_or_tag(name) {
        "header" | "banner" => "banner",
        "nav" | "navigation" => "navigation",
        "footer" | "contentinfo" => "contentinfo",
        "aside" | "complementary" => "complementary",
        "form" | "search" => "form",
        "dialog" | "alertdialog" => "dialog",
        "table" | "grid" | "treegrid" => "table",
        "tr" | "row" => "row",
        "td" | "th" | "cell" | "gridcell" | "rowheader" | "columnheader" => "cell",
        "ul" | "ol" | "dl" | "list" | "menu" | "listbox" | "tablist" | "tree" => "list",
        "li" | "listitem" => "item",
        "a" | "link" | "button" => "control",
        "iframe" => "frame",
        _ => return None,
    })
}

/// Its tag and first class, which the same code gives every copy.
pub fn stem(name: &str) -> String {
    let class = name.split('.').skip(1).find(|class| is_written(class));
    format!("{}.{}", role_or_tag(name), class.unwrap_or_default())
}

pub fn stems(position: &Position) -> Vec<String> {
    position.lineage.iter().map(|name| stem(name)).collect()
}

impl<'a> Traits<'a> {
    pub fn of_all(findings: impl IntoIterator<Item = &'a Earlier>) -> Vec<Self> {
        let mut all: Vec<_> = findings.into_iter().map(Self::of).collect();
        let mut kinds = HashMap::<_, HashMap<_, usize>>::new();
        for traits in all.iter().filter(|traits| traits.kind.is_some()) {
            *kinds.entry(traits.kind).or_default().entry(traits.item()).or_default() += 1;
        }
        let count = |rows: HashMap<_, usize>| (rows.values().sum(), rows.into_values().max().unwrap_or(0));
        let counts: HashMap<_, _> = kinds.into_iter().map(|(kind, rows)| (kind, count(rows))).collect();
        for traits in &mut all {
            (traits.likes, traits.most_in_a_row) = counts.get(&traits.kind).copied().unwrap_or_default();
        }
        all
    }

    pub fn of(finding: &'a Earlier) -> Self {
        let markup = Markup::of(&finding.source);
        let outer = finding.position.iter().flat_map(|position| position.lineage.iter().skip(1));
        let outer_words = outer.clone().flat_map(|name| name.split(['[', ']', '#', '.'])).filter(|it| is_written(it));
        let mut traits = Self {
            finding,
            names: markup.names(),
            colours: colours(&finding.summary),
            words: markup.words().map(hash).collect(),
            skeleton: outer.filter_map(|name| purpose_of(name)).collect(),
            outer_words: outer_words.map(hash).collect(),
            kind: None,
            likes: 0,
            most_in_a_row: 0,
            markup,
        };
        traits.kind = traits.find_kind();
        traits
    }

    fn find_kind(&self) -> Option<u64> {
        let (Earlier { rule, state, location, .. }, position) = (self.finding, self.position()?);
        let item = position.item? as usize;
        // The icons of a menu or a footer are written one by one.
        if self.is_around_content() && !self.has_text() {
            return None;
        }
        let within_item: Vec<_> = position.lineage.get(1..=item)?.iter().map(|name| role_or_tag(name)).collect();
        // The lists inside the rows of another are one list.
        let is_row = |name: &str| matches!(purpose_of(name), Some("row" | "item"));
        let outer = position.lineage.iter().zip(&position.ranks).skip(item + 1);
        let list: Vec<_> = outer.map(|(name, rank)| (role_or_tag(name), (!is_row(name)).then_some(rank))).collect();
        let line = location.as_ref().filter(|it| it.component.is_some()).map(|it| (&it.file, it.line));
        Some(hash((rule, component_of(state), self.purpose(), &self.colours, within_item, list, line)))
    }

    pub fn position(&self) -> Option<&'a Position> {
        self.finding.position.as_ref()
    }

    /// Which row, item or card it is in.
    pub fn item(&self) -> Option<&'a [u32]> {
        self.position().and_then(|position| position.ranks.get(position.item? as usize..))
    }

    /// Its tag and first class, and those of its ancestors.
    pub fn stems(&self) -> Vec<String> {
        self.position().map(stems).unwrap_or_default()
    }

    /// Whether one of its nearest ancestors has a class of the parent of `old`, if that had any.
    pub fn has_parent_of(&self, old: &Self) -> bool {
        let classes = |name: &'a String| name.split('.').skip(1).filter(|class| is_written_class(class));
        let wanted: Vec<_> = old.position().iter().flat_map(|it| it.lineage.get(1)).flat_map(classes).collect();
        let mut own = self.position().into_iter().flat_map(|it| it.lineage.iter().skip(1).take(3)).flat_map(classes);
        wanted.is_empty() || own.any(|class| wanted.contains(&class))
    }

    pub fn heading(&self) -> Option<&'a str> {
        self.finding.context.as_ref()?.heading.as_deref()
    }

    pub fn purpose(&self) -> String {
        self.markup.purpose(self.skeleton.contains(&"row"))
    }

    pub fn is_in_table(&self) -> bool {
        self.kind.is_some() && (self.skeleton.contains(&"row") || self.markup.tag == "tr")
    }

    pub fn has_text(&self) -> bool {
        let has_digits = || {
            self.finding
                .source
                .split('<')
                .any(|part| part.split_once('>').is_some_and(|(_, text)| !text.trim().is_empty()))
        };
        self.position().is_some_and(|position| position.text_inside.is_some())
            || !self.markup.text.is_empty()
            || has_digits()
    }

    /// Such as `navigation "Account"`.
    pub fn landmark(&self) -> Option<&'a str> {
        self.finding.context.as_ref()?.landmark.as_deref()
    }

    pub fn landmark_role(&self) -> Option<&'a str> {
        self.landmark()?.split(' ').next()
    }

    pub fn is_around_content(&self) -> bool {
        self.landmark_role().is_some_and(|role| SURROUNDINGS.contains(&role))
    }

    pub fn text_near(&self) -> Option<&'a str> {
        self.finding.context.as_ref()?.text.as_deref()
    }
}
