// How elements and frames are named outside the page, and which of them the scan is about.

import { asReported, forgetTree, nodeOf, utils } from "./dom/axe.js";
import { inOneLook, remembered } from "./dom/look.js";
import { standIns } from "./dom/markup.js";
import { nameOf, roleOf, statesOf } from "./dom/name.js";
import { boxOf } from "./dom/style.js";
import { below, lineage, pathOf } from "./dom/tree.js";
import { tidy } from "./dom/words.js";

/** @type {HTMLElement[]} */
const numbered = [];
/** @type {Map<Element, number>} */
const numbers = new Map();

/** Set when axe-core runs: the `selector` and `exclude` arguments in its form, and the frames that they take in. */
export const scope = {
  include: /** @type {unknown[][]} */ ([]),
  exclude: /** @type {unknown[][]} */ ([]),
  frames: /** @type {Element[]} */ ([]),
};

/** @param {Element} element */
export const idOf = (element) => {
  if (!numbers.has(element)) numbers.set(element, numbered.push(/** @type {HTMLElement} */ (element)) - 1);
  return numbers.get(element) ?? -1;
};

/** Where each followed element was, and what it said. @type {Map<number, { path: string[], words: string }>} */
const followed = new Map();

/** @param {Element} element */
const wordsOn = (element) => `${element.ariaLabel} ${element.textContent.slice(0, 100)}`;

/** Its number, which passes to the element that a re-render puts in its place. @param {Element} element */
export function follow(element) {
  followed.set(idOf(element), { path: pathOf(element), words: wordsOn(element) });
  return idOf(element);
}

/** @param {number} id */
export function elementAt(id) {
  const was = numbered[id].isConnected ? undefined : followed.get(id);
  const successor = was && select(was.path);
  if (successor && wordsOn(successor) === was.words) {
    numbered[id] = successor;
    if (!numbers.has(successor)) numbers.set(successor, id);
  }
  return numbered[id];
}

/** @param {string[]} path Through shadow roots, as a finding gives it. @returns {HTMLElement | null} */
export const select = (path) => utils.shadowSelect(path);

/** By selector, the element that was last described with it. @type {Map<string, Element>} */
const described = new Map();

/** The element of a finding, though the page may have changed since. @param {string[]} selector @returns {Element | null} */
export const namedAs = (selector) => described.get(selector.join("\n")) ?? select(selector);

/** The elements of this frame that these paths name. @type {(paths: unknown[][]) => Set<Element>} */
const namedBy = remembered(
  (paths) => new Set(paths.filter((path) => path.length === 1).flatMap(([css]) => utils.shadowSelectAll(css))),
);

/** Whether `selector` and `exclude` take it in: the nearest of the two decides. @param {Element} element */
export function inScope(element) {
  if (scope.include.length + scope.exclude.length === 0) return true;
  const [included, excluded] = [namedBy(scope.include), namedBy(scope.exclude)];
  const nearest = lineage(element).find((one) => included.has(one) || excluded.has(one));
  return nearest ? !excluded.has(nearest) : scope.include.length === 0;
}

/** Whether `exclude` names it. @param {Element} element */
export const isExcluded = (element) => scope.exclude.length > 0 && lineage(element).some((one) => namedBy(scope.exclude).has(one));

/** In axe-core's form, on which fingerprints rest. @param {Element} element */
export function describe(element) {
  const gone = element.isConnected ? undefined : followed.get(idOf(element));
  const { selector, source } = gone
    ? { selector: gone.path, source: shortened(quote(element)) }
    : asReported(element);
  const { x, y, width, height } = boxOf(element);
  described.set(selector.flat(Infinity).join("\n"), element);
  return {
    id: idOf(element),
    selector: selector.flat(Infinity),
    html: source?.toWellFormed() ?? "",
    inScope: inScope(element),
    rect: width && height ? { x: x + scrollX, y: y + scrollY, width, height } : null,
  };
}

/** @param {string} text */
const shortened = (text, limit = 300) => (text.length > limit ? `${text.slice(0, limit)}…` : text).toWellFormed();

/** Its markup if that is short, else its start tag, and never a value that may have been typed. @param {Element} element */
function quote(element) {
  const isShort = element.getElementsByTagName("*").length < 12;
  if (isShort && !element.matches("input, textarea, :has(input, textarea)")) return element.outerHTML;
  const isTyped = element.matches(
    "input:not([type=submit], [type=button], [type=reset], [type=radio], [type=checkbox])",
  );
  const attributes = [...element.attributes].filter(({ name }) => !(isTyped && name === "value"));
  return `<${element.localName}${attributes.map(({ name, value }) => ` ${name}="${value.replaceAll('"', "&quot;")}"`).join("")}>`;
}

/** One that waits in a template, or that no slot shows, has the selector of the element that holds it. */
export const describeForAudit = remembered((/** @type {Element} */ element) => {
  const known = lineage(standIns().get(element) ?? element).find(nodeOf) ?? document.documentElement;
  return { ...describe(known), html: shortened(tidy(quote(element))), ...(known !== element && { rect: null }) };
});

/** As an audit shows them: short texts, and none that is empty. @param {import("./finding.js").Measured} measured @param {number} [limit] */
export function asFacts(measured, limit) {
  const known = Object.entries(measured).filter(([, value]) => value || value === 0);
  return Object.fromEntries(known.map(([name, value]) => [name, shortened(String(value), limit)]));
}

/** With what a guided test lists of it. @param {Element} element */
export const describeControl = (element) => ({
  ...describe(element),
  tagName: element.localName,
  role: roleOf(element),
  name: nameOf(element).slice(0, 300),
  states: statesOf(element),
});

/** @param {number[]} ids */
export function describeAll(ids) {
  forgetTree();
  return inOneLook(() => ids.map((id) => describeControl(elementAt(id))));
}

/** @param {ShadowRoot[]} roots */
export const describeHosts = (...roots) => roots.flatMap(({ host }) => (nodeOf(host) ? describe(host) : []));

/** The first custom element. Those may hide their content in a closed shadow root or have `ElementInternals`. */
export const customElement = () => below(document).find((element) => element.localName.includes("-")) ?? null;

export const ownDocument = () => document;

/** @param {number} index */
export const frameAt = (index) => scope.frames[index];
