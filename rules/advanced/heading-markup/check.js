import { CONTROLS } from "#dom/controls.js";
import { boxOf, fontSizeOf, hintsOf, isBold, styleOf, textBoxOf } from "#dom/style.js";
import { HEADINGS, headingBefore, holderOf, passages, textOf } from "#dom/text.js";
import { commonAncestor, lineage, within } from "#dom/tree.js";
import { isExposed, isSeen } from "#dom/visibility.js";
import { lengthInLetters } from "#dom/words.js";
import { failed } from "#finding";
/** @import { Check, Finding } from "#finding" */
/** @import { Passage } from "#dom/text.js" */

const NEVER_A_HEADING = `${HEADINGS}, ${CONTROLS}, label, legend, caption, figcaption, dt, th, [role$=header], nav,
  [role=navigation], blockquote, address, pre, code, svg, time, hgroup, [role=alert], [role=status], [role=tooltip],
  [onclick]`;
/** Their titles label a box, and start no section. */
const BOXES = "figure, aside, dialog, [role=note], [role=figure], [role$=dialog]";
const BOX_HINTS = /\b(admonition|callout|alert|note|notice|warning|tip|toast|example|figure)\b/;
const DISPLAY_HINTS = /\b(price|prix|amount|lead|intro|author|byline|quote|tagline|slogan|stat|value|sub ?title)\b/;
/** A question may well be a heading. */
const SENTENCE_END = /(?![?？؟!！])[\p{Terminal_Punctuation}…](?<![:：])$/u;
const QUOTATION = /^\p{Quotation_Mark}|[»”"」』]$/u;
/** A price, a figure that opens a boast, or the number of a caption. */
const FIGURES = /\p{Sc}|%|^\d[\d\s,.]*\d{3}|^\d+[+kKM]|^\p{L}+\.? \d+([.-]\d+)+/u;
const FOR_REVIEW = 0.6;

/** @param {Passage} passage */
const mainHolder = ({ nodes }) =>
  holderOf(nodes.reduce((a, b) => (b.data.trim().length > a.data.trim().length ? b : a)));

/** The length of the text, in the style of `first`, that follows without a break in style. @param {Passage} first */
function bodyLength(first) {
  const size = fontSizeOf(mainHolder(first));
  let length = 0;
  for (const passage of passages().slice(first.at, first.at + 4)) {
    const holder = mainHolder(passage);
    if (fontSizeOf(holder) !== size || isBold(holder) || within(holder, HEADINGS)) break;
    length += lengthInLetters(passage.text);
  }
  return length;
}

/** Whether it outshines the heading a few words before it, as a price does on its card. @param {Passage} passage */
function outshinesItsHeading(passage) {
  const heading = headingBefore(passage);
  if (!heading || passage.at - heading.at > 3) return false;
  const between = passages().slice(heading.at + 1, passage.at);
  const isClose = lengthInLetters(between.map(({ text }) => text).join("")) < 60;
  return isClose && fontSizeOf(mainHolder(passage)) > fontSizeOf(mainHolder(heading));
}

/** Whether something other than a heading would be set off in the same way. @param {Passage} passage */
function mayBeDisplayText(passage) {
  const holder = mainHolder(passage);
  const hints = lineage(passage.block).slice(0, 3).map(hintsOf);
  return (
    FIGURES.test(passage.text) ||
    DISPLAY_HINTS.test(`${hints[0]} ${hintsOf(holder)}`) ||
    BOX_HINTS.test(hints.join(" ")) ||
    within(holder, BOXES) !== null ||
    outshinesItsHeading(passage)
  );
}

/** @param {Passage} passage @param {Passage} next @returns {Finding | undefined} */
function judgeHeading(passage, next) {
  const { text, nodes, block } = passage;
  // A sentence, a figure, a price or a quotation may be large too.
  const [ownLength, letters] = [text, text.replace(/[^\p{L}\p{M}]/gu, "")].map(lengthInLetters);
  if (ownLength > 90 || letters < Math.max(3, ownLength * 0.6)) return;
  if (SENTENCE_END.test(text) || QUOTATION.test(text) || text.includes("@")) return;
  const [holders, body] = [nodes.map(holderOf), mainHolder(next)];
  const [size, bodySize] = [Math.min(...holders.map(fontSizeOf)), fontSizeOf(body)];
  const isLarger = size >= bodySize * 1.18 && size >= 16;
  const isBolder = size >= bodySize && holders.every(isBold) && !isBold(body);
  if (!(isLarger || isBolder) || holders.some((holder) => within(holder, NEVER_A_HEADING))) return;
  if (within(body, `${HEADINGS}, label, legend, button`) || !isExposed(holders[0])) return;
  if (within(block, "td, li, dd") !== within(body, "td, li, dd") && within(block, "td, li, dd")) return;

  const [above, below] = [textBoxOf(nodes[nodes.length - 1]), textBoxOf(next.nodes[0])];
  const gap = below.top - above.bottom;
  const column = boxOf(next.block);
  if (gap < -size / 2 || gap > size * 3 || above.left >= column.right || above.right <= column.left) return;
  const length = bodyLength(next);
  if (length < 30 || !isSeen(holders[0]) || !isSeen(body)) return;

  const element =
    textOf(block).length <= text.length + nodes.length
      ? block
      : commonAncestor(holders[0], holders[holders.length - 1]);
  const isCalledOne = /\b(title|titre|heading|headline|h)\b/.test(`${hintsOf(element)} ${hintsOf(holders[0])}`);
  const isProse = length >= 60 && length > ownLength * 1.5 && !within(body, "a[href]");
  // Small print under ordinary text does not make that text a heading.
  const standsOut = isBolder || size >= fontSizeOf(document.body) * 1.18;
  let confidence = 0.4;
  if (standsOut)
    confidence = isLarger ? (isBolder || size >= bodySize * 1.4 ? 0.8 : 0.62) : element.localName === "p" ? 0.7 : 0.55;
  if (isCalledOne) confidence += 0.12;
  if (!isProse) confidence -= 0.25;
  const before = passages()[passage.at - 1];
  const isSubtitle =
    before &&
    within(mainHolder(before), HEADINGS) &&
    fontSizeOf(mainHolder(before)) >= size &&
    above.top - textBoxOf(before.nodes[0]).bottom < size * 2;
  if (isSubtitle || /[!！]$/.test(text) || within(block, "li, td, header, [role=banner]")) confidence -= 0.25;
  if (confidence < 0.35) return;
  // At the size of the text, a bold line is as often a name, a warning or a caption.
  if (!isLarger || mayBeDisplayText(passage)) confidence = Math.min(confidence, FOR_REVIEW);
  const [fontSize, bodyFontSize] = [size, bodySize].map(Math.round);
  const fontWeight = styleOf(holders[0]).fontWeight;
  return failed(element, "looks", Math.round(confidence * 100) / 100, { text, fontSize, fontWeight, bodyFontSize });
}

/** @type {Check} */
export default function* () {
  const text = passages();
  for (let at = 1; at < text.length; at++) {
    const found = judgeHeading(text[at - 1], text[at]);
    if (found) yield found;
  }
}
