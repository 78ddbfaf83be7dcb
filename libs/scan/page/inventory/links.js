// Links, and the ways around the site and the page.

import { BUTTONS, FOCUSABLE, LINKS } from "../dom/controls.js";
import { isRealLink, linkFacts } from "../dom/links.js";
import { attributeOf, declaredRole, everyElement, everywhere, hasScripts } from "../dom/markup.js";
import {
  MENUS,
  ZONES,
  addressOf,
  mainZone,
  searchFields,
  siteMapLinks,
  skipLinks,
  staysInPage,
} from "../dom/navigation.js";
import { styleOf } from "../dom/style.js";
import { all } from "../dom/tree.js";
import { isRendered, isSeen } from "../dom/visibility.js";
import { ariaNameOf, eventualNameOf, wordingOf } from "../dom/wording.js";
import { count, list, listExceptions } from "./listing.js";
/** @import { Audit } from "../finding.js" */

const OFFICE_FILE = /\.(pdf|docx?|docm|xls[xm]?|pp[ts]x?|od[tspgf]|rtf|epub|csv|zip)\b/i;
const DOWNLOAD_WORDS =
  /t[ée]l[ée]charg|download|descarg|export|attachment|\b(pdf|docx?|xlsx?|od[ts]|excel|\d+ ?[km][ob])\b/i;
/** Addresses and words that often stand for a file without saying so. */
const FILE_SERVICE =
  /\b(files?|fichiers?|documents?|medias?|uploads?|blob|ashx|cerfa|brochure|plaquette|rapport|report)\b|[?&](id|doc\w*|file\w*)=/i;
const TELLING_ATTRIBUTES = [
  "href",
  "src",
  "data",
  "action",
  "type",
  "value",
  "onclick",
  "title",
  "aria-label",
  "class",
];

/** @param {Element} element */
function mayGiveDocument(element) {
  const label = element.matches("form") ? "" : element.textContent;
  const clues = [label, ...TELLING_ATTRIBUTES.map((name) => attributeOf(element, name))].join(" ");
  if (element.hasAttribute("download") || OFFICE_FILE.test(clues) || DOWNLOAD_WORDS.test(clues)) return true;
  return (
    element.matches("a[href]") && !/^#|\.html?([?#]|$)/.test(attributeOf(element, "href")) && FILE_SERVICE.test(clues)
  );
}

/** Links are not followed, so an address that does not end like a page's may serve anything. @param {Element} link */
function hasOpaqueAddress(link) {
  const address = link.matches("a[href], area[href]") && !staysInPage(link) ? addressOf(link) : null;
  if (!address || !/^https?:$/.test(address.protocol) || link.closest(`${MENUS}, [role=banner]`)) return false;
  return !/\.(html?|jpe?g|png|gif|svg|webp)$/i.test(address.pathname) && !/\/$/.test(address.pathname + address.search);
}

/** An icon, an address or a place in a menu tells a link for what it is. @param {Element} link */
const isEvidentLink = (link) =>
  link.querySelector("img, svg, canvas, object, embed, :empty:not(br, wbr), b, strong, u") ||
  link.closest(MENUS) ||
  /https?:|www\.|@/.test(link.textContent);

export function* listLinks() {
  const sources = everywhere(`${LINKS}, ${BUTTONS}, form, iframe, object, embed, option`);
  yield list("links", everywhere(LINKS), linkFacts, 300);
  yield count("real-links", everywhere(LINKS).filter(isRealLink).length);
  yield listExceptions("links-evident", everywhere(LINKS).filter(isEvidentLink));
  const documents = new Set([...sources.filter(mayGiveDocument), ...sources.filter(hasOpaqueAddress)]);
  yield list("office-documents", [...documents], linkFacts);
}

/** What is compared from page to page. @param {Element} element */
function placeFacts(element) {
  const main = mainZone();
  const name = ariaNameOf(element) || (element.matches("a") && eventualNameOf(element));
  return {
    name,
    side: main && (everyElement().indexOf(element) < everyElement().indexOf(main) ? "before main" : "after main"),
  };
}

/** @param {Audit} audit */
export function* listNavigation(audit) {
  const entriesOf = (/** @type {Element} */ menu) =>
    [...menu.querySelectorAll("a")].slice(0, 12).map(wordingOf).join(" | ");
  yield list("top-skip-links", skipLinks(), placeFacts);
  yield list("top-menus", all(MENUS).filter(isSeen), (menu) => ({ ...placeFacts(menu), links: entriesOf(menu) }));
  yield list("top-search", searchFields(), placeFacts);
  yield list("top-site-map-links", siteMapLinks(), placeFacts);
  yield list("navigation-systems", [...everywhere(MENUS), ...searchFields(), ...siteMapLinks()], placeFacts);
  yield list("landmarks", everywhere(ZONES), (zone) => ({ role: declaredRole(zone), name: ariaNameOf(zone) }));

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
