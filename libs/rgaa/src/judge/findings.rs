//! The findings of a page, ours and axe-core's, as each check reads them.

use std::collections::BTreeMap;

use a11yfarm_proto::{AnalyzeResponse, Context, Issue, Item, State, Unlisted};
use a11yfarm_rules::{Kind, rule};
use serde::Deserialize;

use super::{check::Check, inventory::Set};

#[derive(Default)]
pub struct Findings<'a> {
    /// Each with its key.
    by_rule: BTreeMap<&'a str, Vec<(&'a str, &'a Issue)>>,
    unlisted: &'a [Unlisted],
}

impl<'a> Findings<'a> {
    pub fn of(analysis: &'a AnalyzeResponse) -> Self {
        let Some(observed) = &analysis.observed else { return Self::default() };
        let mut by_rule = BTreeMap::<_, Vec<_>>::new();
        for issue in observed.findings.iter().chain(analysis.issues.iter().filter(|issue| !issue.is_advanced)) {
            let key = if issue.rule == "color-contrast" { contrast_key(issue) } else { issue.message_key() };
            by_rule.entry(issue.rule.as_str()).or_default().push((key, issue));
        }
        Self { by_rule, unlisted: &observed.unlisted }
    }

    /// The elements that a check covers, and whether each finding is sure.
    pub fn listed(&self, check: &Check) -> impl Iterator<Item = (Item, bool)> {
        let is_sure =
            |issue: &Issue| issue.confidence.map_or(!issue.is_needs_review, |own| own >= check.link.confidence);
        let covered =
            self.by_rule.get(check.rule).into_iter().flatten().filter(|(key, issue)| check.covers(key, &issue.source));
        covered.map(move |(_, issue)| (item_of(issue), is_sure(issue)))
    }

    /// Those in the states of components that lie around the page's own content.
    pub fn in_site_wide_states(&self, check: &Check) -> impl Iterator<Item = Item> {
        let is_site_wide = |state: &State| state.id().starts_with(State::SITE_WIDE);
        let found = self.by_rule.get(check.rule).into_iter().flatten();
        found
            .filter(move |(key, issue)| {
                issue.state.as_ref().is_some_and(is_site_wide) && check.covers(key, &issue.source)
            })
            .map(|(_, issue)| item_of(issue))
    }

    pub fn unlisted(&self, check: &Check) -> usize {
        let covered = self.unlisted.iter().filter(|more| more.rule == check.rule && check.covers(&more.key, ""));
        covered.map(|more| more.count as usize).sum()
    }

    pub fn all(&self, check: &Check) -> Set {
        Set { items: self.listed(check).map(|(item, _)| item).collect(), omitted: self.unlisted(check) }
    }
}

fn item_of(issue: &Issue) -> Item {
    // The message of an `rgaa/` rule is already the title. That of another rule holds what it measured.
    let is_title = rule(&issue.rule).is_some_and(|rule| rule.kind() == Kind::Audit);
    let mut facts = if is_title || issue.summary.is_empty() {
        issue.facts.clone()
    } else if let Some(measured) = contrast_of(issue).filter(|_| !issue.is_needs_review) {
        measured.facts()
    } else {
        let english = issue.facts.get(Item::FINDING_IN_ENGLISH).map_or("", String::as_str);
        Item::note([("rule", &issue.rule), ("finding", &issue.summary), (Item::FINDING_IN_ENGLISH, english)]).facts
    };
    facts.extend(issue.state.as_ref().map(|state| ("state".to_owned(), state.name.clone())));
    let Context { landmark, heading, text } = issue.context.clone().unwrap_or_default();
    for (name, value) in [("zone", landmark), ("heading", heading), ("near", text)] {
        if let Some(value) = value {
            facts.entry(name.to_owned()).or_insert(value);
        }
    }
    Item { selector: issue.selector.clone(), html: issue.source.clone(), rect: issue.rect, facts }
}

/// The RGAA has a test for each size and weight of text.
fn contrast_key(issue: &Issue) -> &'static str {
    match font_of(issue).filter(|_| !issue.is_needs_review) {
        Some((..24.0, false)) => "contrast-small",
        Some((_, false)) => "contrast-large",
        Some((..18.5, true)) => "contrast-small-bold",
        // Bold text is large from 18.5 px for the RGAA, but only from 14 pt for axe-core.
        Some((18.67.., true)) => "contrast-large-bold",
        _ => "contrast-unsure",
    }
}

/// The data of axe-core's check of contrast, which no locale translates.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Contrast {
    /// Such as `12.0pt (16px)`.
    font_size: String,
    font_weight: String,
    fg_color: String,
    bg_color: String,
    contrast_ratio: f64,
    expected_contrast_ratio: String,
}

impl Contrast {
    fn facts(&self) -> BTreeMap<String, String> {
        let ratio = format!("{}:1", self.contrast_ratio);
        let (foreground, background, expected) = (&self.fg_color, &self.bg_color, &self.expected_contrast_ratio);
        Item::note([("ratio", &ratio), ("expected", expected), ("foreground", foreground), ("background", background)])
            .facts
    }
}

fn contrast_of(issue: &Issue) -> Option<Contrast> {
    let check = issue.remediation.as_ref()?.any.first().filter(|_| issue.rule == "color-contrast")?;
    serde_json::from_str(&check.data).ok()
}

/// Its size in pixels, and whether it is bold.
fn font_of(issue: &Issue) -> Option<(f64, bool)> {
    let measured = contrast_of(issue)?;
    let pixels = measured.font_size.split_once('(')?.1.strip_suffix("px)")?.parse().ok()?;
    Some((pixels, measured.font_weight == "bold"))
}
