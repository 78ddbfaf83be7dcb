import { commons, nodeOf } from "#dom/axe.js";
import { hasBoldTop, hasDataMarkup, hasFigures } from "#dom/tables.js";
import { HEADINGS, textOf } from "#dom/text.js";
import { all, referenced, within } from "#dom/tree.js";
import { isExposed, isSeen } from "#dom/visibility.js";
import { excerpt } from "#dom/words.js";
import { cantTell, failed } from "#finding";
/** @import { Check, Finding } from "#finding" */

/** @param {Element} cell */
const isHeaderCell = (cell) => cell.matches("th:not([role$=cell]), [role=columnheader], [role=rowheader]");

/** Cells by row and column, one that spans being repeated. @param {Element} table @returns {Element[][]} */
function gridOf(table) {
  if (table instanceof HTMLTableElement)
    return commons.table.toGrid(table).filter((/** @type {Element[]} */ row) => row.length > 0);
  // Positions given by attributes mean that only a part of the grid is in the page.
  if (table.querySelector("[aria-colindex], [aria-colspan], [aria-rowspan], [aria-owns], [role=table], [role$=grid]"))
    return [];
  const cells = "[role$=cell], [role$=header]";
  return [...table.querySelectorAll("[role=row]")]
    .map((row) => [...row.querySelectorAll(cells)])
    .filter((row) => row.length > 0);
}

/** @param {Element} table @param {Element[][]} grid @returns {Finding | undefined} */
function judgeHeaderless(table, grid) {
  const columns = grid[0].length;
  const rows = grid.slice(0, 6).filter((row) => new Set(row).size === columns);
  if (columns < 2 || rows.length < 3 || table.querySelector(`table, ${HEADINGS}, input[type=text], select, textarea`))
    return;
  if (rows.flat().some((cell) => textOf(cell).length > 150)) return;
  const size = { rows: grid.length, columns };
  if (table.querySelector("thead td") || hasBoldTop(rows)) return failed(table, "unmarked", 0.9, size);
  if (hasFigures(rows) && !rows[0].some((cell) => /\d/.test(textOf(cell))))
    return failed(table, "unmarked", 0.78, size);
  if (table.querySelector("caption") || hasFigures(rows)) return cantTell(table, "none", size);
}

/** @param {Element[][]} grid @returns {Iterable<Finding>} */
function* judgeHeaders(grid) {
  const cells = new Set(grid.flat());
  if ([...cells].every(isHeaderCell)) return;
  const named = new Set(
    [...cells].flatMap((cell) => (cell.hasAttribute("headers") ? referenced(cell, "headers") : [])),
  );
  // For each column and row, the last cell that takes its headers from its position.
  const [lastInColumn, lastInRow] = /** @type {number[][]} */ ([[], []]);
  grid.forEach((row, y) =>
    row.forEach((cell, x) => {
      if (!cell.getAttribute("headers")) [lastInColumn[x], lastInRow[y]] = [y, x];
    }),
  );
  /** @type {Set<Element>} */
  const reaching = new Set(named);
  const isAllHeaders = grid.map((row) => row.every((cell) => isHeaderCell(cell) || !textOf(cell)));
  grid.forEach((row, y) =>
    row.forEach((cell, x) => {
      if (!isHeaderCell(cell)) return;
      const headsRow =
        cell.matches("[scope^=row i], [role=rowheader]") ||
        (!isAllHeaders[y] && !cell.matches("[scope^=col i], [role=columnheader]"));
      // One that ends its row, or sits in a footer, is read with its neighbours all the same.
      if (headsRow || lastInColumn[x] > y || (y > 0 && y === grid.length - 1) || within(cell, "tfoot"))
        reaching.add(cell);
    }),
  );
  for (const cell of cells) {
    if (isHeaderCell(cell) && !reaching.has(cell) && textOf(cell) && isExposed(cell) && isSeen(cell)) {
      // A table that only says "no results" has one short row.
      yield failed(cell, "unreached", grid.length === 2 && grid[1].length === 1 ? 0.6 : 0.8, {
        text: excerpt(textOf(cell)),
      });
    }
  }
  const top = [...new Set(grid[0])].filter(isHeaderCell);
  if (isAllHeaders[0] && top.length > 1 && top.every((cell) => cell.matches("[scope=row i]"))) {
    yield { ...failed(top[0], "scope", 0.9, { scope: "row", text: excerpt(textOf(top[0])) }), related: top };
  }
  const side = grid.filter((row, y) => !isAllHeaders[y] && row[0] && isHeaderCell(row[0])).map((row) => row[0]);
  if (side.length > 1 && side.every((cell) => cell.matches("[scope=col i]")) && named.size === 0) {
    yield { ...failed(side[0], "scope", 0.85, { scope: "col", text: excerpt(textOf(side[0])) }), related: side };
  }
}

/** @type {Check} */
export default function* () {
  for (const table of all("table:not([role]), [role=table], [role=grid], [role=treegrid]")) {
    const grid = isExposed(table) && nodeOf(table) ? gridOf(table) : [];
    if (grid.length < 2) continue;
    if (grid.some((row) => row.some(isHeaderCell))) yield* judgeHeaders(grid);
    else if (table instanceof HTMLTableElement) {
      const finding = judgeHeaderless(table, grid);
      if (finding && isSeen(table)) yield finding;
    }
  }
  for (const table of all("table:is([role=none], [role=presentation])")) {
    const headers =
      /** @type {HTMLTableElement} */ (table).rows[0]?.querySelectorAll(
        ":scope > th[scope], :scope > th:not(:has(*))",
      ) ?? [];
    const isDescribed = table.querySelector(":scope > caption") || table.getAttribute("summary")?.trim();
    // The RGAA allows none of this markup. Elsewhere, a stray part that the role silences does little harm.
    if (hasDataMarkup(table) && isExposed(table))
      yield failed(table, "presentation", headers.length > 1 || isDescribed ? 0.75 : 0.6);
  }
}
