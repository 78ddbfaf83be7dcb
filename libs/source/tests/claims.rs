//! A line is named only where the file bears it out.

use a11yfarm_source::{Declaration, Found, Verdict};
use serde_json::{Value, json};

use crate::project;

/// `FILE:LINE`, `FILE`, or why there is neither.
fn judged(source: &str, mut claim: Value) -> String {
    let (_folder, finder) = project(&[("root/src/Part", source)]);
    claim["file"] = "src/Part".into();
    match finder.judge_named(&serde_json::from_value(claim).unwrap(), None) {
        Verdict::Here(place) => place.line.map_or(place.file.clone(), |line| format!("{}:{line}", place.file)),
        other => format!("{other:?}"),
    }
}

fn vue(source: &str, differences: Value) -> String {
    let alone = json!({ "place": 0, "count": 1 });
    let mut element = json!({ "name": "input", "isComponent": false, "isRoot": false, "attributes": {}, "text": "",
        "ancestors": ["form"], "twins": alone, "peers": alone });
    element.as_object_mut().unwrap().extend(differences.as_object().unwrap().clone());
    let file = format!("<template><form>\n{source}\n</form></template>\n<script>'<input>'</script>");
    judged(&file, json!({ "kind": "template", "element": element }))
}

#[test]
fn a_vue_tag_is_told_by_its_attributes_its_parents_and_its_turn() {
    let named = "<input name=\"a\">\n<textarea />\n<input :name=\"b\" v-model=\"c\" aria-label=\"B\">\n<p><input></p>";
    assert_eq!(vue(named, json!({ "attributes": { "name": "a" } })), "src/Part:2");
    assert_eq!(vue(named, json!({ "attributes": { "name": "a", "aria-label": "B" } })), "src/Part:4");
    assert_eq!(vue(named, json!({ "ancestors": ["p", "form"] })), "src/Part:5");
    let in_column = "<el-switch />\n<el-table><el-column>\n<el-button /></el-column></el-table>";
    assert_eq!(vue(in_column, json!({ "name": "Button", "isComponent": true })), "src/Part:4");
    let second = json!({ "place": 1, "count": 2 });
    assert_eq!(vue("<input>\n<input>", json!({ "twins": second, "peers": second })), "src/Part:3");
}

#[test]
fn a_vue_tag_that_could_be_another_gets_no_line() {
    let second = json!({ "place": 1, "count": 2 });
    assert_eq!(vue("<input v-if=\"a\">\n<input v-else>", json!({})), "src/Part");
    assert_eq!(
        vue("<input v-for=\"a in b\">\n<input v-if=\"c\">", json!({ "twins": second, "peers": second })),
        "src/Part"
    );
    assert_eq!(vue("<el-switch />", json!({ "name": "Button", "isComponent": true })), "src/Part");
    assert_eq!(vue("<select />", json!({})), "Unknown");
}

#[test]
fn a_noted_position_must_hold_the_tag() {
    let source = "<p>\n  😀 <img>\n</p>";
    let svelte = |line: u32, tag: &str| {
        judged(source, json!({ "kind": "tag", "tag": tag, "at": { "line": line, "column": 6 } }))
    };
    assert_eq!(svelte(2, "img"), "src/Part:2");
    assert_eq!([svelte(1, "img"), svelte(2, "input"), svelte(u32::MAX, "img")], ["Unknown"; 3]);
    let react = |line: u32, column: u32| {
        judged(source, json!({ "kind": "jsx", "owners": [], "at": { "line": line, "column": column } }))
    };
    assert_eq!([react(2, 6), react(3, 1), react(0, 0)], ["src/Part:2", "src/Part", "src/Part"]);
}

#[test]
fn a_declaration_is_found_in_a_compiled_sheet_by_its_rule() {
    let source = "<style scoped>.a { color: #aaa }\n.b {\n  background-color: #aaa;\n  color: #aaa;\n}\n.c { color: #aaa }\n.c { color: #aaa }";
    let (_folder, finder) = project(&[("root/src/Part.vue", source)]);
    let Found::File(file) = finder.find("src/Part.vue", None) else { panic!() };
    let line = |selector| {
        let declaration =
            Declaration { sheet: "compiled", line: 0, column: 0, selector, property: "color", value: "#aaa" };
        declaration.place_in(&file).and_then(|place| place.line)
    };
    assert_eq!(
        [".a[data-v-1f]", ".b.svelte-x1", "._b_31kaj_3", ".c", ".d"].map(line),
        [Some(1), Some(4), Some(4), None, None]
    );
}
