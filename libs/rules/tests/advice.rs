use std::collections::BTreeSet;

use a11yfarm_rules::{Kind, advice, catalogue, remediate, rules};

use crate::LANGUAGES;

#[test]
fn every_rule_has_whole_sentences_in_both_languages() {
    assert!(rules().count() > 100);
    for rule in rules() {
        let [english, french] = LANGUAGES.map(|language| advice(rule, language).expect(rule));
        assert!(english.problem != french.problem && english.steps != french.steps, "{rule}");
        for text in [english.problem, english.steps, french.problem, french.steps] {
            assert!(text.starts_with(char::is_uppercase) && text.ends_with('.'), "{rule}: {text}");
        }
    }
}

#[test]
fn each_rule_of_a_scan_has_advice() {
    for rule in catalogue().iter().filter(|rule| rule.kind() != Kind::Audit) {
        assert!(advice(&rule.id, LANGUAGES[0]).is_some(), "{} needs `problem` and `steps`", rule.id);
    }
}

#[test]
fn a_message_has_the_same_placeholders_in_both_languages() {
    let placeholders = |text: &str| -> BTreeSet<String> {
        text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_owned())).collect()
    };
    for rule in catalogue() {
        for (key, message) in &rule.messages {
            assert_eq!(placeholders(&message.text.en), placeholders(&message.text.fr), "{} {key}", rule.id);
        }
    }
}

#[test]
fn no_snippet_comes_back_as_it_came() {
    for rule in rules() {
        for html in ["<div>Text</div>", "<img src=\"a.png\">", "<section class=\"long\">"] {
            for language in LANGUAGES {
                assert_ne!(remediate(rule, html, "", language).unwrap().code_fix, html, "{rule}");
            }
        }
    }
}
