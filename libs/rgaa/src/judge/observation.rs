//! What a visit to one page hands to the judge.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::judge::Served;

/// The viewport, as width and height, in which every frame is surveyed for the stage `page`.
pub const PAGE_VIEWPORT: (u32, u32) = (1280, 1024);

/// A further call to the survey, in the top frame, once the viewport has this size.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub name: &'static str,
    pub width: u32,
    pub height: u32,
}

/// In the order to run them: those at full size come first, before the page has reacted to a resize.
pub const STAGES: &[Stage] = &[
    Stage { name: "colours", width: 1280, height: 1024 },
    Stage { name: "spacing", width: 1280, height: 1024 },
    Stage { name: "text-200", width: 1280, height: 1024 },
    Stage { name: "zoom-200", width: 640, height: 512 },
    Stage { name: "landscape", width: 740, height: 420 },
    Stage { name: "portrait", width: 420, height: 740 },
    Stage { name: "narrow", width: 320, height: 1024 },
];

/// Whatever is left out counts as not measured, and supports no verdict.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Observation {
    pub url: String,
    /// The page's name in the sample.
    pub name: String,
    pub title: String,
    pub settled: bool,
    /// It was reached with a credential, a cookie, a header or a fill step.
    pub logged_in: bool,
    /// The address led to another page.
    pub redirected: bool,
    /// Whether a selector or an exclusion kept part of the page out of the scan.
    pub narrowed: bool,
    /// The selector path of each frame that could not be scanned.
    pub unscanned_frames: Vec<Vec<String>>,
    pub frames: Vec<FrameSurvey>,
    /// What the survey returned for each of [`STAGES`], by name.
    pub stages: BTreeMap<String, Value>,
    /// What the top document showed as it was served.
    pub served: Option<Served>,
    /// Version 1 stored that document whole.
    #[serde(skip_serializing)]
    pub source: Option<String>,
    pub findings: Vec<Finding>,
    pub keyboard: Option<Keyboard>,
    /// Indented text, one node a line: its role, then its name in double quotes if it has one.
    pub accessibility_tree: String,
    /// Windows that the page tried to open while it loaded, before any step (`Page.windowOpen`).
    pub windows_opened: Option<u32>,
    /// Media players and Web Audio contexts created since navigation began, in any frame.
    pub players_created: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FrameSurvey {
    /// The path to the frame's element, empty for the top frame. The judge puts it before the survey's selectors.
    pub selector: Vec<String>,
    /// What the survey returned for the stage `page`, untouched.
    pub survey: Value,
}

/// From axe-core, one of our `advanced/` rules or the keyboard test.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Finding {
    pub rule: String,
    /// From the top document, through frames and shadow roots.
    pub selector: Vec<String>,
    pub html: String,
    pub summary: String,
    pub needs_review: bool,
    /// From 0 to 1.
    pub confidence: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Keyboard {
    /// Whether Tab led through the whole page and out of it.
    pub completed: bool,
    pub stops: Vec<TabStop>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TabStop {
    pub selector: Vec<String>,
    pub role: String,
    pub name: String,
    /// Whether taking the focus changed any pixel; `None` if that was not measured.
    pub focus_visible: Option<bool>,
}
