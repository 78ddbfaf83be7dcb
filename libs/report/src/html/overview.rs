//! What is said of the scan as a whole, at the top and at the bottom.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::View;
use crate::{Changes, Impact, compare::wcag, report::Standing, words::plain};

const MAX_HOSTS: usize = 3;

impl View<'_> {
    pub fn title(&self) -> &'static str {
        self.voice.say("Accessibility report", "Rapport d’accessibilité")
    }

    pub fn site(&self) -> String {
        let hosts: Vec<_> = self.report.hosts.iter().take(MAX_HOSTS).map(|host| plain(host)).collect();
        hosts.join(", ") + if self.report.hosts.len() > MAX_HOSTS { "…" } else { "" }
    }

    pub fn banner(&self) -> Markup {
        let (voice, summary) = (self.voice, &self.report.summary);
        html! {
            header.banner { div {
                h1 { span.kind { (self.title()) } " " span translate="no" { (self.site()) } }
                ul.facts {
                    li { time datetime=(summary.started_at) { (summary.started_at) } }
                    @if !summary.options.standard.is_empty() { li { (standard(&summary.options.standard)) } }
                    li {
                        (voice.say("Pages scanned: ", "Pages analysées\u{a0}: "))
                        (voice.number(summary.scanned)) (voice.say(" of ", " sur ")) (voice.number(summary.pages))
                    }
                }
            } }
        }
    }

    pub fn overview(&self) -> Markup {
        let (voice, summary) = (self.voice, &self.report.summary);
        let total = summary.by_impact.total();
        let groups = || self.groups.iter().filter(|(standing, _)| *standing <= Standing::Known).map(|(_, it)| it);
        let rules = groups().map(|group| &group.rule.rule).collect::<BTreeSet<_>>().len();
        let elements = groups().map(|group| group.faults.len()).sum();
        let pages = self.report.pages.iter().filter(|line| line.counts.total() > 0).count();
        html! {
            section.overview.card aria-labelledby="overview" {
                h2 #overview .unseen { (voice.say("Summary", "Synthèse")) }
                .headline {
                    p.total { strong { (voice.number(total)) } " " (voice.inflect(total, voice.finding())) }
                    @if total > 0 {
                        p.quiet {
                            (voice.count(rules, voice.rule())) ", " (voice.count(elements, voice.element()))
                            (voice.say(" on ", " sur ")) (voice.count(pages, voice.page()))
                        }
                    }
                }
                div {
                    ul.impacts {
                        @for impact in Impact::WORST_FIRST {
                            li class=(impact.name()) {
                                strong { (voice.number(summary.by_impact.of(impact))) } " "
                                span { (voice.impact(impact)) }
                            }
                        }
                    }
                    (self.bar())
                }
                @if let Some(changes) = summary.baseline { (self.changes(changes)) }
                (self.gaps())
            }
        }
    }

    fn bar(&self) -> Markup {
        let counts = self.report.summary.by_impact;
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

    fn changes(&self, changes: Changes) -> Markup {
        let voice = self.voice;
        let agreed = |count: usize, english: &str, french: &str| {
            voice.say(english.to_owned(), format!("{french}{}", if count > 1 { "s" } else { "" }))
        };
        html! {
            .changes {
                h3 { (voice.say("Since the baseline", "Depuis la référence")) }
                ul {
                    @for (count, class, english, french) in [
                        (changes.new, "critical", "new", "nouvelle"),
                        (changes.fixed, "fixed", "fixed", "corrigée"),
                        (changes.known, "minor", "known", "connue"),
                        (changes.unchecked, "moderate", "not checked", "non vérifiée"),
                    ] {
                        @if count > 0 || english != "not checked" {
                            li class={ "badge " (if count > 0 { class } else { "minor" }) } {
                                (voice.number(count)) " " (agreed(count, english, french))
                            }
                        }
                    }
                }
            }
        }
    }

    /// What keeps the figures from being the whole story.
    fn gaps(&self) -> Markup {
        let (voice, summary) = (self.voice, &self.report.summary);
        html! {
            @if summary.partial || summary.failed > 0 || summary.omitted > 0 {
                ul.gaps {
                    @if summary.partial {
                        li { (voice.say(
                            "This report is partial: the scan ended before every page had.",
                            "Ce rapport est partiel\u{a0}: l’analyse s’est arrêtée avant la dernière page.",
                        )) }
                    }
                    @if summary.failed > 0 {
                        li { a href="#failed" {
                            (voice.say("Not scanned: ", "Échec de l’analyse\u{a0}: "))
                            (voice.count(summary.failed, voice.page()))
                        } }
                    }
                    @if summary.omitted > 0 {
                        li {
                            (voice.say(
                                "Past the limit for one page, and not kept: ",
                                "Au-delà de la limite par page\u{a0}: ",
                            ))
                            (voice.count(summary.omitted, voice.finding()))
                        }
                    }
                }
            }
        }
    }

    pub fn footer(&self) -> Markup {
        html! {
            footer {
                p { (self.voice.say(
                    "Automatic rules see only part of what can be wrong. This report is not a statement of conformity.",
                    "Les règles automatiques ne voient qu’une partie des défauts. Ce rapport ne vaut pas déclaration de \
                     conformité.",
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
}

fn standard(name: &str) -> String {
    match (name, wcag(name)) {
        (_, Some((version, level))) => format!("WCAG 2.{version} {}", "A".repeat(level)),
        ("en301549", _) => "EN 301 549".into(),
        ("section508", _) => "Section 508".into(),
        ("ttv5", _) => "Trusted Tester 5".into(),
        ("rgaa4", _) => "RGAA 4".into(),
        _ => plain(name),
    }
}
