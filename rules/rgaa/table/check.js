import { attributeOf, everywhere } from "#dom/markup.js";
import {
  HEADER_CELLS,
  TABLES,
  drawnTables,
  isLayoutTable,
  partsOfTable,
  shapeOf,
  summaryOf,
  tableFacts,
  tableTitleOf,
} from "#dom/tables.js";
import { referenced } from "#dom/tree.js";
import { isExposed } from "#dom/visibility.js";
import { wordingOf } from "#dom/wording.js";
import { allCantTell, allFail, cantTell, failed } from "#finding";
/** @import { Check } from "#finding" */

/** @param {HTMLTableElement} table */
function* judgeCells(table) {
  const { cells, headers, columnHeaders, hasRowHeaders, hasInnerHeaders } = shapeOf(table);
  const isComplex = hasInnerHeaders || headers.some((cell) => cell.colSpan > 1 || cell.rowSpan > 1);
  if (isComplex && !summaryOf(table) && !table.caption)
    yield cantTell(table, "complex-table-unsummarised", tableFacts(table));
  // With headers both ways, the exception for a single row or column of headers does not apply.
  const needsScope = columnHeaders.length > 0 && hasRowHeaders;
  for (const cell of headers) {
    if (cell.hasAttribute("scope") && !cell.scope) yield failed(cell, "header-scope-invalid", 1);
    if (needsScope && wordingOf(cell) && !cell.matches("[scope], [id], [role]"))
      yield failed(cell, "header-unscoped", 1);
  }
  const dangling = cells.filter((cell) => attributeOf(cell, "headers") && referenced(cell, "headers").length === 0);
  if (table.querySelector("th[id]")) yield* allFail(dangling, "headers-dangling");
}

/** @type {Check} */
export default function* () {
  yield* allCantTell(drawnTables(), "table-drawn");
  for (const table of everywhere(TABLES)) {
    if (isLayoutTable(table)) continue;
    if (!tableTitleOf(table)) yield cantTell(table, "table-untitled", tableFacts(table));
    if (partsOfTable(table, HEADER_CELLS).length === 0) yield cantTell(table, "table-headless", tableFacts(table));
    if (table instanceof HTMLTableElement && isExposed(table)) yield* judgeCells(table);
  }
}
