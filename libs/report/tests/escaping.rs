use a11yfarm_report::Waiver;
use proptest::prelude::*;
use quick_xml::{Reader, events::Event};

use super::*;

const HOSTILE: &str =
    "</script><script>alert(1)</script><!-- ]]> \"'& \u{1b}]0;x\u{7}\0\u{9b}\u{202e}\u{ffff} `` [a](b) @all\n\n# x";

/// A report with this text in every place that a page, a site or a settings file can fill.
fn filled_with(text: &str) -> Report {
    let own = || text.to_owned();
    let fault = |id: &str| Issue {
        description: own(),
        help_text: own(),
        help_url: format!("javascript:{text}"),
        source: format!("<img src=x>{text}"),
        summary: own(),
        selector: vec![own()],
        tags: vec![own()],
        rgaa_tests: vec![own()],
        ..image(id)
    };
    let sample = |issues: Vec<Issue>| Page {
        name: Some(own()),
        title: Some(own()),
        messages: vec![own()],
        gaps: vec![GapKind::Failed.because(format!("x{text}")).in_rules(["other", text]).within(&[format!("x{text}")])],
        ..page(&format!("/?{text}"), issues)
    };
    let baseline = saved(&report([sample(vec![fault("known"), fault("fixed")])]));
    let waiver = serde_json::json!({ "element": "image-alt-waived", "reason": format!("x{text}") });
    let waivers: [Waiver; 1] = [serde_json::from_value(waiver).unwrap()];
    let mut builder = Builder::new().unwrap();
    let unknown = Issue { rule: own(), is_needs_review: true, ..fault("review") };
    builder.add(0, sample(vec![fault("new"), fault("known"), fault("waived"), unknown])).unwrap();
    let error = Some(FailureCode::Internal.because(text));
    builder.add(1, Page { error, ..page(&format!("javascript:{text}"), []) }).unwrap();
    builder.skip(format!("javascript:{text}"), text);
    builder.finish(Scan { baseline: Some(&baseline), waivers: &waivers, messages: vec![own()], ..scan() }).unwrap()
}

fn commands(text: &str) -> String {
    let is_command = |it: &char| it.is_control() && !"\n\t".contains(*it) || "\u{202e}\u{ffff}".contains(*it);
    text.chars().filter(is_command).collect()
}

fn xml_elements(xml: &str) -> Vec<String> {
    let (mut reader, mut names) = (Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                assert!(tag.attributes().all(|attribute| attribute.is_ok()));
                names.push(String::from_utf8_lossy(tag.name().as_ref()).into_owned());
            }
            Event::Eof => return names,
            _ => {}
        }
    }
}

#[test]
fn json_and_sarif_give_the_text_back() {
    let report = filled_with(HOSTILE);
    assert_eq!(parsed(&report, Format::Json)["pages"][0]["title"], HOSTILE);
    let result = &parsed(&report, Format::Sarif)["runs"][0]["results"][0];
    assert_eq!(
        result["locations"][0]["physicalLocation"]["region"]["snippet"]["text"],
        format!("<img src=x>{HOSTILE}")
    );
    assert!(!result["message"]["text"].as_str().unwrap().contains("]("), "a link in a SARIF message");
}

#[test]
fn a_terminal_gets_no_command_but_our_colours() {
    let text = written(&filled_with(HOSTILE), Format::Text);
    let mut pieces = text.split("\u{1b}[");
    assert_eq!(commands(pieces.next().unwrap()), "");
    for piece in pieces {
        assert!(piece.trim_start_matches(|it: char| it.is_ascii_digit()).starts_with('m'));
        assert_eq!(commands(piece), "");
    }
    assert!(text.contains("<script>alert(1)</script>"));
}

#[test]
fn markdown_keeps_it_in_code_spans() {
    let text = written(&filled_with(HOSTILE), Format::Markdown);
    assert!(text.contains("<script>alert(1)</script>"));
    assert_eq!(commands(&text), "");
    for line in text.lines() {
        // The text holds two backticks, so its fence has three.
        let outside: String = line.split("```").step_by(2).collect();
        assert!(!["<script", "@all", "[a]", "# x", "javascript:"].iter().any(|it| outside.contains(it)), "{line}");
    }
}

#[test]
fn html_links_only_to_the_web() {
    let html = written(&filled_with(HOSTILE), Format::Html);
    assert!(!html.contains("href=\"javascript:") && !html.contains("<script>alert"));
    assert_eq!(html_data(&html)["pages"][1]["url"], Value::Null);
    assert!(html_data(&html)["pages"][0]["title"].as_str().unwrap().starts_with("</script><script>alert(1)"));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn no_text_changes_the_structure_of_xml_or_html(
        text in prop_oneof![Just(HOSTILE.to_owned()), r#"z(</script>|<!--|\]\]>|<b>|[<>&"'\x00-\x1f\u{ffff}é🛒]){1,12}"#],
    ) {
        let (harmless, report) = (filled_with("z"), filled_with(&text));
        let (xml, html) = (written(&report, Format::Junit), written(&report, Format::Html));
        prop_assert_eq!(xml_elements(&xml), xml_elements(&written(&harmless, Format::Junit)));
        prop_assert!(!xml.contains("]]>"));
        prop_assert_eq!(html.matches('<').count(), written(&harmless, Format::Html).matches('<').count());
        prop_assert_eq!(commands(&(xml + &html)), "");
    }
}
