// What has appeared on hover or on focus, for WCAG 1.4.13.

import { inOneLook } from "../dom/look.js";
import { boxOf, floats, lineBoxesOf } from "../dom/style.js";
import { textOf } from "../dom/text.js";
import { holds } from "../dom/tree.js";
import { isSeen } from "../dom/visibility.js";
import { excerpt } from "../dom/words.js";
import { partsOf } from "./sight.js";
import { currentTrial } from "./trial.js";

/** In pixels: how far inside a box the pointer goes, and from what width it cannot jump a gap. */
const [INSET, MIN_GAP] = [4, 8];

/** What appeared on hover or focus and floats: its words, the pointer's shortest way onto it, and whether it hides other content. */
export const floatingContent = () =>
  inOneLook(() => {
    const { control, before, revealed } = currentTrial();
    const layer = partsOf(revealed).find((one) => floats(one) && textOf(one) !== "" && isSeen(one));
    if (!layer) return null;
    const [box, own] = [boxOf(layer), boxOf(control)];
    const shared = (/** @type {DOMRect} */ other) => [
      Math.min(box.right, other.right) - Math.max(box.left, other.left),
      Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top),
    ];
    const [across, down] = shared(own);
    // A caption or a button that is drawn over its own trigger is a part of it.
    if (across > 0 && across * down > (box.width * box.height) / 2) return null;
    const boxesOf = (/** @type {Element} */ one, /** @type {string} */ text) =>
      text
        ? [...one.childNodes].filter((node) => node instanceof Text).flatMap(lineBoxesOf)
        : one.matches("img, input, select, textarea, button")
          ? [boxOf(one)]
          : [];
    const covers = [...before].some(
      ([one, text]) => !holds(control, one) && boxesOf(one, text).some((other) => Math.min(...shared(other)) > 4),
    );
    return { text: excerpt(textOf(layer)).toWellFormed(), way: wayBetween(own, box), covers };
  });

/** From the edge of one box to just inside another. Empty if that is out of view. @param {DOMRect} from @param {DOMRect} to */
function wayBetween(from, to) {
  /** @param {DOMRect} box @param {{ x: number, y: number }} point */
  const nearest = (box, { x, y }) => ({
    x: Math.min(Math.max(x, box.left + INSET), box.right - INSET),
    y: Math.min(Math.max(y, box.top + INSET), box.bottom - INSET),
  });
  const end = nearest(to, { x: from.x + from.width / 2, y: from.y + from.height / 2 });
  const start = nearest(from, end);
  if (end.x < 0 || end.y < 0 || end.x >= innerWidth || end.y >= innerHeight) return [];
  // A hand crosses a narrow gap between two events.
  const isWide = Math.hypot(end.x - start.x, end.y - start.y) - 2 * INSET >= MIN_GAP;
  return isWide ? [start, { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 }, end] : [start, end];
}
