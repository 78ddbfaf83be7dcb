//! JUnit XML: a suite for each page, and in it a case for each rule with findings. GitLab shows only the text of a
//! case that did not pass, and keeps one case of each name.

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

/// GitLab takes files under 30 MB.
const MAX_BYTES: usize = 25_000_000;
/// For the suite that ends the file.
const SPARE_BYTES: usize = 2_000_000;
const MAX_SKIPPED: usize = 1000;

/// How much is said of each page.
#[derive(Clone, Copy)]
struct Extent {
    elements: usize,
    /// Otherwise only failures and errors.
    has_every_case: bool,
}

/// Tried in turn, until the file is small enough.
const EXTENTS: [Extent; 4] = [
    Extent { elements: 200, has_every_case: true },
    Extent { elements: 5, has_every_case: true },
    Extent { elements: 5, has_every_case: false },
    Extent { elements: 0, has_every_case: false },
];

struct Suite {
    name: String,
    cases: Vec<Case>,
}

struct Case {
    name: String,
    outcome: Outcome,
    /// Such as a finding's impact.
    kind: String,
    message: String,
    details: String,
    file: Option<String>,
    output: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Pass,
    Failure,
    Error,
    Skipped,
}

impl Case {
    fn new(name: impl Into<String>, outcome: Outcome, message: impl Into<String>) -> Self {
        let (kind, details, file, output) = Default::default();
        Self { name: name.into(), outcome, message: message.into(), kind, details, file, output }
    }

    /// The case for the page or the scan itself carries the notes. One that passed shows none, so they also have their own.
    fn with_notes(self, notes: &[String]) -> Vec<Self> {
        let output = notes.join("\n");
        let own = (!notes.is_empty()).then(|| Self::new("notes", Outcome::Skipped, output.clone()));
        [Self { output, ..self }].into_iter().chain(own).collect()
    }
}

#[derive(Default, Clone, Copy)]
struct Totals {
    tests: usize,
    failures: usize,
    errors: usize,
    skipped: usize,
}

impl Totals {
    fn add(&mut self, suite: &Suite) {
        let count = |outcome| suite.cases.iter().filter(|case| case.outcome == outcome).count();
        self.tests += suite.cases.len();
        self.failures += count(Outcome::Failure);
        self.errors += count(Outcome::Error);
        self.skipped += count(Outcome::Skipped);
    }

