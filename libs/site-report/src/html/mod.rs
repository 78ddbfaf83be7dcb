//! One self-contained file.

use std::io::{self, Write};

use crate::Report;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let page = maud::html! { (maud::DOCTYPE) html lang="en" { title { "Accessibility report" } p { (report.summary.sentence()) } } };
    out.write_all(page.0.as_bytes())
}
