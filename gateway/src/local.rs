//! What only a caller on its own machine has: files to scan, saved logins and waivers. A gateway has none of them.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use a11yfarm_proto::{Failure, Page, Result, ScanRequest};
use a11yfarm_report::Waiver;
use a11yfarm_site::{Scope, state::StorageState};
use a11yfarm_source::{Served, Sources};

use crate::{organisation::is_safe_name, validate::ensure};

pub struct Local {
    /// None if no source root was given, and the current folder cannot be one.
    pub sources: Option<Arc<Sources>>,
    /// A model names the paths, so only those under the source root are served.
    pub is_confined: bool,
    /// An address then picks a tab, and is never a path.
    pub is_attached: bool,
    pub logins: SavedLogins,
    pub waivers: Vec<Waiver>,
}

/// The folder of those that have a name.
pub struct SavedLogins(pub PathBuf);

/// Whether it cannot be a host's name.
pub fn means_path(given: &str) -> bool {
    let first = given.split('/').next().unwrap_or_default();
    given.starts_with(['/', '.', '~', '\\']) || (first.to_lowercase().ends_with(".html") && !first.contains(['?', '#']))
}

impl SavedLogins {
    pub fn file_of(&self, name: &str) -> Option<PathBuf> {
        is_safe_name(name).then(|| self.0.join(format!("{name}.json")))
    }

    fn names(&self) -> Vec<String> {
        let files = std::fs::read_dir(&self.0).into_iter().flatten().flatten();
        let names = files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned()));
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

impl Local {
    /// Replaces the name or the file of a saved login by its content.
    pub(crate) fn open_login(&self, given: &mut String) -> Result<()> {
        if given.trim_start().starts_with('{') {
            return Ok(());
        }
        let named = self.logins.file_of(given).filter(|file| file.is_file());
        let Some(file) = named.or_else(|| self.path_of(given).filter(|file| file.is_file())) else {
            // What was given is not quoted: it may be a secret in the wrong place.
            let problem = format!(
                "names neither a saved login nor a file under the source root. Saved: [{}]. To save one, the user \
                 runs `a11yfarm session URL --name NAME` in a terminal",
                self.logins.names().join(", ")
            );
            return Err(Failure::invalid("storageState", problem));
        };
        let unusable = |error: String| Failure::invalid("storageState", format!("{}: {error}", file.display()));
        let bytes = std::fs::read(&file).map_err(|error| unusable(error.to_string()))?;
        *given = StorageState::parse(&bytes).map_err(|error| unusable(error.to_string()))?.to_json();
        Ok(())
    }

    /// None unless it exists, and the caller may name it.
    pub(crate) fn path_of(&self, given: &str) -> Option<PathBuf> {
        let (path, sources) = (Path::new(given), self.sources.as_ref()?);
        if given.is_empty() || given.contains("://") {
            return None;
        }
        if !self.is_confined {
            return path.exists().then(|| path.to_owned());
        }
        // On Windows, merely looking at a path can reach another machine.
        let path = sources.root().join(path);
        let is_on_same_drive = path.components().next() == sources.root().components().next();
        (is_on_same_drive && sources.holds(&path)).then_some(path)
    }

    /// None for an address. A path that exists outranks a host of the same name.
    fn serve(&self, field: &str, given: &str) -> Result<Option<Served>> {
        let Some((path, sources)) = self.path_of(given).zip(self.sources.as_ref()) else {
            let place = if self.is_confined { " under the source root (--source-root)" } else { "" };
            let problem = format!("{given:.200} is no http or https address, and no file or folder{place}");
            let starts_in_folder = given.split_once('/').and_then(|(first, _)| self.path_of(first)).is_some();
            return ensure(!means_path(given) && !starts_in_folder, field, problem).map(|()| None);
        };
        if !sources.holds(&path) {
            tracing::warn!("{given} is outside the source root, so its findings name no file: see --source-root");
        }
        sources.serve(&path).map(Some).map_err(|error| Failure::invalid(field, format!("{given}: {error}")))
    }

    /// Replaces a file or a folder by the address of its page.
    pub(crate) fn serve_page(&self, url: &mut String) -> Result<()> {
        let served = if self.is_attached { None } else { self.serve("url", url)? };
        let Some(Served { folder, page }) = served else { return Ok(()) };
        let page = page.or_else(|| folder.has_index().then(|| folder.address.clone()));
        *url = page.ok_or_else(|| Failure::invalid("url", format!("{url} has no index.html: name a file")))?.into();
        Ok(())
    }

    /// Replaces each file by its address, and each folder by its pages.
    pub fn serve_pages(&self, scan: &mut ScanRequest) -> Result<()> {
        let site = scan.site.get_or_insert_default();
        let scope =
            Scope::parse(&site.include, &site.exclude, &[]).map_err(|(field, it)| Failure::invalid(field, it))?;
        for given in &mut scan.storybooks {
            if let Some(Served { folder, .. }) = self.serve("storybook", given)? {
                *given = folder.address.to_string();
            }
        }
        for given in std::mem::take(&mut scan.pages) {
            let addresses = match self.serve("urls", &given.url)? {
                None => vec![given.url.clone()],
                Some(Served { page: Some(page), .. }) => vec![page.into()],
                Some(Served { folder, .. }) => {
                    let pages =
                        folder.pages().map_err(|error| Failure::invalid("urls", format!("{}: {error}", given.url)))?;
                    ensure(
                        !pages.is_empty(),
                        "urls",
                        format!("{} holds no HTML file: build the site first", given.url),
                    )?;
                    if folder.is_application() {
                        // Its routes have no files. Its robots.txt speaks to those who visit the published site.
                        scan.crawl.push(folder.address.to_string());
                        site.ignore_robots |= scan.crawl.len() == 1;
                    }
                    pages.into_iter().filter(|page| scope.allows(page)).map(String::from).collect()
                }
            };
            scan.pages.extend(addresses.into_iter().map(|url| Page { url, ..given.clone() }));
        }
        Ok(())
    }
}
