// Tables that only look like one, and headers that do not reach their cells.
/* global defineRule, commons, all, parentOf, childrenOf, within, styleOf, boxOf, isRendered, isExposed, isSeen, isBold,
   passages, holderOf, textNodesIn, textOf, excerpt, groupBy, referenced, CONTROLS, HEADINGS */

/** @param {Element} cell */
const looksBold = (cell) => textOf(cell) !== "" && textNodesIn(cell).every((node) => isBold(holderOf(node)));

/** Whether the first row is bold and the second is not. @param {Element[][]} rows */
const hasBoldTop = ([top, second]) => top.slice(1).every(looksBold) && !second.slice(1).some(looksBold);

/** @param {Element[][]} rows */
const hasFigures = (rows) =>
  rows[0].some((_, x) => rows.slice(1).every((row) => row[x] && /^\D{0,3}\d[\d\s.,:/-]*\D{0,4}$/.test(textOf(row[x]))));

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

defineRule("table-markup", function* () {
  const containers = new Set();
  for (const { block, nodes, text } of passages()) {
    const raw = text.length > 20 && nodes.length === 1 ? nodes[0].data : "";
    if (/\S( {2}|\t)/.test(raw) && !/[{};=<>$]/.test(raw) && !within(holderOf(nodes[0]), "code, samp, [role=img]")) {
      const rows = /^(pre|break-spaces|pre-wrap)$/.test(styleOf(block).whiteSpace) ? linesInColumns(raw) : 0;
      if (rows >= 3 && isExposed(block)) yield [block, { key: "spaces", confidence: 0.75, rows }];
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
    if (!isMenu)
      yield [container, { key: "boxes", confidence: hasFigures(rows) ? 0.88 : 0.7, columns: rows[0].length }];
  }
});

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

/** @param {Element} table @param {Element[][]} grid @returns {Suspicion | undefined} */
function judgeHeaderless(table, grid) {
  const columns = grid[0].length;
  const rows = grid.slice(0, 6).filter((row) => new Set(row).size === columns);
  if (columns < 2 || rows.length < 3 || table.querySelector(`table, ${HEADINGS}, input[type=text], select, textarea`))
    return;
  if (rows.flat().some((cell) => textOf(cell).length > 150)) return;
  const size = { rows: grid.length, columns, act: [], rgaa: ["5.6.1"] };
  if (table.querySelector("thead td") || hasBoldTop(rows)) return { key: "unmarked", confidence: 0.9, ...size };
  if (hasFigures(rows) && !rows[0].some((cell) => /\d/.test(textOf(cell))))
    return { key: "unmarked", confidence: 0.78, ...size };
  if (table.querySelector("caption") || hasFigures(rows)) return { key: "none", confidence: 0.45, ...size };
}

/** @param {Element[][]} grid @returns {Iterable<[Element, Suspicion]>} */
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
      yield [
        cell,
        {
          key: "unreached",
          confidence: grid.length === 2 && grid[1].length === 1 ? 0.6 : 0.8,
          text: excerpt(textOf(cell)),
          rgaa: ["5.7.4"],
        },
      ];
    }
  }
  const top = [...new Set(grid[0])].filter(isHeaderCell);
  if (isAllHeaders[0] && top.length > 1 && top.every((cell) => cell.matches("[scope=row i]"))) {
    yield [
      top[0],
      {
        key: "scope",
        confidence: 0.9,
        scope: "row",
        text: excerpt(textOf(top[0])),
        related: top,
        act: [],
        rgaa: ["5.7.2"],
      },
    ];
  }
  const side = grid.filter((row, y) => !isAllHeaders[y] && row[0] && isHeaderCell(row[0])).map((row) => row[0]);
  if (side.length > 1 && side.every((cell) => cell.matches("[scope=col i]")) && named.size === 0) {
    yield [
      side[0],
      {
        key: "scope",
        confidence: 0.85,
        scope: "col",
        text: excerpt(textOf(side[0])),
        related: side,
        act: [],
        rgaa: ["5.7.2"],
      },
    ];
  }
}

defineRule("table-headers", function* () {
  for (const table of all("table:not([role]), [role=table], [role=grid], [role=treegrid]")) {
    const grid = isExposed(table) ? gridOf(table) : [];
    if (grid.length < 2) continue;
    if (grid.some((row) => row.some(isHeaderCell))) yield* judgeHeaders(grid);
    else if (table instanceof HTMLTableElement) {
      const suspicion = judgeHeaderless(table, grid);
      if (suspicion && isSeen(table)) yield [table, suspicion];
    }
  }
  for (const table of all("table:is([role=none], [role=presentation])")) {
    const headers =
      /** @type {HTMLTableElement} */ (table).rows[0]?.querySelectorAll(
        ":scope > th[scope], :scope > th:not(:has(*))",
      ) ?? [];
    const isDescribed = table.querySelector(":scope > caption") || table.getAttribute("summary")?.trim();
    if ((headers.length > 1 || isDescribed) && isExposed(table))
      yield [table, { key: "presentation", confidence: 0.75, act: [], rgaa: ["5.8.1"] }];
  }
});
