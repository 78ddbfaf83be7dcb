//! JUnit XML: a suite for each page, and in it a case for each rule with findings.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use quick_xml::{
    Writer,
    events::{BytesDecl, BytesText, Event},
};

use crate::{
    Finding, Page, Report,
    report::Standing,
    words::{self, clip, counted, legible, notes, path, plain},
};

struct Suite {
    name: String,
    cases: Vec<Case>,
    notes: Vec<String>,
}

struct Case {
    name: String,
    /// None for a pass.
    outcome: Option<Outcome>,
}

struct Outcome {
    /// failure, error or skipped.
    element: &'static str,
    kind: String,
    message: String,
    details: String,
}

impl Case {
    fn new(name: &str, element: &'static str, kind: &str, message: &str, details: String) -> Self {
        Self {
            name: name.into(),
            outcome: Some(Outcome { element, kind: kind.into(), message: message.into(), details }),
        }
    }
}

#[derive(Default)]
struct Totals([usize; 4]);

impl Totals {
    fn add(mut self, suite: &Suite) -> Self {
        for case in &suite.cases {
            let element = case.outcome.as_ref().map(|outcome| outcome.element);
            let counts = [true, element == Some("failure"), element == Some("error"), element == Some("skipped")];
            self.0.iter_mut().zip(counts).for_each(|(total, counts)| *total += usize::from(counts));
        }
        self
    }

    fn attributes(&self) -> Vec<(&'static str, String)> {
        ["tests", "failures", "errors", "skipped"].into_iter().zip(self.0.map(|total| total.to_string())).collect()
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let suites = || {
        let pages = report.pages().zip(&report.pages).map(|(page, line)| Ok(page_suite(report.label(line), page?)));
        pages.chain(scan_suite(report).map(io::Result::Ok))
    };
    let totals = suites().try_fold(Totals::default(), |totals, suite| suite.map(|suite| totals.add(&suite)))?;
    let mut writer = Writer::new_with_indent(&mut *out, b' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writer
        .create_element("testsuites")
        .with_attribute(("name", "a11yfarm"))
        // The schemas in use have no `skipped` here.
        .with_attributes(totals.attributes().iter().take(3).map(|(name, value)| (*name, value.as_str())))
        .write_inner_content(|writer| suites().try_for_each(|suite| write_suite(writer, &suite?)))?;
    writeln!(writer.into_inner())
}

fn page_suite(name: String, page: Page) -> Suite {
    let mut rules: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
    for issue in &page.data {
        rules.entry((Standing::of(issue), &issue.rule)).or_default().push(issue);
    }
    // Always there, so that a test's history survives its mending.
    let mut cases = vec![match &page.error {
        Some(error) => Case::new("page is scanned", "error", &error.code().name(), &error.message, error.to_string()),
        None => Case { name: "page is scanned".into(), outcome: None },
    }];
    for gap in &page.gaps {
        let place = if gap.selector.is_empty() { String::new() } else { format!(" in {}", path(&gap.selector)) };
        let rules = if gap.rules.is_empty() { "Every rule".into() } else { gap.rules.join(", ") };
        cases.push(Case::new(&format!("{}{place} (gap)", gap.kind().name()), "skipped", "", &gap.message, rules));
    }
    for ((standing, rule), issues) in rules {
        let (element, suffix) = match standing {
            Standing::Open => ("failure", ""),
            Standing::Review => ("skipped", " (needs review)"),
            Standing::Waived => ("skipped", " (waived)"),
            Standing::Known | Standing::Fixed => ("skipped", " (known)"),
        };
        let first = issues[0];
        let message = format!("{} ({})", first.help_text, counted(issues.len(), "element"));
        let mut details = format!("{}\n{}\n", page.url, first.help_url);
        for issue in &issues {
            let why = issue.waiver.as_ref().unwrap_or(&issue.summary);
            details.extend(issue.location.as_ref().map(|location| format!("\n{}", words::place(location))));
            details.extend(issue.state.as_ref().map(|state| format!("\nState: {}", state.name)));
            details += &format!("\n{}\n{}\n{why}\n", path(&issue.selector), clip(&issue.source, 500));
        }
        cases.push(Case::new(&format!("{rule}{suffix}"), element, first.level().name(), &message, details));
    }
    Suite { name, cases, notes: notes(&page.messages, &page.gaps).cloned().collect() }
}

/// What belongs to no scanned page.
fn scan_suite(report: &Report) -> Option<Suite> {
    let skipped = report.skipped.iter().map(|it| Case::new(&it.url, "skipped", "", &it.reason, String::new()));
    let mut cases: Vec<_> = skipped.collect();
    let notes = report.warnings();
    if report.summary.partial {
        cases.push(Case::new("scan is complete", "error", "partial", &report.summary.sentence(), String::new()));
    }
    (!cases.is_empty() || !notes.is_empty()).then(|| Suite { name: "a11yfarm".into(), cases, notes })
}

fn write_suite(writer: &mut Writer<&mut dyn Write>, suite: &Suite) -> io::Result<()> {
    let name = plain(&suite.name);
    let totals = Totals::default().add(suite).attributes();
    let element = writer.create_element("testsuite").with_attribute(("name", name.as_str()));
    element.with_attributes(totals.iter().map(|(name, value)| (*name, value.as_str()))).write_inner_content(
        |writer| {
            for case in &suite.cases {
                let attributes = [("classname", name.as_str()), ("name", &plain(&case.name)), ("time", "0")];
                let element = writer.create_element("testcase").with_attributes(attributes);
                match &case.outcome {
                    Some(outcome) => element.write_inner_content(|writer| write_outcome(writer, outcome))?,
                    None => element.write_empty()?,
                };
            }
            if !suite.notes.is_empty() {
                writer
                    .create_element("system-out")
                    .write_text_content(BytesText::new(&legible(&suite.notes.join("\n"))))?;
            }
            Ok(())
        },
    )?;
    Ok(())
}

fn write_outcome(writer: &mut Writer<&mut dyn Write>, outcome: &Outcome) -> io::Result<()> {
    let mut element = writer.create_element(outcome.element).with_attribute(("message", &*plain(&outcome.message)));
    if outcome.element != "skipped" {
        element = element.with_attribute(("type", &*plain(&outcome.kind)));
    }
    element.write_text_content(BytesText::new(&legible(&outcome.details)))?;
    Ok(())
}
