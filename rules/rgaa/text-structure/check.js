import { declaredRole, holdersSaying, textFacts } from "#dom/markup.js";
import { styleOf } from "#dom/style.js";
import { HEADINGS } from "#dom/text.js";
import { all, parentOf, within } from "#dom/tree.js";
import { isExposed, isRendered } from "#dom/visibility.js";
import { wordingOf } from "#dom/wording.js";
import { tidy } from "#dom/words.js";
import { allCantTell, allFail, cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

const KEEPS_ITS_LINES = "pre, code, textarea, [contenteditable], [role=none], [role=presentation]";
const QUOTED = /[«“"][^»”"]{40,}[»”"]/;
const CRYPTIC = /(^|\s)([:;]-?[()DPp]|<3|\^_?\^|xD)(\s|$)|([^\p{L}\p{N}\s.])\4{4}|\p{Emoji_Presentation}/u;

/** Whether `<br>` leaves an empty line between two lines of prose. @param {Element} element */
function hasBlankLine(element) {
  // A line feed stands for each break, and a null for whatever is not running text.
  const parts = [...element.childNodes].map((node) => {
    if (node.nodeName === "BR") return "\n";
    if (node instanceof Element && (styleOf(node).display !== "inline" || !node.textContent.trim())) return "\0";
    return node instanceof Comment ? "" : node.textContent?.replace(/\s+/g, " ");
  });
  const lines = parts.join("").split("\n").map(tidy);
  return /^[^\0\n]{20,}\n\n+[^\0\n]{20,}$/m.test(lines.join("\n"));
}

/** @param {Element} item */
const isOutsideList = (item) =>
  !within(parentOf(item), "ul, ol, menu, [role~=list], [role~=menu], [role~=tablist]") &&
  item.parentElement?.querySelector(":scope > li ~ li") &&
  isExposed(item);

/** @type {Check} */
export default function* () {
  const isProse = (/** @type {Element} */ element) => isRendered(element) && !element.closest(KEEPS_ITS_LINES);
  yield* allFail(all(":has(> br)").filter(isProse).filter(hasBlankLine), "paragraph-faked", textFacts);
  for (const paragraph of all("p:not(:has(:not(br)))")) {
    if (paragraph.textContent.trim() || declaredRole(paragraph) || !isProse(paragraph)) continue;
    // A paragraph that is wholly empty, or has an id, may be waiting for a message.
    const isSpace = /<br|&nbsp;/.test(paragraph.innerHTML) && !paragraph.matches("[id], [aria-live]");
    yield isSpace ? failed(paragraph, "paragraph-as-space", 1) : cantTell(paragraph, "paragraph-empty");
  }
  yield* allFail(all("li:not([role])").filter(isOutsideList), "item-outside-list", textFacts);

  const empty = all(HEADINGS).filter((heading) => isExposed(heading) && !wordingOf(heading));
  const quoted = holdersSaying(QUOTED).filter((holder) => !holder.closest("q, blockquote, pre, code"));
  const cryptic = holdersSaying(CRYPTIC).filter((holder) => !holder.closest("code"));
  yield* allCantTell(empty, "heading-empty");
  yield* allCantTell(quoted, "quotation-lookalike", textFacts);
  yield* allCantTell(cryptic, "cryptic", textFacts);
}
