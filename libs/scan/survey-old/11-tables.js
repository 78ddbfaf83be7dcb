/* global surveyAriaName, surveyAttr, surveyContent, surveyExposed, surveyLabelledBy, surveyRole, surveySplit,
   surveyTidy */
/* exported surveyTables */

/** @param {HTMLTableElement} table */
function surveyGrid(table) {
  const rows = [...table.rows].map((row) => [...row.cells]);
  const cells = rows.flat();
  const headers = cells.filter((cell) => cell.localName === "th");
  const [first = [], ...rest] = rows;
  const isHeader = (/** @type {Element | undefined} */ cell) => cell?.localName === "th";
  return {
    cells,
    headers,
    first,
    spans: cells.some((cell) => cell.colSpan > 1 || cell.rowSpan !== 1),
    headedColumns: first.length > 1 && first.slice(1).every(isHeader),
    headedRows: rest.length > 0 && rest.every(([cell, ...others]) => isHeader(cell) && !others.some(isHeader)),
    inner: rest.some((row) => row.slice(1).some(isHeader)),
  };
}

/** Whether a table passes 5.7 as a plain grid: each header heads a whole row or column, and says which if it must. */
function surveyPlainGrid(/** @type {Element} */ table) {
  if (!(table instanceof HTMLTableElement) || table.hasAttribute("role")) return false;
  const { cells, headers, first, spans, headedColumns, headedRows, inner } = surveyGrid(table);
  if (spans || inner || cells.some((cell) => cell.matches("[headers], th[id], [role]"))) return false;
  const [top, side] = surveySplit(headers, (cell) => headedColumns && first.includes(cell));
  const scoped = (/** @type {string} */ scope) => (/** @type {HTMLTableCellElement} */ cell) =>
    cell.hasAttribute("scope") ? cell.scope === scope : !(top.length && side.length);
  return headers.length > 0 && (!side.length || headedRows) && top.every(scoped("col")) && side.every(scoped("row"));
}

/** @param {SurveyScope} scope */
function surveyTables({ find, list, count }) {
  const tables = find("table, [role~=table], [role~=grid], [role~=treegrid]");
  const native = tables.filter((table) => table instanceof HTMLTableElement);
  const isLayout = (/** @type {Element} */ table) => /^(none|presentation)$/.test(surveyRole(table));
  /** @type {(table: Element, selector: string) => Element[]} */
  const own = (table, selector) =>
    [...table.querySelectorAll(selector)].filter((part) => !table.matches("table") || part.closest("table") === table);
  const title = (/** @type {Element} */ table) =>
    surveyTidy(own(table, "caption")[0]?.textContent) || surveyAriaName(table) || surveyAttr(table, "title");
  const summary = (/** @type {Element} */ table) =>
    surveyAttr(table, "summary") || surveyLabelledBy(table, "aria-describedby");
  const headersOf = (/** @type {Element} */ table) => own(table, "th, [role=columnheader], [role=rowheader]");
  /** @param {Element} table */
  const facts = (table) => ({
    title: title(table),
    summary: summary(table),
    role: surveyRole(table),
    rows: own(table, "tr, [role=row]").length,
    headers: headersOf(table).slice(0, 30).map(surveyContent).join(" | "),
    before: surveyTidy(table.previousElementSibling?.textContent?.slice(0, 1000)),
  });
  list("tables", tables, facts);
  list("html-tables", native, facts);

  const [layout, data] = surveySplit(tables, isLayout);
  const headless = data.filter((table) => !headersOf(table).length);
  count("layout-tables", layout.length);
  list("table-untitled", data.filter((table) => !title(table)), facts);
  list("table-headless", headless, facts);
  const marked = (/** @type {Element} */ table) =>
    surveyAttr(table, "summary") ||
    headersOf(table).length ||
    own(table, "caption, thead, tfoot, td:is([scope], [headers], [axis])").length;
  list("layout-table-marked", layout.filter((table) => marked(table) && surveyExposed(table)), facts);
  count("tables-marked", tables.filter(marked).length);
  const intricate = [...data.filter((table) => !surveyPlainGrid(table)), ...layout.filter(marked)];
  list("tables-not-plain", intricate, facts);
  list("tables-with-summary", intricate.filter((table) => summary(table) || own(table, "caption").length), facts);

  const grids = native.filter((table) => !isLayout(table) && surveyExposed(table));
  const complex = grids.filter((table) => {
    const { headers, inner } = surveyGrid(table);
    return inner || headers.some((cell) => cell.colSpan > 1 || cell.rowSpan > 1);
  });
  list("complex-table-unsummarised", complex.filter((table) => !summary(table) && !table.caption), facts);
  // With headers both ways, the exception for a single row or column of headers does not apply.
  const unscoped = grids.flatMap((table) => {
    const { headers, headedColumns, headedRows } = surveyGrid(table);
    const bare = headers.filter((cell) => surveyContent(cell) && !cell.matches("[scope], [id], [role]"));
    return headedColumns && headedRows ? bare : [];
  });
  list("header-unscoped", unscoped);
  const cells = grids.flatMap((table) => surveyGrid(table).cells);
  list("header-scope-invalid", cells.filter((cell) => cell.matches("th[scope]") && !cell.scope));
  const dangling = (/** @type {Element} */ cell) => {
    const root = /** @type {Document} */ (cell.getRootNode());
    const ids = surveyAttr(cell, "headers").split(" ").filter(Boolean);
    return ids.length && !ids.some((id) => root.getElementById(id)) && cell.closest("table")?.querySelector("th[id]");
  };
  list("headers-dangling", cells.filter(dangling));
}
