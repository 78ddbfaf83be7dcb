//! A report as its HTML orders it. Each part of the page adds its methods.

use a11yfarm_proto::Locale;

use crate::{
    Report,
    report::{Group, Standing},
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
}
