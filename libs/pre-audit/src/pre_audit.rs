//! The verdicts on a sample of pages.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use a11yfarm_proto::Exemption;
use a11yfarm_rgaa::judge::{Fault, PageAudit};
use a11yfarm_rgaa::{AuditType, CriterionId, Impact, Locale, Status, catalogue, rate};
use chrono::{SecondsFormat, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Pictures;

/// Of the JSON report.
pub const VERSION: u32 = 1;

#[derive(Clone)]
pub struct PreAudit {
    pub audit_type: AuditType,
    /// In RFC 3339 form.
    pub date: String,
    pub pages: Vec<PageAudit>,
    pub unscanned: Vec<Unscanned>,
    pub messages: Vec<String>,
    /// The version of each program that measured the pages, such as `axe-core` or `Chromium`.
    pub versions: BTreeMap<String, String>,
    /// What was kept out of the verdicts.
    pub exempt: Vec<Exemption>,
    pub pictures: Arc<Pictures>,
}

/// A page that could not be scanned.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Unscanned {
    pub name: String,
    pub url: String,
    pub code: String,
    pub message: String,
}

/// How many criteria have each status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub compliant: usize,
    pub not_compliant: usize,
    pub not_applicable: usize,
    pub not_tested: usize,
}

impl Counts {
    pub fn of<'a>(pages: impl IntoIterator<Item = &'a PageAudit>) -> Self {
        let mut counts = Self::default();
        for verdict in pages.into_iter().flat_map(|page| &page.criteria) {
            *match verdict.status {
                Status::Compliant => &mut counts.compliant,
                Status::NotCompliant => &mut counts.not_compliant,
                Status::NotApplicable => &mut counts.not_applicable,
                Status::NotTested => &mut counts.not_tested,
            } += 1;
        }
        counts
    }

    pub fn get(&self, status: Status) -> usize {
        match status {
            Status::Compliant => self.compliant,
            Status::NotCompliant => self.not_compliant,
            Status::NotApplicable => self.not_applicable,
            Status::NotTested => self.not_tested,
        }
    }

    pub fn settled(&self) -> usize {
        self.compliant + self.not_compliant + self.not_applicable
    }
}

/// One kind of fault, wherever it occurs.
pub(crate) struct FaultGroup<'a> {
    pub criterion: CriterionId,
    /// By page number. Never empty.
    pub pages: Vec<(usize, &'a Fault)>,
}

impl<'a> FaultGroup<'a> {
    pub fn first(&self) -> &'a Fault {
        self.pages[0].1
    }

    pub fn impact(&self) -> Impact {
        self.pages.iter().map(|(_, fault)| fault.impact).fold(Impact::Minor, Impact::max)
    }

    pub fn elements(&self) -> usize {
        self.pages.iter().map(|(_, fault)| fault.elements.len() + fault.omitted).sum()
    }

    pub fn is_quick_win(&self) -> bool {
        self.pages.iter().all(|(_, fault)| fault.is_quick_win)
    }

    /// Its test, or its criterion if an answer named no test.
    pub fn reference(&self, locale: Locale) -> String {
        let test = &self.first().test;
        let kind = if catalogue().test(test).is_some() { "Test" } else { locale.pick("Critère", "Criterion") };
        format!("{kind} {test}")
    }

    pub fn page_numbers(&self) -> Vec<usize> {
        let mut numbers: Vec<_> = self.pages.iter().map(|(number, _)| *number).collect();
        numbers.dedup();
        numbers
    }
}

impl PreAudit {
    /// Dated now.
    pub fn new(audit_type: AuditType, pages: Vec<PageAudit>, unscanned: Vec<Unscanned>) -> Self {
        let date = Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true);
        let (messages, versions, exempt, pictures) = Default::default();
        Self { audit_type, date, pages, unscanned, messages, versions, exempt, pictures }
    }

    pub fn counts(&self) -> Counts {
        Counts::of(&self.pages)
    }

    /// `None` while anything is untested: a rate over part of the criteria misleads.
    pub fn compliance_rate(&self) -> Option<u8> {
        let verdicts = self.pages.iter().flat_map(|page| &page.criteria).filter(|it| self.audit_type.includes(it.id));
        let expected = self.pages.len() * self.audit_type.criteria().len();
        let is_complete = expected > 0 && self.unscanned.is_empty() && self.counts().settled() == expected;
        is_complete.then(|| rate::of(verdicts.map(|verdict| (verdict.id, verdict.status))))
    }

    /// The pages with the numbers that people see, from 1.
    pub(crate) fn numbered(&self) -> impl Iterator<Item = (usize, &PageAudit)> {
        (1..).zip(&self.pages)
    }

    /// The worst first, then by criterion.
    pub(crate) fn fault_groups(&self) -> Vec<FaultGroup<'_>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (number, page) in self.numbered() {
            for verdict in &page.criteria {
                for fault in &verdict.faults {
                    groups.entry((verdict.id, &fault.test, &fault.check)).or_default().push((number, fault));
                }
            }
        }
        let mut groups: Vec<_> =
            groups.into_iter().map(|(key, pages)| FaultGroup { criterion: key.0, pages }).collect();
        groups.sort_by_key(|group| Reverse(group.impact()));
        groups
    }
}

/// What to call a page. The name may go to Ara, and the title of a private page may name its user.
pub fn page_name(page: &PageAudit) -> &str {
    let title = if page.logged_in { "" } else { page.title.trim() };
    [page.name.trim(), title].into_iter().find(|name| !name.is_empty()).unwrap_or(&page.url)
}
