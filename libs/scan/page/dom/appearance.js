// How an element and its surroundings look, by their computed styles.

import { backgroundOf, colourOf, contrastOf, downToOpaque } from "./colour.js";
import { boxOf, styleOf } from "./style.js";
import { lineage, parentOf, shownBelow } from "./tree.js";
import { surfaceOf } from "./visibility.js";

const LOOK = `color background-color background-image box-shadow text-decoration-line text-decoration-thickness
    border-top border-bottom border-left opacity transform filter font-weight fill stroke content display
    visibility`.split(/\s+/);
const MAX_PARTS = 8;

/** Empty if it draws nothing. @param {CSSStyleDeclaration} style */
export function outlineOf({ outlineStyle, outlineWidth, outlineColor, outlineOffset }) {
  const isDrawn = outlineStyle === "auto" || (outlineStyle !== "none" && parseFloat(outlineWidth) > 0);
  return isDrawn && colourOf(outlineColor).alpha > 0
    ? [outlineStyle, outlineWidth, outlineColor, outlineOffset].join()
    : "";
}

/** @param {CSSStyleDeclaration} style */
const valuesOf = (style) => [outlineOf(style), ...LOOK.map((property) => style.getPropertyValue(property))];

/** The same for elements that are drawn alike, whatever their classes. @param {Element} element */
export const lookOf = (element) =>
  [element.localName, element.getAttribute("type"), valuesOf(getComputedStyle(element))].join();

/** The style values of whatever commonly shows an element's focus. @param {Element} element */
export function surroundingsOf(element) {
  const own = [...new Set([element, element.nextElementSibling, surfaceOf(element), parentOf(element)])].filter(
    (one) => one !== null,
  );
  const inner = shownBelow(element);
  const parts = own.flatMap((one) => ["::before", "::after"].map((part) => getComputedStyle(one, part)));
  // A card may show the focus of the link that it holds.
  const outer = lineage(element).slice(2, 2 + MAX_PARTS);
  const styles = [...own, ...outer, ...inner.slice(0, MAX_PARTS)].map((one) => getComputedStyle(one));
  return [...styles, ...parts.filter(({ content }) => content !== "none")].flatMap(valuesOf);
}

/** @param {Element} element */
export const backdropOf = (element) => backgroundOf(downToOpaque(lineage(parentOf(element))));

/** Whether the boxes around it leave no room for a ring on any side. @param {Element} element */
export function isHemmedIn(element) {
  const box = boxOf(element);
  return lineage(element).some((one) => {
    const { overflow, clipPath, maskImage } = styleOf(one);
    if (clipPath !== "none" || maskImage !== "none") return true;
    if (one === element || overflow === "visible" || one.matches("html, body")) return false;
    const edge = boxOf(one);
    const room = [box.left - edge.left, box.top - edge.top, edge.right - box.right, edge.bottom - box.bottom];
    return Math.max(...room) < 3 + Math.max(parseFloat(styleOf(element).outlineOffset), 0);
  });
}

/** Whether the focused element, or the label that draws it, has the browser's ring or one of 3:1. @param {Element} element */
export function hasStrongRing(element) {
  const surface = surfaceOf(element);
  if (!surface || isHemmedIn(surface)) return false;
  const isStrong = (/** @type {CSSStyleDeclaration} */ style) =>
    outlineOf(style) &&
    (style.outlineStyle === "auto" || contrastOf(backdropOf(surface), colourOf(style.outlineColor)) >= 3);
  return [null, "::before", "::after"].some((part) => isStrong(getComputedStyle(surface, part)));
}

/** Whether its outline is sure to show, so that no pixels need say so. @param {Element} element */
export function hasPlainRing(element) {
  const { outlineStyle, outlineColor } = styleOf(element);
  const { width, height } = boxOf(element);
  // The browser's own ring is light and dark at once.
  const standsOut = () => outlineStyle === "auto" || contrastOf(backdropOf(element), colourOf(outlineColor)) >= 1.5;
  return surfaceOf(element) === element && width > 2 && height > 2 && !isHemmedIn(element) && standsOut();
}

/** @type {WeakMap<Element, number>} */
const kinds = new WeakMap();
/** @type {Map<string, number>} */
const kindNumbers = new Map();

/** Elements of one kind nearly always match the same style rules. Others may look alike too. @param {Element} element @returns {number} */
export function kindOf(element) {
  if (!kinds.has(element)) {
    const parent = parentOf(element);
    const styled = ["class", "style", "type", "role"].map((name) => element.getAttribute(name));
    const key = [parent && kindOf(parent), element.localName, element.getAttributeNames(), styled].join();
    kinds.set(element, kindNumbers.get(key) ?? kindNumbers.set(key, kindNumbers.size).size - 1);
  }
  return kinds.get(element) ?? -1;
}
