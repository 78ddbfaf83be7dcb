// What is around an element, by which a person finds it on the page or in the code.

import { once, remembered } from "./look.js";
import { isInline } from "./style.js";
import { HEADINGS, NOT_TEXT } from "./text.js";
import { childNodesOf, childrenOf, lineage, parentOf, referenced } from "./tree.js";
import { isRendered } from "./visibility.js";
import { excerpt, tidy, vocabulary } from "./words.js";

const LANDMARKS = vocabulary("main navigation banner contentinfo complementary form region search dialog alertdialog");
/** @type {Record<string, string | undefined>} */
const ROLE_OF_TAG = {
  main: "main",
  nav: "navigation",
  header: "banner",
  footer: "contentinfo",
  aside: "complementary",
  form: "form",
  section: "region",
  search: "search",
  dialog: "dialog",
};
const SELF_CONTAINED = "li, tr, article, section, aside, nav, main, dialog, [role=dialog]";
/** More than an excerpt shows. */
const ENOUGH = 100;
const MAX_SIBLINGS = 5;

/**
 * Empty for none. It goes by the markup alone: `roleOf` and `nameOf` would copy the whole tree again, for a mere hint.
 * @type {(element: Element) => string}
 */
const asLandmark = remembered((element) => {
  const role = element.role ?? ROLE_OF_TAG[element.localName];
  if (!role || !LANDMARKS.has(role)) return "";
  const labels = referenced(element, "aria-labelledby").map((label) => label.textContent);
  const name = excerpt(tidy(labels.join(" ") || element.ariaLabel)).toWellFormed();
  const isOfSection = element.matches(":is(main, article, section, aside, nav) :is(header, footer):not([role])");
  if (isOfSection || (!name && (role === "region" || role === "form"))) return "";
  return name ? `${role} "${name}"` : role;
});

/** @param {Element} element */
export const landmarkOf = (element) => lineage(element).map(asLandmark).find(Boolean);

/** The heading that each element comes under. That of a list item or a section ends with it. */
export const headings = once(() => {
  /** @type {Map<Element, Element | undefined>} */
  const found = new Map();
  /** @param {Element} element @param {Element | undefined} before @returns {Element | undefined} The one in force after it. */
  const visit = (element, before) => {
    found.set(element, before);
    let last = element.matches(HEADINGS) && isRendered(element) ? element : before;
    for (const child of childrenOf(element)) last = visit(child, last);
    return before && element.matches(SELF_CONTAINED) ? before : last;
  };
  visit(document.documentElement, undefined);
  return found;
});

/**
 * Gives functions that quote the page, but never what a user may have typed.
 * @param {(element: Element) => boolean} isLeftOut
 */
export function quoting(isLeftOut) {
  /** @type {(element: Element) => string} */
  const startOf = remembered((element) => {
    const isTyped = element instanceof HTMLElement && element.isContentEditable;
    if (NOT_TEXT.has(element.localName) || isTyped || isLeftOut(element) || !isRendered(element)) return "";
    let text = "";
    for (const node of childNodesOf(element)) {
      if (node instanceof Text) text += node.data;
      else if (node instanceof Element) text += isInline(node) ? startOf(node) : ` ${startOf(node)} `;
      text = text.replace(/\s+/g, " ");
      if (text.length > ENOUGH) break;
    }
    return text;
  });

  /** @param {Element} element @param {"previousSibling" | "nextSibling"} direction */
  function beside(element, direction) {
    let node = element[direction];
    for (let tried = 0; node && tried < MAX_SIBLINGS; tried += 1, node = node[direction]) {
      if (node instanceof Element && asLandmark(node)) break;
      const text = tidy(node instanceof Element ? startOf(node) : node instanceof Text ? node.data : "");
      if (text) return text;
    }
    return "";
  }

  /** Its own, else that of the row that holds it, else its neighbour's within its landmark. @param {Element} element */
  function nearest(element) {
    let text = tidy(startOf(element));
    for (let inner = element, outer; !text && !asLandmark(inner) && (outer = parentOf(inner)); inner = outer) {
      text = outer.matches("tr, li") ? tidy(startOf(outer)) : beside(inner, "previousSibling") || beside(inner, "nextSibling");
    }
    return text;
  }

  const quoted = (/** @type {string} */ text) => excerpt(tidy(text)).toWellFormed() || undefined;
  return {
    textOf: (/** @type {Element} */ element) => quoted(startOf(element)),
    textNear: (/** @type {Element} */ element) => quoted(nearest(element)),
  };
}
