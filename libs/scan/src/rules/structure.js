// Headings, lists and controls that exist only for the eye.
/* global defineRule, all, parentOf, within, styleOf, boxOf, textBoxOf, isExposed, isSeen, hintsOf, isBold, fontSizeOf,
   passages, holderOf, textOf, excerpt, commonAncestor, CONTROLS, HEADINGS */

const NEVER_A_HEADING = `${HEADINGS}, ${CONTROLS}, label, legend, caption, figcaption, dt, th, [role$=header], nav,
  [role=navigation], blockquote, address, pre, code, svg, time, hgroup, [role=alert], [role=status], [role=tooltip]`;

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
    length += passage.text.length;
  }
  return length;
}

/** @param {Passage} passage @param {Passage} next @returns {[Element, Suspicion] | undefined} */
function judgeHeading(passage, next) {
  const { text, nodes, block } = passage;
  // A sentence, a figure, a price or a quotation may be large too.
  if (
    text.length > 90 ||
    /[.,;»”"]$|^[«“"]|@/.test(text) ||
    (text.match(/\p{L}/gu)?.length ?? 0) < Math.max(3, text.length * 0.6)
  )
    return;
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
  const isProse = length >= 60 && length > text.length * 1.5 && !within(body, "a[href]");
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
  if (isSubtitle || text.endsWith("!") || within(block, "li, td, header, [role=banner]")) confidence -= 0.25;
  if (confidence < 0.35) return;
  const [fontSize, bodyFontSize] = [size, bodySize].map(Math.round);
  const fontWeight = styleOf(holders[0]).fontWeight;
  return [
    element,
    { key: "looks", confidence: Math.round(confidence * 100) / 100, text, fontSize, fontWeight, bodyFontSize },
  ];
}

defineRule("heading-markup", function* () {
  const text = passages();
  for (let at = 1; at < text.length; at++) {
    const found = judgeHeading(text[at - 1], text[at]);
    if (found) yield found;
  }
});

const NEVER_A_LIST = `li, [role=listitem], dt, dd, ${HEADINGS}, button, summary, label, legend, pre, code, svg, [role=tab], [role=option]`;

/** The mark that opens a line, with the one due on the next. @param {Passage} passage */
function markerOf({ text }) {
  const bullet = text.match(/^([•·▪■●○◦‣►▶➤→✓✔])\s*\S|^([-–*+])\s+\S/u);
  if (bullet) return { mark: bullet[1] ?? bullet[2], next: bullet[1] ?? bullet[2] };
  const [, rank, sign] = text.match(/^(\d{1,2}|[a-z])([.)°/])\s+\S/) ?? [];
  if (!rank) return null;
  return { mark: rank + sign, next: (Number(rank) + 1 || String.fromCharCode(rank.charCodeAt(0) + 1)) + sign };
}

defineRule("list-markup", function* () {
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
    const confidence = items.length === 2 || isAmbiguous ? 0.6 : 0.9;
    const related = [...new Set(items.map(({ block }) => block))];
    yield [
      element,
      { key: "typed", confidence, count: items.length, marker: opening.mark, text: excerpt(first.text), related },
    ];
  }
});

defineRule("control-markup", function* () {
  const hinted =
    "[onclick], [onmousedown], [onmouseup], [ng-click], [class*=btn i], [class*=button i], [class*=bouton i]";
  for (const element of all(`:is(${hinted}):is(div, span, a:not([href]), img, i, li, p, td, tr, svg):not([role])`)) {
    if (within(element, `${CONTROLS}, label, [contenteditable]`) || !isExposed(element)) continue;
    const hints = hintsOf(element);
    if (/\b(disabled|overlay|backdrop)\b/.test(hints) || element.matches("[aria-disabled=true], [disabled]")) continue;
    // A click on the surroundings of a real control is a mere convenience.
    if (element.shadowRoot || element.querySelector(`${CONTROLS}, [role], [tabindex], slot, label`)) continue;
    const script = ["onclick", "onmousedown", "onmouseup", "ng-click"]
      .map((name) => element.getAttribute(name) ?? "")
      .join("");
    const acts = /\w/.test(
      script.replace(/return\s+(false|true)|void\(0\)|\w+\.(stopPropagation|preventDefault)\(\)/g, ""),
    );
    const points = styleOf(element).cursor === "pointer";
    const isCalledOne = /\b(btn|button|bouton)\b/.test(hints);
    if (!(acts || (points && isCalledOne)) || !isSeen(element)) continue;
    const text = excerpt(textOf(element));
    if (acts)
      yield [
        element,
        { key: "handler", confidence: points || isCalledOne || /location|open\(/.test(script) ? 0.9 : 0.72, text },
      ];
    // Listeners cannot be seen from here, so the look is all there is to go by.
    else yield [element, { key: "looks", confidence: 0.6, text }];
  }
});
