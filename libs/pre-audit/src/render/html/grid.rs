//! The grid, and each criterion's detail. A cell leads to its line of the detail, which leads back to its row.

use a11yfarm_rgaa::judge::Verdict;
use a11yfarm_rgaa::{Criterion, CriterionId, Locale, Status, catalogue};
use maud::{Markup, html};

use super::{faults::anchor, label, scrolling};
use crate::{PreAudit, page_name, pre_audit::FaultGroup, questionnaire::Shown, render::parts::status_on, words};

/// As many as a printed page takes. Further pages go in further tables.
const MAX_COLUMNS: usize = 12;
const MAX_QUESTION_LINKS: usize = 3;

fn row_id(id: CriterionId, page_number: usize) -> String {
    format!("row-{id}-{}", (page_number - 1) / MAX_COLUMNS)
}

pub fn grid(audit: &PreAudit, locale: Locale) -> Markup {
    let pages: Vec<_> = audit.numbered().collect();
    html! {
        @for topic in &catalogue().topics {
            @let criteria: Vec<&Criterion> = topic.criteria.iter().filter(|it| audit.audit_type.includes(it.id)).collect();
            @let name = format!("{}. {}", topic.number, topic.name.get(locale));
            @if !criteria.is_empty() { h3 { (name) } }
            @for pages in pages.chunks(MAX_COLUMNS).filter(|_| !criteria.is_empty()) {
                (scrolling(&format!("{name}, P{}–P{}", pages[0].0, pages[pages.len() - 1].0), html! {
                    thead { tr {
                        th scope="col" { (locale.pick("Critère", "Criterion")) }
                        @for (number, page) in pages { th.status scope="col" { abbr title=(page_name(page)) { "P" (number) } } }
                    } }
                    tbody { @for criterion in &criteria { tr id=(row_id(criterion.id, pages[0].0)) {
                        th scope="row" { strong { (criterion.id) } " " (criterion.title.get(locale)) }
                        @for (number, page) in pages {
                            @let status = status_on(page, criterion.id);
                            @let name = format!("{}, {}, P{number}, {}", status.short(), words::status(status, locale), criterion.id);
                            td.status { a class=(status.short()) href={ "#p" (number) "-" (criterion.id) } aria-label=(name) { (status.short()) } }
                        }
                    } } }
                }))
            }
        }
    }
}

pub fn details(audit: &PreAudit, questions: &[Shown], locale: Locale) -> Markup {
    let groups = audit.fault_groups();
    let mut criteria = audit.audit_type.criteria();
    criteria.sort();
    html! { @for id in criteria {
        details.card {
            summary { (id) " " (id.criterion().title.get(locale)) }
            dl.reasons { @for (number, page) in audit.numbered() {
                @for verdict in page.criteria.iter().filter(|verdict| verdict.id == id) {
                    // On the content, so that a link from the grid unfolds it.
                    div id={ "p" (number) "-" (id) } {
                        dt { (id) ", " (label(number, page)) " " span class={ "badge " (verdict.status.short()) } { (words::status(verdict.status, locale)) } }
                        (grounds(number, verdict, &groups, questions, locale))
                    }
                }
            } }
        }
    } }
}

fn grounds(number: usize, verdict: &Verdict, groups: &[FaultGroup], questions: &[Shown], locale: Locale) -> Markup {
    let id = verdict.id;
    let bears = |it: &&Shown| {
        it.is_open && it.pages.contains(&number) && it.criteria.iter().chain(&it.seldom).any(|own| *own == id)
    };
    let open: Vec<_> = questions.iter().filter(bears).filter(|_| verdict.status == Status::NotTested).collect();
    html! {
        dd { (verdict.reason.get(locale)) }
        @for group in groups.iter().filter(|it| it.criterion == id && it.page_numbers().contains(&number)) {
            dd { a href={ "#" (anchor(group)) } { (group.first().title.get(locale)) } }
        }
        @for question in open.iter().take(MAX_QUESTION_LINKS) {
            dd { a href={ "#q-" (question.id) } { (locale.pick("Question", "Question")) (words::colon(locale)) " " bdi { (question.about) } } }
        }
        @if open.len() > MAX_QUESTION_LINKS {
            dd { a href={ "#q-" (open[MAX_QUESTION_LINKS].id) } { (locale.pick("Questions suivantes sur ", "Further questions on ")) (id) } }
        }
        dd.back { a href={ "#" (row_id(id, number)) } { (locale.pick("Retour à la grille, critère ", "Back to the grid, criterion ")) (id) } }
    }
}
