//! Reads a pre-audit that was stored in format version 1.
//!
//! Its page scripts judged on their own, and left sets of elements as JSON. A set became the subject, the message key
//! or the check of the same name.

use std::collections::{BTreeMap, HashSet};

use a11yfarm_proto::{
    self as proto, AnalyzeResponse, FrameInventory, Gap, GapKind, Issue, Item, Listing, Observation, Remediation,
    Subject, Unlisted,
};
use a11yfarm_rules::{Kind, Stage, catalogue, rgaa::Role};
use lol_html::{RewriteStrSettings, element, rewrite_str};
use serde::Deserialize;
use serde_json::Value;

use super::check::Check;

const CANNOT_TELL: f64 = 0.45;
const FOCUS: &str = "advanced/css-focus-visible";

/// The messages of `rgaa/` rules that were sets. One that came later is no loss to a page that was stored before.
const SETS: &str = include_str!("v1-sets.txt");

/// Suspicions that are now those of a rule, with its key where a link asks for one.
const RENAMED: &[(&str, &str, &str)] = &[
    ("alternative-odd", "advanced/image-informative-has-alt", "placeholder"),
    ("autocomplete-missing", "advanced/autocomplete-missing", "missing"),
    ("choices-ungrouped", "advanced/radio-group", "ungrouped"),
    ("field-faint-with-text", "advanced/field-contrast", ""),
    ("group-legend-doubtful", "advanced/group-name", ""),
    ("heading-lookalike", "advanced/heading-markup", ""),
    ("invalid-untold", "advanced/error-message", ""),
    ("label-dangling", "advanced/broken-reference", "label"),
    ("link-vague", "advanced/link-purpose", ""),
    ("list-lookalike", "advanced/list-markup", ""),
    ("narrow-overflows", "advanced/reflow", ""),
    ("recast-links-empty", "rgaa/control-name", "link-empty"),
    ("spacing-cuts-text", "advanced/text-clipped-spacing", ""),
    ("top-skip-link-doubtful", "advanced/link-target", "skip"),
    ("zoom-cuts-text", "advanced/text-clipped-zoom", ""),
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Stored {
    logged_in: bool,
    redirected: bool,
    narrowed: bool,
    frames: Vec<Frame>,
    /// Further surveys of the top frame, by the name of their stage.
    stages: BTreeMap<String, Survey>,
    /// The document as it was served. Later builds kept `served` in its place.
    source: Option<String>,
    served: Option<Served>,
    keyboard: Option<Keyboard>,
    accessibility_tree: String,
    windows_opened: Option<u32>,
    players_created: Option<u32>,
}

#[derive(Deserialize)]
struct Frame {
    selector: Vec<String>,
    survey: Survey,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Survey {
    sets: BTreeMap<String, Set>,
    values: Value,
    errors: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
struct Set {
    count: u32,
    items: Vec<Item>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Served {
    has_doctype: bool,
    has_script: bool,
    repeated: Vec<Item>,
    repeated_count: u32,
}

#[derive(Deserialize)]
struct Keyboard {
    completed: bool,
    stops: Vec<Value>,
}

/// Gives a page of version 1 its typed observation and its gaps. A later one is left as it is.
pub fn upgrade(analysis: &mut AnalyzeResponse) -> serde_json::Result<()> {
    if analysis.observed.is_some() {
        return Ok(());
    }
    let mut stored: Stored = serde_json::from_str(&std::mem::take(&mut analysis.observation))?;
    stored.complete_top_frame();
    analysis.gaps = stored.gaps(analysis);
    analysis.applied.get_or_insert_default().is_private |= stored.logged_in;

    let mut observed = Observation { findings: findings_of_rules(analysis), ..Observation::default() };
    for Frame { selector: path, survey } in stored.frames {
        let mut listings = Vec::new();
        for (name, set) in survey.sets.into_iter().filter(|(name, _)| path.is_empty() || !name.starts_with("top-")) {
            match Subject::from_name(&name) {
                Some(subject) => listings.push(Listing { subject: subject.into(), count: set.count, items: set.items }),
                None => add_findings(&mut observed, &name, set, &path),
            }
        }
        observed.frames.push(FrameInventory { selector: path, listings });
    }
    analysis.observed = Some(observed);
    Ok(())
}

/// The keyboard test reported the focus indicator under a name of its own.
fn findings_of_rules(analysis: &AnalyzeResponse) -> Vec<Issue> {
    let guided = analysis.guided_tests.values().flat_map(|test| &test.issues);
    let mut findings: Vec<_> =
        analysis.issues.iter().filter(|issue| issue.is_advanced).chain(guided).cloned().collect();
    findings
        .iter_mut()
        .filter(|issue| issue.rule == "focus-indicator-missing")
        .for_each(|issue| issue.rule = FOCUS.into());
    let mut seen = HashSet::new();
    findings.retain(|issue| seen.insert((issue.rule.clone(), issue.selector.clone())));
    findings
}

fn add_findings(observed: &mut Observation, name: &str, set: Set, path: &[String]) {
    let named =
        Check::all().find(|check| check.name() == name && (check.key.is_some() || check.link.role == Role::Fails));
    let (rule, key, confidence) = match (named, RENAMED.iter().find(|(old, ..)| *old == name)) {
        (Some(check), _) => {
            (check.rule, check.key.or(check.link.messages.first().map(String::as_str)).unwrap_or(""), 1.0)
        }
        (None, Some((_, rule, key))) => (*rule, *key, CANNOT_TELL),
        (None, None) => return,
    };
    let count = set.count.saturating_sub(set.items.len() as u32);
    observed.unlisted.extend((count > 0).then(|| Unlisted { rule: rule.into(), key: key.into(), count }));
    let message = proto::Check { id: key.into(), ..proto::Check::default() };
    observed.findings.extend(set.items.into_iter().map(|item| Issue {
        rule: rule.into(),
        selector: [path, &item.selector].concat(),
        source: item.html,
        rect: item.rect.filter(|_| path.is_empty()),
        facts: item.facts,
        confidence: Some(confidence),
        remediation: Some(Remediation { none: vec![message.clone()], ..Remediation::default() }),
        ..Issue::default()
    }));
}

impl Set {
    fn counted(count: impl Into<u32>) -> Self {
        Self { count: count.into(), items: Vec::new() }
    }

    fn of(items: impl IntoIterator<Item = Item>) -> Self {
        let items = Vec::from_iter(items);
        Self { count: items.len() as u32, items }
    }

    fn of_page(applies: bool, note: Item) -> Self {
        Self::of(applies.then(|| Item { selector: vec!["html".into()], html: "<html>".into(), ..note }))
    }
}

impl Stored {
    /// Adds the sets that were kept apart, and those that the judge of version 1 worked out.
    fn complete_top_frame(&mut self) {
        for Frame { survey, .. } in &mut self.frames {
            let count = |name: &str| survey.sets.get(name).map(|set| set.count);
            let legendless =
                count("groups").zip(count("groups-with-legend")).map(|(all, some)| all.saturating_sub(some));
            survey.sets.extend(legendless.map(|count| ("groups-without-legend".into(), Set::counted(count))));
        }
        let mut added = Vec::from(sets_of_tree(&self.accessibility_tree));
        added.extend(self.keyboard.as_ref().map(|walk| ("tab-order", tab_order(&walk.stops))));
        added.extend(self.players_created.map(|count| ("players-created", Set::counted(count))));
        let note = |count: u32| Item::note([("windows", &count.to_string())]);
        added.extend(self.windows_opened.map(|count| ("windows-opened", Set::of_page(count > 0, note(count)))));
        let shown = |stage: &str| {
            self.stages.get(stage).map(|survey| &survey.values["content"]).filter(|digest| !digest.is_null())
        };
        let differs = shown("portrait").zip(shown("landscape")).map(|(portrait, landscape)| portrait != landscape);
        added.extend(differs.map(|differs| ("orientation-differs", Set::of_page(differs, Item::default()))));

        let Some(Frame { survey: top, .. }) = self.frames.first_mut() else { return };
        let served = self.served.take().or(self.source.as_deref().map(read_source)).unwrap_or_default();
        let (doctype, not_it) =
            if served.has_doctype { ("doctype-late", "doctype-absent") } else { ("doctype-absent", "doctype-late") };
        added.extend(top.sets.remove("top-doctype-missing").map(|missing| (doctype, missing)));
        added.push((not_it, Set::default()));
        added.push(("attribute-repeated", Set { count: served.repeated_count, items: served.repeated }));
        added.extend(served.has_script.then(|| ("scripts", Set::counted(true))));
        added.push(("top-html", Set::counted(top.values["html"] == true)));
        top.sets.extend(added.into_iter().map(|(name, set)| (name.to_owned(), set)));

        for (stage, survey) in std::mem::take(&mut self.stages) {
            top.add_stage(&stage, survey);
        }
    }

    fn gaps(&self, analysis: &AnalyzeResponse) -> Vec<Gap> {
        let has =
            |name: &str| self.frames.iter().any(|frame| frame.survey.sets.get(name).is_none_or(|set| set.count > 0));
        let flags = [
            (GapKind::OtherPage, self.redirected),
            (GapKind::FindingsOmitted, self.narrowed),
            (GapKind::ClosedShadowRoot, has("closed-shadow-roots")),
        ];
        let mut gaps: Vec<_> =
            flags.into_iter().filter(|(_, is_set)| *is_set).map(|(kind, _)| kind.because("")).collect();
        gaps.extend(analysis.unscanned_frames.iter().map(Gap::unread_frame));

        let is_named = |name: &str| analysis.incomplete.iter().any(|incomplete| incomplete == name);
        let is_walk_cut = !self.keyboard.as_ref().is_some_and(|walk| walk.completed);
        // A probe that failed left its sets out.
        let lacks = |key: &String| {
            let mut surveys =
                self.frames.iter().filter(|frame| frame.selector.is_empty() || !frame.survey.errors.is_empty());
            SETS.split_whitespace().any(|set| set == key) && surveys.any(|frame| !frame.survey.sets.contains_key(key))
        };
        let lost = catalogue().iter().filter(|rule| {
            is_named(&rule.id)
                || (rule.id == FOCUS && is_named("focus-indicator-missing"))
                || (is_walk_cut && rule.stages.contains(&Stage::Keyboard))
                || (rule.kind() == Kind::Audit && rule.messages.keys().any(lacks))
        });
        let rules: Vec<_> = lost.map(|rule| &rule.id).chain(&analysis.incomplete).collect();
        gaps.extend((!rules.is_empty()).then(|| GapKind::Failed.because("").in_rules(rules)));
        gaps
    }
}

impl Survey {
    fn add_stage(&mut self, stage: &str, mut survey: Self) {
        // Its probe measured nothing on a page that follows the browser's colour scheme.
        if stage == "colours" && survey.sets.is_empty() && survey.errors.is_empty() {
            survey.sets.extend(
                ["colour-without-background", "background-without-colour", "text-on-image"]
                    .map(|name| (name.into(), Set::default())),
            );
        }
        if stage == "colours" && survey.errors.is_empty() {
            let is_unpaired = survey.sets.get("colours-not-paired").is_none_or(|set| set.count > 0);
            survey.sets.insert("colours-not-paired".into(), Set::of_page(is_unpaired, Item::default()));
        }
        for (mut name, mut set) in survey.sets {
            if name == "clipped" {
                let before = self.sets.get("clipped").map_or(&[][..], |set| &set.items);
                let is_new = |item: &Item| before.iter().all(|earlier| earlier.selector != item.selector);
                (name, set) = ("zoom-cuts-text".into(), Set::of(set.items.into_iter().filter(is_new)));
            }
            let is_resized = !matches!(stage, "colours" | "spacing" | "text-200");
            set.items.iter_mut().filter(|_| is_resized).for_each(|item| item.rect = None);
            // Both orientations give `turned`.
            if self.sets.get(&name).is_none_or(|known| known.count == 0) {
                self.sets.insert(name, set);
            }
        }
    }
}

fn tab_order(stops: &[Value]) -> Set {
    Set::of(stops.iter().zip(1_usize..).map(|(stop, position)| {
        let text = |name: &str| stop[name].as_str().unwrap_or_default();
        let focus =
            stop["focusVisible"].as_bool().map_or("", |is_visible| if is_visible { "visible" } else { "invisible" });
        let facts =
            [("position", &*position.to_string()), ("role", text("role")), ("name", text("name")), ("focus", focus)];
        Item { selector: Vec::deserialize(&stop["selector"]).unwrap_or_default(), ..Item::note(facts) }
    }))
}

/// The tree has a line for each node: its role, then its name in double quotes if it has one.
fn sets_of_tree(tree: &str) -> [(&'static str, Set); 2] {
    let lines: Vec<_> = tree.lines().collect();
    let buttons = lines.iter().filter(|line| line.split_whitespace().next() == Some("button"));
    // The glyph of an icon font is no name.
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..);
    let nameless = buttons.filter(|line| line.split('"').nth(1).unwrap_or_default().chars().all(is_blank));
    let parts = lines.chunks(40).map(|part| Item::note([("tree", &part.join("\n"))]));
    [("accessibility-tree", Set::of(parts)), ("tree-button-nameless", Set::counted(nameless.count() as u32))]
}

fn read_source(source: &str) -> Served {
    let mut served = Served { has_doctype: source.to_ascii_lowercase().contains("<!doctype"), ..Served::default() };
    let settings = RewriteStrSettings::new().append_element_content_handler(element!("*", |element| {
        let tag = element.tag_name();
        served.has_script |=
            tag == "script" && !element.get_attribute("type").is_some_and(|kind| kind.contains("json"));
        let names: Vec<_> = element.attributes().iter().map(|attribute| attribute.name()).collect();
        // A stray quote turns words into attributes, and those are not what the author repeated.
        let is_plain = names.concat().chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| is_plain && !seen.insert(*name)) {
            let note = Item::note([("byte", &element.source_location().bytes().start.to_string())]);
            served.repeated.push(Item { html: format!("<{tag} {name}=\"…\" {name}=\"…\">"), ..note });
            served.repeated_count += 1;
        }
        Ok(())
    }));
    // What was read before markup too ambiguous to follow still holds.
    let _ = rewrite_str(source, settings);
    served
}
