import { languageOf, proseToTell } from "#dom/language.js";
import { FILLER, NOT_PROSE, declaredLanguage, proseWords, wordCountOf } from "#dom/prose.js";
import { holderOf, passages } from "#dom/text.js";
import { within } from "#dom/tree.js";
import { isExposed } from "#dom/visibility.js";
import { lengthInLetters } from "#dom/words.js";
import { cantTell, leftOut } from "#finding";
/** @import { Check } from "#finding" */
/** @import { Passage } from "#dom/text.js" */

const MIN_PASSAGE_WORDS = 12;
const MOST_PASSAGES_SAMPLED = 50;

/** The passages that lack the little words which run through the others. @param {Passage[]} prose */
function oddOnesOut(prose) {
  const words = prose.map(({ text }) => proseWords(text).map((word) => word.toLowerCase()));
  const spread = new Map();
  for (const word of words.flatMap((some) => [...new Set(some)]))
    if (word.length <= 4) spread.set(word, (spread.get(word) ?? 0) + 1);
  const commonest = [...spread.keys()].sort((a, b) => spread.get(b) - spread.get(a)).slice(0, 20);
  const common = new Set(commonest.filter((word) => spread.get(word) > 1));
  const counts = words.map((some) => wordCountOf(some.join(" ")));
  const total = counts.reduce((sum, count) => sum + count, 0);
  return prose.filter((_, at) => {
    const own = words[at];
    return (
      counts[at] >= MIN_PASSAGE_WORDS &&
      counts[at] < total / 2 &&
      own.filter((word) => common.has(word)).length <= own.length / 8
    );
  });
}

/** @param {Text} node */
const ownerOf = (node) => within(holderOf(node), "[lang]");

/** @type {Check} */
export default function* () {
  const long = passages().filter(({ text }) => lengthInLetters(text) >= 30);
  for (const [owner, some] of Map.groupBy(long, ({ nodes }) => ownerOf(nodes[0]))) {
    const declared = declaredLanguage(owner);
    // Where all the text belies the code, the code is at fault: that is advanced/language-mismatch's.
    if (!owner || !declared || !languageOf(owner) || some.some(({ text }) => FILLER.test(text))) continue;
    const isPlain = (/** @type {Text} */ node) =>
      ownerOf(node) === owner && !within(holderOf(node), NOT_PROSE) && isExposed(holderOf(node));
    const odd = oddOnesOut(some).flatMap(({ block, nodes, text }) => {
      const prose = nodes.every(isPlain) && proseToTell(text, proseWords(text).join(" "), declared);
      return prose ? { ...cantTell(block, "passage", { declared }), prose } : [];
    });
    yield* odd.slice(0, MOST_PASSAGES_SAMPLED);
    if (odd.length > MOST_PASSAGES_SAMPLED) yield leftOut(`${odd.length - MOST_PASSAGES_SAMPLED} passages`);
  }
}
