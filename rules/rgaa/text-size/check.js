import { withDoubledText } from "#act/restyle.js";
import { cutsInText } from "#dom/clipping.js";
import { textHolders } from "#dom/markup.js";
import { holderOf } from "#dom/text.js";
import { isRendered, isSeen } from "#dom/visibility.js";
import { tidy } from "#dom/words.js";
import { cantTell } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  const before = cutsInText();
  for (const [box, { node }] of withDoubledText(textHolders().filter(isRendered), cutsInText)) {
    if (!before.has(box) && isSeen(holderOf(node)))
      yield cantTell(holderOf(node), "large-text-cut", { text: tidy(node.data) });
  }
}
