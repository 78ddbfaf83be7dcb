import { everywhere } from "../dom/markup.js";
import { TABLES, hasDataMarkup, isLayoutTable, partsOfTable, shapeOf, summaryOf, tableFacts } from "../dom/tables.js";
import { audited, count, list } from "./listing.js";

/** Whether it passes RGAA 5.7 outright: each header heads a whole row or column, and says which if it must. @param {Element} table */
function isPlainGrid(table) {
  if (!(table instanceof HTMLTableElement) || table.hasAttribute("role")) return false;
  const { cells, headers, columnHeaders, hasRowHeaders, hasInnerHeaders } = shapeOf(table);
  const isIntricate = cells.some(
    (cell) => cell.colSpan > 1 || cell.rowSpan !== 1 || cell.matches("[headers], th[id], [role]"),
  );
  const hasOthers = headers.length > columnHeaders.length;
  if (headers.length === 0 || isIntricate || hasInnerHeaders || (hasOthers && !hasRowHeaders)) return false;
  const needsScope = hasOthers && columnHeaders.length > 0;
  return headers.every((cell) =>
    cell.hasAttribute("scope") ? cell.scope === (columnHeaders.includes(cell) ? "col" : "row") : !needsScope,
  );
}

/** Headers over each column of a grid, or a caption and headers, are not how a page is laid out. @param {Element} table */
function holdsData(table) {
  if (!(table instanceof HTMLTableElement) || isLayoutTable(table) || table.querySelector("table, h1, h2, nav, main"))
    return false;
  const { headers, columnHeaders } = shapeOf(table);
  const isGrid = columnHeaders.length > 1 && table.rows.length > 2;
  return isGrid || (table.caption !== null && headers.length > 1);
}

export function* listTables() {
  const tables = everywhere(TABLES);
  const notPlain = tables.filter((table) => (isLayoutTable(table) ? hasDataMarkup(table) : !isPlainGrid(table)));
  const summarised = notPlain.filter((table) => summaryOf(table) || partsOfTable(table, "caption").length > 0);
  yield list("tables", tables, tableFacts);
  yield list("html-tables", everywhere("table"), tableFacts);
  yield count("layout-tables", tables.filter(isLayoutTable).length);
  yield count("tables-marked", tables.filter(hasDataMarkup).length);
  yield count("tables-maybe-layout", audited(everywhere("table")).filter((table) => !holdsData(table)).length);
  yield list("tables-not-plain", notPlain, tableFacts);
  yield list("tables-with-summary", summarised, tableFacts);
}
