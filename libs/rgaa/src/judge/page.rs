//! All that the judge knows of one page.

use std::sync::Arc;

use a11yfarm_proto::{AnalyzeResponse, Subject};

use super::{findings::Findings, gaps::Gaps, inventory::Inventory};
use crate::Evidence;

pub struct Scanned {
    /// The page's name in the sample.
    pub name: String,
    /// The address that was asked for, which is the one that Ara knows the page by.
    pub url: String,
    pub analysis: AnalyzeResponse,
}

pub struct Page<'a> {
    pub scanned: &'a Scanned,
    pub inventory: Arc<Inventory>,
    pub findings: Findings<'a>,
    pub gaps: Gaps,
    /// Judgement is never among them: nobody has read the page.
    pub gathered: Vec<Evidence>,
}

impl<'a> Page<'a> {
    pub fn read(scanned: &'a Scanned) -> Self {
        let analysis = &scanned.analysis;
        let inventory = Arc::new(Inventory::of(analysis.observed.as_ref().map_or(&[], |observed| &observed.frames)));
        if !inventory.has(Subject::TopHtml) {
            // Around an image or a PDF file, the markup is the browser's.
            let (inventory, findings, gathered) = Default::default();
            return Self { scanned, inventory, findings, gaps: Gaps::NoDocument, gathered };
        }
        let evidence = [
            (Evidence::Keyboard, inventory.get(Subject::TabOrder).is_some()),
            (Evidence::Rendering, true),
            (Evidence::AssistiveTechnology, inventory.has(Subject::AccessibilityTree)),
        ];
        let gathered = evidence.into_iter().filter_map(|(kind, is_gathered)| is_gathered.then_some(kind)).collect();
        Self { scanned, findings: Findings::of(analysis), gaps: Gaps::of(analysis, &inventory), inventory, gathered }
    }
}
