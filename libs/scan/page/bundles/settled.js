// What the markup of a settled frame does not tell of it, for the cache to compare.

import { all, below, roots } from "../dom/tree.js";

export const ownDocument = () => document;

/** Those whose rules neither a response nor the markup holds. */
function sheetsOfScripts() {
  const isFilledByScript = (/** @type {CSSStyleSheet} */ sheet) => !sheet.href && !sheet.ownerNode?.textContent?.trim();
  return new Set(roots().flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets].filter(isFilledByScript)));
}

/** As one text. The sizes change with the machine's fonts, and as a dialog or a popover opens. */
export function unwrittenState() {
  const fields = /** @type {HTMLInputElement[]} */ (all("input:not([type=password i]), select, textarea"));
  return JSON.stringify({
    address: location.href,
    scroll: [scrollX, scrollY],
    fields: fields.map(({ value, checked }) => [value, checked]),
    rules: [...sheetsOfScripts()].map((sheet) => [...sheet.cssRules].map(({ cssText }) => cssText)),
    sizes: below(document).map(({ offsetWidth, offsetHeight }) => `${offsetWidth} ${offsetHeight}`),
  });
}
