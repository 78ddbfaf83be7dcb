//! The rules under their headings, and the list of pages.

use a11yfarm_proto::{Issue, Locale};
use a11yfarm_rules::{advice, success_criterion};
use maud::{Markup, html};

use super::{
    view::{SECTIONS, View, title_of},
    wording::{ELEMENT, PAGE, impact_name, number},
};
use crate::{
    report::{Group, Standing},
    shell::link,
    words::{plain, web_link},
};

impl View<'_> {
    fn sections(&self) -> impl Iterator<Item = (Standing, usize)> {
        let findings = |standing| {
            self.groups.iter().filter(|(it, _)| *it == standing).map(|(_, group)| group.findings).sum::<usize>()
        };
        let sections = SECTIONS.map(|standing| (standing, findings(standing)));
        sections.into_iter().filter(|(standing, findings)| *standing == Standing::Open || *findings > 0)
    }

    fn heading(&self, standing: Standing) -> &'static str {
        let locale = self.locale;
        match standing {
            Standing::Open if self.report.summary.baseline.is_some() => {
                locale.pick("Nouvelles anomalies", "New findings")
            }
            Standing::Open => locale.pick("Anomalies", "Findings"),
            Standing::Review => locale.pick("À vérifier", "Needs review"),
            Standing::Known => locale.pick("Anomalies connues", "Known findings"),
            Standing::Fixed => locale.pick("Corrigées", "Fixed"),
            Standing::Waived => locale.pick("Dérogations", "Waived"),
        }
    }

    fn explanation(&self, standing: Standing) -> &'static str {
        let locale = self.locale;
        match standing {
            Standing::Open => locale.pick(
                "Les plus graves d’abord. Les répétitions d’un même composant sont regroupées.",
                "Worst first. The repeats of one component are grouped.",
            ),
            Standing::Review => locale.pick(
                "Les règles n’ont pas pu trancher\u{a0}: une personne doit vérifier. Ce ne sont pas des anomalies \
                 avérées.",
                "The rules could not decide: a person must look. These are not counted as findings.",
            ),
            Standing::Known => {
                locale.pick("Présentes dans la référence, et toujours là.", "In the baseline, and still there.")
            }
            Standing::Fixed => locale.pick(
                "Présentes dans la référence, recherchées de nouveau et disparues.",
                "In the baseline, looked for again and no longer found.",
            ),
            Standing::Waived => locale.pick("Acceptées, chacune avec son motif.", "Accepted, each with its reason."),
        }
    }

    pub fn contents(&self) -> Markup {
        let locale = self.locale;
        let sections = self.sections().map(|(standing, findings)| (id(standing), self.heading(standing), findings));
        let pages = ("pages", "Pages", self.report.summary.scanned);
        let unchecked = self.report.summary.baseline.filter(|changes| changes.unchecked > 0);
        let unchecked = unchecked.map(|changes| ("unchecked", self.unchecked_title(), changes.unchecked));
        let lists = self.lists().into_iter().map(|list| (list.id, list.title, list.length));
        html! {
            nav aria-label=(locale.pick("Sommaire", "Contents")) { ul {
                @for (id, title, count) in sections.chain(unchecked).chain([pages]).chain(lists) {
                    li { a href={ "#" (id) } { (title) " " span.tally data-tally=(id) { (number(count, locale)) } } }
                }
            } }
        }
    }

    pub fn findings(&self) -> Markup {
        let locale = self.locale;
        html! {
            noscript { p.caution { (locale.pick(
                "Les éléments, les captures et les filtres demandent JavaScript. Téléchargez ce fichier et ouvrez-le dans \
                 un navigateur.",
                "Elements, screenshots and filters need JavaScript. Download this file and open it in a browser.",
            )) } }
            p #printed .caution {}
            @for (standing, findings) in self.sections() {
                section data-standing=(id(standing)) aria-labelledby=(id(standing)) {
                    h2 id=(id(standing)) tabindex="-1" { (self.heading(standing)) }
                    @if findings == 0 {
                        p.card.empty {
                            @if self.is_whole() {
                                (locale.pick("Aucune sur les pages analysées.", "None on the pages that were scanned."))
                            } @else {
                                (locale.pick("Aucune dans ce qui a pu être mesuré.", "None in what could be measured."))
                            }
                        }
                    } @else {
                        p.quiet { (self.explanation(standing)) }
                        p.card.empty.unmatched hidden {
                            (locale.pick("Rien ici ne correspond aux filtres.", "Nothing here matches the filters."))
                        }
                    }
                    @for (_, group) in self.groups.iter().filter(|(it, _)| *it == standing) {
                        (self.rule(standing, group))
                    }
                }
            }
        }
    }

    fn rule(&self, standing: Standing, group: &Group) -> Markup {
        let (locale, rule) = (self.locale, &group.rule);
        let (tone, label) = match standing {
            Standing::Review => ("review", locale.pick("À vérifier", "Review")),
            Standing::Fixed => ("fixed", locale.pick("Corrigée", "Fixed")),
            _ => (rule.level().name(), impact_name(rule.level(), locale)),
        };
        let language = self
            .report
            .baseline_language
            .as_ref()
            .filter(|tag| standing == Standing::Fixed && Locale::of_tag(tag) != Some(locale));
        let language = language.map(|tag| tag.replace('_', "-"));
        html! {
            details class={ "rule card " (tone) } data-rule=(plain(&rule.rule)) data-impact=(rule.level().name()) {
                summary {
                    span.badge { (label) } " "
                    h3 lang=[language] { (title_of(rule)) } " "
                    span.reach {
                        code translate="no" { (plain(&rule.rule)) } " "
                        span.extent {
                            (ELEMENT.counted(group.faults.len(), locale))
                            (locale.pick(" sur ", " on ")) (PAGE.counted(group.pages, locale))
                        }
                    }
                }
                @if standing != Standing::Fixed { (self.guidance(standing, rule)) }
                ol.elements {}
                button.more type="button" hidden { (locale.pick("Afficher plus d’éléments", "Show more elements")) }
            }
        }
    }

    fn guidance(&self, standing: Standing, rule: &Issue) -> Markup {
        let locale = self.locale;
        html! {
            .guidance {
                @if let Some(advice) = advice(&rule.rule, locale) {
                    div { h4 { (locale.pick("Pourquoi c’est un problème", "Why it matters")) } p { (advice.problem) } }
                    div {
                        h4 {
                            @if standing == Standing::Review {
                                (locale.pick("Si le défaut est avéré", "If it is a fault"))
                            }
                            @else { (locale.pick("Comment corriger", "How to fix it")) }
                        }
                        p { (advice.steps) }
                    }
                } @else {
                    p { (plain(&rule.description)) }
                }
                ul.references {
                    @for number in rule.tags.iter().filter_map(|tag| success_criterion(tag)) { li { "WCAG " (number) } }
                    @if !rule.rgaa_tests.is_empty() { li { "RGAA " (plain(&rule.rgaa_tests.join(", "))) } }
                    @if rule.is_best_practice { li { (locale.pick("Bonne pratique", "Best practice")) } }
                    @if web_link(&rule.help_url).is_some() {
                        li {
                            (link(&rule.help_url, &format!("{} {}", locale.pick(
                                "En savoir plus sur",
                                "More on",
                            ), rule.rule)))
                        }
                    }
                }
            }
        }
    }

    pub fn pages(&self) -> Markup {
        let locale = self.locale;
        html! {
            section aria-labelledby="pages" {
                h2 #pages tabindex="-1" { "Pages" }
                p.quiet { (locale.pick(
                    "Les plus touchées d’abord. Choisissez une page pour ne voir que ses anomalies.",
                    "Worst first. Choose a page to see only its findings.",
                )) }
                .card {
                    ol #page-list .rows {}
                    button #more-pages .more type="button" hidden {
                        (locale.pick("Afficher plus de pages", "Show more pages"))
                    }
                }
            }
        }
    }
}

fn id(standing: Standing) -> &'static str {
    ["open", "known", "review", "waived", "fixed"][standing as usize]
}
