import { holderOf, passages } from "#dom/text.js";
import { within } from "#dom/tree.js";
import { isExposed } from "#dom/visibility.js";
import { excerpt } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** Letters of Cyrillic and Greek that are drawn like Latin ones, between Latin letters. */
const DISGUISED_WORD = /\p{L}*[a-z][аеорсухіјѕԁοϲ]+[a-z]\p{L}*/u;
const ORNATE_WORD = /[\u{1d400}-\u{1d6a3}\u24b6-\u24e9]{4,}/u;

/** @type {Check} */
export default function* () {
  for (const { block, nodes, text } of passages()) {
    const word = /[^\0-\u036f\u2000-\u20ff]/.test(text) && (text.match(ORNATE_WORD) ?? text.match(DISGUISED_WORD))?.[0];
    const isLaidOut = text.length > 30 && nodes[0].data.includes("\n") && block.localName === "pre";
    if (
      !(word || isLaidOut) ||
      !isExposed(block) ||
      within(holderOf(nodes[0]), "code, samp, math, [role=img], [role=math], [aria-label]")
    )
      continue;
    if (word) {
      yield failed(block, "lookalike", 0.75, { text: excerpt(word) });
      continue;
    }
    const marks = text.replaceAll(" ", "");
    const share = (marks.match(/[^\p{L}\p{N}]/gu)?.length ?? 0) / marks.length;
    const lines = nodes
      .map(({ data }) => data)
      .join("")
      .trim()
      .split("\n").length;
    // A figure's caption may describe it.
    if (lines >= 4 && share > 0.7) yield failed(block, "drawing", within(block, "figure") ? 0.45 : 0.78, { lines });
  }
}
