// Links, and the documents that they may lead to.

import { BUTTONS, LINKS } from "../dom/controls.js";
import { isRealLink, linkFacts } from "../dom/links.js";
import { attributeOf, everywhere } from "../dom/markup.js";
import { MENUS, addressOf, staysInPage } from "../dom/navigation.js";
import { isInline, styleOf } from "../dom/style.js";
import { holderOf, passageOf } from "../dom/text.js";
import { lineage, parentOf, within } from "../dom/tree.js";
import { isRendered } from "../dom/visibility.js";
import { audited, count, list } from "./listing.js";

const OFFICE_FILE = /\.(pdf|docx?|docm|xls[xm]?|pp[ts]x?|od[tspgf]|rtf|epub|csv|zip)\b/i;
const DOWNLOAD_WORDS =
  /t[ée]l[ée]charg|download|descarg|export|attachment|\b(pdf|docx?|xlsx?|od[ts]|excel|\d+ ?[km][ob])\b/i;
/** Addresses and words that often stand for a file without saying so. */
const FILE_SERVICE =
  /\b(files?|fichiers?|documents?|medias?|uploads?|blob|ashx|cerfa|brochure|plaquette|rapport|report)\b|[?&](id|doc\w*|file\w*)=/i;
const NAMED_BY_WORDS = /^(\/@?[a-z_-]+\d{0,2})+$/i;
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
function cluesOf(element) {
  const label = element.matches("form") ? "" : element.textContent;
  return [label, ...TELLING_ATTRIBUTES.map((name) => attributeOf(element, name))].join(" ");
}

/** @param {Element} element */
const announcesDocument = (element) =>
  element.hasAttribute("download") || OFFICE_FILE.test(cluesOf(element)) || DOWNLOAD_WORDS.test(cluesOf(element));

/** @param {Element} element */
function mayGiveDocument(element) {
  const mayBeService = element.matches("a[href]") && !/^#|\.html?([?#]|$)/.test(attributeOf(element, "href"));
  return announcesDocument(element) || (mayBeService && FILE_SERVICE.test(cluesOf(element)));
}

/** An address that does not end like a page's may serve anything. @param {Element} link */
function hasOpaqueAddress(link) {
  const address = link.matches("a[href], area[href]") && !staysInPage(link) ? addressOf(link) : null;
  if (!address || !/^https?:$/.test(address.protocol) || link.closest(`${MENUS}, [role=banner]`)) return false;
  // Another site is not asked. Stores of files name them by an extension or an identifier, and pages go by words.
  if (address.host !== location.host && !address.search && NAMED_BY_WORDS.test(address.pathname)) return false;
  return !/\.(html?|jpe?g|png|gif|svg|webp)$/i.test(address.pathname) && !/\/$/.test(address.pathname + address.search);
}

/** Whether words that are no link's run on the same line as it. While it is hidden, that may be so. @param {Element} link */
function isInText(link) {
  const hasWords = (/** @type {Node} */ node) => /\p{L}/u.test(node.textContent ?? "");
  if (!hasWords(link)) return false;
  if (!isRendered(link)) {
    const beside = [...(parentOf(link)?.childNodes ?? [])];
    return beside.some(
      (node) =>
        hasWords(node) && (node instanceof Text || (node instanceof Element && node.matches("span, b, i, em, strong"))),
    );
  }
  const others = passageOf(link)?.nodes.filter((node) => !within(holderOf(node), `${LINKS}, button`));
  return isInline(link) && Boolean(others?.some(hasWords));
}

/** A background of the text's colour, as wide as the link and a few pixels high, draws an underline too. @param {Element} link */
function hasPaintedLine(link) {
  const { backgroundImage, backgroundSize, backgroundRepeat, color } = styleOf(link);
  const isLine = (/** @type {string} */ size) => /^(100%|calc\(100%.*\)) [1-3](\.\d+)?px$/.test(size);
  const isInk = backgroundImage.includes(`${color}, ${color})`) && !/(^|, )repeat(-y)?(,|$)/.test(backgroundRepeat);
  return isInk && backgroundSize.split(", ").some(isLine);
}

/** @param {Element} link */
function isUnderlined(link) {
  const isDrawn = (/** @type {Element} */ one) =>
    styleOf(one).textDecorationLine.includes("underline") && !/, 0\)$/.test(styleOf(one).textDecorationColor);
  const { borderBottomStyle, borderBottomWidth, borderBottomColor } = styleOf(link);
  const hasBorder =
    borderBottomStyle !== "none" && parseFloat(borderBottomWidth) > 0 && !/, 0\)$/.test(borderBottomColor);
  return hasBorder || hasPaintedLine(link) || (isDrawn(link) && !lineage(parentOf(link)).some(isDrawn));
}

/** An icon, an address or a place in a menu tells a link for what it is. @param {Element} link */
const isEvidentLink = (link) =>
  link.querySelector("img, svg, canvas, object, embed, :empty:not(br, wbr), b, strong, u") ||
  link.closest(MENUS) ||
  /https?:|www\.|@/.test(link.textContent);

/** With the address to follow. @param {Element} link */
const followedFacts = (link) => ({
  ...linkFacts(link),
  url: link.matches("[href]") && !staysInPage(link) && addressOf(link)?.href,
});

export function* listLinks() {
  const sources = everywhere(`${LINKS}, ${BUTTONS}, form, iframe, object, embed, option`);
  const links = audited(everywhere(LINKS));
  yield list("links", links, followedFacts);
  yield count("real-links", links.filter(isRealLink).length);
  yield list("links-evident", links.filter(isEvidentLink));
  const inText = links.filter(isInText);
  const notUnderlined = inText.filter((link) => !isUnderlined(link));
  yield count("links-in-text", inText.length);
  yield list("links-in-text-not-underlined", notUnderlined, linkFacts);
  const documents = new Set([...sources.filter(mayGiveDocument), ...sources.filter(hasOpaqueAddress)]);
  yield list("office-documents", [...documents], (one) => ({
    ...followedFacts(one),
    namesDocument: announcesDocument(one),
    document: OFFICE_FILE.test(attributeOf(one, "href")),
  }));
}
