import { cutsInText, isPartlyShownOnPurpose, isTruncation } from "#dom/clipping.js";
import { holderOf, isReadText } from "#dom/text.js";
import { isExposed, isSeen } from "#dom/visibility.js";
import { excerpt, tidy } from "#dom/words.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  for (const [box, { axis, pixels, node, isWhole }] of cutsInText()) {
    if (isTruncation(box, axis) || !(isWhole ? isExposed(holderOf(node)) && isSeen(box) : isReadText(node))) continue;
    const [key, measured] = [axis === "x" ? "side" : "bottom", { pixels, text: excerpt(tidy(node.data)) }];
    yield isPartlyShownOnPurpose(box, node)
      ? cantTell(box, key, measured)
      : failed(box, key, isWhole ? 0.6 : 0.85, measured);
  }
}
