//! The JSON report. Fields are only ever added; anything else raises `FORMAT_VERSION`.

use std::ops::Deref;

use a11yfarm_proto::{
    Conditions, Context, Failure, Gap, Impact, Issue, Locale, Location, Position, Screenshot, State, UnscannedFrame,
    contract::DEFAULT_VIEWPORT,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    /// The address that was asked for.
    pub url: String,
    /// The address after redirects and steps.
    pub page_url: String,
    pub status: Status,
    /// Tells apart several states of one address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewport: Option<Viewport>,
    /// The visitor's, unless they are the usual ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conditions: Option<Conditions>,
    /// The part of the page that its entry asked for, if not all of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub selector: Vec<String>,
    /// What its state rests on: `credential`, and a digest of each step that acted on it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reached_by: Vec<String>,
    /// On a page of the scanning machine: the first few exceptions of its scripts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub script_errors: Vec<String>,
    /// One issue for each rule and element, known and waived ones included.
    pub data: Vec<Finding>,
    /// Findings that it has too, and that are shown once: in `data` of the same page under other conditions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<Earlier>,
    /// Those that exploring reached. A component that several pages share is explored on one of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<State>,
    /// Without exploring: the menus, tabs, dialogs and disclosures that were left closed.
    #[serde(default)]
    pub closed_widgets: u32,
    /// Where `--cache` applies: whether nothing had changed, so that this is the result of an earlier scan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reused: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
    pub messages: Vec<String>,
    pub http_status: Option<u32>,
    /// False if the page was still changing when it was scanned.
    pub settled: bool,
    pub unscanned_frames: Vec<UnscannedFrame>,
    /// Findings past the limit for one page, counted but not kept.
    pub omitted_issues: u32,
    /// What was asked for and not measured. Each one's message is also in `messages`.
    pub gaps: Vec<Gap>,
    /// The rules that its gaps name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub incomplete: Vec<String>,
    /// Findings of the baseline that are gone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixed: Vec<Earlier>,
    /// Findings of the baseline that could not be looked for this time. They stay known in the next comparison.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<Earlier>,
    /// A JPEG, for the HTML report only.
    #[serde(skip)]
    pub screenshot: Option<Screenshot>,
    /// Digests of its texts, for the comparison with a baseline only.
    #[serde(skip)]
    pub texts: Vec<u32>,
    /// Its first of level 1, for the comparison with other pages only.
    #[serde(skip)]
    pub heading: Option<String>,
}

/// A page of the baseline that a scan in trouble did not come to. Its findings stay known in the next comparison.
#[derive(Serialize, Deserialize, JsonSchema, Default)]
#[serde(rename_all = "camelCase", expecting = "a page")]
pub struct EarlierPage {
    pub url: String,
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub viewport: Option<Viewport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conditions: Option<Conditions>,
    pub page_url: Option<String>,
    pub http_status: Option<u32>,
    #[serde(default)]
    pub selector: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reached_by: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub script_errors: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<State>,
    pub data: Vec<Earlier>,
    #[serde(default, skip_serializing)]
    pub(crate) unchecked: Vec<Earlier>,
    #[serde(default, skip_serializing)]
    pub(crate) shared: Vec<Earlier>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Scanned,
    Failed,
}

/// In CSS pixels.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
}

impl Viewport {
    /// That of a page that names none.
    pub(crate) const DEFAULT: Self = Self { width: DEFAULT_VIEWPORT.0 as u32, height: DEFAULT_VIEWPORT.1 as u32 };
}

/// An issue of `analyze`, and where it stands in this scan.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
pub struct Finding {
    #[serde(flatten)]
    pub issue: Issue,
    /// Present when the scan had a baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Change>,
    /// The fingerprint that it had when a baseline first knew it, if that was another. Waivers and alerts follow it.
    #[serde(rename = "knownAs", skip_serializing_if = "Option::is_none")]
    pub known_as: Option<String>,
}

impl From<Issue> for Finding {
    fn from(issue: Issue) -> Self {
        Self { issue, baseline: None, known_as: None }
    }
}

impl Deref for Finding {
    type Target = Issue;

