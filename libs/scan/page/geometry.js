// Where things are, for screenshots and for the mouse.

import { outerOverflowBox } from "./dom/clipping.js";
import { opaqueCoverOf } from "./dom/cover.js";
import { inOneLook } from "./dom/look.js";
import { boxOf, floats, styleOf, textBoxOf } from "./dom/style.js";
import { parentOf } from "./dom/tree.js";
import { isPainted, isSeen, surfaceOf } from "./dom/visibility.js";
import { frameAt, namedAs } from "./elements.js";

/** Where a frame's viewport is in this one. @param {number} index */
export function frameArea(index) {
  const frame = frameAt(index);
  const [box, { paddingLeft, paddingTop }] = [boxOf(frame), styleOf(frame)];
  const [x, y] = [box.x + frame.clientLeft + parseFloat(paddingLeft), box.y + frame.clientTop + parseFloat(paddingTop)];
  return { x, y, width: frame.clientWidth, height: frame.clientHeight };
}

/** In the document's coordinates. */
export const viewport = () => ({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight });

/** What the page's picture shows. On a right-to-left page, what overflows lies left of the origin and is not in it. */
export function extent() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const isRightToLeft = styleOf(document.body ?? document.documentElement).direction === "rtl";
  const [width, height] = [Math.max(scrollWidth, innerWidth), Math.max(scrollHeight, innerHeight)];
  return { x: isRightToLeft ? width - innerWidth : 0, y: 0, width: isRightToLeft ? innerWidth : width, height };
}

/** The part of an element that the panes around it leave in sight. @param {Element} element */
function unclipped(element) {
  // A short text in a wide block would be lost in its outline.
  const isText =
    element.matches("p, h1, h2, h3, h4, h5, h6, div, li, dd, dt") &&
    !element.firstElementChild &&
    element.textContent?.trim();
  const box = isText || styleOf(element).display === "contents" ? textBoxOf(element) : boxOf(element);
  let { left, top, right, bottom } = box;
  for (let pane = outerOverflowBox(element); pane; pane = outerOverflowBox(pane)) {
    const [edges, { overflowX, overflowY }] = [boxOf(pane), styleOf(pane)];
    if (overflowX !== "visible") [left, right] = [Math.max(left, edges.left), Math.min(right, edges.right)];
    if (overflowY !== "visible") [top, bottom] = [Math.max(top, edges.top), Math.min(bottom, edges.bottom)];
  }
  // A sliver at the edge of a pane would not be recognised.
  const isEnough = (/** @type {number} */ shown, /** @type {number} */ whole) => shown >= Math.min(whole / 2, 24);
  const [width, height] = [right - left, bottom - top];
  const isShown = isEnough(width, box.width) && isEnough(height, box.height);
  return isShown ? { x: left, y: top, width: Math.max(width, 2), height: Math.max(height, 2) } : null;
}

/** Such as a link whose icon did not load: it shows nothing, but has a place. @param {Element} element */
function isEmptyInLine(element) {
  const parent = parentOf(element);
  return !element.textContent?.trim() && isPainted(element) && !floats(element) && parent !== null && isSeen(parent);
}

/** In the viewport's coordinates, or why a picture taken now would not show it. @param {string[]} path */
function sightOf(path) {
  const element = namedAs(path);
  if (!element?.isConnected) return { Err: "gone" };
  if (element.matches("html, body, head *")) return { Err: "whole_page" };
  const surface = element.matches("area") ? null : (surfaceOf(element) ?? (isEmptyInLine(element) ? element : null));
  if (!surface) return { Err: "unseen" };
  const area = unclipped(surface);
  if (!area) return { Err: "out_of_view" };
  return opaqueCoverOf(surface) ? { Err: "covered" } : { Ok: area };
}

/** @param {string[][]} paths */
export const sightsOf = (paths) => inOneLook(() => paths.map(sightOf));
