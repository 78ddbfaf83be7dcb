import { boxOf, fontSizeOf, styleOf } from "#dom/style.js";
import { passages } from "#dom/text.js";
import { isSeen } from "#dom/visibility.js";
import { excerpt } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** @type {Check} */
export default function* () {
  for (const { block, text } of passages()) {
    if (text.length < 150 || styleOf(block).textAlign !== "justify") continue;
    // The page may offer a switch that undoes it.
    if (boxOf(block).height > fontSizeOf(block) * 2 && isSeen(block))
      yield failed(block, "justified", 0.8, { text: excerpt(text) });
  }
}
