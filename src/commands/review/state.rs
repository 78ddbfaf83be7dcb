//! All that the review page shows. `page/types.d.ts` describes it for the page's scripts.

use std::collections::BTreeMap;

use a11yfarm_gateway::pre_audit::Judged;
use a11yfarm_pre_audit::{
    Counts, Unscanned, page_name,
    questionnaire::{Shown, Theme, ThemeWords},
    render::hosts,
};
use a11yfarm_proto::ViewKind;
use a11yfarm_rgaa::{CriterionId, Locale, Status, catalogue, credit, revision};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    site: String,
    rgaa: &'static str,
    credit: &'static str,
    ara: bool,
    can_undo: bool,
    compliance_rate: Option<u8>,
    counts: Counts,
    pages: Vec<Page>,
    unscanned: Vec<Unscanned>,
    criteria: Vec<Criterion>,
    themes: BTreeMap<&'static str, ThemeWords>,
    questions: Vec<Shown>,
}

#[derive(Serialize)]
struct Page {
    number: usize,
    name: String,
    url: String,
    views: Vec<ViewKind>,
    statuses: BTreeMap<CriterionId, Status>,
}

#[derive(Serialize)]
struct Criterion {
    id: CriterionId,
    title: &'static str,
    topic: String,
}

impl State {
    pub fn of(judged: &Judged, has_ara: bool, can_undo: bool, locale: Locale) -> Self {
        let (audit, progress) = (judged.whole(), judged.progress());
        let pages = audit.pages.iter().enumerate().map(|(index, page)| Page {
            number: index + 1,
            name: page_name(page).to_owned(),
            url: page.url.clone(),
            views: audit.pictures.views(index),
            statuses: page.criteria.iter().map(|verdict| (verdict.id, verdict.status)).collect(),
        });
        let criteria = CriterionId::all().filter(|id| audit.audit_type.includes(*id)).map(|id| {
            let topic = catalogue().topic_of(id);
            Criterion {
                id,
                title: id.criterion().title.get(locale),
                topic: format!("{}. {}", topic.number, topic.name.get(locale)),
            }
        });
        Self {
            site: hosts(&audit),
            rgaa: revision(),
            credit: credit(locale),
            ara: has_ara,
            can_undo,
            compliance_rate: audit.compliance_rate(),
            counts: audit.counts(),
            pages: pages.collect(),
            unscanned: audit.unscanned.clone(),
            criteria: criteria.collect(),
            themes: Theme::all().iter().map(|theme| (theme.key.as_str(), theme.words(locale))).collect(),
            questions: progress.questions().iter().map(|question| progress.show(question, locale)).collect(),
        }
    }
}
