// Signs that rows of cells hold data under a header.

import { isBold } from "./style.js";
import { holderOf, textNodesIn, textOf } from "./text.js";

/** @param {Element} cell */
const looksBold = (cell) => textOf(cell) !== "" && textNodesIn(cell).every((node) => isBold(holderOf(node)));

/** Whether the first row is bold and the second is not. @param {Element[][]} rows */
export const hasBoldTop = ([top, second]) => top.slice(1).every(looksBold) && !second.slice(1).some(looksBold);

/** @param {Element[][]} rows */
export const hasFigures = (rows) =>
  rows[0].some((_, x) => rows.slice(1).every((row) => row[x] && /^\D{0,3}\d[\d\s.,:/-]*\D{0,4}$/.test(textOf(row[x]))));
