//! An audit's new list of pages. Ara deletes any page whose id is not resent, with all its results.

use a11yfarm_rgaa::Whole;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Audit, Client, Error, Page, Result, model::list_pages};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListedPage {
    /// The id of an existing page. Without it, the page with this name and URL is kept, or else one is created.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Whole>,
    /// Such as "Accueil".
    pub name: String,
    /// The page's address.
    pub url: String,
}

impl ListedPage {
    fn is(&self, page: &Page) -> bool {
        match self.id {
            Some(Whole(id)) => id == page.id,
            None => self.name.trim() == page.name.trim() && self.url.trim() == page.url.trim(),
        }
    }
}

/// The list to send, with the id of every page that exists. Refuses to lose results unless `deletable` allows it.
pub(super) async fn resolve(
    client: &Client,
    audit: &Audit,
    mut listed: Vec<ListedPage>,
    deletable: &[Whole],
) -> Result<Vec<ListedPage>> {
    // It always exists, and Ara must not be sent it.
    listed.retain(|page| !page.is(&audit.transverse_elements_page));
    audit.check_pages(listed.iter().filter_map(|page| Some(page.id?.0)))?;

    let mut unlisted: Vec<&Page> = audit.pages.iter().collect();
    // Those with an id choose first, since two pages may share a name and URL.
    let (with_id, without_id): (Vec<_>, Vec<_>) = listed.iter_mut().partition(|page| page.id.is_some());
    for page in with_id.into_iter().chain(without_id) {
        match (unlisted.iter().position(|stored| page.is(stored)), page.id) {
            (Some(position), _) => page.id = Some(Whole(unlisted.remove(position).id)),
            (None, Some(Whole(id))) => return Err(Error::invalid(format!("`pages` lists the id {id} twice"))),
            (None, None) => {}
        }
    }

    unlisted.retain(|page| !deletable.contains(&Whole(page.id)));
    if !unlisted.is_empty() {
        let results = client.results(&audit.edit_unique_id).await?;
        unlisted.retain(|page| results.iter().any(|result| result.page_id == page.id && result.has_content()));
    }
    if unlisted.is_empty() {
        return Ok(listed);
    }
    Err(Error::invalid(format!(
        "Nothing was changed: this would delete pages that have results: {}. To keep or rename a page, list it in \
         `pages` with its id. To delete these pages and their results for good, add `deletePageIds`: {:?}.",
        list_pages(unlisted.iter().copied()),
        unlisted.iter().map(|page| page.id).collect::<Vec<_>>(),
    )))
}
