//! What was not measured on a page, and which verdicts that holds back.

use std::collections::BTreeSet;

use a11yfarm_proto::{AnalyzeResponse, Gap, GapKind, Subject};
use a11yfarm_rules::rgaa::Unseen;

use super::{check::Check, inventory::Inventory, plan::Plan};
use crate::{CriterionId, Text};

pub enum Gaps {
    NoDocument,
    Some(Vec<Gap>),
}

impl Gaps {
    /// Those of the scan, and those that only matter to an audit.
    pub fn of(analysis: &AnalyzeResponse, inventory: &Inventory) -> Self {
        let applied = analysis.applied.as_ref();
        let is_narrowed = applied.is_some_and(|applied| !applied.selector.is_empty() || !applied.exclude.is_empty());
        let has_unread_frame = inventory.get(Subject::LiveFrames).is_none_or(|inner| inner.count() >= inventory.frames);
        let implied = [
            (GapKind::Unsettled, !analysis.settled),
            (GapKind::FindingsOmitted, is_narrowed),
            (GapKind::UnreadFrame, has_unread_frame),
            (GapKind::EmbeddedPage, !inventory.lacks(Subject::Plugins)),
        ];
        let implied = implied.into_iter().filter(|(_, applies)| *applies).map(|(kind, _)| kind.because(""));
        Self::Some(analysis.gaps.iter().cloned().chain(implied).collect())
    }

    pub fn sentences(&self) -> Vec<Text> {
        self.told(|_| true)
    }

    /// Those that touch what a favourable verdict on this criterion would rest on.
    pub fn on(&self, id: CriterionId, inventory: &Inventory) -> Vec<Text> {
        let plan = Plan::of(id);
        let lacks_inventory = plan.subjects().any(|subject| inventory.get(subject).is_none());
        self.told(|gap| {
            let is_in_part = !gap.selector.is_empty()
                || matches!(gap.kind(), GapKind::UnreadFrame | GapKind::EmbeddedPage | GapKind::ClosedShadowRoot)
                || matches!(gap.kind(), GapKind::UnseenContent | GapKind::BehindDialog | GapKind::Unexplored);
            let touches_rule = gap.rules.is_empty()
                || Check::of(id).iter().any(|check| check.bears_on_verdict() && gap.touches_rule(check.rule))
                || (lacks_inventory && gap.touches_rule(Gap::INVENTORY));
            touches_rule && !(plan.top_document && is_in_part)
        })
    }

    /// A gap in some rules hides nothing of the page from the others.
    pub fn hide(&self, unseen: Unseen) -> bool {
        let hiding = self.told(|gap| match unseen {
            Unseen::Any => gap.rules.is_empty(),
            Unseen::Unsettled => gap.kind() == GapKind::Unsettled,
            Unseen::ClosedShadowRoot => gap.kind() == GapKind::ClosedShadowRoot,
        });
        !hiding.is_empty()
    }

    /// One sentence for each kind. A gap's own message is in one language, and may quote the page.
    fn told(&self, is_wanted: impl Fn(&Gap) -> bool) -> Vec<Text> {
        let Self::Some(gaps) = self else {
            return vec![Text::new(
                "Le document n’est pas une page HTML, ou n’a pas pu être examiné.",
                "The document is not an HTML page, or could not be examined.",
            )];
        };
        let kinds: BTreeSet<_> = gaps.iter().filter(|gap| is_wanted(gap)).map(Gap::kind).collect();
        kinds.into_iter().map(sentence).collect()
    }
}

/// The record of an audit holds a digest of the English: with other words, a retest would lift no earlier failure.
fn sentence(kind: GapKind) -> Text {
    let (fr, en) = match kind {
        GapKind::OtherPage => (
            "L’adresse mène à une autre page : pour évaluer celle-ci, indiquez sa propre adresse.",
            "The address leads to another page: to audit that one, give its own address.",
        ),
        GapKind::Unsettled => {
            ("La page changeait encore pendant l’analyse.", "The page was still changing during the scan.")
        }
        GapKind::FindingsOmitted => {
            ("Une partie de la page a été exclue de l’analyse.", "Part of the page was left out of the scan.")
        }
        GapKind::UnreadFrame => ("Un cadre n’a pas pu être analysé.", "A frame could not be scanned."),
        GapKind::ClosedShadowRoot => (
            "Un composant cache son contenu dans un shadow DOM fermé.",
            "A component hides its content in a closed shadow root.",
        ),
        GapKind::EmbeddedPage => (
            "Le contenu d’un objet embarqué n’a pas pu être examiné.",
            "The content of an embedded object could not be examined.",
        ),
        GapKind::BudgetReached => (
            "Une mesure a atteint sa limite de temps ou d’éléments.",
            "A measurement reached its limit of time or of elements.",
        ),
        GapKind::NotOperated => {
            ("Un contrôle n’a pas pu être atteint ou actionné.", "A control could not be reached or operated.")
        }
        GapKind::EndedEarly => ("Un test guidé s’est arrêté avant la fin.", "A guided test stopped before its end."),
        GapKind::UnseenContent => (
            "Une partie du contenu n’apparaît qu’au défilement, et n’a pas été examinée.",
            "Part of the content appears only on scrolling, and was not examined.",
        ),
        GapKind::BehindDialog => (
            "Une fenêtre modale ou un écran de chargement recouvre la page.",
            "A dialog or a loading screen covers the page.",
        ),
        GapKind::Unexplored => (
            "Un menu, un onglet ou une fenêtre n’a pas pu être ouvert, ou examiné en entier.",
            "A menu, a tab or a dialog could not be opened, or examined whole.",
        ),
        GapKind::Failed | GapKind::Unspecified => ("Une mesure n’a pas abouti.", "A measurement did not complete."),
    };
    Text::new(fr, en)
}
