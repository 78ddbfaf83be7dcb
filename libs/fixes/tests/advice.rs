use std::{fs, path::Path};

use a11yfarm_fixes::{advice, remediate, rules};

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
fn each_of_our_own_rules_has_advice() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../scan/src/rules");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut ids = Vec::new();
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "toml")) {
        let table: toml::Table = toml::from_str(&fs::read_to_string(file).unwrap()).unwrap();
        let listed = table.get("rules").and_then(toml::Value::as_array).into_iter().flatten();
        ids.extend(listed.map(|rule| rule["id"].as_str().unwrap().to_owned()));
    }
    assert!(ids.iter().any(|id| id == "keyboard-trap"));
    ids.retain(|id| !rules().any(|rule| rule == id));
    assert_eq!(ids, [""; 0]);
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
