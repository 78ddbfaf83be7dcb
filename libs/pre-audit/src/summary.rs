//! A pre-audit in a few kilobytes, for an agent.

use a11yfarm_rgaa::{AuditType, Impact, Locale};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Counts, PreAudit, Unscanned, pre_audit::page_name, words};

const MAX_FAULTS: usize = 20;
const MAX_NAME_CHARACTERS: usize = 100;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub audit_type: AuditType,
    pub date: String,
    /// Over all scanned pages.
    pub counts: Counts,
    /// Absent while anything is untested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compliance_rate: Option<u8>,
    pub pages: Vec<PageSummary>,
    pub unscanned: Vec<Unscanned>,
    /// The worst kinds of fault first.
    pub faults: Vec<FaultSummary>,
    /// How many more kinds there are than those listed.
    pub faults_omitted: usize,
    pub messages: Vec<String>,
    pub next: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PageSummary {
    pub number: usize,
    pub name: String,
    pub url: String,
    pub counts: Counts,
    /// What kept the scan from covering the whole page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FaultSummary {
    pub criterion: String,
    pub test: String,
    pub title: String,
    pub impact: Impact,
    pub elements: usize,
    /// By number.
    pub pages: Vec<usize>,
}

impl PreAudit {
    pub fn summary(&self, locale: Locale) -> Summary {
        let pages = self.numbered().map(|(number, page)| PageSummary {
            number,
            name: words::one_line(page_name(page), MAX_NAME_CHARACTERS),
            url: page.url.clone(),
            counts: Counts::of([page]),
            gaps: page.gaps.iter().map(|gap| gap.get(locale).to_owned()).collect(),
        });
        let groups = self.fault_groups();
        let faults = groups.iter().take(MAX_FAULTS).map(|group| FaultSummary {
            criterion: group.criterion.to_string(),
            test: group.first().test.clone(),
            title: group.first().title.get(locale).to_owned(),
            impact: group.impact(),
            elements: group.elements(),
            pages: group.page_numbers(),
        });
        Summary {
            audit_type: self.audit_type,
            date: self.date.clone(),
            counts: self.counts(),
            compliance_rate: self.compliance_rate(),
            pages: pages.collect(),
            unscanned: self.unscanned.clone(),
            faults: faults.collect(),
            faults_omitted: groups.len().saturating_sub(MAX_FAULTS),
            messages: self.messages.clone(),
            next: self.next_steps(locale),
        }
    }

    fn next_steps(&self, locale: Locale) -> String {
        let rescan = locale.pick(
            "Les pages de `unscanned` n’ont aucun verdict : corrigez la cause, puis relancez le pré-audit.",
            "The pages in `unscanned` have no verdicts: mend the cause, then run the pre-audit again.",
        );
        let judge = locale.pick(
            "Appelez list_open_questions avec by: \"sample\", puis answer_questions. Sans `explore`, les formulaires \
             n’ont pas été envoyés, ni les boutons qui ne déclarent rien actionnés.",
            "Call list_open_questions with by: \"sample\", then answer_questions. Without `explore`, no form was \
             submitted and no button that declares nothing was pressed.",
        );
        let rate = words::rate(self.compliance_rate(), locale);
        let steps = [(!self.unscanned.is_empty(), rescan), (self.counts().not_tested > 0, judge), (true, &rate)];
        steps.into_iter().filter_map(|(applies, step)| applies.then_some(step)).collect::<Vec<_>>().join(" ")
    }
}
