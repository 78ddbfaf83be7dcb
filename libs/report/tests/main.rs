//! Reports built from pages written here. Outside validators and Chromium see them in tests/clients.

mod baselines;
mod escaping;
mod forges;
mod formats;
mod gaps;
mod html;
mod matching;
mod states;
mod waivers;

use a11yfarm_proto::{FailureCode, Gap, GapKind, Impact, Issue, Position};
use a11yfarm_report::{Baseline, Builder, Format, Options, Page, Report, Scan};
use serde_json::Value;

/// A serious fault of the element with this id.
fn issue(rule: &str, id: &str) -> Issue {
    Issue {
        rule: rule.into(),
        help_text: format!("Help for {rule}"),
        help_url: format!("https://rules.example/{rule}"),
        tags: vec!["wcag2a".into(), "wcag111".into()],
        source: format!("<img id=\"{id}\" src=\"{id}.png\">"),
        selector: vec![format!("#{id}")],
        impact: Some(Impact::Serious.to_string()),
        fingerprint: format!("{rule}-{id}"),
        ..Issue::default()
    }
}

fn image(id: &str) -> Issue {
    issue("image-alt", id)
}

fn doubt(id: &str) -> Issue {
    Issue { is_needs_review: true, impact: None, potential_impact: Some(Impact::Serious.to_string()), ..image(id) }
}

/// `lineage` goes from the element outwards, each with its rank after a colon. An item is marked with `*`.
fn placed(source: &str, lineage: &str) -> Issue {
    let steps: Vec<_> = lineage.split(' ').map(|step| step.split_once(':').unwrap_or((step, "1"))).collect();
    let position = Position {
        lineage: steps.iter().map(|(name, _)| name.replace('*', "")).collect(),
        ranks: steps.iter().map(|(_, rank)| rank.parse().unwrap()).collect(),
        item: steps.iter().position(|(name, _)| name.contains('*')).map(|place| place as u32),
        ..Position::default()
    };
    let selector = vec![Vec::from_iter(lineage.split(' ').rev()).join(" > ")];
    Issue {
        source: source.into(),
        selector,
        position: Some(position),
        ..issue("button-name", &format!("{source} {lineage}"))
    }
}

const ICON_BUTTON: &str = r#"<button class="icon" type="button">"#;

fn row_button(row: u32) -> Issue {
    placed(ICON_BUTTON, &format!("button.icon td:3 tr*:{row} tbody table main"))
}

fn toolbar_button() -> Issue {
    placed(ICON_BUTTON, "button.icon div.toolbar main")
}

/// A path alone is on site.example.
fn page(address: &str, issues: impl IntoIterator<Item = Issue>) -> Page {
    let url = if address.starts_with('/') { format!("https://site.example{address}") } else { address.into() };
    Page {
        url,
        data: issues.into_iter().map(Into::into).collect(),
        settled: true,
        http_status: Some(200),
        ..Page::default()
    }
}

fn failed(address: &str) -> Page {
    Page { error: Some(FailureCode::PageTimeout.because("it never loaded")), ..page(address, []) }
}

fn with_gap(gap: Gap, page: Page) -> Page {
    Page { messages: vec![gap.message.clone()], gaps: vec![gap], ..page }
}

fn scan<'a>() -> Scan<'a> {
    let options = Options { standard: "wcag22aa".into(), ..Options::default() };
    Scan { started_at: "2027-03-31T23:00:00Z".parse().unwrap(), options, ..Scan::default() }
}

fn report_with(scan: Scan, pages: impl IntoIterator<Item = Page>) -> Report {
    let mut builder = Builder::new().unwrap();
    for page in pages {
        builder.add((), page).unwrap();
    }
    builder.finish(scan).unwrap()
}

fn report(pages: impl IntoIterator<Item = Page>) -> Report {
    report_with(scan(), pages)
}

fn saved(report: &Report) -> Baseline {
    Baseline::read(written(report, Format::Json).as_bytes()).unwrap()
}

fn since(before: &Report, pages: impl IntoIterator<Item = Page>) -> Report {
    report_with(Scan { baseline: Some(&saved(before)), ..scan() }, pages)
}

/// New, known, fixed and unchecked.
fn changes(report: &Report) -> [usize; 4] {
    let changes = report.summary().baseline.unwrap();
    [changes.new, changes.known, changes.fixed, changes.unchecked]
}

fn written(report: &Report, format: Format) -> String {
    let mut bytes = Vec::new();
    report.write(format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn parsed(report: &Report, format: Format) -> Value {
    serde_json::from_str(&written(report, format)).unwrap()
}

/// What the script of the HTML report is given.
fn html_data(html: &str) -> Value {
    let (_, rest) = html.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(6);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
