//! Turns a Storybook into its scan's pages, one for each story.

use a11yfarm_farm::Lead;
use a11yfarm_proto::{Failure, FailureCode, Page, PageResult, Result, Task};
use a11yfarm_site::{
    secret,
    storybook::{self, INDEXES, Story},
};
use url::Url;

use crate::{Ended, Run};

const MAX_INDEX_BYTES: usize = 50 << 20;

impl Run<'_> {
    pub(crate) async fn read_storybook(&self) -> Result<Ended> {
        let given = Url::parse(&self.work.request.url).map_err(|error| Failure::invalid("storybook", error))?;
        let (root, scope) = (storybook::root(&given), self.scope());
        let failure = |message: String| FailureCode::SitemapFailed.because(message).during("storybook", given.as_str());
        let mut stories = self.stories(&root).await?.map_err(|why| {
            failure(format!(
                "No stories were found at {root}: {why}. Give the address of a running Storybook, or the folder that \
                 `storybook build` wrote."
            ))
        })?;
        stories.retain(|story| scope.allows(&story.url));
        if stories.is_empty() {
            return Err(failure("Every story is left out by --include or --exclude-url.".into()));
        }
        let lead = |Story { url, name, selector }| {
            let page =
                Page { url: url.into(), name, selector: vec![selector.into()], is_story: true, ..Page::default() };
            Lead::from(Task { page: Some(page), is_found: true, ..Task::default() }).at_each(&self.work.site)
        };
        let (url, skipped) = (secret::redacted(given.as_str()), Some("a Storybook".to_owned()));
        let result = PageResult { url, skipped, is_sitemap: true, ..PageResult::default() };
        Ok((result, stories.into_iter().flat_map(lead).collect()))
    }

    /// Or why its first index gave none.
    async fn stories(&self, root: &Url) -> Result<Result<Vec<Story>, String>> {
        let tab = self.tab_for_files(self.login(None).await?.as_ref()).await?;
        let mut first_trouble = None;
        for index in INDEXES.iter().filter_map(|name| root.join(name).ok()) {
            let file = self.fetch(&tab, &index, MAX_INDEX_BYTES).await?.map_err(|why| why.to_string());
            match file.and_then(|file| storybook::stories(root, &file).map_err(|why| why.to_string())) {
                Ok(stories) => return Ok(Ok(stories)),
                Err(why) => first_trouble.get_or_insert(format!("{}: {why}", INDEXES[0])),
            };
        }
        Ok(Err(first_trouble.unwrap_or_default()))
    }
}