    fn attributes(self) -> [(&'static str, String); 4] {
        let Self { tests, failures, errors, skipped } = self;
        [("tests", tests), ("failures", failures), ("errors", errors), ("skipped", skipped)]
            .map(|(name, count)| (name, count.to_string()))
    }
}

fn page_suites(report: &Report, extent: Extent) -> impl Iterator<Item = io::Result<Suite>> {
    let suites =
        report.pages().zip(&report.pages).map(move |(page, line)| Ok(page_suite(report.label(line), &page?, extent)));
    suites.filter(|suite| !suite.as_ref().is_ok_and(|suite| suite.cases.is_empty()))
}

/// The totals and the number of the first suites that fit, and whether that is all of them.
fn measure(report: &Report, extent: Extent) -> io::Result<(Totals, usize, bool)> {
    let (mut totals, mut count, mut bytes) = (Totals::default(), 0, SPARE_BYTES);
    for suite in page_suites(report, extent) {
        let (suite, mut written) = (suite?, Vec::new());
        write_suite(&mut Writer::new_with_indent(&mut written as &mut dyn Write, b' ', 4), &suite)?;
        bytes += written.len();
        if bytes > MAX_BYTES {
            return Ok((totals, count, false));
        }
        totals.add(&suite);
        count += 1;
    }
    Ok((totals, count, true))
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut level = 0;
    let (mut totals, count) = loop {
        match measure(report, EXTENTS[level])? {
            (_, _, false) if level + 1 < EXTENTS.len() => level += 1,
            (totals, count, _) => break (totals, count),
        }
    };
    let last = scan_suite(report, level > 0);
    last.iter().for_each(|suite| totals.add(suite));
    let mut suites = page_suites(report, EXTENTS[level]).take(count).chain(last.map(Ok));
    let mut writer = Writer::new_with_indent(&mut *out, b' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writer
        .create_element("testsuites")
        .with_attribute(("name", "a11yfarm"))
        // The schemas in use have no `skipped` here.
        .with_attributes(totals.attributes().iter().take(3).map(|(name, value)| (*name, value.as_str())))
        .write_inner_content(|writer| suites.try_for_each(|suite| write_suite(writer, &suite?)))?;
    writeln!(writer.into_inner())
}

fn page_suite(name: String, page: &Page, extent: Extent) -> Suite {
    // Always there, so that a test's history survives its mending.
    let scanned = match &page.error {
        Some(error) => {
            Case { kind: error.code().name(), ..Case::new("page is scanned", Outcome::Error, error.to_string()) }
        }
        None => Case::new("page is scanned", Outcome::Pass, ""),
    };
    let mut cases = scanned.with_notes(&Vec::from_iter(notes(&page.messages, &page.gaps).cloned()));
    let mut gaps = BTreeMap::<_, Vec<_>>::new();
    for gap in &page.gaps {
        let place = if gap.selector.is_empty() { String::new() } else { format!(" in {}", path(&gap.selector)) };
        gaps.entry(format!("{}{place} (gap)", gap.kind().name())).or_default().push(gap);
    }
    for (name, gaps) in gaps {
        let messages: Vec<_> = gaps.iter().map(|gap| gap.message.as_str()).collect();
        let rules =
            gaps.iter().map(|gap| if gap.rules.is_empty() { "Every rule".into() } else { gap.rules.join(", ") });
        cases.push(Case {
            details: Vec::from_iter(rules).join("\n"),
            ..Case::new(name, Outcome::Skipped, messages.join("\n"))
        });
    }
    let mut rules: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
    for issue in &page.data {
        rules.entry((Standing::of(issue), &issue.rule)).or_default().push(issue);
    }
    cases.extend(rules.iter().map(|((standing, _), issues)| rule_case(page, *standing, issues, extent)));
    cases.retain(|case| extent.has_every_case || matches!(case.outcome, Outcome::Failure | Outcome::Error));
    Suite { name, cases }
}

fn rule_case(page: &Page, standing: Standing, issues: &[&Finding], extent: Extent) -> Case {
    let (outcome, suffix) = match standing {
        Standing::Open => (Outcome::Failure, ""),
        Standing::Review => (Outcome::Skipped, " (needs review)"),
        Standing::Waived => (Outcome::Skipped, " (waived)"),
        Standing::Known | Standing::Fixed => (Outcome::Skipped, " (known)"),
    };
    let first = issues[0];
    let mut details = format!("{}\n{}\n", page.url, first.help_url);
    for issue in issues.iter().take(extent.elements) {
        let why = issue.waiver.as_ref().unwrap_or(&issue.summary);
        details.extend(issue.location.as_ref().map(|location| format!("\n{}", words::place(location))));
        details.extend(issue.state.as_ref().map(|state| format!("\nState: {}", state.name)));
        details += &format!("\n{}\n{}\n{why}\n", path(&issue.selector), clip(&issue.source, 500));
    }
    if let more @ 1.. = issues.len().saturating_sub(extent.elements) {
        details += &format!("\nThe JSON and HTML reports have {more} more.\n");
    }
    let message = format!("{} ({})", first.help_text, counted(issues.len(), "element"));
    let (kind, file) = (first.level().name().into(), first.location.as_ref().map(|location| location.file.clone()));
    Case { kind, details, file, ..Case::new(format!("{}{suffix}", first.rule), outcome, message) }
}

/// What belongs to no scanned page.
fn scan_suite(report: &Report, is_cut: bool) -> Option<Suite> {
    let mut notes: Vec<_> = report.warnings().iter().take(MAX_SKIPPED).map(|note| clip(note, 500)).collect();
    notes.extend(
        is_cut
            .then(|| "This file was cut to a size that GitLab takes. The JSON and HTML reports have the rest.".into()),
    );
    let more = report.skipped.len().saturating_sub(MAX_SKIPPED);
    notes.extend((more > 0).then(|| format!("The JSON report lists {more} more skipped addresses.")));
    let complete = match report.summary.partial {
        true => {
            Case { kind: "partial".into(), ..Case::new("scan is complete", Outcome::Error, report.summary.sentence()) }
        }
        false => Case::new("scan is complete", Outcome::Pass, ""),
    };
    let mut cases = if report.summary.partial || !notes.is_empty() { complete.with_notes(&notes) } else { Vec::new() };
    let skipped = report.skipped.iter().take(MAX_SKIPPED);
    cases.extend(skipped.map(|it| Case::new(clip(&it.url, 300), Outcome::Skipped, clip(&it.reason, 300))));
    (!cases.is_empty()).then(|| Suite { name: "a11yfarm".into(), cases })
}

fn write_suite(writer: &mut Writer<&mut dyn Write>, suite: &Suite) -> io::Result<()> {
    let (name, mut totals) = (plain(&suite.name), Totals::default());
    totals.add(suite);
    writer
        .create_element("testsuite")
        .with_attribute(("name", name.as_str()))
        .with_attributes(totals.attributes().iter().map(|(name, value)| (*name, value.as_str())))
        .write_inner_content(|writer| suite.cases.iter().try_for_each(|case| write_case(writer, &name, case)))
        .map(drop)
}

fn write_case(writer: &mut Writer<&mut dyn Write>, suite: &str, case: &Case) -> io::Result<()> {
    let (name, file) = (plain(&case.name), case.file.as_deref().map(plain));
    let attributes = [("classname", suite), ("name", &name), ("time", "0")];
    let element = writer.create_element("testcase").with_attributes(attributes);
    let element = element.with_attributes(file.as_deref().map(|file| ("file", file)));
    if case.outcome == Outcome::Pass && case.output.is_empty() {
        return element.write_empty().map(drop);
    }
    let content = |writer: &mut Writer<&mut dyn Write>| {
        write_outcome(writer, case)?;
        if !case.output.is_empty() {
            writer.create_element("system-out").write_text_content(BytesText::new(&legible(&case.output)))?;
        }
        Ok(())
    };
    element.write_inner_content(content).map(drop)
}

fn write_outcome(writer: &mut Writer<&mut dyn Write>, case: &Case) -> io::Result<()> {
    let name = match case.outcome {
        Outcome::Pass => return Ok(()),
        Outcome::Failure => "failure",
        Outcome::Error => "error",
        Outcome::Skipped => "skipped",
    };
    let mut element = writer.create_element(name).with_attribute(("message", &*plain(&case.message)));
    if case.outcome != Outcome::Skipped {
        element = element.with_attribute(("type", &*plain(&case.kind)));
    }
    let text = legible(&format!("{}\n{}", case.message, case.details));
    element.write_text_content(BytesText::new(text.trim_end())).map(drop)
}
