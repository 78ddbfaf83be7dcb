use a11yfarm_rgaa::{Official, reference};
use serde_json::{Value, from_value, json};

fn criterion(args: Value, official: Option<&Official>) -> Value {
    reference::get_rgaa_criterion(&from_value(args).unwrap(), official).unwrap()
}

#[test]
fn the_method_and_the_list_cover_fifty_complementary_criteria() {
    let method = reference::get_audit_method(&from_value(json!({ "auditType": "COMPLEMENTARY" })).unwrap());
    assert_eq!(method["criteres"], 50);
    assert!(method["exigentDavantage"]["clavier"]["criteres"].as_array().unwrap().contains(&json!("10.7")));
    let list = |args| reference::list_rgaa_criteria(&from_value(args).unwrap(), None);
    let listed = list(json!({ "auditType": "COMPLEMENTARY" })).unwrap();
    assert_eq!((&listed["criteriaCount"], &listed["filter"]["topic"]), (&json!(50), &json!("none")));
    assert_eq!(list(json!({ "auditType": "FAST", "topic": 2.0 })).unwrap()["topics"], json!([]));
    assert!(list(json!({ "topic": 14 })).is_err());
}

#[test]
fn a_criterion_is_given_offline_and_an_unknown_one_lists_its_neighbours() {
    let answer = criterion(json!({ "topic": 10, "criterium": 7, "locale": "en" }), None);
    assert_eq!(answer["verification"]["besoins"], json!(["clavier", "rendu"]));
    assert_eq!((&answer["inComplementaryAudit"], &answer["tests"][0]["number"]), (&json!(true), &json!("1")));
    assert_eq!(answer["text"]["source"], "built-in");
    let unknown = reference::get_rgaa_criterion(&from_value(json!({ "topic": 2, "criterium": 3 })).unwrap(), None);
    assert!(unknown.unwrap_err().to_string().ends_with("2.1, 2.2"));
}

#[test]
fn the_official_text_adds_cases_and_procedures() {
    let Some(dir) = crate::official_dir() else { return };
    let official = Official::load(&dir).unwrap();
    for (locale, source) in [("fr", "official"), ("en", "built-in")] {
        let answer = criterion(json!({ "topic": 1, "criterium": 3, "locale": locale }), Some(&official));
        assert_eq!(answer["text"]["source"], source);
        assert_eq!(answer["title"].as_str().unwrap().ends_with('?'), locale == "fr");
        assert!(answer["particularCases"][0].is_string() && answer["tests"][0]["procedure"].is_string());
    }
}
