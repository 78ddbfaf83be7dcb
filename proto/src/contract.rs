//! The fixed limits and word lists of `analyze`, shared by its schema, its validation and the scan.

pub const DEFAULT_VIEWPORT: (i32, i32) = (1000, 1080);
pub const MAX_VIEWPORT: i32 = 7680;
pub const MAX_SEGMENTS: usize = 10;
pub const MAX_STEPS: usize = 20;
pub const MAX_COOKIES: usize = 20;
pub const MAX_HEADERS: usize = 50;
pub const MAX_EXCLUDES: usize = 100;
pub const MAX_ISSUES_TO_MEND: usize = 25;
pub const MAX_WAIT_MS: i32 = 5_000;
pub const MAX_TOTAL_WAIT_MS: i32 = 10_000;

/// Between the two calls of a selection.
pub const SELECTION_LIFETIME: std::time::Duration = std::time::Duration::from_secs(300);

pub const DEFAULT_STANDARD: &str = "wcag22aa";
pub const STANDARDS: &[&str] = &[
    "wcag2a",
    "wcag2aa",
    "wcag2aaa",
    "wcag21a",
    "wcag21aa",
    "wcag21aaa",
    "wcag22a",
    "wcag22aa",
    "wcag22aaa",
    "en301549",
    "section508",
    "ttv5",
    "rgaa4",
];
pub const ACTIONS: &[&str] = &["click", "fill", "waitFor", "wait", "hover", "focus", "press", "select", "check"];
pub const STATES: &[&str] = &["visible", "attached", "hidden", "detached"];
pub const IMAGE_FORMATS: &[&str] = &["png", "jpeg"];
pub const GUIDED_TESTS: &[&str] = &["keyboard", "interactive-elements", "modal"];
pub const PRESETS: &[&str] = &["precise", "balanced", "thorough", "disabled"];

/// From the mildest to the worst.
pub const IMPACTS: &[&str] = &["minor", "moderate", "serious", "critical"];

/// An impact's place in [`IMPACTS`]. `None`, which sorts first, for anything else.
pub fn severity(impact: Option<&str>) -> Option<usize> {
    IMPACTS.iter().position(|known| Some(*known) == impact)
}
