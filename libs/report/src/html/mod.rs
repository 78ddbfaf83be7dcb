//! One self-contained file. The summary and the rules are markup; elements, pages and screenshots are data that
//! `report.js` shows a few at a time, so that the size of the scan does not slow the browser.

mod appendix;
mod data;
mod filters;
mod findings;
mod fixes;
mod overview;
mod templates;
mod view;
mod wording;

use std::io::{self, Write};

use maud::html;

use crate::{
    Report,
    shell::{self, Shell},
};
use view::View;

/// Each runs alone, in this order, and they speak through the document.
const SCRIPTS: &str = concat!(
    include_str!("pictures.js"),
    include_str!("copy.js"),
    include_str!("report.js"),
    include_str!("address.js")
);

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let view = View::new(report);
    let locale = view.locale;
    let shell = Shell {
        locale,
        title: (locale.pick("Rapport d’accessibilité", "Accessibility report"), &shell::site(&report.hosts)),
        facts: view.facts(),
        skip_to: ("open", locale.pick("Aller aux anomalies", "Skip to the findings")),
        footer: view.footer(),
        style: include_str!("report.css"),
        script: Some(SCRIPTS),
    };
    let main = html! {
        (view.overview())
        (view.first_fixes())
        .columns {
            .side { (view.filters()) (view.contents()) }
            .results { (view.findings()) (view.unchecked()) (view.pages()) (view.appendix()) }
        }
    };
    writeln!(out, "{}{}", shell.start(main), view.templates().0)?;
    data::write(&view, out)?;
    write!(out, "{}", shell.end())
}
