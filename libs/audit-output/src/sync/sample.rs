//! An Ara audit's pages: reading them, creating them, and pairing them with the pages that were scanned.

use a11yfarm_ara::{Client, EditId, Error, Page, Result};
use a11yfarm_audit::PageAudit;
use a11yfarm_rgaa::AuditType;
use serde_json::json;
use url::Url;

use crate::{PreAudit, Unscanned, pre_audit::page_name};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    pub name: String,
    pub audit_type: AuditType,
    /// The pages to scan. Keep their names: with the address, a name leads back to Ara's page.
    pub pages: Vec<SamplePage>,
    /// Pages that their address alone does not lead to. They belong in [`PreAudit::unscanned`].
    pub skipped: Vec<Unscanned>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SamplePage {
    pub name: String,
    pub url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Auditor {
    /// Shown in the public report.
    pub name: Option<String>,
    /// By default, that of the signed-in account.
    pub email: Option<String>,
}

impl PreAudit {
    /// The pages to give [`create`], those that could not be scanned included.
    pub fn sample_pages(&self) -> Vec<SamplePage> {
        let scanned = self.pages.iter().map(|page| (page_name(page), &page.url));
        let unscanned = self.unscanned.iter().map(|page| (page.name.as_str(), &page.url));
        scanned.chain(unscanned).map(|(name, url)| SamplePage { name: name.into(), url: url.clone() }).collect()
    }
}

pub async fn sample(client: &Client, id: &EditId) -> Result<Sample> {
    let audit = client.audit(id).await?;
    if audit.pages.is_empty() {
        return Err(Error::invalid("This Ara audit has no pages. Add some in its settings, then run again."));
    }
    let (mut pages, mut skipped) = (Vec::<SamplePage>::new(), Vec::new());
    for Page { name, url, .. } in audit.pages {
        let earlier = pages.iter().find(|page| same_address(&page.url, &url));
        let message = match (address(&url), earlier) {
            (Some(url), None) => {
                pages.push(SamplePage { name, url: url.into() });
                continue;
            }
            (None, _) => "Its address in Ara is not an http or https URL. Correct it in the audit's settings.".into(),
            // Loading the address again would give it the verdicts of another state, such as a form's first step.
            (_, Some(earlier)) => format!(
                "It has the same address as {:?}. List it under its name, with the `before` steps that lead to it.",
                earlier.name
            ),
        };
        skipped.push(Unscanned { name, url, code: "invalid_url".into(), message });
    }
    Ok(Sample { name: audit.procedure_name, audit_type: audit.audit_type, pages, skipped })
}

/// Never retried: each call makes a new audit.
pub async fn create(
    client: &Client,
    name: &str,
    auditor: &Auditor,
    audit_type: AuditType,
    pages: &[SamplePage],
) -> Result<EditId> {
    if name.trim().is_empty() || pages.is_empty() {
        return Err(Error::invalid("An audit needs a name and at least one page."));
    }
    let token = client.token().await?;
    let email = auditor.email.as_deref().or(token.as_ref().and_then(|token| token.email())).ok_or_else(|| {
        Error::invalid("Ara needs the auditor's e-mail address to create an audit. Give one, or run `a11yfarm login`.")
    })?;
    let pages = pages.iter().map(|page| {
        let url = public_address(&page.url);
        let is_unnamed = page.name.trim().is_empty() || page.name == page.url;
        json!({ "name": if is_unnamed { &url } else { &page.name }, "url": url })
    });
    let body = json!({
        "auditType": audit_type,
        "procedureName": name.trim(),
        "auditorName": auditor.name.as_deref().unwrap_or_default(),
        "auditorEmail": email.trim(),
        "pages": pages.collect::<Vec<_>>(),
        // A false would fill a topic with results that carry no mark, and so pass for a person's.
        "pageElements": { "frame": true, "multimedia": true, "table": true, "form": true },
    });
    Ok(client.create_audit(body).await?.edit_unique_id)
}

/// Ara checks nothing, so people leave the scheme out.
fn address(text: &str) -> Option<Url> {
    let text = text.trim();
    let is_bare_host = !text.contains("://") && text.split('/').next().is_some_and(|host| host.contains('.'));
    let url = if is_bare_host { Url::parse(&format!("https://{text}")) } else { Url::parse(text) };
    url.ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

fn public_address(text: &str) -> String {
    let Some(mut url) = address(text) else { return text.trim().to_owned() };
    _ = (url.set_username(""), url.set_password(None));
    url.into()
}

pub fn same_address(a: &str, b: &str) -> bool {
    public_address(a).trim_end_matches('/') == public_address(b).trim_end_matches('/')
}

/// For each scanned page, Ara's. Where pages share an address, only the name tells them apart.
pub fn pair<'a>(scanned: &[PageAudit], in_ara: &'a [Page]) -> Vec<Option<&'a Page>> {
    let mut free: Vec<_> = in_ara.iter().collect();
    let pair_one = |ours: &PageAudit| {
        let is_only_one = in_ara.iter().filter(|page| same_address(&page.url, &ours.url)).count() == 1
            && scanned.iter().filter(|page| same_address(&page.url, &ours.url)).count() == 1;
        let position = free.iter().position(|page| {
            let same_name = page.name.trim().to_lowercase() == ours.name.trim().to_lowercase();
            match address(&page.url) {
                Some(_) => same_address(&page.url, &ours.url) && (same_name || is_only_one),
                None => same_name,
            }
        });
        position.map(|position| free.remove(position))
    };
    scanned.iter().map(pair_one).collect()
}
