//! The fixed limits of `analyze`, shared by its schema, its validation and the scan.

pub const DEFAULT_VIEWPORT: (i32, i32) = (1000, 1080);
pub const PHONE_VIEWPORT: (i32, i32) = (390, 844);
/// Combinations of conditions in one scan.
pub const MAX_CONDITIONS: usize = 32;
pub const MAX_VIEWPORT: i32 = 7680;
pub const MAX_SEGMENTS: usize = 10;
pub const MAX_STEPS: usize = 20;
pub const MAX_COOKIES: usize = 20;
pub const MAX_HEADERS: usize = 50;
pub const MAX_EXCLUDES: usize = 100;
pub const MAX_WAIVERS: usize = 200;
pub const MAX_ISSUES_TO_MEND: usize = 25;
pub const MAX_WAIT_MS: i32 = 5_000;
pub const MAX_TOTAL_WAIT_MS: i32 = 10_000;

/// Of the text of an MCP tool's default answer. Clients cut or refuse what is much longer.
pub const MAX_ANSWER_CHARACTERS: usize = 24_000;

/// Between the two calls of a selection.
pub const SELECTION_LIFETIME: std::time::Duration = std::time::Duration::from_secs(300);

pub const IMAGE_FORMATS: &[&str] = &["png", "jpeg"];
