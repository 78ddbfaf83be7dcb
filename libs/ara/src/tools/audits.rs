//! The tools that are one request to Ara.

use a11yfarm_rgaa::AuditType;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Account, Client, EditId, Error, Result, Source};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct AuthRefresh {}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditId {
    /// The audit's editUniqueId, or its address in Ara.
    pub unique_id: EditId,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateAudit {
    /// FULL (106 criteria), FAST (25) or COMPLEMENTARY (50). Only FULL can support an accessibility statement.
    pub audit_type: AuditType,
    /// The name of the site or service.
    pub procedure_name: String,
    /// The sample of pages, in order. Ara adds a transverse page, for what all pages share.
    pub pages: Vec<NewPage>,
    /// The auditor's name, shown in the report.
    pub auditor_name: String,
    /// The auditor's e-mail address. The audit is listed in the Ara account that has it.
    pub auditor_email: String,
    /// What the site contains. Each false marks a whole topic NOT_APPLICABLE on every page: if unsure, say true.
    pub page_elements: PageElements,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct NewPage {
    /// Such as "Accueil".
    pub name: String,
    /// The page's address.
    pub url: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PageElements {
    /// Audio, video or animations (topic 4).
    pub multimedia: bool,
    /// Forms (topic 11).
    pub form: bool,
    /// Tables (topic 5).
    pub table: bool,
    /// Frames (topic 2).
    pub frame: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PatchAuditNotes {
    /// The audit's editUniqueId, or its address in Ara.
    pub unique_id: EditId,
    /// The new notes, as HTML: write &lt; and &gt; to quote a tag. They appear in the public report.
    pub notes: String,
}

pub async fn auth_refresh(client: &Client, account: Option<&Account>) -> Result<Value> {
    let message = match account {
        Some(account) => match account.refresh().await? {
            Source::Environment => {
                "Keeping ARA_AUTH_TOKEN, which was read successfully and has not expired.".to_owned()
            }
            source => format!("Session refreshed successfully, using {source}."),
        },
        None if client.token().await?.is_some() => {
            "Keeping your Ara token, which was read successfully and has not expired.".to_owned()
        }
        None => {
            return Err(Error::unauthenticated(
                "No Ara token came with this call. A farm takes it from a request header or from the organisation's \
                 settings.",
            ));
        }
    };
    Ok(json!({ "authenticated": true, "message": message }))
}

pub async fn create_audit(client: &Client, mut args: CreateAudit) -> Result<Value> {
    args.auditor_email = args.auditor_email.trim().to_owned();
    let audit = client.create_audit(json!(args)).await?;
    let message = format!(
        "Audit created successfully. Its transverse page has pageId {}. Keep editUniqueId secret; the report is \
         already readable by anyone who has consultUniqueId.",
        audit.transverse_elements_page.id
    );
    Ok(json!({
        "message": message,
        "editUniqueId": audit.edit_unique_id,
        "consultUniqueId": audit.consult_unique_id,
        "procedureName": audit.procedure_name,
        "auditType": audit.audit_type,
        "pages": audit.pages,
    }))
}

pub async fn patch_audit_notes(client: &Client, args: PatchAuditNotes) -> Result<Value> {
    client.set_notes(&args.unique_id, &args.notes).await?;
    Ok(json!({ "message": "Notes updated successfully. They appear in the public report." }))
}

pub async fn publish_audit(client: &Client, args: AuditId) -> Result<Value> {
    let audit = client.publish(&args.unique_id).await?;
    let message = match audit.audit_type {
        AuditType::Full => "Audit published successfully.".to_owned(),
        partial => {
            format!("Audit published successfully. A {partial} audit cannot support an accessibility statement.")
        }
    };
    Ok(json!({ "message": message, "publicationDate": audit.other.get("publicationDate") }))
}

pub async fn delete_audit(client: &Client, args: AuditId) -> Result<Value> {
    client.delete_audit(&args.unique_id).await?;
    Ok(json!({ "message": "Audit deleted successfully. Its report and statement stay readable on the web." }))
}

/// Ara's table as it is, except that a page name which a spreadsheet would run as a formula gets a leading `'`.
pub async fn export_csv(client: &Client, args: AuditId) -> Result<String> {
    let table = client.csv(&args.unique_id).await?;
    let unreadable = |cause: csv::Error| Error::unavailable(format!("Ara's CSV cannot be read: {cause}"));
    let is_formula = |cell: &str| cell.trim_start().starts_with(['=', '+', '-', '@']);
    let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(table.as_bytes());
    let rows = reader.into_records().collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
    if !rows.iter().flatten().any(is_formula) {
        return Ok(table);
    }
    let mut safe = Vec::new();
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(&mut safe);
    for row in &rows {
        let cells = row.iter().map(|cell| if is_formula(cell) { format!("'{cell}") } else { cell.to_owned() });
        writer.write_record(cells).map_err(unreadable)?;
    }
    drop(writer);
    Ok(String::from_utf8_lossy(&safe).trim_end_matches('\n').to_owned())
}
