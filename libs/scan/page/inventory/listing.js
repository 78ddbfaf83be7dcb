// How the inventory reports a subject.

import { asFacts, describeForAudit } from "../elements.js";

/** @typedef {import("./subjects.js").Subject} Subject */

/**
 * Counts all the elements, and describes the first.
 * @param {Subject} subject @param {Element[]} elements @param {import("../finding.js").Measure} [measure]
 */
export function list(subject, elements, measure = () => ({}), limit = 50) {
  const items = elements.slice(0, limit).map((one) => ({ ...describeForAudit(one), facts: asFacts(measure(one)) }));
  return { subject, count: elements.length, items };
}

/** For the judge to match against findings, which it can only do if none is left out. @param {Subject} subject @param {Element[]} elements */
export const listExceptions = (subject, elements) => list(subject, elements, undefined, 500);

/** @param {Subject} subject @param {number | boolean} size */
export const count = (subject, size) => ({ subject, count: Number(size), items: [] });
