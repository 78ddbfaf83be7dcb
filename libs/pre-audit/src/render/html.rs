//! One file that needs no script and no network.

use std::collections::BTreeSet;

use a11yfarm_report::shell::{Shell, link, site};
use a11yfarm_rgaa::judge::{Item, PageAudit, Question, Verdict};
use a11yfarm_rgaa::{Criterion, Locale, Status, catalogue, credit};
use maud::{Markup, html};
use url::Url;

use super::parts::{programs, progress, status_on, subtitle, title};
use crate::{
    Counts, PreAudit,
    pre_audit::{FaultGroup, page_name},
    words,
};

/// For one fault or question on one page. The JSON report has the rest.
const MAX_ITEMS: usize = 25;
const MAX_MARKUP_CHARACTERS: usize = 500;

pub fn html(audit: &PreAudit, locale: Locale) -> String {
    let sections = [
        ("pages", locale.pick("Pages", "Pages"), pages(audit, locale)),
        ("grid", locale.pick("Critères par page", "Criteria by page"), grid(audit, locale)),
        ("faults", locale.pick("Non-conformités", "Faults"), faults(audit, locale)),
        ("questions", locale.pick("Questions ouvertes", "Open questions"), questions(audit, locale)),
        ("settled", locale.pick("Motifs des verdicts", "Reasons for the verdicts"), reasons(audit, locale)),
    ];
    let sections = &sections[..if audit.pages.is_empty() { 1 } else { sections.len() }];
    let urls = audit.pages.iter().map(|page| &page.url).chain(audit.unscanned.iter().map(|page| &page.url));
    let hosts: BTreeSet<_> = urls.filter_map(|url| Some(Url::parse(url).ok()?.host_str()?.to_owned())).collect();
    let shell = Shell {
        locale,
        title: (&title(locale), &site(&hosts)),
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
        p { (locale.pick(
            "Ce pré-audit est automatique et décrit chaque page dans l’état où elle a été analysée. Il ne remplace pas \
             un audit et ne peut pas fonder une déclaration d’accessibilité.",
            "This pre-audit is automatic, and describes each page in the state in which it was scanned. It does not \
             replace an audit and cannot support an accessibility statement.",
        )) }
        @for message in &audit.messages { p.caution { (message) } }
    }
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
                p.caution { (page.message) " (" code { (page.code) } ")" }
            } } }
        }
    }
}

fn grid(audit: &PreAudit, locale: Locale) -> Markup {
    let row = |criterion: &Criterion| {
        html! { tr {
            th scope="row" { strong { (criterion.id) } " " (criterion.title.get(locale)) }
            @for (number, page) in audit.numbered() {
                @let status = status_on(page, criterion.id);
                @let name = format!("{}, {}, P{number}, {}", status.short(), words::status(status, locale), criterion.id);
                td.status { a class=(status.short()) href={ "#p" (number) "-" (criterion.id) } aria-label=(name) { (status.short()) } }
            }
        } }
    };
    html! {
        @for topic in &catalogue().topics {
            @let criteria: Vec<_> = topic.criteria.iter().filter(|it| audit.audit_type.includes(it.id)).collect();
            @if !criteria.is_empty() {
                @let name = format!("{}. {}", topic.number, topic.name.get(locale));
                h3 { (name) }
                (scrolling(&name, html! {
                    thead { tr {
                        th scope="col" { (locale.pick("Critère", "Criterion")) }
                        @for (number, page) in audit.numbered() {
                            th.status scope="col" { abbr title=(page_name(page)) { "P" (number) } }
                        }
                    } }
                    tbody { @for criterion in criteria { (row(criterion)) } }
                }))
            }
        }
    }
}

fn items(items: &[Item], omitted: usize, locale: Locale) -> Markup {
    let fact_name = |key| locale.pick(words::fact_in_french(key).unwrap_or(key), key);
    let more = omitted + items.len().saturating_sub(MAX_ITEMS);
    html! {
        @if !items.is_empty() {
            ul.items { @for item in items.iter().take(MAX_ITEMS) { li {
                @if !item.selector.is_empty() { p { code { (words::selector(&item.selector)) } } }
                @if !item.html.is_empty() { pre { code { (words::one_line(&item.html, MAX_MARKUP_CHARACTERS)) } } }
                @if !item.facts.is_empty() {
                    dl.measures { @for (key, value) in &item.facts { dt { (fact_name(key)) } dd { bdi { (value) } } } }
                }
            } } }
        }
        @if more > 0 { p.quiet { (words::and_more(more, locale)) } }
    }
}

