//! What the scripts fill.

use maud::{Markup, html};

use super::view::View;

impl View<'_> {
    /// `what` completes its name for those who do not see what it stands beside.
    fn copy_button(&self, what: &str) -> Markup {
        html! { button.copy type="button" { span { (self.locale.pick("Copier", "Copy")) } span.unseen { " " (what) } } }
    }

    pub fn templates(&self) -> Markup {
        let locale = self.locale;
        html! {
            template #element { li.element tabindex="-1" {
                .about {
                    .named data-copies {
                        h4 { code.selector translate="no" {} }
                        (self.copy_button(locale.pick("le sélecteur", "the selector")))
                    }
                    p.where {}
                    details.shared { summary {} ul {} }
                    p.written { strong { (locale.pick("Fichier\u{a0}: ", "File: ")) } code translate="no" {} }
                    p.state { strong { (locale.pick("État\u{a0}: ", "State: ")) } span {} }
                    p.around { strong { (locale.pick("Contexte\u{a0}: ", "Context: ")) } span {} }
                    p.colour { strong { (locale.pick("Couleur\u{a0}: ", "Colour: ")) } code translate="no" {} }
                    p.reason { strong { (locale.pick("Motif\u{a0}: ", "Reason: ")) } span {} }
                    .source { h5 { (locale.pick("Code", "Markup")) } pre { code translate="no" {} } }
                    .fix data-copies {
                        .named {
                            h5 { (locale.pick("Correction proposée", "Suggested fix")) }
                            (self.copy_button(locale.pick("la correction", "the fix")))
                        }
                        pre { code translate="no" {} }
                    }
                    details.steps {
                        summary { (locale.pick("Étapes qui mènent à cet état", "Steps that reach this state")) }
                        pre { code translate="no" {} }
                    }
                    details.wrong { summary { (locale.pick("Résultat des contrôles", "What the checks found")) } div {} }
                    p.bare.quiet {
                        (locale.pick(
                            "Le rapport JSON donne le détail de cet élément.",
                            "The JSON report has the details of this element.",
                        ))
                    }
                    p.fingerprint.quiet { (locale.pick("Empreinte ", "Fingerprint ")) code translate="no" {} }
                }
                button.shot type="button" aria-haspopup="dialog" {
                    canvas aria-hidden="true" {}
                    span { (locale.pick("Voir dans la page", "See it on the page")) }
                }
                p.no-shot.quiet { (locale.pick("Pas de capture\u{a0}: ", "No picture: ")) span {} "." }
                details.alike {
                    summary {}
                    ol.elements {}
                    button.more type="button" hidden { (locale.pick("Afficher plus de répétitions", "Show more repeats")) }
                }
            } }
            template #page-row { li tabindex="-1" {
                div { button type="button" translate="no" {} p.quiet {} ul.gaps {} }
                p.counts {}
            } }
            p #copied .unseen aria-live="polite" data-done=(locale.pick("Copié", "Copied")) {}
            dialog #viewer aria-labelledby="viewer-title" {
                .top {
                    h2 #viewer-title translate="no" { "Page" } button type="button" { (locale.pick("Fermer", "Close")) }
                }
                .scroller tabindex="0" role="img" aria-label=(locale.pick(
                    "Capture de la page, avec l’élément encadré",
                    "Screenshot of the page, with the element outlined",
                )) { canvas {} }
            }
        }
    }
}
