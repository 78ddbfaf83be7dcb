//! `--pa11yci`: the pages and settings of a pa11y-ci project. Flags outrank it.

mod actions;
mod file;

use std::{collections::BTreeSet, path::Path};

use a11yfarm_gateway::{is_rule, page_url};
use a11yfarm_proto::{
    Conditions, Cookie, Device, Login, Page, ScanRequest, SelectorPath, Standard, Step, Waiver,
    contract::MAX_TOTAL_WAIT_MS, json::from_arguments,
};
use a11yfarm_site::secret::redacted;
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use super::input;
use actions::Carried;
use file::{Entry, File, Keys, advice, complete};

const FLAG: &str = "--pa11yci";
/// pa11y's own.
const VIEWPORT: (i32, i32) = (1280, 1024);
/// Here they hold for a whole scan.
const NOT_FOR_ONE_PAGE: [&str; 5] =
    ["standard", "includeWarnings", "headers", "concurrency", "useIncognitoBrowserContext"];

struct Reader<'a> {
    scan: &'a mut ScanRequest,
    notes: BTreeSet<String>,
}

/// Adds its pages and settings to the scan. Gives what could not be carried over.
pub fn add_to(scan: &mut ScanRequest, path: &Path) -> Result<Vec<String>> {
    let is_script =
        path.extension().is_some_and(|end| ["js", "cjs", "mjs"].iter().any(|it| end.eq_ignore_ascii_case(it)));
    ensure!(
        !is_script,
        "{FLAG}: a11yfarm runs no script. Pipe it in: node -p 'JSON.stringify(require(\"./FILE\"))' | a11yfarm scan {FLAG} -"
    );
    let (object, mut reader) = (input::object(FLAG, path)?, Reader { scan, notes: BTreeSet::new() });
    let file = from_arguments(object.into()).map_err(anyhow::Error::from);
    file.and_then(|file| reader.read(file)).with_context(|| format!("{FLAG}: {}", path.display()))?;
    Ok(reader.notes.into_iter().map(|note| format!("{}: {note}", path.display())).collect())
}

