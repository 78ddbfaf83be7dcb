//! The evidence gate: a verdict is refused unless its author declares the checks that the criterion needs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{CriterionId, Locale, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize, JsonSchema)]
pub enum Evidence {
    #[serde(rename = "clavier")]
    #[strum(to_string = "clavier")]
    Keyboard,
    #[serde(rename = "rendu")]
    #[strum(to_string = "rendu")]
    Rendering,
    #[serde(rename = "restitution")]
    #[strum(to_string = "restitution")]
    AssistiveTechnology,
    #[serde(rename = "humain")]
    #[strum(to_string = "humain")]
    Judgement,
}

impl Evidence {
    pub const ALL: [Self; 4] = [Self::Keyboard, Self::Rendering, Self::AssistiveTechnology, Self::Judgement];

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

/// Passes only if every claim has its evidence. The refusal is in French, because scripts match on its first words.
pub fn check<'a>(claims: impl IntoIterator<Item = Claim<'a>>) -> Result<(), String> {
    let mut offences = Vec::new();
    for Claim { page_id, criterion, status, evidence } in claims {
        let missing: Vec<_> = missing(criterion, status, evidence).iter().map(Evidence::to_string).collect();
        if !missing.is_empty() {
            offences.push(format!("- {criterion} (page {page_id}) : il manque {}\n", missing.join(", ")));
        }
    }
    if offences.is_empty() {
        return Ok(());
    }
    let (count, list) = (offences.len(), offences.concat());
    Err(format!(
        "Verdict refusé sur {count} critère(s), faute de vérification déclarée :\n{list}\
         Rien n’a été enregistré. Faites ces vérifications (get_rgaa_criterion dit comment) puis déclarez-les dans \
         `evidence`, ou laissez le critère NOT_TESTED. Ne déclarez que ce qui a vraiment été fait."
    ))
}
