//! What a scan looked for: its options, and whether they and a page's gaps leave room to miss an earlier finding.

use a11yfarm_proto::{
    AnalyzeResponse, Gap, GapKind, GuidedTest, Preset, Standard,
    options::{Bearing, ScanOption},
};
use a11yfarm_rules::{Kind, Rule, Stage, rule};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Earlier, states::component_of};

/// What was looked for. A rule that did not run has fixed nothing.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default, PartialEq, Eq)]
#[serde(rename_all = "camelCase", default)]
pub struct Options {
    /// The standard that was applied, such as wcag22aa.
    pub standard: String,
    pub best_practices: bool,
    pub needs_review: bool,
    pub experimental_rules: bool,
    /// The preset that ran.
    pub advanced_rules: Option<String>,
    /// The part of each page that was scanned, if not all of it.
    pub selector: Vec<String>,
    /// The parts that were left out.
    pub exclude: Vec<Vec<String>>,
    /// The language of the findings. French also makes the HTML report French.
    pub locale: Option<String>,
    /// The only rules that ran, if some were named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disable_rules: Vec<String>,
    /// The guided tests, and what aimed them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub igt_tools: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modal_trigger_selector: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modal_selector: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include_selectors: Vec<String>,
    /// The model that judged text alternatives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Any other option that is in force, by the name of its argument.
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

impl Options {
    pub(crate) fn of(analysis: &AnalyzeResponse) -> Self {
        let applied = analysis.applied.clone().unwrap_or_default();
        let request = applied.options.unwrap_or_default();
        let shown = ScanOption::recorded().filter(|option| option.bearing != Bearing::Judging);
        let in_force = shown.filter_map(|option| Some((option.name, option.in_force(&request)?)));
        Self {
            // Reading them as a report's leaves there those that have no field.
            others: Self::deserialize(Value::from_iter(in_force)).unwrap_or_default().others,
            standard: analysis.standard.clone(),
            best_practices: applied.best_practices,
            needs_review: applied.needs_review,
            experimental_rules: applied.experimental_rules,
            advanced_rules: analysis.advanced_rules.as_ref().map(|preset| preset.value.clone()),
            // Each page says which part of it was scanned.
            selector: Vec::new(),
            exclude: applied.exclude.into_iter().map(|path| path.segments).collect(),
            locale: applied.locale,
            rules: request.rules.clone(),
            disable_rules: request.disable_rules.clone(),
            igt_tools: applied.igt_tools,
            modal_trigger_selector: applied.modal_trigger_selector,
            modal_selector: applied.modal_selector,
            include_selectors: applied.include_selectors,
            model: applied.model,
        }
    }

    fn preset(&self) -> Preset {
        self.advanced_rules.as_ref().and_then(|name| name.parse().ok()).unwrap_or(Preset::Disabled)
    }

    /// For an Advanced Rule that every preset has.
    pub(crate) fn runs(&self, rule: &Rule) -> bool {
        let tags = self.standard.parse().map(Standard::tags).unwrap_or_default();
        let is_usual = self.rules.is_empty() && rule.tags().iter().any(|tag| tags.contains(tag));
        self.preset() != Preset::Disabled
            && (is_usual || self.rules.contains(&rule.id))
            && !self.disable_rules.contains(&rule.id)
    }

    fn explores(&self) -> bool {
        self.others.get("explore") == Some(&Value::Bool(true))
    }

    fn has_test(&self, test: GuidedTest) -> bool {
        self.igt_tools.iter().any(|name| name.parse() == Ok(test))
    }
}

/// The options of a scan beside those of its baseline.
pub struct Coverage<'a> {
    before: &'a Options,
    now: &'a Options,
    /// The options that bear on findings and have another value.
    pub changed: Vec<&'static ScanOption>,
    /// Of the rules that an option would have turned on.
    tags_off: Vec<&'static str>,
}

impl<'a> Coverage<'a> {
    pub fn new(before: &'a Options, now: &'a Options) -> Self {
        let (old, new) = (json!(before), json!(now));
        let (mut changed, mut tags_off) = (Vec::new(), Vec::new());
        for option in ScanOption::recorded().filter(|option| option.bearing != Bearing::NoFinding) {
            if old[option.name] != new[option.name] {
                changed.push(option);
            }
            if let Bearing::RulesTagged(tag) = option.bearing
                && new[option.name] != true
            {
                tags_off.push(tag);
            }
        }
        Self { before, now, changed, tags_off }
    }

