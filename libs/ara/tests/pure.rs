use a11yfarm_ara::rich_text::{Document, from_text, to_plain};
use a11yfarm_ara::{ConsultId, EditId, MAX_BODY_BYTES, batch, tools};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

#[test]
fn comments_read_back_as_they_were_meant() {
    for (typed, shown) in [
        ("a <th> b", "a <th> b"),
        ("a &lt;th&gt; &amp; b", "a <th> & b"),
        ("<a href=\"?a&amp;b\">&nbsp;</a>", "<a href=\"?a&amp;b\">&nbsp;</a>"),
        ("Remplacer les &nbsp; par une marge", "Remplacer les &nbsp; par une marge"),
        ("42", "42"),
        ("**a**\r\nb\r\n\r\nc\0", "**a**\nb\n\nc"),
        (r#"{"type":"doc","content":[{"type":"table","content":[{"type":"text","text":"a"}]}]}"#, "a"),
    ] {
        assert!(from_text(typed).starts_with(r#"{"type":"doc","content":[{"type":"paragraph""#), "{typed}");
        assert_eq!(to_plain(&from_text(typed)), shown);
    }
    assert_eq!(to_plain("<p>a &lt;th&gt;</p><ul><li><p>b</p></li><li>c</li></ul>d"), "a <th>\n- b\n- c\nd");
    let built = Document::default().code("<img>", "html").code("", "css").image("/u/k", "vue", 8, 6);
    assert_eq!(to_plain(&built.build()), "<img>\n\n[image: vue /u/k]");
    let item = |text| json!({ "type": "listItem", "content": [{ "type": "text", "text": text }] });
    let list = json!({ "type": "doc", "content": [{ "type": "bulletList", "content": [item("a"), item("b")] }] });
    assert_eq!(to_plain(&list.to_string()), "- a\n- b");
}

#[test]
fn the_table_has_nineteen_tools_with_plain_described_schemas() {
    assert_eq!(tools::all().len(), 19);
    for tool in tools::all() {
        let schema = json!(tool.input_schema);
        assert_eq!(schema["type"], "object");
        assert!(!["$ref", "null", "anyOf", "oneOf"].iter().any(|word| schema.to_string().contains(word)), "{schema}");
        for (name, property) in schema["properties"].as_object().unwrap() {
            assert!(property["description"].is_string() && property["type"].is_string(), "{} {name}", tool.name);
        }
    }
    let tool = tools::all().iter().find(|tool| tool.name == "update_audit_results").unwrap();
    assert_eq!(tool.input_schema["required"], json!(["uniqueId", "results"]));
    assert_eq!(tool.input_schema["properties"]["batchSize"]["type"], "integer");
    assert_eq!(tool.input_schema["properties"]["results"]["items"]["properties"]["topic"]["maximum"], 13);
    assert_eq!([tool.read_only_hint, tool.destructive_hint, tool.idempotent_hint], [false, true, true].map(Some));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn text_survives_the_round_trip_with_no_empty_node(text in "[a<>\"\\\\*{é][a<>/\"\\\\*{}é日 \n]{0,30}[b>]") {
        let stored = from_text(&text);
        prop_assert!(!stored.contains(r#""text":"""#));
        prop_assert_eq!(to_plain(&stored), text);
        prop_assert_eq!(from_text(&stored), stored);
    }

    #[test]
    fn an_id_is_found_in_its_own_kind_of_address_only(
        id in "[A-Za-z0-9_-]{21}",
        site in "(https://ara\\.example|localhost:3000|http://h/api)",
        end in "(|/|/generation|/resultats\\?a=/audits/b|#c)",
    ) {
        let (audit, report) = (format!(" {site}/audits/{id}{end}\n"), format!("{site}/rapport/{id}{end}"));
        let (edit, consult) = (audit.parse::<EditId>().unwrap(), report.parse::<ConsultId>().unwrap());
        prop_assert_eq!([edit.expose(), consult.as_str()], [&id, &id]);
        prop_assert!(report.parse::<EditId>().is_err() && audit.parse::<ConsultId>().is_err());
    }

    #[test]
    fn an_id_cannot_change_the_route(text in "(/audits/)?[a./%?# ]{0,8}") {
        if let Ok(id) = text.parse::<EditId>() {
            prop_assert!(!id.expose().is_empty() && id.expose().chars().all(|c| c == 'a'));
        }
    }

    #[test]
    fn requests_hold_every_entry_once_within_both_limits(
        sizes in prop::collection::vec(prop_oneof![80..300usize, 255_990..256_000usize], 0..80),
        batch_size in 1..30usize,
    ) {
        let requests = batch::plan(&sizes, batch_size);
        prop_assert!(requests.iter().cloned().flatten().eq(0..sizes.len()));
        for request in requests {
            let bytes = r#"{"data":[]}"#.len() + request.len() - 1 + sizes[request.clone()].iter().sum::<usize>();
            prop_assert!(request.len() <= batch_size && bytes <= MAX_BODY_BYTES);
        }
    }
}