impl Reader<'_> {
    fn read(&mut self, File { defaults, urls, others }: File) -> Result<()> {
        let shared: Keys = from_arguments(defaults.clone().into()).map_err(|failure| failure.within("defaults"))?;
        others.keys().for_each(|key| self.left_out(key, "pa11y-ci reads only urls and defaults"));
        self.options(&shared)?;
        let (defaults, first) = (Value::from(defaults), self.scan.pages.len());
        let entries = urls.into_iter().map(|entry| match entry {
            Entry::Url(url) => (url, Map::new()),
            Entry::Configured { url, own } => (url, own),
        });
        let (addresses, owns): (Vec<_>, Vec<_>) = entries.unzip();
        for (index, (url, own)) in addresses.iter().cloned().zip(owns).enumerate() {
            let at = format!("urls[{index}]");
            for key in
                NOT_FOR_ONE_PAGE.iter().filter(|key| own.get(**key).is_some_and(|value| *value != defaults[**key]))
            {
                self.left_out(&format!("{at}.{key}"), "it holds for a whole scan, so put it in defaults");
            }
            let mut own = Value::from(own);
            complete(&mut own, &defaults);
            let keys: Keys = from_arguments(own).map_err(|failure| failure.within(&at))?;
            let mut page = self.page(&at, &url, &keys)?;
            let ignored: Vec<_> = keys.ignore.iter().filter(|id| !shared.ignore.contains(id)).collect();
            // A baseline and a waiver tell the states of one address by their names.
            let is_same = |other: &&String| **other == url;
            let (earlier, in_all) =
                (addresses[..index].iter().filter(is_same).count(), addresses.iter().filter(is_same).count());
            if earlier > 0 || (in_all > 1 && !ignored.is_empty()) {
                let path = url.rsplit("://").next().and_then(|rest| rest.split_once('/')).map_or("", |(_, path)| path);
                page.name = format!("entry {} for /{:.100}", earlier + 1, redacted(path));
            }
            self.waive(&page, ignored.into_iter());
            self.scan.pages.push(page);
        }
        if shared.use_incognito_browser_context != Some(true) {
            self.share_login(first, shared.use_incognito_browser_context == Some(false));
        }
        self.apply_to_found_pages(&shared);
        self.headers(&shared, first);
        Ok(())
    }

    fn left_out(&mut self, what: &str, advice: &str) {
        self.notes.insert(format!("{what} is not carried over: {advice}"));
    }

    fn name_others(&mut self, keys: &Keys) {
        for (key, advice) in keys.others.iter().filter_map(|(key, value)| Some((key, advice(key, value)?))) {
            self.left_out(key, advice);
        }
    }

    /// Those that name a rule of ours or of axe-core's.
    fn rules<'k>(&mut self, ignored: impl Iterator<Item = &'k String>) -> Vec<String> {
        let ignored = ignored.filter(|id| !["notice", "warning"].contains(&id.to_lowercase().as_str()));
        let (rules, others): (Vec<_>, Vec<_>) = ignored.partition(|id| is_rule(&id.to_lowercase()));
        for code in others {
            self.left_out(
                &format!("ignore \"{code}\""),
                "it is no rule of axe-core: add a waiver for the rule that reports it here",
            );
        }
        rules.into_iter().map(|id| id.to_lowercase()).collect()
    }

    fn options(&mut self, defaults: &Keys) -> Result<()> {
        self.name_others(defaults);
        let standard = match defaults.standard.as_deref().map(str::to_uppercase).as_deref() {
            None => None,
            Some("WCAG2A") => Some(Standard::Wcag21a),
            Some("WCAG2AA") => Some(Standard::Wcag21aa),
            Some("WCAG2AAA") => Some(Standard::Wcag21aaa),
            Some("SECTION508") => Some(Standard::Section508),
            Some(_) => bail!("defaults.standard must be WCAG2A, WCAG2AA or WCAG2AAA"),
        };
        let disabled = self.rules(defaults.ignore.iter());
        let options = self.scan.options.get_or_insert_default();
        options.standard = options.standard.take().or(standard.map(|standard| standard.to_string()));
        options.needs_review = options.needs_review.or(defaults.include_warnings);
        options.disable_rules.extend(disabled);
        self.scan.concurrency = self.scan.concurrency.or(defaults.concurrency);
        Ok(())
    }

    /// A browser takes no Cookie header, so its cookies are set for the hosts of the file's pages.
    fn headers(&mut self, defaults: &Keys, first: usize) {
        let addresses =
            self.scan.pages[first..].iter().map(|page| &page.url).chain(&self.scan.crawl).chain(&self.scan.sitemaps);
        let hosts: BTreeSet<_> =
            addresses.filter_map(|url| Some(page_url("", url).ok()?.host_str()?.to_owned())).collect();
        let options = self.scan.options.get_or_insert_default();
        for (header, text) in &defaults.headers {
            if !header.eq_ignore_ascii_case("cookie") {
                options.headers.entry(header.clone()).or_insert(text.clone());
                continue;
            }
            for (name, value) in text.split(';').filter_map(|pair| pair.trim().split_once('=')) {
                let cookie = Cookie { name: name.into(), value: Some(value.into()), ..Cookie::default() };
                options.cookies.extend(hosts.iter().map(|host| Cookie { domain: host.clone(), ..cookie.clone() }));
            }
        }
    }

    fn steps(&mut self, at: &str, keys: &Keys) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for (index, action) in keys.actions.iter().enumerate() {
            // An action may hold a password, so none is quoted.
            match actions::read(action) {
                Some(Carried::Step(step)) => steps.push(*step),
                Some(Carried::LeftOut(why)) => {
                    self.left_out(&format!("{at}.actions[{index}]"), &format!("it is {why}"))
                }
                None => bail!("{at}.actions[{index}] is no action of pa11y, such as \"click element #send\""),
            }
        }
        if keys.wait > Some(MAX_TOTAL_WAIT_MS) {
            self.left_out(&format!("wait beyond {MAX_TOTAL_WAIT_MS} ms"), "wait for an element instead");
        }
        steps.extend(actions::pause(keys.wait.unwrap_or(0).min(MAX_TOTAL_WAIT_MS)));
        Ok(steps)
    }

    fn page(&mut self, at: &str, url: &str, keys: &Keys) -> Result<Page> {
        self.name_others(keys);
        let url = url.strip_prefix("file://").unwrap_or(url);
        let url = if input::is_path(url) { url.to_owned() } else { page_url(at, url)?.into() };
        let given = |css: &Option<String>| css.clone().filter(|css| !css.trim().is_empty());
        let has_flag = self.scan.site.as_ref().is_some_and(|site| !site.viewports.is_empty());
        let (width, height) = keys.viewport.map_or((None, None), |size| (size.width, size.height));
        let is_phone = keys.viewport.is_some_and(|size| size.is_mobile == Some(true));
        Ok(Page {
            url,
            before: self.steps(at, keys)?,
            viewport_width: (!has_flag).then(|| width.unwrap_or(VIEWPORT.0)),
            viewport_height: (!has_flag).then(|| height.unwrap_or(VIEWPORT.1)),
            conditions: is_phone
                .then(|| Conditions { device: Some(Device::Phone.to_string()), ..Conditions::default() }),
            selector: Vec::from_iter(given(&keys.root_element)),
            exclude: Vec::from_iter(given(&keys.hide_elements).map(|css| SelectorPath { segments: vec![css] })),
            ..Page::default()
        })
    }

    /// A rule cannot be turned off for one page, so its findings there are waived.
    fn waive<'k>(&mut self, page: &Page, ignored: impl Iterator<Item = &'k String>) {
        // A file gets its address only once it is served.
        let name = Path::new(&page.url).file_stem().map(|stem| stem.to_string_lossy().replace("index", ""));
        let address =
            if page.url.contains("://") { page.url.clone() } else { format!("/{}", name.unwrap_or_default()) };
        let pattern = if page.name.is_empty() { address } else { page.name.clone() };
        for rule in self.rules(ignored) {
            let (page, reason) = (Some(pattern.clone()), Some("Ignored in .pa11yci".into()));
            self.scan.options.get_or_insert_default().waivers.push(Waiver {
                rule: Some(rule),
                page,
                reason,
                ..Waiver::default()
            });
        }
    }

    /// Without incognito contexts, the pages after one that logs in have its session.
    fn share_login(&mut self, first: usize, is_declared: bool) {
        let (site, pages) = (self.scan.site.get_or_insert_default(), &mut self.scan.pages[first..]);
        let logs_in =
            |page: &Page| actions::logs_in(&page.before) || (is_declared && page.before.iter().any(Step::is_fill));
        let Some(at) = pages.iter().position(|page| actions::logs_in(&page.before)).or(pages.iter().position(logs_in))
        else {
            return;
        };
        let login = Login { url: pages[at].url.clone(), steps: pages[at].before.clone() };
        let needs_none =
            |(place, page): (usize, &Page)| place <= at || actions::logs_in(&page.before) || page.url == login.url;
        let needs_none: Vec<_> = pages.iter().enumerate().map(needs_none).collect();
        if needs_none.contains(&false) && site.login.is_none() && site.storage_state.is_none() {
            pages
                .iter_mut()
                .zip(needs_none)
                .for_each(|(page, needs_none)| page.logged_in = needs_none.then_some(false));
            site.login = Some(login);
            self.notes.insert(format!("the login of urls[{at}] also serves the pages after it"));
        }
    }

    /// A sitemap's pages get the defaults too, as with `pa11y-ci --sitemap`.
    fn apply_to_found_pages(&mut self, defaults: &Keys) {
        if self.scan.sitemaps.is_empty() && self.scan.crawl.is_empty() {
            return;
        }
        let Ok(page) = self.page("defaults", "http://localhost/", defaults) else { return };
        if !page.before.is_empty() {
            self.left_out(
                "defaults.actions and wait, for the pages that a sitemap or a crawl finds,",
                "use --login or --wait-for",
            );
        }
        let options = self.scan.options.get_or_insert_default();
        options.exclude.extend(page.exclude);
        options.device = options.device.take().or(page.conditions.and_then(|conditions| conditions.device));
        if options.selector.is_empty() {
            options.selector = page.selector;
        }
        if options.viewport_width.is_none() {
            (options.viewport_width, options.viewport_height) = (page.viewport_width, page.viewport_height);
        }
    }
}
