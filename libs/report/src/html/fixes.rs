//! The few fixes that remove the most findings.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::{
    view::{View, title_of},
    wording::{self, FINDING, PAGE, impact_name},
};
use crate::{
    Finding,
    matching::markup::colours,
    report::{Component, Group, Standing},
    words::{one_line, path, place_and_component},
};

const MAX_FIXES: usize = 5;

impl View<'_> {
    /// Among the new findings, if there is a baseline.
    pub fn first_fixes(&self) -> Markup {
        let locale = self.locale;
        let open = self.groups.iter().enumerate().filter(|(_, (standing, _))| *standing == Standing::Open);
        let mut fixes = Vec::new();
        for (number, (_, group)) in open {
            let best = group.components().into_iter().take(MAX_FIXES).enumerate();
            fixes.extend(best.map(|(rank, component)| ((number, rank), *group, component)));
        }
        let total: usize = self.report.groups(Standing::Open).map(|group| group.findings).sum();
        fixes.sort_by_key(|(_, group, component)| Reverse((component.findings, group.rule.level())));
        fixes.truncate(MAX_FIXES);
        let removed: usize = fixes.iter().map(|(.., component)| component.findings).sum();
        html! {
            @if !fixes.is_empty() {
                section #first-fixes aria-labelledby="first-fixes-title" {
                    h2 #first-fixes-title { (locale.pick("À corriger d’abord", "Fix these first")) }
                    p.quiet {
                        (locale.pick(
                            "Chacune est sans doute une seule modification. Ensemble, elles retirent ",
                            "Each is likely to be one change. Together they remove ",
                        ))
                        (FINDING.counted(removed, locale)) (locale.pick(" sur ", " of ")) (wording::number(total, locale)) "."
                    }
                    ol.card.rows { @for (at, group, component) in &fixes { (self.fix(*at, group, component)) } }
                }
            }
        }
    }

    fn fix(&self, (number, rank): (usize, usize), group: &Group, component: &Component) -> Markup {
        let (locale, impact) = (self.locale, group.rule.level());
        let subject = self.report.spool.get(component.first().sample).map(|sample: Finding| {
            let element = sample.location.as_ref().map_or_else(|| path(&sample.selector), place_and_component);
            let colours = colours(&sample.summary).join(locale.pick(" sur ", " on "));
            one_line(&if colours.is_empty() { element } else { format!("{colours} · {element}") }, 120)
        });
        html! {
            li {
                span class={ "badge " (impact.name()) } { (impact_name(impact, locale)) }
                div {
                    a href="#open" data-group=(number) data-component=(rank) {
                        (title_of(&group.rule)) " " code translate="no" { (subject.unwrap_or_default()) }
                    }
                }
                p.gain {
                    strong { (FINDING.counted(component.findings, locale)) }
                    (locale.pick(" sur ", " on ")) (PAGE.counted(component.pages().len(), locale))
                }
            }
        }
    }
}
