use a11yfarm_rgaa::AuditType;
use serde_json::{Value, json};

use crate::stand_in::{Ara, results};

/// A statement with all that Ara's form asks for, and these fields.
fn whole(fields: Value) -> Value {
    let mut statement = json!({
        "initiator": "Mairie", "auditorOrganisation": "Cabinet", "procedureUrl": "https://example.com",
        "contactEmail": "aide@example.com", "technologies": ["HTML"], "tools": ["a11yfarm"],
        "environments": [{ "platform": "PC", "operatingSystem": "W", "assistiveTechnology": "NVDA", "browser": "Edge" }],
    });
    statement.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    statement
}

#[tokio::test]
async fn a_statement_that_aras_form_would_refuse_is_neither_published_nor_copied() {
    let ara = Ara::start();
    let (id, _) = ara.audit("FULL");
    let error = ara.refusal("update_statement", json!({ "editUniqueId": id, "initiator": "Mairie" })).await;
    for field in [
        "auditorOrganisation",
        "procedureUrl",
        "contactEmail or contactFormUrl",
        "technologies",
        "tools",
        "environments",
    ] {
        assert!(error.contains(field) && !error.contains("initiator"), "{error}");
    }
    for (field, value) in [
        ("initiator", json!(" ")),
        ("procedureUrl", json!("example.com")),
        ("contactEmail", json!("")),
        ("tools", json!([""])),
    ] {
        let error = ara.refusal("update_statement", whole(json!({ "editUniqueId": id, field: value }))).await;
        assert!(error.contains(&format!("It needs: {field}")), "{error}");
    }
    assert_eq!(ara.js("ara.requests.filter((r) => r.method !== 'GET').length"), 0);

    let mut update = with_pages(&id, ara.call("get_audit", json!({ "uniqueId": id })).await["pages"].clone());
    update["initiator"] = json!("Mairie");
    assert!(ara.call("update_audit", update.clone()).await["avertissement"].as_str().unwrap().contains("procedureUrl"));
    let copy = ara.call("duplicate_audit", json!({ "uniqueId": id, "procedureName": "Copie" })).await;
    assert_eq!(copy["champsRepris"], json!([]));

    ara.call("update_statement", whole(json!({ "editUniqueId": id }))).await;
    update["procedureUrl"] = json!("");
    assert!(ara.refusal("update_audit", update).await.contains("procedureUrl"));
}

#[tokio::test]
async fn a_change_of_status_keeps_the_items_and_a_replaced_one_comes_back_whole() {
    let ara = Ara::start();
    let (id, [page, _]) = ara.audit("FAST");
    let record = async |status: &str, items: Value| {
        let result =
            json!({ "pageId": page, "topic": 1, "criterium": 1, "status": status, "notCompliantItems": items });
        ara.call("update_audit_results", json!({ "uniqueId": id, "results": [result] })).await
    };
    assert!(record("NOT_COMPLIANT", Value::Null).await["avertissement"].as_str().unwrap().contains("no item"));
    let typed = json!({ "title": "Logo", "comment": "Sans alternative", "userImpact": "MAJOR", "quickWin": true });
    record("NOT_COMPLIANT", json!([typed])).await;
    let items = ara.stored(&id)[0]["notCompliantItems"].clone();
    for status in ["COMPLIANT", "NOT_APPLICABLE", "NOT_TESTED", "NOT_COMPLIANT"] {
        assert_eq!(record(status, Value::Null).await["replacedItems"], Value::Null);
        assert_eq!(ara.stored(&id)[0]["notCompliantItems"], items);
    }
    assert_eq!(record("NOT_COMPLIANT", json!([typed, { "title": "Photo" }])).await["replacedItems"], Value::Null);

    let answer = record("NOT_COMPLIANT", json!([{ "title": "Photo" }])).await;
    let replaced = &answer["replacedItems"];
    assert_eq!((replaced.as_array().unwrap().len(), &replaced[0]["commentText"]), (1, &typed["comment"]));
    record("NOT_COMPLIANT", replaced.clone()).await;
    for field in ["title", "comment", "userImpact", "quickWin"] {
        assert_eq!(ara.stored(&id)[0]["notCompliantItems"][0][field], items[0][field]);
    }
}

