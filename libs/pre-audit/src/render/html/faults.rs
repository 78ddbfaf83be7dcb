//! Each kind of fault, with every element that has it.

use a11yfarm_rgaa::Locale;
use a11yfarm_rgaa::judge::Item;
use maud::{Markup, html};

use super::{label, measures, picture};
use crate::{PreAudit, facts, pre_audit::FaultGroup, sync::wording, words};

/// Of one fault on one page. The elements after them are told in words.
const MAX_PICTURES: usize = 3;

pub fn anchor(group: &FaultGroup) -> String {
    format!("fault-{}", words::short_hash(format!("{} {}", group.first().test, group.first().check), 8))
}

pub fn faults(audit: &PreAudit, locale: Locale) -> Markup {
    let groups = audit.fault_groups();
    let on_pages = groups.iter().flat_map(|group| &group.pages);
    let wanted = on_pages.flat_map(|(number, fault)| {
        fault.elements.iter().take(MAX_PICTURES).filter_map(move |item| Some((number - 1, item.rect?)))
    });
    let crops = audit.pictures.crops(wanted);
    let element = |number: usize, item: &Item| {
        let place = words::capitalised(&facts::place(item, true, locale));
        html! { li {
            p { bdi { (place) } }
            @if let Some(jpeg) = item.rect.and_then(|rect| crops.get(number - 1, rect)) { (picture(jpeg, &place)) }
            (measures(facts::measured(item, locale)))
            @if !item.selector.is_empty() { p { code { (words::selector(&item.selector)) } } }
            @if !item.html.is_empty() { pre { code { (item.html) } } }
        } }
    };
    html! {
        @if groups.is_empty() {
            p { (locale.pick(
                "Aucune non-conformité n’a été établie. Les critères non testés peuvent en cacher.",
                "No fault was established. The untested criteria may hide some.",
            )) }
        }
        @for group in &groups {
            @let fault = group.first();
            article.card id=(anchor(group)) {
                h3 { (fault.title.get(locale)) }
                p.quiet {
                    span class={ "badge " (words::impact(group.impact(), Locale::En)) } { (words::impact(group.impact(), locale)) }
                    @if group.is_quick_win() { " " span.badge.C { (locale.pick("gain rapide", "quick win")) } }
                    " " (group.reference(locale)) ", " (words::counted(group.page_numbers().len(), "page", "page", locale))
                }
                @if let Some(problem) = wording::problem(fault, locale).filter(|it| *it != fault.title.get(locale)) { p.written { (problem) } }
                @if !fault.fix.fr.is_empty() {
                    p { strong { (locale.pick("Correction", "Fix")) (words::colon(locale)) } " " (fault.fix.get(locale)) }
                }
                @for (index, (number, fault)) in group.pages.iter().enumerate() {
                    @let name = label(*number, &audit.pages[number - 1]);
                    @let count = fault.elements.len() + fault.omitted;
                    @if count == 0 { p { (name) } } @else {
                        details open[index == 0 && count <= 3] {
                            summary { (name) ", " (words::counted(count, "élément", "element", locale)) }
                            ul.items { @for item in &fault.elements { (element(*number, item)) } }
                            @if fault.omitted > 0 { p.quiet { (words::and_more(fault.omitted, locale)) } }
                        }
                    }
                }
            }
        }
    }
}
