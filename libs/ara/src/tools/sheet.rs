//! The tools that write an audit's sheet. Each starts from what Ara holds, so that nothing unmentioned is lost.

use a11yfarm_rgaa::{AuditType, Whole};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Followers,
    pages::{self, ListedPage},
    statement,
};
use crate::{Audit, Client, EditId, Environment, Error, Result};

const INITIATOR_PUBLISHES: &str = "Now that `initiator` is set, Ara shows its accessibility statement as published.";

/// What Ara leaves empty in a duplicate.
const LOST_IN_A_COPY: [&str; 11] = [
    "initiator",
    "auditorOrganisation",
    "procedureUrl",
    "contactName",
    "contactEmail",
    "contactFormUrl",
    "technologies",
    "tools",
    "notCompliantContent",
    "derogatedContent",
    "notInScopeContent",
];

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sheet {
    /// The organisation that asked for the audit. Here as in the other texts, "" clears the stored value.
    pub initiator: Option<String>,
    /// The organisation that made the audit.
    pub auditor_organisation: Option<String>,
    /// The audited site's address.
    pub procedure_url: Option<String>,
    /// Who answers for the site's accessibility.
    pub contact_name: Option<String>,
    /// The e-mail address at which users report a problem.
    pub contact_email: Option<String>,
    /// The address of a form with which users report a problem.
    pub contact_form_url: Option<String>,
    /// The site's technologies, such as HTML and CSS. Replaces the stored list.
    pub technologies: Option<Vec<String>>,
    /// The tools used for the audit. Replaces the stored list.
    pub tools: Option<Vec<String>>,
    /// The set-ups really used for testing. Replaces the stored list.
    pub environments: Option<Vec<Environment>>,
    /// What does not comply, as HTML.
    pub not_compliant_content: Option<String>,
    /// What is exempted as a disproportionate burden, as HTML.
    pub derogated_content: Option<String>,
    /// What the legal obligation does not cover, as HTML.
    pub not_in_scope_content: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateAudit {
    /// The audit's editUniqueId, or its address in Ara.
    pub unique_id: EditId,
    /// FULL, FAST or COMPLEMENTARY. Results outside a new type are hidden, not lost.
    pub audit_type: AuditType,
    /// The name of the site or service.
    pub procedure_name: String,
    /// Every page that the audit is to have, in order, without the transverse one.
    pub pages: Vec<ListedPage>,
    /// The auditor's name, shown in the report.
    pub auditor_name: String,
    /// The auditor's e-mail address. The audit is listed in the Ara account that has it.
    pub auditor_email: String,
    #[serde(flatten)]
    pub sheet: Sheet,
    /// The audit's notes, as HTML. They appear in the public report.
    pub notes: Option<String>,
    /// The names of the elements that all pages share, such as the header. Replaces the stored list.
    pub transverse_elements: Option<Vec<String>>,
    /// The ids of pages left out of `pages` that may be deleted with all their results, which cannot be undone.
    pub delete_page_ids: Option<Vec<Whole>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateStatement {
    /// The audit's editUniqueId, or its address in Ara.
    pub edit_unique_id: EditId,
    #[serde(flatten)]
    pub sheet: Sheet,
    /// The address of the multi-year accessibility plan (schéma pluriannuel).
    pub schema_pluriannuel_url: Option<String>,
    /// The address of this year's action plan.
    pub plan_action_url: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DuplicateAudit {
    /// The editUniqueId of the audit to copy, or its address in Ara.
    pub unique_id: EditId,
    /// The copy's name.
    pub procedure_name: String,
    /// Whether to copy the statement's fields too, which Ara alone leaves empty; true by default. If that statement
    /// is whole, Ara then shows the copy's as published.
    pub copy_metadata: Option<bool>,
}

/// Sets the fields that were given. An empty text is sent as null, since Ara refuses it for an address.
fn overlay(body: &mut Value, given: Value) {
    for (name, value) in given.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        body[name] = if value == "" { Value::Null } else { value.clone() };
    }
}

/// An update that changes nothing: the fields without which Ara fails, as they are stored.
fn as_stored(audit: &Audit) -> Value {
    let pages = audit.pages.iter().map(|page| json!({ "id": page.id, "name": page.name, "url": page.url }));
    json!({
        "auditType": audit.audit_type,
        "procedureName": audit.procedure_name,
        "auditorName": audit.filled("auditorName").unwrap_or(&json!("")),
        "auditorEmail": audit.other.get("auditorEmail"),
        "pages": pages.collect::<Vec<_>>(),
        "environments": audit.environments,
    })
}

/// Ara keeps an unlisted environment whose values all appear in listed ones. Only emptying the list removes it, and
/// doing so after the update means that a refused update has emptied nothing.
async fn drop_unlisted_environments(client: &Client, before: &Audit, wanted: Option<&[Environment]>) -> Result<()> {
    let has_unlisted = |audit: &Audit, wanted: &[_]| audit.environments.iter().any(|kept| !wanted.contains(kept));
    let Some(wanted) = wanted.filter(|wanted| has_unlisted(before, wanted)) else { return Ok(()) };
    let audit = &client.audit(&before.edit_unique_id).await?;
    if !has_unlisted(audit, wanted) {
        return Ok(());
    }
    for environments in [&[], wanted] {
        let mut body = as_stored(audit);
        body["environments"] = json!(environments);
        let unfinished = "The other fields were saved, but not `environments`: make the same call again.";
        client.put_audit(&audit.edit_unique_id, body).await.map_err(|error| error.then(unfinished))?;
    }
    Ok(())
}

/// Ara renames pages one at a time, and fails if two share a slug on the way, as when they swap names. Passing through
/// names that no page has avoids that.
async fn put_renaming_pages(client: &Client, before: &Audit, body: Value) -> Result<Audit> {
    let id = &before.edit_unique_id;
    let stored = as_stored(before);
    match client.put_audit(id, body.clone()).await {
        Err(error) if error.status() == Some(500) && body["pages"] != stored["pages"] => {
            // An update that took effect before it failed must not be made twice: it may have added pages.
            if client.audit(id).await?.pages != before.pages {
                return Err(error.then("The pages were changed all the same: read the audit before trying again."));
            }
        }
        answer => return answer,
    }
    let mut interim = stored.clone();
    for (index, page) in before.pages.iter().enumerate() {
        interim["pages"][index]["name"] = format!("{} (renaming {})", page.name, page.id).into();
    }
    client.put_audit(id, interim).await?;
    match client.put_audit(id, body).await {
        Err(error) if client.put_audit(id, stored).await.is_err() => {
            Err(error
                .then("The pages may have been left with interim names: make the same call again, with their ids."))
        }
        answer => answer,
    }
}

pub async fn describe_site(client: &Client, audit: &Audit, address: &str, transverse_elements: &[&str]) -> Result<()> {
    let mut body = as_stored(audit);
    body["procedureUrl"] = address.into();
    body["transverseElements"] = transverse_elements.into();
    client.put_audit(&audit.edit_unique_id, body).await.map(drop)
}

pub async fn update_audit(client: &Client, args: UpdateAudit) -> Result<Value> {
    let before = client.audit(&args.unique_id).await?;
    let pages = pages::resolve(client, &before, args.pages, &args.delete_page_ids.unwrap_or_default()).await?;
    let mut body = json!({
        "auditType": args.audit_type,
        "procedureName": args.procedure_name,
        "auditorName": args.auditor_name,
        "auditorEmail": args.auditor_email.trim().to_lowercase(),
        "pages": pages,
        "environments": before.environments,
    });
    overlay(&mut body, json!(args.sheet));
    overlay(&mut body, json!({ "notes": args.notes, "transverseElements": args.transverse_elements }));
    statement::check_stays_whole(&before, &body)?;
    let organisation = body.get("auditorOrganisation").or(before.filled("auditorOrganisation")).cloned();
    let after = put_renaming_pages(client, &before, body).await?;

    // Moving the audit to a verified account clears the organisation.
    if let (Some(organisation @ Value::String(_)), None) = (organisation, after.filled("auditorOrganisation")) {
        let mut body = as_stored(&after);
        body["auditorOrganisation"] = organisation;
        client.put_audit(&args.unique_id, body).await?;
    }
    drop_unlisted_environments(client, &before, args.sheet.environments.as_deref()).await?;

    let message = "Audit updated successfully.";
    let mut answer =
        json!({ "message": message, "editUniqueId": args.unique_id, "procedureName": after.procedure_name });
    if before.filled("initiator").is_none() && after.filled("initiator").is_some() {
        answer["message"] = json!(format!("{message} {INITIATOR_PUBLISHES}"));
        // The update is made by now, so a failed read is not an error.
        let results = client.results(&args.unique_id).await.unwrap_or_default();
        let lacking = statement::lacking(&after, &Value::Null).join(", ");
        let unfinished =
            (!lacking.is_empty()).then(|| format!("The statement still needs: {lacking}. Use update_statement."));
        let warnings: Vec<_> = statement::warning(&after, &results).into_iter().chain(unfinished).collect();
        if !warnings.is_empty() {
            answer["avertissement"] = warnings.join(" ").into();
        }
    }
    Ok(answer)
}

pub async fn update_statement(client: &Client, args: UpdateStatement) -> Result<Value> {
    let id = &args.edit_unique_id;
    // This read also refuses a deleted audit, whose public statement Ara would change.
    let before = client.audit(id).await?;
    let warning = statement::warning(&before, &client.results(id).await?);
    let mut body = json!({ "environments": before.environments });
    for (name, given) in
        [("schemaPluriannuelUrl", args.schema_pluriannuel_url), ("planActionUrl", args.plan_action_url)]
    {
        let stored = || Some(before.filled(name)?.as_str()?.to_owned());
        // Ara erases the one that is omitted.
        if let Some(url) = given.or_else(stored).filter(|url| !url.trim().is_empty()) {
            body[name] = url.trim().into();
        }
    }
    overlay(&mut body, json!(args.sheet));
    let lacking = statement::lacking(&before, &body);
    if !lacking.is_empty() {
        return Err(Error::invalid(format!(
            "Nothing was published: Ara's own form would refuse this statement. It needs: {}. Ask the user for these; \
             never invent them.",
            lacking.join(", ")
        )));
    }
    client.put_statement(id, body).await?;
    drop_unlisted_environments(client, &before, args.sheet.environments.as_deref()).await?;

    let mut answer = json!({ "message": "Statement updated and published successfully.", "editUniqueId": id });
    if let Some(warning) = warning {
        answer["avertissement"] = warning.into();
    }
    Ok(answer)
}

pub async fn duplicate_audit(client: &Client, followers: &dyn Followers, args: DuplicateAudit) -> Result<Value> {
    let source = client.audit(&args.unique_id).await?;
    let copy = client.duplicate_audit(&args.unique_id, &args.procedure_name).await?;
    let mut message =
        "Audit duplicated successfully. The copy has its own page ids: see get_audit_progress.".to_owned();
    if copy.filled("publicationDate").is_some() {
        message += " As its source is published, Ara marks the copy as published too.";
    }
    let mut answer = json!({
        "message": message,
        "newEditUniqueId": copy.edit_unique_id,
        "newConsultUniqueId": copy.consult_unique_id,
        "procedureName": copy.procedure_name,
    });
    // The copy exists by now: an error would only lead the caller to make a second one.
    let mut warnings = Vec::new();
    if let Err(error) = followers.follow_duplicate(client, &source, &copy).await {
        warnings.push(format!("The copy exists, but has no record: bring it over with `a11yfarm record`. {error}"));
    }
    if args.copy_metadata != Some(false) {
        match copy_metadata(client, &source, &copy).await {
            Ok(fields) => {
                if fields.contains(&"initiator") {
                    answer["message"] = json!(format!("{message} {INITIATOR_PUBLISHES}"));
                }
                answer["champsRepris"] = json!(fields);
            }
            Err(error) => {
                let warning = "The copy exists, but its statement fields could not be filled: use update_audit.";
                warnings.push(format!("{warning} {error}"));
            }
        }
    }
    if !warnings.is_empty() {
        answer["avertissement"] = warnings.join(" ").into();
    }
    Ok(answer)
}

async fn copy_metadata(client: &Client, source: &Audit, copy: &Audit) -> Result<Vec<&'static str>> {
    // `initiator` would publish the copy's statement, which must not be a blank one.
    let is_whole = statement::lacking(source, &Value::Null).is_empty();
    let (mut body, mut filled) = (as_stored(copy), Vec::new());
    for name in LOST_IN_A_COPY.into_iter().filter(|name| is_whole || *name != "initiator") {
        if let (Some(value), None) = (source.filled(name), copy.filled(name)) {
            body[name] = value.clone();
            filled.push(name);
        }
    }
    if !filled.is_empty() {
        client.put_audit(&copy.edit_unique_id, body).await?;
    }
    Ok(filled)
}
