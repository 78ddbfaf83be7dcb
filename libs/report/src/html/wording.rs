//! Numbers and names, in French and English.

use a11yfarm_proto::{GapKind, Impact, Locale, NoPicture};

/// The singular and the plural, in French and then in English.
#[derive(Clone, Copy)]
pub struct Noun([&'static str; 2], [&'static str; 2]);

pub const FINDING: Noun = Noun(["anomalie", "anomalies"], ["finding", "findings"]);
pub const NEW_FINDING: Noun = Noun(["nouvelle anomalie", "nouvelles anomalies"], ["new finding", "new findings"]);
pub const KNOWN: Noun = Noun(["connue", "connues"], ["known", "known"]);
pub const ALIKE: Noun = Noun(["autre semblable", "autres semblables"], ["more like it", "more like it"]);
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

/// None if the scan gave no reason.
pub fn why_no_picture(reason: NoPicture, locale: Locale) -> Option<&'static str> {
    Some(match reason {
        NoPicture::WholePage => locale.pick("l’anomalie porte sur la page entière", "it is about the page as a whole"),
        NoPicture::Unseen => locale.pick("l’élément est invisible à l’écran", "the element is not visible on screen"),
        NoPicture::Gone => locale.pick("l’élément avait quitté la page", "the element had left the page"),
        NoPicture::Covered => locale.pick("un autre élément le recouvre", "something else is drawn over it"),
        NoPicture::OutOfView => locale.pick(
            "l’élément est hors de la partie de la page qui a été capturée",
            "the element lies outside the parts of the page that were pictured",
        ),
        NoPicture::Unspecified => return None,
    })
}
