import { withStyle } from "#act/restyle.js";
import { cutsInText, isPartlyShownOnPurpose, overflowBoxOf } from "#dom/clipping.js";
import { styleOf } from "#dom/style.js";
import { holderOf, isReadText, passages } from "#dom/text.js";
import { excerpt, tidy } from "#dom/words.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

const WIDE_SPACING = `* { line-height: 1.5 !important; letter-spacing: 0.12em !important; word-spacing: 0.16em !important }
  p { margin-bottom: 2em !important }`;

/** @type {Check} */
export default function* () {
  if (!passages().some(({ nodes }) => nodes.some((node) => overflowBoxOf(holderOf(node))))) return;
  const before = cutsInText();
  for (const [box, { axis, pixels, node }] of withStyle(WIDE_SPACING, cutsInText)) {
    if (before.has(box) || !isReadText(node)) continue;
    const { transitionDuration, textOverflow, webkitLineClamp } = styleOf(box);
    // An open accordion often has a height that a script worked out, and works out again.
    const inline = box.getAttribute("style") ?? "";
    const isScripted = /--[\w-]*height/.test(inline) || (/height/.test(inline) && transitionDuration !== "0s");
    const [key, measured] = [axis === "x" ? "side" : "bottom", { pixels, text: excerpt(tidy(node.data)) }];
    if (isScripted || isPartlyShownOnPurpose(box, node)) yield cantTell(box, key, measured);
    else yield failed(box, key, textOverflow !== "clip" || webkitLineClamp !== "none" ? 0.55 : 0.82, measured);
  }
}
