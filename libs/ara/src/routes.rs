//! Ara's routes, one method each.

use std::collections::HashMap;

use reqwest::{Method, multipart};
use serde::de::DeserializeOwned;
use serde_json::{Value, json, value::RawValue};

use crate::client::Request;
use crate::{Audit, Client, ConsultId, CriterionResult, EditId, Error, ErrorKind, Result, Token};

/// An upload must be smaller than this.
const MAX_UPLOAD_BYTES: usize = 2_000_000;

fn on_audit(method: Method, id: &EditId, rest: &str) -> Request {
    Request::new(method, format!("/audits/{}{rest}", id.expose()))
}

impl Client {
    /// Sends no token, since an expired one would turn the answer into a 404.
    pub async fn sign_in(&self, username: &str, password: &str) -> Result<Token> {
        let body = json!({ "username": username.trim(), "password": password });
        issued(&self.send(Request::new(Method::POST, "/auth/signin").json(body), None).await?)
    }

    /// A new token for one that is still valid.
    pub async fn refresh(&self, token: &Token) -> Result<Token> {
        issued(&self.send(Request::new(Method::POST, "/auth/refresh"), Some(token)).await?)
    }

    /// The audits of the signed-in account.
    pub async fn list_audits(&self) -> Result<Vec<Value>> {
        parse(&self.call(Request::new(Method::GET, "/audits")).await?)
    }

    pub async fn audit(&self, id: &EditId) -> Result<Audit> {
        parse(&self.call(on_audit(Method::GET, id, "")).await?)
    }

    pub async fn audit_json(&self, id: &EditId) -> Result<Value> {
        unchanged(&self.call(on_audit(Method::GET, id, "")).await?)
    }

    /// One result for each page and each criterion of the audit's type.
    pub async fn results(&self, id: &EditId) -> Result<Vec<CriterionResult>> {
        parse(&self.call(on_audit(Method::GET, id, "/results")).await?)
    }

    pub async fn results_json(&self, id: &EditId) -> Result<Vec<Value>> {
        parse(&self.call(on_audit(Method::GET, id, "/results")).await?)
    }

    pub async fn report_json(&self, id: &ConsultId) -> Result<Value> {
        unchanged(&self.call(Request::new(Method::GET, format!("/reports/{}", id.as_str()))).await?)
    }

    /// Without its byte-order mark.
    pub async fn csv(&self, id: &EditId) -> Result<String> {
        Ok(self.call(on_audit(Method::GET, id, "/exports/csv")).await?.trim_start_matches('\u{feff}').to_owned())
    }

    pub async fn create_audit(&self, body: Value) -> Result<Audit> {
        self.make_audit(Request::new(Method::POST, "/audits").json(body)).await
    }

    pub async fn duplicate_audit(&self, id: &EditId, procedure_name: &str) -> Result<Audit> {
        self.make_audit(on_audit(Method::POST, id, "/duplicate").json(json!({ "procedureName": procedure_name }))).await
    }

    async fn make_audit(&self, request: Request) -> Result<Audit> {
        self.call(request).await.and_then(|text| parse(&text)).map_err(|error| match error.kind() {
            ErrorKind::Unavailable => error.then(
                "The audit may have been created all the same, so this was not retried. Look for it with list_audits \
                 or in the auditor's mailbox before trying again.",
            ),
            _ => error,
        })
    }

    /// Deletes every page that `body` does not list by id, with its results.
    pub(crate) async fn put_audit(&self, id: &EditId, body: Value) -> Result<Audit> {
        let pages = body["pages"].as_array().into_iter().flatten();
        let listed: Vec<_> = pages.filter_map(|page| page["id"].as_u64()).collect();
        let audit = self.change_audit(id, on_audit(Method::PUT, id, "").json(body)).await?;
        if !listed.iter().all(|id| audit.pages.iter().any(|page| page.id == *id)) {
            let message = "Ara dropped the update: one of its pages no longer exists. Read the audit again and retry.";
            return Err(Error::new(ErrorKind::Refused, message));
        }
        Ok(audit)
    }

