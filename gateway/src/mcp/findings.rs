//! `list_findings` and `remediate`, whose answers hold as many entries as fit.

use a11yfarm_proto::{ListFindingsRequest, ListFindingsResponse, RemediateResponse, Result, json::from_arguments};
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::fit::{Detail, size};
use crate::{Caller, findings::DEFAULT_SIZE, remediate};

/// Of an entry that says that its answer did not fit, beside its id.
const REFUSAL_CHARACTERS: usize = 200;

pub async fn list(caller: &Caller, request: ListFindingsRequest, detail: Detail) -> Result<ListFindingsResponse> {
    let mut page_size = request.page_size.unwrap_or(DEFAULT_SIZE);
    loop {
        let answer = caller.findings(ListFindingsRequest { page_size: Some(page_size), ..request.clone() }).await?;
        let characters = size(&json!(answer));
        match detail.room().filter(|room| characters > *room && page_size > 1) {
            Some(room) => page_size = (page_size as usize * room / characters).max(1) as u32,
            None => return Ok(answer),
        }
    }
}

/// It also takes the fields of one finding by themselves.
fn as_batch(mut arguments: JsonObject) -> Value {
    if arguments.contains_key("issues") || !(arguments.contains_key("rule") || arguments.contains_key("fingerprint")) {
        return arguments.into();
    }
    json!({ "locale": arguments.remove("locale"), "issues": [arguments] })
}

pub async fn remediate(caller: &Caller, arguments: JsonObject, detail: Detail) -> Result<RemediateResponse> {
    let mut answer = remediate::remediate(caller, from_arguments(as_batch(arguments))?).await?;
    // Every id keeps an entry, and no snippet is cut.
    let mut characters: usize = answer.data.iter().map(|entry| entry.id.len() + REFUSAL_CHARACTERS).sum();
    for entry in &mut answer.data {
        let more = size(&json!(entry)).saturating_sub(entry.id.len() + REFUSAL_CHARACTERS - 2);
        if detail.fits(characters + more + REFUSAL_CHARACTERS) {
            characters += more;
        } else {
            let advice = r#"no room was left in this answer: ask for it in another call, or with detail: "full""#;
            *entry = remediate::refused(entry.id.clone(), "answer_too_large", advice.to_owned());
        }
    }
    Ok(answer)
}
