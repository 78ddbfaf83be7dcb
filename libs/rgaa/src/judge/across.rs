//! What the pages of a sample prove together.

use a11yfarm_proto::{Item, Subject};
use url::Url;

use super::{
    page::Page,
    plan::Across,
    sample::{Sample, are_twins, is_in_place},
};

/// The menus that lead to several pages of the site.
fn menus<'a>(page: &'a Page) -> impl Iterator<Item = &'a Item> {
    page.inventory
        .items(Subject::TopMenus)
        .iter()
        .filter(|menu| menu.fact("pages").parse().is_ok_and(|pages: u32| pages > 1))
}

/// Whether they are in one set of pages: they have the same menu, or neither has any.
pub fn shares_template(page: &Page, other: &Page) -> bool {
    let has_none = |page| menus(page).next().is_none();
    menus(page).any(|menu| menus(other).any(|theirs| are_twins(menu, theirs))) || (has_none(page) && has_none(other))
}

/// One host may serve several sites, which then share no style sheet and do not link to each other.
fn may_be_of_one_site(page: &Page, other: &Page) -> bool {
    let sheets = |page: &Page| {
        let look = page.inventory.items(Subject::TopLook).first().cloned().unwrap_or_default();
        Vec::from_iter(look.fact("sheets").split_whitespace().map(str::to_owned))
    };
    let links_to = |from: &Page, to: &Page| {
        from.inventory.items(Subject::Links).iter().any(|link| link.fact("url") == to.scanned.url)
    };
    let (own, theirs) = (sheets(page), sheets(other));
    own.is_empty()
        || theirs.is_empty()
        || own.iter().any(|sheet| theirs.contains(sheet))
        || links_to(page, other)
        || links_to(other, page)
}

/// Where its links to a site map lead, unless that was found missing.
fn site_maps(page: &Page) -> impl Iterator<Item = Url> {
    let links = page.inventory.items(Subject::TopSiteMapLinks).iter().filter(|link| link.fact("status").is_empty());
    links.filter_map(|link| Url::parse(link.fact("url")).ok())
}

impl Sample<'_> {
    /// The other pages that have the same menu.
    fn set(&self) -> Vec<&Page<'_>> {
        self.others.iter().copied().filter(|other| shares_template(self.page, other)).collect()
    }

    /// The page has some, there are others to compare with, and each has them in the same place.
    fn is_steady(&self, subject: Subject) -> bool {
        let (own, set) = (self.page.inventory.items(subject), self.set());
        let is_on = |other: &&Page| {
            let theirs = other.inventory.items(subject);
            let stays = |item: &Item| {
                let is_same = |twin: &Item| are_twins(item, twin) && twin.fact("zone") == item.fact("zone");
                theirs
                    .iter()
                    .any(|twin| is_same(twin) && is_in_place(item, twin) && twin.rect.is_some() == item.rect.is_some())
            };
            own.iter().all(stays)
        };
        !own.is_empty() && !set.is_empty() && set.iter().all(is_on)
    }

    /// One page cannot show what its site lacks. A page with no menu may be part of any set of its site.
    fn all_lack(&self, is_lacking: impl Fn(&Page) -> bool) -> bool {
        let has_menu = menus(self.page).next().is_some();
        let others = if has_menu {
            self.set()
        } else {
            self.others.iter().copied().filter(|it| may_be_of_one_site(self.page, it)).collect()
        };
        !others.is_empty() && others.into_iter().all(is_lacking)
    }

    pub fn shows(&self, across: Across) -> bool {
        let (page, inventory) = (self.page, &self.page.inventory);
        match across {
            Across::NoSiteMap => {
                let has_none =
                    |page: &Page| page.inventory.lacks(Subject::TopMaybeSiteMap) && site_maps(page).next().is_none();
                has_none(page) && inventory.lacks(Subject::TopSiteMapLinks) && self.all_lack(has_none)
            }
            Across::NotTheSiteMap => {
                let own = Url::parse(&page.scanned.url).ok();
                let is_own =
                    |map: Url| own.as_ref().is_none_or(|own| own.path() == map.path() && own.query() == map.query());
                !self.others.iter().flat_map(|other| site_maps(other)).any(is_own)
            }
            Across::NoSearch => {
                inventory.lacks(Subject::TopSearch) && self.all_lack(|other| other.inventory.lacks(Subject::TopSearch))
            }
            Across::TwoSystems => {
                menus(page).next().is_some()
                    && (inventory.has(Subject::TopSiteSearch) || site_maps(page).next().is_some())
            }
            // One that only this page has, such as a breadcrumb, has nothing to move from.
            Across::SteadyMenus => menus(page).next().is_some() && !self.set().is_empty(),
            Across::SteadySiteMapLinks => {
                let is_linked = site_maps(page).next().is_some() || inventory.has(Subject::TopMaybeSiteMap);
                is_linked && self.is_steady(Subject::TopSiteMapLinks)
            }
            Across::SteadySearch => self.is_steady(Subject::TopSiteSearch),
            Across::SteadySkipLinks => self.is_steady(Subject::TopSkipLinks),
            // Being steady, the site's search has the same name on the other pages.
            Across::OneFieldName => {
                let is_one_name = |pair: &[Item]| pair[0].fact("name") == pair[1].fact("name");
                inventory.items(Subject::FillableFields).windows(2).all(is_one_name)
                    && self.is_steady(Subject::TopSiteSearch)
            }
        }
    }

    /// Whether each element of `all` on this page is, by its markup, among those of `by` on some page.
    pub fn covers(&self, all: Subject, by: Subject) -> bool {
        let pages = || self.others.iter().copied().chain([self.page]);
        let is_covered = |item: &Item| match item.fact("hidden") {
            "" => self.page.inventory.items(by).iter().any(|other| other.html == item.html),
            // A component that several pages share is opened on one of them.
            _ => pages().any(|page| page.inventory.items(by).iter().any(|other| other.html == item.html)),
        };
        self.page.inventory.get(all).is_some_and(|set| set.omitted == 0 && set.items.iter().all(is_covered))
    }
}
