//! What is left to try on a page, in which order, and what was left out.

use std::{cmp::Reverse, collections::HashSet};

use a11yfarm_proto::{Gap, GapKind};
use ring::digest::{SHA256, digest};

use super::widget::{Gesture, Kind, Widget};
use crate::act::Control;

/// Of the widgets in a gap's message.
const MAX_NAMED: usize = 6;
/// What cannot be told of content that is in the document but hidden. An audit has read its markup.
const NEED_SIGHT: [&str; 4] =
    ["color-contrast", "advanced/text-contrast", "advanced/css-focus-visible", "rgaa/legibility"];

#[derive(Clone)]
pub struct Job {
    /// The widget that shows this one, and how it was opened.
    pub parent: Option<(Widget, Gesture)>,
    pub widget: Widget,
}

pub fn short_digest(text: &str) -> String {
    hex::encode(&digest(&SHA256, text.as_bytes()).as_ref()[..6])
}

impl Job {
    pub fn widgets(&self) -> impl Iterator<Item = &Widget> {
        self.parent.iter().map(|(widget, _)| widget).chain([&self.widget])
    }

    /// The same in every build of the site.
    pub fn purpose(&self) -> String {
        self.widgets().map(|widget| format!("{:?} {}\n", widget.kind, widget.purpose)).collect()
    }

    /// The same for the repeats of one component.
    pub fn component(&self) -> String {
        short_digest(&self.widgets().fold(self.purpose(), |text, widget| text + &widget.build))
    }

    /// The strictest of its presses.
    pub fn control(&self) -> Control {
        self.widgets().map(Widget::control).min_by_key(|control| control.allows()).unwrap_or(Control::Harmful)
    }

    /// Each press lowers for good what may leave the tab, so those that may fetch come first. Then what most often shows
    /// something comes before the buttons, in case time runs out.
    fn rank(&self) -> impl Ord + use<> {
        let is_guess = matches!(self.widget.kind, Kind::Button | Kind::Keys);
        (Reverse(self.control().allows()), is_guess, self.parent.is_some(), self.widget.kind == Kind::Wrong)
    }
}

/// Why a state was not scanned, or not whole.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    Limit,
    TooDeep,
    OutOfReach,
    StaysClosed,
    Starved,
    Failed(String),
}

impl Obstacle {
    fn sentence(&self) -> String {
        let sentence = match self {
            Self::Limit => {
                "Exploring reached its limit of time or of states (raise BROWSER_TIMEOUT_MS, or narrow it with selector) before"
            }
            Self::TooDeep => "Exploring goes two levels deep, and did not open",
            Self::OutOfReach => "Exploring could not reach, as they were covered or gone,",
            Self::StaysClosed => "Nothing was seen to open for",
            Self::Starved => "Requests were held back, so content that needs them was not scanned, after",
            Self::Failed(why) => return format!("Exploring failed ({why}) at"),
        };
        sentence.to_owned()
    }
}

#[derive(Default)]
pub struct Plan {
    waiting: Vec<Job>,
    met: HashSet<String>,
    missed: Vec<(Obstacle, Widget)>,
    /// Instances of components that had been met before.
    pub repeats: usize,
}

impl Plan {
    pub fn add(&mut self, job: Job) {
        // A list that is drawn again brings its own controls again.
        let is_drawn_again = job.parent.as_ref().is_some_and(|(parent, _)| parent.kind == Kind::Button)
            && self.met.contains(&Job { parent: None, widget: job.widget.clone() }.component());
        if !is_drawn_again && self.met.insert(job.component()) {
            self.waiting.push(job);
        }
    }

    pub fn is_done(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn next(&mut self) -> Option<Job> {
        let place = (0..self.waiting.len()).min_by_key(|place| self.waiting[*place].rank())?;
        Some(self.waiting.remove(place))
    }

    pub fn put_back(&mut self, job: Job) {
        self.waiting.insert(0, job);
    }

    pub fn miss(&mut self, widget: &Widget, obstacle: Obstacle) {
        self.missed.push((obstacle, widget.clone()));
    }

    pub fn give_up(&mut self, obstacle: &Obstacle) {
        self.missed.extend(self.waiting.drain(..).map(|job| (obstacle.clone(), job.widget)));
    }

    /// One for each obstacle.
    pub fn gaps(mut self, is_audit: bool) -> Vec<Gap> {
        let mut gaps = Vec::new();
        while let Some((obstacle, _)) = self.missed.first().cloned() {
            let widgets: Vec<_> =
                self.missed.extract_if(.., |(other, _)| *other == obstacle).map(|(_, widget)| widget).collect();
            let mut names: Vec<_> =
                widgets.iter().take(MAX_NAMED).map(|widget| format!("\"{}\"", widget.label)).collect();
            names.extend((widgets.len() > MAX_NAMED).then(|| format!("and {} more", widgets.len() - MAX_NAMED)));
            let mut gap = GapKind::Unexplored.because(format!("{} {}.", obstacle.sentence(), names.join(", ")));
            if let [only] = &widgets[..] {
                gap = gap.within(&only.selector);
            }
            let is_read = is_audit && widgets.iter().all(|widget| widget.has_content);
            gaps.push(if is_read { gap.in_rules(NEED_SIGHT) } else { gap });
        }
        gaps
    }
}
