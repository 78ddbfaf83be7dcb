import { CONTROLS } from "#dom/controls.js";
import { boxOf, hintsOf, isBold, styleOf } from "#dom/style.js";
import { hasBoldTop, hasFigures } from "#dom/tables.js";
import { HEADINGS, holderOf, passages, textOf } from "#dom/text.js";
import { childrenOf, groupBy, parentOf, within } from "#dom/tree.js";
import { isExposed, isRendered, isSeen } from "#dom/visibility.js";
import { failed } from "#finding";
/** @import { Check } from "#finding" */

/** What a program printed is quoted as it was. */
const OUTPUT_HINTS = /\b(screen|terminal|console|output|code|highlight|language|programlisting|literal)\b/;

/** The first rows of a container whose children, or grandchildren, line up as a grid. @param {Element} container */
function alignedRows(container) {
  const children = childrenOf(container).slice(0, 60).filter(isRendered);
  const lines = groupBy(children, (child) => Math.round(boxOf(child).top));
  const isStacked = lines.length === children.length;
  const rows = (isStacked ? children.map((row) => childrenOf(row).filter(isRendered)) : lines).slice(0, 5);
  if (rows.length < 3 || rows[0].length < 2) return null;
  const linesUp = (/** @type {Element[]} */ row) =>
    row.length === rows[0].length &&
    row.every((cell, x) => Math.abs(boxOf(cell).left - boxOf(rows[0][x]).left) < 2 && textOf(cell).length < 80) &&
    row.every((cell, x) => x === 0 || Math.abs(boxOf(cell).left - boxOf(row[x - 1]).left) > 10);
  return rows.every(linesUp) ? rows : null;
}

/** How many lines have two gaps of spaces that end in the same columns. @param {string} text */
function linesInColumns(text) {
  const stops = text
    .split("\n", 200)
    .map((line) =>
      [...line.trimEnd().matchAll(/\S([ \u00a0]{2,}|\t+)(?=\S)/g)].map((gap) =>
        gap[1][0] === "\t" ? "tab" : gap.index + gap[0].length,
      ),
    );
  return Math.max(
    0,
    ...groupBy(
      stops.filter((line) => line.length >= 2),
      String,
    ).map((lines) => lines.length),
  );
}

/** @type {Check} */
export default function* () {
  const containers = new Set();
  for (const { block, nodes, text } of passages()) {
    const raw = text.length > 20 && nodes.length === 1 ? nodes[0].data : "";
    if (/\S( {2}|\t)/.test(raw) && !/[{};=<>$]/.test(raw) && !within(holderOf(nodes[0]), "code, samp, [role=img]")) {
      const rows = /^(pre|break-spaces|pre-wrap)$/.test(styleOf(block).whiteSpace) ? linesInColumns(raw) : 0;
      const isOutput = [block, parentOf(block) ?? block].some((one) => OUTPUT_HINTS.test(hintsOf(one)));
      if (rows >= 3 && isExposed(block)) yield failed(block, "spaces", isOutput ? 0.55 : 0.75, { rows });
    }
    // A bold, short text may be a column header: its row or its grid is then just above it.
    if (
      text.length > 40 ||
      !block.nextElementSibling ||
      !block.matches("div, span, p, b, strong") ||
      !isBold(holderOf(nodes[0]))
    )
      continue;
    const row = parentOf(block);
    if (row) containers.add(row).add(parentOf(row));
  }
  for (const container of containers) {
    if (!container || container.childElementCount < 3) continue;
    if (within(container, "table, dl, [role=table], [role$=grid], nav") || !isExposed(container)) continue;
    const rows = alignedRows(container);
    if (!rows || !hasBoldTop(rows) || !isSeen(container)) continue;
    const taken = `${HEADINGS}, input, select, textarea, ul, ol, table, [role]`;
    if (rows.flat().some((cell) => cell.matches(taken) || cell.querySelector(taken))) continue;
    const isMenu = rows[1].every((cell) => cell.matches(CONTROLS) || cell.querySelector(CONTROLS));
    if (!isMenu) yield failed(container, "boxes", hasFigures(rows) ? 0.88 : 0.7, { columns: rows[0].length });
  }
}
