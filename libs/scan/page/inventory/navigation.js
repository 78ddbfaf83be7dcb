// The ways around the site and the page, and the zones that they lie in.

import { BUTTONS, DIALOG, FOCUSABLE, LINKS } from "../dom/controls.js";
import { isSearchField } from "../dom/fields.js";
import { isInListedLanguage } from "../dom/language.js";
import { declaredRole, everyElement, everywhere, hasScripts } from "../dom/markup.js";
import {
  MAIN,
  MENUS,
  SITE_MAP_WORDS,
  ZONES,
  addressOf,
  leadsToOtherPage,
  mainZone,
  searchFields,
  siteMapLinks,
  skipLinks,
  staysInPage,
} from "../dom/navigation.js";
import { styleOf } from "../dom/style.js";
import { holderOf, passages } from "../dom/text.js";
import { all, within } from "../dom/tree.js";
import { isExposed, isRendered, isSeen } from "../dom/visibility.js";
import { ariaNameOf, eventualNameOf, wordingOf } from "../dom/wording.js";
import { count, list } from "./listing.js";
/** @import { Audit } from "../finding.js" */

const SECTIONS = "main, article, section, aside, nav";
/** Ways to navigate that a page often leaves outside `<nav>`. */
const LOOSE_MENUS = ":is([class*=breadcrumb i], [class*=ariane i], [class*=pagina i], [class*=menu i]):has(a[href])";
/** A page that is little else than so many links to its site may be its map, under any name. */
const MIN_MAP_LINKS = 8;

/** What is compared from page to page. @param {Element} element */
function placeFacts(element) {
  const main = mainZone();
  const name = ariaNameOf(element) || (element.matches("a") && eventualNameOf(element));
  return {
    name,
    side: main && (everyElement().indexOf(element) < everyElement().indexOf(main) ? "before main" : "after main"),
  };
}

/** @param {Element} element */
const pagesLinkedFrom = (element) =>
  new Set([...element.querySelectorAll("a")].filter(leadsToOtherPage).map(({ pathname, search }) => pathname + search))
    .size;

/** Lists and bars of links to the site's pages that no `<nav>` holds, outside the content and the footer. */
function unmarkedMenus() {
  const isMenu = (/** @type {Element} */ one) =>
    !within(one, `${MENUS}, ${MAIN}, footer, [role=contentinfo]`) &&
    !one.querySelector(`${MENUS}, ${MAIN}`) &&
    pagesLinkedFrom(one) >= 3;
  const menus = all("ul, ol, header, aside, :has(> a ~ a ~ a)").filter(isMenu);
  return menus.filter((menu) => !menus.some((other) => other !== menu && other.contains(menu)));
}

function mayBeSiteMap() {
  const names = [document.title, location.pathname, ...all("h1, h2").filter(isRendered).map(wordingOf).slice(0, 2)];
  if (!isInListedLanguage(document.documentElement) || names.some((name) => SITE_MAP_WORDS.test(name))) return true;
  const content = passages().filter(({ block }) =>
    mainZone() ? within(block, MAIN) : !within(block, `${ZONES}, aside`),
  );
  const links = content.filter(({ nodes }) => {
    const link = within(holderOf(nodes[0]), "a[href]");
    return link && leadsToOtherPage(link);
  });
  return links.length >= MIN_MAP_LINKS && links.length * 3 > content.length * 2;
}

/** Whether all that the page shows lies in one of these zones, skip links and dialogs aside. @param {string} zones */
function isAllWithin(zones) {
  const shown = [
    ...passages().map(({ nodes }) => holderOf(nodes[0])),
    ...all("img, input, select, iframe").filter(isRendered),
  ];
  return shown.every((one) => within(one, `${zones}, ${DIALOG}`) || skipLinks().some((link) => link.contains(one)));
}

/** Whether the page is made of the four elements of RGAA 9.2, each in its evident use. */
function hasPlainZones() {
  const outermost = (/** @type {string} */ tag) =>
    all(tag).filter((one) => isExposed(one) && !one.parentElement?.closest(SECTIONS));
  const navigates = (/** @type {Element} */ nav) =>
    [...nav.querySelectorAll("a")].every((link) => link.origin === location.origin) && nav.querySelector("a[href]");
  return (
    ["header", "main", "footer"].every((tag) => outermost(tag).length === 1) &&
    isAllWithin("header, nav, main, footer") &&
    all("nav").every(navigates) &&
    unmarkedMenus().length === 0 &&
    all(LOOSE_MENUS).every((menu) => menu.closest("nav") || menu.querySelector("nav"))
  );
}

/** RGAA 12.6 takes a landmark by its `role` attribute. */
function hasPlainLandmarks() {
  const roles = ["banner", "navigation", "main", "contentinfo", "search"].map((role) => `[role=${role}]`).join();
  return (
    all("[role=main]").filter(isExposed).length === 1 &&
    !mainZone()?.querySelector(":scope > :is(header:has(nav), footer)") &&
    isAllWithin(roles) &&
    unmarkedMenus().length === 0 &&
    all("nav").every((nav) => nav.matches("[role=navigation]") || within(nav, MAIN)) &&
    searchFields().every((field) => within(field, "[role=search]"))
  );
}

/** A field in the content may only filter a list. @param {Element} field */
const searchesSite = (field) =>
  isSearchField(field) &&
  within(field, "form, [role=search], search") &&
  within(field, `header, ${MENUS}, [role=banner]`);

/** @param {Audit} audit */
export function* listNavigation(audit) {
  const entriesOf = (/** @type {Element} */ menu) =>
    [...menu.querySelectorAll("a")].slice(0, 12).map(wordingOf).join(" | ");
  const menuFacts = (/** @type {Element} */ menu) => ({
    ...placeFacts(menu),
    links: entriesOf(menu),
    pages: pagesLinkedFrom(menu),
  });
  const mapFacts = (/** @type {Element} */ link) => ({
    ...placeFacts(link),
    url: leadsToOtherPage(link) && addressOf(link)?.href,
  });
  yield list("top-skip-links", skipLinks(), placeFacts);
  yield list("top-menus", [...all(MENUS), ...unmarkedMenus()].filter(isSeen), menuFacts);
  yield list("top-search", searchFields(), placeFacts);
  yield list("top-site-search", all("input").filter(searchesSite), placeFacts);
  yield list("top-site-map-links", siteMapLinks(), mapFacts);
  yield list("navigation-systems", [...everywhere(MENUS), ...searchFields(), ...siteMapLinks()], placeFacts);
  yield list("landmarks", everywhere(ZONES), (zone) => ({ role: declaredRole(zone), name: ariaNameOf(zone) }));
  if (audit.isTop) {
    yield count("top-maybe-site-map", mayBeSiteMap());
    yield count("top-zones-unproven", !hasPlainZones());
    yield count("top-landmarks-unproven", !hasPlainLandmarks());
  }

  const focusable = everywhere(
    `${FOCUSABLE}, ${LINKS}, ${BUTTONS}, details, frame, object, embed, audio, video, dialog`,
  );
  yield count(
    "focusable",
    focusable.length || all("*").filter((one) => /auto|scroll/.test(styleOf(one).overflow)).length,
  );
  // A walk with Tab opens nothing, and a script can make any control open something.
  const onlyLeaves = (/** @type {Element} */ one) =>
    one instanceof HTMLAnchorElement && /^http/.test(one.href) && !staysInPage(one) && isRendered(one);
  yield count("may-trap-later", hasScripts(audit) && !focusable.every(onlyLeaves));
}
