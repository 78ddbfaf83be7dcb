import { LINKS } from "#dom/controls.js";
import { everywhere, holdersSaying, textFacts } from "#dom/markup.js";
import { MENUS } from "#dom/navigation.js";
import { hasBackgroundPicture, styleOf } from "#dom/style.js";
import { all } from "#dom/tree.js";
import { isRendered, isSeen } from "#dom/visibility.js";
import { generatedContentOf, wordingOf } from "#dom/wording.js";
import { allCantTell, cantTell } from "#finding";
/** @import { Check } from "#finding" */

const COLOUR_WORDS = /\b(en|in) (rouge|vert|bleu|orange|jaune|red|green|blue|yellow)\b/i;
const CURRENT_BY_CLASS = `:is(${MENUS}) :is(.active, .current, .selected, .is-active)`;
const TOLD_CURRENT = "[aria-current], [aria-selected], [title], :has([aria-current], [aria-selected])";

/** @type {Check} */
export default function* () {
  for (const element of all("*").filter(isRendered)) {
    const generated = generatedContentOf(element);
    const control = (generated || hasBackgroundPicture(element)) && element.closest(`${LINKS}, button`);
    if (/^".*\p{L}{2}/u.test(generated) || (control && !wordingOf(control)))
      yield cantTell(element, "css-only-content", { generated });
    const { order, flexDirection } = styleOf(element);
    if (order !== "0" || /reverse/.test(flexDirection)) yield cantTell(element, "css-reordered", textFacts(element));
  }
  const muted = all("[aria-hidden=true]").filter((element) => /\p{L}{3}/u.test(element.textContent) && isSeen(element));
  yield* allCantTell(muted, "visible-but-hidden", textFacts);
  yield* allCantTell(everywhere(`${CURRENT_BY_CLASS}:not(${TOLD_CURRENT})`), "current-by-style", textFacts);
  yield* allCantTell(holdersSaying(COLOUR_WORDS), "colour-words", textFacts);
}
