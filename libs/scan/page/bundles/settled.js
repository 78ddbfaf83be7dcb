// What the markup of a settled frame does not tell of it, for the cache to compare.

import { all, below, styleSheets } from "../dom/tree.js";

export const ownDocument = () => document;

/** Neither a response nor the markup holds its rules. @param {CSSStyleSheet} sheet */
const isFilledByScript = (sheet) => !sheet.href && !sheet.ownerNode?.textContent?.trim();

/** It changes with the machine's fonts, as a popover opens, and with a theme whose name is redacted as a cookie's value. @param {HTMLElement} element */
function lookOf(element) {
  const { color, backgroundColor } = getComputedStyle(element);
  return [element.offsetWidth, element.offsetHeight, color, backgroundColor].join();
}

/** As one text. */
export function unwrittenState() {
  const fields = /** @type {HTMLInputElement[]} */ (all("input:not([type=password i]), select, textarea"));
  return JSON.stringify({
    address: location.href,
    scroll: [scrollX, scrollY],
    fields: fields.map(({ value, checked }) => [value, checked]),
    rules: styleSheets()
      .filter(isFilledByScript)
      .map((sheet) => [...sheet.cssRules].map(({ cssText }) => cssText)),
    looks: below(document).map(lookOf),
  });
}

/** What the page's scripts may go by later, as when a part is scrolled to. */
export function storedState() {
  try {
    const stores = [localStorage, sessionStorage].map((store) => Object.entries(store).sort());
    return JSON.stringify([document.cookie.split("; ").sort(), stores]);
  } catch {
    // A sandboxed frame has none.
    return "";
  }
}