fn anchor(group: &FaultGroup) -> String {
    format!("fault-{}", words::short_hash(format!("{} {}", group.first().test, group.first().check), 8))
}

fn faults(audit: &PreAudit, locale: Locale) -> Markup {
    let groups = audit.fault_groups();
    html! {
        @if groups.is_empty() {
            p { (locale.pick(
                "Aucune non-conformité n’a été établie par la mesure. Les critères non testés peuvent en cacher.",
                "Measurement proved no fault. The untested criteria may hide some.",
            )) }
        }
        @for group in &groups {
            @let fault = group.first();
            article.card id=(anchor(group)) {
                h3 { (fault.title.get(locale)) }
                p.quiet {
                    span class={ "badge " (words::impact(group.impact(), Locale::En)) } { (words::impact(group.impact(), locale)) }
                    " Test " (fault.test) ", " (words::counted(group.page_numbers().len(), "page", "page", locale))
                }
                p { strong { (locale.pick("Correction", "Fix")) (words::colon(locale)) } " " (fault.fix.get(locale)) }
                @for (index, (number, fault)) in group.pages.iter().enumerate() {
                    @let name = label(*number, &audit.pages[number - 1]);
                    @let count = fault.elements.len() + fault.omitted;
                    @if count == 0 { p { (name) } } @else {
                        details open[index == 0 && count <= 3] {
                            summary { (name) ", " (words::counted(count, "élément", "element", locale)) }
                            (items(&fault.elements, fault.omitted, locale))
                        }
                    }
                }
            }
        }
    }
}

fn question(question: &Question, locale: Locale) -> Markup {
    html! { li {
        p {
            strong { (question.test) } " " (question.question.get(locale))
            @if question.suspected { " " (suspicion(locale)) }
        }
        @if let Some(test) = &question.same_material_as {
            p.quiet { (locale.pick("Mêmes pièces que pour le test ", "Same material as for test ")) (test) "." }
        }
        (items(&question.material, question.omitted, locale))
    } }
}

fn suspicion(locale: Locale) -> Markup {
    html! { span.badge.major { (locale.pick("défaut soupçonné", "fault suspected")) } }
}

fn open_criterion(number: usize, verdict: &Verdict, locale: Locale) -> Markup {
    let criterion = verdict.id.criterion();
    html! { details.criterion {
        summary {
            strong { (verdict.id) } " " (criterion.title.get(locale))
            @if verdict.questions.iter().any(|question| question.suspected) { " " (suspicion(locale)) }
        }
        // On the content, so that a link from the grid unfolds it.
        p id=[(verdict.status == Status::NotTested).then(|| format!("p{number}-{}", verdict.id))] { (verdict.reason.get(locale)) }
        @for kind in &criterion.evidence { p.quiet { (kind.advice(locale)) } }
        @if !verdict.questions.is_empty() { ul.questions { @for it in &verdict.questions { (question(it, locale)) } } }
    } }
}

fn questions(audit: &PreAudit, locale: Locale) -> Markup {
    html! { @for (number, page) in audit.numbered() {
        @let open: Vec<_> = page.criteria.iter().filter(|it| it.status == Status::NotTested || !it.questions.is_empty()).collect();
        details.card {
            summary { (label(number, page)) ", " (words::counted(open.len(), "point", "point", locale)) (locale.pick(" à juger", " to judge")) }
            @for verdict in open { (open_criterion(number, verdict, locale)) }
        }
    } }
}

fn reasons(audit: &PreAudit, locale: Locale) -> Markup {
    let groups = audit.fault_groups();
    html! { @for (number, page) in audit.numbered() {
        details.card {
            summary { (label(number, page)) ", " (words::counted(Counts::of([page]).settled(), "verdict", "verdict", locale)) }
            dl.reasons { @for verdict in page.criteria.iter().filter(|verdict| verdict.status != Status::NotTested) {
                div id={ "p" (number) "-" (verdict.id) } {
                    dt { strong { (verdict.id) } " " span class={ "badge " (verdict.status.short()) } { (words::status(verdict.status, locale)) } }
                    dd { (verdict.reason.get(locale)) }
                    @for group in groups.iter().filter(|it| it.criterion == verdict.id && it.page_numbers().contains(&number)) {
                        dd { a href={ "#" (anchor(group)) } { (group.first().title.get(locale)) } }
                    }
                }
            } }
        }
    } }
}
