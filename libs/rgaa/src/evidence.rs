//! The evidence gate: a verdict is refused unless its author declares the checks that the criterion needs.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{CriterionId, Locale, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Evidence {
    #[serde(rename = "clavier")]
    Keyboard,
    #[serde(rename = "rendu")]
    Rendering,
    #[serde(rename = "restitution")]
    AssistiveTechnology,
    #[serde(rename = "humain")]
    Judgement,
}

impl Evidence {
    pub const ALL: [Self; 4] = [Self::Keyboard, Self::Rendering, Self::AssistiveTechnology, Self::Judgement];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Keyboard => "clavier",
            Self::Rendering => "rendu",
            Self::AssistiveTechnology => "restitution",
            Self::Judgement => "humain",
        }
    }

    /// How to obtain it.
    pub fn advice(self, locale: Locale) -> &'static str {
        match self {
            Self::Keyboard => locale.pick(
                "Utiliser la page au clavier seul (Tab, Maj+Tab, Entrée, Espace, flèches, Échap) en suivant le focus.",
                "Use the page with the keyboard alone (Tab, Shift+Tab, Enter, Space, arrows, Esc), following the focus.",
            ),
            Self::Rendering => locale.pick(
                "Observer la page en marche dans un navigateur : couleurs, mise en page, zoom, mouvements, sons, erreurs.",
                "Watch the running page in a browser: colours, layout, zoom, motion, sound and error messages.",
            ),
            Self::AssistiveTechnology => locale.pick(
                "Relever les noms, rôles, états et annonces dans l’arbre d’accessibilité ou avec un lecteur d’écran.",
                "Read the names, roles, states and announcements in the accessibility tree or with a screen reader.",
            ),
            Self::Judgement => locale.pick(
                "Lire le contenu dans son contexte et juger s’il est exact, clair et équivalent à ce qu’il remplace.",
                "Read the content in context and judge whether it is accurate, clear and equal to what it stands for.",
            ),
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// The kinds that this status needs on this criterion and that were not declared.
pub fn missing(criterion: CriterionId, status: Status, declared: &[Evidence]) -> Vec<Evidence> {
    let needed = criterion.criterion().evidence.iter().copied();
    needed.filter(|kind| status.is_verdict() && !declared.contains(kind)).collect()
}

/// A status that someone wants to record, with the checks they say they made.
#[derive(Clone, Copy, Debug)]
pub struct Claim<'a> {
    pub page_id: u64,
    pub criterion: CriterionId,
    pub status: Status,
    pub evidence: &'a [Evidence],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offender {
    pub page_id: u64,
    pub criterion: CriterionId,
    pub missing: Vec<Evidence>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Refusal(pub Vec<Offender>);

/// Passes only if every claim has its evidence.
pub fn check<'a>(claims: impl IntoIterator<Item = Claim<'a>>) -> Result<(), Refusal> {
    let offenders: Vec<_> = claims
        .into_iter()
        .map(|Claim { page_id, criterion, status, evidence }| Offender {
            page_id,
            criterion,
            missing: missing(criterion, status, evidence),
        })
        .filter(|offender| !offender.missing.is_empty())
        .collect();
    if offenders.is_empty() { Ok(()) } else { Err(Refusal(offenders)) }
}

// In French, because scripts match on its first words.
impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Verdict refusé sur {} critère(s), faute de vérification déclarée :", self.0.len())?;
        for Offender { page_id, criterion, missing } in &self.0 {
            let missing: Vec<_> = missing.iter().map(|kind| kind.as_str()).collect();
            writeln!(f, "- {criterion} (page {page_id}) : il manque {}", missing.join(", "))?;
        }
        f.write_str(
            "Rien n’a été enregistré. Faites ces vérifications (get_rgaa_criterion dit comment) puis déclarez-les dans \
             `evidence`, ou laissez le critère NOT_TESTED. Ne déclarez que ce qui a vraiment été fait.",
        )
    }
}
