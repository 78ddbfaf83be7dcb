//! The questions of the sample by theme, with their pictures and their answers.

use a11yfarm_rgaa::Locale;
use maud::{Markup, html};

use super::{measures, picture};
use crate::{
    Crops, PreAudit,
    questionnaire::{Shown, ShownElement, Theme},
    words,
};

/// Of one question. The elements after them are told in words.
const MAX_PICTURES: usize = 6;

pub fn questions(audit: &PreAudit, questions: &[Shown], locale: Locale) -> Markup {
    let wanted =
        questions.iter().flat_map(|question| question.elements.iter().filter_map(|it| it.picture).take(MAX_PICTURES));
    let crops = audit.pictures.crops(wanted);
    html! { @for theme in Theme::all() {
        @let own: Vec<_> = questions.iter().filter(|question| question.theme == theme.key).collect();
        @let open = own.iter().filter(|question| question.is_open).count();
        @if !own.is_empty() { details.card {
            summary {
                (theme.title.get(locale)) ", " (words::counted(own.len(), "question", "question", locale))
                (locale.pick(format!(", dont {open} sans réponse"), format!(", {open} unanswered")))
            }
            p { (theme.ask.get(locale)) }
            @if let Some(evidence) = &theme.evidence { p.quiet { (evidence.get(locale)) } }
            @for one in own { (question(audit, one, &crops, locale)) }
        } }
    } }
}

fn question(audit: &PreAudit, question: &Shown, crops: &Crops, locale: Locale) -> Markup {
    let Shown { id, about, pages, criteria, seldom, proposal, .. } = question;
    html! { article.question.unanswered[question.is_open] id={ "q-" (id) } {
        h3 { bdi { (about) } }
        p.quiet {
            (words::list(pages.iter().map(|page| format!("P{page}")))) " – "
            (locale.pick("critères ", "criteria ")) (words::list(criteria.iter().chain(seldom)))
        }
        @if question.is_open {
            p {
                strong { (locale.pick("Proposition", "Proposal")) (words::colon(locale)) } " "
                (words::status(proposal.verdict, locale)) ". " (proposal.grounds)
            }
            @for it in &question.views {
                @if let Some(jpeg) = audit.pictures.sheet(it.page - 1, it.view) {
                    (picture(&jpeg, &format!("P{}, {}", it.page, words::view(it.view, locale))))
                }
            }
        }
        ul.items { @for it in &question.elements { (element(it, crops, locale)) } }
    } }
}

fn element(element: &ShownElement, crops: &Crops, locale: Locale) -> Markup {
    html! { li {
        p { bdi { (words::capitalised(&element.what)) } }
        @if let Some(jpeg) = element.picture.and_then(|(page, rect)| crops.get(page, rect)) {
            (picture(jpeg, &locale.pick(format!("Capture de l’élément {}", element.n), format!("Screenshot of element {}", element.n))))
        }
        (measures(element.facts.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))))
        @for answer in &element.answers { p {
            span class={ "badge " (answer.verdict.short()) } { (words::status(answer.verdict, locale)) } " "
            (words::list(&answer.criteria)) (locale.pick(", selon ", ", says ")) (words::author(answer.by, locale)) ". "
            @if let Some(note) = &answer.note { span lang="fr" { (note) } }
        } }
    } }
}
