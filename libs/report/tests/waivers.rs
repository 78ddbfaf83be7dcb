use a11yfarm_report::Waiver;

use super::*;

fn waivers(table: &str) -> Result<Vec<Waiver>, toml::de::Error> {
    #[derive(serde::Deserialize)]
    struct Settings {
        waivers: Vec<Waiver>,
    }
    toml::from_str(&format!("[[waivers]]\n{table}")).map(|settings: Settings| settings.waivers)
}

fn site() -> [Page; 2] {
    [page("/", [image("logo"), issue("label", "city")]), page("/blog/été?p=2", [image("logo"), image("photo")])]
}

fn waived(table: &str) -> Report {
    report_with(Scan { waivers: &waivers(&format!("reason = 'Agreed'\n{table}")).unwrap(), ..scan() }, site())
}

#[test]
fn a_waiver_covers_what_matches_all_that_it_gives() {
    for (table, count) in [
        ("rule = 'image-alt'", 3),
        ("rule = ' Image-Alt '", 3),
        ("element = '#logo'", 2),
        ("element = 'label-city'", 1),
        ("page = '/'", 2),
        ("page = '/blog/*'", 2),
        ("page = '/blog/été'", 2),
        ("page = 'https://site.example/blog/*'", 2),
        ("rule = 'image-alt'\nelement = '#logo'\npage = '/blog/*'", 1),
        ("rule = 'label'\npage = '/blog/*'", 0),
    ] {
        assert_eq!(waived(table).summary().waived, count, "{table}");
    }
}

#[test]
fn a_waived_finding_fails_nothing_and_is_shown_with_its_reason() {
    let report = waived("page = '*'");
    assert!(!report.fails(Impact::Minor));
    assert_eq!((report.summary().findings, report.summary().by_impact.total()), (4, 0));
    for format in [Format::Text, Format::Json, Format::Junit, Format::Markdown, Format::Html] {
        assert!(written(&report, format).contains("Agreed"), "{format:?}");
    }
    assert_eq!(parsed(&report, Format::Sarif)["runs"][0]["results"], serde_json::json!([]), "GitHub would open alerts");
}

#[test]
fn a_waiver_holds_through_its_last_day() {
    for until in ["2027-03-31", "'2027-03-31'"] {
        assert!(!waived(&format!("page = '*'\nuntil = {until}")).fails(Impact::Minor));
    }
    let late = waived("page = '*'\nuntil = 2027-03-30");
    assert!(late.fails(Impact::Minor));
    assert!(late.warnings()[0].contains("expired on 2027-03-30"));
}

#[test]
fn a_baseline_does_not_prolong_a_waiver() {
    assert_eq!(changes(&since(&waived("rule = 'label'"), site())), [1, 3, 0, 0]);
}

#[test]
fn a_waiver_by_fingerprint_follows_its_element_and_not_a_twin_that_takes_its_number() {
    let waivers = waivers("reason = 'Agreed'\nelement = 'first'").unwrap();
    let named = |fingerprint: &str, issue: Issue| Issue { fingerprint: fingerprint.into(), ..issue };
    let mut before = report_with(Scan { waivers: &waivers, ..scan() }, [page("/", [named("first", row_button(1))])]);
    // The second time, the baseline is one that has followed it.
    for _ in 0..2 {
        let now = [page("/", [named("first", toolbar_button()), named("second", row_button(1))])];
        before = report_with(Scan { waivers: &waivers, baseline: Some(&saved(&before)), ..scan() }, now);
        let data = before.pages().next().unwrap().unwrap().data;
        assert_eq!(Vec::from_iter(data.iter().map(|it| it.waiver.is_some())), [false, true]);
    }
}

#[test]
fn an_unused_waiver_is_named() {
    assert_eq!(waived("rule = 'lable'").warnings(), [r#"The waiver rule = "lable" is unused: nothing matches it."#]);
}

#[test]
fn a_mistake_never_widens_a_waiver() {
    for (table, cause) in [
        ("rule = 'label'", "needs a `reason`"),
        ("reason = 'x'", "at least one of"),
        ("reason = 'x'\nrule = 'label'\npage = ' '", "`page` is empty"),
        ("reason = 'x'\nrule = 'label'\npages = '/'", "unknown field `pages`"),
        ("reason = 'x'\nrule = 'label'\nuntil = '01/02/2027'", "such as 2027-03-31"),
        ("reason = 'x'\nrule = 'label'\nuntil = '27-03-31'", "such as 2027-03-31"),
    ] {
        let message = waivers(table).unwrap_err().to_string();
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
    }
}
