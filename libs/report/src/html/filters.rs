//! The form that narrows the report. Its fields' names are those of the address that `address.js` keeps.

use std::collections::BTreeMap;

use a11yfarm_proto::Impact;
use maud::{Markup, html};

use super::{
    view::{View, title_of},
    wording::impact_name,
};
use crate::words::plain;

impl View<'_> {
    pub fn filters(&self) -> Markup {
        let locale = self.locale;
        // The first group of a rule names it, since what is fixed may be in another language.
        let titles: BTreeMap<_, _> =
            self.groups.iter().rev().map(|(_, it)| (plain(&it.rule.rule), title_of(&it.rule))).collect();
        html! {
            form #filters .card role="search" aria-labelledby="filters-title" autocomplete="off" hidden {
                h2 #filters-title { (locale.pick("Filtrer", "Filter")) }
                @if self.report.summary.baseline.is_some() {
                    label.choice {
                        input #changes type="checkbox" name="changes" value="only";
                        (locale.pick("Seulement les changements", "Changes only"))
                    }
                }
                label for="search" { (locale.pick("Rechercher", "Search")) }
                input #search name="search" type="search" spellcheck="false" aria-describedby="search-hint";
                p #search-hint .hint.quiet {
                    (locale.pick("Dans les sélecteurs, le code, les fichiers et les messages", "In selectors, markup, files and messages"))
                }
                fieldset {
                    legend { "Impact" }
                    @for impact in Impact::WORST_FIRST {
                        label class={ "choice " (impact.name()) } {
                            input type="checkbox" name="impact" value=(impact.name()) checked;
                            (impact_name(impact, locale))
                        }
                    }
                }
                label for="rule" { (locale.pick("Règle", "Rule")) }
                select #rule name="rule" {
                    option value="" { (locale.pick("Toutes les règles", "All rules")) }
                    @for (id, title) in titles { option value=(id) { (title) " (" (id) ")" } }
                }
                label for="page" { "Page" }
                input #page name="page" type="search" list="suggestions" spellcheck="false" aria-describedby="page-hint";
                datalist #suggestions {}
                p #page-hint .hint.quiet {
                    (locale.pick("Un chemin, ou une partie du chemin ou du titre", "A path, or part of a path or title"))
                }
                p #status role="status" {}
                .actions {
                    button type="reset" { (locale.pick("Effacer les filtres", "Clear the filters")) }
                    button #copy-link .copy type="button" { span { (locale.pick("Copier le lien", "Copy the link")) } }
                }
            }
        }
    }
}
