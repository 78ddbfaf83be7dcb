import { isInListedLanguage } from "#dom/language.js";
import { namedLinks } from "#dom/links.js";
import { nameOf } from "#dom/name.js";
import { referenced } from "#dom/tree.js";
import { excerpt, wordsOf } from "#dom/words.js";
import { cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

const WINDOW_WORDS = /\b(windows?|tabs?|external|fenetres?|onglets?|externe|fenster|ventana|pestana|finestra|scheda)\b/;

/** @type {Check} */
export default function* () {
  for (const link of namedLinks()) {
    if (link.getAttribute("target")?.toLowerCase() !== "_blank") continue;
    const generated = getComputedStyle(link, "::after").content;
    const said = [
      nameOf(link),
      link.title,
      generated,
      ...referenced(link, "aria-describedby").map(({ textContent }) => textContent),
    ];
    if (WINDOW_WORDS.test(wordsOf(said.join(" ")).join(" "))) continue;
    const measured = { name: excerpt(nameOf(link)) };
    if (isInListedLanguage(link)) yield failed(link, "unannounced", 0.6, measured);
    else yield cantTell(link, "unannounced", measured);
  }
}
