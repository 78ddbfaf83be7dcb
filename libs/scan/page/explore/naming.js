// How a widget is named: to a person, and in a step that a later visit replays.

import { nameOf } from "../dom/name.js";
import { all, pathOf } from "../dom/tree.js";
import { tidy } from "../dom/words.js";

const NAMING_ATTRIBUTES = ["data-testid", "name", "aria-label", "data-bs-target", "href"];
/** Frameworks number their ids in the order of rendering, or draw them at random. */
const GENERATED =
  /[:«»]|_r_|^(mui|radix|react-aria|headlessui|rc[-_]|ember|mat-|cdk-|el-id)|\d{4}|(?=[a-f]*\d)[\da-f]{6}/i;
const MAX_LABEL = 50;

/** @param {Element} element */
export function labelOf(element) {
  const name =
    nameOf(element) || tidy(/** @type {HTMLElement} */ (element).innerText) || tidy(element.getAttribute("title"));
  const label = name || (hasOwnId(element) ? `#${element.id}` : `<${element.localName}>`);
  return (label.length > MAX_LABEL ? `${label.slice(0, MAX_LABEL - 1)}…` : label).toWellFormed();
}

/** @param {Element} element */
const hasOwnId = (element) => element.getAttribute("id") && !GENERATED.test(element.getAttribute("id") ?? "");

/** A step looks in every shadow root too. @param {string} css */
const isUnique = (css) => all(css).length === 1;

/** @param {Element} element */
const idSelectorOf = (element) => {
  const css = `#${CSS.escape(element.getAttribute("id") ?? "")}`;
  return hasOwnId(element) && isUnique(css) ? css : undefined;
};

/** @param {Element} element */
function ownSelectorOf(element) {
  const tag = CSS.escape(element.localName);
  const isPlain = (/** @type {string} */ text) => /^[^\p{C}"\\>]{1,60}$/u.test(text);
  for (const name of NAMING_ATTRIBUTES) {
    const value = element.getAttribute(name) ?? "";
    if (isPlain(value) && !GENERATED.test(value) && isUnique(`${tag}[${name}="${value}"]`))
      return `${tag}[${name}="${value}"]`;
  }
  const text = tidy(element.textContent);
  const hasText = (/** @type {Element} */ one) => tidy(one.textContent).toLowerCase().includes(text.toLowerCase());
  return isPlain(text) && all(tag).filter(hasText).length === 1 && !element.shadowRoot
    ? `${tag}:has-text("${text}")`
    : undefined;
}

/** By what it is if that tells it apart, else by its place under the nearest element that has an id. @param {Element} element @returns {string[]} */
export function stepSelectorOf(element) {
  // What names a part of a component would name that of its next instance too.
  const own = element.getRootNode() === document && (idSelectorOf(element) ?? ownSelectorOf(element));
  if (own) return [own];
  const steps = pathOf(element).at(-1)?.split(" > ") ?? [];
  const root = element.getRootNode();
  if (root instanceof ShadowRoot) return [...stepSelectorOf(root.host), steps.join(" > ")];
  for (let outer = element.parentElement, depth = 1; outer; outer = outer.parentElement, depth += 1) {
    // Layers are added to the end of the body in the order in which they were opened.
    const role = `[role="${CSS.escape(outer.role ?? "")}"]`;
    const anchor =
      idSelectorOf(outer) ??
      (outer.matches("main, form, body") && isUnique(outer.localName) ? outer.localName : undefined) ??
      (/dialog|menu|listbox/.test(role) && isUnique(role) && role);
    if (anchor) return [[anchor, ...steps.slice(-depth)].join(" > ")];
  }
  return pathOf(element);
}
