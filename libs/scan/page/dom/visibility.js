// Whether an element is there: for the layout, for assistive technology, for the eye and for the mouse.

import { once, remembered } from "./look.js";
import { boxOf, styleOf } from "./style.js";
import { childNodesOf, childrenOf, holds, lineage, parentOf, within } from "./tree.js";

/** @type {(element: Element) => boolean} */
export const isRendered = remembered((element) => {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const parent = parentOf(element);
  return parent !== null && isRendered(parent) && styleOf(element).display === "contents";
});

let isFrameExposed = true;

/** This frame's own element is hidden from assistive technology. */
export const hideFrame = () => void (isFrameExposed = false);

/** Whether assistive technology is told of it. @param {Element} element */
export const isExposed = (element) =>
  isFrameExposed && isRendered(element) && !within(element, "[aria-hidden=true i], [inert]");

/** It has a box, though `visibility` may hide it. @param {Element} element */
export const isLaidOut = (element) => element.checkVisibility();

/** Neither hidden nor transparent, wherever it lies. @param {Element} element */
export const isPainted = (element) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true });

/** Rendered, and not empty: what a step means by visible. @param {Element} element */
export const takesRoom = (element) => boxOf(element).width > 0 && boxOf(element).height > 0 && isRendered(element);

/** Whether `clip` or `clip-path` leaves nothing of it. @param {CSSStyleDeclaration} style */
function isClippedAway({ position, clip, clipPath }) {
  if (clip === "auto" && clipPath === "none") return false;
  const [top, right, bottom, left] = clip.match(/-?[\d.]+|auto/g)?.map(Number) ?? [];
  const isClipped = /absolute|fixed/.test(position) && (right - left <= 1 || bottom - top <= 1);
  return isClipped || /^(inset\(([5-9]\d|100)%\)|circle\(0(px|%)?[ )])/.test(clipPath);
}

/** A box of no size may still show a floated or positioned child, or a pseudo-element. @param {Element} element */
function spillsContent(element) {
  const { overflowX, fontSize } = styleOf(element);
  const hasText = Boolean(element.textContent?.trim()) && fontSize !== "0px";
  const isDrawn = (/** @type {string} */ part) => getComputedStyle(element, part).content !== "none";
  return (
    overflowX === "visible" &&
    (hasText || childrenOf(element).some(isSeen) || isDrawn("::before") || isDrawn("::after"))
  );
}

/** @typedef {{ element: Element, position: string, clips: boolean, isClippedAway: boolean, outer: Framing | null }} Framing */

/** How an element and its ancestors frame what they hold, `html` and `body` aside. @type {(element: Element) => Framing | null} */
const framingOf = remembered((element) => {
  const parent = parentOf(element);
  const outer = parent && framingOf(parent);
  if (element.localName === "html" || element.localName === "body") return outer;
  const style = styleOf(element);
  const clips = style.overflow !== "visible" && !/^(inline|contents)$/.test(style.display);
  return { element, position: style.position, clips, isClippedAway: isClippedAway(style), outer };
});

/** The left edge of what can be scrolled to. */
const leftEdge = once(() =>
  styleOf(document.documentElement).direction === "rtl" ? innerWidth - document.documentElement.scrollWidth : 0,
);
const scrolled = once(() => ({ x: scrollX, y: scrollY }));

/** Whether a sighted user can see it, after scrolling if need be. Costly: ask last. @param {Element} element @returns {boolean} */
export function isSeen(element) {
  if (element.localName === "area") return true;
  if (styleOf(element).display === "contents") {
    const parent = parentOf(element);
    const hasText = [...childNodesOf(element)].some((node) => node instanceof Text && node.data.trim());
    return (hasText && parent !== null && isSeen(parent)) || childrenOf(element).some(isSeen);
  }
  if (!isPainted(element)) return false;
  let { left, top, right, bottom } = boxOf(element);
  if (right - left <= 1 || bottom - top <= 1) {
    if (!spillsContent(element)) return false;
    [right, bottom] = [Math.max(right, left + 2), Math.max(bottom, top + 2)];
  }
  let position = "static";
  for (let frame = framingOf(element); frame; frame = frame.outer) {
    if (frame.isClippedAway) return false;
    if (position === "fixed" || (position === "absolute" && frame.position === "static")) continue;
    position = frame.position;
    const ancestor = frame.element;
    if (ancestor === element || !frame.clips) continue;
    const [box, style] = [boxOf(ancestor), styleOf(ancestor)];
    // What a pane holds can be brought anywhere in it, along an axis that scrolls.
    if (/auto|scroll/.test(style.overflowX) && ancestor.scrollWidth > ancestor.clientWidth) ({ left, right } = box);
    if (/auto|scroll/.test(style.overflowY) && ancestor.scrollHeight > ancestor.clientHeight) ({ top, bottom } = box);
    if (style.overflowX !== "visible") [left, right] = [Math.max(left, box.left), Math.min(right, box.right)];
    if (style.overflowY !== "visible") [top, bottom] = [Math.max(top, box.top), Math.min(bottom, box.bottom)];
    if (right - left <= 1 || bottom - top <= 1) return false;
  }
  if (position === "fixed") return right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
  return right + scrolled().x > leftEdge() && bottom + scrolled().y > 0;
}

/** What shows for a control: a styled field hides behind its label, or lies transparent over its drawing. @param {Element} element */
export function surfaceOf(element) {
  if (isSeen(element)) return element;
  if (!(element instanceof HTMLInputElement || element instanceof HTMLSelectElement)) return null;
  const { opacity, pointerEvents } = styleOf(element);
  const liesOver =
    opacity === "0" && pointerEvents !== "none" && Math.min(boxOf(element).width, boxOf(element).height) > 8;
  const drawing = liesOver && isRendered(element) ? lineage(element).slice(1, 2) : [];
  return [...(element.labels ?? []), ...drawing].find(isSeen) ?? null;
}

/** @param {number} x @param {number} y */
export const hitAt = (x, y) => {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit?.shadowRoot && (inner = hit.shadowRoot.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
};

/** A point in the viewport where the mouse meets the element, if there is one. @param {Element} element */
export const exposedPoint = (element) => {
  const drawn = styleOf(element).display === "contents" ? childrenOf(element) : [element];
  for (const box of drawn.flatMap((one) => [...one.getClientRects()])) {
    const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
    const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
    const hit = hitAt(x, y);
    if (holds(element, hit) || hit?.shadowRoot?.contains(element)) return { x, y };
  }
  return null;
};

/** @param {Element} element */
export const isDisabled = (element) =>
  element.matches(":disabled") || within(element, '[aria-disabled="true"], [inert]') !== null;
