//! SARIF 2.1.0, within what GitHub code scanning takes.

use std::{
    collections::{BTreeMap, HashSet},
    io::{self, Write},
};

use a11yfarm_proto::{ColorRule, Impact, Issue, Locale, Location};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

use crate::{
    Change, Earlier, Finding, Report,
    identity::{Address, Identity, Setting},
    report::{GroupKey, PageName, Standing},
    states::component_of,
    words::{clip, colour_rule, path, plain, surroundings, web_link},
};

/// Of more, GitHub would keep the most severe, and not the new ones.
const MAX_RESULTS: usize = 5000;
const MAX_NOTIFICATIONS: usize = 1000;
const MAX_TAGS: usize = 10;
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // The groups are in order of importance. GitHub would open an alert for a finding that is fixed or waived.
    let (mut room, mut left_out) = (MAX_RESULTS, 0);
    let mut take = |wanted: usize| {
        let quota = wanted.min(room);
        (room, left_out) = (room - quota, left_out + wanted - quota);
        quota
    };
    let (mut quotas, mut rules) = (BTreeMap::new(), BTreeMap::<&str, &Issue>::new());
    for (key, group) in report.groups.iter().filter(|(key, _)| key.0 <= Standing::Review) {
        quotas.insert(key, take(group.findings));
        rules.entry(&group.rule.rule).or_insert(&group.rule);
    }
    // GitHub closes the alert of a result that is absent, so what could not be looked for is handed on.
    let mut handed_on = Vec::new();
    for unchecked in report.unchecked.iter().filter(|unchecked| unchecked.is_handed_on) {
        let earlier: Vec<Earlier> = report.spool.get(unchecked.findings)?;
        let summary = format!("From the baseline, and not checked: {}.", unchecked.reason.words(Locale::En));
        for mut finding in earlier.iter().take(take(earlier.len())).map(Finding::from) {
            (finding.issue.summary, finding.baseline) = (summary.clone(), Some(Change::Known));
            handed_on.push((&unchecked.page, finding));
        }
    }
    for (_, finding) in &handed_on {
        rules.entry(&finding.rule).or_insert(finding);
    }
    let indexes: BTreeMap<_, _> = rules.keys().copied().zip(0..).collect();

    let summary = &report.summary;
    let rules: Vec<_> = rules.into_values().map(rule).collect();
    let tool = json!({ "driver": { "name": "a11yfarm", "version": summary.release(), "rules": rules } });
    // GitHub changes no alert after a run that was not successful.
    let invocation = json!({
        "executionSuccessful": summary.scanned > 0 && !summary.partial,
        "toolExecutionNotifications": notifications(report, left_out),
    });
    let properties = json!({ "summary": summary });
    write!(out, r#"{{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{{"#)?;
    write!(out, r#""tool":{tool},"invocations":[{invocation}],"properties":{properties},"results":["#)?;
    let mut separator = "\n";
    let mut write_result = |page: &PageName, issue: &Finding, name: &str| {
        let result = result(report, page, issue, name, indexes[issue.rule.as_str()]);
        write!(out, "{}{result}", std::mem::replace(&mut separator, ",\n"))
    };
    for (page, line) in report.pages().zip(&report.pages) {
        let page = page?;
        let inherited: HashSet<_> = page.data.iter().filter_map(|finding| finding.known_as.as_ref()).collect();
        for issue in &page.data {
            if let Some(quota @ 1..) = quotas.get_mut(&GroupKey::new(Standing::of(issue), issue)) {
                *quota -= 1;
                // A new twin may have the fingerprint that an older one's alert goes by.
                let is_taken = issue.known_as.is_none() && inherited.contains(&issue.fingerprint);
                write_result(
                    line,
                    issue,
                    &format!("{}{}", issue.first_fingerprint(), if is_taken { "+" } else { "" }),
                )?;
            }
        }
    }
    handed_on.iter().try_for_each(|(page, issue)| write_result(page, issue, issue.first_fingerprint()))?;
    writeln!(out, "\n]}}]}}")
}

/// In a SARIF message, `[text](address)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": plain(text).replace("](", "] (").replace('{', "{{").replace('}', "}}") })
}

fn level(impact: Impact) -> &'static str {
    match impact {
        Impact::Critical | Impact::Serious => "error",
        Impact::Moderate => "warning",
        Impact::Minor => "note",
    }
}

fn rule(issue: &Issue) -> Value {
    let mut tags = vec!["accessibility"];
    for tag in &issue.tags {
        if tags.len() < MAX_TAGS && !tags.contains(&tag.as_str()) {
            tags.push(tag);
        }
    }
    // GitHub wants both, and a baseline keeps only the first.
    let description = if issue.description.is_empty() { &issue.help_text } else { &issue.description };
    let mut rule = json!({
        "id": issue.rule,
        "shortDescription": message(&clip(&issue.help_text, 999)),
        "fullDescription": message(&clip(description, 999)),
        "help": message(&format!("{}. {}", issue.help_text, issue.help_url)),
        "defaultConfiguration": { "level": level(issue.level()) },
        "properties": { "tags": tags },
    });
    if let Some(url) = web_link(&issue.help_url) {
        rule["helpUri"] = url.into();
    }
    rule
}

