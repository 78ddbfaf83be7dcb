//! A draft of the accessibility statement, in French. What only the site's owner or the auditor knows is left to fill in.

use std::collections::{BTreeMap, BTreeSet};

use a11yfarm_proto::{Exemption, Subject};
use a11yfarm_report::shell::Shell;
use a11yfarm_rgaa::{AuditType, Locale, credit, revision};
use maud::{Markup, PreEscaped, html};
use serde::Serialize;
use url::Url;

use super::parts::{hosts, programs, progress};
use crate::{
    PreAudit, page_name,
    sync::{sample::public_address, wording},
    words,
};

/// From this rate, the law calls a site partially compliant.
const PARTIAL_RATE: u8 = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Statement {
    /// Arguments of update_statement.
    pub fields: Fields,
    /// Those that it also needs.
    pub to_complete: [&'static str; 4],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compliance_rate: Option<u8>,
    /// Why this audit cannot support a statement yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_ready: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fields {
    procedure_url: String,
    technologies: Vec<&'static str>,
    tools: Vec<String>,
    not_compliant_content: String,
    derogated_content: String,
    not_in_scope_content: String,
}

fn bullets(lines: Vec<String>) -> String {
    html! { @if !lines.is_empty() { ul { @for line in lines { li { (line) } } } } }.into_string()
}

fn to_fill(what: &str) -> Markup {
    html! { mark { "[à compléter\u{a0}: " (what) "]" } }
}

impl Statement {
    pub fn of(audit: &PreAudit) -> Self {
        let mut faults = BTreeMap::<_, BTreeSet<_>>::new();
        for verdict in audit
            .pages
            .iter()
            .flat_map(|page| &page.criteria)
            .filter(|it| it.status == a11yfarm_rgaa::Status::NotCompliant)
        {
            faults.entry(verdict.id).or_default().extend(verdict.faults.iter().map(wording::title));
        }
        let faults = faults.into_iter().map(|(id, titles)| match titles.is_empty() {
            true => format!("Le critère {id} n’est pas respecté."),
            false => format!("{} (critère {id}).", Vec::from_iter(titles).join("\u{a0}; ")),
        });
        let exempt = |is_derogated| {
            let line = |it: &Exemption| {
                it.reason.as_ref().map_or(it.name.clone(), |reason| format!("{}\u{a0}: {reason}", it.name))
            };
            bullets(audit.exempt.iter().filter(|it| it.derogated() == is_derogated).map(line).collect())
        };
        let uses = |subject| audit.pages.iter().any(|page| page.inventory.has(subject));
        let technologies =
            [("HTML", true), ("CSS", true), ("JavaScript", uses(Subject::Scripts)), ("SVG", uses(Subject::Svg))];
        let origin =
            audit.pages.iter().find_map(|page| Some(Url::parse(&page.url).ok()?.origin().ascii_serialization()));
        let compliance_rate = audit.compliance_rate();
        let not_ready = match audit.audit_type {
            AuditType::Full => compliance_rate.is_none().then(|| progress(audit, Locale::Fr)),
            _ => Some("Seul un audit complet peut fonder une déclaration.".to_owned()),
        };
        Self {
            fields: Fields {
                procedure_url: origin.unwrap_or_default(),
                technologies: technologies.into_iter().filter_map(|(name, is_used)| is_used.then_some(name)).collect(),
                tools: programs(audit).split(", ").map(|tool| tool.trim_start_matches("browser ").to_owned()).collect(),
                not_compliant_content: bullets(faults.collect()),
                derogated_content: exempt(true),
                not_in_scope_content: exempt(false),
            },
            to_complete: ["initiator", "auditorOrganisation", "contactEmail or contactFormUrl", "environments"],
            compliance_rate: compliance_rate.filter(|_| not_ready.is_none()),
            not_ready,
        }
    }

    pub(super) fn document(&self, audit: &PreAudit) -> String {
        let Fields {
            procedure_url,
            technologies,
            tools,
            not_compliant_content,
            derogated_content,
            not_in_scope_content,
        } = &self.fields;
        let standing = self.compliance_rate.map(|rate| match rate {
            100 => "totalement conforme",
            PARTIAL_RATE.. => "partiellement conforme",
            _ => "non conforme",
        });
        let listed = |title: &str, list: &str| html! { h3 { (title) } @if list.is_empty() { p { "Néant." } } @else { (PreEscaped(list)) } };
        let main = html! { article #statement .statement {
            p.caution { "Projet à relire et à compléter avant publication. " (self.not_ready.as_deref().unwrap_or_default()) }
            p {
                (to_fill("nom de l’organisme")) " s’engage à rendre son site accessible, conformément à l’article 47 de la loi \
                n°\u{a0}2005-102 du 11 février 2005. Son schéma pluriannuel et son plan d’action sont publiés ici\u{a0}: "
                (to_fill("leurs adresses")) ". Cette déclaration porte sur " (procedure_url) "."
            }
            h2 { "État de conformité" }
            p { "Le site est " @match standing { Some(words) => strong { (words) }, None => (to_fill("état de conformité")) } " avec le RGAA " (revision()) "." }
            h3 { "Résultats des tests" }
            p {
                "Selon l’audit mené par " (to_fill("auditeur")) ", "
                @match self.compliance_rate { Some(rate) => { (rate) "\u{a0}%" }, None => (to_fill("taux")) }
                " des critères applicables sont respectés."
            }
            h2 { "Contenus non accessibles" }
            (listed("Non-conformités", not_compliant_content))
            (listed("Dérogations pour charge disproportionnée", derogated_content))
            (listed("Contenus non soumis à l’obligation d’accessibilité", not_in_scope_content))
            h2 { "Établissement de cette déclaration" }
            p { "Les pages ont été vérifiées le " (audit.date.split('T').next().unwrap_or_default()) ". Déclaration établie le " (to_fill("date")) "." }
            h3 { "Technologies utilisées" }
            p { (words::list(technologies)) "." }
            h3 { "Environnement de test" }
            p { (to_fill("navigateurs et lecteurs d’écran réellement utilisés")) }
            h3 { "Outils d’évaluation" }
            p { (words::list(tools)) "." }
            h3 { "Pages vérifiées" }
            ul { @for page in &audit.pages { li { bdi { (page_name(page)) } "\u{a0}: " (public_address(&page.url)) } } }
            h2 { "Retour d’information et contact" }
            p { "Si un contenu ou un service vous est inaccessible, écrivez-nous pour l’obtenir sous une autre forme\u{a0}: " (to_fill("courriel ou formulaire")) "." }
            h2 { "Voies de recours" }
            p {
                "Si vous avez signalé un défaut d’accessibilité sans obtenir de réponse satisfaisante, vous pouvez saisir le \
                Défenseur des droits\u{a0}: par son formulaire en ligne, auprès de son délégué dans votre région, ou par \
                courrier non affranchi à Défenseur des droits, Libre réponse 71120, 75342 Paris CEDEX 07."
            }
        } };
        let shell = Shell {
            locale: Locale::Fr,
            title: ("Déclaration d’accessibilité", &hosts(audit)),
            facts: html! { li { "Projet, RGAA " (revision()) } },
            skip_to: ("statement", "Aller à la déclaration"),
            footer: html! { p { (credit(Locale::Fr)) } },
            style: include_str!("html/report.css"),
            script: None,
        };
        shell.start(main) + &shell.end()
    }
}