    /// The audit after a write. Ara answers some writes with a success and no audit, which is then read.
    async fn change_audit(&self, id: &EditId, request: Request) -> Result<Audit> {
        match parse(&self.call(request).await?) {
            Ok(audit) => Ok(audit),
            Err(_) => self.audit(id).await,
        }
    }

    /// Erases the plan addresses that `body` omits, and works even on a deleted audit.
    pub(crate) async fn put_statement(&self, id: &EditId, body: Value) -> Result<()> {
        self.call(on_audit(Method::PUT, id, "/statement").json(body)).await.map(drop)
    }

    /// Writes to whichever audit owns the pages named.
    pub(crate) async fn patch_results(&self, id: &EditId, data: Vec<Value>) -> Result<()> {
        self.call(on_audit(Method::PATCH, id, "/results").json(json!({ "data": data }))).await.map(drop)
    }

    pub async fn set_notes(&self, id: &EditId, notes: &str) -> Result<()> {
        self.call(on_audit(Method::PATCH, id, "").json(json!({ "notes": notes }))).await.map(drop)
    }

    pub async fn publish(&self, id: &EditId) -> Result<Audit> {
        self.change_audit(id, on_audit(Method::PUT, id, "/publish")).await
    }

    pub async fn delete_audit(&self, id: &EditId) -> Result<()> {
        self.call(on_audit(Method::DELETE, id, "")).await.map(drop)
    }

    /// Uploads an image for a comment, and gives its `src`. It is public, and can never be deleted.
    /// Ara's other upload routes are left out on purpose: their addresses show the edit id to the report's readers.
    pub async fn upload_image(&self, file_name: &str, media_type: &str, content: Vec<u8>) -> Result<String> {
        if content.len() >= MAX_UPLOAD_BYTES {
            let size = content.len();
            return Err(Error::invalid(format!(
                "The image has {size} bytes; Ara takes fewer than {MAX_UPLOAD_BYTES}."
            )));
        }
        // Ara percent-decodes the name, which then becomes part of an address.
        let name = file_name.replace(|c| !crate::error::is_id_char(c) && c != '.', "-");
        let name = if name.trim_matches('.').is_empty() { "image".to_owned() } else { name };
        let part = multipart::Part::bytes(content).file_name(name).mime_str(media_type);
        let part = part.map_err(|_| Error::invalid(format!("{media_type:?} is not a media type such as image/png")))?;
        let request =
            Request::new(Method::POST, "/audits/editor/images").form(multipart::Form::new().part("file", part));
        Ok(format!("/uploads/{}", self.call(request).await?.trim()))
    }
}

fn issued(answer: &str) -> Result<Token> {
    Token::new(answer)
        .map_err(|_| Error::unavailable("The answer is not a token: check that ARA_BASE_URL ends in /api."))
}

fn parse<T: DeserializeOwned>(answer: &str) -> Result<T> {
    serde_json::from_str(answer).map_err(|cause| {
        Error::unavailable(format!(
            "Ara's answer cannot be read ({cause}). Check that ARA_BASE_URL ends in /api; if so, Ara's API has changed."
        ))
    })
}

fn unchanged(answer: &str) -> Result<Value> {
    let mut value = Value::Object(parse(answer)?);
    restore_decimals(&mut value, answer)?;
    Ok(value)
}

/// serde_json may be off in the last digit of a long decimal, such as a report's percentages. `str::parse` is exact.
fn restore_decimals(value: &mut Value, json: &str) -> Result<()> {
    match value {
        Value::Number(number) if number.is_f64() => *value = json.parse::<f64>().map_or(value.take(), Value::from),
        Value::Array(values) => {
            for (value, raw) in values.iter_mut().zip(parse::<Vec<Box<RawValue>>>(json)?) {
                restore_decimals(value, raw.get())?;
            }
        }
        Value::Object(fields) => {
            for (name, raw) in parse::<HashMap<String, Box<RawValue>>>(json)? {
                restore_decimals(&mut fields[&name], raw.get())?;
            }
        }
        _ => {}
    }
    Ok(())
}