    /// Whether its rule ran, on its part of the page and under the same conditions.
    pub fn looked_for(&self, old: &Earlier) -> bool {
        let Self { before, now, .. } = self;
        let has_tag = |name: &str| old.tags.iter().any(|tag| tag == name);
        let is_named = now.rules.contains(&old.rule);
        let is_left_out = self.changed.iter().any(|option| option.bearing == Bearing::AnyFinding)
            || (old.state.is_some() && !now.explores())
            || now.disable_rules.contains(&old.rule)
            || (!is_named && (!now.rules.is_empty() || self.tags_off.iter().any(|tag| has_tag(tag))));
        let in_scope = (now.selector.is_empty() || now.selector == before.selector)
            && now.exclude.iter().all(|part| before.exclude.contains(part));
        let in_standard = if is_named {
            true
        } else if before.rules.contains(&old.rule) {
            // It may have run only because it was named.
            self.is_usual(old)
        } else if old.is_best_practice {
            now.best_practices
        } else {
            let tags = now.standard.parse().map(Standard::tags).unwrap_or_default();
            now.standard == before.standard || tags.iter().any(|tag| has_tag(tag))
        };
        // The guided tests have no preset.
        let in_preset = !old.is_advanced
            || tests_of(&old.rule).next().is_some()
            || now.preset() >= before.preset().max(Preset::Precise);
        !is_left_out && in_scope && in_standard && in_preset
    }

    /// Whether this scan runs its rule without being told to.
    fn is_usual(&self, old: &Earlier) -> bool {
        let mut tags = self.now.standard.parse().map(Standard::tags).unwrap_or_default();
        tags.extend(self.now.best_practices.then(|| "best-practice".to_owned()));
        let needs_thorough = rule(&old.rule).is_some_and(|rule| rule.thorough);
        let is_deprecated = old.tags.iter().any(|tag| tag == "deprecated");
        old.tags.iter().any(|tag| tags.contains(tag))
            && !is_deprecated
            && (!needs_thorough || self.now.preset() == Preset::Thorough)
    }

    /// Whether each guided test that may have found it ran again, aimed in the same way, and so did a model.
    pub fn tested(&self, old: &Earlier) -> bool {
        let Self { before, now, .. } = self;
        // The baseline may only have handed the finding on, or be too old to name its tests.
        let is_known = tests_of(&old.rule).any(|test| before.has_test(test));
        let is_aimed_alike = |test| match test {
            GuidedTest::Keyboard => true,
            GuidedTest::InteractiveElements => {
                now.include_selectors.is_empty() || now.include_selectors == before.include_selectors
            }
            GuidedTest::Modal => {
                now.modal_trigger_selector == before.modal_trigger_selector
                    && now.modal_selector == before.modal_selector
            }
        };
        // Exploring reports under the names of their rules too.
        let mut finders = tests_of(&old.rule)
            .filter(|test| component_of(&old.state).is_none() && (!is_known || before.has_test(*test)));
        let needs_model = rule(&old.rule).is_some_and(|rule| rule.stages.contains(&Stage::Model));
        finders.all(|test| now.has_test(test) && is_aimed_alike(test)) && (!needs_model || now.model.is_some())
    }
}

fn tests_of(id: &str) -> impl Iterator<Item = GuidedTest> {
    let guided = rule(id).filter(|rule| rule.kind() == Kind::Guided);
    guided.into_iter().flat_map(|rule| &rule.stages).filter_map(|stage| stage.guided_test())
}

/// Whether a gap touches both the rule and the place of an earlier finding.
pub fn may_hide(gap: &Gap, old: &Earlier) -> bool {
    // The selectors of frames and hosts change between runs, so any of them may be the one that held it.
    let is_inside = old.selector.len() > 1;
    let is_same_element = old.selector.last() == gap.selector.last();
    let touches_place = match gap.kind() {
        // It names the control, and not what that would have shown.
        GapKind::Unexplored => old.state.iter().flat_map(|state| &state.before).any(|step| {
            component_of(&old.state).is_some() && (gap.selector.is_empty() || step.selector == gap.selector)
        }),
        _ if gap.selector.is_empty() => true,
        GapKind::UnreadFrame | GapKind::EmbeddedPage | GapKind::ClosedShadowRoot => is_inside,
        GapKind::NotOperated => is_same_element,
        _ => is_inside || is_same_element,
    };
    touches_place && gap.touches_rule(&old.rule)
}