    fn deref(&self) -> &Issue {
        &self.issue
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    New,
    Known,
}

/// A finding of the baseline.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(rename_all = "camelCase", expecting = "an issue")]
pub struct Earlier {
    pub rule: String,
    pub fingerprint: String,
    pub impact: Option<Impact>,
    #[serde(default)]
    pub help_text: String,
    #[serde(default)]
    pub selector: Vec<String>,
    #[serde(default)]
    pub source: String,
    #[serde(default)]
    pub summary: String,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default)]
    pub is_advanced: bool,
    #[serde(default)]
    pub is_needs_review: bool,
    #[serde(default)]
    pub is_best_practice: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiver: Option<String>,
    /// Where it was written then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<State>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<Context>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known_as: Option<String>,
    /// Why it could not be looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Unchecked>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
pub enum Unchecked {
    PageFailed,
    PageLeftOut,
    OtherSample,
    OtherPage,
    OtherPart,
    OtherOptions,
    NotTested,
    Gap,
    /// Also one that a later release has added.
    #[serde(other)]
    Unknown,
}

impl Unchecked {
    /// What comes of this scan must not hand on a finding that its own options do not cover.
    pub(crate) fn is_handed_on(self) -> bool {
        !matches!(self, Self::OtherPart | Self::OtherOptions)
    }

    pub(crate) fn words(self, locale: Locale) -> &'static str {
        match self {
            Self::PageFailed => locale.pick("l’analyse de la page a échoué", "the page could not be scanned"),
            Self::PageLeftOut => {
                locale.pick("la page ne fait pas partie de cette analyse", "the page is not in this scan")
            }
            Self::OtherSample => locale.pick(
                "d’autres pages de sa route ont été analysées à sa place",
                "other pages of its route were scanned in its place",
            ),
            Self::OtherPage => locale.pick(
                "l’adresse mène à une autre page, à une erreur ou à un autre état",
                "the address now leads to another page, an error or another state",
            ),
            Self::OtherPart => locale.pick(
                "une autre partie de la page a été analysée, ou à une autre taille",
                "another part of the page was scanned, or at another size",
            ),
            Self::OtherOptions => locale.pick(
                "les options de cette analyse écartent la règle ou l’élément",
                "this scan's options leave out the rule or the element",
            ),
            Self::NotTested => locale.pick(
                "le test, l’état ou les pages qui l’avaient révélée n’ont pas été repris",
                "the test, the state or the pages that showed it were not tried again",
            ),
            Self::Gap => locale
                .pick("cette partie de la page n’a pas pu être mesurée", "that part of the page could not be measured"),
            Self::Unknown => locale.pick("elle n’a pas pu être recherchée", "it could not be looked for"),
        }
    }
}

impl Earlier {
    pub(crate) fn counts(&self) -> bool {
        !self.is_needs_review && self.waiver.is_none()
    }
}

impl Finding {
    /// The same from run to run, as far as a baseline has followed it.
    pub(crate) fn first_fingerprint(&self) -> &String {
        self.known_as.as_ref().unwrap_or(&self.fingerprint)
    }
}

impl From<&Finding> for Earlier {
    fn from(Finding { issue, known_as, .. }: &Finding) -> Self {
        Self {
            rule: issue.rule.clone(),
            fingerprint: issue.fingerprint.clone(),
            impact: issue.known_impact(),
            help_text: issue.help_text.clone(),
            selector: issue.selector.clone(),
            source: issue.source.clone(),
            summary: issue.summary.clone(),
            tags: issue.tags.clone(),
            is_advanced: issue.is_advanced,
            is_needs_review: issue.is_needs_review,
            is_best_practice: issue.is_best_practice,
            waiver: issue.waiver.clone(),
            location: issue.location.clone(),
            state: issue.state.clone(),
            context: issue.context.clone(),
            position: issue.position.clone(),
            known_as: known_as.clone(),
            reason: None,
        }
    }
}

impl From<&Earlier> for Finding {
    fn from(earlier: &Earlier) -> Self {
        let earlier = earlier.clone();
        let issue = Issue {
            rule: earlier.rule,
            fingerprint: earlier.fingerprint,
            impact: earlier.impact.map(|impact| impact.to_string()),
            help_text: earlier.help_text,
            selector: earlier.selector,
            source: earlier.source,
            summary: earlier.summary,
            tags: earlier.tags,
            is_best_practice: earlier.is_best_practice,
            location: earlier.location,
            state: earlier.state,
            context: earlier.context,
            position: earlier.position,
            ..Issue::default()
        };
        Self { issue, baseline: None, known_as: earlier.known_as }
    }
}
