// Finds elements within one frame, by a path of selectors.

import { childNodesOf, childrenOf, below, holds, parentOf } from "../dom/tree.js";
import { takesRoom } from "../dom/visibility.js";
import { excerpt, tidy } from "../dom/words.js";
import { partsOf } from "./locator.js";

/**
 * @import { Part } from "./locator.js"
 * @typedef {Document | ShadowRoot | Element} Root
 * @typedef {{ node: number, name: string, properties: Record<string, string> }} Holder A node of the accessibility tree.
 */

const MAX_HOLDERS = 200;
const MAX_NAMES_TOLD = 12;

/** Globals of our isolated world, which last from one call to the next. */
const kept = /** @type {{ byRole?: Map<string, Element[]> }} */ (
  /** @type {any} */ (globalThis)[Symbol.for("a11yfarm find")] ??= {}
);

/**
 * @param {Root} root
 * @param {string} css
 * @param {boolean} deep Whether to reach into open shadow roots, after the root's own matches.
 * @returns {Element[]}
 */
const query = (root, css, deep) => {
  const found = [...root.querySelectorAll(css)];
  if (!deep) return found;
  for (const host of [...(root instanceof Element ? [root] : []), ...root.querySelectorAll("*")]) {
    if (!host.shadowRoot) continue;
    found.push(...query(host.shadowRoot, css, true));
    // `my-form input` names the host, then something in its shadow root.
    for (const { index } of css.matchAll(/(?<=[^\s>+~,])\s+(?=[^\s>+~,])/g)) {
      try {
        if (host.closest(css.slice(0, index))) found.push(...query(host.shadowRoot, css.slice(index), true));
      } catch {
        // That space was inside brackets or quotes.
      }
    }
  }
  return found;
};

/** @param {Element} element @returns {string} */
function textIn(element) {
  if (element.matches("head, head *, script, style, noscript, template")) return "";
  if (element instanceof HTMLInputElement) return /^(button|submit|reset)$/.test(element.type) ? element.value : "";
  const ofNode = (/** @type {Node} */ node) => (node instanceof Element ? textIn(node) : node instanceof Text ? node.data : "");
  return [...childNodesOf(element)].map(ofNode).join("");
}

/** @param {Root} root @param {Exclude<Part, { kind: "nth" }>} part @returns {Element[]} */
function findIn(root, part) {
  if (part.kind === "css") return query(root, part.css, true).filter((one) => part.hasText?.(textIn(one)) ?? true);
  if (part.kind === "role") {
    const outer = root instanceof ShadowRoot ? root.host : root;
    const inRoot = (/** @type {Element} */ one) => outer instanceof Document || holds(outer, parentOf(one));
    // Besides fields, anything can have a label of its own.
    const labelled = part.isLabel ? query(root, "[aria-label]", true).filter((one) => part.name(one.ariaLabel ?? "")) : [];
    return [...(kept.byRole?.get(part.key) ?? []).filter(inRoot), ...labelled.filter(takesRoom)];
  }
  // The smallest elements that have the text, and those in sight before the others.
  const having = new Set([...(root instanceof Element ? [root] : []), ...below(root)].filter((one) => part.test(textIn(one))));
  const smallest = [...having].filter((one) => !childrenOf(one).some((child) => having.has(child)));
  return [...smallest.filter(takesRoom), ...smallest.filter((one) => !takesRoom(one))];
}

/** @param {Root[]} roots @param {string} selector @returns {Element[]} */
function locate(roots, selector) {
  /** @type {Element[]} */
  let found = [];
  for (const part of partsOf(selector)) {
    if (part.kind === "nth") found = found.slice(part.place).slice(0, 1);
    else found = [...new Set(roots.flatMap((root) => findIn(root, part)))];
    roots = found;
  }
  return found;
}

/** @param {string[]} path @param {boolean} isForStep Otherwise it is plain CSS within each root. */
export const matches = (path, isForStep) => {
  /** @type {Root[]} */
  let roots = [document];
  /** @type {Element[]} */
  let found = [];
  for (const selector of path) {
    found = isForStep ? locate(roots, selector) : roots.flatMap((root) => query(root, selector, false));
    roots = found.flatMap((host) => host.shadowRoot ?? []);
  }
  return found;
};

/** @param {string[]} path */
const partsByRole = (path) => path.flatMap(partsOf).filter((part) => part.kind === "role");

/** The roles that the accessibility tree must be asked for. @param {string[]} path */
export const rolesIn = (path) => [...new Set(partsByRole(path).flatMap(({ roles }) => roles))];

/**
 * The nodes that fit each part of the path and, should one have none, the names that it might have meant.
 * @param {string[]} path @param {Record<string, Holder[]>} holders By role.
 */
export function pickHolders(path, holders) {
  /** @type {{ fitting: [string, number][], names: string[] }} */
  const picked = { fitting: [], names: [] };
  for (const { key, roles, name, properties } of partsByRole(path)) {
    const all = roles.flatMap((role) => holders[role]);
    const hasProperties = (/** @type {Holder} */ one) => properties.every(([it, value]) => (one.properties[it] ?? "false") === value);
    const fitting = all.filter((one) => name(one.name) && hasProperties(one));
    for (const { node } of fitting.slice(0, MAX_HOLDERS)) picked.fitting.push([key, node]);
    if (fitting.length === 0) picked.names.push(...all.map((one) => excerpt(tidy(one.name)).toWellFormed()));
  }
  return { ...picked, names: [...new Set(picked.names)].slice(0, MAX_NAMES_TOLD) };
}

/** @param {string[]} keys The part that each element fits. @param {Element[]} elements */
export function noteHolders(keys, ...elements) {
  kept.byRole = Map.groupBy(elements, (_, place) => keys[place]);
}

export const ownDocument = () => document;
