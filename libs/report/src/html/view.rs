//! A report as its HTML orders it. Each part of the page adds its methods.

use a11yfarm_proto::{Issue, Locale};

use maud::{Markup, Render, html};
use serde::Serialize;

use crate::french;
use crate::{
    Report,
    report::{Group, Standing},
    words::plain,
};

pub const SECTIONS: [Standing; 5] =
    [Standing::Open, Standing::Review, Standing::Known, Standing::Fixed, Standing::Waived];

pub struct View<'a> {
    pub report: &'a Report,
    pub locale: Locale,
    /// In the order of the document, which is also that of the data.
    pub groups: Vec<(Standing, &'a Group)>,
}

impl<'a> View<'a> {
    pub fn new(report: &'a Report) -> Self {
        let groups = SECTIONS.into_iter().flat_map(|standing| report.groups(standing).map(move |it| (standing, it)));
        Self { report, locale: Locale::or_english(report.summary.options.locale.as_deref()), groups: groups.collect() }
    }

    /// Whether each page was the one asked for, and was measured whole.
    pub fn is_whole(&self) -> bool {
        let summary = &self.report.summary;
        !summary.partial && summary.failed + summary.with_gaps + self.redirected() == 0
    }

    pub fn redirected(&self) -> usize {
        self.report.pages.iter().filter(|line| line.error.is_none() && line.redirect.is_some()).count()
    }

    /// A note, a gap or an error of the scan.
    pub fn message(&self, english: &str) -> Message {
        match (self.locale == Locale::Fr).then(|| french(english)).flatten() {
            Some(text) => Message { text: plain(&text), lang: Locale::Fr },
            None => Message { text: plain(english), lang: Locale::En },
        }
    }
}

/// What a rule asks for, in words.
pub fn title_of(rule: &Issue) -> String {
    plain(if rule.help_text.trim().is_empty() { &rule.rule } else { &rule.help_text })
}

#[derive(Serialize)]
pub struct Message {
    text: String,
    lang: Locale,
}

impl Render for Message {
    fn render(&self) -> Markup {
        html! { span lang=(self.lang.as_str()) { (self.text) } }
    }
}