/// The page as a relative path: GitHub refuses a location whose scheme is not that of the checkout.
fn artifact(report: &Report, url: &str) -> Value {
    let path = report.route(url) + if Address::of(url).route.ends_with('/') { "index.html" } else { "" };
    json!({ "uri": utf8_percent_encode(path.trim_start_matches('/'), IN_PATH).to_string() })
}

fn in_source(Location { file, line, column, .. }: &Location) -> Value {
    let mut region = json!({ "startLine": line.unwrap_or(1) });
    if let Some(column) = column {
        region["startColumn"] = json!(column);
    }
    json!({ "artifactLocation": { "uri": utf8_percent_encode(file, IN_PATH).to_string() }, "region": region })
}

/// `fingerprint` names its alert, with its page and its rule.
fn result(report: &Report, line: &PageName, issue: &Finding, fingerprint: &str, rule_index: usize) -> Value {
    let Identity { route, name, setting } =
        Identity::new(&line.url, &line.name, Setting::new(line.viewport, &line.conditions));
    let host = (report.hosts.len() > 1).then(|| Address::of(&line.url).host);
    // A component is explored on whichever page comes first.
    let (route, name) = if component_of(&issue.state).is_some() { Default::default() } else { (route, name) };
    let mut named = json!([host, route, name, setting.viewport, issue.rule, fingerprint]).to_string();
    named.extend(setting.conditions.map(|conditions| json!(conditions).to_string()));
    let hash = hex::encode(&digest(&SHA256, named.as_bytes()).as_ref()[..16]);
    let around = issue.context.as_ref().and_then(|context| surroundings(context, Locale::En));
    let element = path(&issue.selector) + &around.map(|around| format!(" ({around})")).unwrap_or_default();
    let state = issue.state.as_ref().map(|state| format!(", with {}", state.name)).unwrap_or_default();
    let text = format!("{}: {element} on {}{state}. {}", issue.help_text, report.label(line), issue.summary);
    let on_page = || {
        // A rendered element has no line, but GitHub needs one.
        let region = json!({ "startLine": 1, "snippet": { "text": clip(&issue.source, 1000) } });
        json!({ "artifactLocation": artifact(report, &line.url), "region": region })
    };
    let mut result = json!({
        "ruleId": issue.rule,
        "ruleIndex": rule_index,
        "kind": if issue.is_needs_review { "review" } else { "fail" },
        "level": if issue.is_needs_review { "none" } else { level(issue.level()) },
        "message": message(&text),
        "locations": [{
            "physicalLocation": issue.location.as_ref().map_or_else(on_page, in_source),
            "logicalLocations": [{ "fullyQualifiedName": path(&issue.selector), "kind": "element" }],
        }],
        "webRequest": { "target": line.url },
        // GitHub reads only the first.
        "partialFingerprints": { "primaryLocationLineHash": hash, "a11yfarm/v1": hash },
        "properties": { "impact": issue.level(), "fingerprint": issue.fingerprint },
    });
    if let Some(context) = &issue.context {
        result["properties"]["context"] = json!(context);
    }
    if let Some(component) = issue.location.as_ref().and_then(|location| location.component.as_ref()) {
        result["properties"]["component"] = json!(component);
    }
    if let Some(rule @ ColorRule { location: Some(location), .. }) = &issue.color_rule {
        let said = message(&format!("The colour is set by {}", colour_rule(rule)));
        result["relatedLocations"] = json!([{ "id": 1, "physicalLocation": in_source(location), "message": said }]);
    }
    if let Some(change) = issue.baseline {
        result["baselineState"] = if change == Change::New { "new" } else { "unchanged" }.into();
    }
    result
}

fn notifications(report: &Report, left_out: usize) -> Vec<Value> {
    let about = |level: &str, url: &str, text: String| {
        let location = json!({ "physicalLocation": { "artifactLocation": artifact(report, url) } });
        json!({ "level": level, "message": message(&text), "locations": [location] })
    };
    let failed = report
        .failures()
        .map(|(line, error)| about("warning", &line.url, format!("{} was not scanned: {}", report.label(line), error)));
    let gaps = report.partly_scanned().flat_map(|line| line.gaps.iter().map(move |gap| (line, gap)));
    let gaps = gaps.map(|(line, (kind, text))| {
        let mut notification =
            about("warning", &line.url, format!("{} was partly scanned: {text}", report.label(line)));
        notification["descriptor"] = json!({ "id": kind.name() });
        notification
    });
    let skipped =
        report.skipped.iter().map(|it| about("note", &it.url, format!("{} was skipped: {}", it.url, it.reason)));
    let notes = report.notes.iter().map(|(note, places)| {
        let line = &report.pages[places[0] as usize];
        let others = if places.len() > 1 { format!(" and {} more", places.len() - 1) } else { String::new() };
        about("warning", &line.url, format!("{}{others}: {note}", report.label(line)))
    });
    let mut warnings = report.warnings();
    warnings.extend(report.summary.partial.then(|| "The scan is partial.".into()));
    warnings.extend((left_out > 0).then(|| {
        format!(
            "The {left_out} least important results are left out: GitHub keeps {MAX_RESULTS}. The JSON report has all."
        )
    }));
    let warnings = warnings.iter().map(|text| json!({ "level": "warning", "message": message(text) }));
    warnings.chain(failed).chain(gaps).chain(notes).chain(skipped).take(MAX_NOTIFICATIONS).collect()
}
