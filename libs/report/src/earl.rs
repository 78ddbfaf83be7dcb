//! EARL in JSON-LD, as the W3C's table of ACT implementations takes it.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use a11yfarm_proto::Issue;
use a11yfarm_rules::success_criterion;
use serde_json::{Value, json};

use crate::{Finding, Page, Report, report::Standing, words::path};

const CONTEXT: &str = "https://www.w3.org/WAI/content-assets/wcag-act-rules/earl-context.json";
/// Each line has a number and the name that WCAG's own addresses give it.
const CRITERIA: &str = include_str!("../data/success-criteria.txt");

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let found = report.groups.iter().filter(|(key, _)| key.0 != Standing::Fixed);
    let tests: BTreeMap<_, _> = found.map(|(_, group)| (group.rule.rule.as_str(), test(&group.rule))).collect();
    let release = json!({ "@type": "Version", "revision": report.summary.release() });
    let assertor = json!({ "@type": "Assertor", "name": "a11yfarm", "release": release });
    write!(out, r#"{{"@context":"{CONTEXT}","@graph":[{assertor}"#)?;
    for (page, line) in report.pages().zip(&report.pages) {
        let page = page?;
        let assertions: Vec<_> = tests.iter().flat_map(|(rule, test)| assertions(&page, rule, test)).collect();
        let subject = json!({ "@type": "TestSubject", "source": line.redirect.as_ref().unwrap_or(&page.url), "title": report.label(line), "assertions": assertions });
        write!(out, ",\n{subject}")?;
    }
    writeln!(out, "\n]}}")
}

fn test(rule: &Issue) -> Value {
    let numbers = rule.tags.iter().filter_map(|tag| success_criterion(tag));
    let name_of = |number: String| CRITERIA.lines().find_map(|line| line.strip_prefix(&format!("{number} ")));
    let criteria: Vec<_> = numbers.filter_map(name_of).map(|name| format!("WCAG2:{name}")).collect();
    json!({ "@type": "TestCase", "title": rule.rule, "isPartOf": criteria })
}

/// One for each finding of the rule. With none it passed, unless the page or that rule's part in it was not measured.
fn assertions(page: &Page, rule: &str, test: &Value) -> Vec<Value> {
    let assertion =
        |result: Value| json!({ "@type": "Assertion", "mode": "earl:automatic", "test": test, "result": result });
    let shared: Vec<_> =
        page.shared.iter().filter(|it| it.rule == rule).map(|it| (Finding::from(it), it.is_needs_review)).collect();
    let own = page.data.iter().filter(|it| it.rule == rule).map(|it| (it, it.is_needs_review));
    let findings = own.chain(shared.iter().map(|(finding, is_doubt)| (finding, *is_doubt)));
    let results = findings.map(|(finding, is_doubt)| {
        let outcome = if is_doubt { "earl:cantTell" } else { "earl:failed" };
        json!({ "@type": "TestResult", "outcome": outcome, "pointer": path(&finding.selector), "description": finding.summary })
    });
    let assertions: Vec<_> = results.map(assertion).collect();
    let otherwise = match page.error {
        Some(_) => "earl:untested",
        None if page.gaps.iter().any(|gap| gap.touches_rule(rule)) => "earl:cantTell",
        None => "earl:passed",
    };
    if assertions.is_empty() {
        vec![assertion(json!({ "@type": "TestResult", "outcome": otherwise }))]
    } else {
        assertions
    }
}
