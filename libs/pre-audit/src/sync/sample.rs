//! An Ara audit's pages: creating them, and pairing them with the pages that were scanned.

use a11yfarm_ara::{Audit, Client, Error, Page, Result, tools::sheet};
use a11yfarm_proto::Subject;
use a11yfarm_rgaa::{AuditType, judge::PageAudit};
use a11yfarm_site::secret;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::{PreAudit, pre_audit::page_name};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

/// Never retried: each call makes a new audit.
pub async fn create(
    client: &Client,
    name: &str,
    auditor: &Auditor,
    audit_type: AuditType,
    pages: &[SamplePage],
) -> Result<Audit> {
    if name.trim().is_empty() || pages.is_empty() {
        return Err(Error::invalid("An audit needs a name and at least one page."));
    }
    let token = client.token().await?;
    let email = auditor.email.as_deref().or(token.as_ref().and_then(|token| token.email())).ok_or_else(|| {
        Error::invalid("Ara needs the auditor's e-mail address to create an audit. Give one, or run `a11yfarm login`.")
    })?;
    let pages = pages
        .iter()
        .map(|page| json!({ "name": public_name(&page.name, &page.url), "url": public_address(&page.url) }));
    let body = json!({
        "auditType": audit_type,
        "procedureName": name.trim(),
        "auditorName": auditor.name.as_deref().unwrap_or_default(),
        "auditorEmail": email.trim(),
        "pages": pages.collect::<Vec<_>>(),
        // A false would fill a topic with results that are not in the record, and so pass for a person's.
        "pageElements": { "frame": true, "multimedia": true, "table": true, "form": true },
    });
    client.create_audit(body).await
}

/// Ara's page of the statement is blank without the site's address, and its creation takes neither that nor the names of
/// the transverse elements.
pub async fn describe_site(client: &Client, audit: &Audit, pre_audit: &PreAudit) -> Result<()> {
    let is_shared = |role: &str| {
        let has = |page: &&PageAudit| {
            page.inventory.items(Subject::Landmarks).iter().any(|it| it.fact("zone").starts_with(role))
        };
        pre_audit.pages.iter().filter(has).count() > 1
    };
    let zones =
        [("banner", "En-tête"), ("navigation", "Menus"), ("search", "Recherche"), ("contentinfo", "Pied de page")];
    let shared: Vec<_> = zones.into_iter().filter(|(role, _)| is_shared(role)).map(|(_, name)| name).collect();
    match audit.pages.iter().find_map(|page| address(&page.url)) {
        Some(url) => sheet::describe_site(client, audit, &url.origin().ascii_serialization(), &shared).await,
        None => Ok(()),
    }
}

/// Ara checks nothing, so people leave the scheme out.
pub(super) fn address(text: &str) -> Option<Url> {
    let text = text.trim();
    let is_bare_host = !text.contains("://") && text.split('/').next().is_some_and(|host| host.contains('.'));
    let url = if is_bare_host { Url::parse(&format!("https://{text}")) } else { Url::parse(text) };
    url.ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub(crate) fn public_address(text: &str) -> String {
    address(text).map_or_else(|| text.trim().to_owned(), |url| secret::public_address(&url))
}

fn public_name(name: &str, url: &str) -> String {
    if name.trim().is_empty() || name == url { public_address(url) } else { secret::masked(name) }
}

pub fn same_address(a: &str, b: &str) -> bool {
    public_address(a).trim_end_matches('/') == public_address(b).trim_end_matches('/')
}

/// For each of our pages, given by its name and address, Ara's. Where pages share an address, only the name tells
/// them apart.
pub fn pair<'a, 'b>(
    ours: impl Iterator<Item = (&'b str, &'b str)> + Clone,
    in_ara: &'a [Page],
) -> Vec<Option<&'a Page>> {
    let mut free: Vec<_> = in_ara.iter().collect();
    let pair_one = |(name, url): (&str, &str)| {
        let is_only_one = in_ara.iter().filter(|page| same_address(&page.url, url)).count() == 1
            && ours.clone().filter(|(_, other)| same_address(other, url)).count() == 1;
        let position = free.iter().position(|page| {
            let same_name = page.name.trim().to_lowercase() == public_name(name, url).trim().to_lowercase();
            match address(&page.url) {
                Some(_) => same_address(&page.url, url) && (same_name || is_only_one),
                None => same_name,
            }
        });
        position.map(|position| free.remove(position))
    };
    ours.clone().map(pair_one).collect()
}
