//! The filters, the rules under their headings, and the templates that the script fills.

use std::collections::BTreeSet;

use a11yfarm_rules::advice;
use maud::{Markup, html};

use super::{SECTIONS, View, link};
use crate::{
    Impact, Issue,
    report::{Group, Standing},
    words::{plain, web_link},
};

impl View<'_> {
    pub fn filters(&self) -> Markup {
        let voice = self.voice;
        let rules: BTreeSet<_> = self.groups.iter().map(|(_, group)| plain(&group.rule.rule)).collect();
        html! {
            form #filters .card role="search" aria-labelledby="filters-title" autocomplete="off" hidden {
                h2 #filters-title { (voice.say("Filter", "Filtrer")) }
                fieldset {
                    legend { "Impact" }
                    @for impact in Impact::WORST_FIRST {
                        label class=(impact.name()) {
                            input type="checkbox" name="impact" value=(impact.name()) checked;
                            (voice.impact(impact))
                        }
                    }
                }
                label for="rule" { (voice.say("Rule", "Règle")) }
                select #rule {
                    option value="" { (voice.say("All rules", "Toutes les règles")) }
                    @for rule in rules { option translate="no" { (rule) } }
                }
                label for="page" { "Page" }
                input #page type="search" list="suggestions" spellcheck="false" aria-describedby="page-hint";
                datalist #suggestions {}
                p #page-hint .quiet {
                    (voice.say("A path, or part of a path or title", "Un chemin, ou une partie du chemin ou du titre"))
                }
                p #status role="status" {}
                button type="reset" { (voice.say("Clear the filters", "Effacer les filtres")) }
            }
        }
    }

    fn sections(&self) -> impl Iterator<Item = (Standing, usize)> {
        let findings = |standing| {
            self.groups.iter().filter(|(it, _)| *it == standing).map(|(_, group)| group.findings).sum::<usize>()
        };
        let sections = SECTIONS.map(|standing| (standing, findings(standing)));
        sections.into_iter().filter(|(standing, findings)| *standing == Standing::Open || *findings > 0)
    }

    fn heading(&self, standing: Standing) -> &'static str {
        let voice = self.voice;
        match standing {
            Standing::Open if self.report.summary.baseline.is_some() => {
                voice.say("New findings", "Nouvelles anomalies")
            }
            Standing::Open => voice.say("Findings", "Anomalies"),
            Standing::Review => voice.say("Needs review", "À vérifier"),
            Standing::Known => voice.say("Known findings", "Anomalies connues"),
            Standing::Fixed => voice.say("Fixed", "Corrigées"),
            Standing::Waived => voice.say("Waived", "Dérogations"),
        }
    }

    fn explanation(&self, standing: Standing) -> &'static str {
        let voice = self.voice;
        match standing {
            Standing::Open => voice.say(
                "Worst first. An element that several pages share is shown once.",
                "Les plus graves d’abord. Un élément commun à plusieurs pages n’apparaît qu’une fois.",
            ),
            Standing::Review => voice.say(
                "The rules could not decide: a person must look. These are not counted as findings.",
                "Les règles n’ont pas pu trancher\u{a0}: une personne doit vérifier. Ce ne sont pas des anomalies \
                 avérées.",
            ),
            Standing::Known => {
                voice.say("In the baseline, and still there.", "Présentes dans la référence, et toujours là.")
            }
            Standing::Fixed => voice.say(
                "In the baseline, looked for again and no longer found.",
                "Présentes dans la référence, recherchées de nouveau et disparues.",
            ),
            Standing::Waived => voice.say(
                "Accepted in the settings file, each with its reason.",
                "Acceptées dans le fichier de réglages, chacune avec son motif.",
            ),
        }
    }

    pub fn contents(&self) -> Markup {
        let voice = self.voice;
        let sections = self.sections().map(|(standing, findings)| (id(standing), self.heading(standing), findings));
        let pages = ("pages", "Pages", self.report.summary.scanned);
        let lists = self.lists().into_iter().map(|list| (list.id, list.title, list.length));
        html! {
            nav aria-label=(voice.say("Contents", "Sommaire")) { ul {
                @for (id, title, count) in sections.chain([pages]).chain(lists) {
                    li { a href={ "#" (id) } { (title) " " span.tally data-tally=(id) { (voice.number(count)) } } }
                }
            } }
        }
    }

    pub fn findings(&self) -> Markup {
        let voice = self.voice;
        html! {
            noscript { p.gaps { (voice.say(
                "Elements, screenshots and filters need JavaScript. Download this file and open it in a browser.",
                "Les éléments, les captures et les filtres demandent JavaScript. Téléchargez ce fichier et ouvrez-le dans \
                 un navigateur.",
            )) } }
            @for (standing, findings) in self.sections() {
                section data-standing=(id(standing)) aria-labelledby=(id(standing)) {
                    h2 id=(id(standing)) tabindex="-1" { (self.heading(standing)) }
                    @if findings == 0 {
                        p.card.empty {
                            (voice.say("None on the pages that were scanned.", "Aucune sur les pages analysées."))
                        }
                    } @else {
                        p.quiet { (self.explanation(standing)) }
                        p.card.empty.unmatched hidden {
                            (voice.say("Nothing here matches the filters.", "Rien ici ne correspond aux filtres."))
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
        let (voice, rule) = (self.voice, &group.rule);
        let (tone, label) = match standing {
            Standing::Review => ("review", voice.say("Review", "À vérifier")),
            Standing::Fixed => ("fixed", voice.say("Fixed", "Corrigée")),
            _ => (rule.level().name(), voice.impact(rule.level())),
        };
        let title = if rule.help_text.trim().is_empty() { &rule.rule } else { &rule.help_text };
        html! {
            details class={ "rule card " (tone) } data-rule=(plain(&rule.rule)) data-impact=(rule.level().name()) {
                summary {
                    span.badge { (label) } " "
                    h3 { (plain(title)) } " "
                    span.reach {
                        code translate="no" { (plain(&rule.rule)) } " "
                        span.extent {
                            (voice.count(group.faults.len(), voice.element()))
                            (voice.say(" on ", " sur ")) (voice.count(group.pages, voice.page()))
                        }
                    }
                }
                @if standing != Standing::Fixed { (self.guidance(standing, rule)) }
                ol.elements {}
                button.more type="button" hidden { (voice.say("Show more elements", "Afficher plus d’éléments")) }
            }
        }
    }

    fn guidance(&self, standing: Standing, rule: &Issue) -> Markup {
        let voice = self.voice;
        html! {
            .guidance {
                @if let Some(advice) = advice(&rule.rule, voice.0) {
                    div { h4 { (voice.say("Why it matters", "Pourquoi c’est un problème")) } p { (advice.problem) } }
                    div {
                        h4 {
                            @if standing == Standing::Review {
                                (voice.say("If it is a fault", "Si le défaut est avéré"))
                            }
                            @else { (voice.say("How to fix it", "Comment corriger")) }
                        }
                        p { (advice.steps) }
                    }
                } @else {
                    p { (plain(&rule.description)) }
                }
                ul.references {
                    @for criterion in rule.tags.iter().filter_map(|tag| criterion(tag)) { li { "WCAG " (criterion) } }
                    @if !rule.rgaa_tests.is_empty() { li { "RGAA " (plain(&rule.rgaa_tests.join(", "))) } }
                    @if rule.is_best_practice { li { (voice.say("Best practice", "Bonne pratique")) } }
                    @if web_link(&rule.help_url).is_some() {
                        li {
                            (link(&rule.help_url, &format!("{} {}", voice.say(
                                "More on",
                                "En savoir plus sur",
                            ), rule.rule)))
                        }
                    }
                }
            }
        }
    }

    pub fn pages(&self) -> Markup {
        let voice = self.voice;
        html! {
            section aria-labelledby="pages" {
                h2 #pages tabindex="-1" { "Pages" }
                p.quiet { (voice.say(
                    "Worst first. Choose a page to see only its findings.",
                    "Les plus touchées d’abord. Choisissez une page pour ne voir que ses anomalies.",
                )) }
                .card {
                    ol #page-list .rows {}
                    button #more-pages .more type="button" hidden {
                        (voice.say("Show more pages", "Afficher plus de pages"))
                    }
                }
            }
        }
    }

    pub fn templates(&self) -> Markup {
        let voice = self.voice;
        html! {
            template #element { li.element tabindex="-1" {
                .about {
                    h4 { code.selector translate="no" {} }
                    p.where {}
                    details.shared { summary {} ul {} }
                    p.reason { strong { (voice.say("Reason: ", "Motif\u{a0}: ")) } span {} }
                    .source { h5 { (voice.say("Markup", "Code")) } pre { code translate="no" {} } }
                    .fix { h5 { (voice.say("Suggested fix", "Correction proposée")) } pre { code translate="no" {} } }
                    details.wrong { summary { (voice.say("What the checks found", "Résultat des contrôles")) } div {} }
                    p.bare.quiet {
                        (voice.say(
                            "The JSON report has the details of this element.",
                            "Le rapport JSON donne le détail de cet élément.",
                        ))
                    }
                    p.fingerprint.quiet { (voice.say("Fingerprint ", "Empreinte ")) code translate="no" {} }
                }
                button.shot type="button" aria-haspopup="dialog" {
                    canvas aria-hidden="true" {}
                    span { (voice.say("See it on the page", "Voir dans la page")) }
                }
            } }
            template #page-row { li tabindex="-1" {
                div { button type="button" translate="no" {} p.quiet {} }
                p.counts {}
            } }
            dialog #viewer aria-labelledby="viewer-title" {
                .top {
                    h2 #viewer-title translate="no" { "Page" } button type="button" { (voice.say("Close", "Fermer")) }
                }
                .scroller tabindex="0" role="img" aria-label=(voice.say(
                    "Screenshot of the page, with the element outlined",
                    "Capture de la page, avec l’élément encadré",
                )) { canvas {} }
            }
        }
    }
}

fn id(standing: Standing) -> &'static str {
    ["open", "known", "review", "waived", "fixed"][standing as usize]
}

/// 1.4.10 for the tag wcag1410.
fn criterion(tag: &str) -> Option<String> {
    let digits = tag.strip_prefix("wcag").filter(|it| it.len() >= 3 && it.bytes().all(|it| it.is_ascii_digit()))?;
    Some(format!("{}.{}.{}", &digits[..1], &digits[1..2], &digits[2..]))
}
