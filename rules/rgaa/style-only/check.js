import { LINKS } from "#dom/controls.js";
import { everywhere, holdersSaying, textFacts } from "#dom/markup.js";
import { MENUS } from "#dom/navigation.js";
import { styleOf } from "#dom/style.js";
import { all, below } from "#dom/tree.js";
import { isRendered, isSeen } from "#dom/visibility.js";
import { generatedContentOf, isDrawnOn, wordingOf } from "#dom/wording.js";
import { allCantTell } from "#finding";
/** @import { Check } from "#finding" */

const COLOUR_WORDS = /\b(en|in) (rouge|vert|bleu|orange|jaune|red|green|blue|yellow)\b/i;
const CURRENT_BY_CLASS = `:is(${MENUS}) :is(.active, .current, .selected, .is-active)`;
const TOLD_CURRENT = "[aria-current], [aria-selected], [title], :has([aria-current], [aria-selected])";

/** @type {Check} */
export default function* () {
  // Words that styles write are left to advanced/css-content.
  for (const control of all(`${LINKS}, button`).filter((one) => !wordingOf(one))) {
    const drawn = [control, ...below(control)].filter((part) => isRendered(part) && isDrawnOn(part));
    yield* allCantTell(drawn, "css-only-content", (part) => ({ generated: generatedContentOf(part) }));
  }
  const reordered = all("*").filter((one) => styleOf(one).order !== "0" || /reverse/.test(styleOf(one).flexDirection));
  yield* allCantTell(reordered.filter(isRendered), "css-reordered", textFacts);
  const muted = all("[aria-hidden=true]").filter((element) => /\p{L}{3}/u.test(element.textContent) && isSeen(element));
  yield* allCantTell(muted, "visible-but-hidden", textFacts);
  yield* allCantTell(everywhere(`${CURRENT_BY_CLASS}:not(${TOLD_CURRENT})`), "current-by-style", textFacts);
  yield* allCantTell(holdersSaying(COLOUR_WORDS), "colour-words", textFacts);
}
