import { CONTROLS } from "#dom/controls.js";
import { once } from "#dom/look.js";
import { HEADINGS, passages, textOf } from "#dom/text.js";
import { all } from "#dom/tree.js";
import { isExposed } from "#dom/visibility.js";
import { excerpt, wordsOf } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

const INSTRUCTION =
  /\b(click|press|select|use|find|tap|choose|see|cliquez|appuyez|selectionnez|utilisez|choisissez|trouverez|consultez)\b/;
const PART =
  "(button|link|menu|navigation|icon|box|panel|column|field|form|bouton|lien|icone|encadre|panneau|colonne|champ|formulaire)s?";
const LOOK =
  "round|oval|square|circle|circular|rectangular|triangle|triangular|(?:star|heart|diamond) shaped|red|green|blue|yellow|" +
  "orange|purple|pink|gr[ae]y|ronde?|ovale|carree?|triangulaire|rouge|verte?|bleue?|jaune|violet(?:te)?|grise?";
const PLACE =
  "(?:on|to|at) (?:the|your) (?:top |bottom )?(?:left|right)(?! of)|(?:situee? )?(?:a|de|sur la|sur votre) (?:gauche|droite)";
const BY_SENSES = new RegExp(`\\b(?:(?:${LOOK}|left hand|right hand) ${PART}|${PART} (?:${LOOK}|${PLACE}))\\b`);

/** The names that an instruction could also be calling things by. */
const namesOnPage = once(() =>
  [
    ...new Set(
      all(`${HEADINGS}, ${CONTROLS}, [aria-label]`)
        .filter(isExposed)
        .map((element) => wordsOf(element.ariaLabel ?? textOf(element)).join(" ")),
    ),
  ].filter((name) => name.length > 2),
);

/** @type {Check} */
export default function* () {
  for (const { block, text } of passages()) {
    if (text.length < 20 || !/left|right|gauche|droite|button|bouton|link|lien|menu|ic[oô]n/i.test(text)) continue;
    for (const sentence of text.split(/(?<=[.!?]) /)) {
      const words = wordsOf(sentence).join(" ");
      const [phrase] = words.match(BY_SENSES) ?? [];
      if (!phrase || !INSTRUCTION.test(words) || !isExposed(block)) continue;
      const quotesName =
        /["“«]|\s\p{Lu}/u.test(sentence) ||
        /\b(labell?ed|named|called|titled|below|above|intitulee?|nommee?|ci dessous|ci dessus)\b/.test(words);
      if (quotesName || namesOnPage().some((name) => ` ${words} `.includes(` ${name} `))) continue;
      yield failed(block, "senses", 0.6, { text: excerpt(sentence) });
    }
  }
}
