// Focuses controls and tells whether their style changes. Pixels are then compared where it does not.

import { dropFocus, expose, showFocus } from "../act/move.js";
import { finishAnimations } from "../act/time.js";
import { colourOf } from "../dom/colour.js";
import { isTabbable } from "../dom/controls.js";
import { inOneLook } from "../dom/look.js";
import { areaOf, boxOf, styleOf } from "../dom/style.js";
import { below, parentOf } from "../dom/tree.js";
import { surfaceOf } from "../dom/visibility.js";
import { elementAt, idOf, inScope } from "../elements.js";

/** A caret, a highlighted segment or the browser's own controls show where focus is. */
const SHOWS_FOCUS_ITSELF = `iframe, audio, video, area, textarea:read-write, [contenteditable]:read-write,
    input:read-write, input[type="file" i]`;
const LOOK = `color background-color background-image box-shadow text-decoration-line text-decoration-thickness
    border-top border-bottom border-left opacity transform filter font-weight fill stroke content display
    visibility`.split(/\s+/);

/** @param {CSSStyleDeclaration} style */
function outlineOf({ outlineStyle, outlineWidth, outlineColor, outlineOffset }) {
  const isDrawn = outlineStyle === "auto" || (outlineStyle !== "none" && parseFloat(outlineWidth) > 0);
  return isDrawn && colourOf(outlineColor).alpha > 0
    ? [outlineStyle, outlineWidth, outlineColor, outlineOffset].join()
    : "";
}

/** @param {CSSStyleDeclaration} style */
const lookOf = (style) => outlineOf(style) + LOOK.map((property) => style.getPropertyValue(property)).join();

/** The look of whatever commonly shows an element's focus. @param {Element} element */
const surroundings = (element) => {
  const own = [element, element.nextElementSibling, surfaceOf(element)].filter((one) => one !== null);
  const others = [parentOf(element), ...[...element.querySelectorAll("*")].slice(0, 4)].filter((one) => one !== null);
  const parts = own.flatMap((one) => ["::before", "::after"].map((part) => getComputedStyle(one, part)));
  const styles = [...own, ...others].map((one) => getComputedStyle(one));
  return [...styles, ...parts.filter(({ content }) => content !== "none")].map(lookOf).join();
};

/** @type {WeakMap<Element, number>} */
const kinds = new WeakMap();
/** @type {Map<string, number>} */
const kindNumbers = new Map();

/** Elements of one kind match the same style rules, short of those that count siblings. @param {Element} element @returns {number} */
const kindOf = (element) => {
  if (!kinds.has(element)) {
    const parent = parentOf(element);
    const styled = ["id", "class", "style", "type", "role"].map((name) => element.getAttribute(name));
    const key = [parent && kindOf(parent), element.localName, element.getAttributeNames(), styled].join();
    kinds.set(element, kindNumbers.get(key) ?? kindNumbers.set(key, kindNumbers.size).size - 1);
  }
  return kinds.get(element) ?? -1;
};

/** @param {number[]} ids */
export const kindsOf = (ids) => ids.map((id) => kindOf(elementAt(id)));

/** @param {HTMLElement} element @returns {Promise<"ring" | "changes" | "same" | null>} */
async function reaction(element) {
  const style = styleOf(element);
  const outline = outlineOf(style);
  if (!(await showFocus(idOf(element))) || !surfaceOf(element)) return null;
  if (surfaceOf(element) === element && outlineOf(style) && outlineOf(style) !== outline)
    return style.outlineStyle === "auto" ? "ring" : "changes";
  const focused = surroundings(element);
  await dropFocus(idOf(element));
  return surroundings(element) === focused && surfaceOf(element) ? "same" : "changes";
}

/** Each control's reaction to focus. One of a kind is tried, and the others only if it had none. @param {number} budgetMs */
export async function tryFocus(budgetMs) {
  const deadline = performance.now() + budgetMs;
  const controls = inOneLook(() =>
    below(document).filter((one) => isTabbable(one) && !one.matches(SHOWS_FOCUS_ITSELF) && inScope(one)),
  );
  /** @type {Map<number, string>} */
  const reacting = new Map();
  const found = [];
  let untried = 0;
  await dropFocus();
  for (const element of controls) {
    const known = reacting.get(kindOf(element));
    if (!known && performance.now() > deadline) untried += 1;
    const outcome = known ?? (untried ? null : await reaction(element));
    if (outcome && outcome !== "same") reacting.set(kindOf(element), outcome);
    const look = [element.localName, element.getAttribute("type"), element.className, outcome].join();
    if (outcome) found.push({ id: idOf(element), outcome, look: outcome === "same" ? look : `${kindOf(element)}` });
  }
  await dropFocus();
  return { controls: found, untried };
}

/** Brings it into view unfocused. Null if something covers it. @param {number} id */
export async function showUnfocused(id) {
  await dropFocus(id);
  const surface = surfaceOf(elementAt(id));
  if (!surface || !expose(surface)) return null;
  finishAnimations(surface);
  return areaOf(boxOf(surface));
}
