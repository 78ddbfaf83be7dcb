import { holderOf, passages } from "#dom/text.js";
import { within } from "#dom/tree.js";
import { isExposed } from "#dom/visibility.js";
import { excerpt, tidy, wordsOf } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

const VOWEL = /[aeiouyаеиоуыэюяαεηιουω]/;

/** @type {Check} */
export default function* () {
  for (const { nodes, text } of passages()) {
    if (!/\S \S \S \S \S/.test(text)) continue;
    for (const node of nodes) {
      const [run] = tidy(node.data).match(/(?<!\S)(?:[\p{Lu}\p{Ll}] ){4,}[\p{Lu}\p{Ll}](?![\p{L}\p{N}'’])/u) ?? [];
      const letters = wordsOf(run ?? "");
      const isAlphabet = letters.every((letter, at) => at === 0 || letter > letters[at - 1]);
      // The initials of the days of the week, or a row of keys, have few vowels.
      const isWord = letters.filter((letter) => VOWEL.test(letter)).length >= letters.length / 4;
      const isTune = letters.every((letter) => /[a-h]/.test(letter));
      const holder = holderOf(node);
      if (!run || isAlphabet || isTune || !isWord) continue;
      if (isExposed(holder) && !within(holder, "code, pre, kbd, math, [aria-label]")) {
        yield failed(holder, "spaces", 0.85, { text: excerpt(run) });
      }
    }
  }
}
