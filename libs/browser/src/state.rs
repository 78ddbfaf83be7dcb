//! What is known of a page from its events.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    time::Duration,
};

use tokio::time::Instant;

use crate::Error;

const MAX_NOTES: usize = 10;
const MAX_ERRORS: usize = 3;

/// A navigation that was asked for but has sent no request by then never will, such as to `mailto:`.
const NAVIGATION_START: Duration = Duration::from_secs(1);

/// The top frame's document.
#[derive(Debug, Clone, Default)]
pub struct Document {
    /// Rises with each new document.
    pub number: u32,
    pub url: String,
    pub status: Option<u32>,
    pub mime_type: String,
    /// A few of its response's, by lower-case name.
    pub headers: BTreeMap<String, String>,
    pub(crate) is_parsed: bool,
    pub(crate) is_loaded: bool,
    /// It is the browser's own error page.
    pub(crate) is_unreachable: bool,
}

/// The latest request for a top document.
#[derive(Default)]
pub struct Navigation {
    pub request_id: String,
    pub url: String,
    pub status: Option<u32>,
    pub headers: BTreeMap<String, String>,
    pub error: Option<String>,
    pub is_pending: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RequestKind {
    /// A style sheet or a script.
    Code,
    /// A fetch, or a frame's document.
    Data,
}

pub struct Request {
    pub kind: RequestKind,
    pub frame: String,
    pub started: Instant,
}

pub struct PageState {
    pub document: Document,
    pub navigation: Navigation,
    pub navigation_asked: Option<Instant>,
    /// Those in flight that could change what the page shows, by id.
    pub requests: HashMap<String, Request>,
    /// Data asked for once already: asking again is polling.
    pub asked_for: HashSet<u64>,
    /// When one of `requests` last started or ended.
    pub last_request: Instant,
    /// When anything last arrived, images included, other than data.
    pub last_asset: Instant,
    /// The session of each frame that runs in another process.
    pub frame_sessions: HashMap<String, String>,
    /// Those of such frames, and of workers.
    pub child_sessions: HashSet<String>,
    /// Every origin that has had a document here, and so may have stored something.
    pub origins: BTreeSet<String>,
    /// Those of them in the top frame.
    pub top_origins: BTreeSet<String>,
    pub windows_opened: u32,
    pub players_created: u32,
    pub notes: Vec<String>,
    /// The page's own, once [`crate::Page::errors`] has asked for them.
    pub errors: Vec<String>,
    /// Those of its scripts, caught or not, once [`crate::Page::exceptions`] has asked for them.
    pub exceptions: BTreeSet<String>,
    pub fatal: Option<Error>,
}

impl PageState {
    pub fn new() -> Self {
        Self {
            document: Document::default(),
            navigation: Navigation::default(),
            navigation_asked: None,
            requests: HashMap::new(),
            asked_for: HashSet::new(),
            last_request: Instant::now(),
            last_asset: Instant::now(),
            frame_sessions: HashMap::new(),
            child_sessions: HashSet::new(),
            origins: BTreeSet::new(),
            top_origins: BTreeSet::new(),
            windows_opened: 0,
            players_created: 0,
            notes: Vec::new(),
            errors: Vec::new(),
            exceptions: BTreeSet::new(),
            fatal: None,
        }
    }

    pub fn only_origin(&self) -> Option<String> {
        self.top_origins.first().filter(|_| self.origins.len() == 1).cloned()
    }

    /// Forgets the last page, for the next.
    pub fn start_over(&mut self) {
        let document = Document { is_parsed: true, is_loaded: true, ..Document::default() };
        *self = Self { document, fatal: self.fatal.take(), ..Self::new() };
    }

    pub fn is_navigating(&self) -> bool {
        self.navigation.is_pending || self.navigation_asked.is_some_and(|at| at.elapsed() < NAVIGATION_START)
    }

    pub fn end_navigation(&mut self) {
        self.navigation.is_pending = false;
        self.navigation_asked = None;
    }

    pub fn end_request(&mut self, id: &str) {
        if self.requests.remove(id).is_some() {
            self.last_request = Instant::now();
        }
    }

    pub fn note_error(&mut self, error: Option<String>) {
        self.errors.extend(error.filter(|error| self.errors.len() < MAX_ERRORS && !self.errors.contains(error)));
    }

    pub fn note_exception(&mut self, exception: Option<String>) {
        self.exceptions.extend(exception.filter(|_| self.exceptions.len() < MAX_NOTES));
    }

    pub fn note(&mut self, note: String) {
        if self.notes.len() < MAX_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