#[tokio::test]
async fn an_audit_is_made_published_retested_compared_and_deleted() {
    let ara = Ara::start();
    ara.js("ara.switches.unsorted = true");
    let created = json!({
        "auditType": "FAST", "procedureName": "Site", "auditorName": "A", "auditorEmail": "a@example.com",
        "pages": [{ "name": "Accueil", "url": "https://example.com/" }, { "name": "=1+1", "url": "x" }],
        "pageElements": { "multimedia": true, "form": true, "table": true, "frame": true },
    });
    let created = ara.call("create_audit", created).await;
    let id = created["editUniqueId"].as_str().unwrap();
    let audit = json!({ "uniqueId": format!("https://ara.example/audits/{id}/generation") });
    let pages = [0, 1].map(|index| created["pages"][index]["id"].as_u64().unwrap());
    assert!(ara.refusal("publish_audit", audit.clone()).await.starts_with("Ara API error: 409 PUT /audits/"));

    let mut all = results(AuditType::Fast, &pages, "COMPLIANT");
    all[0]["status"] = json!("NOT_COMPLIANT");
    all[0]["notCompliantItems"] = json!([{ "title": "&lt;img&gt;", "comment": "<img> sans alt" }]);
    ara.call("update_audit_results", json!({ "uniqueId": id, "results": all })).await;
    let progress = ara.call("get_audit_progress", audit.clone()).await;
    assert_eq!(json!([progress["publiable"], progress["restants"], progress["avancement"]]), json!([true, 25, "67 %"]));
    let faults = ara.call("get_audit_results", json!({ "uniqueId": id, "status": "NOT_COMPLIANT" })).await;
    let item = &faults["results"][0]["notCompliantItems"][0];
    assert_eq!(json!([faults["total"], item["title"], item["commentText"]]), json!([75, "<img>", "<img> sans alt"]));
    let part =
        ara.call("get_audit_results", json!({ "uniqueId": id, "pageId": pages[0], "offset": 20, "limit": 3 })).await;
    assert_eq!(json!([part["retournes"], part["matching"], part["nextOffset"]]), json!([3, 25, 23]));

    let statement = json!({ "editUniqueId": id, "initiator": "Mairie", "planActionUrl": "https://example.com/plan" });
    assert!(ara.call("update_statement", whole(statement)).await["avertissement"].as_str().unwrap().contains("FAST"));
    ara.call("update_statement", json!({ "editUniqueId": id, "tools": ["NVDA"], "contactName": "" })).await;
    assert_eq!(ara.call("get_audit", audit.clone()).await["planActionUrl"], "https://example.com/plan");
    assert!(ara.call("publish_audit", audit.clone()).await["publicationDate"].is_string());
    let consult = created["consultUniqueId"].as_str().unwrap();
    let report = ara.try_call("get_report", json!({ "consultUniqueId": audit["uniqueId"] })).await.unwrap();
    assert_eq!(report, ara.js(&format!("JSON.stringify(ara.call('GET', '/reports/{consult}'), null, 2)")));
    let csv = ara.try_call("export_csv", audit.clone()).await.unwrap();
    assert!(csv.starts_with("Critères,Éléments transverses,Accueil,'=1+1\n1.1,NT,NC,C\n"), "{csv}");

    let copy = ara.call("duplicate_audit", json!({ "uniqueId": id, "procedureName": "Contre-audit" })).await;
    assert_eq!(
        copy["champsRepris"],
        json!(["initiator", "auditorOrganisation", "procedureUrl", "contactEmail", "technologies", "tools"])
    );
    let copy = &copy["newEditUniqueId"];
    let page = &ara.call("get_audit_progress", json!({ "uniqueId": copy })).await["pages"][1]["pageId"];
    let fixed = json!([{ "pageId": page, "topic": 1, "criterium": 1, "status": "COMPLIANT" }]);
    ara.call("update_audit_results", json!({ "uniqueId": copy, "results": fixed })).await;
    let changes = ara.call("compare_audits", json!({ "uniqueIdBefore": id, "uniqueIdAfter": copy })).await;
    assert_eq!(json!([changes["avant"]["taux"], changes["apres"]["taux"]]), json!([96, 100]));
    assert_eq!(
        changes["resultatsChanges"]["liste"],
        json!([{ "critere": "1.1", "page": "Accueil", "avant": "NC", "apres": "C" }])
    );

    ara.call("delete_audit", audit).await;
    assert!(ara.refusal("update_statement", json!({ "editUniqueId": id })).await.starts_with("Ara API error: 410"));
}

