import { WIDE_SPACING, withStyle } from "#act/restyle.js";
import { cutsInText, isPartlyShownOnPurpose, overflowBoxOf } from "#dom/clipping.js";
import { hasScripts } from "#dom/markup.js";
import { styleOf } from "#dom/style.js";
import { holderOf, isReadText, passages } from "#dom/text.js";
import { lineage } from "#dom/tree.js";
import { excerpt, tidy } from "#dom/words.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

/** A box that cuts on purpose may offer the whole text elsewhere. @param {Element} box */
const truncates = (box) => styleOf(box).textOverflow !== "clip" || styleOf(box).webkitLineClamp !== "none";

/** @type {Check} */
export default function* ({ audit }) {
  if (!passages().some(({ nodes }) => nodes.some((node) => overflowBoxOf(holderOf(node))))) return;
  const before = cutsInText();
  for (const [box, { axis, pixels, node, losesLine }] of withStyle(WIDE_SPACING, cutsInText)) {
    if (before.has(box) || !isReadText(node)) continue;
    // An open accordion often has a height that a script worked out, and works out again.
    const inline = box.getAttribute("style") ?? "";
    const isScripted =
      /--[\w-]*height/.test(inline) || (/height/.test(inline) && styleOf(box).transitionDuration !== "0s");
    const [key, measured] = [axis === "x" ? "side" : "bottom", { pixels, text: excerpt(tidy(node.data)) }];
    if (isScripted || isPartlyShownOnPurpose(box, node)) yield cantTell(box, key, measured);
    else if (truncates(box)) yield failed(box, key, 0.55, measured);
    else {
      const mayBeMeant = lineage(holderOf(node)).some(truncates) || (/height/.test(inline) && hasScripts(audit));
      yield failed(box, key, losesLine && !mayBeMeant ? 0.9 : 0.82, measured);
    }
  }
}
