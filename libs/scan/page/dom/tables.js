// Tables, their headers, and the signs that they hold data.

import { attributeOf, declaredRole, firstWordsOf } from "./markup.js";
import { boxOf, isBold, styleOf } from "./style.js";
import { holderOf, textNodesIn, textOf } from "./text.js";
import { all, groupBy, within } from "./tree.js";
import { isRendered } from "./visibility.js";
import { ariaNameOf, referencedText, wordingOf } from "./wording.js";

/** @param {Element} cell */
const looksBold = (cell) => textOf(cell) !== "" && textNodesIn(cell).every((node) => isBold(holderOf(node)));

/** Whether the first row is bold and the second is not. @param {Element[][]} rows */
export const hasBoldTop = ([top, second]) => top.slice(1).every(looksBold) && !second.slice(1).some(looksBold);

/** @param {Element[][]} rows */
export const hasFigures = (rows) =>
  rows[0].some((_, x) => rows.slice(1).every((row) => row[x] && /^\D{0,3}\d[\d\s.,:/-]*\D{0,4}$/.test(textOf(row[x]))));

export const TABLES = "table, [role~=table], [role~=grid], [role~=treegrid]";
export const HEADER_CELLS = "th, [role=columnheader], [role=rowheader]";

/** @param {Element} table */
export const isLayoutTable = (table) => /^(none|presentation)$/.test(declaredRole(table));

/** Without those of the tables inside it. @param {Element} table @param {string} selector */
export const partsOfTable = (table, selector) =>
  [...table.querySelectorAll(selector)].filter((part) => !table.matches("table") || part.closest("table") === table);

/** Whether it has markup that only a data table may have. @param {Element} table */
export const hasDataMarkup = (table) =>
  attributeOf(table, "summary") !== "" ||
  partsOfTable(table, `${HEADER_CELLS}, caption, thead, tfoot, td:is([scope], [headers], [axis])`).length > 0;

/** Where its header cells are. @param {HTMLTableElement} table */
export function shapeOf(table) {
  const rows = [...table.rows].map((row) => [...row.cells]);
  const [top = [], ...rest] = rows;
  const isHeader = (/** @type {Element | undefined} */ cell) => cell?.localName === "th";
  const hasInnerHeaders = rest.some((row) => row.slice(1).some(isHeader));
  return {
    cells: rows.flat(),
    headers: rows.flat().filter(isHeader),
    columnHeaders: top.length > 1 && top.slice(1).every(isHeader) ? top.filter(isHeader) : [],
    hasRowHeaders: rest.length > 0 && rest.every(([first]) => isHeader(first)) && !hasInnerHeaders,
    hasInnerHeaders,
  };
}

/** @param {Element} table */
export const tableTitleOf = (table) =>
  firstWordsOf(partsOfTable(table, "caption")[0]) || ariaNameOf(table) || attributeOf(table, "title");

/** @param {Element} table */
export const summaryOf = (table) => attributeOf(table, "summary") || referencedText(table, "aria-describedby");

/** @param {Element} row */
const wordsOfRow = (row) => [...row.children].map((cell) => firstWordsOf(cell).slice(0, 30)).join(" | ");

/** @param {Element} table */
export const tableFacts = (table) => ({
  title: tableTitleOf(table),
  summary: summaryOf(table),
  role: declaredRole(table),
  layout: isLayoutTable(table),
  rows: partsOfTable(table, "tr, [role=row]").length,
  headers: partsOfTable(table, HEADER_CELLS).slice(0, 30).map(wordingOf).join(" | "),
  cells: partsOfTable(table, "tr").slice(0, 4).map(wordsOfRow).join("\n"),
  before: firstWordsOf(table.previousElementSibling),
});

const MIN_DRAWN_ROWS = 3;
const MAX_CELL_CHARACTERS = 80;

/** @param {Element} box */
const cellsOf = (box) => [...box.children].filter(isRendered);

/** @param {Element[]} row @param {Element[]} top */
function isUnder(row, top) {
  const isInColumn = (/** @type {Element} */ cell, /** @type {number} */ x) =>
    Math.abs(boxOf(cell).left - boxOf(top[x]).left) <= 2 &&
    (x === 0 || boxOf(cell).left >= boxOf(top[x - 1]).right - 2) &&
    textOf(cell).length <= MAX_CELL_CHARACTERS &&
    !cell.querySelector(`${TABLES}, h1, h2, h3, input, select`);
  return top.length > 1 && row.length === top.length && row.every(isInColumn);
}

/** The rows of a grid, which has no box for each. @param {Element} box */
function gridRowsOf(box) {
  if (!styleOf(box).display.endsWith("grid")) return [];
  const rows = groupBy(cellsOf(box), (cell) => Math.round(boxOf(cell).top));
  return rows.every((row) => isUnder(row, rows[0])) ? rows : [];
}

/** The rows that start with this one, among its siblings. @param {Element} box */
function rowsFrom(box) {
  const [top, previous] = [cellsOf(box), box.previousElementSibling];
  if (previous && isUnder(cellsOf(previous), top)) return [];
  const rows = [];
  /** @type {Element | null} */
  let next = box;
  for (; next && isUnder(cellsOf(next), top); next = next.nextElementSibling) rows.push(cellsOf(next));
  return rows;
}

/** Data that is laid out in rows and columns with no markup of a table: each by its grid, or its first row. */
export function drawnTables() {
  const holdsData = (/** @type {Element[][]} */ rows) =>
    rows.length >= MIN_DRAWN_ROWS && (hasBoldTop(rows) || hasFigures(rows));
  const boxes = all("div, p, li, section, ul").filter(
    (box) => box.childElementCount > 1 && !within(box, `${TABLES}, nav`),
  );
  return boxes.filter((box) => holdsData(gridRowsOf(box)) || holdsData(rowsFrom(box)));
}
