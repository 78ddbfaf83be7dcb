// Computed styles and boxes.

import { once, remembered } from "./look.js";

export const styleOf = remembered((/** @type {Element} */ element) => getComputedStyle(element));
export const boxOf = remembered((/** @type {Element} */ element) => element.getBoundingClientRect());

const sharedRange = once(() => new Range());

/** @param {Node} node */
export function textBoxOf(node) {
  const range = sharedRange();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/** One for each line. @param {Node} node */
export function lineBoxesOf(node) {
  const range = sharedRange();
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

/** @type {(element: Element) => boolean} */
export const isInline = remembered((element) => /^(inline|contents$|ruby)/.test(styleOf(element).display));

/** @param {Element} element */
export const floats = (element) => /fixed|absolute/.test(styleOf(element).position);

/** @param {Element} element */
export const fontSizeOf = (element) => parseFloat(styleOf(element).fontSize);
/** @param {Element} element */
export const isBold = (element) => Number(styleOf(element).fontWeight) >= 600;

/** What the author calls an element, in lower-case words. @param {Element} element */
export const hintsOf = (element) =>
  `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[^a-z]+/gi, " ")
    .toLowerCase();

/** As a plain object, which can be sent out of the page. @param {{ x: number, y: number, width: number, height: number }} box */
export const areaOf = ({ x, y, width, height }) => ({ x, y, width, height });

/** Whether its background images are more than underlines and borders. @param {CSSStyleDeclaration} style */
export function hasImageFill({ backgroundImage, backgroundSize, backgroundRepeat }) {
  if (backgroundImage === "none") return false;
  const isLine = (/** @type {string} */ size) => /(^| )([0-4](\.\d+)?px|0%)( |$)/.test(size);
  return !backgroundSize.split(", ").every(isLine) || !backgroundRepeat.split(", ").every((one) => one === "no-repeat");
}

/** @param {Element} element */
export const hasBackgroundPicture = (element) => styleOf(element).backgroundImage.includes("url(");
