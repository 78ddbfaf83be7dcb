import { RIGHT_TO_LEFT_LETTERS } from "#dom/prose.js";
import { styleOf } from "#dom/style.js";
import { holderOf, passages } from "#dom/text.js";
import { isExposed } from "#dom/visibility.js";
import { excerpt } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  for (const { nodes, text } of passages()) {
    if (!/[\u0590-\u07bf]/.test(text)) continue;
    const letters = text.match(RIGHT_TO_LEFT_LETTERS)?.length ?? 0;
    const holder = holderOf(nodes[0]);
    const { direction, unicodeBidi } = styleOf(holder);
    if (
      letters < 15 ||
      letters < text.length / 2 ||
      direction === "rtl" ||
      unicodeBidi === "plaintext" ||
      /[\u202b\u202e\u2067\u2068]/.test(text)
    )
      continue;
    // The words find their order alone; final punctuation and Latin words end up on the wrong side.
    if (isExposed(holder))
      yield failed(holder, "undeclared", /[.!:)]$|[a-z]/i.test(text) ? 0.85 : 0.6, { text: excerpt(text) });
  }
}
