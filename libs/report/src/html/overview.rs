//! What is said of the scan as a whole, at the top and at the bottom.

use std::collections::BTreeSet;

use a11yfarm_proto::{Impact, Standard};
use maud::{Markup, html};

use super::{
    view::View,
    wording::{ELEMENT, FINDING, NEW_FINDING, PAGE, RULE, impact_name, number},
};
use crate::{Changes, Counts, report::Standing, words::plain};

impl View<'_> {
    pub fn facts(&self) -> Markup {
        let (locale, summary) = (self.locale, &self.report.summary);
        html! {
            li { time datetime=(summary.started_at) { (summary.started_at) } }
            @if let Ok(applied) = summary.options.standard.parse() { li { (standard(applied)) } }
            li {
                (locale.pick("Pages analysées\u{a0}: ", "Pages scanned: "))
                (number(summary.scanned, locale)) (locale.pick(" sur ", " of ")) (number(summary.pages, locale))
            }
            @if let Some(reused) = summary.reused {
                li { (locale.pick("Reprises du cache\u{a0}: ", "Reused from the cache: ")) (number(reused, locale)) }
            }
        }
    }

    pub fn overview(&self) -> Markup {
        let (locale, summary) = (self.locale, &self.report.summary);
        // With a baseline, what is known has a figure of its own.
        let (counts, groups) = (self.report.counts(Standing::Open), Vec::from_iter(self.report.groups(Standing::Open)));
        let (total, noun) = (counts.total(), if summary.baseline.is_some() { NEW_FINDING } else { FINDING });
        let rules = groups.iter().map(|group| &group.rule.rule).collect::<BTreeSet<_>>().len();
        let elements = groups.iter().map(|group| group.faults.len()).sum();
        let pages = self.report.pages.iter().filter(|line| line.open.total() > 0).count();
        html! {
            section.overview.card aria-labelledby="overview" {
                h2 #overview .unseen { (locale.pick("Synthèse", "Summary")) }
                .headline {
                    p.total { strong { (number(total, locale)) } " " (noun.agreed(total, locale)) }
                    @if total > 0 {
                        p.quiet {
                            (RULE.counted(rules, locale)) ", " (ELEMENT.counted(elements, locale))
                            (locale.pick(" sur ", " on ")) (PAGE.counted(pages, locale))
                        }
                    }
                }
                div {
                    ul.impacts {
                        @for impact in Impact::WORST_FIRST {
                            li class=(impact.name()) {
                                strong { (number(counts.of(impact), locale)) } " "
                                span { (impact_name(impact, locale)) }
                            }
                        }
                    }
                    (bar(counts))
                }
                @if let Some(changes) = summary.baseline { (self.changes(changes)) }
                (self.cautions())
            }
        }
    }

    fn changes(&self, changes: Changes) -> Markup {
        let locale = self.locale;
        let agreed = |count: usize, english: &str, french: &str| {
            locale.pick(format!("{french}{}", if count > 1 { "s" } else { "" }), english.to_owned())
        };
        html! {
            .changes {
                h3 { (locale.pick("Depuis la référence", "Since the baseline")) }
                ul {
                    @for (count, id, class, english, french) in [
                        (changes.new, "open", "critical", "new", "nouvelle"),
                        (changes.fixed, "fixed", "fixed", "fixed", "corrigée"),
                        (changes.known, "known", "minor", "known", "connue"),
                        (changes.unchecked, "unchecked", "moderate", "not checked", "non vérifiée"),
                    ] {
                        @if count > 0 || english != "not checked" {
                            li class={ "badge " (if count > 0 { class } else { "minor" }) } {
                                @let text = format!("{} {}", number(count, locale), agreed(count, english, french));
                                @if count > 0 { a href={ "#" (id) } { (text) } } @else { (text) }
                            }
                        }
                    }
                }
            }
        }
    }

    /// What keeps the figures from being the whole story.
    fn cautions(&self) -> Markup {
        let (locale, summary) = (self.locale, &self.report.summary);
        html! {
            @if !self.is_whole() || summary.omitted > 0 {
                ul.caution {
                    @if summary.partial {
                        li { (locale.pick(
                            "Ce rapport est partiel\u{a0}: l’analyse s’est arrêtée avant la dernière page.",
                            "This report is partial: the scan ended before every page had.",
                        )) }
                    }
                    @if summary.failed > 0 {
                        li { a href="#failed" {
                            (locale.pick("Échec de l’analyse\u{a0}: ", "Not scanned: "))
                            (PAGE.counted(summary.failed, locale))
                        } }
                    }
                    @if summary.with_gaps > 0 {
                        li { a href="#gaps" {
                            (locale.pick("Analyse partielle\u{a0}: ", "Partly scanned: "))
                            (PAGE.counted(summary.with_gaps, locale))
                        } }
                    }
                    @if self.redirected() > 0 {
                        li { a href="#redirected" {
                            (locale.pick("Redirection vers une autre page\u{a0}: ", "Redirected to another page: "))
                            (PAGE.counted(self.redirected(), locale))
                        } }
                    }
                    @if summary.omitted > 0 {
                        li {
                            (locale.pick(
                                "Au-delà de la limite par page\u{a0}: ",
                                "Past the limit for one page, and not kept: ",
                            ))
                            (FINDING.counted(summary.omitted, locale))
                        }
                    }
                }
            }
        }
    }

    pub fn footer(&self) -> Markup {
        html! {
            p { (self.locale.pick(
                "Les règles automatiques ne voient qu’une partie des défauts. Ce rapport ne vaut pas déclaration de \
                 conformité.",
                "Automatic rules see only part of what can be wrong. This report is not a statement of conformity.",
            )) }
            @if let Some(versions) = &self.report.summary.versions {
                p translate="no" {
                    "a11yfarm " (plain(&versions.a11yfarm)) " · axe-core " (plain(&versions.axe_core))
                    " · " (plain(&versions.browser))
                }
            }
        }
    }
}

fn bar(counts: Counts) -> Markup {
    let share = |count: usize| format!("{:.2}%", 100.0 * count as f64 / counts.total().max(1) as f64);
    html! {
        svg.bar aria-hidden="true" {
            @for (place, impact) in Impact::WORST_FIRST.into_iter().enumerate() {
                @let before = Impact::WORST_FIRST[..place].iter().map(|worse| counts.of(*worse)).sum::<usize>();
                rect class=(impact.name()) x=(share(before)) width=(share(counts.of(impact))) height="100%" {}
            }
        }
    }
}

fn standard(standard: Standard) -> String {
    match (standard, standard.wcag()) {
        (_, Some((version, level))) => format!("WCAG 2.{version} {}", "A".repeat(level)),
        (Standard::En301549, _) => "EN 301 549".into(),
        (Standard::Section508, _) => "Section 508".into(),
        (Standard::Ttv5, _) => "Trusted Tester 5".into(),
        (Standard::Rgaa4, _) => "RGAA 4".into(),
        (other, _) => other.to_string(),
    }
}
