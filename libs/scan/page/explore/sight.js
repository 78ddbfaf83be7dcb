// What a frame shows at one moment, and what it shows at another that it did not.

import { FOCUSABLE } from "../dom/controls.js";
import { ownTextOf } from "../dom/markup.js";
import { styleOf } from "../dom/style.js";
import { childrenOf, holds, lineage, parentOf, shownBelow, within } from "../dom/tree.js";
import { isLaidOut, isSeen } from "../dom/visibility.js";
import { withoutNumbers } from "../dom/words.js";

/** These change by themselves. */
const RESTLESS = `[aria-roledescription=carousel i], [role=timer], [role=marquee], marquee, video, .carousel, .swiper,
  .slick-slider, .splide`;

/** Each element that is seen, with its own text. @typedef {Map<Element, string>} Sight */

/** Each with all that it shows. @param {Element[]} roots */
export const partsOf = (roots) => roots.flatMap((root) => [root, ...shownBelow(root)]);

/** Call it in a look. @returns {Sight} */
export function sight() {
  /** @type {Sight} */
  const seen = new Map();
  const visit = (/** @type {Element} */ element) => {
    if (!isLaidOut(element) && styleOf(element).display !== "contents") return;
    if (isSeen(element)) seen.set(element, element.matches("details:not([open])") ? "" : ownTextOf(element));
    if (element.localName !== "svg") childrenOf(element).forEach(visit);
  };
  if (document.body) childrenOf(document.body).forEach(visit);
  return seen;
}

/** @param {Element} element @param {Element} control */
export function mayBeDoingOf(element, control) {
  const restless = within(element, RESTLESS);
  // A control's ripple or icon is no content, but a menu may lie inside its opener.
  const isOwn =
    holds(control, element) &&
    control.matches("button, a, summary") &&
    !element.matches("[role=tooltip], [class*=tooltip i]");
  return !isOwn && (!restless || holds(restless, control));
}

/** As opposed to a ripple, a focus ring or a tick. @param {Element} element */
export const isContent = (element) =>
  [element, ...shownBelow(element)].some(
    (one) =>
      ownTextOf(one) || one.matches(`${FOCUSABLE}, img, video, canvas, [role]:not([role=presentation], [role=none])`),
  );

/** The outermost elements that show now and did not, not even in part. @param {Sight} before @param {Sight} now */
export function appeared(before, now) {
  /** @type {Set<Element | null>} */
  const old = new Set([null, document.body, document.documentElement]);
  for (const element of before.keys())
    for (let one = /** @type {Element | null} */ (element); one && !old.has(one); one = parentOf(one)) old.add(one);
  const fresh = [...now.keys()].filter((one) => !old.has(one));
  return [...new Set(fresh.map((one) => lineage(one).find((outer) => old.has(parentOf(outer))) ?? one))];
}

/** Those that were there, and have other words now. @param {Sight} before @param {Sight} now */
export const reworded = (before, now) =>
  [...now].flatMap(([element, text]) => (text && before.has(element) && before.get(element) !== text ? element : []));

/** Texts and controls that no longer show, even under another element. @param {Sight} before @param {Sight} now */
export function gone(before, now) {
  const gistOf = (/** @type {[Element, string]} */ [element, text]) => `${element.localName} ${withoutNumbers(text)}`;
  const left = new Set([...now].map(gistOf));
  const isContent = (/** @type {[Element, string]} */ [element, text]) =>
    text || element.matches("img, input, select, textarea, button, a");
  return [...before]
    .filter((one) => !now.has(one[0]) && isContent(one) && !left.has(gistOf(one)))
    .map(([element]) => element);
}
