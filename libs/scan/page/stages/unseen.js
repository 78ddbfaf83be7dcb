// The parts of a frame that the scan could not see.

import { shortfalls } from "../act/tour.js";
import { pageCover } from "../dom/cover.js";
import { inOneLook } from "../dom/look.js";
import { passages } from "../dom/text.js";
import { holds } from "../dom/tree.js";
import { inScope } from "../elements.js";

/** @returns {string[]} */
export function unseenParts() {
  return inOneLook(() => {
    const matters = (/** @type {Element} */ part) =>
      inScope(part) || passages().some(({ block }) => holds(part, block) && inScope(block));
    const reasons = shortfalls.filter(({ element }) => matters(element)).map(({ reason }) => reason);
    const cover = pageCover();
    const isBehind = cover && passages().some(({ block }) => !holds(cover.element, block) && inScope(block));
    return [...new Set(reasons), ...(isBehind ? [cover.hidesPage ? "hidden" : "covered"] : [])];
  });
}