#[tokio::test]
async fn an_update_loses_only_what_it_names() {
    let ara = Ara::start();
    let (id, pages) = ara.audit("FAST");
    ara.call(
        "update_audit_results",
        json!({ "uniqueId": id, "results": results(AuditType::Fast, &pages, "COMPLIANT") }),
    )
    .await;
    let read = async || ara.call("get_audit", json!({ "uniqueId": id })).await;
    let stored = read().await;
    let [first, second] =
        [0, 1].map(|n| json!({ "name": stored["pages"][n]["name"], "url": stored["pages"][n]["url"] }));
    let update = |fields: Value| {
        let mut args = json!({
            "uniqueId": id, "auditType": "FAST", "procedureName": "Site", "auditorName": "A",
            "auditorEmail": "a@example.com", "pages": [second, first],
        });
        args.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        args
    };
    let on = |reader, browser| json!({ "platform": "PC", "operatingSystem": "W", "assistiveTechnology": reader, "browser": browser });

    ara.call("update_audit", update(json!({ "environments": [on("NVDA", "Edge")] }))).await;
    ara.call("update_audit", update(json!({ "environments": [on("NVDA", "Firefox"), on("JAWS", "Edge")] }))).await;
    ara.call("update_audit", update(json!({}))).await;
    assert_eq!((read().await["environments"].as_array().unwrap().len(), ara.stored(&id).len()), (2, 50));

    for (fields, expected) in [
        (json!({ "pages": [first] }), "deletePageIds"),
        (json!({ "pages": [{ "id": 999, "name": "x", "url": "y" }] }), "999 does not belong"),
        (json!({ "environments": [{}] }), "`environments[0]`"),
    ] {
        let error = ara.refusal("update_audit", update(fields)).await;
        assert!(error.contains(expected), "{error}");
    }
    ara.call("update_audit", update(json!({ "pages": [first], "deletePageIds": [pages[1]] }))).await;
    assert_eq!(ara.stored(&id).len(), 25);
}

/// The arguments of an update that gives an audit these pages.
fn with_pages(id: &str, pages: Value) -> Value {
    json!({
        "uniqueId": id, "auditType": "FAST", "procedureName": "Site", "auditorName": "A",
        "auditorEmail": "a@example.com", "pages": pages,
    })
}

#[tokio::test]
async fn a_page_can_take_the_name_of_another() {
    let ara = Ara::start();
    let (id, [first, second]) = ara.audit("FAST");
    let names = || ara.js(&format!("ara.call('GET', '/audits/{id}').pages.map((page) => page.name)"));
    let pages = json!([{ "id": first, "name": "Horaires", "url": "a" }, { "id": second, "name": "Accès", "url": "b" }]);

    ara.js("ara.switches.fail('PUT /audits/{edit}', { skip: 2 })");
    assert!(ara.refusal("update_audit", with_pages(&id, pages.clone())).await.starts_with("Ara API error: 500"));
    assert_eq!(names(), json!(["Catalogue", "Horaires"]));
    ara.call("update_audit", with_pages(&id, pages)).await;
    assert_eq!(names(), json!(["Horaires", "Accès"]));
}

#[tokio::test]
async fn an_update_that_fails_after_taking_effect_is_not_made_twice() {
    let ara = Ara::start();
    let (id, _) = ara.audit("FAST");
    ara.js("ara.switches.fail('PUT /audits/{edit}', { when: 'after' })");
    let error = ara.refusal("update_audit", with_pages(&id, json!([{ "name": "Neuve", "url": "a" }]))).await;
    assert!(error.contains("changed all the same"), "{error}");
    assert_eq!(ara.js("ara.requests.filter((r) => r.method === 'PUT').length"), 1);
}

#[tokio::test]
async fn setting_the_initiator_of_a_partial_audit_warns_as_a_statement_does() {
    let ara = Ara::start();
    let (id, _) = ara.audit("FAST");
    let mut args = with_pages(&id, json!([{ "name": "Neuve", "url": "a" }]));
    args["initiator"] = json!("Mairie");
    let warning = ara.call("update_audit", args).await["avertissement"].to_string();
    assert!(warning.contains("is partial (FAST, not FULL) and is incomplete (25 result(s)"), "{warning}");
}

#[tokio::test]
async fn a_duplicate_whose_answer_is_lost_is_not_repeated() {
    let ara = Ara::start();
    let (id, _) = ara.audit("FAST");
    ara.js("ara.switches.drop((request) => request.method === 'POST', { when: 'after' })");
    let error = ara.refusal("duplicate_audit", json!({ "uniqueId": id, "procedureName": "Copie" })).await;
    assert!(error.contains("may have been created"), "{error}");
    assert_eq!(ara.js("ara.requests.filter((r) => r.method === 'POST').length"), 1);
}

#[tokio::test]
async fn an_image_is_uploaded_under_a_plain_name() {
    let ara = Ara::start();
    let src = ara.client.upload_image("é 100%.png", "image/png", b"\x89PNG\r\n\x1a\n".to_vec()).await.unwrap();
    assert!(src.starts_with("/uploads/editor/") && src.ends_with("/--100-.png"), "{src}");
}
