// What lies over the page: fixed bars, dialogs and loading screens.

import { colourOf } from "./colour.js";
import { DIALOG } from "./controls.js";
import { once, remembered } from "./look.js";
import { boxOf, hasImageFill, styleOf } from "./style.js";
import { holderOf, passages } from "./text.js";
import { all, holds, lineage, parentOf, within } from "./tree.js";
import { hitAt, isPainted, isSeen } from "./visibility.js";

/** @param {Element} element */
export const staysInPlace = (element) => /fixed|sticky/.test(styleOf(element).position);

/** The nearest element, itself included, that stays in place as the page scrolls. @type {(element: Element) => Element | null} */
export const floatingLayerOf = remembered((element) => {
  const parent = parentOf(element);
  return staysInPlace(element) ? element : parent && floatingLayerOf(parent);
});

/** Whether it hides or tints what is under it. @param {CSSStyleDeclaration} style */
export const paints = (style) =>
  colourOf(style.backgroundColor).alpha > 0 || hasImageFill(style) || style.backdropFilter !== "none";

/** @param {Element} element */
export const fillsViewport = (element) =>
  boxOf(element).width >= innerWidth * 0.9 && boxOf(element).height >= innerHeight * 0.9;

/** What is drawn at a point, up to what it shares with the element. @param {Element} element @param {number} x @param {number} y */
function layersOver(element, x, y) {
  const hit = hitAt(x, y);
  return holds(element, hit) ? [] : lineage(hit).filter((one) => !holds(one, element));
}

/** The fixed or sticky element that is over this one at a point, if any. @param {Element} element @param {number} x @param {number} y */
export function floatingCoverAt(element, x, y) {
  const layers = layersOver(element, x, y);
  const cover = layers.find(staysInPlace);
  // The backdrop of a dialog may be its sibling, or a pseudo-element.
  return cover && (fillsViewport(cover) || cover.matches("dialog") || layers.map(styleOf).some(paints))
    ? cover
    : undefined;
}

/** The opaque fixed or sticky element that hides all of this one. @param {Element} element */
export function opaqueCoverOf(element) {
  const { left, top, width, height } = boxOf(element);
  const points = [0.5, 0.05, 0.95].flatMap((down) =>
    [0.5, 0.05, 0.95].map((across) => [left + width * across, top + height * down]),
  );
  let cover;
  for (const [x, y] of points.filter(([x, y]) => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight)) {
    const layers = layersOver(element, x, y);
    const isOpaque = layers.some((one) => colourOf(styleOf(one).backgroundColor).alpha > 0.95);
    const isFaded = layers.some((one) => Number(styleOf(one).opacity) < 0.95);
    cover = isOpaque && !isFaded ? layers.find(staysInPlace) : undefined;
    if (!cover) break;
  }
  return cover;
}

/** The fixed layer that the mouse meets all over the viewport. */
export function layerOverAll() {
  const corners = [0.1, 0.9].flatMap((down) =>
    [0.1, 0.9].map((across) => hitAt(innerWidth * across, innerHeight * down)),
  );
  const layers = corners.map((hit) =>
    lineage(hit).find((one) => styleOf(one).position === "fixed" && fillsViewport(one)),
  );
  return layers.every((layer) => layer === layers[0]) ? layers[0] : undefined;
}

/** Whether text in the viewport lies under the layer: an application's own frame has none. @param {Element} layer */
function liesOverText(layer) {
  return passages().some(({ nodes }) => {
    const holder = holderOf(nodes[0]);
    if (holds(layer, holder)) return false;
    const { left, top, width, height } = boxOf(holder);
    return top < innerHeight && holds(layer, hitAt(left + width / 2, top + height / 2)) && isSeen(holder);
  });
}

/**
 * The dialog or the screen that covers the page. `hidesPage`: assistive technology is kept out of the page as well.
 * @type {() => { element: Element, isDeclared: boolean, hidesPage: boolean } | null}
 */
export const pageCover = once(() => {
  const [native] = all("dialog:modal");
  const dialog = native ?? all(DIALOG).findLast((one) => isPainted(one) && isSeen(one));
  const layer = layerOverAll();
  if (!dialog && !layer) return null;
  const element = dialog ?? /** @type {Element} */ (layer);
  const outside = passages().filter(({ block }) => !holds(element, block));
  const hidden = outside.filter(({ block }) => native || within(block, "[inert], [aria-hidden=true i]"));
  const hidesPage = hidden.length * 2 > outside.length;
  const isModal = dialog?.matches("[aria-modal=true i]") && outside.length > 0;
  return hidesPage || isModal || (layer && liesOverText(layer))
    ? { element, isDeclared: Boolean(dialog), hidesPage }
    : null;
});

/** Whether it is part of the page that a dialog or a screen covers, which is a gap of its own. @param {Element} element */
export function isBehindCover(element) {
  const cover = pageCover();
  // What is not declared a dialog may have its panel beside its backdrop.
  return cover !== null && !holds(cover.element, element) && (cover.isDeclared || !floatingLayerOf(element));
}
