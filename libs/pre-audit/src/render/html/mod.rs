//! One file that needs no script and no network.

mod faults;
mod grid;
mod questions;

use a11yfarm_report::shell::{Shell, link};
use a11yfarm_rgaa::judge::PageAudit;
use a11yfarm_rgaa::{Locale, Status, credit};
use base64::{Engine, prelude::BASE64_STANDARD};
use maud::{Markup, html};

use super::parts::{hosts, programs, progress, subtitle, title};
use crate::{Counts, PreAudit, page_name, questionnaire::Progress, words};

pub fn html(audit: &PreAudit, answers: &Progress, locale: Locale) -> String {
    let shown: Vec<_> = answers.questions().iter().map(|question| answers.show(question, locale)).collect();
    let sections = [
        ("pages", locale.pick("Pages", "Pages"), pages(audit, locale)),
        ("grid", locale.pick("Critères par page", "Criteria by page"), grid::grid(audit, locale)),
        ("faults", locale.pick("Non-conformités", "Faults"), faults::faults(audit, locale)),
        (
            "questions",
            locale.pick("Questions et réponses", "Questions and answers"),
            questions::questions(audit, &shown, locale),
        ),
        ("settled", locale.pick("Détail des critères", "Criteria in detail"), grid::details(audit, &shown, locale)),
    ];
    let sections = &sections[..if audit.pages.is_empty() { 1 } else { sections.len() }];
    let shell = Shell {
        locale,
        title: (&title(locale), &hosts(audit)),
        facts: html! { li { (subtitle(audit, locale)) } },
        skip_to: ("pages", locale.pick("Aller aux pages", "Skip to the pages")),
        footer: html! { p { (credit(locale)) } p { (programs(audit)) } },
        style: include_str!("report.css"),
        script: None,
    };
    let main = html! {
        .overview.card { (overview(audit, locale)) }
        nav aria-label=(locale.pick("Sommaire", "Contents")) {
            ul { @for (id, name, _) in sections { li { a href={ "#" (id) } { (name) } } } }
        }
        @for (id, name, content) in sections { section { h2 id=(id) { (name) } (content) } }
    };
    shell.start(main) + &shell.end()
}

fn picture(jpeg: &[u8], alternative: &str) -> Markup {
    html! { img.shot src={ "data:image/jpeg;base64," (BASE64_STANDARD.encode(jpeg)) } alt=(alternative) loading="lazy"; }
}

/// Each name with its value.
fn measures<'a, 'b>(facts: impl IntoIterator<Item = (&'a str, &'b str)>) -> Markup {
    let facts: Vec<_> = facts.into_iter().collect();
    html! { @if !facts.is_empty() { dl.measures { @for (name, value) in facts { dt { (name) } dd translate="no" { bdi { (value) } } } } } }
}

fn overview(audit: &PreAudit, locale: Locale) -> Markup {
    let counts = audit.counts();
    html! {
        dl.totals {
            @for status in Status::ALL {
                div class=(status.short()) {
                    dt { (words::status(status, locale)) " (" (status.short()) ")" }
                    dd { (counts.get(status)) }
                }
            }
        }
        p { (progress(audit, locale)) }
        @if counts.not_tested > 0 { p { (locale.pick(
            "Ce pré-audit décrit chaque page dans l’état où elle a été analysée. Tant qu’il reste des questions, il ne \
             peut pas fonder une déclaration d’accessibilité.",
            "This pre-audit describes each page in the state in which it was scanned. While questions are left, it \
             cannot support an accessibility statement.",
        )) } }
    }
}

fn message(english: &str, locale: Locale) -> Markup {
    let (text, language) = words::message(english, locale);
    html! { span lang=(language.as_str()) { (text) } }
}

/// Wide tables scroll on their own, which the keyboard must be able to do too.
fn scrolling(label: &str, rows: Markup) -> Markup {
    html! { div.scroll.card role="region" aria-label=(label) tabindex="0" { table { caption.unseen { (label) } (rows) } } }
}

fn label(number: usize, page: &PageAudit) -> Markup {
    html! { "P" (number) " " bdi { (page_name(page)) } }
}

fn pages(audit: &PreAudit, locale: Locale) -> Markup {
    let rows = html! {
        thead { tr {
            th scope="col" { "Page" }
            @for status in Status::ALL { th.count scope="col" { (words::status(status, locale)) } }
        } }
        tbody { @for (number, page) in audit.numbered() { tr {
            th scope="row" {
                strong { (label(number, page)) }
                p.address { (link(&page.url, &page.url)) }
                @for gap in &page.gaps { p.caution { (gap.get(locale)) } }
            }
            @let counts = Counts::of([page]);
            @for status in Status::ALL { td.count { (counts.get(status)) } }
        } } }
    };
    html! {
        @if !audit.pages.is_empty() { (scrolling(locale.pick("Résultats de chaque page", "Results of each page"), rows)) }
        @if !audit.unscanned.is_empty() {
            h3 { (locale.pick("Pages non analysées", "Pages that could not be scanned")) }
            ul { @for page in &audit.unscanned { li {
                strong { bdi { (page.name) } }
                p.address { (link(&page.url, &page.url)) }
                p.caution { (message(&page.message, locale)) " (" code { (page.code) } ")" }
            } } }
        }
        @if !audit.exempt.is_empty() {
            h3 { (locale.pick("Contenus tenus hors de l’audit", "Content kept out of the audit")) }
            ul { @for it in &audit.exempt { li {
                strong { bdi { (it.name) } } " ("
                (if it.derogated() { locale.pick("dérogation", "derogation") } else { locale.pick("exemption", "exemption") }) ") "
                bdi { (it.reason()) }
            } } }
        }
        @if !audit.messages.is_empty() { details.card {
            summary { (words::counted(audit.messages.len(), "note", "note", locale)) (locale.pick(" de l’analyse", " of the scan")) }
            ul { @for english in &audit.messages { li { (message(english, locale)) } } }
        } }
    }
}
