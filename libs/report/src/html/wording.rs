//! Numbers and names, in French and English.

use a11yfarm_proto::{GapKind, Impact, Locale};

/// The singular and the plural, in French and then in English.
#[derive(Clone, Copy)]
pub struct Noun([&'static str; 2], [&'static str; 2]);

pub const FINDING: Noun = Noun(["anomalie", "anomalies"], ["finding", "findings"]);
pub const ELEMENT: Noun = Noun(["élément", "éléments"], ["element", "elements"]);
pub const RULE: Noun = Noun(["règle", "règles"], ["rule", "rules"]);
pub const PAGE: Noun = Noun(["page", "pages"], ["page", "pages"]);

impl Noun {
    pub fn forms(self, locale: Locale) -> [&'static str; 2] {
        locale.pick(self.0, self.1)
    }

    pub fn agreed(self, count: usize, locale: Locale) -> &'static str {
        self.forms(locale)[usize::from(locale.pick(count > 1, count != 1))]
    }

    pub fn counted(self, count: usize, locale: Locale) -> String {
        format!("{} {}", number(count, locale), self.agreed(count, locale))
    }
}

pub fn number(value: usize, locale: Locale) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{}{}{:03}", number(value / 1000, locale), locale.pick("\u{202f}", ","), value % 1000),
    }
}

pub fn impact_name(impact: Impact, locale: Locale) -> &'static str {
    locale.pick(["Mineur", "Modéré", "Sérieux", "Critique"], ["Minor", "Moderate", "Serious", "Critical"])
        [impact as usize]
}

pub fn gap_name(kind: GapKind, locale: Locale) -> &'static str {
    match kind {
        GapKind::OtherPage => locale.pick("Autre page", "Another page"),
        GapKind::Unsettled => locale.pick("Page instable", "Still changing"),
        GapKind::UnreadFrame => locale.pick("Cadre non lu", "Unread frame"),
        GapKind::EmbeddedPage => locale.pick("Page incorporée", "Embedded page"),
        GapKind::ClosedShadowRoot => locale.pick("Shadow DOM fermé", "Closed shadow root"),
        GapKind::Failed => locale.pick("Contrôle en échec", "Check failed"),
        GapKind::BudgetReached => locale.pick("Limite atteinte", "Limit reached"),
        GapKind::NotOperated => locale.pick("Commande non testée", "Control not tested"),
        GapKind::EndedEarly => locale.pick("Test interrompu", "Test ended early"),
        GapKind::FindingsOmitted => locale.pick("Anomalies non conservées", "Findings not kept"),
        GapKind::UnseenContent => locale.pick("Contenu non vu", "Unseen content"),
        GapKind::Unexplored => locale.pick("État non exploré", "Unexplored state"),
        GapKind::BehindDialog => locale.pick("Page recouverte", "Covered page"),
        GapKind::Unspecified => locale.pick("Non mesuré", "Not measured"),
    }
}
