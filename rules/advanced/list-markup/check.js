import { HEADINGS, holderOf, passages } from "#dom/text.js";
import { commonAncestor, parentOf, within } from "#dom/tree.js";
import { isExposed, isSeen } from "#dom/visibility.js";
import { excerpt } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */
/** @import { Passage } from "#dom/text.js" */

const NEVER_A_LIST = `li, [role=listitem], dt, dd, ${HEADINGS}, button, summary, label, legend, pre, code, svg, [role=tab], [role=option]`;

/** The mark that opens a line, with the one due on the next. @param {Passage} passage */
function markerOf({ text }) {
  const bullet = text.match(/^([•·▪■●○◦‣►▶➤→✓✔])\s*\S|^([-–*+])\s+\S/u);
  if (bullet) return { mark: bullet[1] ?? bullet[2], next: bullet[1] ?? bullet[2] };
  const [, rank, sign] = text.match(/^(\d{1,2}|[a-z])([.)°/])\s+\S/) ?? [];
  if (!rank) return null;
  return { mark: rank + sign, next: (Number(rank) + 1 || String.fromCharCode(rank.charCodeAt(0) + 1)) + sign };
}

/** @type {Check} */
export default function* () {
  const text = passages();
  for (let start = 0, end = 1; start < text.length; start = end++) {
    const first = text[start];
    const opening = markerOf(first);
    if (!opening) continue;
    const isBeside = (/** @type {Passage} */ { block }) =>
      block === first.block || parentOf(block) === parentOf(first.block);
    for (let due = opening.next; end < text.length && isBeside(text[end]); end++) {
      const marker = markerOf(text[end]);
      if (marker?.mark !== due) break;
      due = marker.next;
    }
    const items = text.slice(start, end);
    const holder = holderOf(first.nodes[0]);
    if (items.length < 2 || within(holder, NEVER_A_LIST) || !isExposed(holder) || !isSeen(holder)) continue;
    const element = commonAncestor(first.block, items[items.length - 1].block);
    if (element.matches("tr")) continue;
    // Dashes also open the lines of a dialogue, stars footnotes, and numbers the paragraphs of a law.
    const isAmbiguous = opening.mark === "–" || items.some(({ text }) => text.length > 300);
    const related = [...new Set(items.map(({ block }) => block))];
    let confidence = items.length === 2 || isAmbiguous ? 0.6 : 0.9;
    // Bullets on the broken lines of one block can be nothing else.
    if (items.length > 2 && related.length === 1 && /[•◦▪‣●■]/.test(opening.mark)) confidence = 0.95;
    yield {
      ...failed(element, "typed", confidence, { count: items.length, marker: opening.mark, text: excerpt(first.text) }),
      related,
    };
  }
}
